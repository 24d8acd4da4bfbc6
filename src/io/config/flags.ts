import { existsSync } from 'node:fs';
import { badInput, type Path, type Problem, type Where } from '../../model/problem.js';
import {
  type Config,
  type ConfigChoice,
  configFromValue,
  loadConfig,
  meansTheSame,
  unlessFaulty,
} from './load.js';

/** The flags that stand in for a config of one bucket. */
export interface BucketFlags {
  readonly project?: string;
  readonly bucket?: string;
  readonly location?: string;
  readonly user?: readonly string[];
  readonly tpuServiceAccount?: readonly string[];
  readonly forceDestroy?: boolean;
}

export const REQUIRED_FLAGS = ['project', 'bucket', 'location'] as const;
export const EXAMPLE_FLAGS = {
  project: 'my-project',
  bucket: 'my-data',
  location: 'us-central1-a',
};

const BUCKET_FLAGS = [...REQUIRED_FLAGS, 'user', 'tpuServiceAccount', 'forceDestroy'] as const;

const FLAG_OF_KEY: Readonly<Record<string, string>> = {
  project: '--project',
  state: '--state',
  timezone: '--timezone',
  name: '--bucket',
  bucket: '--bucket',
  location: '--location',
  locations: '--location',
  serviceAccounts: '--bucket',
  admins: '--user',
  staff: '--user',
  tpu: '--tpu-service-account',
  readers: '--tpu-service-account',
  writers: '--tpu-service-account',
  roster: '--roster',
};

export function flagAt(path: Path = []): Where {
  return { file: path.map((key) => FLAG_OF_KEY[key]).find((flag) => flag !== undefined) };
}

export function hasBucketFlags(flags: BucketFlags): boolean {
  return BUCKET_FLAGS.some((name) => flags[name] !== undefined);
}

/** The flags as they would be typed. */
export function flagWords(flags: BucketFlags): string[] {
  return BUCKET_FLAGS.flatMap((name) => {
    const flag = `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    return [flags[name] || []].flat().flatMap((value) => (value === true ? flag : [flag, value]));
  });
}

/** `otherwise` is what the command does when it is given no bucket flag. */
export function missingFlags(
  flags: BucketFlags,
  examples: BucketFlags,
  otherwise: string,
): Problem[] {
  return REQUIRED_FLAGS.filter((name) => flags[name] === undefined).map((name) => ({
    message: `--${name} is missing.`,
    fix: `Add it, as in "--${name} ${examples[name]}", or leave out every bucket flag to ${otherwise}.`,
  }));
}

/** The config that the flags describe, as if it were saved at `file`. */
export function configFromFlags(flags: BucketFlags & ConfigChoice, file: string): Config {
  if (flags.env !== undefined)
    throw badInput(
      '--env and the bucket flags are both given.',
      'Use one or the other: only a config has environments.',
    );
  // Examples fill the gaps, so that the other flags' faults show in the same run.
  const { project, bucket: name, location } = { ...EXAMPLE_FLAGS, ...flags };
  const { tpuServiceAccount: tpu, user: admins, forceDestroy } = flags;
  const buckets = [{ name, location, tpu, admins, forceDestroy }];
  const missing = missingFlags(flags, EXAMPLE_FLAGS, 'use the config');
  return configFromValue({ project, buckets }, file, flagAt, missing);
}

/** Whether the file that flags would be saved as already says something else. */
export function differsFromSaved(fromFlags: Config): boolean {
  if (!existsSync(fromFlags.file)) return false;
  const saved = unlessFaulty(() => loadConfig({ config: fromFlags.file }));
  return !saved || !meansTheSame(saved.deployment, fromFlags.deployment);
}
