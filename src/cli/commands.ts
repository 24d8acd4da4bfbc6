import type { Options } from 'yargs';
import type { Result, Terminal } from '../commands/command.js';

/** What `--help` and the parser need. The work is in a module of its own, loaded only when it runs. */
export interface Command {
  /** In yargs's notation, such as `roster <file>`. */
  readonly usage: string;
  readonly summary: string;
  readonly positionals?: Readonly<Record<string, string>>;
  readonly options: Readonly<Record<string, Options>>;
  /** The heading that `--help` lists it under. */
  readonly task: 'Get started' | 'Deploy' | 'Check and fix access' | 'Run a course';
  readonly example: string;
  /** The command takes the flags in camelCase. */
  load(): Promise<(options: never, terminal: Terminal) => Result | Promise<Result>>;
}

const text = (describe: string): Options => ({
  type: 'string',
  requiresArg: true,
  describe,
});
const repeatable = (describe: string): Options => ({
  ...text(`${describe} (repeatable)`),
  array: true,
});
const flag = (describe: string): Options => ({ type: 'boolean', describe });
/** yargs reads `--no-NAME` as the switch NAME, turned off. */
const without = (name: string, describe: string): Record<string, Options> => ({
  [name]: { type: 'boolean', hidden: true },
  [`no-${name}`]: flag(describe),
});
const choice = (describe: string, choices: readonly string[]): Options => ({
  ...text(describe),
  choices,
});

const CONFIG = {
  config: text('The config file [default: tpu-bucket.yaml]'),
  env: text('The environment to use, if the config has any'),
};
const SOURCE = {
  ...CONFIG,
  app: text('A cdktf app in place of the config, such as "npx tsx main.ts"'),
  stack: text("The app's stack, where it has several"),
};
const JSON_OUTPUT = { json: flag('Print the result as JSON') };

const BUCKET_FLAGS = {
  project: text("The project's ID"),
  bucket: text("The bucket's name"),
  location: text("Your TPU's zone, or a region"),
  user: repeatable('Who administers the bucket'),
  'tpu-service-account': repeatable('What the TPU runs as: tpu-vm, or an address'),
  'force-destroy': flag('Let Terraform delete the bucket with its objects'),
};

const DELETES = 'Let the plan delete this bucket with its objects';
const GUARDS = {
  'allow-data-loss': repeatable(`${DELETES}, or add a delete rule to it`),
  'allow-removals': flag('Let the plan remove over a third of a class, or all its teams'),
  'allow-handover': flag("Let the plan give a student's or team's files to new people"),
};
const YES = { yes: { ...flag('Go ahead without asking'), alias: 'y' } };

