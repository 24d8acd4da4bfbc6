import { groupBy, sortedBy } from '../collections.js';
import type { Condition } from './deadline.js';
import type { Principal, Project } from './principal.js';
import { DEFAULT_HOLDERS, isBucketOnlyRole } from './roles.js';

/** What holds an IAM policy: a bucket, or a managed folder in it. */
export interface Scope {
  readonly bucket: string;
  readonly folder?: string;
}

/** One role for one member in one scope, whether a config, a state, a plan or Google says so. */
export interface Grant extends Scope, Principal {
  readonly role: string;
  readonly condition?: Condition;
  /** The config only declares it. The root that calls its module makes it. */
  readonly isFromRoot?: true;
}

/** Grants, of one scope or of many. */
export type Policy = readonly Grant[];

/** How IAM and Terraform write a policy down. */
export interface Binding {
  readonly role: string;
  readonly members?: readonly string[];
  readonly condition?: Condition;
}

export function scopeUrl({ bucket, folder }: Scope): string {
  return `gs://${bucket}${folder ? `/${folder}` : ''}`;
}

/** Grants some roles. Those that Google allows only on a bucket go there, even for a folder. */
export function grantsOf(
  { member, key, lookedUp }: Principal,
  roles: readonly string[],
  { bucket, folder, condition }: Pick<Grant, keyof Scope | 'condition'>,
): Grant[] {
  return roles.map((role) => ({
    bucket,
    folder: isBucketOnlyRole(role) ? undefined : folder,
    role,
    member,
    key,
    lookedUp,
    condition,
  }));
}

export function policyOf({ bucket, folder }: Scope, bindings: readonly Binding[] = []): Grant[] {
  return bindings.flatMap(({ role, members = [], condition }) =>
    members.map((member) => ({ bucket, folder, role, member, key: member, condition })),
  );
}

/** The part of a condition that IAM keeps. */
export function iamCondition(
  condition: Condition | undefined,
): (Condition & { title: string }) | undefined {
  const { title = '', description, expression } = condition ?? {};
  return expression === undefined
    ? undefined
    : { title, description: description || undefined, expression };
}

export function bindingsOf(policy: Policy): Binding[] {
  const groups = groupBy(policy, ({ role, condition }) =>
    JSON.stringify([role, iamCondition(condition)]),
  );
  return [...groups.values()].map((group) => ({
    condition: iamCondition(group[0].condition),
    members: group.map(({ member }) => member),
    role: group[0].role,
  }));
}

/** Equal for all that one binding resource would own. */
export function bindingKey(grant: Grant): string {
  return [scopeUrl(grant), grant.role, grant.condition?.expression].join('\n');
}

function grantKey(grant: Grant): string {
  // IAM ignores the case of addresses, and Google may answer with the account's own.
  const { member } = grant;
  return `${bindingKey(grant)}\n${member.includes('://') ? member : member.toLowerCase()}`;
}

/** The grants of `policy` that none of the others has. */
export function without(policy: Policy, ...others: readonly Policy[]): Grant[] {
  const excluded = new Set(others.flat().map(grantKey));
  return policy.filter((grant) => !excluded.has(grantKey(grant)));
}

export function distinct(policy: Policy): Grant[] {
  return [...new Map(policy.map((grant) => [grantKey(grant), grant])).values()];
}

export function inBoth(policy: Policy, other: Policy): Grant[] {
  return without(policy, without(policy, other));
}

/** One of those that Google gives a new bucket's project; without `project`, any project. */
export function isProjectDefault({ folder, role, member }: Grant, project?: Project): boolean {
  const [, holder = '', owner] = /^(\w+):(.+)$/.exec(member) ?? [];
  return (
    folder === undefined &&
    DEFAULT_HOLDERS[role]?.includes(holder) === true &&
    (!project || owner === project.id || owner === project.number)
  );
}

/** A config holds one grant for each of these: removing either of two twins would revoke both. */
export function holdingKey({ folder, role, key }: Grant): string {
  return [folder ?? '', role, key].join('\n');
}

export function isProjectViewers(member: string): boolean {
  return member.startsWith('projectViewer:');
}

export function isPublic({ member }: Pick<Grant, 'member'>): boolean {
  return /^(allUsers|allAuthenticatedUsers|principalSet:\/\/goog\/public:.*)$/.test(member);
}

export function endOf({ condition }: Pick<Grant, 'condition'>): number {
  return condition?.instant === undefined ? Infinity : Date.parse(condition.instant);
}

/** One bucket's grants, sorted. Of two that differ only in how long they last, the longer holds. */
export function merged(policy: Policy): Grant[] {
  return sortedBy(groupBy(policy, holdingKey), ([key]) => key).map(([, twins]) =>
    twins.reduce((held, grant) => (endOf(grant) > endOf(held) ? grant : held)),
  );
}
