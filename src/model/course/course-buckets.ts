import { type Grant, grantsOf, merged, type Policy } from '../access/grants.js';
import { principalOf } from '../access/principal.js';
import { LEVELS, ROLE } from '../access/roles.js';
import { type Bucket, PLACEHOLDER_NAME } from '../bucket/bucket.js';
import type { Expiry } from '../bucket/storage.js';
import { groupBy, sortedBy } from '../collections.js';
import {
  type Course,
  type Home,
  homeBucketKind,
  type HomeKind,
  homeOf,
  SHARED_FOLDER,
  type Student,
} from './course.js';
import { leftBucket, ownerPlaceholder } from './homes.js';

type People = Omit<Course, 'buckets'>;

interface Household {
  readonly home: Home;
  /** Where the home would be with `layout: folders`, which is how `expire` names it. */
  readonly folderPath: string;
  readonly members: readonly Student[];
  readonly writers: Policy;
}

/** `base` has the course's settings, and the grants that hold on all of its buckets. */
export function courseBuckets(people: People, base: Bucket): [Bucket, ...Bucket[]] {
  const households = householdsOf(people);
  const inFolders = people.layout === 'folders' ? households : [];
  const everyone =
    people.group === undefined
      ? people.students.map(({ member }) => principalOf(member, base.project))
      : [people.group];
  const homes = [people.shared, ...inFolders.map(({ home }) => home)];
  const classBucket: Bucket = {
    ...base,
    course: 'class',
    term: {
      ends: people.ends,
      students: people.students,
      teams: people.teams,
      unmatched: people.unmatched,
    },
    grants: merged([
      ...base.grants,
      ...everyone.flatMap((principal) =>
        grantsOf(principal, LEVELS.readers, { bucket: base.name, folder: SHARED_FOLDER }),
      ),
      ...people.teams
        .flatMap(({ writers }) => writers)
        .flatMap((writer) =>
          grantsOf(writer, LEVELS.readers, { ...writer, folder: SHARED_FOLDER }),
        ),
      ...inFolders.flatMap((household) => homeGrants(household, people, base)),
    ]),
    folders: homes.flatMap(({ folder }) => folder ?? []).sort(),
    placeholders: homes.map(placeholderOf).sort(),
  };
  const ownBuckets = (people.layout === 'buckets' ? households : []).map((household) => {
    const grants = [...base.grants, ...homeGrants(household, people, base)];
    const expire = expiriesInside(household, base);
    const bucket = homeBucket(household.home.bucket, { ...base, grants }, expire);
    // Once they drop, no grant would tell whose bucket this was.
    const unnamed = household.members.filter(
      ({ account, home }) => account && home.bucket === bucket.name,
    );
    const owners = unnamed.map(({ email }) => ownerPlaceholder(email));
    return { ...bucket, placeholders: [...owners, placeholderOf(household.home)] };
  });
  return [classBucket, ...sortedBy(ownBuckets, ({ name }) => name)];
}

/**
 * Keeps the buckets of dropped students and teams, open to staff alone. Only the Terraform state
 * knows them. Nothing in them expires any more. `namesIn` gives what may be a bucket's owner.
 */
export function leftHomes(
  course: Course,
  bucketsInState: readonly string[],
  namesIn: (bucket: string) => string[] = () => [],
): Bucket[] {
  const [classBucket] = course.buckets;
  const current = new Set(course.buckets.map(({ name }) => name));
  const writers = course.teams.flatMap((team) => team.writers);
  const classWide = new Set([course.group, ...course.students, ...writers].map((it) => it?.member));
  const grants = classBucket.grants.filter(
    ({ folder, role, member }) =>
      folder === undefined && !(role === ROLE.bucketViewer && classWide.has(member)),
  );
  return bucketsInState
    .filter((name) => !current.has(name) && homeBucketKind(name, course.bucket) !== undefined)
    .map((name) => {
      const { owner = name } = leftBucket(course, name, namesIn(name)) ?? {};
      const placeholders = owner === name ? [] : [ownerPlaceholder(owner)];
      return { ...homeBucket(name, { ...classBucket, grants }, []), placeholders };
    });
}

function homeBucket(name: string, base: Bucket, expire: readonly Expiry[]): Bucket {
  return {
    ...base,
    name,
    key: name,
    course: 'home',
    iam: 'authoritative',
    storage: { ...base.storage, expire },
    grants: merged(base.grants.map((grant) => ({ ...grant, bucket: name }))),
    folders: [],
    placeholders: [],
  };
}

function householdsOf({ bucket, layout, students, teams }: People): Household[] {
  const household = (
    kind: HomeKind,
    owner: string,
    members: readonly Student[],
    writers: Policy = [],
  ): Household => ({
    home: homeOf(bucket, layout, kind, owner),
    folderPath: `${kind}/${owner}/`,
    members,
    writers,
  });
  const byTeam = groupBy(students, ({ team }) => team?.slug);
  return [
    ...students.map((student) => household('students', student.email, [student])),
    ...teams.map(({ slug, writers }) => household('teams', slug, byTeam.get(slug) ?? [], writers)),
  ];
}

/** `ends` stops writing and leaves reading. A writer's own `until` stops both. */
function homeGrants(
  { home: { bucket, folder }, members, writers }: Household,
  course: People,
  { project }: Bucket,
): Grant[] {
  const holders = [
    ...members.map(({ member, ends }) => ({
      principal: principalOf(member, project),
      ends,
      until: undefined,
    })),
    ...writers.map((writer) => ({
      principal: writer,
      ends: writer.condition ? undefined : course.ends,
      until: writer.condition,
    })),
  ];
  return holders.flatMap(({ principal, ends, until }) => {
    const lasting = [
      ...(ends === undefined ? [] : [ROLE.objectViewer]),
      ...(folder === undefined ? [ROLE.bucketViewer] : []),
    ];
    return [
      ...grantsOf(principal, [ROLE.objectUser], { bucket, folder, condition: ends ?? until }),
      ...grantsOf(principal, lasting, { bucket, folder, condition: until }),
    ];
  });
}

function placeholderOf({ path }: Home): string {
  return `${path}${PLACEHOLDER_NAME}`;
}

/** So that one `expire` means the same in both layouts. */
function expiriesInside({ home, folderPath }: Household, { storage }: Bucket): Expiry[] {
  return storage.expire.flatMap(({ prefix, days }) => {
    if (folderPath.startsWith(prefix)) return [{ prefix: home.path, days }];
    if (prefix.startsWith(folderPath)) return [{ prefix: prefix.slice(folderPath.length), days }];
    return /^(shared|students|teams)\//.test(prefix) ? [] : [{ prefix, days }];
  });
}
