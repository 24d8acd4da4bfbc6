// Each command is taken from what the CLI prints, and run in a shell with real gcloud.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { loadConfig } from '../../src/io/config/load.js';
import { accountCommand, cacheCommand } from '../../src/model/gcloud.js';
import { refusal } from '../diagnose/reports.js';
import { loadSynthesized } from '../explain/synthesized.js';
import { PROJECT } from '../standin/index.js';
import { deploy, expectExit, startDeployed, writeConfig } from '../support/deploying.js';
import { e2e, it, withGcloud } from '../support/fixtures.js';
import type { RunOptions, Sandbox } from '../support/sandbox.js';
import { CHECKOUT } from '../support/toolchains.js';

const [gcloud, deploying] = [withGcloud(it), withGcloud(e2e)];

const DATA = 'demo-data';
const BARE = { name: DATA, location: 'us-central1' };
const VIEWER = 'roles/storage.objectViewer';
const GUEST = 'user:guest@example.com';
const UNTIL = { who: GUEST, until: '2099-03-31' };

/** Every command on Cloud Storage in a text, to the end of its line or of its quotation. */
function commandsIn(text: string): string[] {
  const found = text.matchAll(
    /"(gcloud storage [^"]*)"|(?:file=\$\(mktemp|curl -|gcloud storage ).*/g,
  );
  return [...new Set([...found].map(([line, quoted]) => quoted ?? line))];
}

/** `blanks` fills in the words in capitals that a command leaves to its user. */
async function runPrinted(
  sandbox: Sandbox,
  text: string,
  blanks: Record<string, string> = {},
  options?: RunOptions,
): Promise<string> {
  const commands = commandsIn(text);
  expect(commands, text).not.toEqual([]);
  const lines = commands.join('\n').replace(/[A-Z][A-Z_-]+/g, (word) => blanks[word] ?? word);
  const refused = sandbox.refusedHosts;
  const { stdout } = expectExit(
    await sandbox.shell(lines, { ...options, env: { TMPDIR: sandbox.dir } }),
    0,
  );
  expect(sandbox.refusedHosts).toEqual(refused);
  return stdout;
}

/** Puts a config's bucket in the stand-in, without Terraform. */
function seed(sandbox: Sandbox, keys: object = {}): void {
  writeConfig(sandbox, { buckets: [{ ...BARE, ...keys }] });
  loadSynthesized(
    sandbox.standIn,
    loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment,
  );
}

const findings = async (sandbox: Sandbox, options: RunOptions = {}): Promise<string> =>
  expectExit(await sandbox.cli('verify', options), 1).stdout;

