// No object is lost without --allow-data-loss, and a teardown that can't finish never starts.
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
import { e2e, itWith } from '../support/fixtures.js';
import { TOOLCHAINS } from '../support/toolchains.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const ALLOW = ['--allow-data-loss', 'demo-data'];
const FOLDERS = [{ path: 'evals/', roles: { objectUser: 'intern@example.com' } }];
const KEEP = 'evals/work/.keep';

const deleting = (condition: object) => ({ action: { type: 'Delete' }, condition });
const OLD_CHECKPOINTS = deleting({ daysSinceNoncurrentTime: 0, matchesPrefix: ['ckpt/'] });
const withRules = (...lifecycleRule: object[]) => ({ ...BARE, settings: { lifecycleRule } });

describe.concurrent.for(TOOLCHAINS)('with %s', (toolchain) => {
  itWith(toolchain)("a rule's zeros reach Google", async ({ sandbox, standIn }) => {
    const rules = [
      OLD_CHECKPOINTS,
      deleting({ age: 0, matchesPrefix: ['tmp/'] }),
      deleting({ daysSinceCustomTime: 0, matchesSuffix: ['.log'] }),
      deleting({ numNewerVersions: 0, age: 900 }),
    ];
    const { stdout } = await deploy(sandbox, { buckets: [withRules(...rules)] });
    expect(stdout).toContain('Old versions under ckpt/, replaced at least 0 days ago are deleted');
    expect(standIn.bucket('demo-data')!.lifecycle.rule).toEqual(rules);
    await expectNoChanges(sandbox);
    expectExit(await sandbox.cli('verify'), 0);
  });

  itWith(toolchain)("someone's own .keep is never ours", async ({ sandbox, standIn }) => {
    const second = { path: 'runs/', roles: FOLDERS[0]!.roles };
    await startDeployed(sandbox, { buckets: [{ ...BARE, folders: FOLDERS }] });
    standIn.putObject('demo-data', KEEP, 'saved over it');
    standIn.putObject('demo-data', 'runs/work/.keep', 'here first');
    await expectNoChanges(sandbox);
    await deploy(sandbox, { buckets: [{ ...BARE, folders: [...FOLDERS, second] }] });
    await expectNoChanges(sandbox);
    await deploy(sandbox, { buckets: [BARE] });
    expect([KEEP, 'runs/work/.keep'].map((name) => standIn.objectText('demo-data', name))).toEqual([
      'saved over it',
      'here first',
    ]);
  });
});

describe.concurrent('a live rule with a zero', () => {
  e2e('does not let a wider one through', async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-data', { lifecycle: { rule: [OLD_CHECKPOINTS] } });
    standIn.putObject('demo-data', 'ckpt/1');
    const wider = deleting({ age: 1, matchesPrefix: ['ckpt/'] });
    const imported = (...rules: object[]) => ({
      buckets: [{ ...withRules(...rules), manage: 'import' }],
    });
    for (const stage of ['on import', 'afterwards']) {
      writeConfig(sandbox, imported(OLD_CHECKPOINTS, wider));
      const { stdout, stderr } = expectExit(await sandbox.cli('plan'), 1);
      expect(stderr, stage).toContain('[expiry]');
      expect(stdout.match(/Rule .*/g)).toEqual([
        'Rule added: Objects under ckpt/ are deleted after 1 day.',
      ]);
      await deploy(sandbox, imported(OLD_CHECKPOINTS));
      expect(standIn.bucket('demo-data')!.lifecycle.rule).toEqual([OLD_CHECKPOINTS]);
    }
  });
});

describe.concurrent('a placeholder', () => {
  e2e('goes with its folder, unless Google retains it', async ({ sandbox, standIn }) => {
    const buckets = [BARE, { ...BARE, name: 'demo-kept', retentionDays: 30 }];
    const withFolders = buckets.map((bucket) => ({ ...bucket, folders: FOLDERS }));
    await deploy(sandbox, { buckets: withFolders });
    await deploy(sandbox, { buckets });
    expect(buckets.map(({ name }) => standIn.objectNames(name))).toEqual([[], [KEEP]]);
    expect(standIn.managedFolders('demo-kept')).toEqual([]);
    await deploy(sandbox, { buckets: withFolders });
    await expectNoChanges(sandbox);
  });

  e2e('is not written over a file that came after the plan', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    writeConfig(sandbox, { buckets: [{ ...BARE, folders: FOLDERS }] });
    const looked = standIn.waitFor(/^GET .*\.keep$/);
    const running = sandbox.cli('deploy', '--yes');
    await looked;
    standIn.putObject('demo-data', KEEP, 'late');
    expect(expectExit(await running, 1).stderr).toContain('was written after the plan');
    await deploy(sandbox, undefined);
    expect(standIn.objectText('demo-data', KEEP)).toBe('late');
  });

  e2e("is all that destroy deletes in another's bucket", async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-data');
    const folders = [...FOLDERS, { ...FOLDERS[0], path: 'runs/' }];
    await startDeployed(sandbox, { buckets: [{ name: 'demo-data', manage: 'grants', folders }] });
    standIn.putObject('demo-data', KEEP, 'mine');
    expectExit(await sandbox.cli('destroy', '--yes'), 0);
    expect(standIn.objectNames('demo-data')).toEqual([KEEP]);
    expect(standIn.managedFolders('demo-data')).toEqual([]);
  });
});

