import { MARKS } from './escapes.js';

const LONGEST_PREFIX = 200;
const LAST_PART = new RegExp(`[${MARKS}](?=[^${MARKS}]*$)`);
// Two similar errors in a row also start alike, and their words must stay.
const MESSAGE_WORD =
  /Error|Exception|gs:\/|https?:|\w@[\w-]+\.|storage\.(?:objects|buckets)|"\w+":/;
const UP_TO_LAST_LOG_FIELD =
  /^.*(?:(?:[\]|>#)]|&(?:gt|#62);|[\w\]]:|\s-|\d[:.,-]\d+Z?|\b(?:INFO|WARN|WARNING|ERROR|DEBUG|STDERR|STDOUT|std(?:err|out) [FP]))\s|\]:?$)/;
const PYTHON_LOGGING = /^[A-Z]+:[\w.]+:/;

/** How much of each line repeats the log prefix of the line above. Numbers in it may differ. */
export function repeatedPrefixLengths(lines: readonly string[]): number[] {
  const shared = lines.map((line, i) => {
    const above = lines[i - 1] ?? '';
    const start = sharedStart(line, above);
    return start === '' && i === 1 ? sharedWithQuoted(line, above) : start;
  });
  // Further spaces after the prefix are the message's own indentation.
  const wholeWords = shared.map(
    (start) => start.slice(0, start.lastIndexOf(' ') + 1).trimEnd().length + 1,
  );
  return shared.map((start, i) => {
    if (start.trim() === '') return 0;
    const words = wholeWords[i] ?? 0;
    // Two lines may share a word by chance; three in a row hardly do.
    const isSteady = words === wholeWords[i - 1] || words === wholeWords[i + 1];
    // Two cut words may end alike, as "failed:" and "denied:" do.
    if (!isSteady && /^[a-z]{1,3}: /.test(start)) return 0;
    const fields =
      (PYTHON_LOGGING.exec(start) ?? UP_TO_LAST_LOG_FIELD.exec(start))?.[0].length ?? 0;
    const endsInLoggerName = fields > 0 && /^[\w.-]{5,} $/.test(start.slice(fields, words));
    return endsInLoggerName || (isSteady && words > fields + 2) ? words : fields;
  });
}

/** In a log quoted inside a record, the first line's prefix comes after the opening quote. */
function sharedWithQuoted(line: string, above: string): string {
  const record = above.slice(above.search(LAST_PART) + 1).slice(0, 2 * LONGEST_PREFIX);
  return [...record.matchAll(/["']/g)]
    .map(({ index }) => sharedStart(line, record.slice(index + 1)))
    .reduce((longest, start) => (start.length > longest.length ? start : longest), '');
}

function sharedStart(line: string, above: string): string {
  const limit = Math.min(line.length, LONGEST_PREFIX);
  let here = 0;
  for (let there = 0; here < limit;) {
    if (isDigit(line, here) && isDigit(above, there)) {
      while (here < limit && isDigit(line, here)) here++;
      while (isDigit(above, there)) there++;
    } else if (line.charCodeAt(here) === above.charCodeAt(there)) {
      here++;
      there++;
    } else break;
  }
  const start = line.slice(0, here);
  const word = here < 3 ? -1 : start.search(MESSAGE_WORD);
  return word < 0 ? start : start.slice(0, start.lastIndexOf(' ', word) + 1);
}

function isDigit(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return code >= 0x30 && code <= 0x39;
}
