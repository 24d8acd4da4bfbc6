// An approved plan is an upper bound. A later plan may do less, and nothing else.
import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../../io/terraform/plan.js';
import { hasUnknown, IAM_TYPES, UNKNOWN } from '../../io/terraform/state.js';
import { type Grant, type Policy, without } from '../../model/access/grants.js';
import { groupBy, pruned, unique } from '../../model/collections.js';
import { describeStep } from './kinds/all.js';
import {
  gainsOf,
  isChange,
  lossesOf,
  type Plan,
  regrantsOf,
  STATE_STEP,
  type Step,
} from './plan.js';
import { reportAccess } from './report/access.js';

/** What each action can leave to be done when it stops halfway. */
const REMAINDERS: Readonly<Record<Action, readonly Action[]>> = {
  none: ['none'],
  create: ['none', 'create', 'update'],
  update: ['none', 'update'],
  replace: ['none', 'create', 'update', 'replace', 'delete'],
  delete: ['delete', 'forget'],
  forget: ['forget'],
};

/** If one of these differs, the resource is another than the one that was approved for deletion. */
const IDENTIFIERS = [
  'id',
  'name',
  'project_number',
  'time_created',
  'create_time',
  'unique_id',
  'generation',
];

/** Returns each thing that `plan` would do beyond `approved`, as words that follow "It would". */
export function beyondApproval(
  { steps }: Pick<Plan, 'steps'>,
  approved: Pick<Plan, 'steps'>,
): string[] {
  const byAddress = groupBy(approved.steps, ({ address }) => address);
  const [gains, losses] = [gainsOf(approved.steps), lossesOf(approved.steps)];
  const resolved = steps.flatMap(({ address, grantsAfter }) =>
    grantsAfter.filter((grant) => byAddress.get(address)?.some((old) => stoodFor(old, grant))),
  );
  const describe = (verb: string, preposition: string, grants: Policy): string[] =>
    reportAccess(grants).map(
      ({ member, roles, on }) => `${verb} ${roles.join(', ')} on ${on} ${preposition} ${member}`,
    );
  const others = steps.filter(
    (step) =>
      isChange(step) && !IAM_TYPES.includes(step.type) && step.address !== STATE_STEP.records,
  );
  return [
    ...describe(
      'grant',
      'to',
      without(gainsOf(steps), gains, regrantsOf(approved.steps), resolved),
    ),
    // Taking back a gain leaves things as they were before the approved plan.
    ...describe('revoke', 'from', without(lossesOf(steps), losses, gains)),
    ...others
      .filter((step) => !byAddress.get(step.address)?.some((old) => isWithin(step, old)))
      .map((step) => {
        const names = step.action === 'update' ? ` (${changedIn(step).join(', ')})` : '';
        return `${step.isImport ? 'import' : step.action} ${describeStep(step)}${names}`;
      }),
  ];
}

/** Returns whether the approved step had this grant, but for parts that were not known yet. */
function stoodFor({ grantsAfter, unknown }: Step, grant: Grant): boolean {
  const parts = [
    'bucket',
    'managed_folder',
    'role',
    'member',
    'members',
    'condition',
    'policy_data',
  ];
  if (!parts.some((name) => hasUnknown(unknown[name]))) return false;
  return grantsAfter.some((old) =>
    (['bucket', 'role', 'member'] as const).every((part) =>
      [UNKNOWN, grant[part]].includes(old[part]),
    ),
  );
}

function isWithin(step: Step, old: Step): boolean {
  const { action, before = {}, after = {}, unknown } = step;
  const wasNew = old.action === 'create' || old.action === 'replace';
  if (!REMAINDERS[old.action].includes(action) || (step.deletesObjects && !old.deletesObjects))
    return false;
  const mayLoseAll = old.deletesObjects && !old.copiedTo;
  if (step.copiedTo !== old.copiedTo && (step.copiedTo || step.deletesObjects) && !mayLoseAll)
    return false;
  if (step.isImport && !old.isImport && !wasNew) return false;
  const isAsApproved = (name: string): boolean =>
    matches(after[name], old.after?.[name], [unknown[name], old.unknown[name]]);
  const isAsSeen = (name: string): boolean => matches(before[name], old.before?.[name], []);
  if (action === 'update' || action === 'none') {
    // Finishing a new resource fills in what it lacks. It never undoes a setting that someone has made.
    const seen = changedIn(old);
    return changedIn(step).every(
      (name) =>
        isAsApproved(name) &&
        (wasNew
          ? isAsSeen(name) || matches(before[name], undefined, [])
          : isAsSeen(name) && seen.includes(name)),
    );
  }
  return (
    (!step.before || IDENTIFIERS.every(isAsSeen)) &&
    (!step.after || Object.keys({ ...old.after, ...after }).every(isAsApproved))
  );
}

function changedIn({ before = {}, after = {}, unknown }: Step): string[] {
  return Object.keys({ ...before, ...after, ...unknown }).filter(
    (name) => hasUnknown(unknown[name]) || !matches(before[name], after[name], []),
  );
}

/** Unset, empty, zero and false count as the same. A part that any of the masks calls unknown matches anything. */
function matches(a: unknown, b: unknown, masks: readonly unknown[]): boolean {
  if (masks.includes(true)) return true;
  if (!hasUnknown(masks))
    return isDeepStrictEqual(
      pruned(a, (leaf) => !leaf),
      pruned(b, (leaf) => !leaf),
    );
  const partOf = (value: unknown, key: string): unknown =>
    (value as Record<string, unknown> | undefined)?.[key];
  return unique([a, b].flatMap((value) => Object.keys(value ?? {}))).every((key) =>
    matches(
      partOf(a, key),
      partOf(b, key),
      masks.map((mask) => partOf(mask, key)),
    ),
  );
}
