import { DUAL_REGIONS, isInside, locationKind, type LocationKind } from '../bucket/locations.js';
import type { Settings } from '../bucket/settings.js';

export const PRICE_LIST = {
  date: '2026-10',
  source: 'https://cloud.google.com/storage/pricing',
  currency: 'USD',
} as const;

/**
 * From surest to least: read in the price list of that date; known only from older copies or other
 * sources; borrowed from a like place or class.
 */
const BASES = ['confirmed', 'unconfirmed', 'assumed'] as const;

export type Basis = (typeof BASES)[number];

/** For one GiB. */
export interface Price {
  readonly usd: number;
  readonly basis: Basis;
}

export function leastSure(...bases: readonly Basis[]): Basis {
  return BASES.findLast((basis) => bases.includes(basis)) ?? 'confirmed';
}

const confirmed = (usd: number): Price => ({ usd, basis: 'confirmed' });
const unconfirmed = (usd: number): Price => ({ usd, basis: 'unconfirmed' });
const assumed = (usd: number): Price => ({ usd, basis: 'assumed' });

export const REFERENCE_LOCATION = 'US-CENTRAL1';

/** In the reference location. A cache and a zonal bucket charge the same for what goes in and out. */
export const RAPID_USD = { cachedMonth: 0.09, write: 0.0032, read: 0.0006 } as const;

export function rapidPrice(what: keyof typeof RAPID_USD, location: string): Price {
  return (location === REFERENCE_LOCATION ? confirmed : assumed)(RAPID_USD[what]);
}

export function describeCachePrice(): string {
  const { cachedMonth, write, read } = RAPID_USD;
  return `In ${REFERENCE_LOCATION.toLowerCase()} a cache costs $${cachedMonth} a month for each GiB that it holds ($${Math.round(cachedMonth * 1024)} for a TiB), $${write} for each GiB loaded and $${read} for each read. An unused one is free.`;
}

interface ClassTerms {
  /** A month, in the reference location. */
  readonly storageUsd: number;
  readonly retrievalUsd: number;
  /** An object deleted sooner is billed for this long. */
  readonly minimumDays: number;
}

const STANDARD: ClassTerms = { storageUsd: 0.02, retrievalUsd: 0, minimumDays: 0 };
const CLASSES: Readonly<Record<string, ClassTerms>> = {
  STANDARD,
  NEARLINE: { storageUsd: 0.01, retrievalUsd: 0.01, minimumDays: 30 },
  COLDLINE: { storageUsd: 0.004, retrievalUsd: 0.02, minimumDays: 90 },
  ARCHIVE: { storageUsd: 0.0012, retrievalUsd: 0.05, minimumDays: 365 },
  RAPID: { storageUsd: 0.11, retrievalUsd: RAPID_USD.read, minimumDays: 0 },
};

const STANDARD_BY_LOCATION: Readonly<Record<string, Price>> = {
  [REFERENCE_LOCATION]: confirmed(STANDARD.storageUsd),
  'US-EAST1': unconfirmed(0.02),
  'US-EAST5': unconfirmed(0.02),
  'US-SOUTH1': unconfirmed(0.02),
  'US-WEST1': unconfirmed(0.02),
  'US-WEST4': unconfirmed(0.023),
  'EUROPE-WEST4': unconfirmed(0.02),
  'ASIA-EAST1': unconfirmed(0.02),
  'ASIA-NORTHEAST1': unconfirmed(0.023),
  'SOUTHAMERICA-WEST1': unconfirmed(0.03),
  ASIA: confirmed(0.026),
  EU: unconfirmed(0.026),
  US: unconfirmed(0.026),
};
const US_PAIR_USD = 0.044;
export const INTERNET_USD = 0.12;

/** What a bucket pays. */
export interface Prices extends Omit<ClassTerms, 'storageUsd'> {
  /** For a month. */
  readonly storage: Price;
  /** Moving data to a region that holds it. A multi-region charges even for that. */
  readonly local: Price;
  /** Moving data to another region of the same continent. */
  readonly nearby: Price;
  /** The most that moving data to a runtime in an unknown place is likely to cost. */
  readonly far: Price;
  /** Copying each write to the other regions of a dual- or multi-region. */
  readonly replication: Price;
}

export function pricesAt(location: string, kind: LocationKind, storageClass: string): Prices {
  // Old classes are priced as Standard.
  const { storageUsd, ...terms } = CLASSES[storageClass] ?? STANDARD;
  const standard =
    kind === 'dual-region'
      ? (location === 'US' ? confirmed : assumed)(US_PAIR_USD)
      : (STANDARD_BY_LOCATION[location] ?? assumed(STANDARD.storageUsd));
  const otherClass =
    location === REFERENCE_LOCATION && storageClass in CLASSES
      ? confirmed(storageUsd)
      : assumed(storageUsd * (standard.usd / STANDARD.storageUsd));
  const nearby = priceBetween(location, location);
  return {
    ...terms,
    storage: storageClass === 'STANDARD' ? standard : otherClass,
    local: kind === 'multi-region' ? nearby : confirmed(0),
    nearby,
    far: assumed(Math.max(INTERNET_USD, nearby.usd)),
    replication: kind === 'region' ? confirmed(0) : nearby,
  };
}

/** Returns the price of moving a GiB from a bucket to a job in the region. */
export function transferPrice(location: string, settings: Settings, region: string): Price {
  const isFree =
    isInside(region, location, settings) && locationKind(location, settings) !== 'multi-region';
  return isFree ? confirmed(0) : priceBetween(location, region.toUpperCase());
}

const CONTINENTS = {
  latin: /^SOUTHAMERICA-/,
  // The price list doesn't say which America Mexico is in, so it is taken as the dearer.
  mexico: /^NORTHAMERICA-SOUTH/,
  america: /^(US|NORTHAMERICA|CA)(-|$)/,
  europe: /^(EU|EUROPE|DE|IT)(-|$)/,
  asia: /^(ASIA|IN)(-|$)/,
};

/** The price between two regions, which depends only on their continents. */
function priceBetween(...locations: readonly [string, string]): Price {
  const ends = locations.map((location) => {
    const region = DUAL_REGIONS[location]?.[0].toUpperCase() ?? location;
    return Object.entries(CONTINENTS).find(([, pattern]) => pattern.test(region))?.[0];
  });
  if (ends.includes('latin')) return confirmed(0.14);
  if (ends.includes('mexico')) return assumed(0.14);
  if (ends.includes(undefined)) return assumed(0.08);
  if (ends.includes('asia')) return confirmed(0.08);
  return confirmed(ends[0] === ends[1] ? 0.02 : 0.05);
}
