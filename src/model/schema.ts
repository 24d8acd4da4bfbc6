// The shape of the input. input.ts says what each key means; a description here helps with a missing one.
import * as z from 'zod';
import { SETTING_SCHEMAS } from './bucket/settings.js';
import { WARNING_IDS } from './checks/ids.js';
import type { ConfigInput } from './input.js';
import { entry, flag, HINTS, oneOrMany, text } from './shape.js';

export const CONFIG_VERSION = 1;

const textOrNumber = z.union([text, z.number()]);
const identity = text.describe(
  'An address, group:ADDRESS, domain:DOMAIN, sa:ID, tpu-vm, gke:NAMESPACE/ACCOUNT, vertex or a principal:// identifier.',
);
// An empty `until` is refused: it would be access for ever.
const until = z.string().register(HINTS, { fix: 'Write a day, such as 2027-06-15, or remove it.' });
// So is an empty `env`: it would be every environment.
const env = oneOrMany(
  text.describe('Name an environment. For all of them, remove the key.'),
).optional();
const guest = entry(
  { who: identity, until: until.optional(), env },
  'me@example.com, or { who: me@example.com, until: 2027-06-15 }',
);
const grantees = oneOrMany(z.union([identity, guest])).meta({ id: 'identities' });
const label = z.union([z.string().register(HINTS, { ifEmpty: '' }), z.number(), flag]);
const waiver = entry(
  { id: z.enum(WARNING_IDS), reason: text },
  '{ id: no-writer, reason: filled by another team }',
);

const project = {
  project: text.nullish(),
  projectNumber: textOrNumber.nullish(),
  labels: z.record(text, label).nullish(),
  timezone: text.nullish(),
  waive: oneOrMany(waiver).nullish(),
};

const folderAccess = {
  writers: grantees.nullish(),
  readers: grantees.nullish(),
  roles: z.record(text, grantees).nullish(),
};

const folder = entry(
  { path: text, ...folderAccess },
  '{ path: evals/, writers: [me@example.com] }',
);

const expire = (fix: string): z.ZodRecord<typeof text, z.ZodInt> =>
  z.record(text, z.int()).register(HINTS, { fix });
const COURSE_EXPIRY = 'Write "expire" with a prefix and its days, such as { students/: 90 }.';

/** The keys that change the bucket itself, which `manage: grants` never does. */
export const storageShape = {
  ...SETTING_SCHEMAS,
  expire: expire(
    'Write a prefix and its days, such as { tmp/: 7 }. To delete every object of the bucket by age, use "deleteAfterDays".',
  ).nullish(),
  deleteAfterDays: z.int().nullish(),
  abortIncompleteMultipartUploadDays: z.int().nullish(),
  maxOldVersions: z.int().nullish(),
  settings: z.record(text, z.unknown()).nullish(),
};

const location = z
  .string()
  .register(HINTS, { fix: 'Write one location, or use "locations".' })
  .describe("Your TPU's zone (means its region), a region, a dual- or multi-region.");

const CACHE_EXAMPLE = 'true, or { zones: [us-east5-b], ttlDays: 3 }';
const cacheSwitch = z.boolean().register(HINTS, { fix: `Write ${CACHE_EXAMPLE}.` });
const cache = entry(
  { zones: oneOrMany(text).nullish(), ttlDays: z.int().nullish() },
  CACHE_EXAMPLE,
);

export const bucketSchema = z.strictObject({
  name: text.describe("The bucket's global name. {region} stands for its region."),
  location: location.nullish(),
  purpose: z.enum(['data', 'checkpoints', 'compile-cache']).nullish(),
  zonal: flag.nullish(),
  cache: z.union([cacheSwitch, cache]).nullish(),
  gkeProfiles: flag.nullish(),
  ...project,
  tpu: grantees.nullish(),
  admins: grantees.nullish(),
  ...folderAccess,
  folders: oneOrMany(folder).nullish(),
  ...storageShape,
  iam: z.enum(['additive', 'authoritative', 'exclusive']).nullish(),
  manage: z.enum(['create', 'import', 'grants']).nullish(),
  forceDestroy: flag.nullish(),
  protect: flag.nullish(),
});

const ENTRY_EXAMPLE = '{ name: my-data, location: us-central1-a }';

export const fleetSchema = bucketSchema
  .extend({
    locations: oneOrMany(text).nullish(),
    names: z.record(text, text).nullish(),
  })
  .register(HINTS, { example: ENTRY_EXAMPLE });

