import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

export const CHECKOUT = resolve(__dirname, '../..');

export const TOOLCHAINS = ['terraform', 'tofu'] as const;
export type ToolchainName = (typeof TOOLCHAINS)[number];

export interface Toolchain {
  name: ToolchainName;
  binDir: string;
  /** A filesystem mirror that holds the Google provider. */
  mirror: string;
}

export const pathDirs = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export const findOnPath = (program: string): string | undefined =>
  pathDirs()
    .map((dir) => join(dir, program))
    .find(existsSync);

/** What `.ci/install-tools` put in `.tools/`. */
export function installedToolchain(name: ToolchainName): Toolchain | undefined {
  const binDir = join(CHECKOUT, '.tools', name, 'bin');
  const mirror = join(CHECKOUT, '.tools', name, 'plugins');
  return existsSync(join(binDir, name)) && existsSync(mirror)
    ? { name, binDir, mirror }
    : undefined;
}

/** Where a plain `init` keeps the provider for a binary on PATH. */
export const fetchDir = (name: ToolchainName): string => join(CHECKOUT, '.tools', 'fetched', name);

export function findToolchain(name: ToolchainName): Toolchain | undefined {
  const binary = findOnPath(name);
  const mirror = join(fetchDir(name), '.terraform', 'providers');
  // `init` writes the lock file last, so it marks a finished download.
  const fetched = existsSync(join(fetchDir(name), '.terraform.lock.hcl'));
  return (
    installedToolchain(name) ??
    (binary && fetched ? { name, binDir: dirname(binary), mirror } : undefined)
  );
}

/** Terraform, or else OpenTofu: the order in which the CLI looks. */
export const defaultToolchain = (): ToolchainName => TOOLCHAINS.find(findToolchain) ?? 'terraform';

export const missingToolchainMessage = (name: ToolchainName): string =>
  `${name} or its Google provider is missing. Put ${name} or micromamba on PATH.`;

export interface Gcloud {
  program: string;
  /** The Python that was installed with it. Otherwise gcloud takes the one on PATH. */
  python?: string;
}

export function findGcloud(): Gcloud | undefined {
  const prefix = join(CHECKOUT, '.tools', 'gcloud');
  if (existsSync(join(prefix, 'installed')))
    return { program: join(prefix, 'bin/gcloud'), python: join(prefix, 'bin/python3') };
  const program = findOnPath('gcloud');
  return program === undefined ? undefined : { program };
}

export const MISSING_GCLOUD = 'gcloud is missing. Put it or micromamba on PATH.';

/** A Python that has google-auth and requests, as Colab's and Kaggle's do. */
export function findNotebookPython(): string | undefined {
  return [join(CHECKOUT, '.tools/python/bin/python3'), findOnPath('python3')].find(
    (python) => python && spawnSync(python, ['-c', 'import google.auth, requests']).status === 0,
  );
}

export const MISSING_PYTHON =
  'no python3 has google-auth and requests. Install them, or put micromamba on PATH.';

export function findLinter(name: 'tflint' | 'actionlint'): string | undefined {
  const installed = join(CHECKOUT, '.tools', name, 'bin', name);
  return existsSync(installed) ? installed : findOnPath(name);
}

/** Where `.ci/install-tools` puts a tool. */
export const toolFolder = (name: 'clients' | 'gcsfuse' | 'tfds' | 'kubernetes'): string =>
  join(CHECKOUT, '.tools', name);
