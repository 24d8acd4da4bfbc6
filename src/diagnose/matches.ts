import type { Cause } from './advice/causes.js';
import {
  failedOtherwise,
  isAnnounced,
  isTentative,
  madeProgress,
  wentOn,
} from './context/outcome.js';
import type { Records, Span } from './context/records.js';
import { isSpokenBy } from './context/speaker.js';
import { memberEndingAt } from './names.js';
import { SIGNS } from './signs/all.js';
import { type Sign, STRENGTHS } from './signs/sign.js';
import type { FlatText } from './text/flat.js';

interface Found extends Span {
  readonly cause: Cause;
  readonly sign: Sign;
  readonly groups: Partial<Record<string, string>>;
}

export interface Match extends Found {
  /** The run got past it, so it is not the error that ended the run. */
  readonly isPassed: boolean;
  /** It may still be the reason for a vaguer error that follows. */
  readonly mayExplain: boolean;
}

/** Causes that a second try often gets past. */
export const TRANSIENT: readonly Cause[] = ['rate-limited', 'service-error', 'cannot-connect'];

const MATCHES_KEPT = 6;
/** TensorFlow's start-up warning quotes the metadata server's reply, which is no storage error. */
const TOKEN_ATTEMPT = /retrievingtokenfromgcefailedwith"[^"]*$/;
/** A traceback shows the code around each call, with the messages of errors that were not raised. */
const SOURCE_LINE = /^(?:(?:-*> ?)?\d{1,5} (?:raise |f?["']|(?:el)?if |\w+ = )|raise )[^:]*$/;
const REPLY =
  /(?:["']message["']:["']|<message>|(?:httperror|googleapi:error)403:|exception:403|403[a-z]{3,6}https?:\/\/[^:]{1,600}:)([a-z][^"<.]{11,150})/;
const ABOUT_ACCESS = /forbidden|denied|permission|access|authori[sz]|caller|doesnothave|@|403/;

export function rank({ sign }: Found): number {
  return STRENGTHS.indexOf(sign.strength ?? 'stated');
}

export function isAtLeast(strength: (typeof STRENGTHS)[number], match: Found): boolean {
  return rank(match) >= STRENGTHS.indexOf(strength);
}

/** The last few places where each sign shows, last first. */
export function findMatches(records: Records, endsLog: boolean): Match[] {
  const matches: Match[] = [];
  for (const cause of Object.keys(SIGNS) as (keyof typeof SIGNS)[]) {
    for (const sign of SIGNS[cause]) {
      const all = [...records.text.letters.matchAll(sign.pattern)];
      let kept = 0;
      for (const { index: start, 0: words, groups = {} } of all.reverse()) {
        const found = { cause, sign, start, end: start + words.length, groups };
        const match = fits(found, records) ? withOutcome(found, records, endsLog) : undefined;
        if (!match || (match.isPassed && !match.mayExplain)) continue;
        matches.push(match);
        if (++kept === MATCHES_KEPT) break;
      }
    }
  }
  // A warning counts only if there is no error, and a bare failure only if there is nothing else.
  const weight = (match: Match): number => Math.min(rank(match), STRENGTHS.indexOf('step'));
  return matches.sort((a, b) => weight(b) - weight(a) || b.start - a.start);
}

function fits(match: Found, records: Records): boolean {
  const { text } = records;
  const { cause, sign, start, end, groups } = match;
  if (cutsNumber(match, text) || (sign.wholeWords && !text.areWholeWords(start, end))) return false;
  if (sign.needs && records.breakBetween(start + 1, end - 1) && !isAtLeast('decisive', match))
    return false;
  if (sign.needs && !isSpokenBy(sign.needs, match, records)) return false;
  if (sign.isProse && !isOneSentence(match, records)) return false;
  if (SOURCE_LINE.test(text.spaced(records.lineOf(match).start, start + 1))) return false;
  if (sign.needs === 'storage' && TOKEN_ATTEMPT.test(text.before(start, 300))) return false;
  if (cause === 'missing-permission' && sign.strength === 'status') {
    // A 403 that gives a reason we don't know is no ground for a grant.
    const rest = text.letters.slice(Math.max(0, start - 20), records.recordOf(match).end);
    const reply = REPLY.exec(rest)?.[1];
    return reply === undefined || ABOUT_ACCESS.test(reply);
  }
  const { afterAddress } = groups;
  return afterAddress === undefined || memberEndingAt(text, end - afterAddress.length) !== null;
}

/** Whether the words belong together, and are not the end of one line and the start of the next. */
function isOneSentence(match: Found, records: Records): boolean {
  const { text } = records;
  const end = match.end + (match.groups.path?.length ?? 0);
  if (text.hasSpaceBetween(match.end, end)) return false;
  return (
    isAnnounced(match, records) || !text.spansLines(match.start, end + Number(end > match.end))
  );
}

/** Whether what looks like a status is part of a longer number, a time or a path. */
function cutsNumber({ start, end }: Span, text: FlatText): boolean {
  return (
    (!text.hasGapBefore(start) && /^[\w/.-]\d/.test(text.slice(start - 1, start + 1))) ||
    /^\d(?:\.?\d|ms)/.test(text.wordAt(end - 1, 3))
  );
}

function withOutcome(found: Found, records: Records, endsLog: boolean): Match {
  const end = records.text.letters.length;
  const isTransient = TRANSIENT.includes(found.cause) || found.sign.strength === 'failure';
  const isWarning = found.sign.strength === 'warning';
  const isRemark = found.sign.isProse && !isAnnounced(found, records);
  if (!isWarning && !isRemark && !isTentative(found, records)) {
    const isPassed =
      isTransient &&
      endsLog &&
      failedOtherwise(found, records) &&
      madeProgress(found, end, records);
    return { ...found, isPassed, mayExplain: !isPassed };
  }
  // A healthy job also reports that it found no checkpoint to resume from.
  const isRoutine = found.cause === 'object-not-found' && isFreshStart(found, records);
  const isPassed = isRoutine || !endsLog || wentOn(found, records);
  const isLasting = !isRoutine && !isWarning && !isTransient && endsLog;
  return {
    ...found,
    isPassed,
    mayExplain: !isPassed || (isLasting && !madeProgress(found, end, records)),
  };
}

function isFreshStart(message: Span, records: Records): boolean {
  const { start, end } = records.lineOf(message);
  const line = records.text.letters.slice(start, end);
  const isAboutResuming = /checkpoint|scratch/.test(line) || isTentative(message, records);
  return isAboutResuming && !/error|exception|fail/.test(line);
}
