import type { RosterEntry } from '../../model/course/course.js';
import { addressIn, hasAt, unwrap } from './address.js';
import { chooseColumns, type Shape } from './columns.js';
import { UNCLOSED_QUOTE } from './delimited.js';
import { noteCodes, noteUnclear, testAccountReason } from './enrolment.js';
import { MAX_COLUMNS, MAX_ROWS, overLimit } from './format.js';
import { cellOf, type Column, filledCount, isComment, type Row, type Table } from './grid.js';
import type { RosterDraft } from './reading.js';
import { breakIn, identityCheck, swallowsRows } from './rows.js';
import { settleTeams } from './teams.js';
import {
  countKnownHeaders,
  fold,
  headerKind,
  isStaffRole,
  namesStudentId,
  namesTeamId,
} from './words.js';

export function readTable(whole: Table, reading: RosterDraft): RosterEntry[] {
  if (whole.body.length > MAX_ROWS) throw overLimit('rows');
  if ([whole.header, ...whole.body].some((row) => (row?.cells.length ?? 0) > MAX_COLUMNS))
    throw overLimit('columns');
  const table = withoutAsides(whole, reading);
  const shape = table.body.length === 0 ? undefined : chooseColumns(table, reading);
  if (shape === undefined) return [];
  const { columns, address, team, gates } = shape;
  checkTop(shape, reading);

  const names = columns.filter(({ kind }) => kind === 'name');
  const ids = team && columns.find((it) => namesTeamId(it.header) && it.values.length > 0);
  const identifying = columns.filter(
    ({ kind, header }) => kind === 'name' || kind === 'login' || namesStudentId(header),
  );
  const whyNoIdentity = identityCheck(shape);
  const entries: RosterEntry[] = [];
  const kept: Row[] = [];
  for (const row of table.body) {
    const fault = breakIn(row, shape);
    if (fault !== undefined) {
      reading.faults.push({ line: row.line, ...fault });
      continue;
    }
    const text = unwrap(cellOf(row, address).replace(/^#/, ''));
    const name = names.map((column) => cellOf(row, column)).join(' ');
    const reason =
      testAccountReason(text, name) ??
      whyNoIdentity(text, row, name) ??
      gates.map((gate) => gate.reason(cellOf(row, gate.column))).find(Boolean);
    if (reason) {
      reading.skip(row.line, reason);
      continue;
    }
    kept.push(row);
    reading.identities.set(
      row.line,
      Object.fromEntries(identifying.map((column) => [column.header, cellOf(row, column)])),
    );
    const email = text.toLowerCase();
    const id = ids && cellOf(row, ids);
    entries.push({
      line: row.line,
      email,
      team: team ? cellOf(row, team) : null,
      ...(ids && id && { teamId: { column: ids.header, value: id } }),
    });
  }

  noteUnclear(gates, kept, reading);
  noteCodes(
    columns.filter((it) => it !== address && it !== team),
    kept,
    reading,
  );
  if (gates.length === 0 && isMoodle(columns, team)) {
    reading.notes.push(
      'This export has no role column, so any staff in it are read as students. List them under course.staff or course.exclude.',
    );
  }
  const nameOf = ({ header, index }: Column): string => header || String(index + 1);
  reading.column = nameOf(address);
  reading.teamColumn = team ? nameOf(team) : null;
  return team ? settleTeams(entries, team, reading) : entries;
}

/** Sets aside comments and repeats of the header, so that they don't sway the choice of columns. */
function withoutAsides(table: Table, reading: RosterDraft): Table {
  const { header, body } = table;
  // Brightspace starts its ids with #.
  const hashIsData =
    header !== undefined &&
    (header.cells.some((cell) => headerKind(cell) === 'brightspace') ||
      (filledCount(header) > 1 && body.every(isComment)));
  const labels = header?.cells.map(fold);
  const repeatsHeader = ({ cells }: Row): boolean =>
    labels?.every((label, i) => label === fold(cells[i] ?? '')) ?? false;
  const isWhole = ({ cells }: Row): boolean => !cells.some((cell) => cell.includes('\n'));
  const data = body.filter((row) => {
    const isRemark = isComment(row) && isWhole(row) && (!hashIsData || filledCount(row) === 1);
    if (!isRemark && !repeatsHeader(row)) return true;
    reading.skip(row.line, isRemark ? 'comment' : 'repeats the header');
    return false;
  });
  return { ...table, body: data };
}

/** Titles are not data, but an address above the header has to be accounted for. */
function checkTop(shape: Shape, reading: RosterDraft): void {
  const { above, header, address } = shape;
  if (header === undefined) return;
  const isLabel = (cell: string): boolean => cell.endsWith(':') || isStaffRole(cell);
  for (const row of [...above, header]) {
    const email = addressIn(cellOf(row, address));
    if (swallowsRows(row, shape)) reading.faults.push({ line: row.line, ...UNCLOSED_QUOTE });
    else if (email !== undefined && !isComment(row) && !row.cells.some(isLabel)) {
      reading.faults.push({
        line: row.line,
        message: `${email} is above the header, which is on line ${header.line}.`,
        fix: 'Move the row below the header if it is a student; otherwise delete it.',
      });
    } else if (row !== header && row.cells.some(hasAt)) reading.skip(row.line, 'above the header');
  }
  if (countKnownHeaders(header.cells) === 0) reading.skip(header.line, 'read as the header');
}

function isMoodle(columns: readonly Column[], team: Column | undefined): boolean {
  const [first, , third] = columns.map(({ header }) => fold(header));
  if (first === 'firstname' && third === 'emailaddress') return true;
  return [team, ...columns].some((column) => column?.kind === 'groups');
}
