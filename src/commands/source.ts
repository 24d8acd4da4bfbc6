// What a command works on: a config, or a cdktf app.
import { basename, dirname, join, resolve } from 'node:path';
import { type Config, DEFAULT_CONFIG, loadConfig } from '../io/config/load.js';
import { textOrEmpty } from '../io/files.js';
import { badInput, OperationError } from '../model/problem.js';
import type { ConfigOptions, Terminal } from './command.js';
import { APP, isUnextended, STACK_FILE } from './starter-app.js';

export interface SourceOptions extends ConfigOptions {
  readonly app?: string;
  readonly stack?: string;
}

export async function loadSource(options: SourceOptions, { tell }: Terminal): Promise<Config> {
  const { app, stack, config, env } = options;
  if (app !== undefined && config !== undefined)
    throw badInput(
      '--app and --config are both given.',
      "Use one. An app's ConfigStack names its own config.",
    );
  if (app !== undefined) return (await import('../io/app.js')).loadApp({ app, stack, env }, tell);

  const loaded = loadConfig(options);
  const command = extendingApp(loaded);
  if (command === undefined && stack !== undefined)
    throw badInput('--stack needs --app.', 'Add --app "YOUR APP COMMAND", or leave out --stack.');
  if (command === undefined) return loaded;
  tell(`note: ${STACK_FILE} adds to the config, so it is run too: --app "${command}"`);
  return (await import('../io/app.js')).loadApp({ app: command, stack, env }, tell);
}

/** The app that `init` wrote beside the config, once someone has added code to it. */
function extendingApp({ file }: Config): string | undefined {
  const path = join(dirname(file), STACK_FILE);
  const code = basename(file) === DEFAULT_CONFIG ? textOrEmpty(path) : '';
  if (!code.includes('ConfigStack') || isUnextended(code)) return undefined;
  if (resolve(dirname(file)) === resolve()) return APP;
  throw new OperationError(
    `${path} adds to the config, and runs only from its own folder.`,
    `Run this command in ${dirname(file)}.`,
  );
}
