import * as z from 'zod';
import { mapKeys, valueAt } from '../collections.js';
import type { SettingsInput } from '../input.js';
import { bucketName, kmsKeyName, positiveCount, storageClass } from '../names.js';
import type { Place } from '../place.js';
import { entry, flag, HINTS, text } from '../shape.js';
import { camelCase, snakeCase } from '../words.js';

export const SECONDS_A_DAY = 86_400;
export const DEFAULT_SOFT_DELETE_DAYS = 7;
/** Stands for a setting that a bucket lacks. */
export const NONE = 'none';

/** A bucket as the JSON API describes it. */
export type LiveBucket = Readonly<Record<string, unknown>>;

/** All that synth, `settings`, `adopt`, `verify` and the plan know of one setting. */
export interface Setting<T = unknown> {
  /** Its type as a key of the config. Without one, it is set under `settings`. */
  readonly schema?: z.ZodType<T extends object ? { [K in keyof T]: T[K] | null } : T>;
  /** Gives the key's value its normal form, or reports why it has none. */
  read?(value: T, place: Place): T | undefined;
  /** For a bucket that we create. */
  readonly default?: T;
  /** Its path among the provider's arguments, in camelCase. */
  readonly argument: string;
  /** Its path in the JSON API, or how to get it from there. The same as `argument` by default. */
  readonly field?: string | ((live: LiveBucket) => unknown);
  /** What it is when the API leaves it out. `verify` expects this where our bucket sets nothing. */
  readonly absent?: unknown;
  /** What `verify` calls it, if not by its key. */
  readonly label?: string;
  /** The key counts days, where the provider and the API count seconds. */
  readonly isInDays?: true;
  /** It is set when the bucket is made, and a change replaces the bucket. */
  readonly isFixed?: true;
  /** The key says all that the argument can, so `settings` refuses the argument. */
  readonly isKeyOnly?: true;
  /** The key also makes a grant, so the argument does not stand for it. */
  readonly addsGrant?: true;
  /** The API shows it only to some callers, so `verify` can't tell that it is missing. */
  readonly isHidden?: true;
}

/** The settings that have no key of ours. */
interface PassedSettings {
  readonly uniformBucketLevelAccess?: boolean;
  readonly publicAccessPrevention?: string;
  readonly defaultEventBasedHold?: boolean;
  readonly enableObjectRetention?: boolean;
  readonly isRetentionLocked?: boolean;
  readonly terminalStorageClass?: string;
  readonly rpo?: string;
  readonly website?: object;
  readonly cors?: readonly object[];
  readonly dataLocations?: readonly string[];
  readonly ipFilter?: object;
}

export type Settings = SettingsInput & PassedSettings;

type Keyed = {
  readonly [K in keyof SettingsInput]-?: Setting<NonNullable<SettingsInput[K]>> & {
    schema: z.ZodType;
  };
};
type Passed = { readonly [K in keyof PassedSettings]-?: Setting<NonNullable<PassedSettings[K]>> };

