// How a place is mounted with Cloud Storage FUSE, the same on GKE and on a VM.
import { type UsablePlace, urlOfPlace } from '../../model/access/places.js';
import { digest } from '../../model/address.js';
import { linesOf } from '../command.js';

export type Profile = 'training' | 'checkpointing';

/** Never `serving`, which on GKE creates billed caches in every zone of the cluster. */
export function profileOf({ bucket, canWrite }: UsablePlace): Profile | undefined {
  if (bucket.purpose !== undefined) return bucket.purpose === 'data' ? 'training' : 'checkpointing';
  if (!bucket.gkeProfiles) return undefined;
  return canWrite ? 'checkpointing' : 'training';
}

const LONGEST_LABEL = 63;

/** A Kubernetes label for the texts. Where a character or some length is lost, a digest keeps two apart. */
export function labelOf(first: string, ...more: readonly string[]): string {
  const parts = [first, ...more].filter(Boolean);
  if (parts.length === 1 && first.length <= LONGEST_LABEL && /^[a-z0-9-]+$/.test(first))
    return first;
  const hash = digest(JSON.stringify(parts)).slice(0, 8);
  const readable = parts
    .join('-')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  return `${readable.slice(0, LONGEST_LABEL - hash.length - 1).replace(/-$/, '')}-${hash}`;
}

/** A folder is not mounted inside its bucket, since one FUSE mount can't be relied on to hold another. */
export function mountPathOf({ bucket, folder }: UsablePlace): string {
  return `/gcs/${folder === '' ? bucket.name : labelOf(bucket.name, folder)}`;
}

/** Orbax finishes a save on a mount by renaming a folder, which only a hierarchical bucket does by itself. */
export function needsRenameLimit({ bucket, canWrite }: UsablePlace): boolean {
  return canWrite && !bucket.storage.hierarchical && !bucket.zonal;
}

/**
 * gcsfuse first asks for the whole bucket's layout, which a folder's member may not. The question
 * can be turned off, but then the bucket is used as a flat one.
 */
export function isMountable({ bucket, isConfined }: UsablePlace): boolean {
  return !isConfined || !(bucket.storage.hierarchical || bucket.zonal);
}

export function mountNotes(places: readonly UsablePlace[]): string[] {
  return linesOf(
    places
      .filter((place) => !isMountable(place))
      .map(
        (place) =>
          `${place.folder} is not mounted, because gcsfuse refuses a member of one folder on a hierarchical bucket. Use the path ${urlOfPlace(place)} instead.`,
      ),
    places.filter(isMountable).some(profileOf) && STALE_METADATA,
  );
}

const STALE_METADATA =
  "The gcsfuse mounts below cache metadata for ever, so they don't notice when another host overwrites an object.";
