// What a deploy may leave in the cloud and outside the state, and how the next one finds it.
import { attempt, CloudError, flatMapConcurrently, unless } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { Creation, Pending } from '../../io/state/pending.js';
import { type State, UNKNOWN } from '../../io/terraform/state.js';
import { inBoth, type Policy, type Scope, scopeUrl, without } from '../../model/access/grants.js';
import { isDefaultMember } from '../../model/access/roles.js';
import { TYPE } from '../../model/address.js';
import { groupBy } from '../../model/collections.js';
import { kindOf } from './kinds/all.js';
import type { Step } from './plan.js';
import { reportAccess } from './report/access.js';

/** The part of a pending-changes file that really happened. */
export interface Unfinished extends Pending {
  /** The grants that may be live, in policies that the caller can't read or can't change. */
  readonly unreachable: Policy;
}

/** Returns what could be live and in no resource if these steps stopped halfway. */
export function pendingOf(steps: readonly Step[]): Pending {
  const creations = steps.flatMap((step): Creation[] => {
    const { action, address, type } = step;
    const record =
      (action === 'create' || action === 'replace') && kindOf(step)?.orphans?.record(step);
    return record ? [{ ...record, address, type, notedAt: Date.now() }] : [];
  });
  const grants = steps.flatMap(({ action, grantsBefore, grantsAfter, alreadyHeld = [] }) => {
    if (action === 'create') return without(grantsAfter, grantsBefore, alreadyHeld);
    return action === 'replace' ? grantsAfter : action === 'forget' ? grantsBefore : [];
  });
  return {
    creations,
    grants: grants.filter(({ member, bucket }) => !isDefaultMember(member) && bucket !== UNKNOWN),
  };
}

export async function findUnfinished(
  cloud: CloudStorage,
  pending: Pending,
  state: State,
): Promise<Unfinished> {
  const known = new Set(state.resources.map(({ address }) => address));
  const suspects = pending.creations.filter(({ address }) => !known.has(address));
  const found = await flatMapConcurrently(suspects, async (creation) => {
    const exists = kindOf(creation)?.orphans?.exists(creation, cloud);
    return exists && (await unless(403, exists)) ? [creation] : [];
  });
  // Nothing is ours in a bucket that we failed to create.
  const failed = suspects.filter((one) => one.type === TYPE.bucket && !found.includes(one));
  const theirs = new Set(failed.map(({ bucket }) => bucket));
  const isOurs = ({ bucket }: Scope): boolean =>
    !theirs.has(bucket) || state.buckets.includes(bucket);
  const scopes = [...groupBy(pending.grants.filter(isOurs), scopeUrl).values()];
  const checked = await flatMapConcurrently(scopes, async (noted) => {
    const policy = await attempt(cloud.getPolicy(noted[0]), 403);
    if (policy instanceof CloudError) return [{ unreachable: noted }];
    const live = inBoth(noted, policy ?? []);
    const isReachable =
      live.length === 0 ||
      state.buckets.includes(noted[0].bucket) ||
      (await maySetPolicy(cloud, noted[0]));
    return [isReachable ? { live } : { unreachable: live }] as {
      live?: Policy;
      unreachable?: Policy;
    }[];
  });
  return {
    creations: found.filter(isOurs),
    grants: checked.flatMap(({ live = [] }) => live),
    unreachable: checked.flatMap(({ unreachable = [] }) => unreachable),
  };
}

async function maySetPolicy(cloud: CloudStorage, { bucket, folder }: Scope): Promise<boolean> {
  const permission = `storage.${folder === undefined ? 'buckets' : 'managedFolders'}.setIamPolicy`;
  const held = await attempt(cloud.heldPermissions(bucket, [permission]));
  return held instanceof CloudError || held.length > 0;
}

/** Says what to do about the leftovers that no plan can import or revoke. */
export function leftoverNotes({ creations, grants }: Pending): string[] {
  return [
    ...creations.flatMap((creation) => {
      const { name, deleteCommand } = kindOf(creation)?.orphans?.describe(creation) ?? {};
      return `An interrupted deploy made ${name}, which the state lacks, so it stays with any access it gives. To delete it: ${deleteCommand}`;
    }),
    ...reportAccess(grants).map(
      ({ member, roles, on }) =>
        `An interrupted deploy may have granted ${roles.join(', ')} on ${on} to ${member}, and you may not change that policy. Ask the bucket's admin to check it. To stop seeing this note, delete the pending-changes file (.intent) beside the state.`,
    ),
  ];
}
