import { describe, expect } from 'vitest';
import { expectExit } from '../support/deploying.js';
import { itWith } from '../support/fixtures.js';
import { codeIn } from '../support/pages.js';
import { TOOLCHAINS } from '../support/toolchains.js';
import { succeeds } from './plain-terraform.js';

const PAGE = 'docs/platform/migrating.md';
const [OLD_CODE, REMOVED] = codeIn(PAGE, 'hcl') as [string, string];
const BUCKETS = ['old-data', 'old-evals'];
const TRAINER = 'serviceAccount:trainer@demo-project.iam.gserviceaccount.com';

/** In place of Google's simple_bucket, which no test may fetch: its inputs, and its two resources. */
const MODULE = `
variable "name" {}
variable "project_id" {}
variable "location" {}
variable "iam_members" {}
resource "google_storage_bucket" "bucket" {
  name                        = var.name
  project                     = var.project_id
  location                    = var.location
  uniform_bucket_level_access = true
  versioning { enabled = true }
}
resource "google_storage_bucket_iam_member" "members" {
  count  = length(var.iam_members)
  bucket = google_storage_bucket.bucket.name
  role   = var.iam_members[count.index].role
  member = var.iam_members[count.index].member
}
`;

const pairs = (bindings: { role: string; members: string[] }[]) =>
  bindings.flatMap(({ role, members }) => members.map((member) => `${role} ${member}`)).sort();

describe.concurrent.each(TOOLCHAINS)('%s', (toolchain) => {
  itWith(toolchain)('the guide loses no access at any moment', async ({ sandbox, standIn }) => {
    sandbox.write('old-root/simple_bucket/main.tf', MODULE);
    sandbox.write('old-root/provider.tf', 'provider "google" { project = "demo-project" }');
    sandbox.write(
      'old-root/main.tf',
      OLD_CODE.replace(/source = .*/, 'source = "./simple_bucket"'),
    );
    await succeeds(sandbox.terraform('old-root', 'init'));
    await succeeds(sandbox.terraform('old-root', 'apply', '-auto-approve'));
    for (const name of BUCKETS) standIn.putObject(name, 'shard-0');
    const held = () => BUCKETS.map((name) => pairs(standIn.bindings(name)));
    const before = held();
    expect(before[0]).toContain(`roles/storage.objectUser ${TRAINER}`);
    expect(before[1]).toContain('roles/storage.objectViewer group:research@example.com');
    standIn.clearRequests();

    const printed: string[] = [];
    const follow = async (line: string) => {
      const [program, ...args] = line.split(' ');
      const yes = { deploy: ['--yes'], apply: ['-auto-approve'] }[args.at(-1)!] ?? [];
      if (program === 'terraform') sandbox.write('old-root/main.tf', REMOVED);
      const running =
        program === 'terraform'
          ? sandbox.terraform('.', ...args, ...yes)
          : sandbox.cli(...args, ...yes);
      printed.push((await succeeds(running)).stdout);
    };
    const steps = codeIn(PAGE, 'sh').map((block) => block.trim().split('\n'));
    for (const line of steps.slice(0, -1).flat()) await follow(line);
    for (const promised of ['already holds', '0 to destroy'])
      expect(printed.join('')).toContain(promised);
    expect((await succeeds(sandbox.terraform('old-root', 'state', 'list'))).stdout).toBe('');

    // Access changes only when a policy is written or a bucket deleted.
    expect(standIn.requests(/^GET .*\/iam$/)).not.toEqual([]);
    for (const { path, body } of standIn.requests(/^(PUT|POST|PATCH|DELETE) .*\/iam$/))
      expect(pairs(JSON.parse(body).bindings)).toEqual(
        before[BUCKETS.indexOf(path.split('/')[4]!)],
      );
    expect(standIn.requests(/^DELETE (?!.*tpu-bucket-verify-)/)).toEqual([]);
    expect(held()).toEqual(before);

    // What a module that is deleted with no `removed` block does.
    standIn.revoke('old-data', 'roles/storage.objectUser', TRAINER);
    expect(expectExit(await sandbox.cli('verify'), 1).stdout).toContain(`${TRAINER} lacks`);
    await succeeds(sandbox.cli('deploy', '--yes'));
    expect(held()).toEqual(before);

    const config = sandbox.read('tpu-bucket.yaml');
    sandbox.write(
      'tpu-bucket.yaml',
      config.replace(/^ +manage: import/gm, '    iam: exclusive\n$&'),
    );
    for (const line of steps.at(-1)!) await follow(line);
    expect(printed.slice(-2).join('')).toMatch(/No findings in 2.*No changes\./s);
    expect(held()).toEqual(
      before.map((all) => all.filter((one) => !one.includes('projectViewer'))),
    );
    standIn.grant('old-evals', 'roles/storage.admin', 'user:rogue@example.com');
    for (const check of [['verify'], ['plan', '--check']])
      expect(expectExit(await sandbox.cli(...check), 1).stdout).toContain('rogue@example.com');
  });
});
