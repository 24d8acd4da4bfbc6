// A new name in code changes a Terraform address, which must not cost anyone a role or an object.
import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { APP, writeApp } from '../support/app.js';
import { deploy, expectExit, refused, writeConfig, WRITES } from '../support/deploying.js';
import { e2e, itWith } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { TOOLCHAINS } from '../support/toolchains.js';
import { succeeds } from './plain-terraform.js';

async function checkPlan(sandbox: Sandbox, ...flags: string[]) {
  await succeeds(sandbox.terraform('.', 'plan', '-out=plan'));
  const { stdout: stdin } = await sandbox.terraform('.', 'show', '-json', 'plan');
  return sandbox.cli('plan', '--from', '-', ...flags, { stdin });
}

describe.concurrent('with --app', () => {
  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `a renamed account is moved by ${toolchain}`,
      async ({ sandbox, standIn }) => {
        const app = (id: string, protect: boolean) => `
        const account = new (google('service-account').ServiceAccount)(stack, '${id}', { accountId: 'trainer' });
        new TrainingBucket(stack, 'data', { name: 'demo-data', location: 'US', protect: ${protect} })
          .grantRoles(account, ['objectUser']);`;
        writeApp(sandbox, app('trainer', false));
        await deploy(sandbox, undefined, ...APP);
        standIn.clearRequests();
        writeApp(sandbox, app('job', false));
        await deploy(sandbox, undefined, ...APP);
        expect(standIn.requests(WRITES)).toEqual([]);

        // Protection changes nothing in the cloud, and must reach the state all the same.
        writeApp(sandbox, app('job', true));
        expect((await deploy(sandbox, undefined, ...APP)).stdout).toMatch(/^No changes/);
        rmSync(sandbox.path('terraform.training.tfstate.intent'), { force: true });
        writeApp(sandbox, '');
        expect(await refused(sandbox, standIn, 'deploy', '--yes', ...APP)).toContain(
          'is protected',
        );
      },
    );
  }

  e2e('a resource of its own comes back with a replaced bucket', async ({ sandbox, standIn }) => {
    const bindings = [{ role: 'roles/storage.admin', members: ['user:owner@example.com'] }];
    const app = (location: string) => `
      const data = new TrainingBucket(stack, 'data', { name: 'demo-data', location: '${location}' });
      stack.addOverride('resource.google_storage_bucket_iam_policy.all', {
        bucket: data.ref.name, policy_data: '${JSON.stringify({ bindings })}' });`;
    for (const location of ['us-central1', 'us-east5']) {
      writeApp(sandbox, app(location));
      await deploy(sandbox, undefined, ...APP);
      expect(standIn.rolesOf('demo-data', 'owner@example.com')).toEqual(['roles/storage.admin']);
    }
  });

  e2e('a bucket gets a new name only if that is free', async ({ sandbox, standIn }) => {
    const app = (name: string, more = '') => `
      const name = new cdktf.TerraformVariable(stack, 'name', { default: '${name}' }).stringValue;
      const data = new TrainingBucket(stack, 'data', { name, location: 'US' });
      data.grantAdmin('me@example.com'); ${more}`;
    const object = `new (google('storage-bucket-object').StorageBucketObject)(stack, 'readme', {
      bucket: data.ref.name, name: 'docs/README', content: 'Hello' });`;
    writeApp(sandbox, app('demo-data', object));
    await deploy(sandbox, undefined, ...APP);
    writeApp(sandbox, app('demo-data'));
    const dropped = await deploy(sandbox, undefined, ...APP);
    expect(dropped.stdout).toContain('Deletes the object gs://demo-data/docs/README');

    standIn.addProject({ id: 'their-project', number: '999' });
    standIn.addBucket('taken', {}, 'their-project');
    writeApp(sandbox, app('taken'));
    expect(await refused(sandbox, standIn, 'deploy', '--yes', ...APP)).toContain('gs://taken');
    writeApp(sandbox, app('demo-new'));
    await deploy(sandbox, undefined, ...APP);
    expect(standIn.bucketNames()).toEqual(['demo-new', 'taken']);
    expect(standIn.rolesOf('demo-new', 'me@example.com')).toHaveLength(1);
  });
});

describe.concurrent('plan --from', () => {
  e2e("prints the moved blocks for a new key in the module's grants", async ({ sandbox }) => {
    writeConfig(sandbox, { buckets: [{ name: 'demo-data', location: 'US' }] });
    await succeeds(sandbox.cli('synth', '--format', 'module', '--out', 'buckets'));
    const root = (key: string) => `provider "google" {}
      module "buckets" {
        source = "./buckets"
        grants = { ${key} = { bucket = "demo-data", level = "readers", member = "user:a@example.com" } }
      }`;
    sandbox.write('main.tf', root('trainer'));
    await succeeds(sandbox.terraform('.', 'init'));
    await succeeds(sandbox.terraform('.', 'apply', '-auto-approve'));
    sandbox.write('main.tf', root('job'));
    const { stdout } = expectExit(await checkPlan(sandbox), 0);
    expect(stdout).not.toContain("nobody's access");
    expect(stdout).toMatch(/user:a@example.com .* until the next apply/);
    sandbox.write('moved.tf', stdout.match(/^moved \{[^]*?^\}/gm)!.join('\n'));
    const moved = await succeeds(sandbox.terraform('.', 'plan'));
    expect(moved.stdout).toContain('0 to add, 0 to change, 0 to destroy');
  });

  e2e('refuses delete rules that are not known yet', async ({ sandbox, standIn }) => {
    const root = (rules = '') => `provider "google" { project = "demo-project" }
      resource "google_storage_bucket" "data" {
        name     = "demo-data"
        location = "US"
        ${rules}
      }`;
    sandbox.write('main.tf', root());
    await succeeds(sandbox.terraform('.', 'init'));
    await succeeds(sandbox.terraform('.', 'apply', '-auto-approve'));
    standIn.putObject('demo-data', 'model.ckpt');
    sandbox.write('late.tf', 'resource "terraform_data" "late" { input = ["Delete"] }');
    const rule = (type: string, prefixes = '[]') =>
      `action { type = ${type} }\ncondition {\nage = 1\nmatches_prefix = ${prefixes}\n}`;
    const late = 'terraform_data.late.output';
    for (const rules of [
      `dynamic "lifecycle_rule" {\nfor_each = ${late}\ncontent {\n${rule('"Delete"')}\n}\n}`,
      `lifecycle_rule {\n${rule(`${late}[0]`)}\n}`,
      `lifecycle_rule {\n${rule('"Delete"', `["tmp/", ${late}[0]]`)}\n}`,
    ]) {
      sandbox.write('main.tf', root(rules));
      const { stdout, stderr } = expectExit(await checkPlan(sandbox), 1);
      expect(stderr).toContain('[expiry]');
      expect(stdout).toMatch(/update gs:\/\/demo-data.*\n.*known after apply/);
    }
  });
});
