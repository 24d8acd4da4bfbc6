import { describe, expect } from 'vitest';
import { loadConfig } from '../../src/io/config/load.js';
import { loadSynthesized } from '../explain/synthesized.js';
import { OWNER, PROJECT, PROJECT_NUMBER } from '../standin/index.js';
import { it } from '../support/fixtures.js';
import type { RunOptions, Sandbox } from '../support/sandbox.js';

const DATA = 'demo-data';
const VIEWER = 'roles/storage.objectViewer';
const UPLOAD = /^POST \/upload/;

function configure(sandbox: Sandbox, buckets: object[], top: object = {}): void {
  const filled = buckets.map((bucket) => ({ name: DATA, location: 'us-central1', ...bucket }));
  sandbox.write('tpu-bucket.yaml', JSON.stringify({ project: PROJECT, ...top, buckets: filled }));
}

function deploy(sandbox: Sandbox, buckets: object[], top: object = {}): void {
  configure(sandbox, buckets, top);
  loadSynthesized(
    sandbox.standIn,
    loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment,
  );
}

async function verify(sandbox: Sandbox, options: RunOptions = {}) {
  const { code, stdout, stderr } = await sandbox.cli('verify', '--json', options);
  expect(stderr).toBe('');
  const result = JSON.parse(stdout);
  expect(code).toBe(result.ok ? 0 : 1);
  return {
    ...result,
    found: result.findings.map(({ kind, message }: any) => `${kind}: ${message}`),
    noted: result.notes.map(({ message }: any) => message).join('\n'),
  };
}

const matching = (...patterns: RegExp[]) => patterns.map((one) => expect.stringMatching(one));

describe.concurrent('settings', () => {
  it('names each one that has changed', async ({ sandbox, standIn }) => {
    deploy(sandbox, [{ labels: { team: 'vision' }, expire: { 'tmp/': 7 } }]);
    standIn.patchBucket(DATA, {
      iamConfiguration: { publicAccessPrevention: 'inherited' },
      storageClass: 'NEARLINE',
      softDeletePolicy: { retentionDurationSeconds: 0 },
      versioning: { enabled: true },
      logging: { logBucket: 'elsewhere' },
      encryption: { defaultKmsKeyName: 'some-key' },
      labels: { theirs: 'fine' },
      lifecycle: { rule: [{ action: { type: 'Delete' }, condition: { age: 1 } }] },
    });
    expect((await verify(sandbox)).found).toEqual(
      matching(
        /Public access prevention is inherited, and the config wants enforced/,
        /storageClass is NEARLINE/,
        /softDeleteDays is 0, and the config wants 7/,
        /versioning is true/,
        /logBucket is elsewhere, and the config wants none/,
        /defaultKmsKeyName is some-key/,
        /label team is none/,
        /rule is missing: .*age: 7, matchesPrefix: \[tmp\/\]/,
        /rule is not in the config: .*age: 1/,
      ),
    );
  });

  it('expects no default of ours of an imported bucket', async ({ sandbox, standIn }) => {
    configure(sandbox, [
      { manage: 'import', location: 'eu', settings: { ipFilter: { mode: 'Disabled' } } },
    ]);
    standIn.addBucket(DATA, {
      storageClass: 'COLDLINE',
      versioning: { enabled: true },
      iamConfiguration: { uniformBucketLevelAccess: { enabled: false } },
      lifecycle: { rule: [{ action: { type: 'Delete' }, condition: { age: 1 } }] },
    });
    const { findings, noted } = await verify(sandbox);
    expect(findings).toMatchObject([
      {
        message: 'location is US-CENTRAL1, and the config wants EU.',
        fix: expect.stringContaining('Change the config'),
      },
    ]);
    expect(noted).toMatch(/Not compared: settings.ip_filter.mode[^]*ACLs/);
    expect(noted).toMatch(/rule is not in the config: .*age: 1/);
  });
});

