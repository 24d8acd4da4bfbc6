import { unique } from '../../model/collections.js';
import type { Purpose } from '../../model/input.js';
import { bareName } from '../../model/names.js';
import { REGION } from '../../model/placeholders.js';
import { CONFIG_VERSION } from '../../model/schema.js';
import { inlineYaml } from './edit/render.js';
import type { BucketFlags } from './flags.js';

/** Where a job runs. */
export type Runtime = 'tpu-vm' | 'gke' | 'vertex' | 'colab' | 'kaggle';

export function gkeExample(flags: StarterFlags): string {
  return `gke:default/trainer${locationsIn(flags).length > 1 ? `-${REGION}` : ''}`;
}

/** There a job acts as the person signed in. */
export function isNotebook(runtime: Runtime | undefined): boolean {
  return runtime === 'colab' || runtime === 'kaggle';
}

export interface StarterFlags extends BucketFlags {
  /** One zone or region, or several with commas between them. */
  readonly location?: string;
  /** Makes it a bucket for data and one for checkpoints, whose names start with `bucket`. */
  readonly runsOn?: Runtime;
  readonly state?: string;
  /** The state's bucket is named after the course's, and is an example if that is. */
  readonly isStateDerived?: boolean;
  /** Makes it a course. Relative to the config. */
  readonly roster?: string;
  readonly domain?: string;
  readonly timezone?: string;
  /** The project, bucket, location and users are made up, and get a mark that says so. */
  readonly isExample?: boolean;
}

export const EXAMPLE_MARK = 'EXAMPLE';

/** A commented config that says what the flags say. */
export function starterConfig(flags: StarterFlags): string {
  const forJobs = flags.runsOn === undefined ? bucketBlock : jobBlock;
  const block = flags.roster === undefined ? forJobs(flags) : courseBlock(flags);
  return `${configHeader(flags.project, flags)}\n${block}`;
}

/** The lines that every config we write starts with. */
export function configHeader(project: string | undefined, flags: StarterFlags = {}): string {
  const state =
    flags.state === undefined
      ? `# The state is a file beside this one. To share it with others or with CI, name a bucket,
# which "tpu-bucket deploy" offers to create if it is missing:
# state: gs://STATE-BUCKET/tpu-bucket`
      : `# Where Terraform keeps its state. If a bucket named here is missing, "tpu-bucket deploy" offers to
# create it. Choose it before you first deploy.
state: ${inlineYaml(flags.state)}${flags.isStateDerived ? mark(flags, 'a second bucket name of your own') : ''}`;
  return `version: ${CONFIG_VERSION}
project: ${inlineYaml(project)}${mark(flags, "your project's ID")}

${state}
`;
}

export function locationsIn({ location = '' }: StarterFlags): string[] {
  return unique(location.split(',').map((one) => one.trim()));
}

/** With several locations, each name ends in its region. */
function regionSuffix(flags: StarterFlags): string {
  return locationsIn(flags).length > 1 && !flags.bucket?.includes(REGION) ? `-${REGION}` : '';
}

function locationLine(flags: StarterFlags): string {
  const all = locationsIn(flags);
  return all.length > 1
    ? `locations: ${inlineYaml(all)}`
    : `location: ${inlineYaml(all[0])}${mark(flags, 'your zone')}`;
}

function accountLines(id: string | undefined): string[] {
  if (id === undefined) return [];
  return [
    id.includes(REGION)
      ? '# An account for each region, so that a job in the wrong region gets a 403 and not a bill.'
      : '# An account for the job alone.',
    '# Creating an account takes Owner, or roles/iam.serviceAccountAdmin.',
    `serviceAccounts: ${inlineYaml([id])}`,
    '',
  ];
}

function bucketBlock(flags: StarterFlags): string {
  const { bucket = '', tpuServiceAccount: given } = flags;
  const suffix = regionSuffix(flags);
  const made = locationsIn(flags).length > 1 && !given ? accountIdFor(flags) : undefined;
  return `${[...accountLines(made), 'buckets:'].join('\n')}
  - name: ${inlineYaml(suffix ? bareName(bucket) + suffix : flags.bucket)}${mark(flags, 'a name that no other bucket in the world has')}
    # Your TPU's zone. The bucket goes in its region, where reads are free.
    ${locationLine(flags)}
    # What your jobs run as: tpu-vm, a service account's address, or gke:NAMESPACE/ACCOUNT.
    tpu: ${inlineYaml(given ?? (made ? [`sa:${made}`] : []))}
    # Full control. A Colab or Kaggle notebook acts as the person signed in.
    admins: ${inlineYaml(flags.user ?? [])}${mark(flags, 'your Google account')}
${flags.forceDestroy ? '    # Terraform may delete the bucket with its objects.\n    forceDestroy: true\n' : ''}    # writers: [colleague@example.com]
    # readers: [group:lab@example.com]
    # expire: { tmp/: 7 }   # prefix: days
    # softDeleteDays: 0     # stops paying for overwritten checkpoints, and removes the undo
`;
}

