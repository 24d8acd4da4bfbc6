import type { Bucket } from '../bucket/bucket.js';
import { unique } from '../collections.js';
import { grantsReaching, innerPathOf, permits } from './abilities.js';
import type { Principal } from './principal.js';
import { PERMISSION } from './roles.js';

/** A bucket, or a managed folder of it, that someone can surely read. */
export interface UsablePlace {
  readonly bucket: Bucket;
  /** Empty for the whole bucket. */
  readonly folder: string;
  readonly canWrite: boolean;
  /** They can't list the bucket outside this folder. */
  readonly isConfined?: boolean;
}

/** Returns the gs:// path to work in, with a closing slash. In a folder, that is its inner path. */
export function urlOfPlace({ bucket, folder }: UsablePlace): string {
  return `gs://${bucket.name}/${(folder && innerPathOf(bucket, folder)) || folder}`;
}

const TIERS = [
  [PERMISSION.get, PERMISSION.list],
  [PERMISSION.create, PERMISSION.delete],
];

/** By the config's grants, outermost first. A folder is listed only if it allows more than what is around it. */
export function usablePlaces(who: Principal, bucket: Bucket, now: Date): UsablePlace[] {
  const applicable = grantsReaching(who, bucket.grants).filter(({ doubt }) => doubt === undefined);
  const access = { bucket, applicable, hasUnseenGrants: false, now };
  const isConfined = permits(access, PERMISSION.list, '').allowed !== true;
  const places: UsablePlace[] = [];
  for (const folder of unique(applicable.map(({ grant }) => grant.folder ?? '')).sort()) {
    const [canRead, canWrite = false] = TIERS.map((permissions) =>
      permissions.every((permission) => permits(access, permission, folder).allowed === true),
    );
    const isCovered = places.some(
      (outer) => folder.startsWith(outer.folder) && (outer.canWrite || !canWrite),
    );
    if (canRead && !isCovered) places.push({ bucket, folder, canWrite, isConfined });
  }
  return places;
}
