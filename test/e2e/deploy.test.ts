import { describe, expect } from 'vitest';
import { FULL_ACCESS, NO_ACCESS } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
  WRITES,
} from '../support/deploying.js';
import { e2e, it, itWith, needing } from '../support/fixtures.js';
import { spawnOnTerminal } from '../support/terminal.js';
import { TOOLCHAINS } from '../support/toolchains.js';

const TPU = 'serviceAccount:service-123456789012@cloud-tpu.iam.gserviceaccount.com';
const FLAGS = [
  '--project',
  'demo-project',
  '--bucket',
  'demo-data',
  '--location',
  'us-central2-b',
  '--user',
  'me@example.com',
  '--tpu-service-account',
  TPU.split(':')[1]!,
];
const BUCKET = { name: 'demo-data', location: 'us-central1', admins: ['me@example.com'] };
const ADMIN = ['roles/storage.admin'];

describe.concurrent('deploy', () => {
  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `goes from five flags to a working bucket and back with ${toolchain}`,
      async ({ sandbox, standIn }) => {
        const first = await deploy(sandbox, undefined, ...FLAGS);
        expect(first.stdout).toContain('+ create gs://demo-data (US-CENTRAL2)');
        expect(first.stdout).toMatch(/\+ user:me@example.com +admin/);
        expect(first.stderr).toContain('[6/6]');
        expect(await standIn.as(TPU).abilities('demo-data')).toEqual(FULL_ACCESS);
        expect(await standIn.as('user:stranger@example.com').abilities('demo-data')).toEqual(
          NO_ACCESS,
        );
        expect(sandbox.read('tpu-bucket.yaml')).toContain('name: demo-data');

        standIn.clearRequests();
        expect((await deploy(sandbox, undefined, ...FLAGS)).stdout).toContain('No changes.');
        expect(standIn.requests(WRITES)).toEqual([]);

        const other = FLAGS.map((word) => word.replace('demo-data', 'other-data'));
        expect(expectExit(await sandbox.cli('deploy', '--yes', ...other), 2).stderr).toContain(
          'The flags differ',
        );

        expectExit(await sandbox.cli('destroy', '--yes'), 0);
        expect(standIn.bucketNames()).toEqual([]);
      },
    );
  }

  e2e(
    'changes nothing without a terminal or --yes, and plan only reports',
    async ({ sandbox, standIn }) => {
      expect(await refused(sandbox, standIn, 'deploy', ...FLAGS)).toContain('Add --yes');
      expect(sandbox.exists('tpu-bucket.yaml')).toBe(false);

      writeConfig(sandbox, { buckets: [BUCKET] });
      expect(
        JSON.parse(expectExit(await sandbox.cli('plan', '--json', '--check'), 1).stdout),
      ).toEqual({
        changes: true,
        approval: expect.any(Object),
        buckets: [{ name: 'demo-data', location: 'US-CENTRAL1', action: 'create', details: [] }],
        gains: [
          { member: 'user:me@example.com', on: 'gs://demo-data', roles: ADMIN, condition: null },
        ],
        losses: [],
        notes: [],
        refusals: [],
        warnings: [],
      });
      expect(standIn.requests(WRITES)).toEqual([]);
    },
  );

  needing('python3', e2e)(
    'asks on a terminal, and checks the bucket again after the answer',
    async ({ sandbox, standIn }) => {
      const answer = async (key: string, command: string, meanwhile = () => {}) => {
        const { child, result } = spawnOnTerminal(sandbox, command);
        let shown = '';
        child.stdout.on('data', function onData(text) {
          if (!(shown += text).includes('Apply this plan?')) return;
          child.stdout.off('data', onData);
          meanwhile();
          child.stdin.write(key);
        });
        return result;
      };
      writeConfig(sandbox, {
        buckets: [{ name: 'demo-data', location: 'us-central1', forceDestroy: true }],
      });
      expectExit(await answer('\r', 'deploy'), 1);
      expect(standIn.bucketNames()).toEqual([]);
      expectExit(await answer('y', 'deploy'), 0);
      expectExit(await answer('y', 'destroy', () => standIn.putObject('demo-data', 'late')), 1);
      expect(standIn.objectNames('demo-data')).toEqual(['late']);
    },
  );

  it('names the command that installs a missing binary', async ({ sandbox }) => {
    expect(expectExit(await sandbox.cli('deploy', '--yes', ...FLAGS), 1).stderr).toMatch(
      /Neither terraform nor tofu.*\n.*install/,
    );
    expect(sandbox.exists('tpu-bucket.yaml')).toBe(false);
  });

  e2e("passes Terraform's failures through diagnose", async ({ sandbox }) => {
    writeConfig(sandbox, { buckets: [BUCKET] });
    const { stderr } = expectExit(
      await sandbox.cli('deploy', '--yes', { as: 'user:stranger@example.com' }),
      1,
    );
    expect(stderr).toContain('storage.buckets.create');
    expect(stderr).toContain('gcloud projects add-iam-policy-binding');
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  e2e('restores a grant that a revocation took with it', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, {
      buckets: [{ ...BUCKET, admins: ['me@example.com', 'old@example.com'] }],
    });
    writeConfig(sandbox, { buckets: [BUCKET] });
    const revocation = standIn.hold(/^PUT .*\/iam/, { when: 'after' });
    const running = sandbox.spawnCli('deploy', '--yes');
    await revocation.reached;
    standIn.revoke('demo-data', ADMIN[0]!, 'user:me@example.com');
    revocation.release();
    expect(expectExit(await running.result, 0).stderr).toContain('Restoring 1 grant');
    expect(standIn.rolesOf('demo-data', 'user:me@example.com')).toEqual(ADMIN);
    expect(standIn.rolesOf('demo-data', 'user:old@example.com')).toEqual([]);
  });
});

