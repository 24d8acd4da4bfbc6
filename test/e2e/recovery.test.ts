import { describe, expect } from 'vitest';
import { OWNER } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const CREATE = /^POST \/storage\/v1\/b(\?|$)/;

describe.concurrent('after a failed deploy', () => {
  e2e("someone else's bucket of the same name is not taken over", async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [BARE] });
    const denial = standIn.fail(CREATE, { status: 403, every: 1 });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    denial.clear();
    standIn.addBucket('demo-data');
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('already exists');

    standIn.setClock('2020-01-01T00:00:00Z');
    standIn.addBucket('demo-data', { labels: { 'goog-terraform-provisioned': 'true' } });
    standIn.setClock();
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('already exists');
  });

  e2e('a bucket that the state lacks is never left in silence', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [BARE] });
    standIn.fail(CREATE, { status: 503, times: 1, when: 'after' });
    expect(expectExit(await sandbox.cli('deploy', '--yes'), 1).stderr).toContain('answer was lost');
    expect(await refused(sandbox, standIn, 'destroy', '--yes')).toMatch(
      /Not destroyed.*gs:\/\/demo-data/,
    );
    expect((await deploy(sandbox, { buckets: [] })).stdout).toContain(
      'gcloud storage buckets delete gs://demo-data',
    );
    expect((await deploy(sandbox, { buckets: [BARE] })).stdout).toContain('import gs://demo-data');
  });

  e2e('a removal made with a change of mode is not forgotten', async ({ sandbox, standIn }) => {
    const [kept, gone, typo] = ['kept@example.com', 'gone@example.com', 'typo@example.com'];
    const config = (iam: string, ...objectViewer: string[]) => ({
      buckets: [{ ...BARE, iam, roles: { objectViewer } }],
    });
    standIn.setMissingAccounts([typo]);
    await startDeployed(sandbox, config('additive', kept, gone));
    writeConfig(sandbox, config('authoritative', kept, typo));
    expectExit(await sandbox.cli('deploy', '--yes'), 1);

    expect(standIn.rolesOf('demo-data', gone)).toEqual([]);

    await deploy(sandbox, config('additive', kept));
    expect(standIn.rolesOf('demo-data', gone)).toEqual([]);
    expect(standIn.rolesOf('demo-data', kept)).toHaveLength(1);
    await expectNoChanges(sandbox);
  });
});

describe.concurrent('a bucket that is missing', () => {
  e2e("is not confused with another project's of its name", async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    standIn.addProject({ id: 'other-project', number: '999', owners: [OWNER] });
    standIn.removeBucket('demo-data');
    standIn.addBucket('demo-data', {}, 'other-project');
    expect(await refused(sandbox, standIn, 'destroy', '--yes')).toContain('project number 999');

    standIn.grant('demo-data', 'roles/storage.admin', 'me@example.com');
    const released = { name: 'demo-data', manage: 'grants', admins: 'me@example.com' };
    const { stdout } = await deploy(sandbox, { buckets: [released] });
    expect(stdout).toContain('release gs://demo-data');
    expect(stdout).toContain('user:me@example.com already holds roles/storage.admin');
  });

  e2e('gets advice that fits what named it', async ({ sandbox }) => {
    const cases = {
      'The bucket that "state" names': {
        // With credentials of its own, the bucket is not ours to create.
        backend: { gcs: { bucket: 'no-state', access_token: OWNER } },
        buckets: [BARE],
      },
      '"manage: grants" needs': {
        buckets: [{ name: 'theirs', manage: 'grants', admins: 'me@example.com' }],
      },
    };
    for (const [advice, config] of Object.entries(cases)) {
      writeConfig(sandbox, config);
      const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
      expect(stderr).toContain(advice);
      expect(stderr).not.toContain('list it in');
    }
  });
});
