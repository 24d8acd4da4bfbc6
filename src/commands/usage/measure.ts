import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { scopeUrl } from '../../model/access/grants.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy, sortedBy } from '../../model/collections.js';
import { type Charge, storageCharge } from '../../model/cost/estimate.js';
import { Tally } from '../../model/cost/tally.js';
import { urlOf } from '../../model/course/course.js';
import type { OwnedHome } from '../../model/course/homes.js';
import type { Problem } from '../../model/problem.js';
import { isData } from '../deploy/kinds/placeholder.js';

/** A home, a top-level prefix, or the objects at the top of a bucket. */
export interface StoragePlace {
  readonly url: string;
  readonly home?: OwnedHome;
  readonly live: Tally;
  readonly oldVersions: Tally;
}

export interface BucketUsage {
  readonly bucket: string;
  readonly places: readonly StoragePlace[];
  /** For a month, one for each storage class. Undefined where the location is unknown. */
  readonly charges: readonly Charge[] | undefined;
  readonly problem?: Problem;
}

const HOME_FOLDER = /^(?:students|teams)\/[^/]*\//;

/** Lists each bucket once, and keeps only sums. */
export function measure(
  cloud: CloudStorage,
  buckets: readonly Bucket[],
  homes: readonly OwnedHome[],
): Promise<BucketUsage[]> {
  const homesIn = groupBy(homes, ({ bucket }) => bucket);
  return flatMapConcurrently(buckets, async (bucket) => {
    const { name } = bucket;
    const usage = await attempt(measureBucket(cloud, bucket, homesIn.get(name) ?? []));
    if (!(usage instanceof CloudError)) return [usage];
    const problem =
      usage.status === 404
        ? { message: 'It does not exist, so it is left out.', fix: 'Deploy the config.' }
        : { message: `It can't be listed, so it is left out: ${usage.reason}`, fix: '' };
    return [{ bucket: name, places: [], charges: [], problem: { bucket: name, ...problem } }];
  });
}

async function measureBucket(
  cloud: CloudStorage,
  bucket: Bucket,
  homes: readonly OwnedHome[],
): Promise<BucketUsage> {
  const placeAt = (url: string, home?: OwnedHome): StoragePlace => ({
    url,
    home,
    live: new Tally(),
    oldVersions: new Tally(),
  });
  const places = new Map(homes.map((home) => [home.folder ?? '', placeAt(urlOf(home), home)]));
  const bytesByClass = new Map<string | undefined, number>();
  for await (const object of cloud.objects(bucket.name)) {
    if (!isData(object)) continue;
    const prefix = prefixOf(object.name, bucket);
    const place = places.get(prefix) ?? placeAt(`${scopeUrl({ bucket: bucket.name })}/${prefix}`);
    places.set(prefix, place);
    (object.timeDeleted ? place.oldVersions : place.live).add(object);
    const { storageClass, size } = object;
    bytesByClass.set(storageClass, (bytesByClass.get(storageClass) ?? 0) + Number(size));
  }
  const { location } = bucket;
  return {
    bucket: bucket.name,
    places: sortedBy(places.values(), ({ url }) => url),
    charges:
      location === undefined
        ? undefined
        : [...bytesByClass].map(([name, bytes]) => storageCharge(bucket, location, bytes, name)),
  };
}

function prefixOf(name: string, { course }: Bucket): string {
  if (course === 'home') return '';
  return (course && HOME_FOLDER.exec(name)?.[0]) ?? name.slice(0, name.indexOf('/') + 1);
}
