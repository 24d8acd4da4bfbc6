import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { connectionOf } from '../../src/commands/connect/command.js';
import { billedReads } from '../../src/commands/connect/distance.js';
import { labelOf } from '../../src/commands/connect/mounts.js';
import { nextForJob } from '../../src/commands/connect/next.js';
import { configFromText } from '../../src/io/config/load.js';
import { deploymentOf, oneBucket } from '../model/support.js';
import { trainerIn, twoRegions } from './support.js';

const connect = (config: object, options: Parameters<typeof connectionOf>[1]): any =>
  connectionOf(deploymentOf({ ...config }), options);
const buckets = (...entries: object[]) => ({
  project: 'demo-project',
  buckets: entries.map((one) => ({ location: 'us-east5-b', ...one })),
});
const POD = 'gke:training/maxtext';

describe('env and maxtext', () => {
  it("give each purpose's bucket in the job's region", () => {
    const env = connect(twoRegions(), { to: 'env', region: 'europe-west4-a' });
    expect(env.text.split('\n')).toEqual([
      'export DATA_DIR=gs://demo-data-europe-west4',
      'export TFDS_DATA_DIR=gs://demo-data-europe-west4/tensorflow_datasets',
      'export CHECKPOINT_DIR=gs://demo-ckpt-europe-west4/checkpoints',
      'export JAX_COMPILATION_CACHE_DIR=gs://demo-jax-europe-west4/jax',
    ]);
    expect(connect(twoRegions(), { to: 'env', who: 'sa:trainer-europe-west4' }).text).toBe(
      env.text,
    );
    expect(
      connect(twoRegions(), { to: 'maxtext', region: 'us-east5', who: 'sa:trainer-{region}' }).text,
    ).toBe(
      'base_output_directory=gs://demo-ckpt-us-east5/maxtext dataset_path=gs://demo-data-us-east5/tensorflow_datasets jax_cache_dir=gs://demo-jax-us-east5/jax',
    );
  });

  it('a bucket with no purpose serves, but not as a compile cache', () => {
    const { json, notes } = connect(oneBucket(), { to: 'env' });
    expect(Object.keys(json)).toEqual(['DATA_DIR', 'TFDS_DATA_DIR', 'CHECKPOINT_DIR']);
    expect(notes[0]).toMatch(/^JAX_COMPILATION_CACHE_DIR is left out/);
  });

  it('say how to limit checkpoints, and give a person a project', () => {
    const config = oneBucket({ writers: ['a@x.com', 'sa:trainer'] });
    const { text, notes } = connect(config, { to: 'maxtext' });
    expect(notes.join()).toContain('max_num_checkpoints_to_keep=3');
    expect(text).not.toContain('max_num');
    const projectFor = (who: string) =>
      connect(config, { to: 'env', who }).json.GOOGLE_CLOUD_PROJECT;
    expect(['a@x.com', 'sa:trainer'].map(projectFor)).toEqual(['demo-project', undefined]);
  });

  it("a reader gets no path to write, a folder's writer its inner one, and a zonal bucket its mount", () => {
    const config = oneBucket({
      readers: 'a@x.com',
      folders: { path: "it's $HOME/", writers: 'b@x.com' },
    });
    expect(connect(config, { to: 'env', who: 'a@x.com' }).json.CHECKPOINT_DIR).toBeUndefined();
    expect(connect(config, { to: 'env', who: 'b@x.com' }).text).toContain(
      `CHECKPOINT_DIR='gs://demo-data/it'"'"'s $HOME/work/checkpoints'`,
    );
    expect(connect(oneBucket({ zonal: true }), { to: 'env' }).json).toMatchObject({
      DATA_DIR: 'gs://demo-data',
      CHECKPOINT_DIR: '/gcs/demo-data/checkpoints',
    });
  });
});

const TWO_SETS = buckets(
  { name: 'set-a', purpose: 'data' },
  { name: 'set-b', purpose: 'data' },
  { name: 'ckpt', purpose: 'checkpoints' },
);

it('--bucket chooses for its own purpose', () => {
  expect(connect(TWO_SETS, { to: 'env', bucket: ['gs://set-b'] }).json).toMatchObject({
    DATA_DIR: 'gs://set-b',
    CHECKPOINT_DIR: 'gs://ckpt/checkpoints',
  });
  const far = { to: 'env', region: 'us-east5', bucket: ['demo-data-europe-west4'] } as const;
  expect(connect(twoRegions(), far).json).toMatchObject({
    DATA_DIR: 'gs://demo-data-europe-west4',
    CHECKPOINT_DIR: 'gs://demo-ckpt-us-east5/checkpoints',
  });
});

