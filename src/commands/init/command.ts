import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import which from 'which';
import { differsFromSaved } from '../../io/config/flags.js';
import { type Config, configFromText, DEFAULT_CONFIG } from '../../io/config/load.js';
import { EXAMPLE_MARK, starterConfig, type StarterFlags } from '../../io/config/starter.js';
import { parseYaml } from '../../io/config/yaml.js';
import { isRecord, unique, valueAt } from '../../model/collections.js';
import { isEnvironmentName } from '../../model/environment.js';
import { shellCommand } from '../../model/escapes.js';
import { filled } from '../../model/placeholders.js';
import { badInput, formatProblem, InputError, visibleControls } from '../../model/problem.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { commandFor, tellWarnings } from '../config-text.js';
import { cdktfApp } from './cdktf-app.js';
import { checkFolder, createFiles, existingText, type Part } from './files.js';
import { gitignore } from './git.js';
import { npmProject, packageSpec, toolsForApp } from './npm-project.js';
import { askForRest, type ConfigFlags, hasConfigFlags, settingsFrom } from './settings.js';
import { githubWorkflow } from './workflow.js';

interface InitOptions extends Omit<ConfigFlags, 'location'> {
  readonly location?: readonly string[];
  readonly dir?: string;
  readonly package?: string;
}

/** What the rest of the folder depends on, from a config whose roster may be missing or faulty. */
interface Outline {
  readonly isCourse: boolean;
  /** Where the rosters are, or must go. */
  readonly rosterFiles: readonly string[];
  readonly courseBucket?: string;
  readonly environments: readonly string[];
  /** Its first environment, if it has any. Undefined while it has faults. */
  readonly loaded?: Config;
  readonly faultNote?: string;
}

export async function init(options: InitOptions, terminal: Terminal): Promise<Result> {
  const dir = options.dir || '.';
  checkFolder(dir);
  const source = options.package === undefined ? undefined : packageSpec(options.package, dir);
  const file = join(dir, DEFAULT_CONFIG);
  const { location, ...others } = options;
  const given = { ...others, ...(location && { location: location.join(',') }) };
  const saved = existingText(file);
  const flags = saved === undefined ? await askForRest(given, terminal) : given;
  const text = configText(flags, dir, file, saved);
  const config = outlineOf(text, file);
  const firstBucket = config.courseBucket ?? config.loaded?.deployment.buckets[0]?.name;

  const parts: Part[] = [
    { files: { [DEFAULT_CONFIG]: text }, notes: linesOf(config.faultNote) },
    ...(flags.bare ? [] : [cdktfApp(dir, firstBucket ?? 'BUCKET')]),
    npmProject(dir, source, flags.bare ? [] : toolsForApp(config.isCourse)),
    gitignore(dir, config.rosterFiles, config.isCourse),
    ...(config.isCourse || flags.bare ? [] : [githubWorkflow(dir, config.environments)]),
  ];
  const files = Object.fromEntries(parts.flatMap((part) => Object.entries(part.files)));
  const made = createFiles(dir, files);

  for (const path of Object.keys(files).map((name) => join(dir, name)))
    terminal.print(
      made.includes(path) ? `Wrote ${path}` : `Kept  ${path}, which was already there`,
    );
  if (config.loaded !== undefined) tellWarnings(config.loaded, terminal);
  for (const note of parts.flatMap((part) => part.notes)) terminal.tell(`note: ${note}`);
  const needsInstall = !flags.bare || !isInstalled();
  const steps = nextSteps(dir, text, config, needsInstall).map((step) => `  ${step}`);
  return { text: ['', 'Next:', ...steps].join('\n') };
}

/** npx puts the command on the PATH for one run only. */
function isInstalled(): boolean {
  return process.env.npm_command !== 'exec' && !!which.sync('tpu-bucket', { nothrow: true });
}

