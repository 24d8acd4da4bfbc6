// verify, adopt, explain and init, on what a job needs.
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { explain } from '../../src/commands/explain/command.js';
import { askForRest, settingsFrom } from '../../src/commands/init/settings.js';
import { loadConfig } from '../../src/io/config/load.js';
import { starterConfig } from '../../src/io/config/starter.js';
import { findWarnings } from '../../src/model/checks/warnings.js';
import { loadSynthesized } from '../explain/synthesized.js';
import { deploymentOf, oneBucket } from '../model/support.js';
import { OWNER, PROJECT } from '../standin/index.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { seed as seedAll } from '../handout/support.js';
import { twoRegions } from './support.js';

const DATA = 'demo-data';
const JOB = 'trainer@demo-project.iam.gserviceaccount.com';
const AS = ['--as', 'sa:trainer'];

function seed(sandbox: Sandbox, keys: object, top: object = {}): void {
  writeConfig(sandbox, oneBucket({ ...keys }, { ...top }));
  loadSynthesized(
    sandbox.standIn,
    loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment,
  );
  sandbox.standIn.allowImpersonation(OWNER, JOB);
}

const verify = async (sandbox: Sandbox, code: number, ...flags: string[]) =>
  expectExit(await sandbox.cli('verify', ...flags), code).stdout;

describe.concurrent('verify --as', () => {
  it('writes only where the account may, and finds a reader who can write', async ({
    sandbox,
    standIn,
  }) => {
    seed(sandbox, { readers: 'sa:trainer', folders: { path: 'evals/', writers: 'sa:trainer' } });
    expect(await verify(sandbox, 0, ...AS)).toContain(
      `ok; ${JOB} listed and read, and can't write; ${JOB} wrote, overwrote, listed, read and deleted a probe in evals/`,
    );
    expect(new Set(standIn.requests(/^POST \/upload/).map(({ caller }) => caller))).toEqual(
      new Set([`serviceAccount:${JOB}`]),
    );
    standIn.grantOnProject('roles/storage.objectCreator', JOB);
    standIn.fail(/^POST \/upload/, { status: 400, when: 'after' });
    expect(await verify(sandbox, 1, ...AS)).toMatch(
      /\[reader-writes\] .* should only read gs:\/\/demo-data\/, but has storage.objects.create there/,
    );
    expect(standIn.objectNames(DATA, { versions: true })).toEqual(['evals/work/.keep']);
  });

  it('--wait outlasts a refusal, and not a grant that is missing', async ({ sandbox, standIn }) => {
    seed(sandbox, { writers: 'sa:trainer' });
    standIn.fail(({ caller }) => caller === `serviceAccount:${JOB}`, { status: 403, times: 2 });
    expect(await verify(sandbox, 1, ...AS)).toContain('add --wait');
    const { stderr } = expectExit(await sandbox.cli('verify', ...AS, '--wait'), 0);
    expect(stderr).toContain('Waiting for grants to spread to gs://demo-data');
    standIn.revoke(DATA, 'roles/storage.objectUser', JOB);
    expect(expectExit(await sandbox.cli('verify', ...AS, '--wait'), 1).stderr).toBe('');
  });

  it('names the role to act as it, and refuses whoever cannot be tried', async ({ sandbox }) => {
    seed(sandbox, { writers: ['tpu-vm', 'gke:ml/job'] });
    expect(await verify(sandbox, 1, '--as', 'tpu-vm')).toMatch(
      /\[impersonation\].*123456789012-compute@\S+ --project=demo-project --role=\S+TokenCreator/s,
    );
    for (const [who, text] of [
      ['gke:ml/job', 'not a service account'],
      ['sa:trainer', 'nothing to try'],
    ])
      expect(expectExit(await sandbox.cli('verify', '--as', who!), 2).stderr).toContain(text);
  });

  it('gives that fix once for many buckets', async ({ sandbox }) => {
    writeConfig(sandbox, twoRegions());
    seedAll(sandbox);
    const { stdout } = await sandbox.cli('verify', '--as', 'sa:trainer-us-east5');
    expect(stdout.match(/\[impersonation\]/g)).toHaveLength(3);
    expect(stdout.match(/serviceAccountTokenCreator/g)).toHaveLength(1);
  });

  it('writes nothing to a zonal bucket, which adopt writes back as one', async ({
    sandbox,
    standIn,
  }) => {
    writeConfig(sandbox, oneBucket({ zonal: true, roles: { objectUser: 'sa:trainer' } }));
    standIn.addBucket(DATA, {
      storageClass: 'RAPID',
      customPlacementConfig: { dataLocations: ['US-CENTRAL1-A'] },
      hierarchicalNamespace: { enabled: true },
      softDeletePolicy: { retentionDurationSeconds: 0 },
      iamConfiguration: { publicAccessPrevention: 'enforced' },
    });
    standIn.grant(DATA, 'roles/storage.objectUser', JOB);
    standIn.allowImpersonation(OWNER, JOB);
    expect(await verify(sandbox, 0)).toContain('The probe was skipped: a zonal bucket');
    expect(await verify(sandbox, 0, ...AS)).toContain('Google says that it may write');
    expect(standIn.requests(/^(POST \/upload|DELETE)/)).toEqual([]);
    expectExit(await sandbox.cli('adopt', DATA, '--project', PROJECT, '--config', 'new.yaml'), 0);
    const [entry] = parse(sandbox.read('new.yaml')).buckets;
    expect(entry).toMatchObject({ location: 'us-central1-a', zonal: true });
    expect(Object.keys(entry)).not.toContain('storageClass');
  });
});

