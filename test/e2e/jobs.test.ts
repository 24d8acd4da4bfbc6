// From one config to a job's first checkpoint, and back to an empty project.
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { TRAINER, trainerIn, twoRegions } from '../jobs/support.js';
import { oneBucket } from '../model/support.js';
import {
  FULL_ACCESS,
  NO_ACCESS,
  OWNER,
  PROJECT,
  PROJECT_NUMBER,
  READ_ACCESS,
  type StandIn,
} from '../standin/index.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  writeConfig,
  WRITES,
} from '../support/deploying.js';
import { e2e, itWith, withTool } from '../support/fixtures.js';
import { linkPackage } from '../support/link-package.js';
import { toolFolder, TOOLCHAINS } from '../support/toolchains.js';
import { expectEmptyPlan, STACK, succeeds } from './plain-terraform.js';

const POD = `principal://iam.googleapis.com/projects/${PROJECT_NUMBER}/locations/global/workloadIdentityPools/${PROJECT}.svc.id.goog/subject/ns/training/sa/maxtext`;
const DATA = 'demo-data';
const JOB = 'trainer@demo-project.iam.gserviceaccount.com';
const GRANT = { roles: { objectUser: 'sa:trainer' } };
const WITH_ACCOUNT = oneBucket(GRANT, { serviceAccounts: 'trainer' });

const APP = `
const { GoogleProvider } = require('@cdktf/provider-google/lib/provider');
const { App, TerraformStack } = require('cdktf');
const { TrainingBucket, TrainingServiceAccount } = require('tpu-bucket');
const app = new App();
const stack = new TerraformStack(app, 'training');
new GoogleProvider(stack, 'google', { project: 'demo-project' });
stack.addOverride('terraform.required_providers.google.version', '>= 6.49.2');
new TrainingBucket(stack, 'b', { name: 'demo-data', location: 'us-east5-b', purpose: 'checkpoints' })
  .grantRoles(new TrainingServiceAccount(stack, 'job', { accountId: 'trainer' }), ['objectUser']);
app.synth();`;

const inAnHour = (standIn: StandIn) => standIn.setClock(new Date(Date.now() + 3_700_000));

describe.concurrent.each(TOOLCHAINS)('%s', (toolchain) => {
  itWith(toolchain)(
    'two regions with everything deploy, plan clean and are torn down',
    async ({ sandbox, standIn }) => {
      const config = twoRegions({
        data: { readers: [TRAINER, 'gke:training/*'], cache: { ttlDays: 2 }, gkeProfiles: true },
        checkpoints: { iam: 'authoritative', writers: [TRAINER, 'gke:other-project:222/ml/job'] },
      });
      config.buckets.push({
        name: 'demo-fast',
        location: 'us-east5-b',
        zonal: true,
        folders: { path: 'a/', writers: TRAINER },
      });
      // The provider itself waits 10 s.
      standIn.delayNewAccounts(25);
      const { stdout, stderr } = await deploy(sandbox, config);
      expect(stderr).toContain('Google is not ready with the new trainer-');
      for (const text of [
        '$92 for a TiB',
        'up to 48 hours',
        'roles/iam.serviceAccountAdmin',
        'no undo',
        'Only gcsfuse',
        'connect --to gke --region',
      ])
        expect(stdout).toContain(text);
      expect(standIn.accounts().map(({ email }) => email)).toEqual(
        ['europe-west4', 'us-east5'].map(trainerIn),
      );
      expect(standIn.caches('demo-data-us-east5')).toMatchObject([
        { zone: 'us-east5-b', ttl: '172800s' },
      ]);
      const trainer = standIn.as(trainerIn('us-east5'));
      expect(await trainer.abilities('demo-data-us-east5')).toEqual(READ_ACCESS);
      expect(await trainer.abilities('demo-ckpt-us-east5')).toEqual(FULL_ACCESS);
      expect(await trainer.abilities('demo-ckpt-europe-west4')).toEqual(NO_ACCESS);
      expect(await standIn.as(POD).abilities('demo-data-europe-west4')).toEqual(READ_ACCESS);
      await expectNoChanges(sandbox);
      for (const { email } of standIn.accounts()) standIn.allowImpersonation(OWNER, email);
      await succeeds(sandbox.cli('verify', '--as', TRAINER));
      await succeeds(sandbox.cli('synth', '--format', 'hcl'));
      await succeeds(sandbox.terraform(STACK, 'init'));
      await expectEmptyPlan(sandbox);

      standIn.putObject('demo-data-us-east5', 'shard-0');
      const destroy = ['destroy', '--yes', '--allow-data-loss', 'demo-data-us-east5'];
      standIn.clearRequests();
      const first = expectExit(await sandbox.cli(...destroy), 1);
      expect(first.stdout).toMatch(
        /about an hour after it is disabled.*touches no object or grant/,
      );
      expect(first.stderr).toContain('Run the same command again in an hour');
      expect(standIn.requests(WRITES).map(({ path }) => path.split('/').at(-1))).toEqual([
        'disable',
        'disable',
      ]);
      inAnHour(standIn);
      await succeeds(sandbox.cli(...destroy));
      expect([standIn.bucketNames(), standIn.accounts()]).toEqual([[], []]);
    },
  );
});

