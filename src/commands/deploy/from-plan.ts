// `plan --from`: the report and the guards, on a plan that someone else's pipeline will apply.
import { CloudStorage } from '../../io/cloud/storage.js';
import { parsePlanFile } from '../../io/terraform/plan-file.js';
import { changesTo } from '../../io/terraform/plan.js';
import { TYPE } from '../../model/address.js';
import { localBackend } from '../../model/backend.js';
import { NO_PROJECT } from '../../model/deployment.js';
import { OperationError } from '../../model/problem.js';
import { linesOf } from '../command.js';
import { parseSavedReport, readPlanText } from './approved-file.js';
import type { Allowances, Checker } from './context.js';
import { findRefusals } from './guards/all.js';
import { type PlanReport, reportPlan } from './report/report.js';
import { planFrom } from './steps.js';

const LIMITS =
  'A plan alone is not enough for the guards import-changes, added-in-code, other-deployment and undeletable, or for already-exists on a new bucket. And with force_destroy, Terraform deletes an object that is written after this check.';
const OFFLINE =
  'The guards data-loss, expiry, handover and retention must also list the buckets. Without credentials, the first three refuse whatever may be at risk, and retention is not checked.';

export async function reportFromPlan(file: string, allowances: Allowances): Promise<PlanReport> {
  const text = readPlanText(file);
  // One of our own is only shown again, so that a pull request can read the plan that will be approved.
  const saved = text.includes('"approval"') && parseSavedReport(text, file);
  if (saved) return saved;
  const { changes, state } = parsePlanFile(text, file);
  const named = changesTo(TYPE.bucket, changes).find(({ values }) => values.project);
  const project = String(named?.values.project ?? NO_PROJECT);
  const cloud = await CloudStorage.connect({ project }).catch((error: unknown) => {
    if (!(error instanceof OperationError)) throw error;
  });
  const checker: Checker = {
    ...allowances,
    cloud: cloud ?? CloudStorage.signedOut(),
    command: 'plan',
  };
  const deployment = { project, backend: localBackend(file), buckets: [], waivers: [] };
  const plan = await planFrom(
    { source: 'file', isDestroy: false, state, deployment, stack: {} },
    changes,
    checker,
  );
  const report = reportPlan(plan, await findRefusals(plan, checker));
  return {
    ...report,
    notes: linesOf(report.notes, report.changes && LIMITS, report.changes && !cloud && OFFLINE),
  };
}
