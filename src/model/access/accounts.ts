// The service accounts that a deployment creates.
import type { Bucket } from '../bucket/bucket.js';
import { withRegion } from '../bucket/resolve-bucket.js';
import { sortedBy, unique } from '../collections.js';
import type { OneOrMany } from '../input.js';
import { accountId } from '../names.js';
import type { Place } from '../place.js';
import { REGION } from '../placeholders.js';
import { accountAddress } from './principal.js';

export interface Account {
  readonly id: string;
  readonly email: string;
}

/** What its ID is checked with, in place of `{region}`: a fault with this one is a fault with all. */
const SHORTEST_REGION = 'me-west1';

/** The accounts of `serviceAccounts`, and the entries of it that no bucket grants. */
export function resolveAccounts(
  listed: OneOrMany<string> | undefined,
  project: string,
  buckets: readonly Bucket[],
  place: Place,
): { accounts: Account[]; ungranted: string[] } {
  const ungranted: string[] = [];
  const entries = place
    .items<string>(listed)
    .flatMap(([text, here]) => text.split(',').map((part) => [part.trim(), here] as const));
  const accounts = entries.flatMap(([pattern, here]): Account[] => {
    if (accountId(withRegion(pattern, SHORTEST_REGION, here), here) === undefined) return [];
    const idIn = (location?: string): string => withRegion(pattern, location, here).toLowerCase();
    const granted = buckets
      .filter((bucket) => isGranted(accountAddress(idIn(bucket.location), project), [bucket]))
      .map(({ location }) => idIn(location));
    if (granted.length === 0) ungranted.push(pattern);
    const ids = pattern.includes(REGION) ? unique(granted) : [idIn()];
    return ids.map((id) => ({ id, email: accountAddress(id, project) }));
  });
  const once = new Map(accounts.map((account) => [account.id, account]));
  return { accounts: sortedBy(once.values(), ({ id }) => id), ungranted };
}

export function isGranted(email: string, buckets: readonly Bucket[]): boolean {
  const wanted = `serviceAccount:${email}`;
  return buckets.some(({ grants }) => grants.some(({ member }) => member === wanted));
}

export const ACCOUNT_RIGHTS =
  'An Owner of the project can create and delete service accounts, once the IAM API is on. Anyone else needs roles/iam.serviceAccountAdmin.';
