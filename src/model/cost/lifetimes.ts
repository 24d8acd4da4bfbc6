// How much of a job's checkpoints a bucket's delete rules leave.
import { hitsOnlyOldVersions, type LifecycleRule, prefixesOf } from '../bucket/lifecycle.js';
import { CHECKPOINT_PATH } from '../bucket/purpose.js';
import { allRules, type Storage } from '../bucket/storage.js';
import { gibKept, type Workload } from './workload.js';

/** With any other condition, we can't tell whether a rule reaches a checkpoint. */
const UNDERSTOOD = [
  'age',
  'daysSinceNoncurrentTime',
  'isLive',
  'matchesPrefix',
  'numNewerVersions',
];

function rulesOnCheckpoints(storage: Storage): LifecycleRule[] {
  return allRules(storage).filter(
    (rule) =>
      rule.action.type === 'Delete' &&
      Object.keys(rule.condition).every((name) => UNDERSTOOD.includes(name)) &&
      prefixesOf(rule).some((prefix) => CHECKPOINT_PATH.startsWith(prefix)),
  );
}

/** Returns the days after which a rule deletes a checkpoint that the job keeps, or Infinity. */
export function daysUntilDeleted(storage: Storage): number {
  const rules = rulesOnCheckpoints(storage).filter((rule) => !hitsOnlyOldVersions(rule));
  return Math.min(...rules.map(({ condition }) => condition.age ?? 0));
}

/** Returns the most GiB of old versions that the rules let stay, or Infinity. */
export function mostOldVersions(storage: Storage, workload: Workload): number {
  const caps = rulesOnCheckpoints(storage)
    .filter(({ condition }) => condition.isLive !== true)
    .map(({ condition: { age = 0, daysSinceNoncurrentTime = 0, numNewerVersions = 1 } }) =>
      // A version stays until it meets every condition of the rule.
      Math.max(
        gibKept(workload, Math.max(age, daysSinceNoncurrentTime)),
        (numNewerVersions - 1) * workload.checkpointGib,
      ),
    );
  return Math.min(...caps);
}
