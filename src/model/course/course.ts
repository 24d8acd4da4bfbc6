// Students' files live at these paths and in these buckets. No function here may change what it returns.
import type { Deadline } from '../access/deadline.js';
import type { Policy } from '../access/grants.js';
import type { Principal } from '../access/principal.js';
import { digest } from '../address.js';
import { type Bucket, INNER_PATH, type Term } from '../bucket/bucket.js';
import type { Where } from '../problem.js';
import { homeBucketPrefix, type HomeKind } from './home-buckets.js';

export { homeBucketKind, homeBucketPrefix, type HomeKind } from './home-buckets.js';

export type Layout = 'folders' | 'buckets';

export interface Home {
  readonly bucket: string;
  /** The managed folder that guards it; none when the whole bucket is the home. */
  readonly folder?: string;
  /** What people are given: one level inside, with a closing slash. */
  readonly path: string;
}

export const SHARED_FOLDER = 'shared/';

const LONGEST_SLUG = 60;

export function sharedArea(courseBucket: string): Home {
  return { bucket: courseBucket, folder: SHARED_FOLDER, path: `${SHARED_FOLDER}data/` };
}

/** `owner` is a student's address or a team's slug. Bucket names are public, so they hold a digest. */
export function homeOf(courseBucket: string, layout: Layout, kind: HomeKind, owner: string): Home {
  if (layout === 'buckets') {
    return {
      bucket: `${homeBucketPrefix(courseBucket, kind)}${digest(`${courseBucket}/${owner}`)}`,
      path: INNER_PATH,
    };
  }
  const folder = `${kind}/${owner}/`;
  return { bucket: courseBucket, folder, path: `${folder}${INNER_PATH}` };
}

export function urlOf({ bucket, path }: Home): string {
  return `gs://${bucket}/${path}`;
}

/** "Project: Team 1" gives "project-team-1". Letters of other scripts stay. */
export function teamSlug(name: string): string {
  const words = name
    .normalize('NFKD')
    .replace(/(?<=\p{Script=Latin})\p{M}+|[\ufe00-\ufe0f]/gu, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')
    .replace(/^-/, '');
  return [...words].slice(0, LONGEST_SLUG).join('').replace(/-$/, '');
}

export interface RosterEntry {
  readonly email: string;
  readonly team: string | null;
  /** The course system's own id for the team, where it exports one. */
  readonly teamId?: { readonly column: string; readonly value: string };
  readonly line: number;
}

export interface RosterRow extends RosterEntry {
  readonly file: string;
}

/** A row of `accounts`: the Google account that a student gave for their address on the roster. */
export interface AccountRow extends Pick<RosterRow, 'email' | 'file' | 'line'> {
  readonly account: string;
}

export interface Enrolment {
  /** The rosters, for messages. */
  readonly files: readonly string[];
  /** Each once. */
  readonly students: readonly RosterRow[];
  /** The rows of `teamRoster`. */
  readonly teamRows: readonly RosterRow[];
  /** Each student's latest row of `accounts`. */
  readonly accounts?: readonly AccountRow[];
}

export interface Team {
  readonly name: string;
  readonly slug: string;
  readonly home: Home;
  /** Who writes there besides its students, each with any `until` of their own. */
  readonly writers: Policy;
}

export interface Student {
  /** The roster's address, which names their home. */
  readonly email: string;
  /** Given in `people` or `accounts`, to be granted access in its place. */
  readonly account?: string;
  readonly member: string;
  /** The roster's line, or the entry of `add`. */
  readonly where: Where;
  /** Their last day of writing: their own, or the course's. */
  readonly ends?: Deadline;
  readonly home: Home;
  readonly team?: Team;
}

export interface Course extends Term {
  /** The class's bucket, which holds the shared area. */
  readonly bucket: string;
  readonly layout: Layout;
  readonly shared: Home;
  readonly group?: Principal;
  readonly staff: readonly Principal[];
  /** Sorted by address, without the excluded. */
  readonly students: readonly Student[];
  readonly teams: readonly Team[];
  /** Rows that were read well, and still give nobody a home or a team. */
  readonly leftOut: readonly (Pick<RosterRow, 'email' | 'file' | 'line'> & {
    readonly reason: string;
  })[];
  /** On entries of `exclude` and `add` that change nothing. */
  readonly notes: readonly string[];
  /** The class's bucket first, then any homes. */
  readonly buckets: readonly [Bucket, ...Bucket[]];
}
