import type { Cause } from '../advice/causes.js';
import type { Situation } from '../advice/situations.js';

/** Of the signs in one error, the strongest counts. From the weakest: */
export const STRENGTHS = [
  /** Says only that a storage client failed. */
  'failure',
  /** Also printed by runs that succeed. */
  'warning',
  /** Says only which step failed. */
  'step',
  /** An HTTP or gRPC status. */
  'status',
  /** A client's paraphrase. */
  'implied',
  /** Names the cause. */
  'stated',
  /** Names the cause, and may quote the words of another. */
  'decisive',
] as const;

/**
 * Who must be speaking, for wordings that other programs use too. For `named-storage`, the bare
 * word "GCS" is not enough, because Ray calls its own control service that.
 */
export type Speaker = 'storage' | 'named-storage' | 'google' | 'no-other-service';

/**
 * A wording that points to a cause. Patterns run on `FlatText.letters`, so they are in lower case
 * with no spaces. Every repeat in them is bounded, which keeps the search linear.
 */
export interface Sign {
  readonly pattern: RegExp;
  /** `stated` by default. */
  readonly strength?: (typeof STRENGTHS)[number];
  readonly needs?: Speaker;
  /** It must not be part of a longer word or path, which a pattern alone can't tell. */
  readonly wholeWords?: true;
  /** Healthy programs print these words too. A group named `path` must hold one path. */
  readonly isProse?: true;
  /** Where the message itself names the bucket: straight after the match, or after this lead. */
  readonly place?: 'follows' | RegExp;
  readonly situation?: Situation;
}

export type Signs = Partial<Record<Cause, readonly Sign[]>>;

type Wording = RegExp | string;

export function anyOf(...wordings: readonly Wording[]): RegExp {
  const sources = wordings.map((each) => (typeof each === 'string' ? each : each.source));
  return new RegExp(sources.join('|'), 'g');
}

export function sign(traits: Omit<Sign, 'pattern'>, ...wordings: readonly Wording[]): Sign {
  return { ...traits, pattern: anyOf(...wordings) };
}

export const QUOTE = '["\'`]{0,2}';

/** The ways in which clients print an HTTP status. */
export function status(code: string, name: string): string {
  const lead = `(?:code|status|error|exception|http|response)${QUOTE}(?:=>|[:=(])?${QUOTE}`;
  return [
    `${lead}${code}`,
    `${code}(?:[:,(]|--?)?(?:clienterror:|servererror:|,message=')?${name}`,
    `${name}\\.?[:,(]${code}`,
    `${code}(?=(?:get|head|post|put|patch|delete)https?:)`,
    `statuscode(?:is|[:=])${name}`,
  ].join('|');
}
