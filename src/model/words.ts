import { distance } from 'fastest-levenshtein';

const LONGEST_COMPARED = 100;

/** Starts of words that undo each other. The empty one stands for the word without the other. */
const OPPOSITES = [
  ['in', 'ex'],
  ['im', 'ex'],
  ['min', 'max'],
  ['en', 'dis'],
  ['', 'un'],
  ['', 'no'],
  ['', 'non'],
] as const;

function areOpposites(a: string, b: string): boolean {
  const starts = (x: string, y: string): boolean =>
    OPPOSITES.some(
      ([one, other]) =>
        x.startsWith(one) && y.startsWith(other + x.slice(one.length, one.length + 3)),
    );
  return starts(a, b) || starts(b, a);
}

/** Two letters that have changed places are one slip. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2) return edits;
  const at = [...a].findIndex((letter, i) => letter !== b[i]);
  return a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b ? 1 : 2;
}

/** The candidate that the text is most likely a misspelling of, if any is within `maxEdits`. */
export function nearest(
  text: string,
  candidates: Iterable<string>,
  maxEdits = Math.round(Math.min(text.length, LONGEST_COMPARED) / 4.2),
): string | undefined {
  const plain = (word: string): string =>
    word.slice(0, LONGEST_COMPARED).toLowerCase().replace(/[_ -]/g, '');
  let best: string | undefined;
  let fewest = maxEdits + 1;
  for (const candidate of candidates) {
    const [typed, meant] = [plain(text), plain(candidate)];
    const edits = editsBetween(typed, meant);
    if (edits < fewest && !areOpposites(typed, meant)) [best, fewest] = [candidate, edits];
  }
  return best;
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ',')} ${number === 1 ? noun : plural}`;
}

/** "a, b, c and 12 more" */
export function someOf(items: readonly string[], most = 5): string {
  const rest = items.length - most;
  return rest > 0 ? `${items.slice(0, most).join(', ')} and ${rest} more` : items.join(', ');
}

export function duration(seconds: number): string {
  return seconds < 90
    ? count(Math.ceil(seconds), 'second')
    : count(Math.round(seconds / 60), 'minute');
}

const SECONDS_IN = { day: 86_400, hour: 3600, minute: 60, second: 1 };

/** Returns a period that is given in days, in the largest unit that measures it exactly. */
export function exactPeriod(days: number): string {
  const seconds = Math.round(days * SECONDS_IN.day);
  const [unit, size] = Object.entries(SECONDS_IN).find(([, each]) => seconds % each === 0) ?? [
    'second',
    1,
  ];
  return count(seconds / size, unit);
}

/** A longer cell, such as a principal:// identifier, pushes only its own row along. */
const WIDEST_COLUMN = 72;

/** Rows with their columns lined up. */
export function table(rows: readonly (readonly string[])[], indent = ''): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach(
      (cell, i) =>
        (widths[i] = Math.max(widths[i] ?? 0, cell.length > WIDEST_COLUMN ? 0 : cell.length)),
    );
  return rows.map((row) =>
    `${indent}${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  ')}`.trimEnd(),
  );
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** Undefined unless the text is a word that people use for on or off. */
export function asSwitch(text: string): boolean | undefined {
  return /^(true|yes|on|false|no|off)$/i.test(text) ? /^(true|yes|on)$/i.test(text) : undefined;
}
