import { canonicalPermission, leastLevel } from '../model/access/roles.js';
import type { Cause } from './advice/causes.js';
import type { Situation } from './advice/situations.js';
import { clientOf } from './context/client.js';
import type { Claim } from './context/copies.js';
import { showsHome } from './context/homes.js';
import { Mentions } from './context/mentions.js';
import { isWrite, mountsFolder } from './context/operation.js';
import { Records } from './context/records.js';
import { findMatches, isAtLeast, type Match, rank, TRANSIENT } from './matches.js';
import { type BucketPath, memberEndingAt, readPlace } from './names.js';
import { FlatText } from './text/flat.js';
import type { Clues, Facts } from './types.js';

export interface Evidence extends Facts {
  readonly cause: Cause;
  readonly situation: Situation | null;
  /** The text that decided the cause, with wrapping, colours and escapes undone. */
  readonly evidence: string | null;
}

export type Recognised = Evidence & Clues;

const WINDOW = 256 * 1024;
const OVERLAP = 32 * 1024;
/** A stated cause this close before a vaguer one is the same failure, passed up the stack. */
const SAME_FAILURE = 4000;
/** Ends where the address of gcloud's active account ends. */
const GCLOUD_ACCOUNT =
  /\](?=doesnothavepermissiontoaccess)|authenticatedas[^@]{1,64}@(?:[a-z0-9.-]{3,200}?(?=whichis)|[a-z0-9.-]{1,200}?gserviceaccount\.com)/;
/** Causes that come with a 403, and so may be what a later, bare one means. */
const FORBIDDEN: readonly Cause[] = [
  'missing-permission',
  'anonymous-caller',
  'expired-credentials',
  'insufficient-scopes',
  'workload-identity',
  'vpc-service-controls',
  'requester-pays',
  'billing-disabled',
  'retention-hold',
  'kms-key-denied',
  'api-disabled',
  'wrong-location',
  'storage-unknown',
];
/** Causes whose errors name no bucket, so any that is close by is something else's. */
const NAMELESS: readonly Cause[] = [
  'local-filesystem',
  'unshared-directory',
  'sign-in-failed',
  'invalid-name',
  'no-project',
  'bad-credentials-file',
  'missing-package',
];

/** The last Cloud Storage error in a text, which is usually the one that ended the run. */
export function recognise(log: string): Recognised | null {
  // Windows keep memory flat, and spare the rest of a log whose error is at its end.
  for (let end = log.length; ; end -= WINDOW - OVERLAP) {
    const readBack = (size: number): Recognised | null => {
      const records = new Records(new FlatText(log.slice(Math.max(0, end - size), end)));
      const matches = findMatches(records, end === log.length);
      const last = matches.find(({ isPassed }) => !isPassed);
      return last ? new ErrorReader(records, matches).failureEndingIn(last) : null;
    };
    const found = readBack(WINDOW);
    if (end <= WINDOW) return found;
    // The window may have cut off the error's beginning, and with it the word "warning".
    const whole = found && readBack(WINDOW + OVERLAP);
    if (whole) return whole;
  }
}

class ErrorReader {
  private readonly text: FlatText;
  private readonly mentions: Mentions;

  constructor(
    private readonly records: Records,
    /** Last first. */
    private readonly matches: readonly Match[],
  ) {
    this.text = records.text;
    this.mentions = new Mentions(records);
  }

  failureEndingIn(last: Match): Recognised {
    const close = this.matches.filter(
      ({ end, mayExplain }) => mayExplain && last.start - end < SAME_FAILURE,
    );
    const strongest = (matches: readonly Match[]): Match =>
      matches.reduce((best, match) => (rank(match) > rank(best) ? match : best), last);
    const own = strongest(close.filter((match) => this.records.areOne(match, last)));
    const stated = close.filter((match) => isAtLeast('stated', match));
    const symptom = this.describe(own, stated);
    if (isAtLeast('stated', own)) return symptom;
    const reason =
      stated.find(({ start }) => start < own.start) ??
      (isAtLeast('status', own) ? own : strongest(close));
    if (reason === own) return symptom;
    const explanation = this.describe(reason, stated);
    return explains(explanation, symptom) ? explanation : symptom;
  }

  /** `stated` holds the messages close by that name their cause, last first. */
  private describe(match: Match, stated: readonly Match[]): Recognised {
    const earlier = stated.filter(({ end }) => end <= match.start);
    const claim = this.claimOf(match);
    // Clients print one message several times, and often name the bucket beside only one of them.
    const other = earlier.findIndex((each) => !this.isCopy(each, match, claim));
    const copies = [match, ...(other < 0 ? earlier : earlier.slice(0, other))];
    const floor = earlier[other]?.end ?? 0;
    let place: BucketPath | null = null;
    if (!NAMELESS.includes(claim.cause))
      for (const copy of copies) place ??= this.placeOf(copy, floor, claim);
    const cause = causeAt(place, claim.cause, match);
    const bucket = place?.bucket ?? null;
    const isRefusal = cause === 'missing-permission';
    const client = clientOf(match, this.records);
    // Terraform locks and writes its state, even to make a plan.
    const isState = client === 'terraform-backend';
    // A sentence reads better than the code word that follows it.
    const quoted = copies.reduce((best, copy) =>
      rank(copy) === rank(best) && copy.end - copy.start > best.end - best.start ? copy : best,
    );
    return {
      ...claim,
      cause,
      bucket,
      object: place?.object ?? null,
      situation: (cause === match.cause && match.sign.situation) || null,
      evidence: this.text.quote(quoted.start, quoted.end),
      isWrite: isRefusal && (isState || copies.some((copy) => isWrite(copy, this.records))),
      showsHome: isRefusal && copies.some((copy) => showsHome(copy, bucket, this.records)),
      mountsFolder: isRefusal && client === 'gcsfuse' && mountsFolder(this.records),
      client,
      service: match.groups.service ?? null,
    };
  }

