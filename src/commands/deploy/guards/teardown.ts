// The guards that find what would stop a bucket's deletion, before its first object goes.
import { attempt, CloudError } from '../../../io/cloud/calls.js';
import type { StoredObject } from '../../../io/cloud/storage.js';
import { destroys } from '../../../io/terraform/plan.js';
import { firstBlock } from '../../../io/terraform/state.js';
import { PERMISSION, ROLE } from '../../../model/access/roles.js';
import { releaseCommand } from '../../../model/gcloud.js';
import { quote } from '../../../model/problem.js';
import { isData } from '../kinds/placeholder.js';
import { findObject } from './data.js';
import { type BucketCheck, configuredBucket } from './guard.js';

/** Emptying would delete the other objects and then stop at this one, with the bucket still there. */
export const guardRetention: BucketCheck = async (step, plan, { cloud }) => {
  const { bucket: name, action, before } = step;
  if (!destroys(step)) return undefined;
  const policy = firstBlock(before, 'retention_policy');
  const isToCome = (time = '', seconds = 0): boolean =>
    Date.parse(time) + seconds * 1000 > Date.now();
  const obstacleIn = (object: StoredObject): [what: string, fix: string] | undefined => {
    const { temporaryHold, eventBasedHold, retention, retentionExpirationTime, timeCreated } =
      object;
    if (temporaryHold || eventBasedHold) {
      const hold = temporaryHold ? 'temporaryHold' : 'eventBasedHold';
      const release = releaseCommand(
        { bucket: name, hold, old: object.timeDeleted ? object : undefined },
        configuredBucket(plan, name),
        process.env.GOOGLE_STORAGE_CUSTOM_ENDPOINT,
      );
      return [
        temporaryHold ? 'a temporary hold' : 'an event-based hold',
        `If the objects may go, release the holds: ${release}`,
      ];
    }
    if (isToCome(retention?.retainUntilTime))
      return [
        "the object's own retention",
        `Wait until ${retention?.retainUntilTime}, or remove that retention if it is unlocked.`,
      ];
    if (
      !policy ||
      !(isToCome(retentionExpirationTime) || isToCome(timeCreated, Number(policy.retention_period)))
    )
      return undefined;
    return [
      'its retention policy',
      policy.is_locked
        ? 'The policy is locked. Wait until every object is older than its period.'
        : 'First deploy the bucket as it was, but without "retentionDays".',
    ];
  };
  // Without the flag, the first object of data ends the search: the data-loss guard refuses that.
  const found = await findObject(
    cloud,
    name,
    (object) => !!obstacleIn(object) || (!step.deletesObjects && !step.copiedTo && isData(object)),
  );
  if (found === undefined || found instanceof CloudError) return undefined;
  const [what, fix = ''] = obstacleIn(found) ?? [];
  if (what === undefined) return undefined;
  return {
    message: `This would ${action} gs://${name}, but ${what} still keeps ${quote(found.name)} from being deleted.`,
    fix,
  };
};

export const guardUndeletable: BucketCheck = async (step, _, { cloud, command }) => {
  const { bucket: name, action } = step;
  if (!destroys(step) || command === 'plan') return undefined;
  const folders = await attempt(cloud.folders(name));
  const needed = [
    'storage.buckets.delete',
    ...((await findObject(cloud, name, () => true)) ? [PERMISSION.list, PERMISSION.delete] : []),
    ...(Array.isArray(folders) && folders.length === 0
      ? []
      : ['list', 'delete', 'setIamPolicy'].map((verb) => `storage.managedFolders.${verb}`)),
  ];
  const held = await attempt(cloud.heldPermissions(name, needed));
  const lacking = held instanceof CloudError ? [] : needed.filter((one) => !held.includes(one));
  if (lacking.length === 0) return undefined;
  return {
    message: `This would ${action} gs://${name}, but you lack ${lacking.join(', ')} there.`,
    fix: `Run this as someone who holds ${ROLE.admin} on the bucket or its project.`,
  };
};
