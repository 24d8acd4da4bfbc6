import { isPeople } from '../../model/access/principal.js';
import { unique } from '../../model/collections.js';
import { type Course, urlOf } from '../../model/course/course.js';
import type { Deployment } from '../../model/deployment.js';
import { type Area, areasOf, type NotebookSetup, setupsOf } from './areas.js';
import { type Paths, personalCell } from './cells.js';

/** An entry of `handout --json`. Outside a course, a person has one for each cell that they get. */
export interface Person {
  readonly member: string;
  readonly home: string | null;
  readonly shared: string | null;
  readonly team: string | null;
  /** For a student, the roster's address, whichever account they sign in with. */
  readonly email: string | null;
  readonly role: 'student' | 'staff' | Area['role'];
  readonly teamName: string | null;
  /** The last day of writing. */
  readonly ends: string | null;
  /** Python that runs in Colab and on Kaggle. */
  readonly cell: string;
}

export interface Handout {
  readonly project: string;
  readonly course?: Course;
  /** Students, then staff who are not on the roster, then teams' other writers. */
  readonly coursePeople: readonly Person[];
  readonly areas: readonly Area[];
  readonly setups: readonly NotebookSetup[];
}

export function handoutOf({ project, course, buckets }: Deployment): Handout {
  const areas = buckets.filter((bucket) => bucket.course === undefined).flatMap(areasOf);
  const coursePeople = course
    ? [...peopleOfCourse(project, course), ...teamWriters(project, course)]
    : [];
  return { project, course, coursePeople, areas, setups: setupsOf(areas) };
}

export function everyoneIn({ project, coursePeople, setups }: Handout): Person[] {
  const others = setups.flatMap((setup) =>
    setup.principals
      .filter(isPeople)
      .map(({ member }) => personOf(project, member, setup.role, setup)),
  );
  return [...coursePeople, ...others];
}

function personOf(project: string, member: string, role: Person['role'], paths: Paths): Person {
  const { home = null, shared = null, team = null, ends = null } = paths;
  const email = /^(?:user|group):(.+)$/.exec(member)?.[1] ?? null;
  const cell = personalCell(project, paths, role === 'staff');
  return { member, home, shared, team, email, role, teamName: null, ends, cell };
}

function peopleOfCourse(project: string, course: Course): Person[] {
  const staff = new Set(course.staff.map(({ member }) => member));
  const enrolled = new Map(course.students.map((student) => [student.member, student]));
  return unique([...enrolled.keys(), ...staff]).map((member) => {
    const { home, team, ends, email } = enrolled.get(member) ?? {};
    const person = personOf(project, member, staff.has(member) ? 'staff' : 'student', {
      home: home && urlOf(home),
      shared: urlOf(course.shared),
      team: team && urlOf(team.home),
      ends: staff.has(member) ? undefined : ends?.day,
    });
    return { ...person, email: email ?? person.email, teamName: team?.name ?? null };
  });
}

function teamWriters(project: string, { teams, shared, ends }: Course): Person[] {
  return teams.flatMap(({ name, home, writers }) =>
    writers.filter(isPeople).map(({ member, condition = ends }) => {
      const paths = { team: urlOf(home), shared: urlOf(shared), ends: condition?.day };
      return { ...personOf(project, member, 'writer', paths), teamName: name };
    }),
  );
}
