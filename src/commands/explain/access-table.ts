import {
  ABILITIES,
  type Ability,
  eachAbility,
  hasEnded,
  innerPathOf,
  type AccessContext,
  type Truth,
  verdictsAt,
} from '../../model/access/abilities.js';
import type { Grant, Policy } from '../../model/access/grants.js';
import { PERMISSION, roleHolds, shortRole } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy, sortedBy, unique } from '../../model/collections.js';
import {
  type Course,
  homeBucketKind,
  homeBucketPrefix,
  type HomeKind,
} from '../../model/course/course.js';
import { count, table } from '../../model/words.js';
import { type NamedGrant, nameGrant, type Target, targetUrl, truthWord } from './answer.js';

/** What a member's own grants allow in a bucket or managed folder. */
export interface AccessRow extends Readonly<Record<Ability, Truth>> {
  readonly member: string;
  readonly bucket: string;
  readonly path: string;
  /** Where checkpoints work, when that is only inside `path`. */
  readonly checkpointPath: string | null;
  readonly grants: readonly (NamedGrant & { readonly ended: boolean })[];
}

interface Member {
  readonly member: string;
  readonly own: readonly Grant[];
  /** With the grants of the class's group, for a student. */
  readonly access: AccessContext;
}

/** A row for each member in each place where it has a grant. */
export function accessRows(bucket: Bucket, course: Course | undefined, now: Date): AccessRow[] {
  return membersOf(bucket, course, now).flatMap((member) => {
    const inFolders = member.own.some(({ folder }) => folder !== undefined);
    // The bucketViewer that goes with a folder's grant needs no row of its own.
    const placed = member.own.filter((grant) => !inFolders || touchesObjects(grant));
    return unique(placed.map(({ folder = '' }) => folder)).map((directory) => {
      const shown = member.own.filter(({ folder = '' }) => folder === directory);
      const row = rowAt(directory, member, shown);
      const inner = row.checkpoint === false && innerPathOf(bucket, directory);
      if (!inner) return row;
      const { checkpoint, path } = rowAt(inner, member, shown);
      return checkpoint === false ? row : { ...row, checkpoint, checkpointPath: path };
    });
  });
}

/** A row for each member with a grant that reaches the target. */
export function accessRowsAt(target: Target, course: Course | undefined, now: Date): AccessRow[] {
  return membersOf(target.bucket, course, now).flatMap((member) => {
    const above = member.own.filter(({ folder = '' }) => target.directory.startsWith(folder));
    return above.some(touchesObjects) ? [rowAt(target.directory, member, above)] : [];
  });
}

function membersOf(bucket: Bucket, course: Course | undefined, now: Date): Member[] {
  const byMember = groupBy(bucket.grants, ({ member }) => member);
  const ofClass = (bucket.course === 'class' && byMember.get(course?.group?.member ?? '')) || [];
  const students = new Set(ofClass.length > 0 ? course?.students.map(({ member }) => member) : []);
  return [...byMember].map(([member, own]) => {
    const applicable = [...own, ...(students.has(member) ? ofClass : [])].map((grant) => ({
      grant,
    }));
    return { member, own, access: { bucket, applicable, hasUnseenGrants: false, now } };
  });
}

function touchesObjects({ role }: Grant): boolean {
  return [PERMISSION.get, PERMISSION.list, PERMISSION.create].some(
    (permission) => roleHolds(role, permission) !== false,
  );
}

function rowAt(directory: string, { member, access }: Member, shown: Policy): AccessRow {
  const { bucket, now } = access;
  const verdicts = verdictsAt(access, directory);
  return {
    member,
    bucket: bucket.name,
    path: targetUrl({ bucket, directory }),
    ...eachAbility((ability) => verdicts[ability].allowed),
    checkpointPath: null,
    grants: shown.map((grant) => ({ ...nameGrant(grant), ended: hasEnded(grant, now) })),
  };
}

/** A table for each bucket. With `course`, its like rows and its like buckets are shown once. */
export function formatAccess(rows: readonly AccessRow[], course: Course | undefined): string[][] {
  const students = new Set(course?.students.map(({ member }) => member));
  for (const { member } of course?.staff ?? []) students.delete(member);
  const homeKind = (bucket: string): HomeKind | undefined =>
    course?.layout === 'buckets' ? homeBucketKind(bucket, course.bucket) : undefined;

  const sections = groupBy(rows, ({ bucket }) => {
    const kind = homeKind(bucket);
    return course && kind ? `${homeBucketPrefix(course.bucket, kind)}…` : bucket;
  });
  return [...sections].map(([name, section]) => {
    const [{ bucket }] = section;
    const kind = homeKind(bucket);
    const isOfCourse = kind !== undefined || bucket === course?.bucket;
    const bucketCount = unique(section.map((row) => row.bucket)).length;
    const isFolded = (row: AccessRow): boolean => isOfCourse && students.has(row.member);
    const alike = groupBy(section, (row) =>
      [isFolded(row) ? '~' : row.member, ...cellsOf(row, isFolded(row))].join('\n'),
    );
    const lines = sortedBy(alike, ([key]) => key).map(([, group]) => {
      const [row] = group;
      const members = unique(group.map(({ member }) => member)).length;
      const hasManyPaths = group.some(({ path }) => path !== row.path);
      return [members > 1 ? count(members, 'student') : row.member, ...cellsOf(row, hasManyPaths)];
    });
    const title =
      kind === undefined || bucketCount === 1
        ? `gs://${bucket}`
        : `gs://${name} (${count(bucketCount, 'bucket')}; ${kind} reach only their own)`;
    return [title, ...table([['who', 'where', ...ABILITIES, 'roles'], ...lines], '  ')];
  });
}

function cellsOf(row: AccessRow, isFolded: boolean): string[] {
  const directory = row.path.slice(`gs://${row.bucket}/`.length);
  const where = isFolded
    ? directory
        .replace(/^students\/[^/]+/, 'students/(own)')
        .replace(/^teams\/[^/]+/, 'teams/(own)')
    : directory;
  const abilities = ABILITIES.map((ability) =>
    ability === 'checkpoint' && row.checkpoint && row.checkpointPath !== null
      ? `in ${row.checkpointPath.slice(row.path.length)}`
      : truthWord(row[ability]),
  );
  const byEnd = groupBy(row.grants, ({ until, ended }) =>
    until === null ? '' : ` (${ended ? 'ended' : 'until'} ${until})`,
  );
  const roles = [...byEnd].map(
    ([end, grants]) => `${unique(grants.map(({ role }) => shortRole(role))).join(', ')}${end}`,
  );
  return [where || '(all)', ...abilities, roles.join('; ')];
}
