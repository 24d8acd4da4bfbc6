import { flatMapConcurrently } from '../../../io/cloud/calls.js';
import { changesTo } from '../../../io/terraform/plan.js';
import { TYPE } from '../../../model/address.js';
import { KEEP_FLAT } from '../../../model/bucket/purpose.js';
import type { Problem } from '../../../model/problem.js';
import type { Checker } from '../context.js';
import { KINDS } from '../kinds/all.js';
import type { Plan } from '../plan.js';
import { guardCopy } from './copies.js';
import { guardHandover, guardRemovals } from './course.js';
import { guardData, guardExpiry, guardFolderData } from './data.js';
import { configuredBucket, type Guard, isRestructuredByPurpose, onEachBucket } from './guard.js';
import {
  guardCode,
  guardExisting,
  guardImport,
  guardKeptBucket,
  guardNewOwner,
  guardOtherDeployment,
} from './ownership.js';
import { guardRetention, guardUndeletable } from './teardown.js';

const GUARDS: readonly Guard[] = [
  { id: 'other-deployment', needs: 'config', check: guardOtherDeployment },
  { id: 'added-in-code', needs: 'config', check: guardCode },
  { id: 'kept-bucket', needs: 'plan', check: onEachBucket(guardKeptBucket) },
  { id: 'import-changes', needs: 'config', check: onEachBucket(guardImport) },
  { id: 'data-loss', needs: 'plan', check: onEachBucket(guardData) },
  { id: 'data-loss', needs: 'plan', check: guardFolderData },
  { id: 'not-copied', needs: 'config', check: onEachBucket(guardCopy) },
  { id: 'retention', needs: 'plan', check: onEachBucket(guardRetention) },
  { id: 'undeletable', needs: 'config', check: onEachBucket(guardUndeletable) },
  { id: 'expiry', needs: 'plan', check: onEachBucket(guardExpiry) },
  { id: 'removals', needs: 'plan', check: guardRemovals },
  { id: 'handover', needs: 'plan', check: guardHandover },
  { id: 'already-exists', needs: 'config', check: onEachBucket(guardExisting) },
  { id: 'already-exists', needs: 'plan', check: onEachBucket(guardNewOwner) },
  ...KINDS.flatMap(({ guards = [] }) => guards),
];

/** Returns every reason not to apply a plan. */
export async function findRefusals(plan: Plan, checker: Checker): Promise<Problem[]> {
  const guards = GUARDS.filter(({ needs }) => needs === 'plan' || plan.source !== 'file');
  const refusals = await flatMapConcurrently(guards, async ({ id, check }) =>
    (await check(plan, checker)).map((problem) => ({ id, ...problem })),
  );
  // Where the bucket is kept whatever it holds, the flag for its objects would be the wrong advice.
  const kept = refusals.filter(({ id }) => id === 'kept-bucket').map(({ bucket }) => bucket);
  const restructured = changesTo(TYPE.bucket, plan.steps, 'replace')
    .filter((step) => isRestructuredByPurpose(step, configuredBucket(plan, step.bucket)))
    .map(({ bucket }) => bucket);
  return refusals
    .filter(({ id, bucket }) => id !== 'data-loss' || !kept.includes(bucket))
    .map((refusal) =>
      restructured.includes(refusal.bucket ?? '')
        ? { ...refusal, fix: `${KEEP_FLAT} Otherwise: ${refusal.fix}` }
        : refusal,
    );
}
