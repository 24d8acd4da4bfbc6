// Which files can be rosters at all, by their size and their format.
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from 'whatwg-encoding';
import { fileKind } from '../../model/file-kinds.js';
import { badInput, type InputError } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { decodeText, MIB } from '../files.js';
import type { RosterDraft } from './reading.js';

export const MAX_FILE_BYTES = 10 * MIB;
export const MAX_UNPACKED_BYTES = 50 * MIB;
export const MAX_ROWS = 20_000;
export const MAX_COLUMNS = 16_384;
export const MAX_CELLS = 5_000_000;
/** The header is looked for in this many rows, which don't count toward `MAX_ROWS`. */
export const HEADER_ROWS = 50;
const SNIFFED = 1024;

export const SHRINK_FIX = "Export only this course's students, without the grade columns.";
export const EXPORT_FIX =
  'Export the class list as CSV or .xlsx, or paste the addresses into a text file.';
const SAVE_AS_FIX = 'Open it in a spreadsheet program and save it as CSV or .xlsx.';
const UNPACK_FIX = 'Unpack it and name the roster inside.';

const LIMITS = {
  file: `${MAX_FILE_BYTES / MIB} MiB`,
  unpacked: `${MAX_UNPACKED_BYTES / MIB} MiB unpacked`,
  rows: count(MAX_ROWS, 'row'),
  columns: count(MAX_COLUMNS, 'column'),
  cells: count(MAX_CELLS, 'cell'),
};

export function overLimit(limit: keyof typeof LIMITS): InputError {
  return badInput(`The roster is over the limit of ${LIMITS[limit]}.`, SHRINK_FIX);
}

type Format<Sign> = readonly [sign: Sign, what: string, fix: string];

const BY_SIGNATURE: readonly Format<string>[] = [
  [
    '\xd0\xcf\x11\xe0',
    'an old binary Excel file or a password-protected workbook',
    'Open it in a spreadsheet program and save it as CSV, or as .xlsx with no password.',
  ],
  ['{\\rtf', 'rich text (RTF)', 'Save it as plain text.'],
];

// Scraping these for addresses would enrol whoever they happen to mention.
const BY_TEXT: readonly Format<RegExp>[] = [
  [/^<(?:[?!]|(?:html|head|body|meta|table|div)[\s>])/i, 'a web page or XML', SAVE_AS_FIX],
  [/^(?:\{\s*"|\[\s*[{["])/, 'JSON', EXPORT_FIX],
  [/^BEGIN:VCARD/i, 'a vCard file', EXPORT_FIX],
];

const BY_MEMBER: readonly Format<RegExp>[] = [
  [/^content\.xml$/, 'an OpenDocument file', SAVE_AS_FIX],
  [/\.iwa$/, 'a Numbers or Pages file', 'Export it as CSV or Excel (File > Export To).'],
  [/^xl\/workbook\.bin$/, 'a binary workbook (.xlsb)', SAVE_AS_FIX],
  [/^word\//, 'a Word document', EXPORT_FIX],
];

function unreadable([, what, fix]: Format<unknown>): InputError {
  return badInput(`This is ${what}, which can't be read as a roster.`, fix);
}

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] === 3 || bytes[2] === 5);
}

/** The member of a zip that lists its sheets. Refuses an archive of any other kind. */
export function workbookAmong(members: readonly string[]): string {
  const workbook = members.find((name) => /^(?:xl\/)?workbook\d*\.xml$/.test(name));
  if (workbook !== undefined) return workbook;
  const other = BY_MEMBER.find(([sign]) => members.some((name) => sign.test(name)));
  throw unreadable(other ?? [null, 'a zip archive', UNPACK_FIX]);
}

/** The file's text with `\n` line ends. Refuses formats that are not a table or a list. */
export function rosterText(bytes: Uint8Array, { notes }: RosterDraft): string {
  const signature = String.fromCharCode(...bytes.subarray(0, 8));
  const binary = BY_SIGNATURE.find(([sign]) => signature.startsWith(sign));
  if (binary) throw unreadable(binary);
  const kind = fileKind(bytes);
  if (kind)
    throw unreadable([null, kind.name, kind.family === 'archive' ? UNPACK_FIX : EXPORT_FIX]);

  const text = decodeText(bytes);
  const head = text.trimStart().slice(0, SNIFFED);
  const other = BY_TEXT.find(([sign]) => sign.test(head));
  if (other) throw unreadable(other);
  const controls = head.match(/[^\P{Cc}\s]/gu)?.length ?? 0;
  if (controls > 4 && controls > head.length / 20)
    throw badInput('This is neither text nor an .xlsx workbook.', EXPORT_FIX);

  if (!isUtf8(bytes) && !getBOMEncoding(bytes)) {
    notes.push(
      'The roster is not UTF-8, so it was read as Windows-1252. If team names look wrong, save it as "CSV UTF-8".',
    );
  }
  return text.replace(/\r\n?/g, '\n');
}
