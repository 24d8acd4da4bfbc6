// A plan as `plan --json` prints it, which `deploy --approved` takes as its upper bound.
import { decodeText, MIB, readLimited, STDIN } from '../../io/files.js';
import type { Body } from '../../io/terraform/layout.js';
import { inBoth } from '../../model/access/grants.js';
import { digest, TYPE } from '../../model/address.js';
import { canonicalJson, mapLeaves, parsedJson, valueAt } from '../../model/collections.js';
import { badInput, type Problem } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import { beyondApproval } from './approval.js';
import { grantsAfter, grantsBefore, isChange, newStep, type Plan, type Step } from './plan.js';
import type { PlanReport } from './report/report.js';

export interface SavedReport extends PlanReport {
  /** Only for `--approved`. Its contents may differ between releases. */
  readonly approval: {
    readonly steps: readonly Step[];
    readonly env?: string;
    readonly checksum: string;
  };
}

/** An app's resources can hold secrets, and a plan gets posted. Digests compare just as well. */
function hashed(step: Step): Step {
  const hash = (body?: Body): Body | undefined =>
    mapLeaves(body, (leaf) => leaf && digest(JSON.stringify(leaf))) as Body | undefined;
  return { ...step, before: hash(step.before), after: hash(step.after) };
}

function checksumOf(
  { changes, buckets, gains, losses, resources, notes }: PlanReport,
  { steps, env }: Omit<SavedReport['approval'], 'checksum'>,
): string {
  return digest(canonicalJson([changes, buckets, gains, losses, resources, notes, steps, env]));
}

export function withApproval(report: PlanReport, plan: Plan, env?: string): SavedReport {
  const changes = plan.steps.filter(isChange);
  // A grant that another resource goes on carrying is neither gained nor lost.
  const kept = inBoth(grantsAfter(plan.steps.filter((step) => !isChange(step))), [
    ...grantsBefore(changes),
    ...grantsAfter(changes),
  ]);
  const steps = [
    ...changes.map((step) => ({ ...hashed(step), values: {} })),
    newStep(TYPE.bucketMember, '', 'none', { grantsBefore: kept, grantsAfter: kept }),
  ];
  return { ...report, approval: { steps, env, checksum: checksumOf(report, { steps, env }) } };
}

export function readPlanText(file: string): string {
  return decodeText(
    readLimited(file === '-' ? STDIN : file, { maxBytes: 256 * MIB, what: 'plan' }),
  );
}

/** Returns undefined unless the text is the output of `plan --json`. */
export function parseSavedReport(text: string, file: string): SavedReport | undefined {
  const value = parsedJson(text);
  if (valueAt(value, 'approval.checksum') === undefined) return undefined;
  const saved = value as SavedReport;
  // What a reviewer reads must be what bounds the deploy.
  if (saved.approval.checksum === checksumOf(saved, saved.approval)) return saved;
  throw badInput('This plan has been edited.', 'Change the config instead, and plan again.', {
    file,
  });
}

export function readApproved(file: string, env: string | undefined): SavedReport {
  const saved = parseSavedReport(readPlanText(file), file);
  if (saved === undefined) {
    const fix = 'Save one with "tpu-bucket plan --json > plan.json", using this release.';
    throw badInput('This is not a plan that can be approved.', fix, { file });
  }
  if (saved.approval.env === env) return saved;
  const name = (each?: string): string => (each ? `the environment ${each}` : 'no environment');
  throw badInput(
    `This plan was made for ${name(saved.approval.env)}, and this deploy is for ${name(env)}.`,
    'Give "plan" and "deploy" the same --env.',
    { file },
  );
}

export function guardApproved({ steps }: Plan, { approval }: SavedReport): Problem[] {
  const excess = beyondApproval({ steps: steps.map(hashed) }, approval);
  if (excess.length === 0) return [];
  const message = `Beyond the approved plan, this would ${someOf(excess, 20)}.`;
  return [{ id: 'not-approved', message, fix: 'Plan again, and have the new plan approved.' }];
}
