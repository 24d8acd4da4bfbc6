// A cdktf app gets what a config gets.
import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { starterApp } from '../../src/commands/starter-app.js';
import { FULL_ACCESS } from '../standin/index.js';
import { APP, writeApp } from '../support/app.js';
import { deploy, expectExit, expectNoChanges, refused, writeConfig } from '../support/deploying.js';
import { e2e, it, itWith } from '../support/fixtures.js';
import { linkPackage } from '../support/link-package.js';
import { CHECKOUT, TOOLCHAINS } from '../support/toolchains.js';

const TRAINER = 'trainer@demo-project.iam.gserviceaccount.com';
const BARE = { name: 'demo-data', location: 'us-central1' };

const trainingApp = (location: string) => `
  const trainer = new (google('service-account').ServiceAccount)(stack, 'trainer', { accountId: 'trainer' });
  const data = new TrainingBucket(stack, 'data', { name: 'demo-data', location: '${location}' });
  const grant = data.grantWrite(trainer);
  data.resource.labels = { team: 'vision' };
  new (google('storage-bucket-object').StorageBucketObject)(stack, 'readme', {
    bucket: data.ref.name, name: 'README', content: 'Hello', dependsOn: grant.resources,
  });`;

describe.concurrent.for(TOOLCHAINS)(
  'an app with its own account and object, on %s',
  (toolchain) => {
    // Each engine makes the first deploy in one of the two ways.
    itWith(toolchain)('deploys at once, both ways, on one state', async ({ sandbox, standIn }) => {
      standIn.setMissingAccounts([TRAINER]);
      writeApp(sandbox, trainingApp('us-central1-a'));
      copyFileSync(join(CHECKOUT, 'cdktf.json'), sandbox.path('cdktf.json'));
      const withCdktf = async () =>
        expectExit(
          await sandbox.cdktf('deploy', '--auto-approve', '--skip-provider-lock', ...APP),
          0,
        );
      if (toolchain === 'tofu') await withCdktf();
      else {
        const { stdout } = await deploy(sandbox, undefined, ...APP);
        expect(stdout).toContain(`+ serviceAccount:${TRAINER}  read and write`);
        expect(stdout).toMatch(
          /Other resources\n {2}\+ create google_service_account.trainer\n {2}\+ create google_storage_bucket_object.readme/,
        );
        expect((await withCdktf()).stdout).toContain('No changes.');
      }
      await expectNoChanges(sandbox, ...APP);
      expect(await standIn.as(TRAINER).abilities('demo-data')).toEqual(FULL_ACCESS);
      expect(standIn.requests(({ method, status }) => method !== 'GET' && status! >= 400)).toEqual(
        [],
      );

      expectExit(await sandbox.cli('verify', ...APP), 0);
      standIn.patchBucket('demo-data', { labels: { team: 'other' } });
      expect(expectExit(await sandbox.cli('verify', '--no-probe', ...APP), 1).stdout).toContain(
        'wants vision',
      );
      standIn.patchBucket('demo-data', { labels: { team: 'vision' } });

      expectExit(await sandbox.cli('synth', '--format', 'hcl', '--out', 'plain', ...APP), 0);
      for (const args of [['init'], ['plan', '-detailed-exitcode']])
        expectExit(await sandbox.terraform('plain/stacks/training', ...args), 0);

      standIn.putObject('demo-data', 'model.ckpt');
      writeApp(sandbox, trainingApp('us-east5'));
      expect(await refused(sandbox, standIn, 'deploy', '--yes', ...APP)).toContain('[data-loss]');
      await deploy(sandbox, undefined, ...APP, '--allow-data-loss', 'demo-data');
      expect(standIn.objectNames('demo-data')).toEqual(['README']);
      expectExit(
        await sandbox.cli('destroy', '--yes', ...APP, '--allow-data-loss', 'demo-data'),
        0,
      );
      expect(standIn.bucketNames()).toEqual([]);
      expect(standIn.requests(/^DELETE .*serviceAccounts/)).toHaveLength(1);
    });
  },
);

