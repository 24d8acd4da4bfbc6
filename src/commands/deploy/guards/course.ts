// The guards that keep a wrong export, or a reused name, from changing who has a home.
import { CloudError, flatMapConcurrently } from '../../../io/cloud/calls.js';
import { bucketsToCreate, changesTo } from '../../../io/terraform/plan.js';
import { UNKNOWN } from '../../../io/terraform/state.js';
import { type Policy, type Scope, scopeUrl } from '../../../model/access/grants.js';
import { ROLE } from '../../../model/access/roles.js';
import { TYPE } from '../../../model/address.js';
import { groupBy, unique } from '../../../model/collections.js';
import {
  homeBucketKind,
  type HomeKind,
  homeOf,
  SHARED_FOLDER,
} from '../../../model/course/course.js';
import { HOME_KINDS } from '../../../model/course/homes.js';
import { type Problem, quote } from '../../../model/problem.js';
import { someOf } from '../../../model/words.js';
import { type Checker, isAllowed } from '../context.js';
import { isData } from '../kinds/placeholder.js';
import { isChange, type Plan } from '../plan.js';
import { findObject } from './data.js';
import { waysToAllow } from './guard.js';

/** Among fewer, a third may well leave in one week. */
const SMALLEST_GUARDED = 10;

interface Household extends Scope {
  readonly kind: HomeKind;
  /** Without a team's other writers, who stay with its name when its students change. */
  readonly students: readonly string[];
}

/** Who writes in each home, by its URL. Grants alone tell, so a course made in code is guarded too. */
function householdsIn(
  resources: readonly { readonly type: string; readonly grants: Policy }[],
): Map<string, Household> {
  const writing = resources.flatMap(({ type, grants }) =>
    grants.flatMap(({ bucket, folder, role, member }) => {
      const kind =
        type === TYPE.folderPolicy
          ? HOME_KINDS.find((each) => folder?.startsWith(`${each}/`))
          : homeBucketKind(bucket);
      const isWriter = kind !== undefined && (role === ROLE.objectUser || role === UNKNOWN);
      return isWriter ? { bucket, folder, kind, member: member.toLowerCase() } : [];
    }),
  );
  const enrolled = new Set(
    writing.flatMap(({ kind, member }) => (kind === 'students' ? member : [])),
  );
  return new Map(
    [...groupBy(writing, scopeUrl)].map(([url, grants]) => {
      const students = unique(grants.map(({ member }) => member)).filter((it) => enrolled.has(it));
      return [url, { ...grants[0], students }];
    }),
  );
}

function householdsAfter({ steps }: Plan): Map<string, Household> {
  return householdsIn(steps.map(({ type, grantsAfter }) => ({ type, grants: grantsAfter })));
}

function ofKind(homes: ReadonlyMap<string, Household>, kind: HomeKind): Household[] {
  return [...homes.values()].filter((home) => home.kind === kind);
}

function studentsOf(homes: readonly Household[]): Set<string> {
  return new Set(homes.flatMap(({ students }) => students));
}

function isMany(part: number, whole: number): boolean {
  return whole >= SMALLEST_GUARDED && part * 3 > whole;
}

/** One section's export looks like many students leaving, and a gradebook like every team's end. */
export function guardRemovals(plan: Plan, checker: Checker): Problem[] {
  if (plan.isDestroy || plan.steps.length === 0) return [];
  const [before, after] = [householdsIn(plan.state.resources), householdsAfter(plan)];
  const buckets = unique([...before.values()].map(({ bucket }) => bucket));
  const guarded = buckets.find((bucket) => !isAllowed(checker, 'removals', bucket));
  if (guarded === undefined) return [];
  const refusal = (message: string, check: string): Problem[] => [
    {
      message,
      fix: `Check that ${check}. If it does, add ${waysToAllow('removals', guarded, plan, checker)}`,
    },
  ];
  const staying = studentsOf(ofKind(after, 'students'));
  const homes = ofKind(before, 'students');
  // Neither a new account nor a new layout removes a student.
  const removed = homes.filter(
    (home) => !after.has(scopeUrl(home)) && !home.students.some((it) => staying.has(it)),
  );
  if (isMany(removed.length, homes.length)) {
    const message = `This would remove ${removed.length} of the class's ${homes.length} students.`;
    return refusal(message, 'the roster covers the whole class');
  }

  const [oldTeams, newTeams] = [ofKind(before, 'teams'), ofKind(after, 'teams')];
  const lineUps = new Set(newTeams.map(({ students }) => students.toSorted().join()));
  const isKept = (team: Household): boolean =>
    after.has(scopeUrl(team)) || lineUps.has(team.students.toSorted().join());
  const check = 'this is the export of groups, not a gradebook, and that it covers every section';
  if (staying.size > 0 && oldTeams.length > 1 && !oldTeams.some(isKept))
    return refusal(`This would remove all ${oldTeams.length} teams.`, check);
  const [members, inTeams] = [studentsOf(oldTeams), studentsOf(newTeams)];
  const { length } = [...members].filter((it) => staying.has(it) && !inTeams.has(it));
  return isMany(length, members.size)
    ? refusal(
        `This would leave ${length} of the teams' ${members.size} members with no team.`,
        check,
      )
    : [];
}

/** A home's path depends on a name alone, so whoever comes to have the name would get its files. */
export function guardHandover(plan: Plan, checker: Checker): Promise<Problem[]> | Problem[] {
  const { steps, state, isDestroy } = plan;
  if (isDestroy) return [];
  const live = steps.map(({ type, grantsBefore }) => ({ type, grants: grantsBefore }));
  const before = householdsIn([...state.resources, ...live]);
  const created = bucketsToCreate(steps);
  const courses = changesTo(TYPE.folder, steps).filter(({ folder }) => folder === SHARED_FOLDER);
  const changing = new Set(steps.filter(isChange).map(scopeUrl));
  const isNamedFor = ({ bucket, folder }: Scope, member: string): boolean =>
    courses.some((course) => {
      const address = member.slice(member.indexOf(':') + 1);
      const own = homeOf(course.bucket, folder ? 'folders' : 'buckets', 'students', address);
      return own.bucket === bucket && own.folder === folder;
    });

  return flatMapConcurrently([...householdsAfter(plan)], async ([url, home]) => {
    const { bucket, folder, kind, students } = home;
    const earlier = before.get(url)?.students ?? [];
    const isTheirs = (member: string): boolean =>
      earlier.length > 0 ? earlier.includes(member) : isNamedFor(home, member);
    if (created.has(bucket) || students.some(isTheirs) || !changing.has(url)) return [];
    if (isAllowed(checker, 'handover', bucket)) return [];
    const file = await findObject(checker.cloud, bucket, isData, folder);
    if (file === undefined) return [];
    const contents =
      file instanceof CloudError
        ? `may hold files, since it can't be listed (${file.message})`
        : `holds files, such as ${quote(file.name)}`;
    const past =
      earlier.length > 0 ? `It belongs to ${someOf(earlier)}.` : 'No student has it now.';
    const otherwise =
      kind === 'teams'
        ? 'If this is a new team, give it another name'
        : 'Check "account" in "people", or ask the student about their row of "accounts"';
    return [
      {
        bucket,
        message: `This would give ${url}, which ${contents}, to ${someOf(students)}. ${past}`,
        fix: `${otherwise}. If they should have those files, add ${waysToAllow('handover', bucket, plan, checker)}`,
      },
    ];
  });
}
