// What goes wrong on one bucket holds up no revocation on another, and leaves no false record.
import { describe, expect } from 'vitest';
import { OWNER, type StandIn } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const INTERN = 'intern@example.com';
const WITH_INTERN = { ...BARE, admins: INTERN };
const THEIRS = { name: 'theirs', manage: 'grants', roles: { objectViewer: 'job@example.com' } };

function addColleague(standIn: StandIn) {
  standIn.addProject({ id: 'their-project', number: '999', owners: ['user:them@example.com'] });
  standIn.addBucket('theirs', {}, 'their-project');
}

/** Deploys these buckets and a grant on the colleague's, who then revokes the deployer's access. */
async function deployThenLoseTheirs(sandbox: Sandbox, standIn: StandIn, ...buckets: object[]) {
  addColleague(standIn);
  standIn.grant('theirs', 'roles/storage.admin', OWNER);
  await deploy(sandbox, { buckets: [...buckets, THEIRS] });
  standIn.revoke('theirs', 'roles/storage.admin', OWNER);
}

describe.concurrent('an intern loses access', () => {
  e2e('after a refused grant was made by hand', async ({ sandbox, standIn }) => {
    addColleague(standIn);
    writeConfig(sandbox, { buckets: [WITH_INTERN, THEIRS] });
    const denial = standIn.fail(/^PUT .*theirs\/iam/, { status: 403, every: 1 });
    standIn.grant('theirs', 'roles/storage.admin', OWNER);
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    standIn.grant('theirs', 'roles/storage.objectViewer', 'job@example.com');

    const { hits } = denial;
    await deploy(sandbox, { buckets: [BARE] });
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
    expect(denial.hits).toBe(hits);
    await expectNoChanges(sandbox);
  });

  e2e("though an old record names a bucket that we can't read", async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [WITH_INTERN] });
    addColleague(standIn);
    const member = 'user:job@example.com';
    const grants = [{ bucket: 'theirs', role: 'roles/storage.objectViewer', member, key: member }];
    sandbox.write('tpu-bucket.tfstate.intent', JSON.stringify({ creations: [], grants }));
    const { stdout } = await deploy(sandbox, { buckets: [BARE] });
    expect(stdout).toMatch(/may have granted .*objectViewer.* on gs:\/\/theirs/);
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
  });

  e2e("though Terraform can no longer read another's bucket", async ({ sandbox, standIn }) => {
    await deployThenLoseTheirs(sandbox, standIn, WITH_INTERN);
    writeConfig(sandbox, { buckets: [{ ...BARE, labels: { team: 'vision' } }, THEIRS] });
    const { stdout, stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
    expect(stdout).toContain(`- user:${INTERN}`);
    expect(stdout).not.toContain('vision');
    expect(stderr).toContain('storage.buckets.getIamPolicy');
  });

  e2e('when the same deploy moves the state', async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-state');
    await deployThenLoseTheirs(sandbox, standIn, WITH_INTERN);
    writeConfig(sandbox, { state: 'gs://demo-state/tpu', buckets: [BARE, THEIRS] });
    const { stdout } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
    expect(stdout).toContain('The state moves from tpu-bucket.tfstate to gs://demo-state/tpu.');
    expect(standIn.objectText('demo-state', 'tpu/default.tfstate')).toContain('job@example.com');

    standIn.grant('theirs', 'roles/storage.admin', OWNER);
    await deploy(sandbox, undefined);
    await expectNoChanges(sandbox);
  });

  e2e("when destroy can't read another's bucket", async ({ sandbox, standIn }) => {
    standIn.addBucket('shared');
    await deployThenLoseTheirs(sandbox, standIn, WITH_INTERN, {
      name: 'shared',
      manage: 'grants',
      admins: INTERN,
    });
    const { stderr } = expectExit(await sandbox.cli('destroy', '--yes'), 1);
    expect(stderr).toContain('storage.buckets.getIamPolicy');
    expect(standIn.rolesOf('shared', INTERN)).toEqual([]);
    // A bucket that could not be deleted keeps its grants, as after any failure.
    expect(standIn.rolesOf('demo-data', INTERN)).toHaveLength(1);

    standIn.grant('theirs', 'roles/storage.admin', OWNER);
    expectExit(await sandbox.cli('destroy', '--yes'), 0);
    expect(standIn.bucketNames()).toEqual(['shared', 'theirs']);
    expect(standIn.rolesOf('theirs', 'job@example.com')).toEqual([]);
  });

  e2e("though a bucket can't be imported, or its folders listed", async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [WITH_INTERN] });
    addColleague(standIn);
    standIn.fail(/^GET .*managedFolders$/, { status: 400, every: 1 });
    writeConfig(sandbox, { buckets: [BARE, { ...BARE, name: 'theirs', manage: 'import' }] });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
  });

  e2e("though another bucket can't be deleted", async ({ sandbox, standIn }) => {
    const leaving = { ...WITH_INTERN, name: 'demo-old' };
    await startDeployed(sandbox, { buckets: [WITH_INTERN, leaving] });
    writeConfig(sandbox, { buckets: [BARE] });
    standIn.fail(/^DELETE .*\/b\/demo-old$/, { status: 403, every: 1 });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
    expect(standIn.rolesOf('demo-old', INTERN)).toHaveLength(1);
  });
});

