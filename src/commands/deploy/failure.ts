import { diagnose } from '../../diagnose/diagnose.js';
import { formatDiagnosis } from '../../diagnose/format.js';
import { attempt, CloudError } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { TerraformError } from '../../io/terraform/terraform.js';
import type { Policy } from '../../model/access/grants.js';
import { groupBy, unique } from '../../model/collections.js';
import { type Deployment, NO_PROJECT } from '../../model/deployment.js';
import { shellWord } from '../../model/escapes.js';
import { OperationError } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf } from '../command.js';
import type { Context } from './context.js';
import { fixFor } from './failure-fixes.js';
import { KINDS } from './kinds/all.js';
import { lossesOf, type Plan } from './plan.js';
import { stillLive } from './reconcile.js';
import { reportAccess } from './report/access.js';

const MOST_ERRORS_SHOWN = 5;

/** Adds causes and fixes to a failure. With the plan that was being applied, also what is left undone. */
export async function explainFailure(
  error: unknown,
  { config, cloud }: Context,
  plan?: Plan,
): Promise<unknown> {
  const failure = error instanceof TerraformError ? error : undefined;
  if (!failure && !(error instanceof CloudError)) return error;
  const diagnostics = failure?.diagnostics ?? [{ text: (error as CloudError).message }];
  const texts = unique(diagnostics.map(({ text }) => text));
  const circumstances = {
    ...config.deployment,
    terraform: failure?.command,
    publicGrants: plan?.publicGrants,
  };
  const ofKinds = KINDS.flatMap((kind) => kind.fixes ?? []);
  const fixes = new Map(texts.map((text) => [text, fixFor(text, circumstances, ofKinds)]));
  const unexplained = texts.filter((text) => fixes.get(text) === undefined);
  const oneOfEachCause = [
    ...groupBy(unexplained.slice(0, 100), (text) => diagnose(text).cause).values(),
  ].map(([first]) => first);
  const hidden = texts.length - MOST_ERRORS_SHOWN;
  return new OperationError(
    linesOf(
      failure && `Terraform's ${failure.step} failed.`,
      texts.slice(0, MOST_ERRORS_SHOWN),
      hidden > 0 && `…and ${count(hidden, 'more error')}.`,
      unique(linesOf(...fixes.values())).map(
        (fix) => `Fix: ${withProject(fix, config.deployment)}`,
      ),
      oneOfEachCause.flatMap((text) => adviceOn(text, config.deployment)),
      plan && (await pendingRevocations(lossesOf(plan.steps), cloud)),
      plan &&
        'Part of the plan may be applied. Once this is fixed, run the same command again: it finds what was done, and finishes.',
    ).join('\n\n'),
  );
}

function adviceOn(text: string, deployment: Deployment): string[] {
  const diagnosis = diagnose(text);
  if (diagnosis.cause === 'unrelated' || diagnosis.cause === 'storage-unknown') return [];
  return [withProject(formatDiagnosis(diagnosis).trimEnd(), deployment)];
}

/** Advice is written for any project. With buckets in several, we can't tell which one failed. */
function withProject(advice: string, { project, buckets }: Deployment): string {
  const isOnly =
    project !== NO_PROJECT && buckets.every(({ project: { id = project } }) => id === project);
  if (!isOnly) return advice;
  return advice
    .replace(/, with its id for PROJECT( and)?/, (_, more?: string) => (more ? ', with' : ''))
    .replace(/(?<=projects [\w-]+ |--project=|quota-project )PROJECT\b/g, () => shellWord(project));
}

async function pendingRevocations(losses: Policy, cloud: CloudStorage): Promise<string[]> {
  if (losses.length === 0) return [];
  const live = await attempt(stillLive(cloud, losses));
  const [heading, pending] =
    live instanceof CloudError
      ? ["The policies can't be read, so these revocations may still be pending:", losses]
      : ['These revocations are still pending:', live];
  if (pending.length === 0) return ['No revocation is pending.'];
  const lines = reportAccess(pending).map(
    ({ member, on, roles }) => `  ${member} keeps ${roles.join(', ')} on ${on}`,
  );
  return [[heading, ...lines].join('\n')];
}
