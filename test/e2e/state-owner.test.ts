// A state serves one deployment, from one place.
import { cpSync, rmSync } from 'node:fs';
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

const bucket = (name: string) => ({ name, location: 'us-central1' });
const DEV = { state: 'gs://demo-state/dev', buckets: [bucket('dev-data')] };
const PROD = {
  project: 'prod-project',
  state: 'gs://demo-state/prod',
  buckets: [bucket('prod-data')],
};
const inClone = ['--config', 'clone/tpu-bucket.yaml'];

/** Taking Terraform's lock, or making an empty state, changes no deployment. */
async function turnedAway({ sandbox, standIn }: any, ...args: string[]) {
  const before = standIn.bucketNames();
  const { stderr } = expectExit(await sandbox.cli(...args, '--yes'), 1);
  expect(standIn.bucketNames()).toEqual(before);
  return stderr;
}

describe.concurrent('another deployment', () => {
  e2e('is not taken for a move', async ({ sandbox, standIn }) => {
    standIn.addProject({ id: 'prod-project', number: '999', owners: [OWNER] });
    await startDeployed(sandbox, DEV);
    writeConfig(sandbox, PROD);
    expect(await turnedAway({ sandbox, standIn }, 'deploy')).toMatch(
      /won't move the state.*\n.*To start afresh.* delete \.tpu-bucket\/tpu-bucket/,
    );
    rmSync(sandbox.path('.tpu-bucket/tpu-bucket'), { recursive: true });
    await deploy(sandbox, PROD);
    // Switching between two that both exist needs nothing.
    expect((await deploy(sandbox, DEV)).stdout).toContain('No changes.');
    expect(standIn.bucketNames()).toEqual(['demo-state', 'dev-data', 'prod-data']);
    expect(standIn.objectText('demo-state', 'dev/default.tfstate')).not.toContain('prod-data');
  });

  e2e("doesn't lose its state to a config that names it", async ({ sandbox, standIn }) => {
    standIn.addProject({ id: 'prod-project', number: '999', owners: [OWNER] });
    await startDeployed(sandbox, DEV);
    writeConfig(sandbox, { ...PROD, state: DEV.state });
    writeConfig(sandbox, { ...DEV, buckets: PROD.buckets }, 'clone/tpu-bucket.yaml');
    for (const args of [['deploy'], ['destroy'], ['deploy', ...inClone]])
      expect(await turnedAway({ sandbox, standIn }, ...args)).toContain('[other-deployment]');
    await deploy(sandbox, undefined, ...inClone, '--allow-data-loss', 'dev-data');
    expect(standIn.bucketNames()).toEqual(['demo-state', 'prod-data']);
  });
});

describe.concurrent('after a move', () => {
  e2e('a checkout that lags is refused, and then follows', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, DEV);
    writeConfig(sandbox, DEV, 'clone/tpu-bucket.yaml');
    await deploy(sandbox, undefined, ...inClone);
    const moved = { state: 'gs://demo-state/new', buckets: [...DEV.buckets, bucket('more')] };
    await deploy(sandbox, moved);
    for (const command of ['deploy', 'destroy'])
      expect(await turnedAway({ sandbox, standIn }, command, ...inClone)).toContain(
        'has moved from gs://demo-state/dev to gs://demo-state/new',
      );
    writeConfig(sandbox, moved, 'clone/tpu-bucket.yaml');
    await expectNoChanges(sandbox, ...inClone);
  });

  e2e('a copy that went its own way never overwrites the state', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: DEV.buckets });
    cpSync(sandbox.path('tpu-bucket.tfstate'), sandbox.path('clone/tpu-bucket.tfstate'));
    await deploy(sandbox, DEV);
    const stored = standIn.objectText('demo-state', 'dev/default.tfstate');
    for (const turn of ['a', 'b', 'c']) {
      writeConfig(sandbox, { buckets: DEV.buckets, labels: { turn } }, 'clone/tpu-bucket.yaml');
      await deploy(sandbox, undefined, ...inClone);
    }
    writeConfig(sandbox, DEV, 'clone/tpu-bucket.yaml');
    expect(await turnedAway({ sandbox, standIn }, 'deploy', ...inClone)).toContain(
      'another version',
    );
    expect(standIn.objectText('demo-state', 'dev/default.tfstate')).toBe(stored);
  });

  e2e('that was cut off, a fresh checkout finishes it', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, DEV);
    const moved = { ...DEV, state: 'gs://demo-state/new' };
    for (const file of ['tpu-bucket.yaml', 'clone/tpu-bucket.yaml'])
      writeConfig(sandbox, moved, file);
    const fault = standIn.fail(
      ({ method, body }) =>
        method === 'POST' && body.includes('"lineage"') && body.includes('dev-data'),
      { status: 400, every: 1 },
    );
    expectExit(await sandbox.cli('deploy', '--yes'), 1);
    fault.clear();
    expect((await deploy(sandbox, undefined, ...inClone)).stdout).toContain('The state moves');
    await expectNoChanges(sandbox);
  });
});

