import { cpSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { CONFIGS, INPUT } from '../pinned/support.js';
import { PROJECT_NUMBER } from '../standin/index.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { e2e, itWith, provided } from '../support/fixtures.js';
import { codeIn } from '../support/pages.js';
import type { Sandbox } from '../support/sandbox.js';
import { findLinter, TOOLCHAINS } from '../support/toolchains.js';
import { expectEmptyPlan, succeeds } from './plain-terraform.js';

const PAGE = 'docs/reference/module.md';
const MODULE = 'modules/buckets';
const TPU_VM = `serviceAccount:${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`;
const TRAINER = 'serviceAccount:trainer@demo-project.iam.gserviceaccount.com';
const OWN_THINGS = `
variable "round" { default = 1 }
resource "terraform_data" "setup" { input = var.round }
resource "terraform_data" "trainer" { input = "${TRAINER}" }
locals { trainer = terraform_data.trainer.output }
`;

const synth = (sandbox: Sandbox, ...flags: string[]) =>
  succeeds(sandbox.cli('synth', '--format', 'module', '--out', MODULE, ...flags));
const apply = (sandbox: Sandbox) => sandbox.terraform('.', 'apply', '-auto-approve');

/** What a plan would do in the module, as "ACTION TYPE". */
async function planned(sandbox: Sandbox, ...flags: string[]): Promise<string[]> {
  await succeeds(sandbox.terraform('.', 'plan', '-out=plan', ...flags));
  const { stdout } = await succeeds(sandbox.terraform('.', 'show', '-json', 'plan'));
  return (JSON.parse(stdout).resource_changes as any[])
    .filter(({ module_address, change }) => module_address && change.actions[0] !== 'no-op')
    .map(({ type, change }) => `${change.actions.join('+')} ${type}`)
    .sort();
}

describe.concurrent.each(TOOLCHAINS)('%s', (toolchain) => {
  const it = itWith(toolchain);

  it("the page's root applies, and plans clean", async ({ sandbox, standIn }) => {
    standIn.addBucket('old-data');
    const [config] = codeIn(PAGE, 'yaml');
    sandbox.write('tpu-bucket.yaml', config!);
    await succeeds(sandbox.cli(...codeIn(PAGE, 'sh')[0]!.trim().split(' ').slice(1)));
    sandbox.write('main.tf', codeIn(PAGE, 'hcl')[0]!);
    sandbox.write('own.tf', OWN_THINGS);
    sandbox.write('imports.tf', sandbox.read(`${MODULE}/imports.tf.example`));
    await succeeds(sandbox.terraform('.', 'init'));
    expect((await succeeds(apply(sandbox))).stdout).toContain('checkpoints = "gs://demo-ckpt"');
    await expectEmptyPlan(sandbox, '.');

    const roles = (member: string) => standIn.rolesOf('demo-ckpt', member).join(' ');
    expect(roles(TRAINER)).toBe('roles/storage.bucketViewer roles/storage.objectUser');
    expect(roles(TPU_VM)).toBe('roles/storage.bucketViewer roles/storage.objectViewer');
    const labels = { owner: 'platform', team: 'vision' };
    expect(standIn.bucket('demo-ckpt')!.labels).toMatchObject({
      ...labels,
      purpose: 'checkpoints',
    });
    expect(standIn.bucket('old-data')!.labels).toMatchObject(labels);

    // A change in what the module depends on touches no grant.
    expect(await planned(sandbox, '-var=round=2')).toEqual(['read google_project']);

    // The config takes up a role that only the root gave, and lets go of a bucket.
    const [own] = parse(config!).buckets;
    const writing = { ...own, roles: { objectUser: 'ann@example.com' } };
    writeConfig(sandbox, { buckets: [writing, { name: 'old-data', manage: 'grants' }] });
    await synth(sandbox);
    expect(sandbox.exists(`${MODULE}/imports.tf.example`)).toBe(false);
    sandbox.write('imports.tf', '');
    expect(await planned(sandbox)).toEqual([
      'forget google_storage_bucket',
      'update google_storage_bucket_iam_binding',
    ]);
  });

  it('grants are validated, computed ones before they are made', async ({ sandbox, standIn }) => {
    const roles = { objectViewer: 'ann@example.com', admin: 'tpu-vm' };
    writeConfig(sandbox, { buckets: [{ name: 'demo-data', location: 'us-east5', roles }] });
    await synth(sandbox);
    sandbox.write('own.tf', `${OWN_THINGS}\nprovider "google" {}`);
    const give = (...grants: [level: string, member: string, bucket?: string][]) => {
      const entries = grants.map(([level, member, bucket = 'demo-data'], i) => [
        `grant-${i}`,
        { bucket, level, member },
      ]);
      const buckets = { source: `./${MODULE}`, grants: Object.fromEntries(entries) };
      sandbox.write('main.tf.json', JSON.stringify({ module: { buckets } }));
    };
    const errors = async (...grants: Parameters<typeof give>) => {
      give(['tpu', '${local.trainer}'], ...grants);
      return expectExit(await sandbox.terraform('.', 'plan'), 1).stderr.replace(/\s+/g, ' ');
    };
    give();
    await succeeds(sandbox.terraform('.', 'init'));

    expect(await errors(['readers', 'user:Ann@example.com'])).toContain('repeats a role');
    expect(await errors(['readers', 'allUsers'])).toContain('is public');
    expect(await errors(['owners', 'user:bo@example.com'])).toContain('level is unknown');
    expect(await errors(['readers', 'user:bo@example.com', 'other'])).toContain(
      'not in this module',
    );
    expect(await errors(['admins', TPU_VM])).toContain('repeats a role');
    expect(await errors(['readers', 'group:a@x.org'], ['writers', 'group:a@x.org'])).toContain(
      'Two grants give',
    );

    give(['readers', '${replace(local.trainer, "/.+/", "user:ann@example.com")}']);
    expect(expectExit(await apply(sandbox), 1).stderr).toContain('repeats a role');
    expect(standIn.requests(({ body }) => body.includes('bucketViewer'))).toEqual([]);

    give(['admins', 'user:ann@example.com']);
    await succeeds(apply(sandbox));
    expect(standIn.rolesOf('demo-data', 'ann@example.com')).toEqual([
      'roles/storage.admin',
      'roles/storage.objectViewer',
    ]);
    await expectEmptyPlan(sandbox, '.');
  });
});

const tflint = findLinter('tflint');

provided(
  tflint !== undefined,
  'tflint is missing.',
  e2e,
)('modules of every kind pass fmt, validate and tflint', async ({ sandbox }) => {
  cpSync(INPUT, sandbox.dir, { recursive: true });
  writeConfig(sandbox, { buckets: [{ name: 'theirs', manage: 'grants' }] }, 'grants.yaml');
  const names = [...CONFIGS, 'grants'];
  for (const name of names) {
    const out = `modules/${name}`;
    await succeeds(
      sandbox.cli('synth', '--format', 'module', '--out', out, '--config', `${name}.yaml`),
    );
    await succeeds(sandbox.run(tflint!, [], { cwd: out }));
  }
  await succeeds(sandbox.terraform('modules', 'fmt', '-check', '-diff', '-recursive'));
  const calls = names.map((name) => `module "${name}" { source = "./modules/${name}" }`);
  sandbox.write('main.tf', calls.join('\n'));
  await succeeds(sandbox.terraform('.', 'init'));
  await succeeds(sandbox.terraform('.', 'validate'));
});
