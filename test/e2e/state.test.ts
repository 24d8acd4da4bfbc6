import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e, itWith } from '../support/fixtures.js';
import { CHECKOUT, TOOLCHAINS } from '../support/toolchains.js';

const buckets = [{ name: 'demo-data', location: 'us-central1' }];
const others = [{ name: 'other-data', location: 'us-central1' }];

describe.concurrent('the state', () => {
  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `follows a changed "state" with ${toolchain}`,
      async ({ sandbox, standIn }) => {
        standIn.addBucket('demo-state');
        await deploy(sandbox, { buckets });
        // As after `cdktf deploy`, which leaves no record of where the state was.
        rmSync(sandbox.path('.tpu-bucket'), { recursive: true });

        const { stdout } = await deploy(sandbox, { state: 'gs://demo-state/one', buckets });
        expect(stdout).toContain('The state moves from tpu-bucket.tfstate to gs://demo-state/one.');
        expect(standIn.objectText('demo-state', 'one/default.tfstate')).toContain('demo-data');
        expect(sandbox.exists('tpu-bucket.tfstate')).toBe(false);

        await deploy(sandbox, { state: 'gs://demo-state/two', buckets: [...buckets, ...others] });
        // The copy in "one" is now stale, and must not win.
        await deploy(sandbox, { state: 'gs://demo-state/one', buckets: [...buckets, ...others] });
        await deploy(sandbox, { buckets: [...buckets, ...others] });
        expect(standIn.requests(/^POST \/storage\/v1\/b(\?|$)/)).toHaveLength(2);
        expectExit(await sandbox.cli('destroy', '--yes'), 0);
        expect(standIn.bucketNames()).toEqual(['demo-state']);
      },
    );
  }

  e2e(
    'is separate for two configs, and never taken from one by the other',
    async ({ sandbox, standIn }) => {
      standIn.addBucket('demo-state');
      await startDeployed(sandbox, { state: 'gs://demo-state/tpu', buckets });
      writeConfig(sandbox, { buckets: others }, 'other.yaml');
      await deploy(sandbox, undefined, '--config', 'other.yaml');
      expect(standIn.bucketNames()).toEqual(['demo-data', 'demo-state', 'other-data']);
      expect(sandbox.read('other.tfstate')).not.toContain('demo-data');

      writeConfig(sandbox, { state: 'gs://demo-state/tpu', buckets: others }, 'other.yaml');
      expect(
        await refused(sandbox, standIn, 'deploy', '--yes', '--config', 'other.yaml'),
      ).toContain('tpu-bucket.yaml already keeps its state');
      rmSync(sandbox.path('tpu-bucket.yaml'));
      expect(
        await refused(sandbox, standIn, 'deploy', '--yes', '--config', 'other.yaml'),
      ).toContain('holds another deployment');
    },
  );

  e2e('never starts empty beside buckets that exist', async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-data');
    writeConfig(sandbox, { buckets: [...buckets, ...others] });
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
      "gs://demo-data already exists, but the state in tpu-bucket.tfstate doesn't know it",
    );
  });

  e2e('keeps what a cdktf app added in code', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets });
    sandbox.write(
      'app.cjs',
      `const { App } = require(${JSON.stringify(join(CHECKOUT, 'node_modules/cdktf'))});
       const { ConfigStack } = require(${JSON.stringify(CHECKOUT)});
       const app = new App();
       new ConfigStack(app, 'tpu-bucket').bucket('demo-data').grantAdmin('coded@example.com');
       app.synth();`,
    );
    copyFileSync(join(CHECKOUT, 'cdktf.json'), sandbox.path('cdktf.json'));
    expectExit(
      await sandbox.cdktf(
        'deploy',
        '--auto-approve',
        '--skip-provider-lock',
        '--app',
        'node app.cjs',
      ),
      0,
    );
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('Add --app');
  });

  e2e('is not touched by a caller who may not impersonate the deployer', async ({ sandbox }) => {
    writeConfig(sandbox, { impersonate: 'deployer@demo-project.iam.gserviceaccount.com', buckets });
    expect(expectExit(await sandbox.cli('plan'), 1).stderr).toContain(
      'roles/iam.serviceAccountTokenCreator',
    );
    writeConfig(sandbox, { buckets: [] });
    await expectNoChanges(sandbox);
  });
});
