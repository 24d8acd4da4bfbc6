import { canonical, isRecord, mapKeys, pruned, valueAt } from '../collections.js';
import { camelCase, count, snakeCase } from '../words.js';
import type { LiveBucket } from './settings.js';

/** A lifecycle rule, in the JSON API's words. A condition of 0 is a condition. */
export interface LifecycleRule {
  readonly action: { readonly type: string; readonly storageClass?: string };
  readonly condition: RuleCondition;
}

export interface RuleCondition {
  readonly age?: number;
  readonly numNewerVersions?: number;
  readonly daysSinceNoncurrentTime?: number;
  readonly isLive?: boolean;
  readonly matchesPrefix?: readonly string[];
  readonly [other: string]: unknown;
}

/** A rule matches fewer objects as any of these grows. */
const THRESHOLDS = ['age', 'numNewerVersions', 'daysSinceNoncurrentTime', 'daysSinceCustomTime'];

/** The conditions that every provider that we support keeps. */
export const KNOWN_CONDITIONS = [
  ...THRESHOLDS,
  'createdBefore',
  'customTimeBefore',
  'isLive',
  'matchesPrefix',
  'matchesStorageClass',
  'matchesSuffix',
  'noncurrentTimeBefore',
];

/** The provider sends a zero only with this flag. */
function zeroFlag(threshold: string): string {
  return camelCase(`send_${threshold}IfZero`);
}

/**
 * A `lifecycle_rule` block that sends its zeros, and what may turn out to be zero, such as a token.
 * Dropping one would widen the rule. A flag that the block sets itself holds.
 */
export function sendingZeros(block: unknown): unknown {
  const condition = valueAt(block, 'condition');
  if (!isRecord(condition)) return block;
  const flags = THRESHOLDS.filter(
    (name) => snakeCase(name) in condition && !(Number(condition[snakeCase(name)]) > 0),
  ).map((name) => [snakeCase(zeroFlag(name)), true]);
  return { ...(block as object), condition: { ...Object.fromEntries(flags), ...condition } };
}

export function liveRules(live: LiveBucket): LifecycleRule[] {
  return (valueAt(live, 'lifecycle.rule') ?? []) as LifecycleRule[];
}

/** The rules that the provider sends for a bucket's arguments, from a config or a plan. */
export function rulesIn(values: object | undefined): LifecycleRule[] {
  const blocks = mapKeys(pruned(valueAt(values, 'lifecycle_rule')), camelCase);
  const block = (rule: unknown, name: string): Record<string, unknown> => ({
    ...([valueAt(rule, name)].flat()[0] as object),
  });
  return (Array.isArray(blocks) ? blocks : []).map((rule) => {
    const { withState, ...given } = block(rule, 'condition');
    const condition = {
      ...Object.fromEntries(
        Object.entries(given).filter(([name, value]) => value && !name.startsWith('send')),
      ),
      ...Object.fromEntries(
        THRESHOLDS.map((name) => [
          name,
          Number(given[name]) || (given[zeroFlag(name)] ? 0 : undefined),
        ]),
      ),
      isLive: { LIVE: true, ARCHIVED: false }[String(withState)],
    };
    return { action: block(rule, 'action'), condition: pruned(condition) ?? {} } as LifecycleRule;
  });
}

/** A rule as the provider's block, in camelCase. */
export function providerRule({ action, condition: { isLive, ...condition } }: LifecycleRule): {
  action: LifecycleRule['action'];
  condition: object;
} {
  const zeros = THRESHOLDS.filter((name) => condition[name] === 0);
  return {
    action,
    condition: {
      ...condition,
      ...(isLive !== undefined && { withState: isLive ? 'LIVE' : 'ARCHIVED' }),
      ...Object.fromEntries(zeros.map((name) => [zeroFlag(name), true])),
    },
  };
}

export function prefixesOf({ condition }: LifecycleRule): readonly string[] {
  return condition.matchesPrefix ?? [''];
}

