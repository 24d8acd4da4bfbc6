import { overwriteLock } from '../access/abilities.js';
import type { Bucket } from '../bucket/bucket.js';
import { locationKind } from '../bucket/locations.js';
import { ZONAL_CLASS } from '../bucket/rapid.js';
import { DEFAULT_SOFT_DELETE_DAYS } from '../bucket/settings.js';
import { unique } from '../collections.js';
import type { Course } from '../course/course.js';
import { daysUntilDeleted, mostOldVersions } from './lifetimes.js';
import {
  type Basis,
  leastSure,
  type Price,
  PRICE_LIST,
  pricesAt,
  rapidPrice,
  transferPrice,
} from './prices.js';
import { GIB } from './units.js';
import { CHECKPOINTS_KEPT, gibKept, shareOf, type Workload } from './workload.js';

export const DAYS_A_MONTH = 30;

export interface Charge {
  readonly gib: number;
  readonly usd: number;
  readonly basis: Basis;
}

/** The cost of the part of the workload that suits this bucket's purpose. */
export interface BucketCost {
  readonly bucket: string;
  readonly location: string;
  readonly storageClass: string;
  readonly softDeleteDays: number;
  /** Nothing caps old versions, so `oldVersions` is one month's worth, and grows by that each month. */
  readonly versionsGrow: boolean;
  /** For a job that replaces its checkpoints, keeping only the latest. */
  readonly monthly: {
    readonly storage: Charge;
    readonly latestCheckpoints: Charge;
    readonly softDelete: Charge;
    readonly oldVersions: Charge;
    readonly earlyDeletion: Charge;
    readonly replication: Charge;
    /** With all the data held in every zone of a `cache`. */
    readonly cache?: Charge;
    /** Writing checkpoints to a zonal bucket. */
    readonly writes?: Charge;
  };
  /** For a job that keeps every checkpoint. It stands in place of what replacing them costs. */
  readonly keptCheckpoints: Charge & {
    /** No rule deletes them, so this is one month's worth, and grows by that each month. */
    readonly grows: boolean;
  };
  readonly total: Total;
  /** Of the data, or of one checkpoint in a bucket that holds no data. */
  readonly fullRead: {
    readonly sameRegion: Charge;
    /** On the same continent. */
    readonly otherRegion: Charge;
    readonly colab: { readonly low: Charge; readonly high: Charge };
    /** By a job in each other region of the config. */
    readonly fromRegions: Readonly<Record<string, Charge>>;
  };
}

/** A month's bill, for a job that replaces its checkpoints and for one that keeps them all. */
export interface Total {
  readonly replacedUsd: number;
  readonly keptUsd: number;
}

export interface Estimate extends Workload {
  readonly prices: typeof PRICE_LIST;
  readonly buckets: readonly BucketCost[];
  /** Buckets whose location the config doesn't give. */
  readonly unpriced: readonly string[];
  /** The whole course, if each student had the workload. */
  readonly course?: CourseCost;
  readonly total: Total;
}

export interface CourseCost extends BucketCost {
  readonly students: number;
  readonly monthlyUsd: number;
}

export function estimateCost(
  buckets: readonly Bucket[],
  workload: Workload,
  course?: Course,
): Estimate {
  const regions = unique(buckets.flatMap(({ location }) => location?.match(/^.+-.+$/) ?? []));
  const costs = buckets.flatMap((bucket) =>
    bucket.location === undefined
      ? []
      : [bucketCost(bucket, bucket.location, shareOf(bucket, workload), regions)],
  );
  const ofCourse = course && courseCost(course, workload);
  const inCourse = new Set(course?.buckets.map(({ name }) => name));
  const totals = [
    ...costs.filter(({ bucket }) => !inCourse.has(bucket)),
    ...(ofCourse ? [ofCourse] : []),
  ].map(({ total }) => total);
  return {
    ...workload,
    prices: PRICE_LIST,
    buckets: costs,
    unpriced: buckets.filter(({ location }) => location === undefined).map(({ name }) => name),
    course: ofCourse,
    total: {
      replacedUsd: sum(totals.map(({ replacedUsd }) => replacedUsd)),
      keptUsd: sum(totals.map(({ keptUsd }) => keptUsd)),
    },
  };
}

function courseCost({ buckets: [bucket], students }: Course, each: Workload): CourseCost {
  const all = {
    ...each,
    sizeGib: each.sizeGib * students.length,
    checkpointGib: each.checkpointGib * students.length,
  };
  const cost = bucketCost(bucket, bucket.location ?? '', all, []);
  return { ...cost, students: students.length, monthlyUsd: cost.total.replacedUsd };
}

