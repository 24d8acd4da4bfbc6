#!/usr/bin/env node
import { isatty } from 'node:tty';
import type { Prompts, Terminal } from '../commands/command.js';
import {
  formatProblem,
  InputError,
  OperationError,
  ProblemError,
  visibleLines,
} from '../model/problem.js';
import { count } from '../model/words.js';
import { parseArguments } from './arguments.js';

const MOST_FAULTS_SHOWN = 200;

const output = process.stderr;

type Asking<T> = (
  clack: typeof import('@clack/prompts'),
  common: { output: typeof output; signal: AbortSignal },
) => Promise<T>;

/** After Ctrl-Z and "fg", Node no longer reads the answer, so the question is asked again. */
async function asked<T>(asking: Asking<T>): Promise<T> {
  const clack = await import('@clack/prompts');
  const resumed = new AbortController();
  const abort = (): unknown => setImmediate(() => resumed.abort());
  process.once('SIGCONT', abort);
  const answer = await asking(clack, { output, signal: resumed.signal });
  process.off('SIGCONT', abort);
  return resumed.signal.aborted ? asked(asking) : answer;
}

async function answered<T>(asking: Asking<T>): Promise<Exclude<T, symbol>> {
  const answer = await asked(asking);
  if (typeof answer === 'symbol') throw new OperationError('Cancelled. Nothing was changed.');
  return answer as Exclude<T, symbol>;
}

const PROMPTS: Prompts = {
  confirm: async (message) =>
    (await asked(({ confirm }, common) => confirm({ ...common, message, initialValue: false }))) ===
    true,
  ask: (question) => answered(({ text }, common) => text({ ...common, ...question })),
  choose(message, labels) {
    const options = labels.map((label, value) => ({ label, value }));
    return answered(({ select }, common) => select({ ...common, message, options }));
  },
};

const terminal: Terminal = {
  print: (text) => process.stdout.write(text.endsWith('\n') ? text : `${text}\n`),
  tell: (text) => output.write(`${text}\n`),
  prompts: isatty(0) && output.isTTY ? PROMPTS : undefined,
};

async function main(): Promise<number> {
  const { command, options } = await parseArguments(process.argv.slice(2));
  if (command === undefined) return 0;
  const { text, json, hasFailed, error } = await (await command.load())(options as never, terminal);
  if (options.json) terminal.print(visibleLines(JSON.stringify(json, null, 2)));
  else if (text !== '') terminal.print(text);
  if (error !== undefined) throw error;
  return hasFailed ? 1 : 0;
}

function exitCodeAfter(error: unknown): number {
  const { tell } = terminal;
  if (error instanceof ProblemError) {
    const { faults } = error;
    for (const fault of faults.slice(0, MOST_FAULTS_SHOWN))
      tell(visibleLines(`error: ${formatProblem(fault)}`));
    if (faults.length > MOST_FAULTS_SHOWN)
      tell(`…and ${count(faults.length - MOST_FAULTS_SHOWN, 'more fault')}.`);
  } else if (error instanceof Error && 'syscall' in error) {
    const fix = 'Check the path, its permissions and the free space.';
    tell(`error: ${formatProblem({ message: error.message, fix })}`);
  } else {
    const details = error instanceof Error ? error.stack : String(error);
    tell(`tpu-bucket hit a bug of its own. Please report this:\n${details}`);
  }
  return error instanceof InputError ? 2 : 1;
}

// A reader that has gone, as with "| head", must not stop Terraform halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// A command that never reaches its end has failed.
process.exitCode = 1;
void main()
  .catch(exitCodeAfter)
  .then((code) => {
    process.exitCode = code;
  });