describe.concurrent('what verify prints', () => {
  gcloud("removes stray grants, and leaves the config's own", async ({ sandbox, standIn }) => {
    const folder = "it's $HOME, `id` #1/";
    seed(sandbox, { readers: [UNTIL], folders: [{ path: folder, readers: [UNTIL] }] });
    const policies = () => [standIn.bindings(DATA), standIn.bindings(DATA, folder)];
    const wanted = policies();
    const expression = 'request.time < timestamp("2100-01-01T00:00:00Z")';
    for (const condition of [
      undefined,
      { title: 'a = "b"', expression },
      { title: "Bo's, $(id)", description: 'two\nlines\u200b \\n é', expression },
    ]) {
      standIn.grant(DATA, VIEWER, GUEST, { condition });
      standIn.grant(DATA, VIEWER, GUEST, { condition, folder });
    }
    await runPrinted(sandbox, await findings(sandbox));
    expect(policies()).toEqual(wanted);
    expectExit(await sandbox.cli('verify'), 0);
  });

  gcloud('removes one grant from a folder that has no condition', async ({ sandbox, standIn }) => {
    const folder = "Bo's #1/";
    seed(sandbox, { folders: [{ path: folder, readers: [GUEST] }] });
    standIn.grant(DATA, VIEWER, 'user:eve@example.com', { folder });
    await runPrinted(sandbox, await findings(sandbox));
    expect(standIn.bindings(DATA, folder)).toEqual([{ role: VIEWER, members: [GUEST] }]);
  });

  gcloud("never restores a folder's older policy", async ({ sandbox, standIn }) => {
    const folder = 'evals/';
    seed(sandbox, { folders: [{ path: folder, readers: [UNTIL] }] });
    standIn.grant(DATA, VIEWER, 'user:eve@example.com', { folder });
    const [command] = commandsIn(await findings(sandbox));
    standIn.revoke(DATA, VIEWER, GUEST, { folder });
    expect(
      expectExit(await sandbox.shell(command!, { env: { TMPDIR: sandbox.dir } }), 1).stderr,
    ).toContain('pre-conditions');
    expect(standIn.rolesOf(DATA, GUEST, folder)).toEqual([]);
  });

  gcloud('lets the caller verify, whoever pays', async ({ sandbox, standIn }) => {
    const [admin, caller] = ['user:admin@example.com', 'user:ann@example.com'];
    seed(sandbox, { requesterPays: true, admins: [admin], readers: [UNTIL, caller] });
    for (const member of [admin, caller])
      standIn.grantOnProject('roles/serviceusage.serviceUsageConsumer', member);
    const text = await findings(sandbox, { as: caller });
    await runPrinted(sandbox, text, { 'YOUR-ADDRESS': 'ann@example.com' }, { as: admin });
    expect(await findings(sandbox, { as: caller })).not.toMatch(/\[(unchecked|probe)\]/);
    expect(standIn.rolesOf(DATA, caller)).toContain('roles/storage.admin');
  });

  gcloud('deletes every version of a probe that stayed', async ({ sandbox, standIn }) => {
    seed(sandbox, { versioning: true });
    standIn.putObject(DATA, 'kept');
    const fault = standIn.fail(
      ({ method, query }) => method === 'DELETE' && 'generation' in query,
      { status: 403, every: 1 },
    );
    const text = await findings(sandbox);
    fault.clear();
    expect(standIn.objectNames(DATA, { versions: true })).toHaveLength(3);
    await runPrinted(sandbox, text);
    expect(standIn.objectNames(DATA, { versions: true })).toEqual(['kept']);
  });
});

describe.concurrent('what adopt prints', () => {
  gcloud('closes a public bucket', async ({ sandbox, standIn }) => {
    standIn.addBucket(DATA);
    standIn.grant(DATA, VIEWER, 'allUsers');
    const { stdout } = expectExit(await sandbox.cli('adopt', DATA, '--project', PROJECT), 0);
    await runPrinted(sandbox, stdout);
    expect(standIn.rolesOf(DATA, 'allUsers')).toEqual([]);
  });

  gcloud("lists the project's buckets", async ({ sandbox, standIn }) => {
    standIn.addBucket(DATA);
    const { stderr } = expectExit(await sandbox.cli('adopt', 'demo-typo', '--project', PROJECT), 1);
    expect(await runPrinted(sandbox, stderr)).toBe(`gs://${DATA}/\n`);
  });
});

