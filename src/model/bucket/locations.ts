import type { Place } from '../place.js';
import { quote } from '../problem.js';
import { nearest } from '../words.js';
import type { Settings } from './settings.js';

const REGIONS_BY_AREA = {
  africa: 'south1',
  asia: 'east1 east2 northeast1 northeast2 northeast3 south1 south2 southeast1 southeast2 southeast3 southeast4',
  australia: 'southeast1 southeast2',
  europe:
    'central2 north1 north2 southwest1 west1 west2 west3 west4 west6 west8 west9 west10 west12',
  me: 'central1 central2 west1',
  northamerica: 'northeast1 northeast2 south1',
  southamerica: 'east1 west1',
  // us-central2 is on no list of Google's, but v4 TPUs are there and Google's tutorial uses it.
  us: 'central1 central2 east1 east4 east5 east7 south1 west1 west2 west3 west4 west8',
};

export const REGIONS: readonly string[] = Object.entries(REGIONS_BY_AREA).flatMap(([area, names]) =>
  names.split(' ').map((name) => `${area}-${name}`),
);

export const DUAL_REGIONS: Readonly<Record<string, readonly [string, string]>> = {
  ASIA1: ['asia-northeast1', 'asia-northeast2'],
  EUR4: ['europe-north1', 'europe-west4'],
  EUR5: ['europe-west1', 'europe-west2'],
  EUR7: ['europe-west2', 'europe-west3'],
  EUR8: ['europe-west3', 'europe-west6'],
  NAM4: ['us-central1', 'us-east1'],
};

export const MULTI_REGIONS: readonly string[] = ['ASIA', 'EU', 'US'];

/** Codes that name only a pair of regions chosen with `customPlacementConfig`. */
export const PAIR_CODES: readonly string[] = ['AU', 'CA', 'DE', 'IN', 'IT'];

const REGION_OR_ZONE = /^([a-z]+-[a-z]+\d+)(?:-[a-z][a-z0-9]*)?$/;

/** The bucket location for a zone, region, dual-region or multi-region, in Google's upper case. */
export function bucketLocation(text: string, place: Place): string | undefined {
  const upper = text.toUpperCase();
  if ([...MULTI_REGIONS, ...PAIR_CODES].includes(upper) || /^(ASIA|EUR|NAM)\d+$/.test(upper))
    return upper;
  const region = REGION_OR_ZONE.exec(text.toLowerCase())?.[1];
  if (region !== undefined) return region.toUpperCase();
  const guess = nearest(text, [...REGIONS, ...Object.keys(DUAL_REGIONS), ...MULTI_REGIONS]);
  return place.report(
    `${quote(text)} is not a zone, region, dual-region or multi-region.`,
    `${guess === undefined ? '' : `Did you mean ${guess}? `}Give your TPU's zone, such as us-central1-a.`,
  );
}

/** For a location in the shape of a region that we don't know: the nearest that we do. */
export function nearestKnownLocation(location: string): string | undefined {
  const known = location.includes('-')
    ? REGIONS
    : [...Object.keys(DUAL_REGIONS), ...MULTI_REGIONS, ...PAIR_CODES];
  if (!/^[A-Z0-9-]+$/.test(location) || known.some((name) => name.toUpperCase() === location))
    return undefined;
  // A region on another continent is a worse guess than any spelling on the right one.
  const [typed = '', ...rest] = location.toLowerCase().split('-');
  const area = Object.keys(REGIONS_BY_AREA).find((name) => name.startsWith(typed));
  if (area === undefined || rest.length === 0) return nearest(location, known, Infinity);
  const inArea = REGIONS.filter((region) => region.startsWith(`${area}-`));
  return nearest([area, ...rest].join('-'), inArea, Infinity);
}

export type LocationKind = 'region' | 'dual-region' | 'multi-region';

export function locationKind(location: string, { dataLocations }: Settings): LocationKind {
  if (location.includes('-')) return 'region';
  return MULTI_REGIONS.includes(location) && !dataLocations ? 'multi-region' : 'dual-region';
}

/** The text in lower case, if it is in the shape of a zone. */
export function asZone(text: string): string | undefined {
  const zone = text.trim().toLowerCase();
  const region = REGION_OR_ZONE.exec(zone)?.[1];
  return region === undefined || region === zone ? undefined : zone;
}

const MULTI_REGION_AREAS: Readonly<Record<string, RegExp>> = {
  US: /^us-/,
  // London and Zürich are outside the Union.
  EU: /^europe-(?!west[26]$)/,
  ASIA: /^asia-/,
};

/** Whether a zone or region lies inside a bucket's location. Any does, in a dual-region that we don't know. */
export function isInside(place: string, location: string, { dataLocations }: Settings): boolean {
  const regionOf = (text: string): string => REGION_OR_ZONE.exec(text.toLowerCase())?.[1] ?? '';
  const region = regionOf(place);
  const regions = location.includes('-') ? [location] : (dataLocations ?? DUAL_REGIONS[location]);
  return (
    regions?.map(regionOf).includes(region) ?? MULTI_REGION_AREAS[location]?.test(region) ?? true
  );
}
