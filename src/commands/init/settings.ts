import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import {
  type BucketFlags,
  EXAMPLE_FLAGS,
  flagAt,
  hasBucketFlags,
  missingFlags,
  REQUIRED_FLAGS,
} from '../../io/config/flags.js';
import { configName, DEFAULT_CONFIG } from '../../io/config/load.js';
import { resolveConfig } from '../../io/config/resolve.js';
import {
  gkeExample,
  isNotebook,
  locationsIn,
  type Runtime,
  starterConfig,
  type StarterFlags,
} from '../../io/config/starter.js';
import { parseYaml } from '../../io/config/yaml.js';
import { isDomain } from '../../model/access/email.js';
import { groupBy } from '../../model/collections.js';
import { Place } from '../../model/place.js';
import { InputError, type Problem, quote } from '../../model/problem.js';
import type { Terminal } from '../command.js';
import { stateBucketFor } from '../config-text.js';
import { isInside, pathFrom } from './files.js';

/** The flags of `init` that it can ask for. */
export interface ConfigFlags extends BucketFlags {
  readonly course?: boolean;
  readonly roster?: string;
  readonly domain?: string;
  readonly timezone?: string;
  readonly state?: string;
  readonly runsOn?: Runtime;
  readonly bare?: boolean;
}

const DEFAULT_ROSTER = 'roster.csv';

const EXAMPLES = {
  buckets: { ...EXAMPLE_FLAGS, user: ['me@example.com'], tpuServiceAccount: ['tpu-vm'] },
  job: { ...EXAMPLE_FLAGS, bucket: 'my-model', user: ['me@example.com'] },
  course: {
    ...EXAMPLE_FLAGS,
    bucket: 'my-course',
    location: 'us-central1',
    user: ['me@example.edu'],
  },
};

const RUNTIMES: readonly (readonly [Runtime, label: string])[] = [
  ['tpu-vm', 'A TPU VM'],
  ['gke', 'GKE'],
  ['vertex', 'Vertex AI'],
  ['colab', 'Colab or Kaggle, which needs no TPU account'],
];

function isCourse({ course, roster }: ConfigFlags): boolean {
  return course === true || roster !== undefined;
}

export function hasConfigFlags(flags: ConfigFlags): boolean {
  const { domain, timezone, state, runsOn } = flags;
  return (
    hasBucketFlags(flags) ||
    isCourse(flags) ||
    (domain ?? timezone ?? state ?? runsOn) !== undefined
  );
}

function examplesFor(flags: ConfigFlags): (typeof EXAMPLES)['course'] {
  return EXAMPLES[isCourse(flags) ? 'course' : flags.runsOn ? 'job' : 'buckets'];
}

/** What the config in `dir` will say: the flags, or examples where no bucket flag is given. */
export function settingsFrom(flags: ConfigFlags, dir: string): StarterFlags {
  const isExample = !hasBucketFlags(flags);
  const examples = examplesFor(flags);
  const missing = isExample ? [] : missingFlags(flags, examples, 'get examples to edit');
  const faults = [...missing, ...faultsIn(flags)];
  if (faults.length > 0) throw new InputError(faults);
  const settings = { ...flags, ...(isExample && examples), isExample };
  if (!isCourse(flags)) return settings;
  // A course has many resources, and Terraform rewrites a local state after each.
  const state = flags.state ?? `gs://${stateBucketFor(settings.bucket ?? '')}/tpu-bucket`;
  return {
    ...settings,
    roster: rosterPath(flags.roster, dir),
    state,
    isStateDerived: !flags.state,
  };
}

/** Checks the text that would be written, but not the roster, which may not exist yet. */
function faultsIn(flags: ConfigFlags): Problem[] {
  const roster = isCourse(flags) ? (flags.roster ?? DEFAULT_ROSTER) : undefined;
  const { location = EXAMPLE_FLAGS.location } = flags;
  const [first] = locationsIn({ location });
  const text = starterConfig({
    ...EXAMPLE_FLAGS,
    ...flags,
    location: roster ? first : location,
    roster,
  });
  const place = new Place();
  resolveConfig(parseYaml(text, DEFAULT_CONFIG).value, configName(DEFAULT_CONFIG), place);
  const faults = place.faults.map((fault) => ({ ...fault, ...flagAt(fault.path) }));
  // A job's two buckets repeat what is wrong with a flag.
  const once = [
    ...groupBy(faults, ({ file, message }) =>
      (flags.runsOn || locationsIn(flags).length > 1) && file === '--bucket'
        ? file
        : `${file} ${message}`,
    ).values(),
  ];
  return [...once.map(([first]) => first), ...courseFaults(flags)];
}

function courseFaults(flags: ConfigFlags): Problem[] {
  const { domain, roster } = flags;
  const faults: Problem[] = [];
  const report = (file: string, message: string, fix: string): void =>
    void faults.push({ file, message, fix });
  if (!isCourse(flags)) {
    for (const name of ['domain', 'timezone'] as const)
      if (flags[name] !== undefined)
        report(`--${name}`, `Only a course has a ${name}.`, 'Add --course, or leave it out.');
    return faults;
  }
  if (domain !== undefined && !isDomain(domain.trim().replace(/^@/, '')))
    report('--domain', `${quote(domain)} is not a domain.`, 'Write one such as example.edu.');
  if (roster !== undefined && /\p{Cc}|(^|\/)\.{0,2}\s*$/u.test(roster))
    report('--roster', `${quote(roster)} is not a file's name.`, 'Write one such as roster.csv.');
  if (flags.tpuServiceAccount !== undefined) {
    report(
      '--tpu-service-account',
      "A course grants nothing to a TPU's account: Colab and Kaggle act as the student.",
      'Leave it out.',
    );
  }
  if (locationsIn(flags).length > 1)
    report(
      '--location',
      'A course has one location.',
      'Give the region where most of the class works.',
    );
  if (flags.runsOn !== undefined)
    report(
      '--runs-on',
      'A course is set up the same way wherever its students work.',
      'Leave it out.',
    );
  if (flags.forceDestroy) {
    report(
      '--force-destroy',
      "A course's buckets can't have it.",
      'Leave it out. At teardown, use "tpu-bucket destroy --allow-data-loss BUCKET".',
    );
  }
  return faults;
}

