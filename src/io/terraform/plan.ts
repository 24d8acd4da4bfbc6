import type { Policy, Scope } from '../../model/access/grants.js';
import { TYPE } from '../../model/address.js';
import type { Body } from './layout.js';
import { grantedBy, hasUnknown, scopeOf } from './state.js';

/** `forget` drops a resource from the state and leaves it in the cloud. */
export type Action = 'none' | 'create' | 'update' | 'replace' | 'delete' | 'forget';

/** Its scope is the one that it has now, since that is where objects are at stake. */
export interface ResourceChange extends Scope {
  readonly address: string;
  /** Its address in the state, if a `moved` block changes that. */
  readonly previousAddress?: string;
  readonly type: string;
  readonly action: Action;
  readonly isImport: boolean;
  readonly before?: Body;
  readonly after?: Body;
  /** `after`, or `before` if the resource is going. */
  readonly values: Body;
  readonly grantsBefore: Policy;
  readonly grantsAfter: Policy;
  /** True where a value of `after` is known only once applied. */
  readonly unknown: Body;
  /** The arguments that force a replacement. */
  readonly replacedFor: readonly string[];
}

export interface PlanJson {
  readonly resource_changes?: readonly {
    readonly address: string;
    readonly previous_address?: string;
    readonly mode: string;
    readonly type: string;
    readonly change: {
      readonly actions: readonly string[];
      readonly before: Body | null;
      readonly after: Body | null;
      readonly after_unknown?: Body;
      readonly importing?: unknown;
      readonly replace_paths?: readonly (readonly unknown[])[];
    };
  }[];
}

/** Reads the output of `terraform show -json`. Resources that stay as they are come too. */
export function changesIn(plan: PlanJson): ResourceChange[] {
  return (plan.resource_changes ?? [])
    .filter(({ mode }) => mode === 'managed')
    .map(({ address, previous_address: previousAddress, type, change }) => ({
      ...scopeOf(type, change.before ?? change.after ?? {}),
      address,
      previousAddress,
      type,
      action: actionOf(change.actions, change.before),
      isImport: change.importing !== undefined,
      before: change.before ?? undefined,
      after: change.after ?? undefined,
      values: change.after ?? change.before ?? {},
      grantsBefore: grantedBy(type, change.before ?? null),
      grantsAfter: grantedBy(type, change.after ?? null, change.after_unknown ?? {}),
      unknown: change.after_unknown ?? {},
      replacedFor: (change.replace_paths ?? []).map(([argument]) => String(argument)),
    }));
}

function actionOf(actions: readonly string[], before: Body | null): Action {
  if (actions.includes('delete') && actions.includes('create')) return 'replace';
  if (actions.includes('delete'))
    return before?.deletion_policy === 'ABANDON' ? 'forget' : 'delete';
  return (
    (['create', 'update', 'forget'] as const).find((action) => actions.includes(action)) ?? 'none'
  );
}

export function destroys({ action }: ResourceChange): boolean {
  return action === 'delete' || action === 'replace';
}

/** The provider leaves `with_state` unknown in every new rule, and we take that for any state. */
export function hasUnknownRules({ unknown }: ResourceChange): boolean {
  return hasUnknown(unknown.lifecycle_rule, 'with_state');
}

/** The changes to resources of one type, or those of them that do one of these things. */
export function changesTo<T extends ResourceChange>(
  type: string,
  changes: readonly T[],
  ...actions: readonly Action[]
): T[] {
  const matches = (action: Action): boolean => actions.length === 0 || actions.includes(action);
  return changes.filter((change) => change.type === type && matches(change.action));
}

/** The names of the buckets that the changes delete, if only to make them again. */
export function bucketsToDelete(changes: readonly ResourceChange[]): Set<string> {
  return new Set(changesTo(TYPE.bucket, changes, 'delete', 'replace').map(({ bucket }) => bucket));
}

/** The names of the buckets that the changes create, which start empty. */
export function bucketsToCreate(changes: readonly ResourceChange[]): Set<string> {
  const created = changesTo(TYPE.bucket, changes, 'create', 'replace');
  return new Set(created.map(({ type, values }) => scopeOf(type, values).bucket));
}
