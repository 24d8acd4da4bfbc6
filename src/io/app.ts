// A cdktf app in place of a config: it is run, and what it wrote is read back.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { execaSync } from 'execa';
import { isGranted } from '../model/access/accounts.js';
import { accountAddress } from '../model/access/principal.js';
import { type Backend, localBackend } from '../model/backend.js';
import { valueAt } from '../model/collections.js';
import { NO_PROJECT } from '../model/deployment.js';
import { badInput, InputError, OperationError, quote } from '../model/problem.js';
import { asBuilt } from './app-buckets.js';
import { type AppNote, NOTES_VARIABLE } from './app-notes.js';
import { type Config, ENV_VARIABLE, loadConfig } from './config/load.js';
import { nameFor } from './config/resolve.js';
import { backendOf, type TerraformJson } from './terraform/layout.js';

const CDKTF_JSON = 'cdktf.json';
const SCRATCH = 'tpu-bucket-app-';

export interface AppChoice {
  readonly app: string;
  readonly stack?: string;
  readonly env?: string;
}

interface Manifest {
  readonly stacks: Readonly<
    Record<string, { workingDirectory: string; synthesizedStackPath: string }>
  >;
}

export function loadApp(choice: AppChoice, tell: (text: string) => void): Config {
  const { outdir, notes: all } = runApp(choice, tell);
  const { stacks } = readJsonFile<Manifest>(join(outdir, 'manifest.json')) ?? { stacks: {} };
  const stack = chooseStack(Object.keys(stacks), all, choice);
  const { workingDirectory = '', synthesizedStackPath = '' } = stacks[stack] ?? {};
  const folder = join(outdir, workingDirectory);
  const json = readJsonFile<TerraformJson>(join(outdir, synthesizedStackPath)) ?? {};
  const notes = all.filter((note) => note.stack === stack);

  const chosen = notes.find((note) => note.config)?.config;
  const base = chosen && loadConfig(chosen);
  const { env } = base ?? choice;
  if (choice.env !== undefined && choice.env !== env) {
    throw badInput(
      `The stack ${quote(stack)} is the environment ${env}, not ${quote(choice.env)}.`,
      'Leave out --env, or choose another stack with --stack.',
    );
  }
  const file = base?.file ?? CDKTF_JSON;
  const provider = json.provider?.google?.find(({ alias }) => alias === undefined);
  const [project, impersonate] = ['project', 'impersonate_service_account']
    .map((name) => provider?.[name])
    .map((value) => (typeof value === 'string' && !value.includes('${') ? value : undefined));
  const buckets = notes.flatMap(({ bucket }) => (bucket ? asBuilt(bucket, json, project) : []));
  const place = placeOfState(json, homeOf(stack, outdir, folder), impersonate);
  // A ConfigStack works its local path out from wherever it is written.
  const backend =
    place.type === 'local' && base?.deployment.backend.type === 'local'
      ? base.deployment.backend
      : place;
  const courses = notes.flatMap(({ course }) => course ?? []);
  if (courses.length > 1)
    tell(`note: Of the stack's ${courses.length} courses, only the first counts as one here.`);
  return {
    locate: () => ({ file: choice.app }),
    // cdktf's own default for a state is this name with ".tfstate".
    name: nameFor(`terraform.${stack}`, env),
    env,
    ...base,
    file,
    app: { command: choice.app, stack: choice.stack, name: stack, folder, json },
    deployment: {
      waivers: [],
      course: courses[0],
      ...base?.deployment,
      project: project ?? process.env.GOOGLE_PROJECT ?? buckets[0]?.project.id ?? NO_PROJECT,
      impersonate,
      backend,
      buckets,
      accounts: notes.flatMap(({ account }) => account ?? []),
      // Code may grant to one that the config doesn't.
      ungranted: base?.deployment.ungranted?.filter(
        (id) => !isGranted(accountAddress(id, project ?? ''), buckets),
      ),
    },
  };
}

function runApp(
  { app, env }: AppChoice,
  tell: (text: string) => void,
): { outdir: string; notes: AppNote[] } {
  const scratch = mkdtempSync(join(tmpdir(), SCRATCH));
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const [outdir, notesFile] = [join(scratch, 'out'), join(scratch, 'notes')];
  const context = valueAt(readJsonFile(CDKTF_JSON), 'context');
  const { exitCode, all } = execaSync(app, {
    shell: true,
    all: true,
    reject: false,
    stdin: 'ignore',
    env: {
      CDKTF_OUTDIR: outdir,
      CDKTF_CONTEXT_JSON: context === undefined ? undefined : JSON.stringify(context),
      SYNTH_HCL_OUTPUT: 'false',
      [NOTES_VARIABLE]: notesFile,
      ...(env !== undefined && { [ENV_VARIABLE]: env }),
    },
  });
  if (all.trim() !== '') tell(all.trimEnd());
  if (exitCode !== 0) {
    const problem = {
      message: `The app ${quote(app)} failed, so nothing was changed.`,
      fix: 'Fix the error above, or run "npm install" if it lacks a package.',
    };
    throw exitCode === 2
      ? new InputError([problem])
      : new OperationError(problem.message, problem.fix);
  }
  const lines = existsSync(notesFile) ? readFileSync(notesFile, 'utf8').trimEnd().split('\n') : [];
  const notes = lines.map((line) => JSON.parse(line) as AppNote);
  return { outdir: notes[0]?.outdir ?? outdir, notes };
}

function chooseStack(
  names: readonly string[],
  notes: readonly AppNote[],
  { app, stack }: AppChoice,
): string {
  if (names.length === 0) {
    throw badInput(
      `The app ${quote(app)} wrote no stack where we can find it.`,
      'End it with app.synth(). If it has no bucket left, give App no "outdir".',
    );
  }
  const [only, ...others] = names.filter((name) =>
    stack === undefined
      ? names.length === 1 || notes.some((note) => note.stack === name)
      : name === stack,
  );
  if (only !== undefined && others.length === 0) return only;
  throw badInput(
    stack === undefined ? 'The app has several stacks.' : `The app has no stack ${quote(stack)}.`,
    `Choose one with --stack: ${names.join(', ')}.`,
  );
}

/** Where cdktf would run Terraform on the stack, which is where its relative paths start. */
function homeOf(stack: string, outdir: string, folder: string): string {
  const output = valueAt(readJsonFile(CDKTF_JSON), 'output') ?? 'cdktf.out';
  return outdir.includes(SCRATCH) ? join(String(output), 'stacks', stack) : folder;
}

/** As a config would name it. */
function placeOfState(json: TerraformJson, stackFolder: string, impersonate?: string): Backend {
  const backend = backendOf(json);
  if (backend === undefined) {
    throw badInput(
      "The stack runs on HCP Terraform, which can't apply a plan that is saved here.",
      'Check its plan with "tpu-bucket plan --from FILE".',
    );
  }
  const { impersonate_service_account: account, ...rest } = backend.settings;
  if (backend.type !== 'local')
    return account === impersonate ? { ...backend, settings: rest } : backend;
  const path = String(backend.settings.path ?? 'terraform.tfstate');
  return localBackend(relative('.', resolve(stackFolder, path)));
}

function readJsonFile<T>(file: string): T | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as T;
  } catch (error) {
    throw badInput(`This is not JSON: ${(error as Error).message}`, 'Correct it.', { file });
  }
}
