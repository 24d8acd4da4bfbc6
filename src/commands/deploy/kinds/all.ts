import type { Step } from '../plan.js';
import { ACCOUNT } from './account.js';
import { BUCKET } from './bucket.js';
import { CACHE } from './cache.js';
import { FOLDER } from './folder.js';
import { GRANT } from './grant.js';
import { KEY } from './key.js';
import type { Kind } from './kind.js';
import { PLACEHOLDER } from './placeholder.js';

/** A new account is waited for before its grant counts as refused, and a bucket is deleted last. */
export const KINDS: readonly Kind[] = [ACCOUNT, GRANT, FOLDER, PLACEHOLDER, KEY, CACHE, BUCKET];

export function kindOf({ type }: { readonly type: string }): Kind | undefined {
  return KINDS.find(({ types }) => types.includes(type));
}

/** Returns the step's kind if the report speaks of the step in its own words. */
export function ownKindOf(step: Step): Kind | undefined {
  const kind = kindOf(step);
  return kind?.isOurs?.(step) === false ? undefined : kind;
}

export function describeStep(step: Step): string {
  return ownKindOf(step)?.describe(step) ?? step.address;
}
