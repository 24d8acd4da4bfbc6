// A form's export that pairs each student's campus address with their Google account.
import { groupBy, unique } from '../../model/collections.js';
import type { AccountRow } from '../../model/course/course.js';
import { badInput, InputError, quote } from '../../model/problem.js';
import { addressIn, canBeLogin, hasAt, unwrap, whyNotAnAddress } from './address.js';
import { splitText, UNCLOSED_QUOTE } from './delimited.js';
import { isZip, rosterText } from './format.js';
import { isComment, type Row } from './grid.js';
import {
  byLine,
  listLines,
  listSome,
  type RosterDraft,
  type Roster,
  type RosterOptions,
  startReading,
} from './reading.js';
import { rosterBytes } from './roster.js';
import { wholeAddress } from './students.js';
import { headerKind } from './words.js';
import { readRosterSheet } from './xlsx/workbook.js';

export interface AccountsFile extends Roster {
  readonly accounts: readonly AccountRow[];
}

/** `enrolled` are the rosters' addresses, which show whether the columns are the right way round. */
export function readAccounts(
  file: string,
  options: RosterOptions,
  enrolled: ReadonlySet<string>,
): AccountsFile {
  const reading = startReading(options);
  try {
    const rows = rowsIn(rosterBytes(file), reading).filter((row) => !isComment(row));
    const accounts = latestResponses(rows, enrolled, reading).map((one) => ({ ...one, file }));
    return { ...reading, students: [], skipped: reading.skipped.sort(byLine), accounts };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.faults.map((fault) => ({ ...fault, file })));
  }
}

function rowsIn(bytes: Uint8Array, reading: RosterDraft): readonly Row[] {
  if (isZip(bytes)) return readRosterSheet(bytes, reading);
  const { rows, unclosedAt } = splitText(rosterText(bytes, reading));
  if (unclosedAt === undefined) return rows;
  throw new InputError([{ line: unclosedAt, ...UNCLOSED_QUOTE }]);
}

function latestResponses(
  rows: readonly Row[],
  enrolled: ReadonlySet<string>,
  reading: RosterDraft,
): Omit<AccountRow, 'file'>[] {
  const start = rows.findIndex(({ cells }) => cells.some(addressIn));
  // A form may have no responses yet, but an empty file is a failed export.
  if (start === -1 && rows.length === 1) return [];
  const header = rows[start - 1]?.cells ?? [];
  const body = start === -1 ? [] : rows.slice(start);
  const [campus, google] = addressColumns(header, body, reading);
  const campusIn = ({ cells }: Row, column = campus): string | undefined => {
    const text = unwrap(cells[column] ?? '').toLowerCase();
    return (addressIn(text) ?? canBeLogin(text)) ? wholeAddress(text, reading.options) : undefined;
  };
  const known = (column: number): number =>
    body.filter((row) => enrolled.has(campusIn(row, column) ?? '')).length;
  // Anyone can type a classmate's address, so the column that the form records must say who answered.
  if (known(google) > known(campus))
    throw badInput(
      `Column ${google + 1} has more of the roster's addresses than column ${campus + 1} has.`,
      'Put the campus address that the form records first, and the Google account after it.',
    );
  reading.column = header[campus] || String(campus + 1);

  const responses = body.flatMap((row) => {
    const [email, account] = [campusIn(row), addressIn(row.cells[google] ?? '')];
    if (email && account) return [{ email, account, line: row.line, row }];
    reading.skip(row.line, whyNotAnAddress(row.cells[email ? google : campus] ?? ''));
    return [];
  });
  const clocks = clocksOf(responses.map(({ row }) => row));
  return [...groupBy(responses, ({ email }) => email)].map(([email, own]) => {
    const [latest, ...rivals] = clocks.map((timeOf) =>
      own.reduce((last, one) => (timeOf(one.row) >= timeOf(last.row) ? one : last)),
    ) as typeof own;
    if (rivals.some(({ account }) => account !== latest.account))
      throw badInput(
        `${email} gave different accounts on ${listLines(own)}, and the dates could have the day or the month first.`,
        'Delete the earlier response, or give their account under "people".',
        { line: latest.line },
      );
    for (const { line } of own.filter((one) => one !== latest))
      reading.skip(line, `line ${latest.line} is a later response`);
    return { email, account: latest.account, line: latest.line };
  });
}

function addressColumns(
  header: readonly string[],
  body: readonly Row[],
  { options }: RosterDraft,
): [campus: number, google: number] {
  const counts = new Map<number, number>();
  for (const { cells } of body)
    cells.forEach((cell, i) => {
      const isLogin = cell !== '' && options.domain && headerKind(header[i] ?? '') === 'login';
      if (hasAt(cell) || isLogin) counts.set(i, (counts.get(i) ?? 0) + 1);
    });
  // A free answer may mention an address too.
  const all = [...counts.keys()].sort((a, b) => a - b);
  const columns = all.length > 2 ? all.filter((i) => (counts.get(i) ?? 0) * 2 > body.length) : all;
  const [campus, google, third] = columns;
  if (campus !== undefined && google !== undefined && third === undefined) return [campus, google];
  const found = all.map((i) => (header[i] ? quote(header[i]) : `column ${i + 1}`));
  throw badInput(
    `This needs two columns of addresses, and has ${all.length === 0 ? 'none' : listSome(found)}.`,
    "Export the form's responses with the campus address that it records, then the Google account, and no other addresses.",
    { line: body[0]?.line },
  );
}

const TIMESTAMP =
  /^(\d{1,4})[-/.] ?(\d\d?)[-/.] ?(\d{1,4})(?:,?[ T]+(\d\d?)[:.](\d\d)(?:[:.](\d\d))?\s*([ap])?|$)/i;
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d{4}/i;

/**
 * Returns each way to read when a row was sent that fits the whole file. A sheet may have been sorted,
 * and an edited response keeps its place, so the rows' order counts only where there are no times.
 */
function clocksOf(rows: readonly Row[]): ((row: Row) => number)[] {
  const clocks = unique(rows[0]?.cells.keys() ?? []).flatMap((column) =>
    [true, false].map(
      (isDayFirst) =>
        ({ cells }: Row): number =>
          timeIn(cells[column] ?? '', isDayFirst),
    ),
  );
  const fitting = clocks.filter((timeOf) => rows.every((row) => !Number.isNaN(timeOf(row))));
  return fitting.length > 0 ? fitting : [({ line }) => line];
}

function timeIn(cell: string, isDayFirst: boolean): number {
  // A workbook holds a time as a number of days.
  if (/^\d{5}\.\d+$/.test(cell)) return Number(cell);
  if (!hasAt(cell) && MONTH_NAME.test(cell.slice(0, 50))) return Date.parse(cell);
  const [, ...parts] = TIMESTAMP.exec(cell) ?? [];
  const [a = NaN, b = NaN, c = NaN, hour = 0, minute, second] = parts.map((part = '0') =>
    Number(part),
  );
  const [year, month, day] = a > 31 ? [a, b, c] : isDayFirst ? [c, b, a] : [c, a, b];
  const half = parts[6]?.toLowerCase();
  const hours = half === undefined ? hour : (hour % 12) + (half === 'p' ? 12 : 0);
  return month > 12 ? NaN : Date.UTC(year, month - 1, day, hours, minute, second);
}
