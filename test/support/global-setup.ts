import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import {
  CHECKOUT,
  fetchDir,
  findOnPath,
  findToolchain,
  missingToolchainMessage,
  type ToolchainName,
  TOOLCHAINS,
} from './toolchains.js';

const PROVIDER_VERSIONS = { terraform: '~> 7.0', tofu: '~> 6.49' };

/** The one run outside the fence. `init` never starts the provider, so it seeks no credentials. */
function fetchProvider(name: ToolchainName): void {
  const cwd = fetchDir(name);
  const google = { source: 'hashicorp/google', version: PROVIDER_VERSIONS[name] };
  mkdirSync(cwd, { recursive: true });
  writeFileSync(
    join(cwd, 'main.tf.json'),
    JSON.stringify({ terraform: { required_providers: { google } } }),
  );
  console.warn(`Fetching the Google provider for ${name}; this happens once.`);
  const { status, stderr } = spawnSync(
    name,
    ['init', '-backend=false', '-input=false', '-no-color'],
    {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, CHECKPOINT_DISABLE: '1', TF_DATA_DIR: undefined },
    },
  );
  if (status !== 0) console.warn(stderr);
}

/** Does nothing for what is installed already. After a failure, the PATH is tried. */
export function installWithMicromamba(tools: readonly string[]): void {
  if (findOnPath('micromamba'))
    spawnSync(join(CHECKOUT, '.ci/install-tools'), tools, { stdio: 'inherit' });
}

export function isReady(name: ToolchainName): boolean {
  if (!findToolchain(name) && findOnPath(name)) fetchProvider(name);
  return findToolchain(name) !== undefined;
}

/** Readies the tools of a project in vitest.config.mts, and says at the end which were missing. */
export function setup({ name }: TestProject): () => void {
  const isQuick = name === 'quick';
  installWithMicromamba(
    isQuick
      ? ['terraform']
      : [
          ...TOOLCHAINS,
          'python',
          'gcloud',
          'clients',
          'gcsfuse',
          'tfds',
          'kubernetes',
          'tflint',
          'actionlint',
        ],
  );
  // The one quick deploy takes either toolchain.
  const missing: readonly ToolchainName[] = isQuick
    ? TOOLCHAINS.some(isReady)
      ? []
      : ['terraform']
    : TOOLCHAINS.filter((toolchain) => !isReady(toolchain));
  return () => {
    for (const toolchain of missing)
      console.warn(
        `\nNOTHING WAS DEPLOYED WITH ${toolchain.toUpperCase()}: ${missingToolchainMessage(toolchain)}\n`,
      );
  };
}
