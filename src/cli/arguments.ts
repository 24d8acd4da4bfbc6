import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../model/collections.js';
import { badInput, InputError, type Problem, quote } from '../model/problem.js';
import { nearest } from '../model/words.js';
import { type Command, COMMANDS } from './commands.js';

const nameOf = ({ usage }: Command): string => usage.replace(/ .*/, '');

interface Invocation {
  /** Missing after `--help` or `--version`. */
  readonly command?: Command;
  readonly options: Record<string, unknown>;
}

export async function parseArguments(argv: readonly string[]): Promise<Invocation> {
  const { default: yargs } = await import('yargs');
  const { version } = JSON.parse(readFileSync(join(__dirname, '../../package.json'), 'utf8')) as {
    version: string;
  };
  let chosen: Invocation = { options: {} };

  const parser = yargs([...argv])
    .scriptName('tpu-bucket')
    .usage(overview())
    .parserConfiguration({
      'greedy-arrays': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
    })
    .locale('en')
    .version(version)
    .alias('help', 'h')
    .wrap(Math.min(process.stdout.columns || 100, 100))
    .strict()
    .demandCommand(1, 'Name a command')
    .exitProcess(false)
    .fail((message) => {
      throw usageError(message, argv);
    });
  for (const command of COMMANDS) {
    parser.command(
      command.usage,
      // The overview lists the commands itself, because yargs can't group them.
      false,
      (builder) => {
        for (const [name, describe] of Object.entries(command.positionals ?? {}))
          builder.positional(name, { type: 'string', describe });
        return builder
          .usage(`$0 ${command.usage}\n\n${command.summary}.`)
          .epilogue(`Example:\n  tpu-bucket ${command.example}`)
          .options(command.options);
      },
      (options) => {
        chosen = { command, options };
      },
    );
  }
  await parser.parseAsync();
  const faults = chosen.command ? flagFaults(chosen.command, chosen.options, argv) : [];
  if (faults.length > 0) throw new InputError(faults);
  return chosen;
}

function overview(): string {
  const tasks = [...groupBy(COMMANDS, ({ task }) => task)].map(([task, commands]) =>
    [`${task}:`, ...commands.map((each) => `$0 ${nameOf(each).padEnd(10)}${each.summary}`)].join(
      '\n',
    ),
  );
  return [
    'Cloud Storage buckets that a TPU job can use on the first try.',
    'Usage: $0 <command> [options]',
    ...tasks,
    'Run "$0 <command> --help" for its options and an example.',
  ].join('\n\n');
}

/** What yargs lets through: repeats, empty values, `--no-out`, and `--flag=yes`, which it reads as off. */
function flagFaults(
  { options }: Command,
  args: Record<string, unknown>,
  argv: readonly string[],
): Problem[] {
  const faults = Object.entries(options).flatMap(([name, { array, type }]): Problem[] => {
    const values = [args[name]].flat();
    if (type === 'boolean') {
      return argv
        .filter((word) => word.startsWith(`--${name}=`) && !/=(true|false)$/.test(word))
        .map((word) => ({
          message: `${quote(word)} gives a value to a flag that takes none.`,
          fix: `Write --${name}, or leave it out.`,
        }));
    }
    if (values.includes(false))
      return [{ message: `There is no --no-${name}.`, fix: `Leave --${name} out.` }];
    if (values.some((value) => typeof value === 'string' && value.trim() === ''))
      return [
        {
          message: `--${name} is empty.`,
          fix: 'Give it a value, or check the shell variable that holds it.',
        },
      ];
    return !array && values.length > 1
      ? [{ message: `--${name} is given more than once.`, fix: 'Give it once.' }]
      : [];
  });
  const [, ...extra] = args._ as unknown[];
  return [
    ...faults,
    ...extra.map((word) => ({ message: `Unknown argument: ${word}.`, fix: 'Remove it.' })),
  ];
}

const FLAG_SYNONYMS: Readonly<Record<string, RegExp>> = {
  '--location': /^(region|zone)$/,
  '--bucket': /^(name|bucket-name)$/,
  '--project': /^project-id$/,
  '--tpu-service-account': /^(tpu|service-account)$/,
  '--user': /^(admin|email)s?$/,
  '--out': /^(output|outdir|out-dir)$/,
  '--config': /\.ya?ml$/,
};

function usageError(message: string, argv: readonly string[]): InputError {
  const command = COMMANDS.find((candidate) => argv.includes(nameOf(candidate)));
  const unknown = /^Unknown arguments?: ([^,]+)/.exec(message)?.[1];
  const help = `See "tpu-bucket ${command === undefined ? '' : `${nameOf(command)} `}--help".`;
  const problem = message.startsWith('Not enough non-option')
    ? `An argument is missing: tpu-bucket ${command?.usage}`
    : message.replace(/\s*\n\s*/g, ' ');
  const hint = unknown === undefined ? undefined : hintFor(unknown, command, argv);
  return badInput(`${problem}.`, hint === undefined ? help : `${hint} ${help}`);
}

function hintFor(
  unknown: string,
  command: Command | undefined,
  argv: readonly string[],
): string | undefined {
  const known =
    command === undefined
      ? COMMANDS.map(nameOf)
      : Object.keys(command.options).map((name) => `--${name}`);
  const guess = known.find((name) => FLAG_SYNONYMS[name]?.test(unknown)) ?? nearest(unknown, known);
  if (guess !== undefined && guess !== unknown) return `Did you mean ${guess}?`;
  const flag = argv
    .slice(0, Math.max(argv.indexOf(unknown), 0))
    .findLast((word) => word.startsWith('--'));
  return flag !== undefined && command?.options[flag.slice(2)]?.array
    ? `Write ${flag} before each value.`
    : undefined;
}
