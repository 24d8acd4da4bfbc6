// Who is in the class: the rosters' rows, with the config's exceptions laid over them.
import { isEmail, memberOfAddress } from '../access/email.js';
import { type Deadline, resolveDeadline } from '../access/deadline.js';
import { splitIdentities } from '../access/resolve-access.js';
import { groupBy } from '../collections.js';
import type { Checked, CourseInput, PersonInput } from '../input.js';
import type { Place } from '../place.js';
import { quote, type Where } from '../problem.js';
import { tokenMarkerFault } from '../tokens.js';
import type { AccountRow, Course, Enrolment, RosterRow } from './course.js';

/** A student, before they have a home. */
export interface Enrolled {
  /** The roster's address, which names their home. */
  readonly email: string;
  readonly account?: string;
  readonly member: string;
  readonly where: Where;
  readonly team?: { readonly name: string; readonly where: Where };
  /** Their own last day of writing. */
  readonly ends?: Deadline;
}

export interface ClassList extends Pick<Course, 'leftOut' | 'notes'> {
  /** In the order read. */
  readonly students: readonly Enrolled[];
  /** Keys of `people` that match no student. */
  readonly unmatched: readonly string[];
}

interface Exception extends Pick<Enrolled, 'account' | 'team' | 'ends'> {
  readonly place: Place;
}

export function resolveClassList(
  input: Checked<CourseInput>,
  enrolment: Enrolment,
  timezone: string,
  place: Place,
): ClassList {
  const excluded = addressesIn(input, 'exclude', place);
  const added = addressesIn(input, 'add', place);
  const people = resolvePeople(input, timezone, place.at('people'));
  const listed = new Set(enrolment.students.map(({ email }) => email));
  const rows = [
    ...enrolment.students
      .filter(({ email }) => !excluded.has(email))
      .map((row) => ({ email: row.email, where: whereIs(row), team: teamOf(row) })),
    ...[...added]
      .filter(([email]) => !listed.has(email))
      .map(([email, { path }]) => ({ email, where: { path }, team: undefined })),
  ];
  for (const [email, here] of added)
    if (excluded.has(email)) here.report(`${email} is in "add" and in "exclude".`, 'Keep one.');

  // A sign-up form knows people by the account that they filled it in with.
  const teamRows = new Map(enrolment.teamRows.map((row) => [row.email, row]));
  const { accounts: responses = [] } = enrolment;
  const fromForm = new Map(
    responses.filter(({ email, account }) => account !== email).map((row) => [row.email, row]),
  );
  const students = rows.map(({ email, where, team }): Enrolled => {
    const { account = fromForm.get(email)?.account, ends, team: ownTeam } = people.get(email) ?? {};
    const inTeamRoster = teamOf(teamRows.get(email)) ?? teamOf(teamRows.get(account ?? ''));
    const member = memberOfAddress(account ?? email);
    return { email, account, member, where, team: ownTeam ?? inTeamRoster ?? team, ends };
  });
  checkAccounts(students, people, fromForm, place);
  const read = [
    ...students,
    ...responses.map((row) => ({ email: row.account, where: whereIs(row) })),
  ];
  for (const { email, where } of read) {
    const fault = where.path ? undefined : tokenMarkerFault(email);
    if (fault !== undefined) place.faults.push({ ...fault, ...where });
  }

  const emails = new Set(students.map(({ email }) => email));
  const members = new Set(students.map(({ member }) => member));
  const files = enrolment.files.join(', ');
  return {
    students,
    leftOut: [
      ...enrolment.students
        .filter(({ email }) => excluded.has(email))
        .map((row) => ({ ...row, reason: `${row.email} is in "exclude"` })),
      ...enrolment.teamRows
        .filter(({ email }) => !emails.has(email) && !members.has(memberOfAddress(email)))
        .map((row) => ({ ...row, reason: `${row.email} is not in the class` })),
      ...responses
        .filter(({ email }) => !emails.has(email))
        .map((row) => ({ ...row, reason: `${row.email} is not in the class` })),
    ],
    unmatched: [...people.keys()].filter((email) => !emails.has(email)),
    notes: [
      ...[...excluded.keys()]
        .filter((email) => !listed.has(email))
        .map((email) => `${files}: ${email} is in "exclude" but not on the roster.`),
      ...[...added.keys()]
        .filter((email) => listed.has(email))
        .map((email) => `${files}: ${email} is on the roster, so "add" need not list it.`),
    ],
  };
}

function whereIs({ file, line }: RosterRow | AccountRow): Where {
  return { file, line };
}

function teamOf(row: RosterRow | undefined): Enrolled['team'] {
  return row?.team ? { name: row.team, where: whereIs(row) } : undefined;
}

/** As on a roster, `domain` completes a bare login. */
function addressOf(spelling: string, domain: string | undefined, place: Place): string | undefined {
  const name = spelling.trim().replace(/^user:/i, '');
  const suffix = name.includes('@') ? '' : (domain?.trim().replace(/^@?/, '@') ?? '');
  const address = (name + suffix).toLowerCase();
  if (isEmail(address)) return address;
  return place.report(`${quote(spelling)} is not an email address.`, 'Write the whole address.');
}

function addressesIn(
  input: Checked<CourseInput>,
  key: 'add' | 'exclude',
  place: Place,
): Map<string, Place> {
  const addresses = new Map<string, Place>();
  for (const [text, here] of place.at(key).items<string>(input[key])) {
    for (const spelling of splitIdentities(text, here)) {
      const address = addressOf(spelling, input.domain, here);
      if (address !== undefined) addresses.set(address, here);
    }
  }
  return addresses;
}

function resolvePeople(
  { people = {}, domain }: Checked<CourseInput>,
  timezone: string,
  place: Place,
): Map<string, Exception> {
  const exceptions = new Map<string, Exception>();
  for (const [key, { account, ends, team }] of Object.entries<PersonInput>(people)) {
    const here = place.at(key);
    const email = addressOf(key, domain, here);
    if (email === undefined) continue;
    if (exceptions.has(email))
      here.report(`${email} is in "people" twice.`, 'Merge the two entries.');
    exceptions.set(email, {
      place: here,
      // Never completed: a guessed account would be given someone's home.
      account:
        account === undefined ? undefined : addressOf(account, undefined, here.at('account')),
      ends: ends === undefined ? undefined : resolveDeadline(ends, timezone, here.at('ends')),
      team:
        team === undefined
          ? undefined
          : { name: team.trim(), where: { path: here.at('team').path } },
    });
  }
  return exceptions;
}

/** One account for two students would let it read both homes. */
function checkAccounts(
  students: readonly Enrolled[],
  people: ReadonlyMap<string, Exception>,
  fromForm: ReadonlyMap<string, AccountRow>,
  { faults }: Place,
): void {
  for (const [member, sharers] of groupBy(students, (student) => student.member)) {
    if (sharers.length === 1) continue;
    const emails = sharers.map(({ email }) => email);
    const cause = emails.map((email) => people.get(email)).findLast((each) => each?.account);
    const response = emails.map((email) => fromForm.get(email)).findLast(Boolean);
    const message = `${member} would be the account of ${emails.join(' and of ')}.`;
    const fix = `${cause ? 'Correct it' : 'Have the student answer the form again, or give their account under "people"'}. If they are one person, list the address that needs no home in "exclude".`;
    if (cause) cause.place.at('account').report(message, fix);
    else if (response) faults.push({ ...whereIs(response), message, fix });
  }
}
