import { groupBy } from '../../model/collections.js';
import type { RosterEntry } from '../../model/course/course.js';
import { type Problem, quote, type Where } from '../../model/problem.js';
import { hasAt } from './address.js';
import { type Column, describeColumn, describeColumns, type Table } from './grid.js';
import { lineOf, listLines, OPTION, type RosterDraft } from './reading.js';
import { countKnownHeaders, isPlaceholder, mentionsTeams } from './words.js';

export const IGNORE_TEAMS = `ignore teams by passing none as ${OPTION.teamColumn}`;

const LONGEST_TEAM = 200;

/** `spare` are the columns that nothing else is read from. */
export function findTeamColumn(
  table: Table,
  address: Column,
  spare: readonly Column[],
  reading: RosterDraft,
): Column | undefined {
  const filled = spare.filter(({ values }) => values.length > 0);
  const isLabelled = ({ kind }: Column): boolean => kind === 'team' || kind === 'groups';
  const labelled = filled.filter(isLabelled);
  if (labelled.length > 1) {
    reading.faults.push({
      line: table.header?.line,
      message: `More than one column could hold teams: ${describeColumns(labelled)}.`,
      fix: `Pass one's header or number as ${OPTION.teamColumn}, or none to ignore teams.`,
    });
    return undefined;
  }
  if (spare.some(isLabelled)) return labelled[0] ?? spare.find(isLabelled);

  const guess = (column: Column, why: string): Column => {
    const what = `${describeColumn(column)} was read as teams`;
    reading.notes.push(`${why}, ${what}. If it is something else, ${IGNORE_TEAMS}.`);
    return column;
  };
  const [only, another] = filled;
  const isPair = !table.header && only && !another && only.index > address.index;
  if (isPair && looksLikeTeams(only.values)) return guess(only, 'With no header');

  // Moodle's columns are first name, last name, address and groups, whatever the language.
  const headers = table.header?.cells.filter(Boolean) ?? [];
  const fourth = filled.find(({ index, values }) => index === 3 && !values.every(isFigure));
  const mayBeMoodle = headers.length === 4 && address.index === 2 && fourth !== undefined;
  const known = countKnownHeaders(headers);
  const repeatsOrHasGaps = new Set(fourth?.values).size < table.body.length;
  if (mayBeMoodle && known === 0 && !fourth.values.some(hasAt) && repeatsOrHasGaps)
    return guess({ ...fourth, kind: 'groups' }, 'As in a Moodle export');

  const wordsAreKnown = known > 1 && !mayBeMoodle;
  const possible = filled.filter(
    ({ header, kind, index, values }) =>
      kind === undefined &&
      (mentionsTeams(header) ||
        (!wordsAreKnown && (index > address.index || looksLikeTeams(values)))),
  );
  if (possible.length > 0) {
    reading.notes.push(
      `No teams were read. If they are in ${describeColumns(possible)}, name it with ${OPTION.teamColumn}.`,
    );
  }
  return undefined;
}

function isFigure(value: string): boolean {
  return !/[^\d.,%/ ]/.test(value);
}

/** Teams repeat or say what they are. Names, ids and grades mostly do neither. */
export function looksLikeTeams(values: readonly string[]): boolean {
  if (values.some((value) => hasAt(value) || value.length > LONGEST_TEAM)) return false;
  if (values.every(isFigure))
    return values.every((value) => /^\d+$/.test(value) && Number(value) <= values.length);
  return (
    new Set(values).size <= values.length * 0.75 ||
    values.every((value) => /team|group|^\p{Ll}[\p{Ll}\d_-]*$/u.test(value)) ||
    values.every((value) => /^(?:team|group)/i.test(value))
  );
}

/** Makes each entry's team cell into one team or none, and faults the cells that can't be. */
export function settleTeams(
  entries: readonly RosterEntry[],
  column: Column,
  reading: RosterDraft,
): RosterEntry[] {
  const tidied = entries.map((entry) => ({ ...entry, team: tidy(entry.team ?? '') }));
  const meansNone = (team: string): boolean => /^[-–—?.]+$/.test(team) || isPlaceholder(team);
  const placeholders = tidied.filter(({ team }) => meansNone(team));
  if (placeholders[0] !== undefined) {
    reading.notes.push(
      `A team such as ${quote(placeholders[0].team)} was read as no team: ${listLines(placeholders)}.`,
    );
  }

  const names = new Set(tidied.map(({ team }) => team));
  const spellings = new Map<string, RosterEntry>();
  return tidied.map((entry) => {
    const { team, line } = entry;
    if (team === '' || meansNone(team)) return { ...entry, team: null };
    if (team.length > LONGEST_TEAM) {
      const message = `The team's name is over ${LONGEST_TEAM} characters.`;
      reading.faults.push({ line, message, fix: 'Shorten it.' });
      return entry;
    }
    const parts = team.split(/[,;]/).map((part) => part.trim());
    const first = spellings.get(spellingKey(team));
    if (parts.length > 1 && (column.kind === 'groups' || parts.some((part) => names.has(part)))) {
      reading.faults.push({
        line,
        message: `${entry.email} is in several groups, ${quote(team)}, and a student has one team.`,
        fix: `Keep one in the cell (if it is one name, remove the comma), or ${IGNORE_TEAMS}.`,
      });
    } else if (first === undefined) {
      spellings.set(spellingKey(team), entry);
    } else if (first.team !== team) {
      reading.faults.push({
        line,
        message: `Team ${quote(team)} is spelt ${quote(first.team)} on line ${first.line}.`,
        fix: 'Spell it one way or, if these are two teams, rename one.',
      });
    }
    return entry;
  });
}

/** Each section numbers its groups from 1, so only their ids tell two such teams apart. */
export function namesakeFaults(rows: readonly (RosterEntry & Where)[]): Problem[] {
  const identified = rows.filter(({ team, teamId }) => team !== null && teamId !== undefined);
  return [...groupBy(identified, ({ team }) => team)].flatMap(([team, [first, ...rest]]) => {
    const other = rest.find(({ teamId }) => teamId?.value !== first.teamId?.value);
    if (other === undefined) return [];
    return {
      file: other.file,
      line: other.line,
      message: `Two teams are named ${quote(team)}, and would share one home. The id is ${quote(other.teamId?.value)} here, and ${quote(first.teamId?.value)} on ${lineOf(first, other)}.`,
      fix: `Rename one in your course system and export again. Or name every team by its id: pass ${quote(other.teamId?.column)} as ${OPTION.teamColumn}.`,
    };
  });
}

function tidy(cell: string): string {
  return cell
    .slice(0, 4 * LONGEST_TEAM)
    .normalize('NFC')
    .replace(/[\p{Cc}\s]/gu, ' ')
    .replace(/[\u200b\u200e\u200f\u2060]/g, '')
    .trim();
}

function spellingKey(team: string): string {
  return team.normalize('NFKC').toLowerCase().replace(/ +/g, ' ').replace(/\.0?$/, '');
}
