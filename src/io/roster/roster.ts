import type { RosterEntry } from '../../model/course/course.js';
import { InputError } from '../../model/problem.js';
import { readLimited } from '../files.js';
import { splitText, UNCLOSED_QUOTE } from './delimited.js';
import { EXPORT_FIX, isZip, MAX_FILE_BYTES, overLimit, rosterText, SHRINK_FIX } from './format.js';
import { findTable } from './layout.js';
import { readList } from './list.js';
import {
  byLine,
  listSome,
  type RosterDraft,
  type Roster,
  type RosterOptions,
  startReading,
} from './reading.js';
import { enrol } from './students.js';
import { readTable } from './table.js';
import { readRosterSheet } from './xlsx/workbook.js';

/** Reads a class list. Throws an `InputError` with every fault found. */
export function readRoster(file: string, options: RosterOptions = {}): Roster {
  return parseRoster(rosterBytes(file), file, options);
}

export function rosterBytes(file: string): Uint8Array {
  return readLimited(file, { maxBytes: MAX_FILE_BYTES, what: 'roster', ifTooLarge: SHRINK_FIX });
}

/** Like `readRoster`. The format is told from the bytes; `file` only labels messages. */
export function parseRoster(bytes: Uint8Array, file: string, given: RosterOptions = {}): Roster {
  const reading = startReading(given);
  const { faults, skipped, notes } = reading;
  let students: RosterEntry[] = [];
  try {
    if (faults.length === 0) students = enrol(readEntries(bytes, reading), reading);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.push(...error.faults);
  }

  skipped.sort(byLine);
  if (faults.length === 0 && students.length === 0) {
    const reasons = skipped.map(({ line, reason }) => `line ${line} (${reason})`);
    const why = reasons.length > 0 ? ` Skipped: ${listSome(reasons)}.` : '';
    faults.push({ message: `The roster has no students.${why}`, fix: EXPORT_FIX });
  }
  if (faults.length > 0) throw new InputError(faults.sort(byLine).map((f) => ({ ...f, file })));
  const { column, teamColumn, identities } = reading;
  return { students, skipped, column, teamColumn, notes, identities };
}

/** Everyone to enrol, with repeats. An `email` may still be a bare login. */
function readEntries(bytes: Uint8Array, reading: RosterDraft): RosterEntry[] {
  if (bytes.length > MAX_FILE_BYTES) throw overLimit('file');
  if (!isZip(bytes)) return readText(rosterText(bytes, reading), reading);
  const rows = readRosterSheet(bytes, reading);
  const table = findTable(rows, undefined, reading.options);
  if (table !== undefined) return readTable(table, reading);
  const lines = rows.map(({ line, cells }) => ({ line, text: cells.filter(Boolean).join('\t') }));
  return readList(lines, reading);
}

function readText(whole: string, reading: RosterDraft): RosterEntry[] {
  const { text, lines, delimiter, rows, unclosedAt } = splitText(whole);
  const table = findTable(rows, delimiter, reading.options);
  // Lists are read a line at a time, so a quote can't swallow any; but teams would be lost.
  if (unclosedAt !== undefined && (table !== undefined || !text.includes('<')))
    throw new InputError([{ line: unclosedAt, ...UNCLOSED_QUOTE }]);
  return table === undefined ? readList(lines, reading) : readTable(table, reading);
}
