import { setAt, sortedBy } from '../collections.js';
import type { StorageInput } from '../input.js';
import { LONGEST_DAYS, objectPrefix, positiveCount } from '../names.js';
import type { Place } from '../place.js';
import { quote } from '../problem.js';
import { type LifecycleRule, type RuleCondition, rulesIn } from './lifecycle.js';
import { type PassThrough, resolvePassThrough } from './pass-through.js';
import { fromArguments, type Settings, SETTINGS, toArgument } from './settings.js';

export type Labels = Readonly<Record<string, string>>;

export interface Expiry {
  readonly prefix: string;
  readonly days: number;
}

/**
 * A bucket's settings, whether a key or `settings` gave them, so days may be fractions. Those left
 * undefined are not ours to set.
 */
export interface Storage extends Settings, Omit<StorageInput, 'expire' | 'settings'> {
  readonly labels: Labels;
  readonly expire: readonly Expiry[];
  readonly passThrough: PassThrough;
}

/** Values for the keys that an entry leaves out. */
export type Preset = StorageInput & Settings;

/** `isCreated` applies our defaults, which no bucket made by someone else gets. `preset` comes before them. */
export function resolveStorage(
  input: StorageInput,
  labels: Labels,
  isCreated: boolean,
  place: Place,
  preset: Preset = {},
): Storage {
  const passThrough = resolvePassThrough(input, place);
  const settings = SETTINGS.map(([key, row]) => {
    const given = (input as Settings)[key];
    if (given !== undefined) return [key, row.read ? row.read(given, place.at(key)) : given];
    const passed = row.addsGrant ? undefined : fromArguments(row, passThrough);
    return [key, passed ?? preset[key] ?? (isCreated ? row.default : undefined)];
  });
  return {
    ...(Object.fromEntries(settings) as Settings),
    labels,
    expire: resolveExpiries(input.expire ?? preset.expire ?? {}, place.at('expire')),
    deleteAfterDays: positiveCount(input.deleteAfterDays, place.at('deleteAfterDays')),
    abortIncompleteMultipartUploadDays: positiveCount(
      input.abortIncompleteMultipartUploadDays ?? preset.abortIncompleteMultipartUploadDays,
      place.at('abortIncompleteMultipartUploadDays'),
    ),
    maxOldVersions: positiveCount(input.maxOldVersions, place.at('maxOldVersions')),
    passThrough,
  };
}

export function resolveExpiries(
  input: Readonly<Record<string, number>>,
  place: Place,
  earlier: readonly Expiry[] = [],
): Expiry[] {
  const expiries = Object.entries(input).flatMap(([key, days]) => {
    if (/^(\/*|\*+)$/.test(key)) {
      place
        .at(key)
        .report(
          `The prefix ${quote(key)} would mean every object.`,
          `Name a folder, such as tmp/. To delete every object of a bucket by age, write "deleteAfterDays: ${days}".`,
        );
      return [];
    }
    // Not trimmed: "tmp" would delete more than "tmp " does.
    const prefix = place.tokens.isToken(key) ? key : objectPrefix(key, place.at(key));
    if (days < 1 || days > LONGEST_DAYS) {
      place
        .at(key)
        .report(
          `Objects under ${quote(key)} can't expire after ${days} days.`,
          `Use 1 to ${LONGEST_DAYS}; 0 would delete each as soon as it is written. To keep them, remove the rule.`,
        );
    }
    const twin = earlier.find((one) => one.prefix === prefix);
    if (twin && twin.days !== days)
      place
        .at(key)
        .report(
          `Objects under ${quote(key)} already expire after ${twin.days} days.`,
          'Keep one of the two.',
        );
    return prefix === undefined || twin ? [] : [{ prefix, days }];
  });
  return sortedBy([...earlier, ...expiries], ({ prefix }) => prefix);
}

/** The provider's arguments for the settings that the pass-through leaves to us, in camelCase. */
export function argumentsOf(storage: Storage): Record<string, unknown> {
  const values = {};
  for (const [key, row] of SETTINGS) {
    const value = storage[key];
    // A fixed setting is off by being left out.
    if (value === undefined || (row.isFixed && value === false)) continue;
    if (fromArguments(row, storage.passThrough) === undefined)
      setAt(values, row.argument, toArgument(row, value));
  }
  return values;
}

/** The lifecycle rules that our own keys make. Those of the pass-through follow them. */
export function ownRules(storage: Storage): LifecycleRule[] {
  const {
    expire,
    deleteAfterDays,
    maxOldVersions,
    abortIncompleteMultipartUploadDays: age,
  } = storage;
  const rule = (type: string, condition: RuleCondition): LifecycleRule => ({
    action: { type },
    condition,
  });
  return [
    ...expire.map(({ prefix, days }) => rule('Delete', { age: days, matchesPrefix: [prefix] })),
    ...(deleteAfterDays ? [rule('Delete', { age: deleteAfterDays })] : []),
    // Google counts the live version among the newer ones.
    ...(maxOldVersions
      ? [rule('Delete', { numNewerVersions: maxOldVersions + 1, isLive: false })]
      : []),
    ...(age ? [rule('AbortIncompleteMultipartUpload', { age })] : []),
  ];
}

export function passedRules({ passThrough }: Storage): LifecycleRule[] {
  return rulesIn(passThrough);
}

export function allRules(storage: Storage): LifecycleRule[] {
  return [...ownRules(storage), ...passedRules(storage)];
}
