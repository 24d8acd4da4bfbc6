import { merged, without } from '../access/grants.js';
import { UNKNOWN_NUMBER } from '../access/principal.js';
import { agentGrants, clustersOf, resolveAccess } from '../access/resolve-access.js';
import { mapStrings, unique } from '../collections.js';
import type { BucketInput, Checked, EntryInput, FleetInput } from '../input.js';
import { bareName, bucketName } from '../names.js';
import type { Place } from '../place.js';
import { filled, REGION } from '../placeholders.js';
import { type Path, quote } from '../problem.js';
import { storageShape } from '../schema.js';
import type { Bucket } from './bucket.js';
import { checkNewName, checkPolicies, checkStorage } from './limits.js';
import { asZone, bucketLocation } from './locations.js';
import {
  checkLabelCount,
  checkNoEmptyLabel,
  type ProjectDefaults,
  resolveDefaults,
} from './project-defaults.js';
import { presetOf } from './purpose.js';
import { checkZone, resolveCache } from './rapid.js';
import { resolveStorage } from './storage.js';

/** These stand in for a value at fault, so that the rest of the entry can still be checked. */
const ANY_REGION = 'US-CENTRAL1';
const ANY_NAME = 'bucket';

export function withRegion<T>(input: T, location: string | undefined, place: Place): T {
  if (location === undefined || place.tokens.isToken(location)) return input;
  return mapStrings(input, (text) => text.replaceAll(REGION, location.toLowerCase()));
}

/** One entry of `buckets`: a bucket, or one for each region among its `locations`. */
export function resolveBuckets(
  input: Checked<FleetInput>,
  outer: ProjectDefaults,
  place: Place,
): Bucket[] {
  if (input.locations === undefined) {
    if (input.names !== undefined && !place.hasLost('locations'))
      place.at('names').report('"names" needs "locations".', 'Use "name" for one bucket.');
    return [resolveBucket(input, outer, place)];
  }
  if (input.location !== undefined) {
    place
      .at('location')
      .report('The bucket has both "location" and "locations".', 'Keep one of them.');
  }
  const listed = place.at('locations').items<string>(input.locations);
  if (listed.length === 0 && !place.at('locations').hasLost('0'))
    place
      .at('locations')
      .report('"locations" is empty.', 'List a zone or region, or remove the bucket.');
  const typed = listed.flatMap(([text, here]) =>
    text.split(',').map((one) => ({ text: one, location: bucketLocation(one.trim(), here) })),
  );
  const read = typed.map(({ location }) => location);
  const locations = unique(read.filter((location) => location !== undefined)).sort();
  if (read.includes(undefined)) place.at('locations').markLost();
  const names = regionNames(input.names ?? {}, locations, place);
  if (input.name?.includes(REGION) === false && locations.length - names.size > 1) {
    place
      .at('name')
      .report(
        `Every region would get the name ${quote(input.name)}.`,
        `Write ${quote(`${input.name}-${REGION}`)}.`,
      );
    locations.length = 1;
  }
  // Even where "names" covers every region, the name is a key in Terraform's outputs.
  if (locations.length > 0 && locations.length === names.size)
    place.at('name').read(withRegion(input.name, ANY_REGION, place), bucketName);
  const fleet = input.name && bareName(input.name);
  const buckets = place.mapAlike(locations.length > 0 ? locations : [undefined], (location) => {
    const own = names.get(location ?? '');
    const namePath = own === undefined ? ['name'] : ['names', location?.toLowerCase() ?? ''];
    const entry = { ...input, location, name: own ?? input.name };
    const spellings = typed.filter((one) => one.location === location).map(({ text }) => text);
    return { ...resolveBucket(entry, outer, place, { namePath, spellings, locations }), fleet };
  });
  return locations.length > 0 ? buckets : [];
}

function regionNames(
  input: Readonly<Record<string, string>>,
  locations: readonly string[],
  place: Place,
): Map<string, string> {
  const names = new Map<string, string>();
  for (const [key, name] of Object.entries(input)) {
    const here = place.at('names', key);
    const location = bucketLocation(key, here);
    if (location === undefined) continue;
    if (names.has(location))
      here.report(
        `${location} is named twice.`,
        'Zones of one region share a bucket: keep one name.',
      );
    else if (locations.includes(location)) names.set(location, name);
    else if (!place.hasLost('locations'))
      here.report(`${quote(key)} is not among "locations".`, 'Add it there, or remove it here.');
  }
  return names;
}