/** The config that is there, or else the one to write. */
function configText(flags: ConfigFlags, dir: string, file: string, saved?: string): string {
  if (saved === undefined) return starterConfig(settingsFrom(flags, dir));
  if (!hasConfigFlags(flags)) return saved;

  const isSaved = (settings: StarterFlags): boolean => {
    const text = starterConfig(settings);
    const { loaded } = outlineOf(text, file);
    // With no roster to read, only the values as written can be compared.
    return loaded
      ? !differsFromSaved(loaded)
      : isDeepStrictEqual(parseYaml(text, file).value, parseYaml(saved, file).value);
  };
  const settings = settingsFrom(flags, dir);
  // A course that has no "state" line is the same course.
  if (isSaved(settings) || isSaved({ ...settings, state: flags.state })) return saved;
  throw badInput(
    'The flags differ from this config, so nothing was written.',
    'Edit the config and run init without them, or name another folder.',
    { file },
  );
}

function outlineOf(text: string, file: string): Outline {
  const { value, lineOf } = parseYaml(text, file);
  const listed = valueAt(value, 'environments');
  // JavaScript puts a key such as 1 first, and the workflow deploys in the file's order.
  const lineOfEnv = (env: string): number => lineOf(['environments', env]) ?? 0;
  const environments = Object.keys(isRecord(listed) ? listed : {})
    .filter(isEnvironmentName)
    .sort((a, b) => lineOfEnv(a) - lineOfEnv(b));
  const courses = (environments.length === 0 ? [undefined] : environments)
    .map((env) =>
      filled([valueAt(value, 'course'), env && valueAt(listed, `${env}.course`)], { env }),
    )
    .map((layers) => layers.filter(isRecord))
    .filter(({ length }) => length > 0)
    .map((layers) => layers.reduce((top, own) => ({ ...top, ...own })));
  const bucket = courses[0]?.bucket;
  const rosterFiles = unique(
    courses.flatMap(({ roster, teamRoster, accounts }) => [roster, teamRoster, accounts]),
  )
    .flat()
    .flatMap((name) =>
      typeof name === 'string' && name !== '' ? resolve(dirname(file), name.trim()) : [],
    );
  const courseBucket = typeof bucket === 'string' ? bucket : undefined;
  const outline = { isCourse: courses.length > 0, rosterFiles, courseBucket, environments };
  if (!rosterFiles.every(existsSync)) return outline;
  try {
    return { ...outline, loaded: configFromText(text, file, environments[0]) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The fix may be a key that init has no flag for, so the user needs the config written.
    const [first, ...rest] = error.faults.map(formatProblem);
    const more = rest.length > 0 ? `\n  "tpu-bucket synth" lists ${rest.length} more.` : '';
    return { ...outline, faultNote: `Fix this before you deploy: ${first}${more}` };
  }
}

function nextSteps(
  dir: string,
  text: string,
  { isCourse, rosterFiles, environments: [env] }: Outline,
  needsInstall: boolean,
): string[] {
  const ours = (...words: string[]): string =>
    `${needsInstall ? 'npx ' : ''}${commandFor({ file: DEFAULT_CONFIG, env }, ...words)}`;
  const hasExamples = text.includes(`# ${EXAMPLE_MARK}:`);
  const lacking = rosterFiles.filter((file) => !existsSync(file));
  return linesOf(
    relative('.', dir) !== '' && shellCommand('cd', dir.startsWith('-') ? `./${dir}` : dir),
    hasExamples && `# Edit the values marked ${EXAMPLE_MARK} in ${DEFAULT_CONFIG}.`,
    lacking.map((file) => `# Save your class list as ${visibleControls(relative(dir, file))}.`),
    needsInstall && 'npm install',
    isCourse && ours('roster'),
    'gcloud auth application-default login',
    ours('doctor'),
    ours('deploy'),
    isCourse && `${ours('handout', '--format', 'ipynb')} > handout.ipynb`,
  );
}
