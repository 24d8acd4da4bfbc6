import { describe, expect } from 'vitest';
import { FULL_ACCESS, NO_ACCESS, READ_ACCESS } from '../standin/index.js';
import { deploy, expectExit, refused, startDeployed, writeConfig } from '../support/deploying.js';
import { e2e, itWith } from '../support/fixtures.js';
import { TOOLCHAINS } from '../support/toolchains.js';

const STRANGER = 'user:stranger@example.com';
const VIEWER = 'roles/storage.objectViewer';
const BY_HAND = {
  location: 'US-EAST5',
  versioning: { enabled: true },
  lifecycle: { rule: [{ action: { type: 'Delete' }, condition: { age: 400 } }] },
  iamConfiguration: { uniformBucketLevelAccess: { enabled: true } },
};

describe.concurrent('a bucket made by hand', () => {
  e2e('gets and loses only our grants with manage: grants', async ({ sandbox, standIn }) => {
    standIn.addBucket('theirs', BY_HAND);
    standIn.putObject('theirs', 'data');
    standIn.grant('theirs', VIEWER, STRANGER);
    const [bindings, before] = [standIn.bindings('theirs'), standIn.bucket('theirs')];

    await deploy(sandbox, {
      labels: { team: 'vision' },
      buckets: [{ name: 'theirs', manage: 'grants', readers: 'me@example.com' }],
    });
    expect(await standIn.as('user:me@example.com').abilities('theirs')).toEqual(READ_ACCESS);
    expectExit(await sandbox.cli('destroy', '--yes'), 0);
    expect(standIn.bindings('theirs')).toEqual(bindings);
    expect(standIn.bucket('theirs')).toMatchObject({
      lifecycle: before.lifecycle,
      versioning: before.versioning,
    });
    expect(standIn.requests(/^(PATCH|PUT|DELETE) \/storage\/v1\/b\/theirs(\?|$)/)).toEqual([]);
    expect(standIn.objectNames('theirs')).toEqual(['data']);
  });

  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `is imported only as it is, and released but never deleted, with ${toolchain}`,
      async ({ sandbox, standIn }) => {
        standIn.addBucket('theirs', BY_HAND);
        const entry = { name: 'theirs', location: 'us-east5', manage: 'import' };
        writeConfig(sandbox, { buckets: [{ ...entry, expire: { 'tmp/': 7 } }] });
        expect(await refused(sandbox, standIn, 'deploy', '--yes')).toMatch(
          /doesn't mention:\n +Rule removed: Objects are deleted after 400 days/,
        );
        writeConfig(sandbox, { buckets: [{ ...entry, location: 'us-east1' }] });
        expect(
          await refused(sandbox, standIn, 'deploy', '--yes', '--allow-data-loss', 'theirs'),
        ).toContain('its location differs');

        const settings = {
          lifecycleRule: [{ action: { type: 'Delete' }, condition: { age: 400 } }],
        };
        const { stdout } = await deploy(sandbox, {
          buckets: [{ ...entry, settings, labels: { team: 'vision' } }],
        });
        expect(stdout).toContain(
          '+ import gs://theirs (US-EAST5)\n      labels.team: none -> "vision"\n',
        );
        expect(standIn.bucket('theirs')).toMatchObject({
          versioning: { enabled: true },
          labels: { team: 'vision' },
        });

        writeConfig(sandbox, { buckets: [{ name: 'theirs', manage: 'grants' }] });
        expect(
          await refused(sandbox, standIn, 'destroy', '--yes', '--allow-data-loss', 'theirs'),
        ).toContain('Deploy first, which releases the bucket.');
        await deploy(sandbox, undefined);
        expect(sandbox.read('tpu-bucket.tfstate')).not.toContain('"google_storage_bucket"');
        await deploy(sandbox, { buckets: [] });
        expect(standIn.bucketNames()).toEqual(['theirs']);
      },
    );
  }
});