describe.concurrent('with --app', () => {
  e2e(
    'a protected bucket, named by a variable, outlives its code',
    async ({ sandbox, standIn }) => {
      const others = `stack.addOverride('resource.google_storage_bucket.plain', {
      for_each: { a: 'demo-a', b: 'demo-b' }, name: '\${each.value}', location: 'US' });`;
      writeApp(
        sandbox,
        `const name = new cdktf.TerraformVariable(stack, 'name', { default: 'demo-data' }).stringValue;
       new TrainingBucket(stack, 'data', { name, location: 'us-east5', protect: true }); ${others}`,
        "{ outdir: 'elsewhere' }",
      );
      await deploy(sandbox, undefined, ...APP);
      await deploy(sandbox, undefined, ...APP);
      expect(expectExit(await sandbox.cli('verify', ...APP), 0).stdout).toContain(
        'gs://demo-data: ok',
      );
      const remaining = sandbox.read('app.cjs');
      writeApp(sandbox, others);
      expect(await refused(sandbox, standIn, 'deploy', '--yes', ...APP)).toContain('is protected');

      sandbox.write('app.cjs', remaining.replace("a: 'demo-a', ", ''));
      await deploy(sandbox, undefined, ...APP);
      expect(standIn.bucketNames()).toEqual(['demo-b', 'demo-data']);
      await expectNoChanges(sandbox, ...APP);
    },
  );

  e2e(
    "a bad address holds up nobody, and a dropped student's bucket is kept",
    async ({ sandbox, standIn }) => {
      writeApp(
        sandbox,
        "new Course(stack, 'c', { bucket: 'cs101', location: 'us-east5', roster: 'r.csv', layout: 'buckets' });",
      );
      sandbox.write('r.csv', 'ann@a.edu\nbo@a.edu\ntypo@a.edu\n');
      standIn.setMissingAccounts(['typo@a.edu']);
      expect(expectExit(await sandbox.cli('deploy', '--yes', ...APP), 1).stderr).toContain(
        'r.csv:3: typo@a.edu',
      );
      expect(standIn.rolesOf('cs101', 'bo@a.edu', 'shared/')).toHaveLength(1);
      sandbox.write('r.csv', 'ann@a.edu\n');
      expect((await deploy(sandbox, undefined, ...APP)).stdout).toContain('kept for staff');
      expect(standIn.bucketNames()).toHaveLength(4);
      expect(standIn.bucketNames().flatMap((name) => standIn.rolesOf(name, 'bo@a.edu'))).toEqual(
        [],
      );
      const { people } = JSON.parse(
        expectExit(await sandbox.cli('handout', '--json', ...APP), 0).stdout,
      );
      expect(people).toMatchObject([{ member: 'user:ann@a.edu' }]);
    },
  );

  it('explain answers offline, and a wrong stack or a broken app is named', async ({ sandbox }) => {
    writeApp(
      sandbox,
      `${trainingApp('us-east5')} data.grantRead('me@example.com', { folder: 'evals/' });`,
    );
    const may = async (who: string, path: string) =>
      JSON.parse(
        (
          await sandbox.cli(
            'explain',
            '--json',
            '--who',
            who,
            '--path',
            `gs://demo-data/${path}`,
            ...APP,
          )
        ).stdout,
      ).read;
    expect([
      await may('me@example.com', 'evals/a'),
      await may('me@example.com', 'b'),
      await may(TRAINER, 'b'),
    ]).toEqual([true, false, null]);
    expect(expectExit(await sandbox.cli('explain', ...APP, '--stack', 'x'), 2).stderr).toContain(
      '--stack: training',
    );
    writeApp(sandbox, "throw new Error('Oops');");
    expect(expectExit(await sandbox.cli('explain', ...APP), 1).stderr).toMatch(/Oops[^]*failed/);
  });
});

e2e('code in stacks/main.ts is neither left out nor undone', async ({ sandbox, standIn }) => {
  linkPackage(sandbox);
  // What npm install would have put there.
  sandbox.write(
    'node_modules/.bin/tsx',
    `#!/bin/sh\nexec ${JSON.stringify(join(CHECKOUT, 'node_modules/.bin/tsx'))} "$@"\n`,
  );
  chmodSync(sandbox.path('node_modules/.bin/tsx'), 0o755);
  sandbox.write('package.json', '{}');
  sandbox.write('stacks/main.ts', starterApp('demo-data'));
  expect((await deploy(sandbox, { buckets: [BARE] })).stderr).not.toContain('stacks/main.ts');

  const code =
    "stack.bucket('demo-data').resource.labels = { team: 'vision' }; stack.bucket('demo-data').addExpiry('tmp/', 7);";
  sandbox.write('stacks/main.ts', starterApp('demo-data').replace('): void {', `$& ${code}`));
  expect((await deploy(sandbox, undefined)).stderr).toContain('stacks/main.ts adds to the config');
  expect(standIn.bucket('demo-data')).toMatchObject({
    labels: { team: 'vision' },
    lifecycle: { rule: [{ condition: { age: 7 } }] },
  });
  expectExit(await sandbox.cli('verify'), 0);

  // From another folder, the app can't be run.
  const stderr = await refused(
    sandbox,
    standIn,
    'deploy',
    '--yes',
    '--config',
    '../tpu-bucket.yaml',
    { cwd: 'stacks' },
  );
  expect(stderr).toContain('stacks/main.ts adds to the config');
  sandbox.write('stacks/main.ts', readFileSync(join(CHECKOUT, 'stacks/main.ts')));
  expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain('[added-in-code]');
});