describe.concurrent('a teardown', () => {
  e2e('keeps an object that comes at the last moment', async ({ sandbox, standIn }) => {
    const bucket = { ...BARE, forceDestroy: true, admins: 'me@example.com' };
    await startDeployed(sandbox, { buckets: [bucket] });
    for (const command of ['destroy', 'deploy']) {
      writeConfig(sandbox, { buckets: [{ ...bucket, location: 'us-east5' }] });
      const held = standIn.hold(/^(DELETE|PUT) \/storage\/v1\/b\/demo-data/);
      const running = sandbox.cli(command, '--yes');
      await held.reached;
      standIn.putObject('demo-data', 'late');
      held.release();
      expect(expectExit(await running, 1).stderr).toContain('An object was written');
      expect(standIn.objectNames('demo-data')).toEqual(['late']);
      expect(standIn.rolesOf('demo-data', 'me@example.com')).toEqual(['roles/storage.admin']);
      await standIn.as(OWNER).delete('demo-data', 'late');
    }
  });

  e2e('deletes a bucket without uniform access', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, {
      buckets: [{ ...BARE, settings: { uniformBucketLevelAccess: false } }],
    });
    standIn.putObject('demo-data', 'model.ckpt');
    expectExit(await sandbox.cli('destroy', '--yes', ...ALLOW), 0);
    expect(standIn.bucketNames()).toEqual([]);
  });

  e2e('deletes nothing while one object is held', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE, { ...BARE, name: 'zebra' }] });
    standIn.putObject('demo-data', 'a');
    const obstacles = {
      'a temporary hold': { temporaryHold: true },
      'an event-based hold': { eventBasedHold: true },
      'own retention': { retention: { mode: 'Locked', retainUntilTime: '2099-01-01T00:00:00Z' } },
    };
    const flags = [...ALLOW, '--allow-data-loss', 'zebra'];
    for (const [i, [words, fields]] of Object.entries(obstacles).entries()) {
      standIn.putObject('zebra', `${9 - i}`, 'data', fields);
      expect(await refused(sandbox, standIn, 'destroy', '--yes', ...flags)).toContain(words);
    }
  });

  e2e("heeds the provider's deletion policy", async ({ sandbox, standIn, skip }) => {
    skip(sandbox.toolchain !== 'terraform', 'Only provider 7.33 and later have it.');
    const having = (deletionPolicy: string) => ({
      buckets: [{ ...BARE, settings: { deletionPolicy } }],
    });
    await startDeployed(sandbox, having('PREVENT'));
    standIn.putObject('demo-data', 'model.ckpt');
    writeConfig(sandbox, { buckets: [] });
    expect(await refused(sandbox, standIn, 'deploy', '--yes', ...ALLOW)).toContain('PREVENT');
    await deploy(sandbox, having('ABANDON'));
    expect((await deploy(sandbox, { buckets: [] }, ...ALLOW)).stdout).toContain('release gs://');
    expect(standIn.objectNames('demo-data')).toEqual(['model.ckpt']);
  });

  e2e("leaves a key's grant until the last config that needs it", async ({ sandbox, standIn }) => {
    const defaultKmsKeyName = 'projects/demo-project/locations/us-central1/keyRings/r/cryptoKeys/k';
    for (const name of ['one', 'two', 'three']) {
      writeConfig(sandbox, { buckets: [{ ...BARE, name, defaultKmsKeyName }] }, `${name}.yaml`);
      await deploy(sandbox, undefined, '--config', `${name}.yaml`);
    }
    const { stdout } = expectExit(await sandbox.cli('destroy', '--yes', '--config', 'one.yaml'), 0);
    expect(stdout).toContain("Leaves the storage agent's use of");
    writeConfig(sandbox, { buckets: [] }, 'two.yaml');
    await deploy(sandbox, undefined, '--config', 'two.yaml');
    expect(standIn.keyBindings(defaultKmsKeyName)).toHaveLength(1);
    expectExit(await sandbox.cli('destroy', '--yes', '--config', 'three.yaml'), 0);
    expect([standIn.bucketNames(), standIn.keyBindings(defaultKmsKeyName)]).toEqual([[], []]);
  });
});

describe.concurrent.for(['tpu-bucket.tfstate', 'gs://demo-state/tpu'])(
  'a bucket tainted in %s',
  (state) => {
    e2e('is kept, with its objects, and the deploy finishes', async ({ sandbox, standIn }) => {
      const protect = state.startsWith('gs:');
      writeConfig(sandbox, { state, buckets: [{ ...BARE, protect, admins: 'me@example.com' }] });
      const fault = standIn.fail(
        ({ method, path }) =>
          method === 'GET' && path.endsWith('/b/demo-data') && !!standIn.bucket('demo-data'),
        { status: 400, every: 1 },
      );
      expectExit(await sandbox.cli('deploy', '--yes'), 1);
      fault.clear();
      const stored = () =>
        protect ? standIn.objectText('demo-state', 'tpu/default.tfstate') : sandbox.read(state);
      standIn.putObject('demo-data', 'model.ckpt');
      expectExit(await sandbox.cli('plan'), 0);
      expect(stored()).toContain('"tainted"');

      expect((await deploy(sandbox, undefined, ...ALLOW)).stdout).not.toContain('replace');
      expect(standIn.objectNames('demo-data')).toEqual(['model.ckpt']);
      expect(standIn.rolesOf('demo-data', 'me@example.com')).toEqual(['roles/storage.admin']);
      await expectNoChanges(sandbox);
    });
  },
);