describe.concurrent('iam: authoritative', () => {
  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `can be switched on and off by a mere Owner, with ${toolchain}`,
      async ({ sandbox, standIn }) => {
        const [TPU, GONE] = [
          'serviceAccount:123456789012-compute@developer.gserviceaccount.com',
          'serviceAccount:old@demo-project.iam.gserviceaccount.com',
        ];
        const bucket = { name: 'demo-data', location: 'us-central1', tpu: ['tpu-vm'] };
        const expectAllInPlace = async () => {
          expect(await standIn.as(TPU).abilities('demo-data')).toEqual(FULL_ACCESS);
          expect(standIn.rolesOf('demo-data', TPU)).toHaveLength(4);
          expect(standIn.rolesOf('demo-data', 'projectViewer:demo-project')).toHaveLength(2);
          expect(standIn.rolesOf('demo-data', 'projectOwner:demo-project')).toHaveLength(2);
        };
        await startDeployed(sandbox, { buckets: [bucket] });
        standIn.grant('demo-data', VIEWER, STRANGER);
        standIn.grant('demo-data', 'roles/storage.objectAdmin', 'user:kept@example.com');

        const on = await deploy(sandbox, {
          buckets: [{ ...bucket, tpu: ['tpu-vm', GONE], iam: 'authoritative' }],
        });
        expect(on.stdout).toMatch(/Loses access \(1 identity\)\n {2}- user:stranger@example.com/);
        expect(await standIn.as(STRANGER).abilities('demo-data')).toEqual(NO_ACCESS);
        await expectAllInPlace();

        standIn.grant('demo-data', VIEWER, STRANGER);
        await deploy(sandbox, undefined);
        expect(standIn.rolesOf('demo-data', STRANGER)).toEqual([]);

        const off = await deploy(sandbox, { buckets: [bucket] });
        expect(off.stdout).toMatch(/Loses access \(1 identity\)\n {2}- serviceAccount:old@/);
        expect(standIn.rolesOf('demo-data', GONE)).toEqual([]);
        expect(standIn.rolesOf('demo-data', 'user:kept@example.com')).toHaveLength(1);
        await expectAllInPlace();
        expect(expectExit(await sandbox.cli('plan', '--check'), 0).stdout).toMatch(
          /^No changes.\nuser:kept@example.com holds/,
        );
      },
    );
  }

  e2e(
    "keeps the project's default members when a role goes, and lets an Owner destroy",
    async ({ sandbox, standIn }) => {
      const bucket = {
        name: 'demo-data',
        location: 'us-central1',
        iam: 'authoritative',
        roles: { legacyBucketOwner: 'me@example.com' },
      };
      await startDeployed(sandbox, {
        buckets: [{ ...bucket, roles: { ...bucket.roles, legacyBucketReader: 'me@example.com' } }],
      });
      await deploy(sandbox, { buckets: [{ ...bucket, readers: 'you@example.com' }] });
      expect(standIn.rolesOf('demo-data', 'user:me@example.com')).toEqual([
        'roles/storage.legacyBucketOwner',
      ]);
      expect(standIn.rolesOf('demo-data', 'projectViewer:demo-project')).toHaveLength(2);
      standIn.putObject('demo-data', 'data');
      expectExit(await sandbox.cli('destroy', '--yes', '--allow-data-loss', 'demo-data'), 0);
      expect(standIn.bucketNames()).toEqual([]);
    },
  );
});

e2e.concurrent(
  "leaves a key's grant in place while its bucket lives",
  async ({ sandbox, standIn }) => {
    const key = (name: string) =>
      `projects/demo-project/locations/us-central1/keyRings/ring/cryptoKeys/${name}`;
    const bucket = { name: 'demo-data', location: 'us-central1' };
    await deploy(sandbox, { buckets: [{ ...bucket, defaultKmsKeyName: key('old') }] });
    expect(
      (await deploy(sandbox, { buckets: [{ ...bucket, defaultKmsKeyName: key('new') }] })).stdout,
    ).toContain('stored objects may need it');
    await deploy(sandbox, { buckets: [] });
    expect([
      standIn.keyBindings(key('old')).length,
      standIn.keyBindings(key('new')).length,
    ]).toEqual([1, 0]);
  },
);