const TABLE: Keyed & Passed = {
  uniformBucketLevelAccess: {
    default: true,
    argument: 'uniformBucketLevelAccess',
    field: 'iamConfiguration.uniformBucketLevelAccess.enabled',
    absent: false,
    label: 'Uniform bucket-level access',
  },
  publicAccessPrevention: {
    default: 'enforced',
    argument: 'publicAccessPrevention',
    field: 'iamConfiguration.publicAccessPrevention',
    absent: 'inherited',
    label: 'Public access prevention',
  },
  storageClass: {
    schema: text,
    read: (value, place) => place.read(value, storageClass),
    default: 'STANDARD',
    argument: 'storageClass',
    isKeyOnly: true,
  },
  softDeleteDays: {
    schema: z
      .int()
      .register(HINTS, { fix: 'Write a whole number alone, such as 7, or 0 for off.' }),
    default: DEFAULT_SOFT_DELETE_DAYS,
    argument: 'softDeletePolicy.retentionDurationSeconds',
    absent: 0,
    isInDays: true,
  },
  versioning: {
    schema: flag,
    // Written out when off too: without the block, the provider leaves versioning as it finds it.
    default: false,
    argument: 'versioning.enabled',
    absent: false,
    isKeyOnly: true,
  },
  hierarchical: {
    schema: flag,
    argument: 'hierarchicalNamespace.enabled',
    absent: false,
    isFixed: true,
    isKeyOnly: true,
  },
  autoclass: {
    schema: flag,
    argument: 'autoclass.enabled',
    absent: false,
  },
  retentionDays: {
    schema: z.int(),
    read: positiveCount,
    argument: 'retentionPolicy.retentionPeriod',
    absent: NONE,
    isInDays: true,
  },
  logging: {
    schema: entry({ logBucket: text, logObjectPrefix: text.nullish() }, '{ logBucket: my-logs }'),
    read: (value, place) => ({
      ...value,
      logBucket: place.at('logBucket').read(value.logBucket, bucketName) ?? '',
    }),
    argument: 'logging',
    absent: { logBucket: NONE },
    addsGrant: true,
  },
  defaultKmsKeyName: {
    schema: text,
    read: (value, place) => place.read(value, kmsKeyName),
    argument: 'encryption.defaultKmsKeyName',
    absent: NONE,
    addsGrant: true,
  },
  requesterPays: {
    schema: flag,
    argument: 'requesterPays',
    field: 'billing.requesterPays',
    absent: false,
  },
  defaultEventBasedHold: { argument: 'defaultEventBasedHold', absent: false },
  enableObjectRetention: {
    argument: 'enableObjectRetention',
    field: (live) => valueAt(live, 'objectRetention.mode') === 'Enabled',
    absent: false,
    isFixed: true,
  },
  isRetentionLocked: { argument: 'retentionPolicy.isLocked', absent: false },
  terminalStorageClass: { argument: 'autoclass.terminalStorageClass' },
  rpo: { argument: 'rpo' },
  website: { argument: 'website' },
  cors: { argument: 'cors', absent: [] },
  dataLocations: { argument: 'customPlacementConfig.dataLocations', isFixed: true },
  ipFilter: { argument: 'ipFilter', isHidden: true },
};

export const SETTINGS = Object.entries(TABLE) as [keyof Settings, Setting][];

/** The rows' keys, for the config's schema. */
export const SETTING_SCHEMAS = Object.fromEntries(
  SETTINGS.flatMap(([key, { schema }]): [string, z.ZodType][] =>
    schema ? [[key, schema.nullish()]] : [],
  ),
) as { [K in keyof SettingsInput]-?: z.ZodOptional<z.ZodType<SettingsInput[K]>> };

/** The top-level argument that holds a setting, as the provider spells it. */
export function blockOf({ argument }: Setting): string {
  return snakeCase(argument.replace(/\..*/, ''));
}

/** A setting's value in the provider's arguments, in the key's own unit. */
export function fromArguments(row: Setting, values: object): unknown {
  return inKeyUnit(row, mapKeys(valueAt(values, snakeCase(row.argument)), camelCase));
}

export function fromLive(row: Setting, live: LiveBucket): unknown {
  const { field = row.argument } = row;
  return inKeyUnit(row, typeof field === 'string' ? valueAt(live, field) : field(live));
}

export function toArgument({ isInDays }: Setting, value: unknown): unknown {
  return isInDays ? Math.round(Number(value) * SECONDS_A_DAY) : value;
}

export function inKeyUnit({ isInDays }: Setting, value: unknown): unknown {
  return isInDays && value !== undefined && value !== NONE ? Number(value) / SECONDS_A_DAY : value;
}

/** What a live bucket has, by our keys. */
export function liveSettings(live: LiveBucket): Settings {
  return Object.fromEntries(SETTINGS.map(([key, row]) => [key, fromLive(row, live)]));
}
