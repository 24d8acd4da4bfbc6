import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import type { StandIn } from '../standin/index.js';
import type { Result, Sandbox } from './sandbox.js';
import { restoreSnapshot, saveSnapshot } from './snapshot.js';
import { CHECKOUT } from './toolchains.js';

/** Anything that changes Cloud Storage. */
export const WRITES = /^(POST|PUT|PATCH|DELETE) (?!.*:(testIamPermissions|getIamPolicy)$)/;

export function writeConfig(sandbox: Sandbox, config: object, file = 'tpu-bucket.yaml') {
  sandbox.write(file, stringify({ project: 'demo-project', ...config }));
}

export function expectExit(result: Result, code: number): Result {
  expect(result.code, `${result.stdout}\n${result.stderr}`).toBe(code);
  return result;
}

export async function deploy(sandbox: Sandbox, config: object | undefined, ...flags: string[]) {
  if (config) writeConfig(sandbox, config);
  return expectExit(await sandbox.cli('deploy', '--yes', ...flags), 0);
}

const RECORDED_STATES = join(CHECKOUT, 'test/e2e/states');

/**
 * For a first deploy that only sets the scene: restores its recorded result, or runs it if there is
 * none. It suits nothing that depends on the date. `npm run record:states` records them all again.
 */
export async function startDeployed(sandbox: Sandbox, config: object): Promise<void> {
  writeConfig(sandbox, config);
  const inputs = ['tpu-bucket.yaml', 'roster.csv'].map(
    (file) => sandbox.exists(file) && sandbox.read(file),
  );
  const key = JSON.stringify([sandbox.toolchain, inputs, sandbox.standIn.bucketNames()]);
  const folder = join(RECORDED_STATES, createHash('sha256').update(key).digest('hex').slice(0, 12));
  if (existsSync(folder)) return restoreSnapshot(sandbox, folder);
  await deploy(sandbox, undefined);
  if (process.env.RECORD_STATES) await saveSnapshot(sandbox, folder);
}

export async function expectNoChanges(sandbox: Sandbox, ...flags: string[]) {
  expect(expectExit(await sandbox.cli('plan', '--check', ...flags), 0).stdout).toBe(
    'No changes.\n',
  );
}

/** Runs a command that must exit 1 with no write to Cloud Storage but a state's lock, and returns its stderr. */
export async function refused(
  sandbox: Sandbox,
  standIn: StandIn,
  ...args: Parameters<Sandbox['cli']>
) {
  standIn.clearRequests();
  const { stderr } = expectExit(await sandbox.cli(...args), 1);
  const writes = standIn.requests(WRITES);
  expect(writes.filter(({ path, query }) => !(query.name ?? path).endsWith('.tflock'))).toEqual([]);
  return stderr;
}
