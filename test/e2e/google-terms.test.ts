// Where Google is strict: how fast things may change, and what a new project lacks.
import { chmodSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { FULL_ACCESS, PROJECT_NUMBER } from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const TPU = `serviceAccount:${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`;
const state = 'gs://demo-state/tpu';
const COURSE = {
  bucket: 'cs101',
  location: 'us-central1',
  roster: 'roster.csv',
  staff: 'prof@a.edu',
};
const roster = (students: number) =>
  ['Email', ...Array.from({ length: students }, (_, i) => `s${i}@a.edu`)].join('\n');

describe.concurrent("under Google's rate limits", () => {
  e2e('the main job deploys, is verified and is torn down', async ({ sandbox, standIn }) => {
    standIn.limitRates();
    const names = ['demo-a', 'demo-b', 'demo-c', 'demo-d'];
    const buckets = names.map((name) => ({
      ...BARE,
      name,
      tpu: 'tpu-vm',
      admins: 'me@example.com',
      versioning: true,
      maxOldVersions: 2,
    }));
    await deploy(sandbox, { state, buckets });
    const fault = standIn.fail(/^(POST|DELETE) .*\/b\/demo-[a-d]\/o/, { status: 429, every: 4 });
    expectExit(await sandbox.cli('verify'), 0);
    fault.clear();
    expect(fault.hits).toBeGreaterThan(3);
    expect(await standIn.as(TPU).abilities('demo-a')).toEqual(FULL_ACCESS);
    expectExit(await sandbox.cli('destroy', '--yes'), 0);
    expect(standIn.bucketNames()).toEqual(['demo-state']);
  });

  for (const [layout, students] of [
    ['folders', 30],
    ['buckets', 60],
  ] as const) {
    e2e(`a course of ${students} with layout: ${layout} does too`, async ({ sandbox, standIn }) => {
      standIn.limitRates();
      sandbox.write('roster.csv', roster(students));
      await deploy(sandbox, { state, course: { ...COURSE, layout } });
      await expectNoChanges(sandbox);
      expectExit(await sandbox.cli('destroy', '--yes'), 0);
      expect(standIn.bucketNames()).toEqual(['demo-state']);
      if (layout === 'buckets')
        expect(standIn.requests(({ status }) => status === 429)).not.toEqual([]);
    });
  }
});

describe.concurrent('where Google is slow or unsure', () => {
  const JOB = 'trainer@demo-project.iam.gserviceaccount.com';

  e2e(
    "a new account's stale reads upset no retry, plan, verify or destroy",
    async ({ sandbox, standIn }) => {
      standIn.delayNewAccounts(15);
      const config = {
        serviceAccounts: 'trainer',
        buckets: [{ ...BARE, roles: { objectViewer: 'sa:trainer' } }],
      };
      await deploy(sandbox, config);
      expect(
        standIn.requests(({ path, status }) => path.endsWith(JOB) && status === 404).length,
      ).toBeGreaterThan(4);
      standIn.flipReads(JOB);
      await expectNoChanges(sandbox);
      standIn.flipReads(JOB, [404, 404, 404]);
      expectExit(await sandbox.cli('verify', '--no-probe'), 0);
      standIn.flipReads(JOB, [200, 404, 404, 404]);
      expectExit(await sandbox.cli('destroy', '--yes'), 0);
      expect(standIn.accounts()).toEqual([]);
    },
  );

  e2e('many accounts and caches stay within their rates', async ({ sandbox, standIn }) => {
    standIn.limitRates();
    const serviceAccounts = [...'abcdef'].map((letter) => `trainer-${letter}`);
    const zones = [...'abcf'].map((letter) => `us-central1-${letter}`);
    await deploy(sandbox, { serviceAccounts, buckets: [{ ...BARE, cache: { zones } }] });
    expect(standIn.accounts()).toHaveLength(6);
    expect(
      standIn.requests(({ path, status }) => path.endsWith('Accounts') && status === 429),
    ).not.toEqual([]);
    await sleep(1000);
    standIn.clearRequests();
    expectExit(await sandbox.cli('destroy', '--yes'), 1);
    expect(standIn.requests(/disable$/).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  });

  e2e(
    'a revocation outlasts a change of settings, and empty folders cost no calls',
    async ({ sandbox, standIn }) => {
      await startDeployed(sandbox, {
        buckets: [{ ...BARE, hierarchical: true, roles: { objectViewer: 'a@x.com' } }],
      });
      const { reached, release } = standIn.hold(/^PUT .*\/iam$/);
      void reached
        .then(() => standIn.patchBucket(BARE.name, { labels: { by: 'hand' } }))
        .then(release);
      await deploy(sandbox, { buckets: [{ ...BARE, hierarchical: true }] });
      expect(standIn.requests(/^PUT .*\/iam$/).map(({ status }) => status)).toContain(412);
      expect(standIn.rolesOf(BARE.name, 'a@x.com')).toEqual([]);

      standIn.putObject(BARE.name, 'a/b/c/weights');
      standIn.clearRequests();
      expectExit(await sandbox.cli('destroy', '--yes', '--allow-data-loss', BARE.name), 0);
      expect(standIn.requests(/^DELETE /)).toHaveLength(2);
    },
  );
});

describe.concurrent('on a new project', () => {
  e2e('each missing service gets the fix that turns it on', async ({ sandbox, standIn }) => {
    const key = 'projects/demo-project/locations/us-central1/keyRings/r/cryptoKeys/k';
    const cases = [
      ['cloudresourcemanager', { admins: 'tpu-vm' }, 'Set "projectNumber"'],
      ['compute', { admins: 'tpu-vm' }, 'enable compute.googleapis.com --project=demo-project'],
      ['container', { admins: 'gke:training/maxtext' }, '--workload-pool=demo-project.svc.id.goog'],
      ['cloudkms', { defaultKmsKeyName: key }, 'enable cloudkms.googleapis.com'],
    ] as const;
    for (const [service, keys, fix] of cases) {
      standIn.setServicesOff([service]);
      writeConfig(sandbox, { buckets: [{ ...BARE, ...keys }] });
      const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
      expect(stderr).toContain(fix);
      expect(stderr).not.toMatch(/correct the address|spelling/i);
    }
    standIn.setServicesOff([]);
    await deploy(sandbox, undefined);
  });
});

e2e("a relative path to a key is still good in Terraform's folder", async ({ sandbox }) => {
  const variables = ['GOOGLE_APPLICATION_CREDENTIALS', 'GOOGLE_CREDENTIALS'];
  const checks = variables.map((name) => `test -f "$${name}" || exit 9`).join('\n');
  sandbox.write(
    'checking',
    `#!/bin/sh\n${checks}\nunset ${variables.join(' ')}\nexec ${sandbox.toolchain} "$@"\n`,
  );
  chmodSync(sandbox.path('checking'), 0o755);
  sandbox.write('keys/key.json', '{}');
  writeConfig(sandbox, { buckets: [BARE] }, 'infra/tpu-bucket.yaml');
  const env = {
    ...Object.fromEntries(variables.map((name) => [name, 'keys/key.json'])),
    TERRAFORM_BINARY_NAME: sandbox.path('checking'),
  };
  expectExit(await sandbox.cli('plan', '--config', 'infra/tpu-bucket.yaml', { env }), 0);
});
