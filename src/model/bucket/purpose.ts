import type { BucketInput, Purpose } from '../input.js';
import { count } from '../words.js';
import type { Bucket } from './bucket.js';
import { ZONAL_CLASS, ZONAL_CLIENTS } from './rapid.js';
import type { Preset } from './storage.js';

/** Where in a compile cache's bucket JAX keeps it. */
export const COMPILE_CACHE_PATH = 'jax/';

/** Where in its bucket a job is told to save. */
export const CHECKPOINT_PATH = 'checkpoints/';

const PRESETS: Readonly<Record<Purpose, Preset>> = {
  data: { hierarchical: true, softDeleteDays: 7 },
  checkpoints: { hierarchical: true, softDeleteDays: 0, abortIncompleteMultipartUploadDays: 7 },
  'compile-cache': { softDeleteDays: 0, expire: { [COMPILE_CACHE_PATH]: 30 } },
};

/** What `purpose` and `zonal` choose. */
export function presetOf(
  { purpose, zonal }: Pick<BucketInput, 'purpose' | 'zonal'>,
  zones: readonly string[],
): Preset {
  return {
    ...(purpose && PRESETS[purpose]),
    ...(zonal && {
      storageClass: ZONAL_CLASS,
      dataLocations: zones.map((zone) => zone.toUpperCase()),
      hierarchical: true,
      softDeleteDays: 0,
      // It takes no multipart upload.
      abortIncompleteMultipartUploadDays: undefined,
    }),
  };
}

/** What `purpose` and `zonal` came to. Lifecycle rules have sentences of their own. */
export function describeUse(bucket: Bucket): string[] {
  const { purpose, zonal, zones = [] } = bucket;
  return [
    ...(purpose ? [describePurpose(bucket)] : []),
    ...(zonal
      ? [
          `Zonal${zones.map((zone) => `, in ${zone}`).join('')}, with no soft delete. By default, a project may keep 1 TB in zonal buckets in each zone. ${ZONAL_CLIENTS}`,
        ]
      : []),
  ];
}

function describePurpose({ purpose, manage, storage }: Bucket): string {
  if (manage === 'grants') return `For ${purpose}. That changes none of its settings.`;
  const { hierarchical, softDeleteDays: days } = storage;
  const undo = days
    ? `soft delete for ${count(days, 'day')}`
    : `no soft delete, so there is no undo for a deleted or overwritten ${purpose === 'checkpoints' ? 'checkpoint' : 'object'}`;
  return `For ${purpose}: ${hierarchical ? 'hierarchical' : 'flat'}; ${undo}.`;
}

export function isHierarchicalByPurpose({ purpose, zonal, storage }: Bucket): boolean {
  return !zonal && storage.hierarchical === true && presetOf({ purpose }, []).hierarchical === true;
}

export const KEEP_FLAT =
  'To keep a flat bucket as it is, write "hierarchical: false" beside its "purpose".';
