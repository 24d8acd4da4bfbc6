import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect } from 'vitest';
import { furnish } from '../demo/shell.js';
import { runTour } from '../demo/tour.js';
import { e2e, it } from '../support/fixtures.js';
import { CHECKOUT } from '../support/toolchains.js';

/** The demo opens a sandbox of its own. It must ignore these, as it would a user's real ones. */
const AMBIENT = { GOOGLE_OAUTH_ACCESS_TOKEN: 'real', GOOGLE_APPLICATION_CREDENTIALS: 'real.json' };

async function demo(args: string[], input = '') {
  const env = { ...process.env, ...AMBIENT };
  const child = spawn('npm', ['run', 'demo', '--', ...args], { cwd: CHECKOUT, env });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.stdin.end(input);
  const [code] = await once(child, 'close');
  return { code, output };
}

describe.concurrent('npm run demo', () => {
  e2e('shows the main job, and says that it is an emulator', async () => {
    const { code, output } = await demo([]);
    expect(code, output).toBe(0);
    expect(output).toMatch(
      /local emulator[^]*\$ tpu-bucket plan[^]*403 POST[^]*writers[^]*Saved gs:[^]*--allow-data-loss/,
    );
  });

  e2e("opens a shell that has the command, and none of the user's credentials", async () => {
    const { output } = await demo(['--shell'], 'npx tpu-bucket doctor; env | grep ^GOOGLE_\n');
    expect(output).toContain('You are signed in as owner@example.com');
    expect(output).not.toMatch(/=real/);
  });

  it('synthesizes when there is no Terraform', async ({ sandbox }) => {
    expect(await runTour(sandbox, furnish(sandbox))).toBe(true);
    expect(sandbox.exists('cdktf.out/stacks/tpu-bucket/cdk.tf.json')).toBe(true);
    expect(sandbox.refusedHosts).toEqual([]);
  });
});
