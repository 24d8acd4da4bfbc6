// Which job is meant. Where several could be, the error names the flag that chooses.
import { type UsablePlace, usablePlaces } from '../../model/access/places.js';
import {
  asGkeAccount,
  gkeShorthand,
  type Principal,
  projectOfAccount,
} from '../../model/access/principal.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { asZone, bucketLocation, isInside } from '../../model/bucket/locations.js';
import { groupBy, unique } from '../../model/collections.js';
import type { Deployment } from '../../model/deployment.js';
import { bucketName } from '../../model/names.js';
import { fromFlag } from '../../model/place.js';
import { badInput, quote } from '../../model/problem.js';
import { holdsExpression } from '../../model/tokens.js';
import { someOf } from '../../model/words.js';
import type { Result } from '../command.js';
import { whoFlag } from '../config-text.js';

export interface Choice {
  readonly region?: string;
  readonly who?: string;
  readonly bucket?: readonly string[];
}

/** An identity, with all that it can use. */
export interface Job {
  readonly who: Principal;
  readonly places: readonly UsablePlace[];
}

/** What one kind of job needs. */
export interface Connection extends Result {
  /** What the job can reach. */
  readonly places: readonly UsablePlace[];
  readonly notes: readonly string[];
}

/** The kind of identity that a target runs as. */
export interface Runner {
  isOne(who: Principal): boolean;
  readonly noun: string;
  readonly example: string;
}

export const POD: Runner = {
  isOne: ({ member }) => asGkeAccount(member) !== undefined,
  noun: 'gke: identity',
  example: 'gke:NAMESPACE/ACCOUNT',
};

export const VM: Runner = {
  // Google's own agents can't be attached to a VM.
  isOne: ({ member }) => /^serviceAccount:(?!service-(\d+|PROJECT_NUMBER)@).*@/.test(member),
  noun: 'service account that a VM can run as',
  example: 'sa:ID',
};

/** The buckets that a job there would use: those of other regions only if they are named. */
export function bucketsFor({ buckets }: Deployment, { region, bucket: flags }: Choice): Bucket[] {
  const named = namesIn(flags);
  const late = buckets.find(({ name }) => holdsExpression(name));
  if (late !== undefined)
    throw badInput(
      `Only Terraform knows the name ${quote(late.name)}, and connect works offline.`,
      'Write the name out.',
    );
  for (const name of named.filter((one) => !buckets.some((bucket) => bucket.name === one))) {
    const fix = `Use one of ${someOf(buckets.map((bucket) => bucket.name))}.`;
    throw badInput(`The config has no bucket ${quote(name)}.`, fix, { file: '--bucket' });
  }
  if (buckets.length === 0)
    throw badInput('The config has no buckets.', 'Add one under "buckets".');
  if (region === undefined) return [...buckets];
  const wanted = fromFlag('--region', (place) => place.read(region, bucketLocation));
  const near = buckets.filter(
    ({ name, location, storage }) =>
      named.includes(name) ||
      location === undefined ||
      location === wanted ||
      isInside(region.trim(), location, storage),
  );
  if (near.length > 0) return near;
  const fix = `Use one of ${someOf(unique(buckets.map(({ location }) => String(location).toLowerCase())), 10)}.`;
  throw badInput(`The config has no bucket in ${quote(region)}.`, fix, { file: '--region' });
}

export function namesIn(flags: readonly string[] = []): string[] {
  return fromFlag('--bucket', (place) =>
    flags.flatMap((text) => place.read(text, bucketName) ?? []),
  );
}

/** Each identity of that kind that can use some of the buckets, or the one of `--who`. */
export function jobsOn(
  buckets: readonly Bucket[],
  { who, region }: Choice,
  runner?: Runner,
): Job[] {
  const now = new Date();
  const granted = [
    ...groupBy(
      buckets.flatMap(({ grants }) => grants),
      ({ key }) => key,
    ).values(),
  ]
    .map(([first]): Principal => first)
    .filter((one) => runner?.isOne(one) && !holdsExpression(one.member));
  // In `--who`, {region} is the job's region, or else that of each bucket.
  const there = region && fromFlag('--region', (place) => place.read(region, bucketLocation));
  const uses = buckets.flatMap((bucket) =>
    (who === undefined
      ? granted
      : [whoFlag(who, bucket.project, there ?? bucket.location)]
    ).flatMap((one) => {
      if (runner?.isOne(one) === false)
        throw badInput(
          `${quote(who)} is not a ${runner.noun}.`,
          `Give one such as ${runner.example}.`,
          { file: '--who' },
        );
      return usablePlaces(one, bucket, now).map((place) => ({ who: one, place }));
    }),
  );
  const jobs = [...groupBy(uses, (use) => use.who.member).values()].map((group) => ({
    who: group[0].who,
    places: group.map(({ place }) => place),
  }));
  if (jobs.length > 0) return jobs;
  const where = region === undefined ? '' : ` in ${region}`;
  if (who !== undefined) {
    const fix = '"tpu-bucket explain" lists who has some.';
    throw badInput(`The config itself gives ${quote(who)} no access${where}.`, fix, {
      file: '--who',
    });
  }
  throw badInput(
    `The config gives access${where} to no ${runner?.noun}.`,
    `Add one to a bucket's "readers" or "writers", such as ${runner?.example}.`,
  );
}

export function regionsOf(places: readonly UsablePlace[]): string[] {
  const locations = places.map(({ bucket: { location = '' } }) => location.toLowerCase());
  return unique(locations.filter((location) => /^[a-z]+-/.test(location))).sort();
}

/** A job that reads across regions pays for every byte. */
export function requireOneRegion(places: readonly UsablePlace[]): void {
  const regions = regionsOf(places);
  if (regions.length < 2) return;
  throw badInput(
    'The buckets are in several regions.',
    `Say where the job runs with --region: ${someOf(regions, 10)}.`,
  );
}

/** The fix where one of these jobs must be chosen. */
export function chooseAmong(jobs: readonly Job[], project: string): string {
  const spellings = jobs.map(({ who }) => spellingOf(who, project));
  return `Choose one with --who: ${someOf(spellings, 10)}.`;
}

/** How `--who` would name it. */
function spellingOf({ member, key }: Principal, project: string): string {
  const own = projectOfAccount(member) === project ? /:([^@]+)@/.exec(member)?.[1] : undefined;
  if (own !== undefined) return `sa:${own}`;
  return (key === member && gkeShorthand(member, project)) || key.replace(/^serviceAccount:/, '');
}

/** The job's zone: that of `--region`, or the only one that its buckets were given. Undefined if they have none. */
export function zoneOf(places: readonly UsablePlace[], { region }: Choice): string | undefined {
  const zones = unique(
    places.flatMap(({ bucket }) => [...(bucket.zones ?? []), ...(bucket.cache?.zones ?? [])]),
  ).filter((zone) => region === undefined || zone.startsWith(`${region.trim().toLowerCase()}-`));
  if (zones.length < 2) return asZone(region ?? '') ?? zones[0];
  throw badInput(
    'The buckets were given several zones.',
    `Give the TPU's with --region: ${someOf(zones.sort(), 10)}.`,
  );
}
