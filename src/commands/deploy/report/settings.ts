import { isDeepStrictEqual } from 'node:util';
import type { Body } from '../../../io/terraform/layout.js';
import { hasUnknownRules, type ResourceChange } from '../../../io/terraform/plan.js';
import { hasUnknown, UNKNOWN } from '../../../io/terraform/state.js';
import { describeRule, rulesIn } from '../../../model/bucket/lifecycle.js';
import { REPEATED_BLOCKS } from '../../../model/bucket/pass-through.js';
import { inKeyUnit, NONE, type Setting, SETTINGS } from '../../../model/bucket/settings.js';
import { isRecord, pruned, unique } from '../../../model/collections.js';
import { snakeCase } from '../../../model/words.js';

interface SettingChange {
  /** The provider's argument, with a dot before an argument inside it. */
  readonly path: string;
  readonly text: string;
}

/** What only Terraform keeps, what follows from other arguments, and the rules, which get sentences. `effective_labels` has the live labels. */
const NOT_SETTINGS = [
  'id',
  'labels',
  'terraform_labels',
  'timeouts',
  'deletion_policy',
  'effective_time',
  'self_link',
  'url',
  'updated',
  'time_created',
  'project_number',
  'lifecycle_rule',
];

/** The config's key for each of the provider's arguments that has one. */
const KEYS = new Map<string, readonly [key: string, row?: Setting]>([
  ...SETTINGS.filter(([, { schema }]) => schema).map(
    (keyed) => [snakeCase(keyed[1].argument), keyed] as const,
  ),
  ['logging.log_bucket', ['logging.logBucket']],
  ['logging.log_object_prefix', ['logging.logObjectPrefix']],
  ['force_destroy', ['forceDestroy']],
]);

/** A sentence for each lifecycle rule that a bucket is to have. */
export function describeRules(change: ResourceChange): string[] {
  return hasUnknownRules(change)
    ? [`Lifecycle rules ${UNKNOWN}`]
    : rulesIn(change.after).map(describeRule);
}

/** How a plan changes a bucket's arguments. Unset, empty, zero and false count as the same. */
export function settingChanges(change: ResourceChange): SettingChange[] {
  const { before, after, unknown } = change;
  if (before === undefined || after === undefined) return [];
  const [old, next] = [rulesIn(before).map(describeRule), describeRules(change)];
  const rules = [
    ...old.filter((rule) => !next.includes(rule)).map((rule) => `Rule removed: ${rule}`),
    ...next.filter((rule) => !old.includes(rule)).map((rule) => `Rule added: ${rule}`),
  ];
  return [
    ...compare(before, after, unknown, []),
    ...rules.map((text) => ({ path: 'lifecycle_rule', text })),
  ];
}

function compare(
  before: Body,
  after: Body,
  unknown: Body,
  outer: readonly string[],
): SettingChange[] {
  const show = (value: unknown): string =>
    value === undefined || value === NONE ? NONE : JSON.stringify(value);
  const isLabels = outer[0] === 'labels';
  return unique([...Object.keys(before), ...Object.keys(after), ...Object.keys(unknown)])
    .filter((key) => isLabels || !NOT_SETTINGS.includes(key))
    .sort()
    .flatMap((key) => {
      const path = [...outer, key === 'effective_labels' && !isLabels ? 'labels' : key];
      const [from, to] = [before[key], after[key]].map((value) => pruned(value, (leaf) => !leaf));
      const isUnknown = hasUnknown(unknown[key]);
      if (isDeepStrictEqual(from, to) && !isUnknown) return [];
      const [inner, innerAfter] = [loneBlock(from), loneBlock(to)];
      const mask = loneBlock(unknown[key] || {});
      if (inner && innerAfter && mask && !REPEATED_BLOCKS.includes(key))
        return compare(inner, innerAfter, mask, path);
      const name = path.join('.');
      const [label, row] = KEYS.get(name) ?? [name];
      const inUnit = (value: unknown): string =>
        show(row ? inKeyUnit(row, value ?? row.absent) : value);
      return [
        { path: name, text: `${label}: ${inUnit(from)} -> ${isUnknown ? UNKNOWN : inUnit(to)}` },
      ];
    });
}

function loneBlock(value: unknown): Body | undefined {
  const [first = {}, ...rest] = [value ?? {}].flat() as unknown[];
  return isRecord(first) && rest.length === 0 ? first : undefined;
}