describe.concurrent('grants', () => {
  it('checks conditions, folders and placeholders', async ({ sandbox, standIn }) => {
    const folders = ['a/', 'b/', 'c/'].map((path) => ({ path, writers: 'bob@example.com' }));
    const guest = { who: 'guest@example.com', until: '2020-01-01' };
    deploy(sandbox, [{ roles: { objectViewer: [guest] }, folders: folders.slice(0, 2) }]);
    configure(sandbox, [{ roles: { objectViewer: [guest] }, folders }]);
    standIn.setPageSize(1);
    standIn.revoke(DATA, VIEWER, guest.who);
    standIn.grant(DATA, VIEWER, guest.who);
    standIn.setBindings(DATA, [], 'b/');
    for (const folder of ['empty/', "x'; y/"]) standIn.addManagedFolder(DATA, folder);
    standIn.grant(DATA, VIEWER, 'projectViewer:other-project', { folder: "x'; y/" });

    const { found, findings } = await verify(sandbox);
    expect(found).toEqual(
      matching(
        /^missing-folder: .* c\//,
        /^missing-grant: user:guest.* while request.time < timestamp/,
        /^missing-grant: user:bob.* on gs:\/\/demo-data\/b\//,
        /^unexpected-grant: user:guest/,
        /^unexpected-grant: projectViewer:other-project/,
        /^missing-placeholder: .* c\/work\/.keep/,
      ),
    );
    expect(findings[4].fix).toContain(
      `managed-folders remove-iam-policy-binding 'gs://demo-data/x'"'"'; y/' --member=`,
    );
  });

  it("notes others' grants, unless public or in a role we own", async ({ sandbox, standIn }) => {
    const readers = 'ann@example.com';
    deploy(sandbox, [{ manage: 'import', iam: 'authoritative', readers }]);
    standIn.grant(DATA, 'roles/storage.objectAdmin', 'old@example.com');
    standIn.grant(DATA, VIEWER, 'stranger@example.com');
    standIn.addManagedFolder(DATA, 'www/');
    standIn.grant(DATA, VIEWER, 'allAuthenticatedUsers', { folder: 'www/' });
    const { found, noted } = await verify(sandbox);
    expect(found).toEqual(matching(/^unexpected-grant: user:stranger/, /^public: .*\/www\//));
    expect(noted).toContain('user:old@example.com has roles/storage.objectAdmin');
  });

  it("finds our shorthand on another project's bucket", async ({ sandbox, standIn }) => {
    standIn.addProject({ id: 'their-project', number: '999999999999', owners: [OWNER] });
    standIn.addBucket(DATA, {}, 'their-project');
    standIn.grant(DATA, VIEWER, `${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`);
    configure(sandbox, [{ manage: 'grants', roles: { objectViewer: 'tpu-vm' } }]);
    const { found, noted } = await verify(sandbox);
    expect(found).toEqual([]);
    expect(noted).toContain(`taken to be ${PROJECT_NUMBER}`);
  });

  it('still probes as an account that may not read them', async ({ sandbox, standIn }) => {
    const impersonate = `job@${PROJECT}.iam.gserviceaccount.com`;
    deploy(sandbox, [{ writers: impersonate, folders: [{ path: 'a/' }] }], { impersonate });
    standIn.allowImpersonation(OWNER, impersonate);
    const { found, buckets } = await verify(sandbox);
    expect(found).toEqual(matching(/^unchecked: The grants on .*lack of permission.*job@/));
    expect(buckets[0].probe).toBe('passed');
  });
});

describe.concurrent('the probe', () => {
  it.for([
    ['write', UPLOAD, { status: 400, when: 'after' }],
    ['overwrite', UPLOAD, { status: 400, when: 'after', every: 2 }],
    ['list', /^GET .*\/o$/, { status: 403 }],
    ['read', /^GET .*\/o\/tpu-bucket-verify/, { status: 403 }],
  ] as const)('leaves no version when the %s fails', async ([verb, call, fault], { sandbox }) => {
    deploy(sandbox, [{ versioning: true }]);
    sandbox.standIn.fail(call, fault);
    expect((await verify(sandbox)).found).toEqual(matching(RegExp(`^probe: You can't ${verb} `)));
    expect(sandbox.standIn.objectNames(DATA, { versions: true })).toEqual([]);
  });

  it('retries an overwrite that comes too soon', async ({ sandbox, standIn }) => {
    deploy(sandbox, [{}]);
    const fault = standIn.fail(UPLOAD, { status: 429, every: 2, times: 1 });
    expect((await verify(sandbox)).found).toEqual([]);
    expect(fault.hits).toBe(1);
  });

  it('writes nothing that it could not delete', async ({ sandbox, standIn }) => {
    const roles = { objectCreator: 'ann@example.com', bucketViewer: 'ann@example.com' };
    deploy(sandbox, [
      { roles },
      { name: 'demo-kept', retentionDays: 1, admins: 'ann@example.com' },
    ]);
    const { found, noted, buckets } = await verify(sandbox, { as: 'user:ann@example.com' });
    expect(found.at(-1)).toContain('the probe wrote nothing');
    expect(noted).toContain('skipped: the retention policy');
    expect(buckets[1]).toEqual({ name: 'demo-kept', ok: true, probe: 'skipped' });
    expect(standIn.requests(UPLOAD)).toEqual([]);
  });

  it('names an object that it had to leave', async ({ sandbox, standIn }) => {
    deploy(sandbox, [{}]);
    standIn.fail(({ method, query }) => method === 'DELETE' && 'generation' in query, {
      status: 403,
      every: 1,
    });
    const { findings } = await verify(sandbox);
    const [left] = standIn.objectNames(DATA);
    expect(findings).toMatchObject([
      { fix: `gcloud storage rm --all-versions gs://${DATA}/${left}` },
    ]);
  });

  it('cleans up after Ctrl-C', async ({ sandbox, standIn }) => {
    deploy(sandbox, [{ versioning: true }]);
    const upload = standIn.hold(UPLOAD, { when: 'after' });
    const running = sandbox.spawnCli('verify');
    await upload.reached;
    running.child.stderr.once('data', upload.release);
    running.signalGroup();
    expect(await running.result).toMatchObject({ code: 1, stdout: '' });
    expect(standIn.objectNames(DATA, { versions: true })).toEqual([]);
  });
});

it('goes on to the next bucket after one fails', async ({ sandbox, standIn }) => {
  deploy(sandbox, [{}, { name: 'demo-more' }]);
  standIn.fail(/\/b\/demo-data/, { status: 400, every: 1 });
  expect((await verify(sandbox)).buckets).toEqual([
    { name: DATA, ok: false, probe: 'skipped' },
    { name: 'demo-more', ok: true, probe: 'passed' },
  ]);
});
