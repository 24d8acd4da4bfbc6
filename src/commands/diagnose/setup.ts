import { existsSync } from 'node:fs';
import type { Diagnosis } from '../../diagnose/format.js';
import type { KnownConfig } from '../../diagnose/refusal.js';
import { DEFAULT_CONFIG, readConfigBytes } from '../../io/config/bytes.js';
import { decodeText } from '../../io/files.js';
import { homeBucketKind } from '../../model/course/home-buckets.js';
import { InputError } from '../../model/problem.js';
import type { ConfigOptions, Terminal } from '../command.js';

/** The config, if there is one and it can change the advice. Loading it takes longer than the rest. */
export async function setupFor(
  diagnosis: Diagnosis,
  options: ConfigOptions,
  { tell }: Terminal,
): Promise<KnownConfig | undefined> {
  const file = options.config ?? DEFAULT_CONFIG;
  if (diagnosis.cause !== 'missing-permission' || (file === DEFAULT_CONFIG && !existsSync(file)))
    return;
  try {
    if (!mayBearOn(diagnosis, decodeText(readConfigBytes(file)))) return;
    const { loadConfig } = await import('../../io/config/load.js');
    return loadConfig(options).deployment;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    tell(`note: ${file} can't be read, so this advice doesn't know which buckets are a course's.`);
  }
}

/** False only where a config's text surely leaves the advice as it is. */
function mayBearOn({ bucket, situation }: Diagnosis, config: string): boolean {
  // A student's own bucket is named in no config.
  const mayNameBucket =
    /\{\w+\}/.test(config) ||
    config.toLowerCase().includes(bucket ?? '') ||
    homeBucketKind(bucket ?? '') !== undefined;
  return mayNameBucket && (situation === 'course-folder' || /course|folders/.test(config));
}
