import {
  ABILITIES,
  type Ability,
  eachAbility,
  grantsReaching,
  innerPathOf,
  reasonOf,
  type Truth,
  verdictsAt,
} from '../../model/access/abilities.js';
import type { Grant } from '../../model/access/grants.js';
import type { Principal } from '../../model/access/principal.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy, unique } from '../../model/collections.js';
import { badInput, quote } from '../../model/problem.js';
import { nearest, someOf, table } from '../../model/words.js';
import { whoFlag } from '../config-text.js';

/** A place in one of the config's buckets. */
export interface Target {
  readonly bucket: Bucket;
  /** Empty, or with a closing slash. An object has the access of a directory of its name. */
  readonly directory: string;
}

export function targetUrl({ bucket, directory }: Target): string {
  return `gs://${bucket.name}/${directory}`;
}

export function resolveTarget(url: string, buckets: readonly Bucket[]): Target {
  const [, name = '', path = ''] = /^(?:gs:\/\/)?([^/]*)\/?(.*)$/is.exec(url.trim()) ?? [];
  const bucket = buckets.find((candidate) => candidate.name === name);
  if (bucket !== undefined) return { bucket, directory: path.replace(/(?<=[^/])$/, '/') };
  const names = buckets.map((candidate) => candidate.name);
  const guess = nearest(name, names);
  const known = names.length === 0 ? 'The config has none.' : `The config has ${someOf(names)}.`;
  throw badInput(
    `${quote(url)} is not in a bucket of the config.`,
    guess === undefined
      ? `Write gs://BUCKET/PATH. ${known}`
      : `Did you mean ${quote(`gs://${guess}/${path}`)}?`,
    { file: '--path' },
  );
}

export interface NamedGrant {
  readonly member: string;
  readonly role: string;
  /** The bucket or managed folder that holds it. */
  readonly on: string;
  readonly until: string | null;
}

/** What one identity can do at one path. */
export interface Answer extends Readonly<Record<Ability, Truth>> {
  readonly member: string;
  readonly path: string;
  readonly because: Readonly<Record<Ability, { grants: NamedGrant[]; reason: string | null }>>;
}

/** What one identity can do in at least one of `places`. */
interface Survey extends Readonly<Record<Ability, Truth>> {
  readonly places: readonly Answer[];
}

export function answerAt(who: string, target: Target, now: Date): Answer {
  const { bucket, directory } = target;
  const principal = identify(who, bucket);
  const applicable = grantsReaching(principal, bucket.grants);
  const hasUnseenGrants = bucket.manage !== 'create';
  const verdicts = verdictsAt({ bucket, applicable, hasUnseenGrants, now }, directory);
  return {
    member: principal.member,
    path: targetUrl(target),
    ...eachAbility((ability) => verdicts[ability].allowed),
    because: eachAbility((ability) => ({
      grants: verdicts[ability].grants.map(nameGrant),
      reason: reasonOf(verdicts[ability]),
    })),
  };
}

/** Answers for each bucket and managed folder where the identity has, or may have, some access. */
export function survey(who: string, buckets: readonly Bucket[], now: Date): Survey {
  if (buckets.length === 0) identify(who);
  const places = buckets.flatMap((bucket) => {
    const applicable = grantsReaching(identify(who, bucket), bucket.grants);
    const folders = unique(applicable.flatMap(({ grant }) => grant.folder ?? []));
    const at = (directory: string): Answer => answerAt(who, { bucket, directory }, now);
    const inFolder = (folder: string): Answer[] => {
      const [outer, inner] = [at(folder), at(innerPathOf(bucket, folder) ?? folder)];
      return inner.checkpoint === outer.checkpoint ? [outer] : [outer, inner];
    };
    return [at(''), ...folders.flatMap(inFolder)].filter((answer) =>
      ABILITIES.some((ability) => answer[ability] !== false),
    );
  });
  const anywhere = (ability: Ability): Truth =>
    places.some((place) => place[ability]) ||
    (places.some((place) => place[ability] === null) ? null : false);
  return { ...eachAbility(anywhere), places };
}

/** Any region will do where the config gives none. */
function identify(who: string, bucket?: Bucket): Principal {
  return whoFlag(who, bucket?.project ?? {}, bucket?.location ?? 'us-central1');
}

export function nameGrant({ bucket, folder = '', member, role, condition }: Grant): NamedGrant {
  return { member, role, on: `gs://${bucket}/${folder}`, until: condition?.day ?? null };
}

export function formatAnswer(answer: Answer): string[] {
  const rows = ABILITIES.map((ability) => {
    const { grants, reason } = answer.because[ability];
    const named = describeGrants(grants, answer.member);
    return [ability, truthWord(answer[ability]), [reason, named].filter(Boolean).join(': ')];
  });
  return [`${answer.member} at ${answer.path}`, ...table(rows, '  ')];
}

function describeGrants(grants: readonly NamedGrant[], asker: string): string {
  const byPlace = groupBy(grants, ({ member, on, until }) =>
    [`on ${on}`, member !== asker && `to ${member}`, until && `until ${until}`]
      .filter(Boolean)
      .join(' '),
  );
  return [...byPlace]
    .map(([place, group]) => `${group.map(({ role }) => role).join(', ')} ${place}`)
    .join('; ');
}

export function truthWord(truth: Truth): string {
  return truth === null ? 'unknown' : truth ? 'yes' : 'no';
}