describe.concurrent('a state that', () => {
  e2e('is lost leaves no grant in silence', async ({ sandbox, standIn }) => {
    standIn.addBucket('theirs');
    const roles = { objectViewer: ['Guest@example.com', 'tpu-vm'] };
    await startDeployed(sandbox, { buckets: [{ name: 'theirs', manage: 'grants', roles }] });
    rmSync(sandbox.path('tpu-bucket.tfstate'));
    const stderr = await refused(sandbox, standIn, 'destroy', '--yes');
    expect(stderr.match(/\S+ keeps/g)).toEqual([
      'serviceAccount:123456789012-compute@developer.gserviceaccount.com keeps',
      'user:guest@example.com keeps',
    ]);
    await deploy(sandbox, undefined);
    for (const outcome of ['Destroyed.', 'nothing to destroy'])
      expect(expectExit(await sandbox.cli('destroy', '--yes'), 0).stdout).toContain(outcome);
    expect(standIn.rolesOf('theirs', 'guest@example.com')).toEqual([]);
  });

  e2e('a kill cut short comes back from the record', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: DEV.buckets });
    for (const [name, left] of Object.entries({ second: '', third: '{"version": 4, "ser' })) {
      const buckets = [...standIn.bucketNames(), name].map(bucket);
      writeConfig(sandbox, { buckets });
      standIn.fail(/^POST \/storage\/v1\/b$/, { status: 400, when: 'after' });
      expectExit(await sandbox.cli('deploy', '--yes'), 1);
      sandbox.write('tpu-bucket.tfstate', left);
      expect((await deploy(sandbox, undefined)).stdout).toContain(`import gs://${name}`);
      await expectNoChanges(sandbox);
    }
  });

  e2e('is forbidden gets its bucket and the role named', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, DEV);
    const as = 'user:ci@example.com';
    standIn.grant('dev-data', 'roles/storage.admin', as);
    const expectAdvice = ({ stderr }: { stderr: string }) => {
      expect(stderr).toMatch(/The state is in gs:\/\/demo-state.*--role=roles\/storage.objectUser/);
      expect(stderr).not.toMatch(/If none is running|readers|is in the state/);
      return stderr;
    };
    expect(expectAdvice(expectExit(await sandbox.cli('plan', { as }), 1))).toContain(
      `--member=${as}`,
    );
    standIn.grant('demo-state', 'roles/storage.objectViewer', as);
    expectAdvice(expectExit(await sandbox.cli('plan', { as }), 1));

    writeConfig(sandbox, { ...DEV, buckets: [...DEV.buckets, bucket('more')] });
    const fault = standIn.fail(({ body }) => body.includes('"lineage"'), { status: 403, every: 1 });
    expect(expectAdvice(expectExit(await sandbox.cli('deploy', '--yes'), 1))).toContain(
      'Part of the plan',
    );
    fault.clear();
    expect((await deploy(sandbox, undefined)).stdout).toContain('import gs://more');
  });
});

e2e(
  'plan names a grant that the config does not give, and exits 0',
  async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: DEV.buckets });
    standIn.grant('dev-data', 'roles/storage.admin', 'guest@example.com');
    standIn.grant('dev-data', 'roles/storage.legacyObjectReader', 'projectViewer:other-project');
    standIn.addManagedFolder('dev-data', 'side/');
    standIn.grant('dev-data', 'roles/storage.objectUser', 'ann@example.com', { folder: 'side/' });
    const { stdout } = expectExit(await sandbox.cli('plan', '--check'), 0);
    expect(stdout.split('\n').slice(0, 4)).toEqual([
      'No changes.',
      "projectViewer:other-project holds roles/storage.legacyObjectReader on gs://dev-data, which the config doesn't give.",
      "user:ann@example.com holds roles/storage.objectUser on gs://dev-data/side/, which the config doesn't give.",
      "user:guest@example.com holds roles/storage.admin on gs://dev-data, which the config doesn't give.",
    ]);
  },
);