function jobBlock(flags: StarterFlags): string {
  const { runsOn, tpuServiceAccount: given, user = [] } = flags;
  const stem = bareName(flags.bucket ?? '');
  const made = runsOn === 'tpu-vm' && given === undefined ? accountIdFor(flags) : undefined;
  const usual = {
    'tpu-vm': [`sa:${made}`],
    gke: [gkeExample(flags)],
    vertex: ['vertex'],
    colab: [],
    kaggle: [],
  };
  const job = given ?? usual[runsOn ?? 'colab'];
  const entry = (purpose: Purpose, level: string, remark: string): string[] => [
    `  - name: ${inlineYaml(`${stem}-${purpose}${regionSuffix(flags)}`)}${mark(flags, 'a name that no other bucket in the world has')}`,
    `    purpose: ${purpose} # ${remark}`,
    ...(job.length > 0 ? [`    ${level}: ${inlineYaml(job)}`] : []),
  ];
  return [
    ...accountLines(made),
    'defaults:',
    isNotebook(runsOn)
      ? "  # You can't choose where a notebook runs, and reads from another region are billed."
      : "  # Your TPU's zone. The buckets go in its region, where reads are free.",
    `  ${locationLine(flags)}`,
    '  # Full control. A Colab or Kaggle notebook acts as the person signed in.',
    `  admins: ${inlineYaml(user)}${mark(flags, 'your Google account')}`,
    ...(runsOn === 'gke'
      ? ['  # gkeProfiles: true   # lets GKE 1.35.1 and later tune the mounts']
      : []),
    ...(flags.forceDestroy
      ? ['  # Terraform may delete the buckets with their objects.', '  forceDestroy: true']
      : []),
    '',
    'buckets:',
    ...entry('data', 'readers', 'hierarchical, and a delete can be undone for 7 days'),
    ...entry('checkpoints', 'writers', 'hierarchical, and no undo, so overwrites cost nothing'),
    '',
  ].join('\n');
}

const LONGEST_ACCOUNT_ID = 30;

/** After the buckets, so that two configs in one project don't ask for the same account. */
function accountIdFor(flags: StarterFlags): string {
  const locations = locationsIn(flags);
  const regions = locations.map((location) => location.split('-', 2).join('-'));
  const endings = locations.length > 1 ? regions : ['trainer'];
  const room = LONGEST_ACCOUNT_ID - 1 - Math.max(...endings.map(({ length }) => length));
  const words = bareName(flags.bucket ?? '')
    .replace(REGION, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^[^a-z]+/, '');
  return `${words.slice(0, room).replace(/-$/, '') || 'tpu'}-${locations.length > 1 ? REGION : 'trainer'}`;
}

function courseBlock(flags: StarterFlags): string {
  return `# The time zone of "ends", and of the deadlines that "tpu-bucket collect" is given. The default is UTC.
${flags.timezone === undefined ? '# timezone: America/Chicago' : `timezone: ${inlineYaml(flags.timezone)}`}

course:
  bucket: ${inlineYaml(flags.bucket)}${mark(flags, 'a name that no other bucket in the world has')}
  # A region, or the zone of the class's TPUs. Reads from anywhere else are billed.
  location: ${inlineYaml(flags.location)}${mark(flags, 'your region')}
  # The class list, as your course system exports it. Keep it out of git.
  roster: ${inlineYaml(flags.roster)}
  # Completes the roster's bare logins.
  ${flags.domain === undefined ? '# domain: example.edu' : `domain: ${inlineYaml(flags.domain)}`}
  # They write the shared area, and can read and change every home.
  staff: ${inlineYaml(flags.user ?? [])}${mark(flags, 'your Google account')}
  # ends: 2027-06-15                # after this day, students read but no longer write
  # exclude: [ta@example.edu]       # on the roster, but gets nothing
  # add: [auditor@example.com]      # on no roster, but a student
  # teamRoster: groups.csv          # teams from another export
  # accounts: accounts.csv          # a form's export, if campus addresses aren't Google accounts
  # people:                         # exceptions, which outlast a new export
  #   po4@example.edu: { account: pat@example.com }
  # group: cs101@example.edu        # class-wide access goes to this group, for a very large class
  # layout: buckets                 # a bucket for each student and team; choose before you deploy
  # softDeleteDays: 0               # stops paying for overwritten checkpoints, and removes the undo
`;
}

function mark({ isExample }: StarterFlags, what: string): string {
  return isExample ? ` # ${EXAMPLE_MARK}: put in ${what}` : '';
}
