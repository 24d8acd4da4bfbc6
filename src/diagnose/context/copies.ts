// A copy names two buckets, and only one of them refused it.
import type { Cause } from '../advice/causes.js';
import { readPlace } from '../names.js';
import type { FlatText } from '../text/flat.js';
import type { Span } from './records.js';

/** What an error says, apart from where it happened. */
export interface Claim {
  readonly cause: Cause;
  readonly principal: string | null;
  readonly permission: string | null;
}

interface Copy<T> {
  readonly source: T;
  /** Undefined if the destination is local, masked or not shown. */
  readonly destination: T | undefined;
  /** The API's own copy request, which does nothing but read the source and write the destination. */
  readonly isRequest: boolean;
}

const BEFORE_SOURCE =
  /\b(?:(?:cp|mv|rsync)(?: -\S+)*|[Cc]opy(?:ing)?(?: from| object| file)*) ?["']?.$/;
const BETWEEN_PATHS = /^\S*(?: (?:to|->|=>|-\S+))* ?["']?.$/;
const LONGEST_PATH = 1200;

/** Returns the copy that a mention of a bucket is one end of, if there is one. */
export function copyAround<T extends Span>(
  mention: T,
  all: readonly T[],
  text: FlatText,
): Copy<T> | undefined {
  const areLinked = (a?: T, b?: T): boolean =>
    a !== undefined &&
    b !== undefined &&
    b.start - a.end < LONGEST_PATH &&
    BETWEEN_PATHS.test(text.spaced(a.end, b.start + 1));
  let [first, last] = [all.indexOf(mention), all.indexOf(mention)];
  while (areLinked(all[first - 1], all[first])) first--;
  while (areLinked(all[last], all[last + 1])) last++;
  const source = all[first] ?? mention;
  const destination = last > first ? all[last] : undefined;
  const isRequest = /^(?:copy|rewrite)to/.test(text.after(destination?.start ?? source.start, 9));
  const lead = text.spaced(Math.max(0, source.start - 90), source.start + 1);
  return isRequest || BEFORE_SOURCE.test(lead) ? { source, destination, isRequest } : undefined;
}

/** Returns the end of a copy that an error is about, or undefined if it could be either. */
export function endRefused<T extends Span>(
  { source, destination, isRequest }: Copy<T>,
  { cause, permission }: Claim,
  text: FlatText,
): T | undefined {
  if (permission?.endsWith('.create')) return destination;
  if (destination === undefined || cause === 'object-not-found') return source;
  if (isRequest && permission) return permission.endsWith('.delete') ? destination : source;
  // gcloud also reads the destination, and a move also deletes from the source.
  const [from, to] = [source, destination].map(({ end }) => readPlace(text, end)?.bucket);
  return from === to ? source : undefined;
}