export const COMMANDS: readonly Command[] = [
  {
    usage: 'init [dir]',
    task: 'Get started',
    summary: 'Write a config, for a TPU job or for a course',
    positionals: { dir: 'The folder [default: this one]' },
    options: {
      ...BUCKET_FLAGS,
      location: repeatable("Your TPU's zone, or a region. Each region gets buckets and an account"),
      bare: flag('Leave out the cdktf app and the GitHub workflow'),
      'runs-on': choice('Where your job runs. Adds a data bucket and a checkpoint bucket for it', [
        'tpu-vm',
        'gke',
        'vertex',
        'colab',
        'kaggle',
      ]),
      course: flag('Set up a course: --bucket is its bucket, and each --user is staff'),
      roster: text("The course's class list; implies --course [default: roster.csv]"),
      domain: text("The domain to add to the roster's logins that have no @"),
      timezone: text("The time zone of the course's deadlines, such as America/Chicago"),
      state: text('gs://BUCKET/PREFIX for the Terraform state [default: a local file]'),
      package: text(
        'Where npm gets tpu-bucket: a version, git URL or file [default: a copy of this one]',
      ),
    },
    example:
      'init my-buckets --runs-on tpu-vm --project my-project --bucket my-run --location us-east5-b --user me@example.com',
    load: async () => (await import('../commands/init/command.js')).init,
  },
  {
    usage: 'synth',
    task: 'Deploy',
    summary: 'Write the Terraform files, without deploying',
    options: {
      ...SOURCE,
      out: text('Where to write [default: cdktf.out]'),
      format: choice('Terraform JSON (default), plain .tf files, or a child module in --out', [
        'json',
        'hcl',
        'module',
      ]),
      strict: flag('Fail on any warning, and write nothing'),
      ...JSON_OUTPUT,
      ...BUCKET_FLAGS,
    },
    example:
      'synth --project my-project --bucket my-data --location us-central1-a --user me@example.com --tpu-service-account tpu-vm',
    load: async () => (await import('../commands/synth/command.js')).synth,
  },
  {
    usage: 'doctor',
    task: 'Get started',
    summary: 'Check your tools, sign-in and project, and change nothing',
    options: { ...SOURCE, ...JSON_OUTPUT },
    example: 'doctor',
    load: async () => (await import('../commands/doctor/command.js')).doctor,
  },
  {
    usage: 'plan',
    task: 'Deploy',
    summary: 'Show what a deploy would change',
    options: {
      ...SOURCE,
      from: text('Read a saved plan: the output of "terraform show -json" or of "plan --json"'),
      format: choice('Text (default), or a table for a pull request', ['text', 'markdown']),
      ...without('lock', 'Write nothing, not even the lock on the state'),
      check: flag('Exit 1 if changes are pending'),
      ...JSON_OUTPUT,
      ...GUARDS,
    },
    example: 'plan --format markdown',
    load: async () => (await import('../commands/deploy/command.js')).plan,
  },
  {
    usage: 'deploy',
    task: 'Deploy',
    summary: 'Create or update the buckets and their access',
    options: {
      ...SOURCE,
      ...YES,
      approved: text(
        'A file from "plan --json". Deploy without asking, and do no more than that plan',
      ),
      ...GUARDS,
      ...BUCKET_FLAGS,
    },
    example:
      'deploy --project my-project --bucket my-data --location us-central1-a --user me@example.com --tpu-service-account tpu-vm',
    load: async () => (await import('../commands/deploy/command.js')).deploy,
  },
  {
    usage: 'destroy',
    task: 'Deploy',
    summary: 'Remove everything that deploy made',
    options: { ...SOURCE, ...YES, ...GUARDS, 'allow-data-loss': repeatable(DELETES) },
    example: 'destroy --allow-data-loss my-data',
    load: async () => (await import('../commands/deploy/command.js')).destroy,
  },
  {
    usage: 'adopt <buckets..>',
    task: 'Get started',
    summary: 'Add existing buckets to the config, without changing them',
    positionals: { buckets: 'gs://NAME, one or several' },
    options: {
      ...CONFIG,
      project: text("The buckets' project [default: the config's]"),
      grants: flag('Add their grants to the config too'),
    },
    example: 'adopt gs://old-data --grants --project my-project',
    load: async () => (await import('../commands/adopt/command.js')).adopt,
  },
  {
    usage: 'explain',
    task: 'Check and fix access',
    summary: 'Show who can do what, and what it costs',
    options: {
      ...SOURCE,
      live: flag('Read the access from Google instead of from the config'),
      format: choice('With --live: text (default), or CSV', ['text', 'csv']),
      who: text('Answer for one identity'),
      path: text('Answer for one gs:// path'),
      size: text('The size of the data, such as 500GB or 2TiB [default: 100GiB]'),
      'checkpoint-size': text('The size of one checkpoint [default: 10GiB]'),
      'checkpoints-per-day': text('How many checkpoints the job saves a day [default: 24]'),
      ...JSON_OUTPUT,
    },
    example: 'explain --who tpu-vm --path gs://my-data/checkpoints/',
    load: async () => (await import('../commands/explain/command.js')).explain,
  },
  {
    usage: 'verify',
    task: 'Check and fix access',
    summary: 'Compare the buckets with the config, and test reading and writing',
    options: {
      ...SOURCE,
      as: text("Test as the job's service account, such as sa:trainer [default: as you]"),
      wait: flag('Keep trying while grants spread, for up to 10 minutes'),
      ...without('probe', "Don't write a test object"),
      ...JSON_OUTPUT,
    },
    example: 'verify --as sa:trainer --wait',
    load: async () => (await import('../commands/verify/command.js')).verify,
  },
  {
    usage: 'connect',
    task: 'Get started',
    summary: 'Print the commands, manifests or paths that a job needs',
    options: {
      ...SOURCE,
      to: {
        ...choice("Kubernetes manifests, a TPU VM's commands, MaxText's paths, or variables", [
          'gke',
          'tpu-vm',
          'maxtext',
          'env',
        ]),
        demandOption: true,
      },
      region: text('Where the job runs: a region or a zone'),
      who: text('What the job runs as, such as sa:trainer or gke:NAMESPACE/ACCOUNT'),
      bucket: repeatable('The bucket to use, if several have the same purpose'),
      ...JSON_OUTPUT,
    },
    example: 'connect --to gke | kubectl apply -f -',
    load: async () => (await import('../commands/connect/command.js')).connect,
  },
  {
    usage: 'diagnose [file]',
    task: 'Check and fix access',
    summary: 'Find the cause and fix of an error in a log or a notebook',
    positionals: { file: 'The file [default: standard input]' },
    options: {
      ...JSON_OUTPUT,
      fix: flag('Add the missing grant to the config'),
      who: text('With --fix: the identity to grant to. Skips the question'),
      bucket: text('With --fix: the bucket, where the error does not name it'),
      ...CONFIG,
    },
    example: 'diagnose error.txt --fix',
    load: async () => (await import('../commands/diagnose/command.js')).diagnose,
  },
  {
    usage: 'handout',
    task: 'Run a course',
    summary: 'Give each person their paths and a first notebook cell',
    options: {
      ...SOURCE,
      format: choice('Text (default), CSV for a mail merge, or one class notebook', [
        'text',
        'csv',
        'ipynb',
      ]),
      ...JSON_OUTPUT,
    },
    example: 'handout --format ipynb > handout.ipynb',
    load: async () => (await import('../commands/handout/command.js')).handout,
  },
  {
    usage: 'roster [file]',
    task: 'Run a course',
    summary: 'Show who the class list enrols, and each row that is skipped',
    positionals: { file: "An export, a workbook or a typed list [default: the config's]" },
    options: {
      ...CONFIG,
      domain: text('The domain to add to logins that have no @'),
      column: text('The column of addresses: its header or number'),
      'team-column': text('The column of teams, or "none"'),
      'rewrite-domain': repeatable('OLD=NEW. Replaces a domain in the addresses'),
      ...JSON_OUTPUT,
    },
    example: 'roster class.csv --domain example.edu',
    load: async () => (await import('../commands/roster.js')).roster,
  },
  {
    usage: 'collect [path]',
    task: 'Run a course',
    summary: "Download students' work, and list who is late or missing",
    positionals: { path: 'A file or folder inside each home [default: every home, whole]' },
    options: {
      ...SOURCE,
      out: { ...text('The folder to download to'), demandOption: true },
      due: text('"YYYY-MM-DD HH:MM", in the time zone of the course'),
      teams: flag("Collect from the teams' homes"),
      who: text('Collect one student or team again, replacing their earlier result'),
      ...YES,
      ...JSON_OUTPUT,
    },
    example: 'collect hw1 --out submitted --due "2027-02-12 17:00"',
    load: async () => (await import('../commands/collect/command.js')).collect,
  },
  {
    usage: 'usage',
    task: 'Run a course',
    summary: 'Show what each student, team or prefix stores, and what it costs',
    options: {
      ...SOURCE,
      over: text('Exit 1 if anyone stores more than this, such as 50GB'),
      ...JSON_OUTPUT,
    },
    example: 'usage --over 50GB',
    load: async () => (await import('../commands/usage/command.js')).usage,
  },
];