describe.concurrent('what deploy prints', () => {
  deploying("uploads a course's data", async ({ sandbox, standIn }) => {
    sandbox.write('roster.csv', 'ann@example.edu\n');
    for (const file of ['data/a.txt', 'data/set/b.txt']) sandbox.write(file, file);
    const course = { bucket: 'cs101', location: 'us-central1', roster: 'roster.csv' };
    await runPrinted(sandbox, (await deploy(sandbox, { course })).stdout);
    expect(standIn.objectText('cs101', 'shared/data/a.txt')).toBe('data/a.txt');
    expect(standIn.objectText('cs101', 'shared/data/set/b.txt')).toBe('data/set/b.txt');
  });

  deploying('deletes a bucket that the state lacks', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [BARE] });
    standIn.fail(/^POST \/storage\/v1\/b(\?|$)/, { status: 503, times: 1, when: 'after' });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    const { stdout } = await deploy(sandbox, { buckets: [] });
    expect(standIn.bucketNames()).toEqual([DATA]);
    await runPrinted(sandbox, stdout);
    expect(standIn.bucketNames()).toEqual([]);
  });

  deploying(
    'deletes a folder that the state lacks, and no object',
    async ({ sandbox, standIn }) => {
      const path = "Bo's #1/";
      writeConfig(sandbox, { buckets: [{ ...BARE, folders: [{ path, writers: [GUEST] }] }] });
      standIn.fail(/^POST .*managedFolders/, { status: 400, times: 1, when: 'after' });
      expectExit(await sandbox.cli('deploy', '--yes'), 1);
      const { stdout } = await deploy(sandbox, { buckets: [BARE] });
      const objects = [`${path}work/.keep`, `${path}work/model`];
      for (const name of objects) standIn.putObject(DATA, name);
      expect(standIn.managedFolders(DATA)).toEqual([path]);
      await runPrinted(sandbox, stdout);
      expect(standIn.managedFolders(DATA)).toEqual([]);
      expect(standIn.objectNames(DATA)).toEqual(objects);
    },
  );

  deploying("creates the state's bucket", async ({ sandbox, standIn }) => {
    // With a setting of its own, the backend is left to Terraform, whose error this is.
    const gcs = { bucket: 'demo-state', storage_custom_endpoint: `${standIn.url}/storage/v1/` };
    writeConfig(sandbox, { backend: { gcs }, buckets: [BARE] });
    const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
    await runPrinted(sandbox, stderr, { NAME: 'demo-state', PROJECT, REGION: 'us-central1' });
    await deploy(sandbox, undefined);
    expect(standIn.bucket('demo-state')).toMatchObject({
      location: 'US-CENTRAL1',
      iamConfiguration: { publicAccessPrevention: 'enforced' },
    });
  });
});

