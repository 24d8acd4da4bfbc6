import type { LiveCache } from '../../io/cloud/storage.js';
import {
  KNOWN_CONDITIONS,
  type LifecycleRule,
  liveRules,
  providerRule,
} from '../../model/bucket/lifecycle.js';
import { resolveLabels } from '../../model/bucket/project-defaults.js';
import { presetOf } from '../../model/bucket/purpose.js';
import { ZONAL_CLASS } from '../../model/bucket/rapid.js';
import { fillableIn } from '../../model/placeholders.js';
import {
  blockOf,
  type LiveBucket,
  liveSettings,
  SECONDS_A_DAY,
  type Settings,
  SETTINGS,
  toArgument,
} from '../../model/bucket/settings.js';
import { ownRules, resolveStorage } from '../../model/bucket/storage.js';
import { canonical, isRecord, pruned, setAt, unique } from '../../model/collections.js';
import type { CacheInput, EntryInput, StorageInput } from '../../model/input.js';
import { Place } from '../../model/place.js';
import { OperationError, quote } from '../../model/problem.js';

/** The config entry under which Terraform changes none of a live bucket's settings. */
export function describeBucket(
  live: LiveBucket,
  where: Partial<EntryInput> = {},
  cache?: CacheInput,
): EntryInput {
  const { terminalStorageClass, ...all } = liveSettings(live);
  const zone = all.storageClass === ZONAL_CLASS ? all.dataLocations?.[0]?.toLowerCase() : undefined;
  // "zonal" says all that it chooses.
  const chosen = Object.keys(presetOf({ zonal: zone !== undefined }, []));
  const actual: Settings = Object.fromEntries(
    Object.entries(all).filter(([key]) => !chosen.includes(key)),
  );
  const isPlainAutoclass = !actual.autoclass || terminalStorageClass === 'NEARLINE';
  const values: Settings = isPlainAutoclass ? actual : { ...actual, terminalStorageClass };
  // One that we have a default for is written even when it is off, to show that it is.
  const rows = SETTINGS.filter(
    ([key, row]) =>
      values[key] !== undefined && (values[key] !== row.absent || row.default !== undefined),
  );
  const keys: Record<string, unknown> = {};
  const settings = { encryption: enforcementsOf(live) };
  for (const [key, row] of rows) {
    const isAlone = rows.every(([, other]) => other === row || blockOf(other) !== blockOf(row));
    if (isAlone && !row.addsGrant && row.schema?.safeParse(values[key]).success)
      keys[key] = values[key];
    else setAt(settings, row.argument, toArgument(row, values[key]));
  }
  const { own, passed } = describeLifecycle(liveRules(live), actual.versioning === true);
  const location = String(live.location);
  const entry = {
    name: live.name,
    manage: 'import',
    ...where,
    location: zone ?? (location.includes('-') ? location.toLowerCase() : location),
    zonal: zone === undefined ? undefined : true,
    cache,
    labels: Object.fromEntries(
      Object.entries<string>({ ...(live.labels as object) }).filter(isOurs),
    ),
    ...keys,
    ...own,
    settings: { ...settings, lifecycleRule: passed.map(providerRule) },
  };
  // Dropping a condition would leave a rule that deletes more.
  const unknown = passed
    .flatMap(({ condition }) => Object.keys(condition))
    .find((name) => !KNOWN_CONDITIONS.includes(name));
  if (unknown !== undefined)
    throw indescribable(
      live,
      `A lifecycle rule has the condition ${quote(unknown)}, which Terraform could drop.`,
    );
  const placeholder = fillableIn(entry);
  if (placeholder !== undefined)
    throw indescribable(
      live,
      `A setting holds the text "${placeholder}", which a config replaces.`,
    );
  return pruned(entry, (leaf) => leaf === undefined) as EntryInput;
}

/** The `cache` key for a bucket's working caches, unless it can't say how long each keeps objects. */
export function describeCaches(caches: readonly LiveCache[]): CacheInput | undefined {
  const [ttlDays = 0, ...others] = unique(
    caches.map(({ ttl = '' }) => parseFloat(ttl) / SECONDS_A_DAY),
  );
  if (others.length > 0 || !Number.isInteger(ttlDays) || ttlDays < 1) return undefined;
  return { zones: caches.map(({ zone }) => zone).sort(), ttlDays };
}

export function indescribable({ name }: LiveBucket, obstacle: string): OperationError {
  return new OperationError(
    `gs://${String(name)} can't be imported as it is, so nothing was written. ${obstacle}`,
    'To add access without managing its settings, list it with "manage: grants".',
  );
}

/** Which kinds of key the bucket allows, without the times that Google adds. */
function enforcementsOf({ encryption = {} }: LiveBucket): object {
  const configs = Object.entries(encryption as object).filter(([, value]) => isRecord(value));
  return Object.fromEntries(
    configs.map(([name, { restrictionMode }]) => [name, { restrictionMode }]),
  );
}

/**
 * Our keys make their rules in a fixed order, ahead of the pass-through's. So they take only the
 * leading rules that are already in that order.
 */
function describeLifecycle(
  rules: readonly LifecycleRule[],
  isVersioned: boolean,
): { own: StorageInput; passed: readonly LifecycleRule[] } {
  let own: StorageInput = {};
  for (const [i, { action, condition }] of rules.entries()) {
    const { age = 0, numNewerVersions, matchesPrefix: [prefix] = [] } = condition;
    const next = { ...own };
    if (action.type !== 'Delete') next.abortIncompleteMultipartUploadDays = age;
    else if (prefix !== undefined) next.expire = { ...own.expire, [prefix]: age };
    else if (numNewerVersions === undefined) next.deleteAfterDays = age;
    else if (isVersioned) next.maxOldVersions = numNewerVersions - 1;
    const place = new Place();
    const storage = resolveStorage(next, {}, false, place);
    const [made, seen] = [ownRules(storage), rules.slice(0, i + 1)].map((list) =>
      list.map(canonical).join(),
    );
    if (made !== seen || place.faults.length > 0) return { own, passed: rules.slice(i) };
    own = next;
  }
  return { own, passed: [] };
}

/**
 * The provider leaves unlisted labels alone. So Google's own stay out, as do those that a config
 * can't hold, and empty ones, which would show as a change in every plan.
 */
function isOurs([key, value]: [string, string]): boolean {
  const place = new Place();
  resolveLabels({ [key]: value }, place);
  return !key.startsWith('goog-') && value !== '' && place.faults.length === 0;
}