it('verify finds a cache or an account that is missing or off', async ({ sandbox, standIn }) => {
  const zones = ['a', 'b', 'c', 'f'].map((letter) => `us-central1-${letter}`);
  seed(
    sandbox,
    { cache: { zones }, readers: ['sa:trainer', 'sa:reporter'] },
    { serviceAccounts: ['trainer', 'reporter'] },
  );
  standIn.addAccount('trainer', { disabled: true });
  standIn.setCache(DATA, zones[0]!, { state: 'disabled' });
  standIn.setCache(DATA, zones[1]!, { ttl: '7200s' });
  standIn.setCache(DATA, zones[2]!);
  const { findings } = JSON.parse(await verify(sandbox, 1, '--json'));
  expect(findings.map(({ kind, message }: any) => `${kind}: ${message}`)).toEqual([
    'cache: The cache in us-central1-f is missing.',
    'cache: The cache in us-central1-a is disabled, so it caches nothing new.',
    'cache: The cache in us-central1-b keeps objects for 7200s, and the config wants 86400s.',
    'missing-account: The service account reporter@demo-project.iam.gserviceaccount.com does not exist.',
    `missing-account: The service account ${JOB} is disabled.`,
  ]);
});

it('explain says what was chosen, and prices a cache and a zonal bucket', async ({ sandbox }) => {
  const location = 'us-central1-a';
  writeConfig(sandbox, {
    serviceAccounts: 'trainer',
    buckets: [
      { name: 'cached', location, purpose: 'data', cache: true, readers: 'sa:trainer' },
      { name: 'fast', location, purpose: 'checkpoints', zonal: true, writers: 'sa:trainer' },
    ],
  });
  const quiet = { print() {}, tell() {} };
  const { text, json } = (await explain(
    { config: sandbox.path('tpu-bucket.yaml'), size: '1TiB' },
    quiet,
  )) as any;
  expect(json.serviceAccounts).toEqual([JOB]);
  expect(json.cost.buckets).toMatchObject([
    { monthly: { cache: { usd: 92.16 } }, fullRead: { sameRegion: { usd: 0.61 } } },
    {
      monthly: { storage: { usd: 0 }, latestCheckpoints: { usd: 3.3 }, writes: { usd: 23.04 } },
      fullRead: { sameRegion: { usd: 0.01 } },
    },
  ]);
  expect(text).toMatch(/no undo for a deleted or overwritten checkpoint.*Only gcsfuse/s);
});

it.for([
  [0, 'serviceAccount:demo-trainer@demo-project.iam.gserviceaccount.com', 1],
  [1, expect.stringMatching(/ns\/default\/sa\/trainer$/), 0],
  [2, expect.stringMatching(/@gcp-sa-aiplatform-cc/), 0],
  [3, undefined, 0],
] as const)(
  'init asks where the job runs, and grants to suit: answer %d',
  async ([answer, job, made]) => {
    const typed = ['demo-project', 'demo', 'us-east5-b', 'me@example.com'];
    const prompts = {
      confirm: async () => true,
      choose: async (question: string) => (question === 'Where does the job run?' ? answer : 0),
      ask: async () => typed.shift() ?? '',
    };
    const flags = await askForRest({}, { print() {}, tell() {}, prompts });
    const deployment = deploymentOf(starterConfig(settingsFrom(flags, '.')));
    const holder = (name: string, role: string) =>
      deployment.buckets
        .find((one) => one.name === name)!
        .grants.find((one) => one.role === `roles/storage.${role}`)?.member;
    expect(deployment.buckets.map(({ purpose }) => purpose)).toEqual(['checkpoints', 'data']);
    expect([holder('demo-data', 'objectViewer'), holder('demo-checkpoints', 'objectUser')]).toEqual(
      [job, job],
    );
    expect(deployment.accounts ?? []).toHaveLength(made);
    expect(flags.bare).toBe(true);
    expect(findWarnings(deployment).warnings).toEqual([]);
  },
);