describe.concurrent('accounts and caches', () => {
  withTool('clients', e2e)(
    "Orbax and JAX work with only connect's variables, and only in their region",
    async ({ sandbox, standIn }) => {
      // first-job.test.ts has hierarchical buckets, for which Orbax needs gRPC.
      await deploy(
        sandbox,
        twoRegions({ data: { hierarchical: false }, checkpoints: { hierarchical: false } }),
      );
      standIn.putObject('demo-data-us-east5', 'start.json', '[1.0, 2.0]');
      const { stdout: variables } = await succeeds(
        sandbox.cli('connect', '--to', 'env', '--region', 'us-east5'),
      );
      const runAs = async (region: string, ...snippets: string[]) => {
        const python = [
          join(toolFolder('clients'), 'bin/python'),
          join(__dirname, 'clients/run.py'),
        ];
        const options = {
          as: `serviceAccount:${trainerIn(region)}`,
          stdin: JSON.stringify(snippets),
        };
        return JSON.parse(
          (
            await succeeds(
              sandbox.run('sh', ['-ec', `${variables}exec "$@"`, 'sh', ...python], options),
            )
          ).stdout,
        );
      };
      const refusal = expect.stringMatching(/trainer-europe-west4@\S+ does not have storage\./);
      expect(
        await runAs('europe-west4', 'train()', 'save(os.environ["CHECKPOINT_DIR"] + "/9")'),
      ).toEqual([refusal, refusal]);
      expect(standIn.objectNames('demo-ckpt-us-east5')).toEqual([]);
      expect(await runAs('us-east5', 'assert train() == [4.0, 8.0]')).toEqual([null]);
      expect(standIn.objectNames('demo-ckpt-us-east5')).toEqual(
        expect.arrayContaining([1, 2].map((step) => `checkpoints/${step}/commit_success.txt`)),
      );
      expect(standIn.objectNames('demo-jax-us-east5')).toContainEqual(
        expect.stringMatching(/^jax\/jit_.*-cache$/),
      );
    },
  );

  e2e(
    "an account comes back with its grants, and someone else's is never taken or deleted",
    async ({ sandbox, standIn }) => {
      // Ours is made, and the answer is lost.
      writeConfig(sandbox, WITH_ACCOUNT);
      standIn.fail(/^POST .*\/serviceAccounts$/, { status: 400, when: 'after' });
      expectExit(await sandbox.cli('deploy', '--yes'), 1);
      expect((await deploy(sandbox, undefined)).stdout).toContain(
        `Imports the service account ${JOB}`,
      );

      standIn.removeAccount(JOB);
      await deploy(sandbox, undefined);
      expect(standIn.rolesOf(DATA, JOB)).toEqual(['roles/storage.objectUser']);

      standIn.removeAccount(JOB);
      standIn.addAccount('trainer', { description: 'Theirs' });
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
        'no longer the service account that was deployed',
      );
      expect((await succeeds(sandbox.cli('destroy', '--yes'))).stdout).toContain(
        `Removes the service account ${JOB} from the state`,
      );
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(`${JOB} already exists`);
      expect(standIn.accounts()).toMatchObject([{ description: 'Theirs' }]);
    },
  );

  e2e(
    'an account that someone else makes after our failed try is not taken in',
    async ({ sandbox, standIn }) => {
      writeConfig(sandbox, WITH_ACCOUNT);
      standIn.grantOnProject('roles/storage.admin', 'user:ops@example.com');
      const { stderr } = expectExit(
        await sandbox.cli('deploy', '--yes', { as: 'user:ops@example.com' }),
        1,
      );
      expect(stderr).toContain(
        'Fix: An Owner of the project can create and delete service accounts',
      );
      standIn.addAccount('trainer', { description: 'Made by tpu-bucket for gs://their-data' });
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(`${JOB} already exists`);
    },
  );

  e2e(
    "a module's account is made again with its grants, and one that leaves the list stays while granted",
    async ({ sandbox, standIn }) => {
      writeConfig(
        sandbox,
        oneBucket({ ...GRANT, name: 'demo-module', cache: true }, { serviceAccounts: 'trainer' }),
        'module.yaml',
      );
      await succeeds(
        sandbox.cli(
          'synth',
          '--config',
          'module.yaml',
          '--format',
          'module',
          '--out',
          'root/buckets',
        ),
      );
      sandbox.write(
        'root/main.tf',
        'module "buckets" { source = "./buckets" }\noutput "job" { value = module.buckets.service_accounts["trainer"] }',
      );
      const apply = (...flags: string[]) =>
        succeeds(sandbox.terraform('root', 'apply', '-auto-approve', ...flags));
      await succeeds(sandbox.terraform('root', 'init'));
      const { stdout } = await apply();
      expect(stdout).toContain(`job = "${JOB}"`);
      const [{ uniqueId } = {}] = standIn.accounts();
      await apply(`-replace=${/module\.buckets\.google_service_account\.\w+/.exec(stdout)![0]}`);
      expect(standIn.accounts()[0]!.uniqueId).not.toBe(uniqueId);
      expect(standIn.rolesOf('demo-module', JOB)).toEqual(['roles/storage.objectUser']);

      const readers = { roles: { objectViewer: 'sa:reporter' } };
      await deploy(sandbox, oneBucket(readers, { serviceAccounts: 'reporter' }));
      expect((await deploy(sandbox, oneBucket(readers))).stdout).toContain(
        'since the config still grants to it',
      );
      expect(standIn.accounts()).toHaveLength(2);
    },
  );

  e2e(
    "an app's account is waited for, verified, connected and deleted",
    async ({ sandbox, standIn }) => {
      linkPackage(sandbox);
      sandbox.write('app.cjs', APP);
      standIn.delayNewAccounts(15);
      standIn.allowImpersonation(OWNER, JOB);
      const app = ['--app', 'node app.cjs'];
      expect((await deploy(sandbox, undefined, ...app)).stdout).toContain(
        `Creates the service account ${JOB}`,
      );
      await succeeds(sandbox.cli('verify', '--as', 'sa:trainer', ...app));
      expect((await succeeds(sandbox.cli('connect', '--to', 'tpu-vm', ...app))).stdout).toContain(
        `--zone=us-east5-b \\\n  --service-account=${JOB}`,
      );
      await succeeds(sandbox.cli('destroy', '--yes', ...app));
      expect(standIn.accounts()).toEqual([]);
    },
  );

  e2e(
    'an adopted cache is taken over, lingers once removed, and a flat bucket stays flat',
    async ({ sandbox, standIn }) => {
      standIn.addBucket(DATA);
      standIn.putObject(DATA, 'shard-0');
      standIn.setCache(DATA, 'us-central1-a', { ttl: '259200s' });
      await succeeds(sandbox.cli('adopt', DATA, '--project', PROJECT));
      const adopted = sandbox.read('tpu-bucket.yaml');
      expect((await deploy(sandbox, undefined)).stdout).toContain(
        'Imports the cache of gs://demo-data in us-central1-a',
      );
      expect(standIn.requests(/^(POST|PATCH) .*anywhereCaches/)).toEqual([]);

      sandbox.write('tpu-bucket.yaml', adopted.replace(/ +cache:\n.*\n.*ttlDays: 3\n/, ''));
      expect((await deploy(sandbox, undefined)).stdout).toContain('Disables the cache');
      sandbox.write('tpu-bucket.yaml', adopted);
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
        'anywhere-caches resume demo-data/us-central1-a',
      );

      inAnHour(standIn);
      sandbox.write(
        'tpu-bucket.yaml',
        adopted.replace('manage: import', 'manage: import\n    purpose: data'),
      );
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
        'write "hierarchical: false"',
      );
    },
  );
});