/** A month of storing what is there now. It is not rounded, as many small ones are added up. */
export function storageCharge(
  { storage }: Bucket,
  location: string,
  bytes: number,
  storageClass = 'STANDARD',
): Charge {
  const { usd, basis } = pricesAt(location, locationKind(location, storage), storageClass).storage;
  return { gib: bytes / GIB, usd: (bytes / GIB) * usd, basis };
}

function bucketCost(
  bucket: Bucket,
  location: string,
  workload: Workload,
  regions: readonly string[],
): BucketCost {
  const { storage, cache, zonal } = bucket;
  const {
    storageClass = zonal ? ZONAL_CLASS : 'STANDARD',
    softDeleteDays = zonal ? 0 : DEFAULT_SOFT_DELETE_DAYS,
  } = storage;
  const kind = locationKind(location, storage);
  const prices = pricesAt(location, kind, storageClass);
  const stored = assumedUnless(storage.storageClass, prices.storage);
  const readGib = workload.sizeGib || workload.checkpointGib;
  const read = (transfer: Price): Charge =>
    charge(readGib, { ...transfer, usd: transfer.usd + prices.retrievalUsd });

  const savedIn = (days: number): number =>
    overwriteLock(bucket) === undefined ? gibKept(workload, days) : 0;
  const versionsCap = storage.versioning ? mostOldVersions(storage, workload) : 0;
  const versionsGrow = versionsCap === Infinity;
  // Versions that are never deleted reach neither soft delete nor an early-deletion fee.
  const deletedIn = (days: number): number => (versionsGrow ? 0 : savedIn(days));
  const versionsGib = versionsGrow ? savedIn(DAYS_A_MONTH) : Math.min(savedIn(365), versionsCap);
  const earlyGib = deletedIn(Math.max(0, prices.minimumDays - softDeleteDays));
  const replacing = {
    latestCheckpoints: charge(
      Math.min(savedIn(DAYS_A_MONTH), CHECKPOINTS_KEPT * workload.checkpointGib),
      stored,
    ),
    softDelete: charge(deletedIn(softDeleteDays), assumedUnless(storage.softDeleteDays, stored)),
    oldVersions: charge(versionsGib, stored),
    earlyDeletion: charge(earlyGib, { ...stored, basis: leastSure(stored.basis, 'unconfirmed') }),
  };
  const lifetime = daysUntilDeleted(storage);
  const grows = lifetime === Infinity;
  const billedDays = grows ? DAYS_A_MONTH : Math.max(lifetime + softDeleteDays, prices.minimumDays);
  const keptCheckpoints = { ...charge(savedIn(billedDays), stored), grows };
  const either = {
    storage: charge(workload.sizeGib, stored),
    replication: charge(kind === 'region' ? 0 : savedIn(DAYS_A_MONTH), prices.replication),
    ...(cache && {
      cache: charge(readGib * cache.zones.length, rapidPrice('cachedMonth', location)),
    }),
    ...(zonal && { writes: charge(savedIn(DAYS_A_MONTH), rapidPrice('write', location)) }),
  };
  const totalWith = (...charges: readonly Charge[]): number =>
    sum([...Object.values(either), ...charges].map(({ usd }) => usd));
  const elsewhere = regions.filter((region) => region !== location);
  return {
    bucket: bucket.name,
    location,
    storageClass,
    softDeleteDays,
    versionsGrow,
    monthly: { ...either, ...replacing },
    keptCheckpoints,
    total: {
      replacedUsd: totalWith(...Object.values(replacing)),
      keptUsd: totalWith(keptCheckpoints),
    },
    fullRead: {
      sameRegion: read(cache ? rapidPrice('read', location) : prices.local),
      otherRegion: read(prices.nearby),
      colab: { low: read(prices.local), high: read(prices.far) },
      fromRegions: Object.fromEntries(
        elsewhere.map((region) => [
          region.toLowerCase(),
          read(transferPrice(location, storage, region)),
        ]),
      ),
    },
  };
}

function sum(amounts: readonly number[]): number {
  return Math.round(amounts.reduce((cents, usd) => cents + usd * 100, 0)) / 100;
}

/** A bucket that we didn't create may not have Google's default. */
function assumedUnless(setting: unknown, price: Price): Price {
  return setting === undefined ? { ...price, basis: 'assumed' } : price;
}

function charge(gib: number, { usd, basis }: Price): Charge {
  return { gib, usd: Math.round(gib * usd * 100) / 100, basis };
}
