// The config as the whole truth about access.
import { describe, expect } from 'vitest';
import { oneBucket, terraformOf } from '../model/support.js';
import { FULL_ACCESS, NO_ACCESS, OWNER, PROJECT_NUMBER } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e, it, withGcloud } from '../support/fixtures.js';

const DATA = 'demo-data';
const [ROGUE, VIEWER, OPS] = ['rogue', 'viewer', 'ops'].map(
  (name) => `user:${name}@example.com`,
) as [string, string, string];
const TPU = `serviceAccount:${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`;

describe.concurrent('iam: exclusive', () => {
  e2e(
    "revokes every other grant, the Viewers' too, and then plans no change",
    async ({ sandbox, standIn }) => {
      const keys = { tpu: 'tpu-vm', folders: { path: 'evals/' } };
      expect(terraformOf(oneBucket({ ...keys, iam: 'exclusive' }))).toEqual(
        terraformOf(oneBucket({ ...keys, iam: 'authoritative' })),
      );
      standIn.grantOnProject('roles/viewer', VIEWER);
      await deploy(sandbox, oneBucket({ ...keys, iam: 'exclusive' }));
      expect(await standIn.as(VIEWER).abilities(DATA)).toEqual(NO_ACCESS);
      await expectNoChanges(sandbox);

      standIn.grant(DATA, 'roles/storage.objectViewer', ROGUE);
      expect((await deploy(sandbox, undefined)).stderr).toContain(`(this revokes ${ROGUE})`);

      const condition = {
        title: 'x',
        expression: 'request.time < timestamp("2999-01-01T00:00:00Z")',
      };
      standIn.grant(DATA, 'roles/storage.admin', ROGUE, { condition });
      standIn.grant(DATA, 'roles/storage.objectUser', ROGUE, { folder: 'evals/' });
      standIn.grant(DATA, 'roles/storage.legacyBucketOwner', 'projectOwner:strangers');
      standIn.grant(DATA, 'roles/storage.objectAdmin', 'allUsers');
      expectExit(await sandbox.cli('verify', '--no-probe'), 1);
      const { stdout, stderr } = await deploy(sandbox, undefined);
      expect(stdout).toMatch(/Loses access \(3 identities\)/);
      expect(stderr).toMatch(/Revoked on gs:\/\/demo-data: .*rogue@example\.com/);
      expect(await standIn.as(ROGUE).abilities(DATA, 'evals/')).toEqual(NO_ACCESS);
      for (const member of [OWNER, TPU])
        expect(await standIn.as(member).abilities(DATA)).toEqual(FULL_ACCESS);
      expectExit(await sandbox.cli('verify'), 0);
    },
  );

  e2e('never locks the deployer out', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, oneBucket());
    for (const member of [OPS, ROGUE]) standIn.grant(DATA, 'roles/storage.admin', member);
    writeConfig(sandbox, oneBucket({ iam: 'exclusive' }));
    expect(await refused(sandbox, standIn, 'deploy', '--yes', { as: OPS })).toMatch(
      /\[lock-out\][^]*Add ops@example\.com to/,
    );
    writeConfig(sandbox, oneBucket({ iam: 'exclusive', admins: OPS }));
    expectExit(await sandbox.cli('deploy', '--yes', { as: OPS }), 0);
    expect([OPS, ROGUE].map((member) => standIn.rolesOf(DATA, member))).toEqual([
      ['roles/storage.admin'],
      [],
    ]);

    // An Owner keeps the bucket's default grant, so their own extra one may go.
    standIn.grant(DATA, 'roles/storage.admin', OWNER);
    await deploy(sandbox, undefined);
    expect(standIn.rolesOf(DATA, OWNER)).toEqual([]);
  });
});

withGcloud(e2e)(
  'a leftover public grant fails the check, and is named when it fails a deploy',
  async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, oneBucket());
    standIn.grant(DATA, 'roles/storage.objectViewer', 'allUsers');
    expect(expectExit(await sandbox.cli('plan', '--check'), 1).stdout).toContain(
      'allUsers holds roles/storage.objectViewer',
    );
    writeConfig(sandbox, oneBucket({ admins: OPS }));
    const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(stderr).not.toMatch(/organi[sz]ation/i);
    expectExit(await sandbox.shell(/Remove it: (.*)/.exec(stderr)![1]!), 0);
    await deploy(sandbox, undefined);
  },
);

it("moduleGrants make every offline command agree with a module's root", async ({
  sandbox,
  standIn,
}) => {
  const job = 'trainer@demo-project.iam.gserviceaccount.com';
  const write = (keys: object) =>
    writeConfig(sandbox, oneBucket({ iam: 'authoritative', ...keys }));
  const synth = ['synth', '--strict', '--format', 'module', '--out', 'buckets'];
  write({ waive: { id: 'no-writer', reason: 'for comparison' } });
  expectExit(await sandbox.cli(...synth), 0);
  const plain = sandbox.read('buckets/main.tf');
  write({ moduleGrants: { writers: job } });
  expectExit(await sandbox.cli(...synth), 0);
  expect(sandbox.read('buckets/main.tf')).toBe(plain);
  expect(expectExit(await sandbox.cli('synth'), 2).stderr).toContain('--format module');
  expect((await sandbox.cli('connect', '--to', 'tpu-vm')).stdout).toContain(
    `--service-account=${job}`,
  );
  expect(JSON.parse((await sandbox.cli('explain', '--who', job, '--json')).stdout).checkpoint).toBe(
    true,
  );

  standIn.addBucket(DATA, { iamConfiguration: { publicAccessPrevention: 'enforced' } });
  expect(expectExit(await sandbox.cli('verify'), 1).stdout).toContain(
    'Apply the root that calls the module',
  );
  for (const role of ['objectUser', 'bucketViewer'])
    standIn.grant(DATA, `roles/storage.${role}`, job);
  expectExit(await sandbox.cli('verify'), 0);
});
