import type { WarningId } from '../../src/model/checks/ids.js';

type Keys = Record<string, unknown>;
type Pair = [warns: Keys, quiet: Keys];

const people = (length: number): string[] => Array.from({ length }, (_, i) => `u${i}@example.com`);

export const QUIET_BUCKET = {
  name: 'demo-data',
  location: 'us-central1-a',
  admins: 'me@example.com',
};

/** Keys to add to that bucket. */
export const BUCKET_CASES: Record<
  Exclude<
    WarningId,
    | `course-${string}`
    | 'log-bucket-location'
    | 'untested-provider'
    | 'unused-account'
    | 'account-project'
  >,
  Pair
> = {
  'access-ended': [
    { readers: { who: 'a@x.com', until: '2020-01-31' } },
    { readers: { who: 'a@x.com', until: '2999-01-31' } },
  ],
  'cannot-checkpoint': [
    { roles: { objectAdmin: 'tpu-vm' } },
    { roles: { objectAdmin: 'tpu-vm', legacyBucketReader: 'tpu-vm' } },
  ],
  'colab-shared-account': [{ tpu: 'colab-tpu' }, { tpu: 'tpu-vm' }],
  'dotted-name': [{ name: 'data.example.com' }, { name: 'data.example.com', manage: 'import' }],
  'folders-on-hierarchical': [
    { hierarchical: true, folders: { path: 'a' } },
    { hierarchical: true },
  ],
  'force-destroy': [{ forceDestroy: true }, { forceDestroy: false }],
  'legacy-role-limit': [
    { iam: 'authoritative', tpu: people(48) },
    { iam: 'authoritative', tpu: people(47) },
  ],
  'log-bucket-access': [
    { logging: { logBucket: 'elsewhere' } },
    {
      logging: { logBucket: 'demo-data' },
      roles: { objectCreator: 'group:cloud-storage-analytics@google.com' },
    },
  ],
  'multi-region': [{ location: 'us' }, { location: 'nam4' }],
  'no-writer': [
    { admins: [], readers: 'a@x.com' },
    { admins: [], writers: 'a@x.com' },
  ],
  'retention-blocks-overwrite': [{ retentionDays: 1 }, {}],
  'shared-compile-cache': [
    { purpose: 'compile-cache', writers: 'domain:example.edu' },
    { purpose: 'compile-cache', writers: 'gke:training/*', readers: 'group:lab@example.com' },
  ],
  'unserved-zone': [
    { location: 'us-central2-b', cache: true },
    { location: 'europe-west4-b', cache: true },
  ],
  'slow-grants': [{ admins: people(21) }, { admins: people(20) }],
  'tpu-node-account': [{ tpu: 'tpu-node' }, { tpu: 'vertex' }],
  'uncapped-versions': [{ versioning: true }, { versioning: true, maxOldVersions: 3 }],
  'unknown-placeholder': [{ folders: { path: '{user}/' } }, { folders: { path: '{region}/${a}' } }],
  'unknown-role': [
    { roles: { 'roles/storage.viewer': 'a@x.com' } },
    { roles: { objectViewer: 'a@x.com', 'organizations/1/roles/lister': 'a@x.com' } },
  ],
  'unknown-setting': [{ settings: { colour: 'red' } }, { settings: { deletionPolicy: 'PREVENT' } }],
  'unknown-region': [{ location: 'us-centrl1-a' }, { location: 'us-central2-b' }],
};

export const QUIET_COURSE = {
  staff: 'prof@example.edu',
  bucket: 'cs101',
  location: 'us-central1',
  softDeleteDays: 0,
  waive: { id: 'course-project-access', reason: 'a project of its own' },
};

export const COURSE_CASES: Record<Extract<WarningId, `course-${string}`>, Pair> = {
  'course-ended': [{ ends: '2020-06-15' }, { ends: '2999-06-15' }],
  'course-expire-unused': [{ expire: { 'tmp/': 7 } }, { expire: { 'students/': 7 } }],
  'course-project-access': [{ waive: [] }, {}],
  'course-soft-delete': [{ softDeleteDays: 7 }, {}],
  'course-unmatched': [
    { people: { 'anne@example.edu': { team: 'Red' } } },
    { people: { 'ann@example.edu': { team: 'Red' } }, teams: { red: { writers: 'tpu-vm:42' } } },
  ],
};
