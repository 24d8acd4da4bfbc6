import { type Bucket, LOG_WRITER } from '../bucket/bucket.js';
import { unique } from '../collections.js';
import { endOf, type Grant, isPublic } from './grants.js';
import { isSameAccount, isTokenPrincipal, type Principal, UNKNOWN_NUMBER } from './principal.js';
import { isDefaultMember, PERMISSION, roleHolds } from './roles.js';

export const ABILITIES = ['read', 'list', 'write', 'overwrite', 'checkpoint'] as const;

export type Ability = (typeof ABILITIES)[number];

/** Null when it can't be known. */
export type Truth = boolean | null;

export interface Verdict {
  readonly allowed: Truth;
  /** The grants that allow it, or that might. */
  readonly grants: readonly Grant[];
  /** Why not, or why it can't be known. */
  readonly reasons: readonly string[];
}

export type Verdicts = Readonly<Record<Ability, Verdict>>;

/** What one identity has been granted on one bucket. */
export interface AccessContext {
  readonly bucket: Bucket;
  readonly applicable: readonly ApplicableGrant[];
  /** Whether grants that the config doesn't list may exist. */
  readonly hasUnseenGrants: boolean;
  readonly now: Date;
}

const NO_GRANT = 'no grant gives ';

const THROUGH_A_MOUNT: Verdict = {
  allowed: null,
  grants: [],
  reasons: ['the bucket is zonal, so that depends on the client: use a gcsfuse mount'],
};

/** A verdict's reasons as one phrase, with the missing permissions together. */
export function reasonOf({ reasons }: Verdict): string | null {
  const missing = reasons.filter((reason) => reason.startsWith(NO_GRANT));
  const permissions = missing.map((reason) => reason.slice(NO_GRANT.length)).join(', ');
  const others = reasons.filter((reason) => !missing.includes(reason));
  return [...(permissions ? [`${NO_GRANT}${permissions}`] : []), ...others].join('; ') || null;
}

export function eachAbility<T>(valueOf: (ability: Ability) => T): Record<Ability, T> {
  const entries = ABILITIES.map((ability) => [ability, valueOf(ability)]);
  return Object.fromEntries(entries) as Record<Ability, T>;
}

export function hasEnded(grant: Grant, now: Date): boolean {
  return now.getTime() >= endOf(grant);
}

/** `directory` is empty for the bucket's root, and otherwise ends in a slash. */
export function verdictsAt(access: AccessContext, directory: string): Verdicts {
  const read = permits(access, PERMISSION.get, directory);
  const list = permits(access, PERMISSION.list, directory);
  const write = permits(access, PERMISSION.create, directory);
  const lock = overwriteLock(access.bucket);
  const overwrite =
    lock === undefined ? all(write, permits(access, PERMISSION.delete, directory)) : no(lock);
  const permitted = all(read, list, overwrite, permits(access, PERMISSION.getBucket, ''));
  const client = (): Verdict =>
    access.bucket.zonal ? THROUGH_A_MOUNT : canMakeDirectory(access, directory);
  const checkpoint = permitted.allowed === false ? permitted : all(permitted, client());
  return { read, list, write, overwrite, checkpoint };
}

/** What stops everyone from replacing an object, whatever their roles. */
export function overwriteLock({ storage }: Bucket): string | undefined {
  if (storage.defaultEventBasedHold === true) return 'every new object is put on hold';
  // With versioning, a replaced object is retained as an old version, so Google lets it be replaced.
  return storage.retentionDays && !storage.versioning
    ? 'the retention policy keeps objects from being replaced'
    : undefined;
}

/** Grants add up down the tree: the bucket's, and those of each managed folder above `name`. */
export function permits(
  { applicable, hasUnseenGrants, now }: AccessContext,
  permission: string,
  name: string,
): Verdict {
  const fitting = applicable.filter(
    ({ grant }) =>
      name.startsWith(grant.folder ?? '') && roleHolds(grant.role, permission) !== false,
  );
  const current = fitting.filter(({ grant }) => !hasEnded(grant, now));
  const sure = current.filter(
    ({ grant, doubt }) => doubt === undefined && roleHolds(grant.role, permission),
  );
  if (sure.length > 0)
    return { allowed: true, grants: sure.map(({ grant }) => grant), reasons: [] };
  if (current.length > 0) {
    return {
      allowed: null,
      grants: current.map(({ grant }) => grant),
      reasons: unique(
        current.map(({ grant, doubt }) => doubt ?? `the permissions of ${grant.role} are unknown`),
      ),
    };
  }
  const ended = fitting.find(({ doubt }) => doubt === undefined)?.grant;
  const reason =
    ended === undefined
      ? `${NO_GRANT}${permission}`
      : `${ended.role} ended with ${ended.condition?.day}`;
  return hasUnseenGrants
    ? { allowed: null, grants: [], reasons: [reason, 'the bucket may have other grants'] }
    : no(reason);
}

/**
 * TensorFlow climbs from a directory until it meets one that exists, and gives up at a refusal.
 * For `a/b/` it first asks for the object `a/b`, which lies outside a managed folder `a/b/`.
 */
