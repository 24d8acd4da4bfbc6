import type { Deadline } from '../access/deadline.js';
import { merged, type Policy, policyOf } from '../access/grants.js';
import type { Project } from '../access/principal.js';
import { ROLE } from '../access/roles.js';
import type { Environment } from '../environment.js';
import type { Purpose, Waiver } from '../input.js';
import type { Path } from '../problem.js';
import type { Storage } from './storage.js';

/** What the warnings need to know of a course. */
export interface Term {
  readonly ends?: Deadline;
  readonly students: readonly {
    readonly email: string;
    readonly ends?: Deadline;
    readonly team?: { readonly name: string };
  }[];
  readonly teams: readonly { readonly name: string; readonly writers: Policy }[];
  /** The keys of `people` and `teams` that match nobody. */
  readonly unmatched: { readonly people: readonly string[]; readonly teams: readonly string[] };
}

/** A Rapid Cache in each of these zones, sorted. */
export interface Cache {
  readonly zones: readonly string[];
  readonly ttlDays: number;
}

/** A bucket with every default filled in and every spelling made normal. */
export interface Bucket {
  readonly name: string;
  /** Makes the Terraform addresses: the name, unless that is a token. */
  readonly key: string;
  /** In upper case. Only a bucket with `manage: grants` may lack one. */
  readonly location?: string;
  /** The zones that were given as its location, sorted. A zonal bucket has one. */
  readonly zones?: readonly string[];
  readonly purpose?: Purpose;
  readonly zonal?: true;
  readonly cache?: Cache;
  readonly gkeProfiles?: true;
  readonly project: Project;
  readonly timezone: string;
  readonly environment?: Environment;
  readonly manage: 'create' | 'import' | 'grants';
  readonly iam: 'additive' | 'authoritative' | 'exclusive';
  readonly forceDestroy: boolean;
  readonly protect: boolean;
  readonly storage: Storage;
  /** Sorted, each once. */
  readonly grants: Policy;
  /** Managed folders, sorted. */
  readonly folders: readonly string[];
  /** Names of the objects that make writers' inner paths exist. */
  readonly placeholders: readonly string[];
  /** The name with `{region}` in it, for a bucket that `locations` made. */
  readonly fleet?: string;
  /** Its part in a course: the class's bucket, or one student's or team's own. */
  readonly course?: 'class' | 'home';
  /** On the class's bucket, which carries the warnings for the whole course. */
  readonly term?: Term;
  readonly waivers: readonly Waiver[];
  /** Where in the input it is defined. */
  readonly path: Path;
}

/**
 * TensorFlow asks for the object `a/b` before it uses `a/b/`. At a managed folder's own path that
 * object is outside the folder, so writers get a path one level in, which must already exist.
 */
export const INNER_PATH = 'work/';
export const PLACEHOLDER_NAME = '.keep';
export const PLACEHOLDER_TEXT = 'This file keeps its folder in existence.\n';

/** Google's limit for each project, on creating buckets and on deleting them. */
export const SECONDS_PER_NEW_BUCKET = 2;

/** Google writes access logs as this group. Without its grant, none arrive. */
export const LOG_WRITER = 'group:cloud-storage-analytics@google.com';
export const LOG_ROLE = ROLE.objectCreator;

export function takesLogs({ grants }: Bucket): boolean {
  return grants.some(
    ({ member, role, folder }) => member === LOG_WRITER && role === LOG_ROLE && !folder,
  );
}

/** Adds that grant to each bucket that another names as its log bucket. */
export function withLogWriters(buckets: readonly Bucket[]): Bucket[] {
  const logBuckets = new Set(buckets.map(({ storage }) => storage.logging?.logBucket));
  return buckets.map((bucket) => {
    if (!logBuckets.has(bucket.name)) return bucket;
    const added = policyOf({ bucket: bucket.name }, [{ role: LOG_ROLE, members: [LOG_WRITER] }]);
    return { ...bucket, grants: merged([...bucket.grants, ...added]) };
  });
}
