import { MARK, MARKS, stripColours, unescapeOnce } from './escapes.js';
import { markLines } from './lines.js';

const SPACE = 1;
const BREAK = 2;
const FULL = 4;
const CUT = 8;
const MINOR = 16;
const DEEPEST_ESCAPING = 6;
/** How much of a long line is quoted on each side of a phrase. */
const QUOTE_MARGIN = 130;

const INVISIBLE = /[\p{Cc}\xad\u200b-\u200f\u202a-\u202e\ufeff]/gu;
/** Other spaces, and the characters that draw boxes. */
const BLANK = /[\t\xa0\u2000-\u200a\u2500-\u259f]/g;
const ANY_GAP = new RegExp(`[ ${MARKS}]`);
const GAP_OF_MARK: Partial<Record<string, number>> = {
  [MARK.short]: BREAK,
  [MARK.longest]: BREAK | FULL,
  [MARK.cut]: BREAK | FULL | CUT,
};

/**
 * Text with all white space taken out, so a phrase reads the same however it was wrapped.
 * The gaps are kept aside, because they tell where a name begins and ends.
 */
export class FlatText {
  /** Lower-case ASCII, for patterns. */
  readonly letters: string;
  private readonly written: string;
  private readonly gaps: Uint8Array;

  constructor(raw: string) {
    const text = plainCharacters(unwrapLayers(raw));
    const words = text.split(ANY_GAP);
    this.written = words.join('');
    this.letters = this.written.replace(/[^!-~]/g, '\x7f').toLowerCase();
    this.gaps = new Uint8Array(this.written.length + 1);
    let at = 0;
    words.forEach((word, gapsBefore) => {
      at += word.length;
      const character = text.charAt(at + gapsBefore);
      // A second break in a row is an empty line, which no word spans.
      const gap = this.startsLine(at) ? SPACE : (GAP_OF_MARK[character] ?? SPACE);
      this.gaps[at] = (this.gaps[at] ?? 0) | (character === MARK.minor ? MINOR : gap);
    });
    this.gaps[at] = SPACE;
  }

  /** A short stretch in its original case. */
  slice(start: number, end: number): string {
    return this.written.slice(Math.max(0, start), end);
  }

  /** A phrase with the rest of its line, or as many whole words of that as are worth reading. */
  quote(start: number, end: number): string {
    const endsLine = (at: number): boolean => this.startsLine(at) && !this.followsFullLine(at);
    const edge = (from: number, step: number): number => {
      let last = from;
      for (let at = from; Math.abs(at - from) <= QUOTE_MARGIN; at += step) {
        if (at === 0 || at === this.written.length || endsLine(at)) return at;
        if (this.hasGapBefore(at)) last = at;
      }
      return last;
    };
    return this.spaced(edge(start, -1), edge(end, 1)).replace(/\p{Cf}/gu, '');
  }

  /** A short stretch as one line, with a space for each gap between words. */
  spaced(start: number, end: number): string {
    let words = this.charAt(start);
    for (let at = start + 1; at < end; at++) {
      const isCut = this.mayBeCut(at) && this.followsFullLine(at);
      words += (this.hasGapBefore(at) && !isCut ? ' ' : '') + this.charAt(at);
    }
    return words;
  }

  charAt(at: number): string {
    return this.written.charAt(at);
  }

  before(at: number, count: number): string {
    return this.letters.slice(Math.max(0, at - count), at);
  }

  after(at: number, count: number): string {
    return this.letters.slice(at, at + count);
  }

  hasGapBefore(at: number): boolean {
    return this.gaps[at] !== 0;
  }

  /** Whether a space, which wrapping can't have made, lies inside a stretch. */
  hasSpaceBetween(start: number, end: number): boolean {
    return this.gaps.subarray(start + 1, end).includes(SPACE);
  }

  startsWord(at: number): boolean {
    return this.hasGapBefore(at) || !/[a-z0-9]/.test(this.letters.charAt(at - 1));
  }

  areWholeWords(start: number, end: number): boolean {
    const opens = this.hasGapBefore(start) || !/[\w/$-]/.test(this.charAt(start - 1));
    return opens && (this.hasGapBefore(end) || !/\w/.test(this.charAt(end)));
  }

  lineStarts(): number[] {
    const starts: number[] = [];
    for (let at = 0; at < this.written.length; at++) if (this.startsLine(at)) starts.push(at);
    return starts;
  }

  startsLine(at: number): boolean {
    return ((this.gaps[at] ?? 0) & BREAK) !== 0;
  }

  /** Whether the line that starts here lost a log prefix whose level was below an error's. */
  startsMinorLine(at: number): boolean {
    return ((this.gaps[at] ?? 0) & MINOR) !== 0;
  }

  /** Whether wrapping may have cut a word in two here. */
  mayBeCut(at: number): boolean {
    return ((this.gaps[at] ?? 0) & (FULL | SPACE)) === FULL;
  }

  /** Whether the line before this point ends at a width that its neighbours share. */
  followsFullLine(at: number): boolean {
    return ((this.gaps[at] ?? 0) & CUT) !== 0;
  }

  /** The characters from here to the next gap that wrapping did not make. */
  tokenAt(start: number, longest: number): string {
    return this.wordAt(start, longest, (at) => this.mayBeCut(at) && this.followsFullLine(at));
  }

  /** The characters from here to the next gap. */
  wordAt(start: number, longest: number, spansGap?: (at: number) => boolean): string {
    let end = start + 1;
    while (end < start + longest && (!this.hasGapBefore(end) || spansGap?.(end))) end++;
    return this.slice(start, end);
  }

  /** The part of a word that comes before this point, in lower case. */
  wordBefore(end: number, longest: number, spansGap?: (at: number) => boolean): string {
    let start = end;
    while (start > Math.max(0, end - longest) && (!this.hasGapBefore(start) || spansGap?.(start)))
      start--;
    return this.letters.slice(start, end);
  }

  /** Whether a stretch runs over a line break that wrapping can't be shown to have made. */
  spansLines(start: number, end: number): boolean {
    return this.gaps.subarray(start + 1, end).some((gap) => (gap & (BREAK | CUT)) === BREAK);
  }
}

function unwrapLayers(raw: string): string {
  let text = markLines(raw);
  for (let depth = 0; depth < DEEPEST_ESCAPING; depth++) {
    const inner = unescapeOnce(text);
    if (inner === text) break;
    text = markLines(inner);
  }
  return stripColours(text);
}

function plainCharacters(text: string): string {
  // Mail and chat programs curl quotes.
  const straight = text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  return straight.replace(BLANK, ' ').replace(INVISIBLE, '');
}