it.for([
  [twoRegions(), { to: 'env' }, /--region: europe-west4, us-east5/],
  [twoRegions(), { to: 'tpu-vm' }, /--region/],
  [
    twoRegions(),
    { to: 'env', region: 'asia-east1' },
    /no bucket in "asia-east1".*europe-west4, us-east5/s,
  ],
  [
    twoRegions(),
    { to: 'env', region: 'us-east5', who: 'sa:trainer-europe-west4' },
    /no access in us-east5/,
  ],

  [twoRegions(), { to: 'gke' }, /no gke: identity/],
  [twoRegions(), { to: 'gke', who: 'sa:trainer-us-east5' }, /not a gke: identity/],
  [TWO_SETS, { to: 'maxtext' }, /gs:\/\/set-a, gs:\/\/set-b.*--bucket/s],
  [TWO_SETS, { to: 'env', bucket: ['set-c'] }, /no bucket "set-c"/],
  [
    oneBucket({ writers: ['tpu-vm', 'sa:trainer', 'vertex'] }),
    { to: 'tpu-vm' },
    /--who: (sa:trainer, tpu-vm|tpu-vm, sa:trainer)\./,
  ],
  [
    oneBucket({ writers: { who: 'tpu-vm', until: '2020-01-01' } }),
    { to: 'tpu-vm' },
    /no service account/,
  ],
  [
    oneBucket({ location: undefined, locations: ['us-east5-a', 'us-east5-b'], tpu: 'tpu-vm' }),
    { to: 'tpu-vm' },
    /--region: us-east5-a, us-east5-b/,
  ],
  [
    oneBucket({ readers: [POD, 'gke:other-project:222/ml/job'] }),
    { to: 'gke' },
    /--who: .*gke:other-project:222\/ml\/job/,
  ],
  [
    oneBucket({ folders: { path: 'a,uid=0/', writers: POD } }),
    { to: 'gke' },
    /can't be told to mount/,
  ],
] as const)('never guesses: %#', ([config, options, message]) => {
  expect(() => connect(config, options)).toThrow(message);
});

it.for([
  [
    'us-east5',
    'europe-west4-a',
    /in us-east5\. .* in europe-west4 \$0\.05 for each GiB.* \$51\.20 for a TiB/,
  ],
  ['us-east5', 'us-central1', /\$0\.02 for each GiB/],
  ['us-east5', 'asia-east1-c', /\$0\.08 for each GiB/],
  ['europe-west4', 'southamerica-west1', /\$0\.14 for each GiB/],
  ['me-west1', 'us-east5', /about \$0\.08/],
  ['US', 'us-east5-b', /is in US\. .*\$0\.02/],
  ['us-east5', 'us-east5-a', /^$/],
  ['NAM4', 'us-central1-a', /^$/],
] as const)('a bucket in %s, read from %s, gets its price', ([location, region, warning]) => {
  const choice = { to: 'tpu-vm', region, bucket: ['demo-data'] } as const;
  const { places } = connect(oneBucket({ location, readers: 'sa:trainer' }), choice);
  expect(billedReads(places, choice).join()).toMatch(warning);
});

it.for(['tpu-vm', 'gke'] as const)(
  "%s gives a folder's member no mount of a hierarchical bucket",
  (to) => {
    const folders = { path: 'evals/', writers: ['sa:trainer', POD] };
    const { text, notes } = connect(oneBucket({ purpose: 'checkpoints', folders }), { to });
    expect(text).not.toContain('only-dir');
    expect(notes).toEqual([expect.stringContaining('Use the path gs://demo-data/evals/work/')]);
  },
);

