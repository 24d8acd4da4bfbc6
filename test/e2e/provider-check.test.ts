// Only `init` hashes the provider, so no other command may meet one that it has not checked.
import { appendFileSync, chmodSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { deploy, expectExit, writeConfig } from '../support/deploying.js';
import { itWith } from '../support/fixtures.js';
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
  itWith(toolchain)('checks the provider once, and again if it changes', async ({ sandbox }) => {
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
    writeConfig(sandbox, CONFIG);
    expect((await run(0, 'deploy', '--yes')).steps).toEqual(['init', 'plan', 'show', 'apply']);
    const locked = sandbox.read('tpu-bucket.terraform.lock.hcl');
    expect(locked).toContain('"h1:');
    expect(sandbox.read(`${FOLDER}/.terraform.lock.hcl`)).toBe(locked);
    expect((await run(0, 'plan', '--check')).steps).toEqual(['state', 'plan']);

    appendFileSync(providerOf(sandbox), '# altered\n');
    const { steps, stderr } = await run(1, 'plan');
    expect(steps).toEqual(['init with checksums']);
    expect(stderr).toContain('checksums');
    expect(sandbox.read('tpu-bucket.terraform.lock.hcl')).toBe(locked);
  });

  itWith(toolchain)(
    'a run that stops early leaves no empty stack to apply',
    async ({ sandbox, standIn }) => {
      await deploy(sandbox, CONFIG);
      expectExit(await sandbox.cli('plan', { as: 'user:stranger@example.com' }), 1);
      const { stderr } = expectExit(await sandbox.terraform(FOLDER, 'apply', '-auto-approve'), 1);
      expect(stderr).toContain('run_tpu_bucket_again');
      expect(standIn.bucketNames()).toContain('demo-data');
    },
  );
});
