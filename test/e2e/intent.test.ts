// An apply that stops halfway is finished by the next, from any checkout.
import { cpSync } from 'node:fs';
import { describe, expect } from 'vitest';
import {
  deploy,
  expectExit,
  expectNoChanges,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const ADMIN = 'roles/storage.admin';
const GUEST = 'user:guest@example.com';

describe.concurrent('the pending-changes file', () => {
  for (const state of ['tpu-bucket.tfstate', 'gs://demo-state/tpu']) {
    e2e(
      `lets a fresh checkout revoke a grant that ${state} never got`,
      async ({ sandbox, standIn }) => {
        await startDeployed(sandbox, { state, buckets: [BARE] });
        writeConfig(sandbox, { state, buckets: [{ ...BARE, admins: GUEST }] });
        const fault = standIn.fail(/^PUT .*\/iam/, { status: 400, every: 1, when: 'after' });
        expectExit(await sandbox.cli('deploy', '--yes'), 1);
        fault.clear();
        expect(standIn.rolesOf('demo-data', GUEST)).toEqual([ADMIN]);

        writeConfig(sandbox, { state, buckets: [BARE] }, 'fresh/tpu-bucket.yaml');
        for (const file of state.startsWith('gs:') ? [] : [state, `${state}.intent`])
          cpSync(sandbox.path(file), sandbox.path('fresh', file));
        const fresh = ['--config', 'fresh/tpu-bucket.yaml'];
        const { stdout } = await deploy(sandbox, undefined, ...fresh);
        expect(stdout).toMatch(/Loses access \(1 identity\)\n {2}- user:guest@/);
        expect(standIn.rolesOf('demo-data', GUEST)).toEqual([]);
        await expectNoChanges(sandbox, ...fresh);
      },
    );
  }

  e2e(
    'keeps a bucket that Google refuses to describe for a while',
    async ({ sandbox, standIn }) => {
      await startDeployed(sandbox, { state: 'tpu-bucket.tfstate', buckets: [BARE] });
      standIn.addBucket('demo-lost', { labels: { 'goog-terraform-provisioned': 'true' } });
      const creation = {
        address: 'google_storage_bucket.lost',
        type: 'google_storage_bucket',
        bucket: 'demo-lost',
        importId: 'demo-project/demo-lost',
        notedAt: Date.now(),
      };
      sandbox.write(
        'tpu-bucket.tfstate.intent',
        JSON.stringify({ creations: [creation], grants: [] }),
      );
      const fault = standIn.fail(/^GET .*\/b\/demo-lost/, { status: 403, every: 1 });
      await deploy(sandbox, undefined);
      fault.clear();
      expect((await sandbox.cli('plan')).stdout).toContain(
        'An interrupted deploy made gs://demo-lost',
      );
    },
  );

  e2e('leaves to Terraform a grant that the state does have', async ({ sandbox, standIn }) => {
    const course = { bucket: 'cs101', location: 'us-central1', roster: 'roster.csv' };
    writeConfig(sandbox, { course });
    sandbox.write('roster.csv', 'ann@a.edu\nbo@a.edu\n');
    standIn.fail(/^POST \/upload/, { status: 400 });
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    sandbox.write('roster.csv', 'ann@a.edu\n');
    await deploy(sandbox, undefined);
    expect(standIn.managedFolders('cs101')).toEqual(['shared/', 'students/ann@a.edu/']);
    expect(standIn.rolesOf('cs101', 'bo@a.edu')).toEqual([]);
  });

  e2e("is read from the first release's three notes", async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { state: 'old.tfstate', buckets: [BARE] });
    standIn.grant('demo-data', ADMIN, GUEST);
    standIn.addBucket('demo-lost', { labels: { 'goog-terraform-provisioned': 'true' } });
    const notes = {
      backend: {
        config: 'next.yaml',
        backend: { type: 'local', settings: { path: 'old.tfstate' } },
      },
      handover: [{ bucket: 'demo-data', role: ADMIN, member: GUEST }],
      creating: [
        {
          bucket: 'demo-lost',
          address: 'google_storage_bucket.demo_lost_900009ab5370',
          type: 'google_storage_bucket',
          importId: 'demo-project/demo-lost',
          notedAt: Date.now(),
        },
      ],
    };
    for (const [name, note] of Object.entries(notes))
      sandbox.write(`.tpu-bucket/next/${name}.json`, JSON.stringify(note));
    writeConfig(sandbox, { buckets: [BARE, { ...BARE, name: 'demo-lost' }] }, 'next.yaml');

    const { stdout } = await deploy(sandbox, undefined, '--config', 'next.yaml');
    expect(stdout).toMatch(/import gs:\/\/demo-lost[^]*- user:guest@[^]*moves from old.tfstate/);
    expect(standIn.rolesOf('demo-data', GUEST)).toEqual([]);
    expect(sandbox.exists('.tpu-bucket/next/handover.json')).toBe(false);
  });
});
