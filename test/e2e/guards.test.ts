// One real run for each guard, and what an allowed plan then does. Their cases are recorded, in
// test/deploy/. The real runs of the other guards are in the course, ownership and state tests.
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
const ALLOW = ['--allow-data-loss', 'demo-data'];

describe.concurrent('the guard', () => {
  e2e('data-loss holds until the bucket is named', async ({ sandbox, standIn }) => {
    const bucket = { ...BARE, admins: ['me@example.com'] };
    const expectOnlyEmpty = (name: string) => {
      expect(standIn.bucketNames()).toEqual([name]);
      expect(standIn.objectNames(name)).toEqual([]);
      expect(standIn.rolesOf(name, 'user:me@example.com')).toEqual(['roles/storage.admin']);
    };
    await startDeployed(sandbox, { buckets: [bucket] });
    standIn.putObject('demo-data', 'model.ckpt');
    writeConfig(sandbox, { buckets: [{ ...bucket, location: 'us-east5', iam: 'authoritative' }] });
    const stderr = await refused(sandbox, standIn, 'deploy', '--yes', '--allow-data-loss', 'other');
    expect(stderr).toContain('"model.ckpt"');
    expect(stderr).toContain('--allow-data-loss demo-data');
    await deploy(sandbox, undefined, ...ALLOW);
    expectOnlyEmpty('demo-data');

    standIn.putObject('demo-data', 'model.ckpt');
    await deploy(sandbox, { buckets: [{ ...bucket, name: 'new-data' }] }, ...ALLOW);
    expectOnlyEmpty('new-data');

    standIn.putObject('new-data', 'model.ckpt');
    await deploy(sandbox, { buckets: [] }, '--allow-data-loss', 'new-data');
    expect(standIn.bucketNames()).toEqual([]);
  });

  e2e(
    'data-loss lets destroy remove our placeholders, and all that a named bucket holds',
    async ({ sandbox, standIn }) => {
      const folders = [{ path: 'evals/', roles: { objectUser: 'intern@example.com' } }];
      await startDeployed(sandbox, {
        buckets: [
          { ...BARE, forceDestroy: true, versioning: true },
          { ...BARE, name: 'demo-unused', folders, versioning: true },
          { ...BARE, name: 'demo-tree', folders, hierarchical: true },
        ],
      });
      standIn.setPageSize(2);
      for (const name of ['a', 'a', 'b/c d', 'e', 'mine/.keep']) {
        await standIn.as(OWNER).write('demo-data', name, name);
        await standIn.as(OWNER).delete('demo-data', name);
      }
      standIn.addManagedFolder('demo-data', 'by-hand/');
      standIn.putObject('demo-tree', 'notes/.keep', 'my own');
      const named = ['--allow-data-loss', 'gs://demo-data/', '--allow-data-loss', 'demo-tree'];
      expectExit(await sandbox.cli('destroy', '--yes', ...named), 0);
      expect(standIn.bucketNames()).toEqual([]);
    },
  );

  e2e('expiry needs the flag, which then deletes nothing itself', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [{ ...BARE, expire: { 'tmp/': 7 } }] });
    standIn.putObject('demo-data', 'tmp/a/1');
    writeConfig(sandbox, { buckets: [{ ...BARE, expire: { 'tmp/': 3 } }] });
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('gs://demo-data/tmp/');
    await deploy(sandbox, undefined, ...ALLOW);
    expect(standIn.bucket('demo-data')).toMatchObject({
      lifecycle: { rule: [{ condition: { age: 3 } }] },
    });
    expect(standIn.objectNames('demo-data')).toEqual(['tmp/a/1']);
  });

  e2e('retention stops the emptying before it starts', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [{ ...BARE, retentionDays: 30 }] });
    standIn.setClock('2020-01-01T00:00:00Z');
    standIn.putObject('demo-data', 'expired');
    standIn.setClock();
    standIn.putObject('demo-data', 'retained');
    expect(await refused(sandbox, standIn, 'destroy', '--yes', ...ALLOW)).toContain(
      'still keeps "retained"',
    );
    await deploy(sandbox, { buckets: [BARE] });
    expectExit(await sandbox.cli('destroy', '--yes', ...ALLOW), 0);
    expect(standIn.bucketNames()).toEqual([]);
  });

  e2e('kept-bucket holds until protection is turned off', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    await deploy(sandbox, { buckets: [{ ...BARE, protect: true }] });
    // Terraform itself refuses this one, so there is no plan to record.
    expect(await refused(sandbox, standIn, 'destroy', '--yes', ...ALLOW)).toContain(
      'protect: false',
    );
    const moved = { ...BARE, location: 'europe-west4', protect: true };
    writeConfig(sandbox, { buckets: [moved] });
    expect(await refused(sandbox, standIn, 'plan')).toContain('also give it a new name');
    writeConfig(sandbox, { buckets: [{ ...moved, name: 'demo-eu' }] });
    expect(await refused(sandbox, standIn, 'plan')).toMatch(
      /copied: \{ demo-data: demo-eu \}[^]*protect: false/,
    );
    writeConfig(sandbox, { buckets: [] });
    expect(await refused(sandbox, standIn, 'deploy', '--yes', ...ALLOW)).toContain('is protected');
    await deploy(sandbox, { buckets: [BARE] });
    await deploy(sandbox, { buckets: [] });
    expect(standIn.bucketNames()).toEqual([]);
    await expectNoChanges(sandbox);
  });
});
