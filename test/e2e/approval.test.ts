// A deploy does no more than the plan that it showed, whatever happens while it waits for a yes.
import { rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { expectExit, expectNoChanges, startDeployed, writeConfig } from '../support/deploying.js';
import { e2e, needing } from '../support/fixtures.js';
import { CLI } from '../support/sandbox.js';
import { atPrompt, lendTerminal, shows } from '../support/terminal.js';

const BARE = { name: 'demo-data', location: 'us-central1' };
const LABELLED = { buckets: [{ ...BARE, labels: { team: 'vision' } }] };
const EXPIRING = { buckets: [{ ...BARE, expire: { 'tmp/': 1 } }] };
const it = needing('python3', e2e);

describe.concurrent('while the prompt waits', () => {
  it('a refused plan is made in the same folder', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    standIn.putObject('demo-data', 'tmp/a');
    writeConfig(sandbox, LABELLED);
    const answer = await atPrompt(sandbox, 'deploy');
    rmSync(sandbox.path('.tpu-bucket'), { recursive: true });
    writeConfig(sandbox, EXPIRING);
    expect(expectExit(await sandbox.cli('plan'), 1).stderr).toContain('[expiry]');
    expectExit(await answer('y'), 0);
    expect(standIn.bucket('demo-data')!.lifecycle?.rule ?? []).toEqual([]);
    expect(standIn.bucket('demo-data')!.labels).toMatchObject({ team: 'vision' });
  });

  it('a file comes under a new delete rule', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    writeConfig(sandbox, EXPIRING);
    const answer = await atPrompt(sandbox, 'deploy');
    standIn.putObject('demo-data', 'tmp/a');
    expect(expectExit(await answer('y'), 1).stdout).toContain('[expiry]');
    expect(standIn.bucket('demo-data')!.lifecycle?.rule ?? []).toEqual([]);
  });

  it('a file comes into a home that changes hands', async ({ sandbox, standIn }) => {
    sandbox.write('roster.csv', 'Email,Team\nann@a.edu,Red\nbo@a.edu,\n');
    const course = { bucket: 'cs101', location: 'us-central1', roster: 'roster.csv' };
    await startDeployed(sandbox, { course });
    sandbox.write('roster.csv', 'Email,Team\nann@a.edu,\nbo@a.edu,Red\n');
    const answer = await atPrompt(sandbox, 'deploy');
    standIn.putObject('cs101', 'teams/red/work/model.ckpt');
    expect(expectExit(await answer('y'), 1).stdout).toContain('[handover]');
    expect(standIn.rolesOf('cs101', 'bo@a.edu', 'teams/red/')).toEqual([]);
  });

  it('someone sets a retention policy by hand', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, { buckets: [BARE] });
    writeConfig(sandbox, LABELLED);
    const answer = await atPrompt(sandbox, 'deploy');
    standIn.patchBucket('demo-data', { retentionPolicy: { retentionPeriod: '86400' } });
    expect(expectExit(await answer('y'), 1).stdout).toMatch(/not approved.*retention_policy/s);
    expect(standIn.bucket('demo-data')!.retentionPolicy).toBeDefined();
  });

  it('the user presses Ctrl-Z, and comes back with fg', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { buckets: [BARE] });
    const script = `"$@"; echo suspended; read -r line; fg >/dev/null`;
    const shell = lendTerminal(sandbox, 'bash', '-mc', script, 'bash', 'node', CLI, 'deploy');
    await shows(shell, 'Apply this plan?');
    shell.child.stdin.write('\x1a');
    await shows(shell, 'suspended');
    shell.child.stdin.write('\n');
    await shows(shell, 'Apply this plan?');
    shell.child.stdin.write('y');
    expectExit(await shell.result, 0);
    expect(standIn.bucketNames()).toEqual(['demo-data']);
  });
});

describe.concurrent.for(['../shared.tfstate', 'gs://demo-state/tpu'])('on %s', (state) => {
  e2e('no deploy runs while another empties a bucket', async ({ sandbox, standIn }) => {
    const write = (folder: string, ...buckets: object[]) =>
      writeConfig(sandbox, { state, buckets }, `${folder}/tpu-bucket.yaml`);
    const run = (cwd: string, ...flags: string[]) =>
      sandbox.cli('deploy', '--yes', ...flags, { cwd });
    const pendingFile = () =>
      state.startsWith('gs:')
        ? standIn.objectText('demo-state', 'tpu/default.tfstate.intent')
        : sandbox.read('shared.tfstate.intent');
    write('one', BARE);
    expectExit(await run('one'), 0);
    standIn.putObject('demo-data', 'model.ckpt');

    write('one', { ...BARE, location: 'us-east5' });
    write('protects', { ...BARE, protect: true });
    write('unchanged', BARE);
    const held = standIn.hold(/^DELETE .*model\.ckpt/);
    const first = run('one', '--allow-data-loss', 'demo-data');
    await held.reached;
    const pending = pendingFile();
    for (const second of await Promise.all([run('protects'), run('unchanged')]))
      expect(expectExit(second, 1).stderr).toContain('If none is running');
    expect(pendingFile()).toBe(pending);
    held.release();
    expectExit(await first, 0);
    await expectNoChanges(sandbox, '--config', 'one/tpu-bucket.yaml');
  });
});
