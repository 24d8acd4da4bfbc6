// Whether a message ended the run, or the run got past it.
import { LOW_LEVEL } from '../text/lines.js';
import type { Records, Span } from './records.js';

/** A warning counts only if the text ends this soon after its record. */
const LONGEST_TAIL = 700;
const LONGEST_LEAD = 250;

// These two run on the text in its own case.
const FAILURE =
  /Traceback|[a-z](?:Error|Exception)(?::|Traceback)|ERROR|FATAL|fatal:|Error:|Killed|Segmentation|[EF]\d{4}\d\d:/;
const HIGH_LEVEL = /ERROR|FATAL|level=(?:error|fatal)/;

const TROUBLE = /(?<!\/)(?:error|fail|forbidden|exception|couldnot|unable|cannot|retry)/;
const RETRY =
  /retrying(?![a-z_]*(?:\.py|gcs|filesystem))|will(?:beautomatically|be)?retr(?:y|ied)|tryingagain|(?:attempt|retry|try)#?\d{1,3}(?:of|\/)\d|backingoff|sleeping|fallingback|ignoring|skipping|continuing/g;
const GIVING_UP =
  /outofretries|retryattemptsfailed|retriesexhausted|givingup|non-?retr[iy]able|nomoreretries|finalattempt/g;
const PROGRESS =
  /(?:step|epoch|iteration)[:=]?\d|loss[:=]?\d|succe(?:eded|ssful)|(?:completed?|finished|done)(?!d?with|instatefail|ly)|saved|restored|uploaded|downloaded|loaded|100%/g;
/** A launcher's report that its child failed, which adds no cause of its own. */
const ECHO =
  /exit(?:ed)?(?:with)?(?:code|status)|non-zero|returncode|(?:task|command|job|process)failed|instatefailed|couldnotbetransferred/g;

/** Whether a message is only a warning, or tells of an attempt that will be made again. */
export function isTentative(message: Span, records: Records): boolean {
  const { text } = records;
  const record = records.recordOf(message);
  const line = records.lineOf(message);
  const start = opensRecord(message, record, records) ? record.start : line.start;
  const withNextLine = { start, end: Math.min(record.end, message.end + 400) + 80 };
  if (records.has(GIVING_UP, withNextLine)) return false;
  const lead = text.slice(start, Math.min(message.start, start + LONGEST_LEAD));
  // A launcher logs all that its child prints at one level, exceptions too.
  const isMinor = text.startsMinorLine(line.start) && !text.startsMinorLine(record.start);
  return (
    ((isMinor || LOW_LEVEL.test(lead)) && !HIGH_LEVEL.test(lead)) ||
    records.has(RETRY, withNextLine)
  );
}

const ANNOUNCEMENT = /(?<!\/)(?:error|exception|fail|fatal|notfound:)|^[ef]\d{4}/;

/** Whether a message, or what leads up to it, says that something failed. */
export function isAnnounced(message: Span, records: Records): boolean {
  const record = records.recordOf(message);
  const { start } = opensRecord(message, record, records) ? record : records.lineOf(message);
  return ANNOUNCEMENT.test(records.text.letters.slice(start, message.end));
}

/** Whether a record's first line leads up to a message, and is not a healthy line above it. */
function opensRecord(message: Span, { start }: Span, records: Records): boolean {
  const { end } = records.lineOf({ start, end: start + 1 });
  const isWrapped = records.text.followsFullLine(end);
  return end > message.start || isWrapped || TROUBLE.test(records.text.letters.slice(start, end));
}

/** Whether a later line, up to a point, shows the run at work. */
export function madeProgress(message: Span, until: number, records: Records): boolean {
  const { text } = records;
  const start = records.lineOf(message).end;
  // As a part of a path, "step1" or "saved" says nothing.
  const standsAlone = ({ start: at }: Span): boolean =>
    (text.hasGapBefore(at) && !text.followsFullLine(at)) || /[[(|]/.test(text.charAt(at - 1));
  return records.find(PROGRESS, { start, end: until }).some(standsAlone);
}

/** Whether something else went wrong after a message's record, among the text's last lines. */
export function failedOtherwise(message: Span, records: Records): boolean {
  const end = records.text.letters.length;
  const rest = { start: Math.max(records.recordOf(message).end, end - 4 * LONGEST_TAIL), end };
  return FAILURE.test(records.text.slice(rest.start, end)) && !records.has(ECHO, rest);
}

/** Whether the run went on after a message, or ended for another reason. */
export function wentOn(message: Span, records: Records): boolean {
  const end = records.text.letters.length;
  const rest = { start: records.recordOf(message).end, end };
  const endsSoon = end - rest.start <= (records.has(ECHO, rest) ? 4 : 1) * LONGEST_TAIL;
  return !endsSoon || madeProgress(message, end, records) || failedOtherwise(message, records);
}
