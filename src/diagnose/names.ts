import { isEmail, memberOfAddress } from '../model/access/email.js';
import type { FlatText } from './text/flat.js';

export interface BucketPath {
  /** Null where a placeholder, a mask or anything else that is not a valid name stands. */
  readonly bucket: string | null;
  readonly object: string | null;
  /** `unfilled` was meant to be replaced. `generic` may also be how a report hides the real name. */
  readonly placeholder?: 'unfilled' | 'generic';
}

const SHORTEST_BUCKET = 3;
const LONGEST_BUCKET = 222;
const LONGEST_OBJECT = 1024;
const LONGEST_LOCAL_PART = 64;

// Looser than the rules for a new bucket: Google's own buckets have "google" in their names.
const BUCKET = /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/;
/** Punctuation that closes a phrase. It ends a name only at the end of a word. */
const CLOSERS = /^[)\]}>"'`,;:.!\\]*$/;
/** The quote that opens a name, or opens the URL or path that holds the name. */
const OPENING_QUOTE = /(["'`]|\*\*)(?:(?:gs:\/|https?:\/|[\w.-]*)\/[^"'`*]*)?$/;
/** The end of a JSON string or of an XML element, in text that has no spaces. */
const ENDS_VALUE = /^[)\].']{0,3}(?:["'],["']\w+["']:|["'][}\]]+,["'{]|<\/\w{3,}>(?:<|["'.,)]*$))/;
/** What people put in place of all or part of a name. In "xxxl", a model's size, it is no mask. */
const MASK = /x{3}(?!x*l)|_{3}|redacted|\.\./i;
/** All that may come before an address in its word: opening punctuation, and labels. */
const ADDRESS_LEAD =
  /^(?:[[({<"'`]|[bu]["']|(?:[\w.]*(?:error|exception)|forbidden|denied|40\d|user|group|serviceaccount|deleted|principal|-*member|message|desc|details|email|account)[:=(,])*$/;
/** The start of a JSON string or of an XML element. */
const OPENS_VALUE = /(?:["']\w+["']:["']|<(?:details|message)>)\[?$/;
const UNFILLED =
  /^(?:[\w.-]{0,40}(?:\$\{?|\{\{?)[a-z_]|\$\(\w+\)|[<[]?(?:your|insert|replace)[\w-]{0,20}bucket|<your)/i;
const GENERIC = /^(?:<[\w-]{3,40}>|\[[A-Z_-]{3,40}\]|[A-Z_-]{0,30}BUCKET|None\/)/;
const OBJECT_CHARACTER = /[\p{L}\p{N}._/@+=~%-]/u;
const FOLLOWING_PHRASE =
  /^(?:bucketdoesnot|containingobj|exceeded|exceeds|doesnot|notfound|wasnotfound|isnotempty|issubject|isunder|matchedno|permission'|when(?:read|init|upload))/;
const FOLLOWING_WORD =
  /^(?:a|an|and|as|at|because|bucket|but|due|error|failed|for|from|has|in|is|not|on|or|the|to|using|was|when|while|with)[:,]?$/;
const NOT_A_NAME = /^(?:the|this|that|bucket|name|none|null|nil|project|object)$/;
const PRECEDING_WORD = /^(?:account|user|group|principal|caller|as|for|forbidden|denied|-+)$/;

export const UNREADABLE: BucketPath = { bucket: null, object: null };

/** Reads `bucket/path` from here on. Returns null for a word of prose, or one too short to be a name. */
export function readPlace(text: FlatText, start: number): BucketPath | null {
  const placeholder = placeholderAt(text, start);
  if (placeholder !== undefined) return { bucket: null, object: null, placeholder };
  let end = start;
  while (end - start <= LONGEST_BUCKET && /[a-z0-9._-]/.test(text.charAt(end))) {
    if (end > start && text.hasGapBefore(end) && !bucketContinues(text, start, end)) break;
    end++;
  }
  const bucket = text.slice(start, end).replace(/\.$|\.storage\.googleapis\.com$/, '');
  const isWhole = endsName(text, start, end);
  if (isWhole && (bucket.length < SHORTEST_BUCKET || NOT_A_NAME.test(bucket))) return null;
  if (!isWhole || !BUCKET.test(bucket) || MASK.test(bucket)) return UNREADABLE;
  const hasPath = text.charAt(end) === '/' && (!text.hasGapBefore(end) || text.mayBeCut(end));
  return { bucket, object: hasPath ? readObject(text, end + 1) : null };
}

function placeholderAt(text: FlatText, start: number): BucketPath['placeholder'] {
  const isMarked = /[<[${]/.test(text.charAt(start));
  const word = isMarked ? text.slice(start, start + 60) : text.tokenAt(start, 60);
  if (/^[^/]*(?:redacted|hidden|masked|removed|xxx(?!x*l))/i.test(word)) return undefined;
  if (UNFILLED.test(word)) return 'unfilled';
  return GENERIC.test(word) ? 'generic' : undefined;
}

/** Whether a real delimiter follows a name. After anything else, the name is part of a longer token. */
function endsName(text: FlatText, start: number, end: number): boolean {
  const rest = text.wordAt(end, LONGEST_BUCKET);
  if (text.hasGapBefore(end))
    return !(text.mayBeCut(end) && /^(?:[*…]{1,9}|[&+])\w|^\*{3}/.test(rest));
  if (rest.startsWith('/') || CLOSERS.test(rest) || ENDS_VALUE.test(text.after(end, 40)))
    return true;
  return wordsBefore(text, start).some((lead) => {
    const quote = OPENING_QUOTE.exec(lead)?.[1];
    const isInUrl = /https?:\/\/|\bb\//.test(lead) && !lead.includes('gs://');
    return (
      (quote !== undefined && rest.startsWith(quote) && !/\w/.test(rest.charAt(quote.length))) ||
      (isInUrl && /^[?&]\w+=/.test(text.after(end, 40))) ||
      (/=(?:gs:\/\/.*)?$/.test(lead) && /^[,;&]\w+=/.test(text.after(end, 40)))
    );
  });
}

/** The start of the word around a point: as it stands, and with what wrapping may have cut off. */
function wordsBefore(text: FlatText, at: number): string[] {
  return [
    text.wordBefore(at, LONGEST_OBJECT),
    text.wordBefore(at, LONGEST_OBJECT, (gap) => text.mayBeCut(gap)),
  ];
}

function bucketContinues(text: FlatText, start: number, at: number): boolean {
  const last = text.charAt(at - 1);
  // No name ends in these, and many wrappers break after a hyphen.
  if (last === '-' || last === '_') return true;
  if (!text.mayBeCut(at) || FOLLOWING_PHRASE.test(text.after(at, 20))) return false;
  // gcsfs ends one line with the bucket and starts the next with the caller's address.
  if (startsAddress(text, at)) return false;
  const word = text.wordAt(at, LONGEST_BUCKET);
  // Go programs write "for bucket NAME: reason".
  const isLabelled = text.before(start, 6) === 'bucket';
  if (isLabelled && /^(?!error|failed)[a-z0-9_-]+:$/.test(word)) return true;
  const rest = text.after(at + word.length, 20);
  if (FOLLOWING_PHRASE.test(rest)) return true;
  if (text.startsLine(at + word.length) && startsAddress(text, at + word.length)) return true;
  if (FOLLOWING_WORD.test(word) && !text.mayBeCut(at + word.length)) return false;
  if (last === '.') return /^[a-z0-9._-]*(?:\/|\.$|\.?["'])|^(?:com|org|net|io)\b/.test(word);
  return (
    text.followsFullLine(at) || rest === '' || /^[a-z0-9_-]*(?:[/?"'\],_-]|\.(?!\w))/.test(word)
  );
}

function startsAddress(text: FlatText, at: number): boolean {
  return /^[\w.+'-]+@/.test(text.tokenAt(at, LONGEST_LOCAL_PART + 1));
}

export function readObject(text: FlatText, start: number): string | null {
  let end = start;
  for (; end - start < LONGEST_OBJECT; end++) {
    if (text.hasGapBefore(end) && !objectContinues(text, end)) break;
    const isInAddress = text.charAt(end) === "'" && /^'[\w.+-]+@/.test(text.after(end, 64));
    if (!isInAddress && !OBJECT_CHARACTER.test(text.charAt(end))) break;
  }
  const path = text.slice(start, end).replace(/\.{1,3}$/, '');
  // Before a wildcard or a mask, only the folders are known.
  return (endsName(text, start, end) ? path : path.slice(0, path.lastIndexOf('/') + 1)) || null;
}

function objectContinues(text: FlatText, at: number): boolean {
  if (text.charAt(at - 1) === '-') return text.startsLine(at);
  if (!text.mayBeCut(at) || FOLLOWING_PHRASE.test(text.after(at, 20))) return false;
  const word = text.wordAt(at, 80);
  if (text.followsFullLine(at)) return !FOLLOWING_WORD.test(word);
  return /^[a-z0-9._-]*(?:\/|["'.]\W*$)/.test(word);
}

/** The IAM member whose address ends here, give or take closing quotes and brackets. */
export function memberEndingAt(text: FlatText, at: number): string | null {
  const tail = /@([a-z0-9.-]{3,200})([\])>"'`*]{0,4})$/.exec(text.before(at, 210));
  if (tail === null) return null;
  const sign = at - tail[0].length;
  const start = startOfLocalPart(text, sign);
  const address = `${text.letters.slice(start, sign)}@${tail[1]}`;
  const isWhole =
    opensAddress(text, start, tail[2] ?? '') &&
    !MASK.test(address) &&
    !mayBeTwoWords(text, start, sign);
  return isWhole && isEmail(address) ? memberOfAddress(address) : null;
}

/** After anything else, this is only the end of a masked or stranger name. */
function opensAddress(text: FlatText, start: number, closers: string): boolean {
  const lead = text.before(start, 12);
  if (text.charAt(start) === '-') return false;
  if (start === 0) return true;
  if (text.hasGapBefore(start))
    return !(text.mayBeCut(start) && /[*\x7f#]$/.test(lead) && !closers.includes('*'));
  if (lead.endsWith('*')) {
    const stars = /\*+$/.exec(lead)?.[0] ?? '';
    return closers.includes(stars) && /^\*+$/.test(text.wordBefore(start, 12));
  }
  return (
    OPENS_VALUE.test(text.before(start, 40)) ||
    wordsBefore(text, start).some((word) => ADDRESS_LEAD.test(word))
  );
}

/** Whether the last word of a long line, which no message leads up to, has been joined to an address. */
function mayBeTwoWords(text: FlatText, start: number, sign: number): boolean {
  if (start === 0 || !text.hasGapBefore(start)) return false;
  if (/[:,]/.test(text.charAt(start - 1)) || followsWholeWord(text, start)) return false;
  for (let at = start + 1; at < sign; at++)
    if (text.hasGapBefore(at) && !text.followsFullLine(at) && text.charAt(at - 1) !== '-')
      return true;
  return false;
}

function startOfLocalPart(text: FlatText, sign: number): number {
  let start = sign;
  const breaks: number[] = [];
  while (sign - start <= LONGEST_LOCAL_PART && isLocalCharacter(text, start - 1)) {
    if (start < sign && text.hasGapBefore(start)) {
      const followsHyphen = /[a-z0-9]-$/.test(text.before(start, 2));
      if (!followsHyphen && (!text.mayBeCut(start) || followsWholeWord(text, start))) return start;
      breaks.push(start);
    }
    start--;
  }
  // The piece before the break belongs to a path or a long token, not to the address.
  const isJoined = !text.hasGapBefore(start) || text.mayBeCut(start);
  const isForeign = isJoined && /(?:[\w/%.@-]|[?&]\w+=)$/.test(text.before(start, 40));
  if (!isForeign) return start;
  return breaks.find((at) => !text.followsFullLine(at)) ?? breaks[0] ?? start;
}

function isLocalCharacter(text: FlatText, at: number): boolean {
  if (text.charAt(at) !== "'") return /[\w.+-]/.test(text.charAt(at));
  // O'Brien has one; in b'…' and u'…' it opens a Python string.
  const isPythonPrefix = /[bu]/.test(text.charAt(at - 1)) && text.startsWord(at - 1);
  const followsLetter = /[a-z]/i.test(text.charAt(at - 1));
  return followsLetter && (!text.hasGapBefore(at) || text.followsFullLine(at)) && !isPythonPrefix;
}

function followsWholeWord(text: FlatText, at: number): boolean {
  let start = at - 1;
  while (at - start < 12 && !text.hasGapBefore(start) && /\w/.test(text.charAt(start - 1))) start--;
  const word = text.letters.slice(start, at);
  if (/^40\d$/.test(word)) return !/[\w-]/.test(gluedBefore(text, start));
  return PRECEDING_WORD.test(word) && !/[\w.-]/.test(gluedBefore(text, start));
}

/** The character that a word hangs on, if nothing but wrapping may part them. */
function gluedBefore(text: FlatText, at: number): string {
  if (!text.hasGapBefore(at)) return text.charAt(at - 1);
  return text.mayBeCut(at) && /[\d-]/.test(text.charAt(at - 1)) ? text.charAt(at - 1) : '';
}
