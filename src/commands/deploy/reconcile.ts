import { flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import {
  type Grant,
  inBoth,
  type Policy,
  type Scope,
  scopeUrl,
  without,
} from '../../model/access/grants.js';
import { groupBy } from '../../model/collections.js';
import { OperationError, visibleControls } from '../../model/problem.js';
import { count, someOf } from '../../model/words.js';
import type { Context } from './context.js';

/** All that the live policies of these scopes grant. */
export function livePolicies(cloud: CloudStorage, scopes: readonly Scope[]): Promise<Grant[]> {
  return flatMapConcurrently(
    [...groupBy(scopes, scopeUrl).values()],
    async ([scope]) => (await cloud.getPolicy(scope)) ?? [],
  );
}

export async function stillLive(cloud: CloudStorage, policy: Policy): Promise<Grant[]> {
  return inBoth(policy, await livePolicies(cloud, policy));
}

/** Makes the live policies hold all of `wanted` and none of `unwanted`. Other grants stay. */
export async function reconcile(
  { cloud, tell }: Context,
  wanted: Policy,
  unwanted: Policy,
): Promise<void> {
  const names = (policy: Policy): string =>
    someOf(policy.map(({ member, role }) => `${member} (${role})`));
  const [toKeep, toRevoke] = [groupBy(wanted, scopeUrl), groupBy(unwanted, scopeUrl)];
  const scopes = [...groupBy([...wanted, ...unwanted], scopeUrl)];
  const left = await flatMapConcurrently(scopes, async ([url, [scope]]) => {
    const kept = toKeep.get(url) ?? [];
    let revoked: Policy = [];
    const result = await cloud.changePolicy(scope, (live) => {
      revoked = inBoth(toRevoke.get(url) ?? [], live);
      const missing = without(kept, live);
      if (missing.length > 0)
        tell(
          `Restoring ${count(missing.length, 'grant')} that went with those removed: ${names(missing)}.`,
        );
      return [...without(live, revoked), ...missing];
    });
    if (revoked.length > 0) tell(visibleControls(`Revoked on ${url}: ${names(revoked)}.`));
    return without(kept, result);
  });
  if (left.length === 0) return;
  throw new OperationError(
    `These grants are still missing: ${names(left)}.`,
    "Deploy again. If they stay missing, the address may be an alias, which Google stores as the account's primary address. The plan then shows that one losing access: list it instead.",
  );
}
