import { join } from 'node:path';
import {
  type BucketFlags,
  configFromFlags,
  differsFromSaved,
  flagWords,
  hasBucketFlags,
} from '../../io/config/flags.js';
import { type Config, DEFAULT_CONFIG } from '../../io/config/load.js';
import { stackNameFor } from '../../io/terraform/layout.js';
import { type Format, writeStack } from '../../io/terraform/write-stack.js';
import { describeBackend } from '../../model/backend.js';
import { shellWord } from '../../model/escapes.js';
import { badInput, OperationError } from '../../model/problem.js';
import { count } from '../../model/words.js';
import type { Result, Terminal } from '../command.js';
import { commandFor, tellWarnings } from '../config-text.js';
import { loadSource, type SourceOptions } from '../source.js';
import { terraformFor } from '../terraform-for.js';
import { writeModule, type Written } from './module/write-module.js';
import { summarize } from './summary.js';

interface SynthOptions extends SourceOptions, BucketFlags {
  readonly out?: string;
  readonly format?: Format | 'module';
  readonly strict?: boolean;
}

export async function synth(options: SynthOptions, terminal: Terminal): Promise<Result> {
  const config = hasBucketFlags(options)
    ? flagsConfig(options)
    : await loadSource(options, terminal);
  const { deployment } = config;
  const { warnings, waived } = tellWarnings(config, terminal);
  const buckets = deployment.buckets.map(({ name, location = null }) => ({
    name,
    url: `gs://${name}`,
    location,
  }));
  if (options.strict && warnings.length > 0) {
    const message = `--strict: ${count(warnings.length, 'warning')}, so nothing was written.`;
    const error = new OperationError(message, 'Fix each, or list it under "waive" with a reason.');
    return { json: { files: [], buckets, warnings, waived }, text: '', error };
  }

  const { format = 'json' } = options;
  const { files, lines } =
    format === 'module'
      ? writeModule(config, options.out)
      : await writeRoot(config, format, options);
  const text = [...summarize(deployment), ...lines].join('\n');
  return { json: { files, buckets, warnings, waived }, text };
}

async function writeRoot(config: Config, format: Format, options: SynthOptions): Promise<Written> {
  const folder = join(
    options.out ?? 'cdktf.out',
    'stacks',
    config.app?.name ?? stackNameFor(config.env),
  );
  const files = writeStack(folder, await terraformFor(folder, config), format);
  const terraform = `terraform -chdir=${shellWord(folder)}`;
  const lines = [
    `Wrote ${files.join(', ')}. Its state goes in ${describeBackend(config.deployment.backend)}.`,
    `Next: ${commandFor(config, 'deploy', ...flagWords(options))}`,
    `  or, without its guards: ${terraform} init && ${terraform} apply`,
  ];
  return { files, lines };
}

function flagsConfig(options: SynthOptions): Config {
  if ((options.config ?? options.app) !== undefined) {
    throw badInput(
      `--${options.app ? 'app' : 'config'} and the bucket flags are both given.`,
      'Use one or the other.',
    );
  }
  const config = configFromFlags(options, DEFAULT_CONFIG);
  if (!differsFromSaved(config)) return config;
  // On the state of the config that is here, these flags would plan to delete its buckets.
  return configFromFlags(options, `tpu-bucket.${config.deployment.buckets[0]?.name}.yaml`);
}