describe.concurrent.for(TOOLCHAINS)('on %s', (toolchain) => {
  itWith(toolchain)("plan --from judges anyone's plan", async ({ sandbox, standIn }) => {
    const root = (location: string) => `
      provider "google" { project = "demo-project" }
      resource "terraform_data" "who" { input = "user:me@example.com" }
      resource "google_storage_bucket" "data" {
        for_each = toset(["demo-data"])
        name     = each.key
        location = "${location}"
      }`;
    const check = async (text: string, ...flags: string[]) => {
      sandbox.write('root/main.tf', text);
      expectExit(await sandbox.terraform('root', 'plan', '-out=plan'), 0);
      sandbox.write('plan.json', (await sandbox.terraform('root', 'show', '-json', 'plan')).stdout);
      return sandbox.cli('plan', '--from', 'plan.json', ...flags);
    };
    sandbox.write('root/main.tf', root('US'));
    expectExit(await sandbox.terraform('root', 'init'), 0);
    const computed = `resource "google_storage_bucket_iam_member" "m" {
      bucket = "demo-data"\n role = "roles/storage.admin"\n member = terraform_data.who.output\n}`;
    const first = JSON.parse(
      expectExit(await check(`${root('US')}\n${computed}`, '--json'), 0).stdout,
    );
    expect(first).toMatchObject({
      buckets: [{ name: 'demo-data', action: 'create' }],
      gains: [{ member: '(known after apply)', roles: ['roles/storage.admin'] }],
      resources: [{ address: 'terraform_data.who', action: 'create' }],
    });
    expect(first.notes.join()).toContain('A plan alone is not enough for');

    sandbox.write('root/main.tf', root('US'));
    expectExit(await sandbox.terraform('root', 'apply', '-auto-approve'), 0);
    expectExit(await check(root('EU')), 0);
    standIn.putObject('demo-data', 'model.ckpt');
    expect(await refused(sandbox, standIn, 'plan', '--from', 'plan.json')).toContain('[data-loss]');
    const allowed = ['--from', '-', '--allow-data-loss', 'demo-data', '--format', 'markdown'];
    const { stdout } = expectExit(
      await sandbox.cli('plan', ...allowed, { stdin: sandbox.read('plan.json') }),
      0,
    );
    expect(stdout).toContain('| replace | `gs://demo-data` | EU |');
    expect(expectExit(await sandbox.cli('plan', '--from', 'root/plan'), 2).stderr).toContain(
      'binary plan',
    );
  });

  itWith(toolchain)(
    'the lock file lies beside the config, and --no-lock writes nothing',
    async ({ sandbox, standIn }) => {
      const LOCK = 'tpu-bucket.terraform.lock.hcl';
      standIn.addBucket('demo-state');
      writeConfig(sandbox, { state: 'gs://demo-state/tpu', buckets: [BARE] });
      expect(await refused(sandbox, standIn, 'plan', '--no-lock', '--check')).not.toContain(
        'error',
      );
      expect(sandbox.exists(LOCK)).toBe(false);

      expect((await deploy(sandbox, undefined)).stderr).toContain(`Wrote ${LOCK}`);
      const locked = sandbox.read(LOCK);
      // A checkout uses the version that the file names, which this machine lacks.
      sandbox.write(LOCK, locked.replace(/version +=.*/, 'version = "7.1.0"'));
      expect(expectExit(await sandbox.cli('plan'), 1).stderr).toContain('7.1.0');
      // One that the config no longer allows is replaced.
      sandbox.write(LOCK, locked.replace(/version +=.*/, 'version = "5.0.0"'));
      expect(expectExit(await sandbox.cli('plan'), 0).stderr).toContain(`Changed ${LOCK}`);
      expect(sandbox.read(LOCK)).toBe(locked);
    },
  );
});
