import { type Account, resolveAccounts } from './access/accounts.js';
import { isEmail, isServiceAccountAddress } from './access/email.js';
import { type Allowance, resolveAllowances, resolveCopies } from './allowances.js';
import { type Backend, resolveBackend } from './backend.js';
import { type Bucket, withLogWriters } from './bucket/bucket.js';
import { resolveEntries } from './bucket/entries.js';
import { checkNoEmptyLabel, NO_DEFAULTS, resolveDefaults } from './bucket/project-defaults.js';
import { groupBy, sortedBy } from './collections.js';
import type { Course, Enrolment } from './course/course.js';
import { resolveCourse } from './course/resolve-course.js';
import type { Environment } from './environment.js';
import type { Checked, ConfigInput, Waiver } from './input.js';
import type { Place } from './place.js';
import { type Path, quote } from './problem.js';
import { versionConstraint } from './provider-version.js';

/** For an app or a plan that names none. Our calls need one only to bill, or to make a state's bucket. */
export const NO_PROJECT = '-';

/** Everything that one config describes. */
export interface Deployment {
  readonly project: string;
  readonly backend: Backend;
  readonly impersonate?: string;
  /** Where the config asks for other versions than `SUPPORTED_PROVIDERS`. */
  readonly providerVersion?: string;
  /** Sorted by name, the course's included. */
  readonly buckets: readonly Bucket[];
  readonly course?: Course;
  /** The service accounts to create, sorted by ID. */
  readonly accounts?: readonly Account[];
  /** The entries of `serviceAccounts` that no bucket grants. */
  readonly ungranted?: readonly string[];
  readonly allow?: readonly Allowance[];
  readonly copied?: readonly (readonly [from: string, to: string])[];
  /** The waivers at the top of the config. Each bucket has them too. */
  readonly waivers: readonly Waiver[];
}

export interface DeploymentSource {
  /** Names its default state. */
  readonly name: string;
  readonly environment?: Environment;
  readonly enrolment?: Enrolment;
}

export function resolveDeployment(
  input: Checked<ConfigInput>,
  source: DeploymentSource,
  place: Place,
): Deployment {
  const defaults = resolveDefaults(
    input,
    { ...NO_DEFAULTS, environment: source.environment },
    place,
  );
  checkNoEmptyLabel(input.labels, place.at('labels'));
  const listed = resolveEntries(input, defaults, place);
  const enrolment = source.enrolment ?? { files: [], students: [], teamRows: [] };
  const course =
    input.course && resolveCourse(input.course, enrolment, defaults, place.at('course'));
  const buckets = [...withLogWriters(listed), ...(course?.buckets ?? [])];
  const backend = resolveBackend(input, source.name, place);

  for (const [name, [, ...repeats]] of groupBy(buckets, (bucket) => bucket.name)) {
    for (const bucket of name === '' ? [] : repeats) {
      place
        .at(...namePath(bucket))
        .report(
          `The bucket ${quote(name)} is listed twice.`,
          'Merge the two entries, or rename one.',
        );
    }
  }
  if (
    backend.type === 'gcs' &&
    buckets.some(({ name, manage }) => name === backend.settings.bucket && manage !== 'grants')
  ) {
    place
      .at(input.state === undefined ? 'backend' : 'state')
      .report(
        `The state can't be kept in ${quote(backend.settings.bucket)}, which this config manages: deleting the bucket would delete the state.`,
        'Use a bucket made elsewhere.',
      );
  }
  if (!('buckets' in input) && !('course' in input) && place.faults.length === 0) {
    place.report(
      'The config has no "buckets" and no "course".',
      'Add one. To remove every bucket, write "buckets: []".',
    );
  }
  const project = defaults.project.id ?? '';
  return {
    project,
    backend,
    impersonate: place.at('impersonate').read(input.impersonate, serviceAccountAddress),
    providerVersion: place.at('providerVersion').read(input.providerVersion, versionConstraint),
    buckets: sortedBy(buckets, ({ name }) => name),
    course,
    ...(input.serviceAccounts !== undefined &&
      resolveAccounts(input.serviceAccounts, project, buckets, place.at('serviceAccounts'))),
    ...(input.allow && {
      allow: resolveAllowances(input.allow, defaults.timezone, place.at('allow')),
    }),
    ...(input.copied && { copied: resolveCopies(input.copied, place.at('copied')) }),
    waivers: defaults.waivers,
  };
}

export function namePath({ path, course }: Bucket): Path {
  return course === undefined ? [...path, 'name'] : ['course', 'bucket'];
}

function serviceAccountAddress(text: string, place: Place): string | undefined {
  const address = text.toLowerCase().replace(/^serviceaccount:/, '');
  if (isEmail(address) && isServiceAccountAddress(address)) return address;
  return place.report(
    `${quote(text)} is not a service account.`,
    'Write NAME@PROJECT.iam.gserviceaccount.com.',
  );
}