describe.concurrent("someone else's bucket is not imported", () => {
  const THEIR_SETTINGS = {
    labels: { 'goog-terraform-provisioned': 'true' },
    retentionPolicy: { retentionPeriod: '86400' },
  };

  e2e('after Google refused to create ours', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [BARE] });
    standIn.fail(/^POST \/storage\/v1\/b$/, { status: 403 });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    standIn.addBucket('demo-data', THEIR_SETTINGS);
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('already exists');
  });

  e2e('on the word of an old record', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [{ ...BARE, name: 'demo-lost' }] });
    standIn.addBucket('demo-lost', THEIR_SETTINGS);
    const refusalAfter = (days: number) => {
      const creation = {
        bucket: 'demo-lost',
        address: 'google_storage_bucket.demo_lost_900009ab5370',
        type: 'google_storage_bucket',
        importId: 'demo-project/demo-lost',
        notedAt: Date.now() - days * 86_400_000,
      };
      const record = { creations: [creation], grants: [] };
      sandbox.write('tpu-bucket.tfstate.intent', JSON.stringify(record));
      return refused(sandbox, standIn, 'deploy', '--yes');
    };
    expect(await refusalAfter(7)).toContain('already exists');
    expect(await refusalAfter(0)).toContain('retentionDays');
  });
});

e2e.concurrent(
  'an account that another environment grants to stays',
  async ({ sandbox, standIn }) => {
    const config = {
      environments: { dev: { serviceAccounts: 'trainer' }, prod: {} },
      buckets: [{ ...BARE, name: 'demo-{env}', roles: { objectViewer: 'sa:trainer' } }],
    };
    await deploy(sandbox, config, '--env', 'dev');
    const { stdout } = expectExit(await sandbox.cli('destroy', '--yes', '--env', 'dev'), 0);
    expect(standIn.accounts()).toHaveLength(1);
    expect(stdout).toContain('the environment prod still grants to it');
  },
);

e2e.concurrent('a cache that destroy disabled is resumed', async ({ sandbox, standIn }) => {
  await startDeployed(sandbox, { buckets: [{ ...BARE, location: 'us-central1-a', cache: true }] });
  expectExit(await sandbox.cli('destroy', '--yes'), 1);
  expect((await deploy(sandbox, undefined)).stdout).toContain('Resumes the cache');
  expect(standIn.caches('demo-data')).toMatchObject([{ state: 'running' }]);
  await expectNoChanges(sandbox);
});