// An empty `account` is refused: the roster's address would be granted in its place.
const person = entry(
  { account: text.optional(), ends: text.optional(), team: text.optional() },
  '{ account: me@example.com, ends: 2027-08-01 }',
);
const team = entry({ writers: grantees.nullish() }, '{ writers: [tpu-vm:123456789012] }');

export const courseSchema = z.strictObject({
  bucket: text.describe("The name of the class's bucket."),
  location,
  roster: oneOrMany(text.describe('The class list, relative to this file.')),
  teamRoster: text.nullish(),
  accounts: text.nullish(),
  add: oneOrMany(text).nullish(),
  people: z.record(text, person).nullish(),
  teams: z.record(text, team).nullish(),
  domain: text.nullish(),
  column: textOrNumber.nullish(),
  teamColumn: textOrNumber.nullish(),
  rewriteDomains: z.record(text, text).nullish(),
  staff: grantees.nullish(),
  readers: grantees.nullish(),
  ends: text.nullish(),
  group: text.nullish(),
  exclude: oneOrMany(text).nullish(),
  layout: z.enum(['folders', 'buckets']).nullish(),
  softDeleteDays: storageShape.softDeleteDays,
  expire: expire(COURSE_EXPIRY).nullish(),
  ...project,
});
HINTS.add(courseSchema, { misplaced: new Map([['deleteAfterDays', COURSE_EXPIRY]]) });

const defaults = fleetSchema.omit({ name: true }).meta({ id: 'defaults' });

const allowance = entry(
  {
    guard: z.enum(['data-loss', 'expiry', 'removals', 'handover']),
    bucket: text.describe('The bucket on which to allow the change.'),
    until: text.describe('The last day on which the change is allowed, such as 2027-06-15.'),
    reason: text.describe('Say why it is safe, for whoever reviews this.'),
  },
  '{ guard: expiry, bucket: my-data, until: 2027-06-15, reason: tmp/ holds only scratch files }',
);

const deployment = {
  ...project,
  state: text.nullish(),
  backend: z.record(text, z.record(text, z.unknown())).nullish(),
  impersonate: text.nullish(),
  providerVersion: text.nullish(),
  serviceAccounts: oneOrMany(text.describe('An ID, such as trainer.')).nullish(),
  defaults: defaults.nullish(),
  allow: oneOrMany(allowance).nullish(),
  copied: z.record(text, text).register(HINTS, { example: '{ old-bucket: new-bucket }' }).nullish(),
};

const environment = z.strictObject({ ...deployment, course: courseSchema.partial().nullish() });
HINTS.add(environment, {
  ifEmpty: {},
  fix: 'Write the keys that differ here, or {}.',
  misplaced: new Map([
    ...Object.keys(defaults.shape).map(
      (key) => [key, 'Put it under this environment\'s "defaults".'] as const,
    ),
    [
      'buckets',
      'List the bucket at the top level, with "env: NAME" to keep it to one environment.',
    ],
  ]),
});
const environments = z.record(text, environment);
HINTS.add(environments, { example: '{ dev: {}, prod: { project: my-prod } }' });

const members = oneOrMany(identity).nullish();
const moduleGrants = entry(
  { tpu: members, admins: members, writers: members, readers: members },
  '{ writers: [trainer@my-project.iam.gserviceaccount.com] }',
);
const bucketEntry = fleetSchema.extend({ env, moduleGrants: moduleGrants.nullish() });
HINTS.add(bucketEntry, { example: ENTRY_EXAMPLE });

export const configSchema = z
  .strictObject({
    $schema: text.nullish(),
    version: z.int().nullish(),
    ...deployment,
    environments: environments.nullish(),
    buckets: oneOrMany(bucketEntry).nullish(),
    course: courseSchema.nullish(),
  })
  .meta({ anyOf: [{ required: ['project'] }, { required: ['environments'] }] });

/** What the top level or else the environment must give. */
export const requiredSchema = z.object({
  project: text.describe("The project's ID."),
  course: z
    .object(courseSchema.pick({ bucket: true, location: true, roster: true }).shape)
    .optional(),
});

/** A type without its nulls and its `readonly` and `?` marks, so that two can be compared whole. */
type Bare<T> = T extends readonly (infer Item)[]
  ? Bare<NonNullable<Item>>[]
  : T extends object
    ? { -readonly [K in keyof T]-?: Bare<NonNullable<T[K]>> }
    : T;
type Same<A extends B, B extends C, C = A> = B;

/** Compiles only while the schema and the public types have the same keys, of the same types. */
export type SchemaMatchesInput = Same<Bare<z.output<typeof configSchema>>, Bare<ConfigInput>>;
