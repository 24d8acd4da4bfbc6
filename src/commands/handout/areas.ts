// Who uses which paths of the buckets outside a course, and which cell each of them gets.
import type { Grant } from '../../model/access/grants.js';
import type { UsablePlace } from '../../model/access/places.js';
import { isGkeAgent, type Principal } from '../../model/access/principal.js';
import { mayWrite, ROLE } from '../../model/access/roles.js';
import {
  type Bucket,
  INNER_PATH,
  LOG_WRITER,
  PLACEHOLDER_NAME,
} from '../../model/bucket/bucket.js';
import { groupBy, unique } from '../../model/collections.js';
import { regionsOf } from '../connect/choice.js';
import { jobPaths, placesFor } from '../connect/job-paths.js';
import type { Paths } from './cells.js';

/** A path in a bucket outside any course, with those who have one kind of access to it. */
export interface Area extends Paths, UsablePlace {
  readonly url: string;
  readonly role: 'writer' | 'reader';
  readonly principals: readonly Principal[];
  /** The project's Owners may need no grant, so every bucket has an area for them. */
  readonly isOwners: boolean;
}

/** The areas that one cell sets up, and those who get that cell. */
export interface NotebookSetup extends Paths {
  readonly areas: readonly Area[];
  readonly role: Area['role'];
  readonly principals: readonly Principal[];
}

/** The whole bucket for writers always comes first. */
export function areasOf(bucket: Bucket): Area[] {
  const grants = bucket.grants.filter(
    ({ role, key, member }) =>
      role !== ROLE.bucketViewer &&
      key !== LOG_WRITER &&
      !(bucket.gkeProfiles && isGkeAgent(member)),
  );
  const grantsByHolder = groupBy(grants, ({ folder, key }) => `${folder ?? ''}\n${key}`);
  return merged(
    [[], ...grantsByHolder.values()].map((held) => areaOf(bucket, held)),
    identityOf,
  );
}

function identityOf({ url, role, ends }: Area): string {
  return [url, role, ends].join('\n');
}

/** Merges entries that have the same key, and keeps all their principals. */
function merged<T extends Pick<Area, 'principals'>>(
  all: readonly T[],
  keyOf: (one: T) => string,
): T[] {
  return [...groupBy(all, keyOf).values()].map((group) => ({
    ...group[0],
    principals: group.flatMap(({ principals }) => principals),
  }));
}

/** `held` is all that one principal has on one folder or on the bucket, or nothing for an Owner. */
function areaOf(bucket: Bucket, held: readonly Grant[]): Area {
  const folder = held[0]?.folder ?? '';
  const common = { bucket, folder, principals: held.slice(0, 1), isOwners: held.length === 0 };
  const outer = `gs://${bucket.name}/${folder}`;
  const hasInnerPath = bucket.placeholders.includes(`${folder}${INNER_PATH}${PLACEHOLDER_NAME}`);
  const inner = hasInnerPath ? `${outer}${INNER_PATH}` : undefined;
  const days = held.filter(({ role }) => mayWrite(role)).map(({ condition }) => condition?.day);
  // A notebook's clients can't write to a zonal bucket.
  if (bucket.zonal || (held.length > 0 && days.length === 0))
    return {
      ...common,
      canWrite: false,
      role: 'reader',
      url: outer,
      shared: outer,
      datasets: inner,
    };
  const ends = days.includes(undefined) ? undefined : days.sort().at(-1);
  const url = inner ?? outer;
  return { ...common, canWrite: true, role: 'writer', url, home: url, ends };
}

/** Returns each different cell once, the Owners' first. */
export function setupsOf(areas: readonly Area[]): NotebookSetup[] {
  const uses = areas.flatMap((area) => area.principals.map((principal) => ({ principal, area })));
  const ofOwners = setupsFor(
    areas.filter(({ isOwners }) => isOwners),
    [],
  );
  const ofOthers = [...groupBy(uses, ({ principal }) => principal.member).values()].flatMap((own) =>
    setupsFor(
      own.map(({ area }) => area),
      [own[0].principal],
    ),
  );
  return merged([...ofOwners, ...ofOthers], (setup) => setup.areas.map(identityOf).join('\n'));
}

/**
 * One person's buckets share a cell wherever `connect` would use them together. A cell stays in one
 * region, and an area that is left over gets a cell of its own.
 */
function setupsFor(areas: readonly Area[], principals: readonly Principal[]): NotebookSetup[] {
  const regions = regionsOf(areas);
  const together = (regions.length > 0 ? regions : [''])
    .map((region) => areas.filter((area) => regionsOf([area]).every((own) => own === region)))
    .filter((near) => near.some(({ bucket }) => bucket.purpose))
    .map((near) => setupOf(near, principals))
    .filter((setup) => setup.areas.length > 0);
  const leftOver = areas.filter((area) => !together.some((setup) => setup.areas.includes(area)));
  return [...together, ...leftOver.map((area) => alone(area, principals))];
}

/** Returns the cell's paths for one area by itself. */
export function alone(area: Area, principals = area.principals): NotebookSetup {
  const variables = area.bucket.purpose && setupOf([area], principals).variables;
  return { ...area, areas: [area], principals, variables };
}

function setupOf(near: readonly Area[], principals: readonly Principal[]): NotebookSetup {
  const variables = jobPaths('env', (purpose) => placesFor(purpose, near)[0]);
  const areas = unique(variables.map(({ place }) => place as Area));
  const [saving] = placesFor('checkpoints', near);
  const home = saving ?? areas.find(({ canWrite }) => canWrite);
  return {
    areas,
    principals,
    variables,
    role: home ? 'writer' : 'reader',
    home: home?.url,
    shared: areas.find((area) => area !== home)?.url,
    ends: home?.ends,
  };
}