describe.concurrent('what diagnose prints', () => {
  const OBJECT = 'run/1/model';
  const fixFor = (cause: string, error: string): string => {
    const diagnosis = diagnose(error);
    expect(diagnosis.cause).toBe(cause);
    return diagnosis.fix;
  };

  gcloud('grants on a bucket that has an "until"', async ({ sandbox, standIn }) => {
    seed(sandbox, { readers: [UNTIL] });
    const as = "user:o'brien@example.com";
    const fix = fixFor(
      'missing-permission',
      refusal("o'brien@example.com", 'storage.objects.create'),
    );
    await runPrinted(sandbox, fix);
    expectExit(await sandbox.shell(`echo saved | gcloud storage cp - gs://${DATA}/out`, { as }), 0);
    expect(standIn.objectText(DATA, 'out')).toBe('saved\n');
  });

  gcloud.for([
    [
      'bucket-not-found',
      'BucketNotFoundException: 404 gs://demo-typo bucket does not exist.',
      `gs://${DATA}/`,
    ],
    [
      'object-not-found',
      `NotFound: 404 No such object: ${DATA}/run/1/modle`,
      `gs://${DATA}/${OBJECT}`,
    ],
    [
      'bucket-not-empty',
      `Error trying to delete bucket ${DATA} containing objects without \`force_destroy\` set to true`,
      `gs://${DATA}/${OBJECT}#`,
    ],
    [
      'retention-hold',
      `403 Object '${DATA}/${OBJECT}' is subject to bucket's retention policy and cannot be deleted, overwritten or archived until 2099-01-01`,
      `name: ${OBJECT}`,
    ],
  ] as const)(
    'shows what is there after %s',
    async ([cause, error, shown], { sandbox, standIn }) => {
      standIn.addBucket(DATA);
      standIn.putObject(DATA, OBJECT);
      const blanks = { PROJECT, BUCKET: DATA, PATH: OBJECT };
      expect(await runPrinted(sandbox, fixFor(cause, error), blanks)).toContain(shown);
    },
  );

  gcloud.for([
    [
      'gs-path-unsupported',
      `UnimplementedError: File system scheme 'gs' not implemented (file: 'gs://${DATA}/${OBJECT}')`,
    ],
    [
      'requester-pays',
      `400 GET https://storage.googleapis.com/storage/v1/b/${DATA}/o/run%2F1%2Fmodel: Bucket is a requester pays bucket but no user project provided.`,
    ],
  ] as const)('downloads after %s', async ([cause, error], { sandbox, standIn }) => {
    const as = 'user:editor@example.com';
    standIn.grantOnProject('roles/editor', as);
    standIn.addBucket(DATA, { billing: { requesterPays: cause === 'requester-pays' } });
    standIn.putObject(DATA, OBJECT, 'weights');
    await runPrinted(sandbox, fixFor(cause, error), { PROJECT, PATH: OBJECT }, { as });
    expect(sandbox.read('model')).toBe('weights');
  });

  gcloud('finds and copies a bucket after wrong-location', async ({ sandbox, standIn }) => {
    for (const name of [DATA, 'demo-near']) standIn.addBucket(name);
    standIn.putObject(DATA, OBJECT, 'weights');
    const error = `FailedPrecondition: 400 The Cloud Storage bucket of \`gs://${DATA}/m\` is in location \`eu\`. It must be in the same regional location as the service location \`us-east5\`.`;
    const blanks = { FOLDER: 'run', NEW_BUCKET: 'demo-near' };
    expect(await runPrinted(sandbox, fixFor('wrong-location', error), blanks)).toContain(
      'US-CENTRAL1',
    );
    expect(standIn.objectText('demo-near', OBJECT)).toBe('weights');
  });

  gcloud('grants on the key after kms-key-denied', async ({ sandbox, standIn }) => {
    const error = `Forbidden: 403 POST https://storage.googleapis.com/storage/v1/b/${DATA}/o: Permission denied on Cloud KMS key.`;
    const blanks = { PROJECT, KEY_PROJECT: PROJECT, LOCATION: 'us', RING: 'r', KEY: 'k' };
    await runPrinted(sandbox, fixFor('kms-key-denied', error), blanks);
    expect(
      standIn.keyBindings(`projects/${PROJECT}/locations/us/keyRings/r/cryptoKeys/k`),
    ).toMatchObject([{ role: 'roles/cloudkms.cryptoKeyEncrypterDecrypter' }]);
  });

  gcloud('turns uniform access on', async ({ sandbox, standIn }) => {
    const having = (enabled: boolean) => ({
      iamConfiguration: { uniformBucketLevelAccess: { enabled } },
    });
    standIn.addBucket(DATA, having(false));
    const error =
      'googleapi: Error 412: The type of authentication token used for this request requires that Uniform Bucket Level Access be enabled.';
    await runPrinted(sandbox, fixFor('uniform-access-required', error), { BUCKET: DATA });
    expect(standIn.bucket(DATA)).toMatchObject(having(true));
  });

  gcloud('moves an incomplete checkpoint aside', async ({ sandbox, standIn }) => {
    standIn.addBucket(DATA);
    for (const step of [4, 40, 400]) standIn.putObject(DATA, `run/${step}/items/a`);
    const error = `ValueError: Found incomplete checkpoint at gs://${DATA}/run/40/items.`;
    await runPrinted(sandbox, fixFor('incomplete-checkpoint', error));
    expect(standIn.objectNames(DATA)).toEqual([
      'run/4/items/a',
      'run/400/items/a',
      'run/incomplete/40/items/a',
    ]);
  });

  gcloud('uploads after local-filesystem', async ({ sandbox, standIn }) => {
    standIn.addBucket(DATA);
    sandbox.write('records/0', 'rows');
    const error =
      "UnimplementedError: File system scheme '[local]' not implemented (file: 'records/0')";
    await runPrinted(sandbox, fixFor('local-filesystem', error), {
      LOCAL_FOLDER: 'records',
      BUCKET: DATA,
    });
    expect(standIn.objectText(DATA, 'records/0')).toBe('rows');
  });
});

