import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { OWNER } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
  WRITES,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';

const [DEV, PROD] = [
  ['--env', 'dev'],
  ['--env', 'prod'],
] as const;
const buckets = [{ name: 'demo-{env}-data', location: 'us-central1' }];
/** What prod was before the config had environments. */
const formerly = [{ name: 'demo-prod-data', location: 'us-central1' }];

describe.concurrent('environments', () => {
  e2e(
    'deploy from one file, and nothing done to one touches the other',
    async ({ sandbox, standIn }) => {
      standIn.addProject({ id: 'demo-prod', number: '222222222222', owners: [OWNER] });
      standIn.addBucket('prod-state', {}, 'demo-prod');
      const prod = {
        project: 'demo-prod',
        state: 'gs://prod-state/tpu',
        defaults: { protect: true },
      };
      const config = {
        projectNumber: 123456789012,
        defaults: { readers: 'tpu-vm', iam: 'authoritative' },
        environments: { dev: {}, prod },
        buckets,
      };
      await deploy(sandbox, config, ...PROD);
      standIn.clearRequests();
      await deploy(sandbox, undefined, ...DEV);
      const holds = (env: string, number: string) =>
        standIn.rolesOf(
          `demo-${env}-data`,
          `serviceAccount:${number}-compute@developer.gserviceaccount.com`,
        );
      expect(holds('dev', '123456789012')).toContain('roles/storage.objectViewer');
      expect(holds('prod', '222222222222')).toContain('roles/storage.objectViewer');
      expect([...holds('prod', '123456789012'), ...holds('dev', '222222222222')]).toEqual([]);

      // A change and a move of the state in one deploy, and then the end of dev.
      const dev = { state: 'states/dev.tfstate', defaults: { softDeleteDays: 0 } };
      const { stdout } = await deploy(sandbox, { ...config, environments: { dev, prod } }, ...DEV);
      expect(stdout).toContain('The state moves from tpu-bucket@dev.tfstate to states/dev.tfstate');
      expectExit(await sandbox.cli('destroy', '--yes', ...DEV), 0);
      expect(standIn.bucketNames()).toEqual(['demo-prod-data', 'prod-state']);
      expect(standIn.requests(/demo-dev-data/)).not.toEqual([]);
      expect(standIn.requests(/prod|222222222222/)).toEqual([]);

      standIn.clearRequests();
      await expectNoChanges(sandbox, ...PROD);
      expect(standIn.requests(/demo-dev|demo-project|123456789012/)).toEqual([]);
    },
  );

  e2e(
    'carry a state that was there before to the one whose buckets it holds',
    async ({ sandbox, standIn }) => {
      await startDeployed(sandbox, { buckets: formerly });
      const before = sandbox.read('tpu-bucket.tfstate');
      // As after `cdktf deploy`, which leaves no record.
      rmSync(sandbox.path('.tpu-bucket'), { recursive: true });
      const config = { environments: { dev: {}, prod: {} }, buckets };
      expect((await deploy(sandbox, config, ...DEV)).stdout).not.toContain('The state moves');
      expect(sandbox.read('tpu-bucket.tfstate')).toBe(before);

      standIn.clearRequests();
      expect((await deploy(sandbox, undefined, ...PROD)).stdout).toContain(
        'The state moves from tpu-bucket.tfstate to tpu-bucket@prod.tfstate',
      );
      // And back, once the config has none again.
      expect((await deploy(sandbox, { buckets: formerly })).stdout).toContain(
        'The state moves from tpu-bucket@prod.tfstate to tpu-bucket.tfstate',
      );
      expect(standIn.requests(WRITES)).toEqual([]);
      expect(standIn.bucketNames()).toEqual(['demo-dev-data', 'demo-prod-data']);
    },
  );

  e2e(
    'leave that state where it is for its own environment, and no other',
    async ({ sandbox, standIn }) => {
      standIn.addBucket('demo-state');
      const state = 'gs://demo-state/tpu';
      await startDeployed(sandbox, { state, buckets: formerly });

      // The slip: dev inherits the state that holds prod's bucket.
      writeConfig(sandbox, {
        state,
        environments: { dev: {}, prod: { state: 'p.tfstate' } },
        buckets,
      });
      for (const command of ['deploy', 'destroy']) {
        const args = [command, '--yes', '--allow-data-loss', 'demo-prod-data', ...DEV];
        expect(await refused(sandbox, standIn, ...args)).toContain(
          'belongs to the environment prod',
        );
      }

      writeConfig(sandbox, { environments: { dev: {}, prod: { state } }, buckets });
      await expectNoChanges(sandbox, ...PROD);

      // With no environment to name it, only the old work folder knows the place.
      writeConfig(sandbox, { environments: { dev: {}, prod: {} }, buckets });
      expect(expectExit(await sandbox.cli('plan', ...PROD), 0).stdout).toContain(
        'The state moves from gs://demo-state/tpu to tpu-bucket@prod.tfstate',
      );
      writeConfig(sandbox, { environments: { dev: {} }, buckets });
      const { stdout, stderr } = expectExit(await sandbox.cli('plan', ...DEV), 0);
      expect(stderr).toContain('holds demo-prod-data, which tpu-bucket.yaml no longer has');
      expect(stdout).not.toContain('demo-prod-data');
    },
  );
});
