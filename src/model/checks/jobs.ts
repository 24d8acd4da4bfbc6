// The warnings on what a job runs as, and on what is kept near it.
import { hasEnded, grantsReaching, permits } from '../access/abilities.js';
import { accountAddress } from '../access/principal.js';
import { mayWrite, PERMISSION, roleHolds, shortRole } from '../access/roles.js';
import { type Bucket, LOG_WRITER } from '../bucket/bucket.js';
import { COMPILE_CACHE_PATH } from '../bucket/purpose.js';
import { ZONES_WITHOUT } from '../bucket/rapid.js';
import { isGranted } from '../access/accounts.js';
import { groupBy, unique } from '../collections.js';
import type { Deployment } from '../deployment.js';
import { REGION } from '../placeholders.js';
import { type Problem, quote } from '../problem.js';
import { someOf } from '../words.js';

const MANY_PEOPLE = /^(group|domain):|^principalSet:.*\/workforcePools\//;

/** Finds those who are given a role for writing, but not all that saving a checkpoint takes. */
export function cannotCheckpoint(bucket: Bucket): Problem | undefined {
  const { purpose, grants, course } = bucket;
  if (course || (purpose && purpose !== 'checkpoints')) return undefined;
  const now = new Date();
  // Where no purpose says otherwise, a role that only creates is for a drop box.
  const telling = purpose ? PERMISSION.create : PERMISSION.delete;
  const needs = Object.values(PERMISSION);
  const short = [...groupBy(grants, ({ key }) => key).values()].flatMap((own) => {
    const writing = own.find((grant) => roleHolds(grant.role, telling) && !hasEnded(grant, now));
    const hasAll = needs.every((need) => own.some(({ role }) => roleHolds(role, need)));
    if (writing === undefined || hasAll || writing.member === LOG_WRITER) return [];
    const access = {
      bucket,
      applicable: grantsReaching(writing, grants),
      hasUnseenGrants: false,
      now,
    };
    const lacking = needs.filter(
      (need) => permits(access, need, writing.folder ?? '').allowed === false,
    );
    return lacking.length > 0 ? [{ ...writing, lacking }] : [];
  });
  const [first] = short;
  if (first === undefined) return undefined;
  const names = short.map(({ member, key, lookedUp }) => (lookedUp ? key : member));
  return {
    message: `${someOf(names)} can write objects, but can't save checkpoints: ${shortRole(first.role)} lacks ${first.lacking.join(' and ')}, and no other grant in the config gives that.`,
    fix: 'List each under "writers", which has all that a checkpoint needs.',
  };
}

export function sharedCompileCache({ purpose, grants }: Bucket): Problem | undefined {
  if (purpose !== 'compile-cache') return undefined;
  const crowds = grants
    .filter(
      ({ member, role }) => MANY_PEOPLE.test(member) && member !== LOG_WRITER && mayWrite(role),
    )
    .filter(({ folder = '' }) => folder === '' || folder.startsWith(COMPILE_CACHE_PATH))
    .filter((grant) => !hasEnded(grant, new Date()));
  if (crowds.length === 0) return undefined;
  return {
    message: `Everyone in ${someOf(unique(crowds.map(({ member }) => member)))} can write to this compile cache, and so can run code in every job that uses it.`,
    fix: "Let only the job's account write. Give each person who needs a cache their own.",
  };
}

export function unservedZone({ cache, zonal, zones = [] }: Bucket): Problem | undefined {
  const [service, asked] = zonal ? (['zonal', zones] as const) : (['cache', cache?.zones] as const);
  const lacking = asked?.filter((zone) => ZONES_WITHOUT[service].includes(zone)) ?? [];
  if (lacking.length === 0) return undefined;
  return {
    message: `As far as this release knows, Google has no ${zonal ? 'zonal buckets' : 'Rapid Cache'} in ${lacking.join(' or ')}.`,
    fix: `Remove "${service}" there. If Google has added it since, you can ignore this warning.`,
  };
}

export function unusedAccount({ ungranted = [] }: Deployment): Problem | undefined {
  const [first] = ungranted;
  if (first === undefined) return undefined;
  return {
    message: `No bucket grants to ${someOf(ungranted.map(quote))} of "serviceAccounts".${ungranted.some((id) => id.includes(REGION)) ? ` One with ${REGION} is made only where a bucket does.` : ''}`,
    fix: `Add ${quote(`sa:${first}`)} to a bucket's "readers" or "writers", or remove it.`,
  };
}

/** `sa:` means the bucket's own project, as `tpu-vm` does. */
export function accountProject({
  accounts = [],
  buckets,
  project,
}: Deployment): Problem | undefined {
  for (const bucket of buckets) {
    const { id: other = project } = bucket.project;
    const meant =
      other !== project &&
      accounts.find(({ id }) => isGranted(accountAddress(id, other), [bucket]));
    if (!meant) continue;
    return {
      bucket: bucket.name,
      message: `It is in ${other}, so there sa:${meant.id} is ${accountAddress(meant.id, other)}, and not the account of "serviceAccounts".`,
      fix: `For that one, write ${meant.email}.`,
    };
  }
  return undefined;
}