/** What a bucket takes from the entry, fleet or course that it is part of. */
interface Context {
  /** Where the user wrote the name. */
  readonly namePath?: Path;
  /** Each way in which they wrote its location. */
  readonly spellings?: readonly string[];
  /** Covers every bucket that the entry makes. */
  readonly locations?: readonly string[];
}

/** The result is whole only if no fault was reported. */
export function resolveBucket(
  given: Checked<BucketInput>,
  outer: ProjectDefaults,
  place: Place,
  { namePath = ['name'], spellings = [given.location ?? ''], locations = [] }: Context = {},
): Bucket {
  const manage = given.manage ?? 'create';
  const location = place.at('location').read(given.location, bucketLocation);
  if (!('location' in given) && !place.hasLost('location', 'locations', 'manage')) {
    const usesRegion = JSON.stringify(given).includes(REGION);
    if (manage !== 'grants' || usesRegion) {
      place.report(
        `The bucket ${given.name === undefined ? '' : `${quote(given.name)} `}has no "location"${usesRegion ? ` for ${REGION} to stand for` : ''}.`,
        'Add your TPU\'s zone, such as "location: us-central1-a".',
      );
    }
  }
  const located = withRegion(given, location ?? ANY_REGION, place);
  const name = place.at(...namePath).read(located.name, bucketName) ?? '';
  const input = place.tokens.isToken(name) ? located : filled(located, { name: name || ANY_NAME });
  const isCreated = manage === 'create';
  const { labels, ...defaults } = resolveDefaults(
    input,
    isCreated ? outer : { ...outer, labels: {} },
    place,
  );
  checkLabelCount(labels, isCreated, place.at('labels'));
  if (isCreated) checkNewName(name, place.at(...namePath));
  if (isCreated) checkNoEmptyLabel(input.labels, place.at('labels'));
  if (manage === 'grants') checkOnlyGrants(input, place);

  const zones = unique(spellings.flatMap((text) => asZone(text) ?? [])).sort();
  const context = {
    ...defaults,
    name,
    ...(input.zonal && { zonal: input.zonal }),
    ...(input.gkeProfiles && { gkeProfiles: input.gkeProfiles }),
  };
  const access = resolveAccess(input, context, place);
  const { moduleGrants = {} } = input as Checked<EntryInput>;
  const declared = resolveAccess(
    moduleGrants,
    { ...context, gkeProfiles: undefined },
    place.at('moduleGrants'),
  );
  // With no gke: identity to say otherwise, the cluster is in the bucket's project.
  const isOwnCluster = context.gkeProfiles && clustersOf(access.grants).length === 0;
  const preset = manage === 'grants' ? {} : presetOf(input, zones);
  const uncached: Bucket = {
    ...context,
    key: name,
    location,
    ...(zones.length > 0 && { zones }),
    ...(input.purpose && { purpose: input.purpose }),
    manage,
    iam: input.iam ?? 'additive',
    forceDestroy: input.forceDestroy ?? false,
    protect: input.protect ?? false,
    storage: resolveStorage(input, labels, isCreated, place, preset),
    grants: merged([
      ...access.grants,
      ...without(declared.grants, access.grants).map((grant) => ({
        ...grant,
        isFromRoot: true as const,
      })),
      ...agentGrants(isOwnCluster ? [UNKNOWN_NUMBER] : [], context),
    ]),
    folders: unique(access.folders).sort(),
    placeholders: unique(access.placeholders).sort(),
    path: place.path,
  };
  const cache =
    manage === 'grants'
      ? undefined
      : resolveCache(input.cache, uncached, locations, place.at('cache'));
  const bucket = cache ? { ...uncached, cache } : uncached;
  checkZone(bucket, place.at('zonal'));
  checkStorage(bucket, place, input);
  checkPolicies(bucket, place);
  return bucket;
}

const SWITCHES = ['forceDestroy', 'protect', 'cache'];

function checkOnlyGrants(input: Checked<BucketInput>, place: Place): void {
  const fix = 'Remove it, or import the bucket with "manage: import".';
  const keys = [...Object.keys(storageShape), 'labels', ...SWITCHES];
  for (const key of keys as (keyof BucketInput)[]) {
    const isOff = SWITCHES.includes(key) && input[key] === false;
    if (input[key] !== undefined && !isOff)
      place
        .at(key)
        .report(`"${key}" is a setting of the bucket, which "manage: grants" never touches.`, fix);
  }
  if (input.iam !== undefined && input.iam !== 'additive') {
    place
      .at('iam')
      .report(
        `"iam: ${input.iam}" removes others' grants, which "manage: grants" never does.`,
        fix,
      );
  }
}