export function hitsOnlyOldVersions({ condition }: LifecycleRule): boolean {
  const { isLive, numNewerVersions, daysSinceNoncurrentTime, noncurrentTimeBefore } = condition;
  // Every version has at least 0 newer ones.
  return (
    isLive === false ||
    !!numNewerVersions ||
    (daysSinceNoncurrentTime ?? noncurrentTimeBefore) !== undefined
  );
}

/** Whether `old` already deletes, as soon or sooner, all that `rule` would under `prefix`. */
export function covers(old: LifecycleRule, rule: LifecycleRule, prefix: string): boolean {
  if (old.action.type !== 'Delete' || !prefixesOf(old).some((outer) => prefix.startsWith(outer)))
    return false;
  return Object.entries(old.condition).every(([name, value]) => {
    if (name === 'matchesPrefix') return true;
    if (!THRESHOLDS.includes(name)) return canonical(rule.condition[name]) === canonical(value);
    // Every object has an age and a count of newer versions, but only some have the other times.
    return Number(rule.condition[name] ?? (name.startsWith('daysSince') ? -1 : 0)) >= Number(value);
  });
}

/** Whether two rules differ at most in their numbers. */
export function isSameKind(a: LifecycleRule, b: LifecycleRule): boolean {
  const kind = ({ action, condition }: LifecycleRule): string =>
    canonical([
      action,
      Object.fromEntries(Object.entries(condition).filter(([name]) => !THRESHOLDS.includes(name))),
    ]);
  return kind(a) === kind(b);
}

const anyOf = (values: unknown): string => [values].flat().join(' or ');
const days = (value: unknown): string => count(Number(value), 'day');

const CONDITION_WORDS: Readonly<Record<string, (value: unknown) => string>> = {
  matchesPrefix: (value) => `under ${anyOf(value)}`,
  matchesSuffix: (value) => `ending in ${anyOf(value)}`,
  matchesStorageClass: (value) => `of class ${anyOf(value)}`,
  createdBefore: (value) => `written before ${String(value)}`,
  noncurrentTimeBefore: (value) => `replaced before ${String(value)}`,
  customTimeBefore: (value) => `with a custom time before ${String(value)}`,
  daysSinceCustomTime: (value) => `with a custom time at least ${days(value)} ago`,
  daysSinceNoncurrentTime: (value) => `replaced at least ${days(value)} ago`,
  numNewerVersions: (value) => `with at least ${count(Number(value), 'newer version')}`,
};

/** "Objects under tmp/ are deleted after 7 days." Rules that differ get different sentences. */
export function describeRule(rule: LifecycleRule): string {
  const { age, isLive, ...others } = rule.condition;
  const { type, storageClass } = rule.action;
  const isAbort = type === 'AbortIncompleteMultipartUpload';
  const objects = isLive ? 'Live objects' : hitsOnlyOldVersions(rule) ? 'Old versions' : 'Objects';
  const names = [...Object.keys(CONDITION_WORDS), ...Object.keys(others).sort()];
  const limits = [...new Set(names)]
    .filter((name) => others[name] !== undefined)
    .map(
      (name) => CONDITION_WORDS[name]?.(others[name]) ?? `with ${name} ${canonical(others[name])}`,
    );
  const fate = isAbort || type === 'Delete' ? 'deleted' : `moved to ${storageClass}`;
  const subject = [isAbort ? 'Unfinished uploads' : objects, limits.join(', ')].join(' ').trim();
  return `${subject} are ${fate} ${age ? `after ${days(age)}` : 'at once'}.`;
}

/** Returns the rules that may delete an object which none of the `others` would. */
export function furtherDeleteRules(
  rules: readonly LifecycleRule[],
  others: readonly LifecycleRule[],
): LifecycleRule[] {
  return rules.filter(
    (rule) =>
      rule.action.type === 'Delete' &&
      !prefixesOf(rule).every((prefix) => others.some((old) => covers(old, rule, prefix))),
  );
}
