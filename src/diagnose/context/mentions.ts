import { type BucketPath, readObject, readPlace, UNREADABLE } from '../names.js';
import type { FlatText } from '../text/flat.js';
import { type Claim, copyAround, endRefused } from './copies.js';
import { firstFrom, REACH, type Records, type Span } from './records.js';

const BUCKET_LEAD = new RegExp(
  [
    /(?<request>storage\/v1(?:beta\d)?\/b\/|(?<=[:"'])b\/|(?:copy|rewrite)to\/b\/|binstance\[|projects\/_\/buckets\/)/,
    /(?<download>storage\.(?:googleapis|cloud\.google)\.com(?::443)?\/(?!(?:upload\/|download\/|batch\/)?storage\/v1))/,
    /(?<host>https:\/\/(?=[a-z0-9._-]{3,63}\.storage\.googleapis))/,
    /(?<path>gc?s:\/\/?)/,
    // In Pulumi's `gcp:storage:Bucket (name)`, the name is the resource's.
    /(?<!gcp:storage:)bucket(?:_?name)?(?:["']?[:=]["']?|["'[(])(?!b\/|gs:)|bucketnotempty\(/,
    /bucket(?<=(?:ing|for|gcs|storage|from|to|in|of|get|create|delete)bucket)(?=[a-z0-9._-]{3,63}:(?!\/))/,
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);
const UPLOAD_NAME = /^[a-z0-9._-]{3,222}\/o\?(?:[a-z]{1,30}=[\w-]{0,40}&){0,9}name=/;
const TRAILER =
  /(?:when(?:read|initiat|upload|delet|renam|resum|compos|list|writ|creat)[a-z]{0,30}|(?:ur[li]|file|resource|name|requesting)["']?[:=]?["']?(?:\/(?:upload\/|download\/)?|https?:\/\/[a-z./]{0,30}|\/\/storage\.googleapis\.com\/)?)$/;
const FAILURE =
  /(?<![/_])(?:error|exception|fail|forbidden|denied|cannot|can't|unable|couldnot|notfound|invalid|40[0-9])/;
const COMMAND =
  /(?:gsutil|gcloudstorage)(?:(?!gs:).){2,80}$|(?:curl|wget|\d\d:\d\d--).{0,60}https?:\/\/$/;
const COMMAND_ENDED = /gs:\/\/|completed|traceback/;
/** gsutil and gcloud announce a bucket like this, on the line before its error. */
const ANNOUNCED = /^(?:creating|removing)gs:\/\/[a-z0-9._-]{3,222}\/\.\.\./;

const MENTIONS_TRIED = 4;
/** This many like lines in a row are routine output. */
const RUN = 3;

interface Mention extends Span {
  readonly kind: 'request' | 'path' | 'label';
}

/** The places that a text names, and which of them an error is about. */
export class Mentions {
  private readonly text: FlatText;
  private readonly all: Mention[];
  private readonly routine = new Map<number, boolean>();

  constructor(private readonly records: Records) {
    this.text = records.text;
    this.all = findMentions(this.text);
  }

  /** The bucket named by the error that holds this message, looking no further back than `floor`. */
  placeOf(message: Span, floor: number, claim: Claim): BucketPath | null {
    const found = this.mentionOf(message, floor);
    if (found === undefined) return null;
    const copy = copyAround(found, this.all, this.text);
    const mention = copy ? endRefused(copy, claim, this.text) : found;
    if (mention === undefined) return UNREADABLE;
    const place = readPlace(this.text, mention.end);
    if (place === null) return null;
    // A shell fills in a command's variables.
    const isVariable = /^[^/]*[${]/.test(this.text.wordAt(mention.end, 80));
    if (isVariable && this.isInCommand(mention)) return null;
    return mention.kind === 'request' ? { ...place, object: this.objectOf(mention, place) } : place;
  }

  /** In the JSON API, an object follows `o/`, or is the name that an upload gives. */
  private objectOf(request: Mention, { object }: BucketPath): string | null {
    if (object?.startsWith('o/')) return object.slice(2).replace(/\/(?:copy|rewrite)To\/b\/.*/, '');
    const upload = UPLOAD_NAME.exec(this.text.after(request.end, 400));
    return upload && readObject(this.text, request.end + upload[0].length);
  }

  private isInCommand({ kind, start }: Mention): boolean {
    return kind === 'path' && COMMAND.test(this.text.before(start, 90));
  }

  private mentionOf(message: Span, floor: number): Mention | undefined {
    const mentions = this.all;
    const starts = mentions.map(({ start }) => start);
    const split = firstFrom(starts, message.start);
    const candidates = (from: number, to: number): Mention[] =>
      mentions.slice(from, to).filter((_, i) => !this.isRoutine(mentions, from + i, message));
    const later = candidates(split, split + MENTIONS_TRIED);
    const earlier = candidates(Math.max(0, split - MENTIONS_TRIED), split).reverse();
    return (
      later.find((each) => this.trails(message, each)) ??
      earlier.find((each) => each.start >= floor && this.introduces(each, message, floor))
    );
  }

  /** Whether a mention is in a run of like lines, such as progress reports, beside the message. */
  private isRoutine(mentions: readonly Mention[], index: number, message: Span): boolean {
    const known = this.routine.get(index) ?? this.isInRun(mentions, index);
    this.routine.set(index, known);
    return known && this.lineStart(mentions[index]?.start ?? 0) !== this.lineStart(message.start);
  }

  private isInRun(mentions: readonly Mention[], index: number): boolean {
    const lines = mentions.slice(Math.max(0, index - RUN + 1), index + RUN).map((mention) => {
      const start = this.lineStart(mention.start);
      return { start, lead: this.text.letters.slice(start, mention.end).replace(/\d+/g, '') };
    });
    return lines.some((first, at) => {
      const run = lines.slice(at, at + RUN);
      const continuesRun = ({ start, lead }: typeof first, i: number): boolean =>
        lead === first.lead && this.lineStart(start - 1) === run[i]?.start;
      return run.length === RUN && run.slice(1).every(continuesRun) && !FAILURE.test(first.lead);
    });
  }

  private lineStart(at: number): number {
    return this.records.lineOf({ start: at, end: at }).start;
  }

  private trails(message: Span, mention: Mention): boolean {
    const distance = mention.start - message.end;
    if (distance > REACH) return false;
    const lead = this.text.before(mention.start, 60);
    const isAttached =
      (mention.kind === 'request' && distance < 40) ||
      (distance <= (mention.kind === 'path' ? 6 : 40) && this.isOnLineOf(message, mention)) ||
      TRAILER.test(lead) ||
      /(?:get|post|put|patch|delete)https:\/\/[a-z./]{0,40}$/.test(distance < 60 ? lead : '');
    return isAttached && !this.records.isInSuccess(mention) && this.namesBucketOf(message, mention);
  }

  private isOnLineOf(message: Span, mention: Mention): boolean {
    const { end } = this.records.lineOf(message);
    return (
      mention.start < end || this.text.followsFullLine(end) || this.text.charAt(end - 1) === ':'
    );
  }

  private introduces(mention: Mention, message: Span, floor: number): boolean {
    const distance = message.start - mention.end;
    if (distance > REACH) return false;
    const lead = this.text.before(mention.start, 90);
    // wget reports on its connection between the URL and the answer.
    if (distance < (lead.endsWith('://') ? 600 : 250) && this.isInCommand(mention)) {
      const { end } = copyAround(mention, this.all, this.text)?.destination ?? mention;
      return !COMMAND_ENDED.test(this.text.letters.slice(end, message.start));
    }
    const announced = ANNOUNCED.exec(this.text.after(mention.start - 'creating'.length, 250));
    const isOwnError =
      distance < (announced?.[0].length ?? 0) + 80 ||
      /^(?:(?!gs:).)*\(gcloud\.storage\.buckets\./.test(this.text.after(mention.end, distance));
    if (announced && isOwnError) return true;
    // TensorFlow ends an error with its path, so such a path belongs to the error before.
    const endsEarlierError =
      /when(?:reading|initiating|uploading)[a-z]{0,30}$/.test(lead) ||
      (floor > 0 &&
        mention.start - floor < REACH &&
        !this.records.breakBetween(floor, mention.start));
    const token = this.text.tokenAt(mention.end, 300);
    const goesOn = !this.text.startsLine(mention.end + token.length);
    const isSubject =
      (mention.kind === 'request' && !this.records.isInSuccess(mention)) ||
      (goesOn && (distance <= token.length || /^[^:]{3,300}:/.test(token))) ||
      (!endsEarlierError && FAILURE.test(this.ownLead(mention.start)));
    return isSubject && this.namesBucketOf(message, mention);
  }

  private namesBucketOf(message: Span, mention: Mention): boolean {
    const place = readPlace(this.text, mention.end);
    // Prose often follows a label, but whatever follows gs:// was meant as a name.
    const isName = place !== null && (place !== UNREADABLE || mention.kind !== 'label');
    return isName && this.records.areOne(message, mention);
  }

  /** The words just before a point, within its own log record. */
  private ownLead(at: number): string {
    const { start } = this.records.recordOf({ start: at, end: at });
    let from = Math.max(start, at - 90);
    while (from > start && from < at && !this.text.hasGapBefore(from)) from++;
    return this.text.letters.slice(from, at);
  }
}

function findMentions(text: FlatText): Mention[] {
  const mentions: Mention[] = [];
  for (const { index: start, 0: lead, groups } of text.letters.matchAll(BUCKET_LEAD)) {
    const isPath = groups?.path || groups?.download || groups?.host;
    const kind = groups?.request ? 'request' : isPath ? 'path' : 'label';
    const end = start + lead.length;
    // In "failed to upsert bucket: returned error", a sentence goes on after the colon.
    const isProse = lead.endsWith(':') && /^[a-z]+$/i.test(text.wordAt(end, 63));
    const endsName =
      kind === 'label' &&
      !text.hasGapBefore(start) &&
      (/[$/{]$/.test(text.before(start, 1)) || text.wordBefore(start, 300).includes('gs://'));
    if (text.startsWord(start) && !isProse && !endsName) mentions.push({ start, end, kind });
  }
  return mentions;
}
