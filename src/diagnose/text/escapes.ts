/**
 * Stand-ins for line breaks. They record how likely it is that wrapping made the break, which
 * can no longer be measured once escapes are undone. They are Unicode noncharacters, so no real
 * text has them.
 */
export const MARK = {
  /** The line stopped short. */
  short: '\ufdd0',
  /** The line is the longest of its neighbours. */
  longest: '\ufdd1',
  /** The line is the longest, and a neighbour is exactly as long. */
  cut: '\ufdd2',
  /** Follows a break, where the next line's prefix said that it was only a warning or less. */
  minor: '\ufdd3',
} as const;

/** Any mark, for use inside a character class. */
export const MARKS = '\\ufdd0-\\ufdd3';
const ANY_MARK = new RegExp(`[${MARKS}]`, 'g');
const FIRST_MARKS = new RegExp(`[${MARKS}]${MARK.minor}?`);

// Wrapping can fall between any two characters of an escape.
const CUT = `[${MARKS}]{0,2}`;
const HEX = `(?:${CUT}[0-9a-fA-F])`;

const COLOUR = new RegExp(
  String.raw`(?:[\x1b␛\ufffd]|\^\[|#033|\\{1,16}(?:u001[bB]|x1[bB]|033|e))${CUT}\[[0-9;?${MARKS}]{0,40}[A-Za-z]` +
    String.raw`|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)` +
    // Pasting often drops the escape character and leaves the rest.
    String.raw`|\[\d{1,2}(?:;\d{1,3}){0,8}m`,
  'g',
);
const ESCAPE = new RegExp(
  String.raw`\\${CUT}(?:u${HEX}{4}|x${HEX}{2}|033|[nrt\\"'/_*<>@.[\]-])` +
    `|&(?:${CUT}[#a-zA-Z0-9]){2,8}${CUT};` +
    `|(?:%${HEX}{2}){1,64}`,
  'g',
);
// A link that still holds an escaped line break waits, so that its lines can be measured first.
const LINK = /\[([^[\]\n\\]{0,254})\]\((?:mailto|https?):[^()[\]\s\\]{0,500}\)/g;
const TAGS = /(?:<\/?(?:a|b|i|em|strong|span|code|font)(?: [^<>]{0,300})?>){1,20}/g;
const WORD_BREAK_TAG = /<wbr ?\/?>/g;
const LINE_TAG = /<br ?\/?>/g;
const FORM_ENCODED = /[a-z]\+[a-z]{2,12}\+[a-z]{2,12}\+[a-z]|%(?:3A|2C)\+/i;

const utf8 = new TextDecoder();
const KNOWN = new Map([
  ['\\n', '\n'],
  ['\\r', '\r'],
  ['\\t', '\t'],
  ['\\033', '\x1b'],
  ['&amp;', '&'],
  ['&lt;', '<'],
  ['&gt;', '>'],
  ['&quot;', '"'],
  ['&apos;', "'"],
  ['&nbsp;', ' '],
  ['&commat;', '@'],
]);

export function stripColours(text: string): string {
  return text.replace(COLOUR, marksIn);
}

/** Undoes one layer of JSON, Python, HTML, URL and Markdown escaping. */
export function unescapeOnce(text: string): string {
  const spaced = FORM_ENCODED.test(text) ? text.replace(/\+(?![\w.-]{1,64}@)/g, ' ') : text;
  // With no quote and no second escape, \n is likelier a stray backslash than a line break.
  const mayBeString = /["']/.test(text) || text.indexOf('\\') !== text.lastIndexOf('\\');
  return spaced
    .replace(WORD_BREAK_TAG, '')
    .replace(LINK, (link, label: string, at: number, all: string) =>
      endsInName(all, at) || startsInName(all, at + link.length) ? link : label,
    )
    .replace(TAGS, (tags, at: number, all: string) =>
      endsInName(all, at) && startsInName(all, at + tags.length) ? tags : '',
    )
    .replace(LINE_TAG, '\n')
    .replace(ESCAPE, (escape, at: number, all: string) => {
      if (escape === '\\n' ? !mayBeString : splitsWord(escape, all, at)) return escape;
      if (escape.length === 2) return KNOWN.get(escape) ?? escape.charAt(1);
      const plain = decode(escape.replace(ANY_MARK, ''));
      // No program escapes a letter or a digit, so this was never an escape.
      return /[a-z0-9]/i.test(plain) && !/^\\\W*[nrt]$/.test(escape)
        ? escape
        : plain + marksIn(escape);
    });
}

/** Whether \r or \t is a backslash inside a word, as in `acme\train`. */
function splitsWord(escape: string, text: string, at: number): boolean {
  const isInWord = /(?<!\\)\S$/.test(text.slice(Math.max(0, at - 2), at));
  return /^\\[rt]$/.test(escape) && isInWord && /[a-z_.@-]/.test(text.charAt(at + 2));
}

// Markup in the middle of a name stays, because removing it would make another name.
function endsInName(text: string, at: number): boolean {
  return /(?<!\\)[\w.@-]$/.test(text.slice(Math.max(0, at - 2), at));
}

function startsInName(text: string, at: number): boolean {
  return /^[._@-]*[a-z0-9]/i.test(text.slice(at, at + 4));
}

function marksIn(text: string): string {
  return text.match(FIRST_MARKS)?.[0] ?? '';
}

function decode(escape: string): string {
  const known = KNOWN.get(escape);
  if (known !== undefined) return known;
  if (escape.startsWith('%'))
    return utf8.decode(Uint8Array.from(escape.slice(1).split('%'), (hex) => parseInt(hex, 16)));
  if (escape.startsWith('&#')) return character(Number(escape.slice(2, -1).replace(/^x/i, '0x')));
  if (escape.startsWith('&')) return escape;
  return escape.length === 2 ? escape.charAt(1) : character(parseInt(escape.slice(2), 16));
}

function character(code: number): string {
  return Number.isInteger(code) && code <= 0x10ffff ? String.fromCodePoint(code) : ' ';
}