  private isCopy(earlier: Match, match: Match, claim: Claim): boolean {
    const { cause, principal, permission } = this.claimOf(earlier);
    const isOneRecord = this.records.areOne(earlier, match);
    if (cause !== claim.cause) return isOneRecord && isAtLeast('decisive', match);
    const isSame = principal === claim.principal && permission === claim.permission;
    return isSame && (principal !== null || isOneRecord);
  }

  private claimOf(match: Match): Claim {
    const permission = this.permissionOf(match);
    if (permission && /anonymous(?:caller|users?)$/.test(this.text.before(match.start, 20)))
      return { cause: 'anonymous-caller', principal: null, permission };
    return { cause: match.cause, principal: this.principalOf(match), permission };
  }

  /** Of several, one whose grant brings the others. */
  private permissionOf({ groups: { permission: named }, start }: Match): string | null {
    if (named === undefined) return null;
    const at = this.text.letters.indexOf(named, start);
    const all = this.text
      .slice(at, at + named.length)
      .split(',')
      .map(canonicalPermission);
    return all.find((permission) => leastLevel(permission) !== 'readers') ?? all[0] ?? null;
  }

  private principalOf(match: Match): string | null {
    const { afterAddress } = match.groups;
    if (afterAddress) return memberEndingAt(this.text, match.end - afterAddress.length);
    if (match.cause !== 'missing-permission') return null;
    return memberEndingAt(this.text, match.start) ?? this.accountNamedByGcloud(match);
  }

  private accountNamedByGcloud(match: Match): string | null {
    const start = Math.max(0, match.start - 300);
    const nearby = this.text.letters.slice(start, match.end + 400);
    const found = GCLOUD_ACCOUNT.exec(nearby);
    if (found === null) return null;
    const at = start + found.index + found[0].length;
    const isSameError = this.records.areOne(match, { start: at, end: at });
    return isSameError ? memberEndingAt(this.text, at) : null;
  }

  private placeOf(match: Match, floor: number, claim: Claim): BucketPath | null {
    const inMessage = this.placeInMessage(match, floor);
    if (inMessage?.object) return inMessage;
    const nearby = this.mentions.placeOf(match, floor, claim);
    return inMessage === null || inMessage.bucket === nearby?.bucket ? nearby : inMessage;
  }

  private placeInMessage({ sign, start, end }: Match, floor: number): BucketPath | null {
    if (sign.place === undefined) return null;
    if (sign.place === 'follows') {
      const leadsToName =
        /(?:accessto|object:|founderror:(?:\[')?|gs:\/\/?|named["']?|409bucket|bucket["'`]{1,2})$/;
      const isGeneric = /^(?:thegoogle|project\d)/.test(this.text.after(end, 9));
      if (!leadsToName.test(this.text.before(end, 14)) || isGeneric) return null;
      // Older messages say "access to bucket NAME" and "access to object NAME/PATH".
      const lead = /^(?:gs:\/\/|bucket|object)/.exec(this.text.after(end, 6))?.[0] ?? '';
      const after = end + lead.length;
      const isLead =
        lead === 'gs://' || (this.text.hasGapBefore(after) && !this.text.mayBeCut(after));
      return readPlace(this.text, isLead ? after : end);
    }
    const from = Math.max(floor, start - 1100);
    const lead = [...this.text.letters.slice(from, end).matchAll(sign.place)].at(-1);
    if (lead === undefined) return null;
    const at = from + lead.index + lead[0].length;
    return this.records.breakBetween(at, start) ? null : readPlace(this.text, at);
  }
}

/** What a message means, given the place that it is about. */
function causeAt(place: BucketPath | null, cause: Cause, match: Match): Cause {
  const isBare404 = cause === 'object-not-found' && !isAtLeast('stated', match);
  const isMissing = isBare404 || cause === 'bucket-not-found';
  const isTurnedAway =
    ['missing-permission', 'anonymous-caller', 'object-not-found'].includes(cause) ||
    match.sign.situation === 'local-file-call';
  if (place?.placeholder && (isMissing || (isTurnedAway && place.placeholder === 'unfilled')))
    return 'invalid-name';
  // With no path in it, it means the bucket.
  return isBare404 && place?.bucket && place.object === null ? 'bucket-not-found' : cause;
}

/** Whether a later, vaguer error can be an earlier one that a client has raised again. */
function explains(earlier: Evidence, later: Evidence): boolean {
  const namesAnotherBucket = later.bucket !== null && later.bucket !== earlier.bucket;
  if (later.cause === 'missing-permission')
    return !namesAnotherBucket && FORBIDDEN.includes(earlier.cause);
  const isSameKind = earlier.cause === later.cause || earlier.cause === 'anonymous-caller';
  if (TRANSIENT.includes(later.cause) && !isSameKind) return false;
  return earlier.bucket === null || !namesAnotherBucket;
}
