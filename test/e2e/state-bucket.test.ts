import { describe, expect } from 'vitest';
import { NO_ACCESS } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e, needing } from '../support/fixtures.js';
import { spawnOnTerminal } from '../support/terminal.js';

const buckets = [{ name: 'demo-data', location: 'europe-west4-a' }];
const CONFIG = { state: 'gs://demo-state/tpu', buckets };

describe.concurrent("a state's bucket that doesn't exist", () => {
  e2e(
    'is made only by a deploy that is agreed to, and outlives destroy',
    async ({ sandbox, standIn }) => {
      // The first location that is listed is not the first by name.
      const fleet = { name: 'a-{region}', locations: ['europe-west4-a', 'asia-east1-a'] };
      writeConfig(sandbox, { ...CONFIG, buckets: [fleet, ...buckets] });
      for (const command of [['plan'], ['destroy', '--yes']])
        expect(await refused(sandbox, standIn, ...command)).toMatch(
          /gs:\/\/demo-state, does not exist.*\n.*offers to create it/,
        );
      expect(await refused(sandbox, standIn, 'deploy')).toContain('Add --yes');

      const { stdout } = await deploy(sandbox, undefined);
      expect(stdout).toMatch(
        /create gs:\/\/demo-state \(EUROPE-WEST4\)[^]*create gs:\/\/demo-data/,
      );
      expect(standIn.bucket('demo-state')).toMatchObject({
        location: 'EUROPE-WEST4',
        versioning: { enabled: true },
        iamConfiguration: {
          uniformBucketLevelAccess: { enabled: true },
          publicAccessPrevention: 'enforced',
        },
      });
      expect(await standIn.as('user:stranger@example.com').abilities('demo-state')).toEqual(
        NO_ACCESS,
      );
      expect(standIn.objectNames('demo-state')).toEqual(['tpu/default.tfstate']);
      await expectNoChanges(sandbox);

      const destroyed = expectExit(await sandbox.cli('destroy', '--yes'), 0);
      expect(destroyed.stdout).toContain("The state's bucket, gs://demo-state, stays.");
      expect(standIn.bucketNames()).toEqual(['demo-state']);
    },
  );

  e2e('takes over a local state', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets });
    expect((await deploy(sandbox, CONFIG)).stdout).toContain('The state moves');
    expect(standIn.objectText('demo-state', 'tpu/default.tfstate')).toContain('demo-data');
  });

  needing('python3', e2e)('is asked about apart from the plan', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, CONFIG);
    const { child, result } = spawnOnTerminal(sandbox, 'deploy');
    const answers = [
      ['Create gs://demo-state?', 'y'],
      ['Apply this plan?', '\r'],
    ];
    let shown = '';
    child.stdout.on('data', (text) => {
      if (answers[0] && (shown += text).includes(answers[0][0]!))
        child.stdin.write(answers.shift()![1]);
    });
    expectExit(await result, 1);
    expect(answers).toEqual([]);
    expect(standIn.bucketNames()).toEqual(['demo-state']);
  });
});