deploying('what destroy prints releases the holds that stop it', async ({ sandbox, standIn }) => {
  await startDeployed(sandbox, { buckets: [{ ...BARE, versioning: true }] });
  standIn.putObject(DATA, 'a/one', 'old');
  standIn.putObject(DATA, 'a/one', 'new', { temporaryHold: true });
  standIn.putObject(DATA, 'two', 'data', { eventBasedHold: true });
  const destroy = () => sandbox.cli('destroy', '--yes', '--allow-data-loss', DATA);
  for (let holds = 2; holds > 0; holds--)
    await runPrinted(sandbox, expectExit(await destroy(), 1).stderr);
  expectExit(await destroy(), 0);
});

deploying('what destroy prints releases a hold on an old version', async ({ sandbox, standIn }) => {
  await startDeployed(sandbox, { buckets: [{ ...BARE, versioning: true }] });
  const timeDeleted = new Date().toISOString();
  standIn.putObject(DATA, 'a/one', 'old', { temporaryHold: true, timeDeleted });
  standIn.putObject(DATA, 'a/one', 'new');
  const destroy = () => sandbox.cli('destroy', '--yes', '--allow-data-loss', DATA);
  await runPrinted(sandbox, expectExit(await destroy(), 1).stderr);
  expectExit(await destroy(), 0);
});

deploying(
  'what deploy prints releases a lock on a state that was never made',
  async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { state: 'gs://demo-state/tpu', buckets: [BARE] });
    standIn.fail(({ body }) => body.includes('default.tflock'), { status: 400, when: 'after' });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    await runPrinted(sandbox, expectExit(await sandbox.cli('deploy', '--yes'), 1).stderr);
    await deploy(sandbox, undefined);
  },
);

gcloud('what verify prints resumes a cache', async ({ sandbox, standIn }) => {
  seed(sandbox, { location: 'us-central1-a', cache: true });
  standIn.setCache(DATA, 'us-central1-a', { state: 'disabled' });
  await runPrinted(sandbox, await findings(sandbox));
  expectExit(await sandbox.cli('verify'), 0);
  await runPrinted(sandbox, cacheCommand('disable', `${DATA}/us-central1-a`));
  expect(standIn.caches(DATA)).toMatchObject([{ state: 'disabled' }]);
});

gcloud(
  'the commands on a service account enable it, and delete it',
  async ({ sandbox, standIn }) => {
    const email = `trainer@${PROJECT}.iam.gserviceaccount.com`;
    standIn.addAccount('trainer', { disabled: true });
    expectExit(await sandbox.shell(accountCommand('enable', email)), 0);
    expect(standIn.accounts()).toMatchObject([{ disabled: false }]);
    expectExit(await sandbox.shell(`${accountCommand('delete', email)} --quiet`), 0);
    expect(standIn.accounts()).toEqual([]);
  },
);

test('the source and the docs spell out no command that is not run here', () => {
  const onBuckets = ['create', 'delete', 'describe', 'update'].map((verb) => `buckets ${verb}`);
  const RUN = ['ls', 'cp', 'mv', 'rm', 'rsync', 'service-agent', 'objects describe', ...onBuckets];
  const files = ['src', 'docs'].flatMap((dir) =>
    readdirSync(join(CHECKOUT, dir), { recursive: true, encoding: 'utf8' })
      .filter((name) => /\.(ts|md)$/.test(name))
      .map((name) => join(dir, name)),
  );
  const others = ['README.md', ...files].flatMap((file) =>
    [...readFileSync(join(CHECKOUT, file), 'utf8').matchAll(/gcloud storage ([a-z][a-z -]*)/g)]
      .filter(([, words]) => !RUN.some((command) => words!.startsWith(command)))
      .map(([command]) => `${file}: ${command}`),
  );
  expect(others).toEqual([]);
});
