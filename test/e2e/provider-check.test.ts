// `init` is skipped while nothing has changed, and Terraform still checks the provider each time.
import { appendFileSync, chmodSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { deploy, expectExit, writeConfig } from '../support/deploying.js';
import { e2e, itWith } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { TOOLCHAINS } from '../support/toolchains.js';

const FOLDER = '.tpu-bucket/tpu-bucket';
const CONFIG = { state: 'gs://demo-state/tpu', buckets: [{ name: 'demo-data', location: 'US' }] };

/** The sandbox's own script that starts the provider. */
function providerOf(sandbox: Sandbox): string {
  const folder = sandbox.path(FOLDER, '.terraform/providers');
  const path = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find((one) =>
    basename(one).startsWith('terraform-provider-'),
  );
  const file = realpathSync(join(folder, path!));
  expect(file.startsWith(dirname(sandbox.dir))).toBe(true);
  return file;
}

describe.concurrent.each(TOOLCHAINS)('%s', (toolchain) => {
  itWith(toolchain)('runs init once, and refuses a provider that changes', async ({ sandbox }) => {
    const step =
      'echo "$1$(grep -qs h1: .terraform.lock.hcl && echo " with checksums")" >>"$STEPS"';
    sandbox.write('noting', `#!/bin/sh\n${step}\nexec ${toolchain} "$@"\n`);
    chmodSync(sandbox.path('noting'), 0o755);
    const env = { TERRAFORM_BINARY_NAME: sandbox.path('noting'), STEPS: sandbox.path('steps') };
    const run = async (code: number, ...args: string[]) => {
      sandbox.write('steps', '');
      const { stderr } = expectExit(await sandbox.cli(...args, { env }), code);
      return { stderr, steps: sandbox.read('steps').trim().split('\n') };
    };
    const checked = (...steps: string[]) => steps.map((name) => `${name} with checksums`);
    writeConfig(sandbox, CONFIG);
    expect((await run(0, 'deploy', '--yes')).steps).toEqual([
      'init',
      ...checked('plan', 'show', 'state', 'apply'),
    ]);
    const locked = sandbox.read('tpu-bucket.terraform.lock.hcl');
    expect(locked).toContain('"h1:');
    expect(sandbox.read(`${FOLDER}/.terraform.lock.hcl`)).toBe(locked);
    expect((await run(0, 'plan', '--check')).steps).toEqual(checked('state', 'plan'));

    appendFileSync(providerOf(sandbox), '# altered\n');
    const { steps, stderr } = await run(1, 'plan');
    expect(steps).toEqual(checked('state', 'init'));
    expect(stderr).toContain('checksums');
    expect(sandbox.read('tpu-bucket.terraform.lock.hcl')).toBe(locked);
  });
});

e2e.concurrent('a run that stops early leaves no empty stack to apply', async ({ sandbox }) => {
  await deploy(sandbox, CONFIG);
  expectExit(await sandbox.cli('plan', { as: 'user:stranger@example.com' }), 1);
  expectExit(await sandbox.terraform(FOLDER, 'plan', '-detailed-exitcode'), 0);
});
