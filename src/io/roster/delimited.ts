import { createRequire } from 'node:module';
import type * as Csv from 'csv-parse/sync';
import type { Problem } from '../../model/problem.js';
import { addressIn, withSpacedBullets } from './address.js';
import { HEADER_ROWS, MAX_CELLS, MAX_ROWS, overLimit } from './format.js';
import type { Row } from './grid.js';
import { countKnownHeaders } from './words.js';

const DELIMITERS = [',', '\t', ';', '|'];
const SNIFFED_CHARACTERS = 2000;
// A pasted list may be one line, so lines alone don't bound the work.
const MAX_AT_SIGNS = 10 * MAX_ROWS;

export const UNCLOSED_QUOTE: Problem = {
  message: 'A quote opens here and is not closed, so the rows below are read as one cell.',
  fix: 'Close the quote (") on its line, or delete it.',
};

export interface Line {
  readonly line: number;
  readonly text: string;
}

interface SplitText extends ReturnType<typeof parseDelimited> {
  readonly text: string;
  readonly lines: readonly Line[];
  readonly delimiter: string;
}

/** Splits text by the delimiter that it declares, or seems to use. */
export function splitText(whole: string): SplitText {
  // Excel's first line that names the separator.
  const [hint = '', declared] = /^"?sep=([,;\t|])"?[,;\t ]*(?=\n)/i.exec(whole) ?? [];
  const text = withSpacedBullets(whole.slice(hint.length));
  const lines = linesOf(text);
  const delimiter = declared ?? sniffDelimiter(lines);
  return { text, lines, delimiter, ...parseDelimited(text, delimiter) };
}

/** The lines that are not blank. */
export function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (const [index, content] of text.split('\n').entries()) {
    if (content.trim() !== '') lines.push({ line: index + 1, text: content.trim() });
    if (lines.length > MAX_ROWS + HEADER_ROWS) throw overLimit('rows');
  }
  return lines;
}

/** The delimiter that uncovers the most known headers, then addresses, then splits the most lines. */
export function sniffDelimiter(lines: readonly Line[]): string {
  const head = lines.slice(0, HEADER_ROWS).map(({ text }) => text.slice(0, SNIFFED_CHARACTERS));
  const scores = DELIMITERS.map((delimiter) => {
    const split = head.map((text) => text.split(delimiter)).filter((cells) => cells.length > 1);
    const headers = Math.max(0, ...split.map(countKnownHeaders));
    const addresses = split.filter((cells) => cells.some(addressIn)).length;
    return { delimiter, headers: headers > 1 ? headers : 0, addresses, lines: split.length };
  });
  scores.sort((a, b) => b.headers - a.headers || b.addresses - a.addresses || b.lines - a.lines);
  return scores[0]?.delimiter ?? ',';
}

/** `unclosedAt` is the line of a row whose quote is still open at the end of the file. */
export function parseDelimited(text: string, by: string): { rows: Row[]; unclosedAt?: number } {
  if (occurrences(text, by) > MAX_CELLS) throw overLimit('cells');
  if (occurrences(text, '@') + occurrences(text, '＠') > MAX_AT_SIGNS) throw overLimit('rows');
  // Loaded here, so that a config with no course doesn't wait for it.
  const { CsvError, parse }: typeof Csv = createRequire(__filename)('csv-parse/sync');
  const rows: Row[] = [];
  let lastLine = 0;
  try {
    parse(text, {
      delimiter: by,
      record_delimiter: '\n',
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      on_record: (record: string[], { lines }) => {
        lastLine = lines;
        const line = lines - record.reduce((sum, cell) => sum + occurrences(cell, '\n'), 0);
        const cells = record.map((cell) => cell.trim());
        if (cells.some(Boolean)) rows.push({ line, cells });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const next = linesOf(text).find(({ line }) => line > lastLine);
    return { rows, unclosedAt: next?.line ?? lastLine };
  }
  return { rows };
}

function occurrences(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at !== -1; at = text.indexOf(character, at + 1)) count++;
  return count;
}
