import { isAbsolute, join } from 'node:path';
import { groupBy, unique } from '../../model/collections.js';
import type { Course, Enrolment, RosterRow } from '../../model/course/course.js';
import type { Checked, CourseInput } from '../../model/input.js';
import type { Place } from '../../model/place.js';
import { InputError, quote } from '../../model/problem.js';
import { readAccounts } from '../roster/accounts.js';
import { isColumnNumber } from '../roster/layout.js';
import type { Roster, RosterOptions } from '../roster/reading.js';
import { readRoster } from '../roster/roster.js';
import { oneRowEach } from '../roster/students.js';
import { namesakeFaults } from '../roster/teams.js';
import { fold } from '../roster/words.js';

export interface RosterFile extends Roster {
  readonly file: string;
}

export interface RosterReading extends Enrolment {
  /** The course's keys that say how to read a roster. */
  readonly options: RosterOptions;
  /** Each roster, then the `teamRoster`, then `accounts`. */
  readonly read: readonly RosterFile[];
}

/** Reads a course's rosters from paths relative to `folder`, reporting their faults with the rest. */
export function readEnrolment(
  course: Checked<CourseInput>,
  folder: string,
  place: Place,
): RosterReading {
  const { domain, rewriteDomains, teamRoster, accounts } = course;
  const [column, teamColumn] = [course.column?.toString(), course.teamColumn?.toString()];
  const options = { domain, rewriteDomains, column, teamColumn };
  const names = place.at('roster').items<string>(course.roster);
  if (course.roster !== undefined && names.length === 0 && !place.at('roster').hasLost('0'))
    place.at('roster').report('"roster" is empty.', 'Name the class list, such as roster.csv.');

  const isOneOfMany = names.length > 1 || teamRoster !== undefined;
  const pathOf = (name: string): string => (isAbsolute(name) ? name : join(folder, name.trim()));
  const readFile = (name: string, here: Place, own: RosterOptions): RosterFile[] =>
    readReporting(pathOf(name), here, (file) =>
      readRoster(file, { ...options, ...own, isOneOfMany }),
    );
  const rosters = names.flatMap(([name, here]) =>
    readFile(name, here, teamRoster === undefined ? {} : { teamColumn: 'none' }),
  );
  // A column's number means nothing in another export.
  const forTeams = column !== undefined && isColumnNumber(column) ? { column: undefined } : {};
  const teamFiles =
    teamRoster === undefined ? [] : readFile(teamRoster, place.at('teamRoster'), forTeams);
  const read = [...rosters, ...teamFiles];
  if (isOneOfMany && place.faults.length === 0) checkColumns(options, read, teamFiles, place);
  const students = joinRosters(rosters, place);
  const enrolled = new Set(students.map(({ email }) => email));
  const forms =
    accounts === undefined
      ? []
      : readReporting(pathOf(accounts), place.at('accounts'), (file) =>
          readAccounts(file, { domain, rewriteDomains }, enrolled),
        );
  return {
    files: rosters.map(({ file }) => file),
    students,
    teamRows: teamFiles.flatMap(rowsOf),
    accounts: forms.flatMap((form) => form.accounts),
    options,
    read: [...read, ...forms],
  };
}

function readReporting<T extends Roster>(
  file: string,
  place: Place,
  read: (file: string) => T,
): (T & RosterFile)[] {
  try {
    return [{ file, ...read(file) }];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const fault of error.faults) {
      // A fault with no line of the roster gets the line of the config that names it.
      if (fault.line === undefined) place.report(`${file}: ${fault.message}`, fault.fix);
      else place.faults.push(fault);
    }
    return [];
  }
}

/** Each file may lack a column that the config names, but not all of them. */
function checkColumns(
  options: RosterOptions,
  read: readonly RosterFile[],
  teamFiles: readonly RosterFile[],
  place: Place,
): void {
  for (const key of ['column', 'teamColumn'] as const) {
    const name = options[key];
    if (name === undefined || isColumnNumber(name) || fold(name) === 'none') continue;
    if (!read.some((roster) => fold(roster[key] ?? '') === fold(name)))
      place
        .at(key)
        .report(`No file was read by a column ${quote(name)}.`, 'Check it against their headers.');
  }
  for (const { file } of teamFiles.filter(({ teamColumn }) => teamColumn === null)) {
    place
      .at('teamRoster')
      .report(
        `${file}: No column of teams was read.`,
        'Check that this is the export of groups. If it is, name the column in "teamColumn".',
      );
  }
}

function rowsOf({ file, students }: RosterFile): RosterRow[] {
  return students.map((student) => ({ ...student, file }));
}

/** The same rules hold between files as within one. */
function joinRosters(rosters: readonly RosterFile[], { faults }: Place): RosterRow[] {
  const byFile = new Map(rosters.map((roster) => [roster.file, roster]));
  const rows = oneRowEach([...byFile.values()].flatMap(rowsOf), faults, ({ file, line }, reason) =>
    byFile.get(file)?.skipped.push({ line, reason }),
  );
  faults.push(...namesakeFaults(rows));
  for (const [team, members] of groupBy(rows, (row) => row.team)) {
    const [first = '', ...others] = unique(members.map(({ file }) => file));
    if (team === null || others.length === 0 || members.every(({ teamId }) => teamId)) continue;
    byFile
      .get(first)
      ?.notes.push(
        `The team ${quote(team)} is also in ${others.join(', ')}, and they share one home. If they are separate teams, rename one.`,
      );
  }
  return rows;
}

/** Who on the rosters gets nothing, and anything else that their reader should know. */
export function rosterNotes({ read, files }: RosterReading, course: Course): string[] {
  const notInClass = course.leftOut.filter(({ file }) => !files.includes(file));
  return [
    ...read.flatMap(({ file, skipped, notes }) => [
      ...skipped.map(({ line, reason }) => `${file}:${line}: skipped: ${reason}`),
      ...notes.map((note) => `${file}: ${note}`),
    ]),
    ...notInClass.map(({ file, line, reason }) => `${file}:${line}: skipped: ${reason}`),
    ...course.notes,
  ];
}