describe.concurrent('a deploy that is disturbed', () => {
  const config = {
    buckets: [
      { ...BUCKET, folders: [{ path: 'evals/', roles: { objectViewer: 'intern@example.com' } }] },
    ],
  };
  const expectFinished = async ({ sandbox, standIn }: any) => {
    await deploy(sandbox, undefined);
    expect(standIn.rolesOf('demo-data', 'user:me@example.com')).toEqual(ADMIN);
    expect(standIn.rolesOf('demo-data', 'user:intern@example.com', 'evals/')).toEqual([
      'roles/storage.objectViewer',
    ]);
    await expectNoChanges(sandbox);
  };

  for (const [moment, request, toolchain] of [
    ['the bucket', /^POST \/storage\/v1\/b(\?|$)/, 'terraform'],
    ['a grant', /^PUT .*\/iam/, 'tofu'],
  ] as const) {
    itWith(toolchain)(
      `finishes after Ctrl-C while Google creates ${moment}`,
      async ({ sandbox, standIn }) => {
        writeConfig(sandbox, config);
        const held = standIn.hold(request, { when: 'after' });
        const running = sandbox.spawnCli('deploy', '--yes');
        await held.reached;
        const stopping = new Promise((resolve) =>
          running.child.stderr.on('data', (text) => text.includes('Stopping') && resolve(text)),
        );
        running.signalGroup('SIGINT');
        await stopping;
        held.release();
        expect(expectExit(await running.result, 1).stderr).toContain('Run the same command again');
        await expectFinished({ sandbox, standIn });
      },
    );
  }

  e2e(
    'finishes after 429s, and 503s that hide a bucket and a folder that were made',
    async ({ sandbox, standIn }) => {
      writeConfig(sandbox, config);
      const faults = [
        standIn.fail(/^POST \/storage\/v1\/b(\?|$)/, { status: 503, times: 1, when: 'after' }),
        standIn.fail(/^POST .*managedFolders/, { status: 503, times: 1, when: 'after' }),
        standIn.fail(/^PUT .*\/iam/, { status: 429, times: 2 }),
        standIn.fail(/^GET \/storage\/v1\/b\/demo-data(\?|$)/, { status: 503, times: 1 }),
      ];
      // The first deploy loses the bucket's answer, and the second the folder's.
      for (const hits of [
        [1, 0],
        [1, 1],
      ]) {
        expectExit(await sandbox.cli('deploy', '--yes'), 1);
        expect(faults.slice(0, 2).map((fault) => fault.hits)).toEqual(hits);
      }
      await expectFinished({ sandbox, standIn });
      expect(faults.map(({ hits }) => hits)).toEqual([1, 1, 2, 1]);
    },
  );

  e2e(
    'turns a second deploy away, from this folder or from another on the same state',
    async ({ sandbox, standIn }) => {
      standIn.addBucket('demo-state');
      for (const file of ['tpu-bucket.yaml', 'clone/tpu-bucket.yaml'])
        writeConfig(sandbox, { ...config, state: 'gs://demo-state/tpu' }, file);
      const held = standIn.hold(/^PUT .*\/iam/);
      const first = sandbox.spawnCli('deploy', '--yes');
      await held.reached;
      const [here, there] = await Promise.all([
        sandbox.cli('deploy', '--yes'),
        sandbox.cli('deploy', '--yes', { cwd: 'clone' }),
      ]);
      expect(expectExit(here, 1).stderr).toContain('Another tpu-bucket command');
      expect(expectExit(there, 1).stderr).toMatch(/force-unlock \d+/);
      held.release();
      expectExit(await first.result, 0);
      await expectNoChanges(sandbox, '--config', 'clone/tpu-bucket.yaml');
    },
  );
});
