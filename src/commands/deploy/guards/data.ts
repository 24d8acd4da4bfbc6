// The guards that keep objects from being lost.
import { attempt, CloudError, flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import type { CloudStorage, StoredObject } from '../../../io/cloud/storage.js';
import { changesTo, destroys, hasUnknownRules } from '../../../io/terraform/plan.js';
import {
  covers,
  hitsOnlyOldVersions,
  prefixesOf,
  rulesIn,
} from '../../../model/bucket/lifecycle.js';
import { canonical } from '../../../model/collections.js';
import { type Problem, quote } from '../../../model/problem.js';
import { type Checker, isAllowed } from '../context.js';
import { isData } from '../kinds/placeholder.js';
import type { Plan } from '../plan.js';
import { movingSteps } from './copies.js';
import { type BucketCheck, waysToAllow } from './guard.js';

/** A bucket that holds objects, or may, is deleted or replaced only when it is named. */
export const guardData: BucketCheck = async (step, plan, checker) => {
  const { bucket: name, action } = step;
  if (!destroys(step) || step.deletesObjects || step.copiedTo) return undefined;
  const data = await findObject(checker.cloud, name, isData);
  if (data === undefined) return undefined;
  const contents =
    data instanceof CloudError
      ? `may hold objects, since it can't be listed (${data.message})`
      : `holds objects, such as ${quote(data.name)}`;
  const canMove =
    !plan.isDestroy && checker.config?.input !== undefined && !(data instanceof CloudError);
  const keeping = canMove
    ? `Undo the change to the config, or ${await movingSteps(step, plan, checker.cloud)}\n  `
    : `${plan.isDestroy ? 'Copy out what you need' : 'Undo the change to the config, or copy out what you need'}. `;
  return {
    message: `This would ${action} gs://${name}, which ${contents}.`,
    fix: `${keeping}To delete every object and old version, add ${waysToAllow('data-loss', name, plan, checker)}`,
  };
};

/** Unlike a managed folder, a folder of a hierarchical bucket can take its objects with it. */
export function guardFolderData(plan: Plan, checker: Checker): Promise<Problem[]> {
  const emptied = changesTo('google_storage_folder', plan.steps, 'delete', 'replace').filter(
    ({ bucket, before }) =>
      before?.force_destroy === true && !isAllowed(checker, 'data-loss', bucket),
  );
  return flatMapConcurrently(emptied, async ({ bucket, action, before }) => {
    const folder = String(before?.name);
    if ((await findObject(checker.cloud, bucket, isData, folder)) === undefined) return [];
    const message = `This would ${action} the folder gs://${bucket}/${folder} with force_destroy, which deletes the objects in it.`;
    return [
      {
        bucket,
        message,
        fix: `Copy out what you need. To delete them, add ${waysToAllow('data-loss', bucket, plan, checker)}`,
      },
    ];
  });
}

/** A new or shorter delete rule reaches the objects that are already there, so it must be allowed too. */
export const guardExpiry: BucketCheck = async (step, plan, checker) => {
  const { bucket: name, action, before, after } = step;
  if (action !== 'update' || isAllowed(checker, 'expiry', name)) return undefined;
  if (hasUnknownRules(step)) {
    if ((await findObject(checker.cloud, name, isData)) === undefined) return undefined;
    return {
      message: `The lifecycle rules of gs://${name} are known only after the apply, so they may delete objects that are already there.`,
      fix: `Apply what the rules depend on first, and plan again. To let any rule reach those objects, add ${waysToAllow('expiry', name, plan, checker)}`,
    };
  }
  // A plan can't show a rule's zeros, so an old rule that Google doesn't confirm covers only itself.
  const isConfirmed = (await unless(403, checker.cloud.getBucket(name))) !== undefined;
  const oldRules = rulesIn(before);
  const refusals: Problem[] = [];
  for (const rule of rulesIn(after).filter((each) => each.action.type === 'Delete')) {
    const isForOld = hitsOnlyOldVersions(rule);
    const isHit = (object: StoredObject): boolean =>
      isData(object) && !(isForOld && !object.timeDeleted);
    for (const prefix of prefixesOf(rule)) {
      if (
        oldRules.some((old) =>
          isConfirmed ? covers(old, rule, prefix) : canonical(old) === canonical(rule),
        )
      )
        continue;
      const data = await findObject(checker.cloud, name, isHit, prefix || undefined);
      if (data === undefined) continue;
      const contents =
        data instanceof CloudError
          ? `if there are any (${data.message})`
          : `such as ${quote(data.name)}`;
      refusals.push({
        message: `A new or shorter rule would delete ${isForOld ? 'old versions' : 'objects'} already in gs://${name}/${prefix}, ${contents}. Each would go once it meets the rule, and its age counts from when it was written.`,
        fix: `To allow the rule, which doesn't empty the bucket, add ${waysToAllow('expiry', name, plan, checker)}`,
      });
    }
  }
  return refusals;
};

/** The first match, old versions included; why we can't tell; or undefined if there is surely none. */
export function findObject(
  cloud: CloudStorage,
  bucket: string,
  isMatch: (object: StoredObject) => boolean,
  prefix?: string,
): Promise<StoredObject | CloudError | undefined> {
  const search = async (): Promise<StoredObject | undefined> => {
    for await (const object of cloud.objects(bucket, prefix)) if (isMatch(object)) return object;
  };
  return attempt(search());
}