function canMakeDirectory(access: AccessContext, directory: string): Verdict {
  const { name, placeholders } = access.bucket;
  const steps: Verdict[] = [];
  for (let here = directory; here !== ''; here = here.replace(/[^/]*\/$/, '')) {
    const step = all(
      permits(access, PERMISSION.get, here.slice(0, -1)),
      permits(access, PERMISSION.list, here),
    );
    if (step.allowed === false) {
      const inner = innerPathOf(access.bucket, here);
      const advice = inner === undefined ? '' : `; use gs://${name}/${inner}`;
      return no(`TensorFlow looks outside the folder ${here} to make a new directory${advice}`);
    }
    steps.push(step);
    if (placeholders.some((placeholder) => placeholder.startsWith(here))) break;
  }
  return all(...steps);
}

/** The directory one level inside a managed folder that a placeholder keeps in existence. */
export function innerPathOf({ placeholders }: Bucket, folder: string): string | undefined {
  return placeholders
    .find((name) => name.startsWith(folder) && name.slice(folder.length).split('/').length === 2)
    ?.replace(/[^/]*$/, '');
}

function no(reason: string): Verdict {
  return { allowed: false, grants: [], reasons: [reason] };
}

function all(...verdicts: readonly Verdict[]): Verdict {
  const refused = verdicts.filter(({ allowed }) => allowed === false);
  const deciding = refused.length > 0 ? refused : verdicts;
  const isSure = verdicts.every(({ allowed }) => allowed);
  return {
    allowed: refused.length > 0 ? false : isSure || null,
    grants: unique(deciding.flatMap(({ grants }) => grants)),
    reasons: unique(deciding.flatMap(({ reasons }) => reasons)),
  };
}

/** A grant that reaches an identity, or with `doubt`, one that might. */
interface ApplicableGrant {
  readonly grant: Grant;
  readonly doubt?: string;
}

/** Yes, no, or why it can't be known. */
type Reach = boolean | string;

export function grantsReaching(who: Principal, grants: readonly Grant[]): ApplicableGrant[] {
  return grants.flatMap((grant) => {
    const { condition } = grant;
    const met = reaches(grant, who);
    // Only a live policy has conditions other than our deadlines.
    const reach =
      met === true && condition && !condition.instant
        ? `it holds only while ${condition.expression}`
        : met;
    return reach === false ? [] : [reach === true ? { grant } : { grant, doubt: reach }];
  });
}

function reaches(holder: Principal, who: Principal): Reach {
  const { member } = holder;
  if (isPublic(holder)) return true;
  if (isDefaultMember(member)) return `it may be among ${member}`;
  const isSame = isSameAccount(holder, who);
  if (isSame !== false) return isSame ?? `it may be ${member}; set "projectNumber" to tell`;
  if (
    isTokenPrincipal(holder) &&
    (member.startsWith('${') || who.member.startsWith(member.replace(/:.*/s, ':')))
  )
    return `it may be ${member}, which only Terraform knows`;
  if (member.startsWith('group:')) {
    const canJoin = /^(user|serviceAccount|group):.*@/.test(who.member);
    return canJoin && member !== LOG_WRITER && `it may be in ${member}`;
  }
  if (member.startsWith('domain:')) {
    if (who.member.startsWith('group:')) return `its members may be in ${member}`;
    return who.member.startsWith('user:') && who.member.endsWith(member.replace('domain:', '@'));
  }
  if (member.startsWith('principalSet:')) return setReaches(member, who);

  const account = kubernetesAccount(member);
  return (
    account !== undefined &&
    account === kubernetesAccount(who.member) &&
    member.startsWith('principal:') !== who.member.startsWith('principal:') &&
    `${member} may be another name for it`
  );
}

const IN_POOL = /^principal(?:Set)?:\/\/(.+\/(?:workloadIdentity|workforce)Pools\/[^/]+)\/(.+)$/;

function setReaches(set: string, who: Principal): Reach {
  const doubt = `it may be in ${set}`;
  const [, pool, selector = ''] = IN_POOL.exec(set) ?? [];
  if (pool === undefined) return doubt;
  const [, ownPool = '', subject = ''] = IN_POOL.exec(who.member) ?? [];
  const number = /\/projects\/(\w+)\//.exec(pool)?.[1] ?? '';
  if (ownPool.replace(UNKNOWN_NUMBER, number) !== pool) return false;
  const wanted = /^namespace\/([^/]+)$/.exec(selector)?.[1];
  const own = /^subject\/ns\/([^/]+)\//.exec(subject)?.[1];
  if (wanted === undefined || own === undefined) return selector === '*' || doubt;
  return wanted === own;
}

/** "PROJECT/NAMESPACE/ACCOUNT", from either of GKE's two spellings. */
function kubernetesAccount(member: string): string | undefined {
  const match =
    /^serviceAccount:(.+)\.svc\.id\.goog\[(.+)\/(.+)\]$/.exec(member) ??
    /\/([^/]+)\.svc\.id\.goog\/subject\/ns\/(.+)\/sa\/(.+)$/.exec(member);
  return match?.slice(1).join('/');
}
