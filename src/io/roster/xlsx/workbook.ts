import { posix } from 'node:path';
import { badInput, quote } from '../../../model/problem.js';
import { decodeText } from '../../files.js';
import { addressIn } from '../address.js';
import { HEADER_ROWS, MAX_UNPACKED_BYTES, overLimit, workbookAmong } from '../format.js';
import type { Row } from '../grid.js';
import { listLines, listSome, type RosterDraft } from '../reading.js';
import { fold, namesIdentity } from '../words.js';
import { type Attributes, damaged, unzip, walkXml } from './archive.js';
import { sheetReader } from './sheet.js';

/** The rows of the one visible sheet that lists people. */
export function readRosterSheet(
  bytes: Uint8Array,
  { options, notes }: RosterDraft,
): readonly Row[] {
  const members = unzip(bytes);
  let unpacked = 0;
  const part = (name: string): string => {
    const content = members.get(name.toLowerCase());
    if (content === undefined) throw damaged();
    // Any number of sheets can name one part, so it counts for each, however small.
    unpacked += Math.max(content.length, 4096);
    if (unpacked > MAX_UNPACKED_BYTES) throw overLimit('unpacked');
    return decodeText(content);
  };
  const elements = (name: string, element: string): Attributes[] => {
    const found: Attributes[] = [];
    walkXml(part(name), { open: (each, attributes) => each === element && found.push(attributes) });
    return found;
  };

  const workbook = workbookAmong([...members.keys()]);
  const { dir, base } = posix.parse(workbook);
  const links = elements(posix.join(dir, '_rels', `${base}.rels`), 'Relationship');
  const targets = new Map(links.map(({ Id, Target }) => [Id, Target]));
  const linked = (id?: string): string =>
    part(posix.resolve('/', dir, targets.get(id) ?? '').slice(1));
  const strings = links.find(({ Type }) => Type?.endsWith('/sharedStrings'));
  const readSheet = sheetReader(strings === undefined ? '' : linked(strings.Id));

  const listed = elements(workbook, 'sheet');
  const sheets = listed
    .filter(({ state = 'visible' }) => state === 'visible')
    .map((sheet) => {
      const [, id] = Object.entries(sheet).find(([key]) => /(?:^|:)id$/.test(key)) ?? [];
      return { name: quote(sheet.name), rows: readSheet(linked(id)) };
    })
    .filter(({ rows }) => rows.length > 0);
  const withPeople = sheets.filter(({ rows }) => listsPeople(rows, options.column));
  const candidates = withPeople.length > 0 ? withPeople : sheets;
  if (candidates.length > 1) {
    const names = candidates.map(({ name }) => name);
    throw badInput(
      `More than one sheet could be the roster: ${listSome(names)}.`,
      'Put the whole class on one sheet, and hide the others or save that one as CSV.',
    );
  }
  const [sheet] = candidates;
  if (sheet === undefined) return [];
  if (sheets.length > 1 || listed.some(({ state = '' }) => /hidden/i.test(state)))
    notes.push(`Only sheet ${sheet.name} was read; the others are hidden or hold no addresses.`);
  const hidden = sheet.rows.filter(({ isHidden }) => isHidden);
  if (hidden.length > 0) notes.push(`Hidden or filtered rows were read too: ${listLines(hidden)}.`);
  return sheet.rows;
}

function listsPeople(rows: readonly Row[], column: string | undefined): boolean {
  const isHeader = (cell: string): boolean =>
    cell !== '' && (namesIdentity(cell) || (column !== undefined && fold(cell) === fold(column)));
  return (
    rows.some(({ cells }) => cells.some(addressIn)) ||
    rows.slice(0, Math.min(HEADER_ROWS, rows.length - 1)).some(({ cells }) => cells.some(isHeader))
  );
}