/** The config's paths start at its folder, and a flag's at the working directory. */
function rosterPath(given: string | undefined, dir: string): string {
  if (given === undefined) return DEFAULT_ROSTER;
  if (isInside(dir, given)) return pathFrom(dir, given);
  const isHere = !isAbsolute(given) && existsSync(given) && !existsSync(resolve(dir, given));
  return isHere ? pathFrom(dir, given) : given;
}

/** Asks on the terminal for what the flags leave open, checking each answer as it is given. */
export async function askForRest(given: ConfigFlags, { prompts }: Terminal): Promise<ConfigFlags> {
  const isComplete = REQUIRED_FLAGS.every((name) => given[name] !== undefined);
  if (!prompts || (isComplete && !isCourse(given))) return given;
  // No answer could fix a flag.
  const faults = faultsIn({
    ...given,
    course: given.course ?? (given.domain ?? given.timezone) !== undefined,
  });
  if (faults.length > 0) throw new InputError(faults);

  const isForJobs =
    (given.tpuServiceAccount ?? given.runsOn) !== undefined || given.forceDestroy === true;
  const uses = ['Data and checkpoints for training jobs', 'A course, with a home for each student'];
  const course =
    isCourse(given) ||
    (given.domain ?? given.timezone) !== undefined ||
    (!isForJobs && (given.course ?? (await prompts.choose('What is it for?', uses)) === 1));
  const askWhere = async (): Promise<Runtime | undefined> =>
    RUNTIMES[
      await prompts.choose(
        'Where does the job run?',
        RUNTIMES.map(([, label]) => label),
      )
    ]?.[0];
  const runsOn = course ? undefined : (given.runsOn ?? (await askWhere()));
  let flags: ConfigFlags = { ...given, course, runsOn };
  const examples = examplesFor(flags);

  /** Without a `fallback` an answer is required; an empty one skips the question. */
  const ask = async (
    name: Exclude<keyof ConfigFlags, 'course' | 'forceDestroy' | 'runsOn' | 'bare'>,
    message: string,
    { example, fallback }: { example?: string; fallback?: string },
  ): Promise<void> => {
    if (flags[name] !== undefined) return;
    const isList = name === 'user' || name === 'tpuServiceAccount';
    const withAnswer = (typed = ''): ConfigFlags => {
      const text = typed.trim() || fallback;
      if (!text) return flags;
      return { ...flags, [name]: isList ? text.split(/[,;\s]+/).filter(Boolean) : text };
    };
    const answer = await prompts.ask({
      message,
      placeholder: fallback || (example && `such as ${example}`),
      defaultValue: fallback,
      validate(typed) {
        if (!typed?.trim() && fallback === undefined) return 'This one is needed.';
        const [fault] = faultsIn(withAnswer(typed));
        return fault && `${fault.message} ${fault.fix}`;
      },
    });
    flags = withAnswer(answer);
  };

  const askZone = (): Promise<void> =>
    ask('timezone', "The time zone of the course's deadlines", {
      fallback: Intl.DateTimeFormat().resolvedOptions().timeZone,
    });
  // Flags that are enough for a config still leave a course's deadlines in UTC.
  if (isComplete) return askZone().then(() => flags);

  await ask('project', "The Google Cloud project's ID", { example: examples.project });
  await ask(
    'bucket',
    course
      ? 'A name for the bucket, unique in the world'
      : 'A name for the buckets, unique in the world; -data and -checkpoints are added',
    { example: examples.bucket },
  );
  await ask(
    'location',
    course
      ? 'Its region'
      : isNotebook(runsOn)
        ? 'Their region or zone'
        : "Your TPU's zone; put commas between several",
    { fallback: examples.location },
  );
  await ask('user', course ? "The staff's Google accounts" : 'Your Google account', {
    example: examples.user[0],
    fallback: '',
  });
  if (course) {
    await ask('roster', 'The class list; it need not exist yet', { fallback: DEFAULT_ROSTER });
    await ask('domain', 'The domain to add to logins with no @; Enter for none', { fallback: '' });
    await askZone();
  } else if (runsOn === 'gke') {
    await ask('tpuServiceAccount', "The pod's identity, as gke:NAMESPACE/ACCOUNT", {
      fallback: gkeExample(flags),
    });
  } else if (runsOn === 'tpu-vm') {
    await ask(
      'tpuServiceAccount',
      "The job's service account, if it has one; Enter to create one",
      { fallback: '' },
    );
  }
  const folders = [
    'The config alone, which is all that "tpu-bucket deploy" needs',
    `Also a cdktf app to extend in TypeScript${course ? '' : ', and a GitHub workflow'}`,
  ];
  return {
    ...flags,
    bare: flags.bare ?? (await prompts.choose('What should the folder hold?', folders)) === 0,
  };
}
