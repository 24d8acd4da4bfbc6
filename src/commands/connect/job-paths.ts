// Which path serves a job for what. `handout` and the page use this too, so it reads no config.
import { type UsablePlace, urlOfPlace } from '../../model/access/places.js';
import { isPeople } from '../../model/access/principal.js';
import { mayWrite } from '../../model/access/roles.js';
import { LOG_WRITER } from '../../model/bucket/bucket.js';
import { CHECKPOINT_PATH, COMPILE_CACHE_PATH } from '../../model/bucket/purpose.js';
import { unique } from '../../model/collections.js';
import { shellWord } from '../../model/escapes.js';
import type { Purpose } from '../../model/input.js';
import { someOf } from '../../model/words.js';
import { isMountable, mountPathOf } from './mounts.js';

/** Each name, with the purpose that serves it and its path inside that. */
export type Names = Readonly<Record<string, readonly [Purpose, string]>>;

export const TFDS_PATH = 'tensorflow_datasets';

export const NAMES = {
  env: {
    DATA_DIR: ['data', ''],
    TFDS_DATA_DIR: ['data', TFDS_PATH],
    CHECKPOINT_DIR: ['checkpoints', CHECKPOINT_PATH],
    JAX_COMPILATION_CACHE_DIR: ['compile-cache', COMPILE_CACHE_PATH],
  },
  maxtext: {
    // MaxText adds RUN_NAME/checkpoints/.
    base_output_directory: ['checkpoints', 'maxtext'],
    // It gives this to TFDS as data_dir.
    dataset_path: ['data', TFDS_PATH],
    jax_cache_dir: ['compile-cache', COMPILE_CACHE_PATH],
  },
} as const satisfies Record<string, Names>;

export type Target = keyof typeof NAMES;

export interface JobPath {
  readonly name: string;
  readonly purpose: Purpose;
  readonly place: UsablePlace;
  readonly path: string;
}

/** Returns the target's paths, in the place that `choose` gives for each purpose. */
export function jobPaths(
  target: Target,
  choose: (purpose: Purpose) => UsablePlace | undefined,
): JobPath[] {
  return Object.entries<Names[string]>(NAMES[target]).flatMap(([name, [purpose, inner]]) => {
    const place = choose(purpose);
    if (place === undefined) return [];
    const isMount = place.bucket.zonal && purpose !== 'data';
    const start = isMount ? `${mountPathOf(place)}/` : urlOfPlace(place);
    return [{ name, purpose, place, path: `${start}${inner}`.replace(/\/$/, '') }];
  });
}

export function howToPrepare({ place, path }: JobPath): string {
  const writers = place.bucket.grants
    .filter((grant) => mayWrite(grant.role) && isPeople(grant) && grant.member !== LOG_WRITER)
    .filter(({ folder = '' }) => place.folder.startsWith(folder))
    .map(({ member }) => member.replace(/^user:/, ''));
  const who = someOf(unique(writers), 3) || "the project's Owner";
  return `TensorFlow Datasets writes a dataset when it is first loaded, but this account has read-only access to gs://${place.bucket.name}. Someone who can write there (${who}) prepares each dataset once: tfds build DATASET ${shellWord(`--data_dir=${path}`)}`;
}

/**
 * Returns the places that could serve, of which `named` buckets come first. A bucket with no purpose
 * serves where none has that one, but never as a compile cache, whose writers can run code.
 */
export function placesFor<Place extends UsablePlace>(
  purpose: Purpose,
  places: readonly Place[],
  named: readonly string[] = [],
): Place[] {
  const able = places.filter(
    (place) =>
      purpose === 'data' || (place.canWrite && (!place.bucket.zonal || isMountable(place))),
  );
  const meant = able.filter(({ bucket }) => bucket.purpose === purpose);
  const general = able.filter(({ bucket }) => !bucket.purpose && purpose !== 'compile-cache');
  // In a course, data comes from the shared area, which students and teams only read.
  const shared = general.filter(({ bucket, canWrite }) => bucket.course && !canWrite);
  const chosen = (some: Place[]): Place[] =>
    some.filter(({ bucket }) => named.includes(bucket.name));
  return (
    [chosen(meant), chosen(shared), chosen(general), meant, shared, general].find(
      ({ length }) => length > 0,
    ) ?? []
  );
}