describe('tpu-vm', () => {
  it('fills in the zone, the account and the scope, and mounts each bucket for its purpose', () => {
    const { json } = connect(twoRegions(), { to: 'tpu-vm', region: 'us-east5' });
    for (const command of Object.values<string>(json.create))
      expect(command.split(/\s+/)).toEqual(
        expect.arrayContaining([
          '--project=demo-project',
          '--zone=us-east5-b',
          `--service-account=${trainerIn('us-east5')}`,
          '--scopes=https://www.googleapis.com/auth/cloud-platform',
        ]),
      );
    expect(json.mounts.filter((line: string) => line.startsWith('gcsfuse'))).toEqual([
      'gcsfuse --profile=aiml-checkpointing demo-ckpt-us-east5 /gcs/demo-ckpt-us-east5',
      'gcsfuse --profile=aiml-training -o ro demo-data-us-east5 /gcs/demo-data-us-east5',
      'gcsfuse --profile=aiml-checkpointing --rename-dir-limit=200000 demo-jax-us-east5 /gcs/demo-jax-us-east5',
    ]);
  });

  it('leaves to the shell what the config does not say', () => {
    const { text } = connect(oneBucket({ location: 'us-central1', tpu: 'tpu-vm:222' }), {
      to: 'tpu-vm',
    });
    expect(text).toContain('--project="${PROJECT:?}" --zone="${ZONE:?}"');
  });
});

describe('gke', () => {
  const config = buckets(
    {
      name: 'data',
      purpose: 'data',
      gkeProfiles: true,
      readers: 'gke:training/*',
      folders: { path: 'evals/', writers: POD },
    },
    { name: 'ckpt', purpose: 'checkpoints', writers: POD },
    { name: 'plain', writers: 'gke:no/default' },
  );
  const { text, json } = connect(config, { to: 'gke' });
  const volumes = json.manifests
    .filter(({ kind }: any) => kind === 'PersistentVolume')
    .map(({ spec }: any) => spec);

  it('mounts by purpose, read-only for readers, and only the folder for its members', () => {
    expect(volumes).toHaveLength(4);
    expect(volumes).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          storageClassName: 'gcsfusecsi-training',
          accessModes: ['ReadOnlyMany'],
          mountOptions: ['ro'],
        }),
        expect.objectContaining({
          storageClassName: 'gcsfusecsi-training',
          mountOptions: ['only-dir=evals'],
        }),
        expect.objectContaining({
          storageClassName: '',
          mountOptions: expect.arrayContaining(['write:enable-streaming-writes:true']),
        }),
        expect.objectContaining({
          storageClassName: '',
          mountOptions: ['implicit-dirs', 'file-system:rename-dir-limit:200000'],
        }),
      ]),
    );
    expect(new Set(volumes.map(({ csi }: any) => csi.volumeHandle)).size).toBe(4);
    expect(text).not.toMatch(/serving|anywhereCache|profile[=:]/);
  });

  it("a pod gets its namespace's access too, and only named accounts are made", () => {
    const { template } = json.pods.find(
      (pod: any) => pod.template.spec.serviceAccountName === 'maxtext',
    );
    expect(template.spec.containers[0].volumeMounts).toMatchObject([
      { mountPath: '/gcs/ckpt' },
      { mountPath: '/gcs/data', readOnly: true },
      { mountPath: expect.stringMatching(/^\/gcs\/data-evals-/) },
    ]);
    expect(json.manifests.filter(({ kind }: any) => kind === 'ServiceAccount')).toMatchObject([
      { metadata: { name: 'maxtext' } },
    ]);
  });

  it('the text is the manifests, as kubectl reads YAML', () => {
    expect(parseAllDocuments(text, { version: '1.1' }).map((one) => one.toJS())).toEqual(
      json.manifests,
    );
  });

  it('any bucket and folder give a label of their own', () => {
    const place = fc.tuple(
      fc.stringMatching(/^[a-z0-9][a-z0-9._-]{1,80}[a-z0-9]$/),
      fc.string({ unit: 'grapheme' }),
    );
    fc.assert(
      fc.property(place, ([bucket, folder]) => {
        expect(labelOf(bucket, folder)).toMatch(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
        expect(labelOf(`${bucket}_a`, folder)).not.toBe(labelOf(`${bucket}.a`, folder));
      }),
      { seed: 12 },
    );
  });
});

it.for([
  [oneBucket({ writers: POD, gkeProfiles: true }), /^"tpu-bucket connect --to gke" [^"]*$/],
  [oneBucket({ writers: 'vertex' }), /^"tpu-bucket connect --to env" [^"]*$/],
  [twoRegions(), /^"tpu-bucket connect --to tpu-vm --region europe-west4" [^"]*$/],
  [oneBucket({ admins: 'me@example.com' }), /^undefined$/],
] as const)('deploy ends with the command for whoever has access: %#', ([config, next]) => {
  expect(String(nextForJob(configFromText(JSON.stringify(config), 'tpu-bucket.yaml')))).toMatch(
    next,
  );
});
