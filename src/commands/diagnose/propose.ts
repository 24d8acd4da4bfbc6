import type { Diagnosis } from '../../diagnose/format.js';
import { privateFolderOf } from '../../diagnose/refusal.js';
import type { Addition, ConfigFile, Edit } from '../../io/config/edit/config-file.js';
import { blockYaml, indented } from '../../io/config/edit/render.js';
import type { Config } from '../../io/config/load.js';
import { otherWith } from '../../io/config/resolve.js';
import { hasEnded, permits } from '../../model/access/abilities.js';
import type { Condition } from '../../model/access/deadline.js';
import { endOf, type Policy } from '../../model/access/grants.js';
import {
  COLAB_MEMBER,
  isSameAccount,
  type Principal,
  principalOf,
} from '../../model/access/principal.js';
import { leastLevel, type Level, LEVELS, PERMISSION, shortRole } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { REGION } from '../../model/placeholders.js';
import { unique } from '../../model/collections.js';
import { inEnvironment } from '../../model/environment.js';
import { bucketName } from '../../model/names.js';
import { fromFlag } from '../../model/place.js';
import { formatProblem } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import { whoFlag } from '../config-text.js';

const SHARED_ACCOUNT = "Old Colab's shared account is not yours alone, so it gets no grant.";

export interface FixFlags {
  readonly who?: string;
  readonly bucket?: string;
}

/** Why nothing is changed, and what to do. */
export interface Declined {
  readonly reason: string;
  /** Whether the diagnosis's own steps are still the way forward. */
  readonly stepsApply?: boolean;
}

/** A grant that is ready to save. */
export interface Proposal {
  readonly edit: Edit;
  readonly level: Level;
  /** The `--who` that agrees to it. */
  readonly who: string;
  /** Whether `--who` has. */
  readonly isAgreed: boolean;
  /** Who gains access where, a line for each bucket. */
  readonly gains: readonly string[];
}

/** A refusal that a grant to readers or writers can answer. */
type Fixable = Diagnosis & { readonly permission: string; readonly level: Level };

/** Needs no config: no config could hold the fix for what this declines. */
export function asFixable(diagnosis: Diagnosis): Fixable | Declined {
  const { cause, permission, level, situation } = diagnosis;
  const decline = (reason: string): Declined => ({ reason, stepsApply: true });
  if (cause !== 'missing-permission') return decline('A grant would not fix this.');
  if (situation === 'shared-colab-account') return decline(SHARED_ACCOUNT);
  if (situation === 'impersonation' || situation === 'unsigned-client')
    return decline('A grant on a bucket would not fix this.');
  if (situation === 'folder-mount')
    return decline('A grant on the bucket would open every folder.');
  // An upload may be refused a read first, or name no permission at all.
  if (level === 'writers' && leastLevel(permission) !== level)
    return { ...diagnosis, permission: PERMISSION.create, level };
  if (permission === null)
    return decline("The error doesn't name the permission, so the level to grant is unknown.");
  return level === null
    ? decline(`${permission} takes an admin or a project role, which --fix never grants.`)
    : { ...diagnosis, permission, level };
}

/** The least grant that answers a refusal, or why there is none. The error text is not trusted. */
export function proposeGrant(
  diagnosis: Fixable,
  flags: FixFlags,
  file: ConfigFile,
  now = new Date(),
): Proposal | Declined {
  const { level, permission, object, situation } = diagnosis;
  const bucket = chooseBucket(diagnosis, flags, file.config);
  if ('reason' in bucket) return bucket;
  const url = `gs://${bucket.name}`;
  // A path only looks like a course's. The config knows, unless the bucket is someone else's.
  if (bucket.course || (situation === 'course-folder' && bucket.manage === 'grants')) {
    return {
      reason: `${url} ${bucket.course ? 'belongs' : 'seems to belong'} to a course, where a grant on the bucket would expose students' work. Access comes from the roster, "staff" and "ends": check the address there, and the path that "tpu-bucket handout" gives.`,
      stepsApply: situation === 'course-folder',
    };
  }
  const principal = chooseGrantee(diagnosis, flags, bucket);
  if ('reason' in principal) return principal;
  const spelling = flags.who?.trim() ?? principal.member;
  if (principal.member === COLAB_MEMBER) return { reason: SHARED_ACCOUNT };

  const own = bucket.grants.filter((grant) => isSameAccount(grant, principal));
  const applicable = own.map((grant) => ({ grant }));
  const access = { bucket, applicable, hasUnseenGrants: false, now };
  const { allowed, grants } = permits(access, permission, object ?? '');
  const [covering] = grants;
  if (allowed && covering) {
    return {
      reason: `The config already gives ${spelling} ${covering.role} on ${url}/${covering.folder ?? ''}, which allows this. Deploy it if you haven't; if you have, wait a few minutes for the grant to spread.`,
    };
  }
  const ended = lastEnd(own.filter((grant) => hasEnded(grant, now)));
  if (ended !== undefined) {
    return {
      reason: `A grant to ${spelling} on ${url} ended with ${ended.day}. To renew it, change its "until" and deploy.`,
    };
  }
  const folders = unique(own.flatMap(({ folder }) => folder ?? []));
  if (folders.length > 0) {
    return {
      reason: `${spelling} has a grant on ${someOf(folders)} in ${url}, and one on the bucket would open all of it. Use a path inside the folder (to write, under its work/), or change "folders" yourself.`,
    };
  }
  const folder = privateFolderOf(bucket, object);
  if (folder !== undefined) {
    return {
      reason: `${url}/${folder} has writers of its own, and a grant on the bucket would open every folder. If ${spelling} belongs there, add them to its entry of "folders".`,
    };
  }
  const twin = bucket.grants.find((grant) => isSameAccount(grant, principal) === null);
  if (twin !== undefined) {
    return {
      reason: `${url} has a grant to ${twin.key}, which may be the same account as ${spelling}. If so, it may only need a deploy or a few minutes. Set "projectNumber" in the config, so that they can be compared, and run this again.`,
    };
  }
  const grant = grantOnEntry(file, bucket, spelling, level, lastEnd(own));
  return 'reason' in grant ? grant : { ...grant, isAgreed: grant.who === flags.who?.trim() };
}

