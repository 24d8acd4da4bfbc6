import { describe, expect, test } from 'vitest';
import { deploymentOf, faultsOf, oneBucket, terraformOf } from '../model/support.js';

type Keys = Record<string, unknown>;

const [ANN, BOB] = ['ann@example.com', 'bob@example.com'];
const config = (entry: Keys, top: Keys = {}): Keys => ({
  project: 'demo-project',
  buckets: { name: 'demo-data', ...entry },
  ...top,
});
const HERE = { location: 'us-east5' };

describe('defaults', () => {
  test.for<[string, defaults: Keys, entry: Keys, writtenOut: Keys]>([
    ['fill in', { ...HERE, softDeleteDays: 0 }, {}, { ...HERE, softDeleteDays: 0 }],
    [
      'yield to an entry, even to false and 0',
      { protect: true, softDeleteDays: 30 },
      { ...HERE, protect: false, softDeleteDays: 0 },
      { ...HERE, softDeleteDays: 0 },
    ],
    [
      'add their grants',
      { readers: ANN, roles: { objectCreator: ANN }, folders: { path: 'a/', readers: ANN } },
      {
        ...HERE,
        readers: [BOB],
        roles: { objectCreator: BOB },
        folders: { path: 'a/', writers: BOB },
      },
      {
        ...HERE,
        readers: [ANN, BOB],
        roles: { objectCreator: [ANN, BOB] },
        folders: { path: 'a/', readers: ANN, writers: BOB },
      },
    ],
    [
      'add their labels',
      { labels: { a: 1, b: 1 } },
      { ...HERE, labels: { b: 2 } },
      { ...HERE, labels: { a: 1, b: 2 } },
    ],
    [
      'expire nothing where an entry says so',
      { expire: { 'tmp/': 7 } },
      { ...HERE, expire: {} },
      HERE,
    ],
    [
      'yield their locations to a location',
      { locations: ['us-west4', 'us-east1'], names: { 'us-west4': 'demo-west' } },
      HERE,
      HERE,
    ],
    [
      'yield their location to locations',
      HERE,
      { locations: 'us-west4' },
      { locations: 'us-west4' },
    ],
    [
      'keep their number from another project',
      { projectNumber: 111, tpu: 'tpu-vm' },
      { ...HERE, project: 'other-project' },
      { ...HERE, project: 'other-project', tpu: 'tpu-vm' },
    ],
    [
      'change no setting of an imported bucket',
      {
        readers: ANN,
        protect: true,
        expire: { 'tmp/': 7 },
        iam: 'authoritative',
        labels: { a: 1 },
      },
      { ...HERE, manage: 'import' },
      { ...HERE, manage: 'import', readers: ANN, protect: true },
    ],
    [
      'only grant on a bucket that is not ours',
      { readers: ANN, protect: true, versioning: true },
      { manage: 'grants' },
      { manage: 'grants', readers: ANN },
    ],
    [
      "take each bucket's placeholders",
      { logging: { logBucket: 'logs-{region}', logObjectPrefix: '{project}/{name}/${name}' } },
      { ...HERE, name: '{project}-{region}', project: 'other-project' },
      {
        ...HERE,
        name: 'other-project-us-east5',
        project: 'other-project',
        logging: {
          logBucket: 'logs-us-east5',
          logObjectPrefix: 'other-project/other-project-us-east5/${name}',
        },
      },
    ],
  ])('%s', ([, defaults, entry, writtenOut]) => {
    expect(terraformOf(config(entry, { defaults }))).toEqual(terraformOf(config(writtenOut)));
  });

  test('name the line that each fault is on, once, and the bucket where only some have it', () => {
    const faults = faultsOf(`project: demo-project
defaults:
  location: us-east5
  protect: true
  readers:
    - ${ANN}
    - nobody
  labels:
    Team: a
buckets:
  - name: demo-one
    readers:
      - ${BOB}
      - somebody
  - name: demo-two
    forceDestroy: true
    labels:
      year: A
`);
    expect(faults.map(({ line, message }) => [line, message])).toEqual([
      [4, '"protect" and "forceDestroy" contradict each other. This is for "demo-two".'],
      [7, '"nobody" is not an identity.'],
      [9, 'The label key "Team" is not one that Google accepts.'],
      [14, '"somebody" is not an identity.'],
      [18, 'The label value "A" is not one that Google accepts.'],
    ]);
  });

  test.for<[Keys, string]>([
    [{ ...HERE, name: 'demo' }, 'Unknown key "name".'],
    [{ location: ['us-east5', 'us-west4'] }, '"location" can\'t be ["us-east5","us-west4"].'],
  ])('refuse %j, with no echo', ([defaults, message]) => {
    expect(faultsOf(config({}, { defaults }))).toMatchObject([{ message }]);
  });
});

describe('a placeholder', () => {
  test.for<[Keys, string]>([
    [{ name: 'demo-{name}' }, 'other than its name'],
    [{ name: 'demo-{env}' }, 'a config with "environments"'],
    [{ name: 'demo-{zone}' }, '{region}, {env}, {project}, {name}'],
    [{ project: '{project}-data' }, 'gcloud projects list'],
  ])('is refused where nothing fills it: %j', ([keys, fix]) => {
    expect(faultsOf(oneBucket(keys))).toMatchObject([{ fix: expect.stringContaining(fix) }]);
  });

  test("takes a region's own name, and the project in the state", () => {
    const { buckets, backend } = deploymentOf(
      config(
        {
          name: 'demo-{region}',
          locations: ['us-east5', 'us-west4'],
          names: { 'us-west4': 'demo-west' },
          labels: { bucket: '{name}' },
        },
        { state: 'gs://{project}-state/tpu' },
      ),
    );
    expect(buckets.map(({ storage }) => storage.labels.bucket)).toEqual([
      'demo-us-east5',
      'demo-west',
    ]);
    expect(backend.settings.bucket).toBe('demo-project-state');
  });
});
