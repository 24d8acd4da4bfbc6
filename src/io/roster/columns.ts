import { badInput, quote } from '../../model/problem.js';
import { addressIn, looksLikeLogin, unwrap } from './address.js';
import { type Gate, gatesOf } from './enrolment.js';
import { MAX_CELLS, overLimit } from './format.js';
import { cellOf, type Column, describeColumn, describeColumns, type Table } from './grid.js';
import { isColumnNumber } from './layout.js';
import { OPTION, type RosterDraft } from './reading.js';
import { findTeamColumn, looksLikeTeams } from './teams.js';
import { fold, headerKind, type HeaderKind, namesIdentity, namesSomeoneElse } from './words.js';

/** A table, and the columns that are read from it. */
export interface Shape extends Table {
  readonly columns: readonly Column[];
  readonly address: Column;
  readonly team: Column | undefined;
  readonly gates: readonly Gate[];
  /** Whether the user chose the address column, and so knows of any other. */
  readonly isChosen: boolean;
  readonly usualWidth: number;
}

/** Which column holds what. Undefined if the one named for addresses can't be found. */
export function chooseColumns(table: Table, reading: RosterDraft): Shape | undefined {
  const { column, teamColumn } = reading.options;
  const columns = columnsOf(table);
  const chosen = (name: string | undefined, option: string): Column | undefined => {
    if (name === undefined) return undefined;
    const matches = columnsNamed(name, columns);
    if (matches.length === 1) return matches[0];
    const message =
      matches.length === 0
        ? `There is no column ${quote(name)}. The roster has ${describeColumns(columns)}.`
        : `${quote(name)} names more than one column: ${describeColumns(matches)}.`;
    reading.faults.push({ message, fix: `Give ${option} one column's header, or its number.` });
    return undefined;
  };
  const namedTeam = teamColumn === 'none' ? undefined : chosen(teamColumn, OPTION.teamColumn);
  const named = chosen(column, OPTION.column);
  if (column !== undefined && named === undefined) return undefined;
  const address = named ?? findAddressColumn(table, columns);
  if (namedTeam === address) {
    throw badInput(
      `Column ${address.index + 1} holds the addresses, so it can't hold the teams.`,
      `Give ${OPTION.teamColumn} another column, or none.`,
    );
  }
  const rest = columns.filter((other) => other !== address && other !== namedTeam);
  const gates = gatesOf(rest, table.body.length);
  const gated = new Set(gates.map((gate) => gate.column));
  const spare = rest.filter((other) => !gated.has(other));
  const team =
    teamColumn === undefined ? findTeamColumn(table, address, spare, reading) : namedTeam;
  const widths = table.body.map(({ cells }) => cells.length).sort((a, b) => a - b);
  const usualWidth = widths[Math.floor((widths.length - 1) / 2)] ?? 0;
  return { ...table, columns, address, team, gates, isChosen: named !== undefined, usualWidth };
}

function columnsOf({ header, body }: Table): Column[] {
  const labels = header?.cells ?? [];
  const length = Math.max(labels.length, ...body.map(({ cells }) => cells.length));
  if (length * body.length > MAX_CELLS) throw overLimit('cells');
  return Array.from({ length }, (_, index) => {
    const label = labels[index] ?? '';
    const values = body.map(({ cells }) => cells[index] ?? '').filter(Boolean);
    return { index, header: label, kind: headerKind(label), values };
  });
}

function columnsNamed(name: string, columns: readonly Column[]): Column[] {
  if (isColumnNumber(name)) return columns.filter(({ index }) => index + 1 === Number(name));
  const exact = columns.filter(({ header }) => header.toLowerCase() === name.trim().toLowerCase());
  if (exact.length > 0) return exact;
  return columns.filter(({ header }) => header !== '' && fold(header) === fold(name));
}

/** The one column that says who each row is. Where two could, the user has to choose. */
function findAddressColumn(table: Table, columns: readonly Column[]): Column {
  const candidates = identityColumns(table, columns);
  const where = { line: table.header?.line };
  if (candidates.length > 1) {
    throw badInput(
      `More than one column could hold the students' addresses: ${describeColumns(candidates)}.`,
      `Choose the one with their Google accounts: pass its header or number as ${OPTION.column}.`,
      where,
    );
  }
  const column = candidates[0] ?? loginsBesideTeams(table, columns);
  if (column === undefined) {
    throw badInput(
      'No column holds addresses, and no header names a column of logins.',
      `Export the roster with its email column, or name the column of logins with ${OPTION.column}.`,
      where,
    );
  }
  if (namesSomeoneElse(column.header)) {
    throw badInput(
      `The only addresses are in ${describeColumn(column)}, and may not be the students' own.`,
      `Export the students' addresses, or confirm this column with ${OPTION.column}.`,
      where,
    );
  }
  return column;
}

/** The likeliest column of addresses and its rivals or, with no address, those labelled as such. */
function identityColumns(table: Table, columns: readonly Column[]): Column[] {
  const labelled = (wanted: HeaderKind): Column[] =>
    columns.filter(({ kind, values }) => kind === wanted && values.length > 0);
  const logins = labelled('login');
  // An LMS shows the address as the name of someone who has never signed in.
  const hasIdentityHeader = columns.some(({ header }) => namesIdentity(header));
  const addressed = columns
    .filter(({ kind }) => kind !== 'name' || !hasIdentityHeader)
    .map((column) => ({ column, count: column.values.filter(addressIn).length }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const best = addressed.find(({ column }) => column.kind === 'email') ?? addressed[0];
  if (best === undefined) return logins.length > 0 ? logins : labelled('email');

  const isSafeOver = (login: Column): boolean =>
    !namesSomeoneElse(best.column.header) &&
    (best.column.kind === 'email' || best.count * 2 > login.values.length);
  const rivals = new Set([
    ...addressed.map(({ column }) => column).filter((it) => disagrees(it, best.column, table)),
    ...logins.filter((login) => !isSafeOver(login)),
  ]);
  return columns.filter((column) => column === best.column || rivals.has(column));
}

/** Whether choosing `other` would enrol anyone else. A ragged row is a fault of its own. */
function disagrees(other: Column, chosen: Column, { header, body }: Table): boolean {
  return body.some((row) => {
    const [theirs, ours] = [other, chosen].map((column) => addressIn(cellOf(row, column)));
    if (theirs === undefined || theirs === ours) return false;
    return ours !== undefined || row.cells.length === header?.cells.length;
  });
}

/** Without a header or any address, only `login,team` is plain enough to read. */
function loginsBesideTeams({ header }: Table, columns: readonly Column[]): Column | undefined {
  const [logins, teams, third] = columns.filter(({ values }) => values.length > 0);
  if (header || !logins || !teams || third) return undefined;
  const areLogins = logins.values.every((cell) => looksLikeLogin(unwrap(cell)));
  const teamsRepeat = new Set(teams.values).size < teams.values.length;
  return areLogins && teamsRepeat && looksLikeTeams(teams.values) ? logins : undefined;
}