function chooseBucket(
  { bucket: inText }: Diagnosis,
  flags: FixFlags,
  config: Config,
): Bucket | Declined {
  const given = fromFlag('--bucket', (place) => place.read(flags.bucket, bucketName));
  const name = inText ?? given;
  if (name === undefined)
    return { reason: "The error doesn't name the bucket. Run this again with --bucket NAME." };
  if (given !== undefined && given !== name)
    return { reason: `The error is about gs://${name}, but --bucket names gs://${given}.` };
  const env = otherWith(config, name);
  if (env !== undefined)
    return {
      reason: `gs://${name} belongs to the environment ${env}. Run this again with --env ${env}.`,
    };
  return (
    config.deployment.buckets.find((bucket) => bucket.name === name) ?? {
      reason: `gs://${name} is not in the config. If it is yours, add it first: tpu-bucket adopt gs://${name}`,
      stepsApply: true,
    }
  );
}

function chooseGrantee(
  { principal: member }: Diagnosis,
  { who }: FixFlags,
  { project, location }: Bucket,
): Principal | Declined {
  const inText = member === null ? undefined : principalOf(member, project);
  if (who === undefined) {
    const reason =
      "The error doesn't name the caller. Run this again with --who and the account that the job runs as: tpu-vm, gke:NAMESPACE/ACCOUNT or an address.";
    return inText ?? { reason };
  }
  const named = whoFlag(who, project, location);
  const isSame = inText === undefined || isSameAccount(inText, named);
  if (isSame) return named;
  return {
    reason:
      isSame === null
        ? `Without "projectNumber" in the config, ${named.key} can't be compared with ${member}. Set it, or give that address as --who.`
        : `The error is about ${member}, but --who names ${named.member}.`,
  };
}

/** When the longest of these ends. Undefined if it never does. */
function lastEnd(grants: Policy): Condition | undefined {
  return grants.toSorted((a, b) => endOf(a) - endOf(b) || 0).at(-1)?.condition;
}

/** `until` keeps a guest's new grant from outlasting the one they have, and `env` from reaching other environments. */
function grantOnEntry(
  file: ConfigFile,
  bucket: Bucket,
  spelling: string,
  level: Level,
  until: Condition | undefined,
): Omit<Proposal, 'isAgreed'> | Declined {
  const { deployment, env, locate } = file.config;
  const entry = deployment.buckets.filter(({ path }) => path.join() === bucket.path.join());
  const region = bucket.location?.toLowerCase() ?? '';
  // Not us-east1 within us-east10.
  const wholeRegion = new RegExp(`(?<![a-z0-9])${region}(?![a-z0-9])`, 'gi');
  const who = entry.length > 1 ? spelling.replace(wholeRegion, REGION) : spelling;
  const position = locate(bucket.path);
  const where = `the bucket at ${position.file}:${position.line}`;
  const item = inEnvironment(until === undefined ? who : { who, until: until.day }, env);
  const lines = indented(blockYaml({ [level]: [item] }), 4);
  if (entry.length > 1 && !who.includes(REGION)) {
    return {
      reason: `gs://${bucket.name} is one of a fleet, so a grant there would reach all of ${someOf(entry.map(({ name }) => name))}. Give this region an entry of its own or, if the account may use them all, add this to ${where}:\n${lines}`,
    };
  }

  const byKey: Addition[] = [[[...bucket.path, level], item]];
  // Where an anchor shares the list with other buckets, the same roles by name reach only this one.
  const roles = [...bucket.path, 'roles'];
  const byRole = LEVELS[level].map((role): Addition => [[...roles, shortRole(role)], item]);
  const edit = file.edit(byKey) ?? file.edit(byRole);
  if (edit === undefined) {
    return {
      reason: `The file can't be edited safely here, as when other buckets share this entry through an anchor. Add this to ${where}, and to no other:\n${lines}`,
    };
  }
  if ('message' in edit) return { reason: formatProblem(edit) };
  const gains = entry.map(({ name, project, location }) => {
    const { lookedUp, key, member } = whoFlag(who, project, location);
    return `${lookedUp ? key : member} on gs://${name}`;
  });
  return { edit, level, who, gains };
}
