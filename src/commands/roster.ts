import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { RosterReading } from '../io/config/enrolment.js';
import { type Config, DEFAULT_CONFIG, loadConfig } from '../io/config/load.js';
import type { Roster, RosterOptions } from '../io/roster/reading.js';
import { readRoster } from '../io/roster/roster.js';
import { findWarnings } from '../model/checks/warnings.js';
import { sortedBy } from '../model/collections.js';
import type { Course } from '../model/course/course.js';
import {
  badInput,
  formatProblem,
  InputError,
  quote,
  readingOrder,
  type Where,
} from '../model/problem.js';
import { count, table } from '../model/words.js';
import { type ConfigOptions, linesOf, type Result, type Terminal } from './command.js';
import { commandFor } from './config-text.js';

interface RosterFlags extends ConfigOptions {
  readonly file?: string;
  readonly domain?: string;
  readonly column?: string;
  readonly teamColumn?: string;
  readonly rewriteDomain?: readonly string[];
}

export function roster(flags: RosterFlags, terminal: Terminal): Result {
  const { file, domain, column, teamColumn, rewriteDomain } = flags;
  if ((domain ?? column ?? teamColumn ?? rewriteDomain) !== undefined) {
    if (file === undefined)
      throw badInput('These flags need a file.', 'Name one, or set their keys in the config.');
    const rewriteDomains = Object.fromEntries((rewriteDomain ?? []).map(domainPair));
    return oneFile(file, { domain, column, teamColumn, rewriteDomains }, terminal);
  }
  if (file === undefined && flags.config === undefined && !existsSync(DEFAULT_CONFIG)) {
    throw badInput(
      `An argument is missing, and there is no ${DEFAULT_CONFIG} to name the roster.`,
      'Run "tpu-bucket roster FILE".',
    );
  }
  const config =
    file === undefined || (flags.config ?? flags.env) !== undefined
      ? loadConfig(flags)
      : configBeside(file, terminal);
  const [reading, course] = [config?.roster, config?.deployment.course];
  const isRead = reading?.read.some((each) => file === undefined || isSameFile(each.file, file));
  if (config && reading && course && isRead) return wholeClass(config, reading, course, terminal);
  if (file === undefined)
    throw badInput('The config has no "course".', 'Name a class list.', { file: config?.file });
  if (reading)
    terminal.tell(`note: ${config?.file} doesn't name this file, so deploy won't read it.`);
  return oneFile(file, reading ? { ...reading.options, isOneOfMany: true } : {}, terminal);
}

function isSameFile(a: string, b: string): boolean {
  return resolve(a) === resolve(b);
}

/** A list can be checked before there is a config, or while the config has faults of its own. */
function configBeside(file: string, { tell }: Terminal): Config | undefined {
  if (!existsSync(DEFAULT_CONFIG)) return undefined;
  try {
    return loadConfig();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (error.faults.some((fault) => isSameFile(fault.file ?? '', file))) throw error;
    const command = commandFor({ file: DEFAULT_CONFIG }, 'roster');
    tell(
      `note: ${DEFAULT_CONFIG} has faults or needs --env, so none of its keys is used. "${command}" says which.`,
    );
  }
}

function oneFile(file: string, options: RosterOptions, { tell }: Terminal): Result {
  const found = readRoster(file, options);
  const students = found.students.map(({ email, team, line }) => ({ email, team, line }));
  for (const note of found.notes) tell(`note: ${note}`);
  const text = linesOf(
    [count(students.length, 'student'), ...columnsOf(found)].join(', '),
    table(
      students.map(({ line, email, team }) => [`line ${line}`, email, team ?? '']),
      '  ',
    ),
    skippedText(found.skipped, ({ line }) => `line ${line}`),
  );
  return { text: text.join('\n'), json: { students, skipped: found.skipped } };
}

/** What deploy reads: every roster, with the config's exceptions. */
function wholeClass(
  config: Config,
  { read }: RosterReading,
  course: Course,
  { tell }: Terminal,
): Result {
  const students = sortedBy(
    course.students.map(({ email, account, team, ends, where }) => {
      const { file, line } = where.path ? config.locate(where.path) : where;
      const ownEnd = ends?.day === course.ends?.day ? undefined : ends?.day;
      return { email, team: team?.name ?? null, line, file, account, ends: ownEnd };
    }),
    readingOrder,
  );
  const skipped = sortedBy(
    [
      ...read.flatMap(({ file, skipped: rows }) => rows.map((row) => ({ ...row, file }))),
      ...course.leftOut.map(({ line, reason, file }) => ({ line, reason, file })),
    ],
    readingOrder,
  );
  const notes = linesOf(
    read.flatMap(({ file, notes: own }) => own.map((note) => `${file}: ${note}`)),
    course.notes,
  );
  for (const note of notes) tell(`note: ${note}`);
  for (const warning of findWarnings(config.deployment).warnings)
    if (warning.id === 'course-unmatched') tell(`warning: ${formatProblem(warning)}`);

  const lineOf = ({ file, line }: Where): string => `${file}:${line}`;
  const rows = students.map((student) => [
    lineOf(student),
    student.email,
    student.team ?? '',
    linesOf(
      student.account !== undefined && `as ${student.account}`,
      student.ends !== undefined && `writes until ${student.ends}`,
    ).join(', '),
  ]);
  const teams = course.teams.length > 0 ? ` and ${count(course.teams.length, 'team')}` : '';
  const text = linesOf(
    `${count(students.length, 'student')}${teams} will be enrolled`,
    table(rows, '  '),
    skippedText(skipped, lineOf),
    read.map((each) => `${each.file}: ${columnsOf(each).join(', ') || 'a typed list'}`),
  );
  return { text: text.join('\n'), json: { students, skipped } };
}

function columnsOf({ column, teamColumn }: Roster): string[] {
  return linesOf(
    column !== null && `addresses from ${quote(column)}`,
    teamColumn !== null && `teams from ${quote(teamColumn)}`,
  );
}

function skippedText(skipped: Roster['skipped'], lineOf: (row: Where) => string): string[] {
  const rows = skipped.map((row) => [lineOf(row), row.reason]);
  return linesOf(rows.length > 0 && `${count(rows.length, 'row')} skipped`, table(rows, '  '));
}

function domainPair(text: string): [string, string] {
  const [from, to, ...rest] = text.split('=');
  if (from && to && rest.length === 0) return [from, to];
  throw badInput(
    `${quote(text)} is not OLD=NEW.`,
    'Write, for example, lms.example.edu=example.edu.',
    { file: '--rewrite-domain' },
  );
}
