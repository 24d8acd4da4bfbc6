// A config in the soak's own terms: how to edit it at random, write it, and tell what it should grant.
// It shares no code with the product, or the comparison could not fail.

export interface Random {
  /** From 0 to `bound` - 1. */
  below(bound: number): number;
  pick<T>(items: readonly T[]): T;
}

const LEVELS = {
  admins: ['admin'],
  writers: ['objectUser', 'bucketViewer'],
  readers: ['objectViewer', 'bucketViewer'],
};
type Level = keyof typeof LEVELS;
type Holders = Record<string, Level>;

const PEOPLE = ['ann@example.com', 'bo@example.com', 'cy@example.com'];
const STUDENTS = ['s1@example.edu', 's2@example.edu', 's3@example.edu', 's4@example.edu'];

export const SOURCES = ['config', 'environments', 'app'] as const;

const IAM_MODES = ['additive', 'authoritative', 'exclusive'] as const;

export interface World {
  /** With `environments` the edits are to dev, and with `app` code adds a grant to the config. */
  source: (typeof SOURCES)[number];
  state: string;
  iam: (typeof IAM_MODES)[number];
  /** On our bucket, on someone else's, and on one that comes and goes and never holds objects. */
  holders: Record<'data' | 'theirs' | 'scratch', Holders>;
  scratchLocation?: string;
  /** Of `data`, with the one who writes there. */
  folders: Record<string, string>;
  students: string[];
  /** The number of the one service account, which reads `data`. An even number stands for none. */
  account: number;
  /** How many checkpoint buckets have been retired, each with `copied`. */
  retired: number;
}

export function newWorld(random: Random): World {
  return {
    source: random.pick(SOURCES),
    account: random.below(2),
    state: random.pick(['tpu-bucket.tfstate', 'gs://demo-state/tpu']),
    iam: random.pick(IAM_MODES),
    retired: 0,
    holders: { data: { [random.pick(PEOPLE)]: 'admins' }, theirs: {}, scratch: {} },
    folders: {},
    students: STUDENTS.slice(0, 2),
  };
}

function toggle<T>(record: Record<string, T>, key: string, value: T): void {
  if (!(key in record)) record[key] = value;
  else Reflect.deleteProperty(record, key);
}

const grantOrRevoke = (bucket: keyof World['holders']) => (world: World, random: Random) =>
  toggle(world.holders[bucket], random.pick(PEOPLE), random.pick(Object.keys(LEVELS) as Level[]));

export const EDITS: Record<string, (world: World, random: Random) => void> = {
  grant: grantOrRevoke('data'),
  'grant on theirs': grantOrRevoke('theirs'),
  'iam mode': (world, random) =>
    (world.iam = random.pick(IAM_MODES.filter((one) => one !== world.iam))),
  folder: (world, random) => toggle(world.folders, random.pick(['a/', 'b/']), random.pick(PEOPLE)),
  'scratch bucket'(world, random) {
    const others = [undefined, 'us-central1', 'us-east5'].filter(
      (one) => one !== world.scratchLocation,
    );
    world.scratchLocation = random.pick(others);
    world.holders.scratch = { [random.pick(PEOPLE)]: 'admins' };
  },
  student(world, random) {
    const [always, ...others] = STUDENTS;
    const changed = random.pick(others);
    world.students = STUDENTS.filter(
      (one) => one === always || world.students.includes(one) !== (one === changed),
    );
  },
  'service account': (world, random) => (world.account += 1 + random.below(2)),
  'retire a bucket': (world) => world.retired++,
  'state move': (world) => (world.state = 'gs://demo-state/tpu'),
};

/** What a colleague changes in their own checkout. */
export const COLLEAGUES_EDITS = ['grant', 'grant on theirs', 'iam mode', 'folder', 'student'];

export const accountsOf = ({ account }: World): string[] =>
  account % 2 === 1 ? [`trainer-${account}`] : [];
export const retiredOf = ({ retired }: World): string[] =>
  Array.from({ length: retired }, (_, i) => `ckpt-${i}`);
const memberOf = (id: string) => `serviceAccount:${id}@demo-project.iam.gserviceaccount.com`;

export const APP = `
const app = new (require('cdktf').App)();
const stack = new (require('tpu-bucket').ConfigStack)(app, 'tpu-bucket');
stack.bucket('data').grantRead('coded@example.com');
app.synth();`;

export const flagsOf = ({ source }: World): string[] =>
  ({ config: [], environments: ['--env', 'dev'], app: ['--app', 'node app.cjs'] })[source];

export function configOf(world: World): object {
  const { state, iam, holders, scratchLocation, folders } = world;
  const grants = (bucket: keyof World['holders']) =>
    Object.fromEntries(
      Object.keys(LEVELS).map((level) => [
        level,
        PEOPLE.filter((who) => holders[bucket][who] === level),
      ]),
    );
  const location = 'us-central1';
  const own = {
    state,
    serviceAccounts: accountsOf(world),
    copied: Object.fromEntries(retiredOf(world).map((name) => [name, 'theirs'])),
    course: { bucket: 'class', location, roster: 'roster.csv' },
  };
  const buckets = [
    {
      name: 'data',
      location,
      iam,
      ...grants('data'),
      roles: { objectViewer: accountsOf(world).map((id) => `sa:${id}`) },
      folders: Object.entries(folders).map(([path, writers]) => ({ path, writers })),
    },
    { name: `ckpt-${world.retired}`, location },
    { name: 'theirs', manage: 'grants', ...grants('theirs') },
    ...(scratchLocation
      ? [{ name: 'scratch', location: scratchLocation, forceDestroy: true, ...grants('scratch') }]
      : []),
  ];
  if (world.source !== 'environments') return { project: 'demo-project', ...own, buckets };
  // Prod is deployed once. It grants to dev's first account, which must therefore outlive dev's use of it.
  const prod = { name: 'prod', location, roles: { objectViewer: 'sa:trainer-1' }, env: 'prod' };
  return {
    project: 'demo-project',
    environments: { dev: own, prod: {} },
    buckets: [...buckets.map((bucket) => ({ ...bucket, env: 'dev' })), prod],
  };
}

/** Each as "SCOPE ROLE MEMBER". */
export function grantsOf(world: World): string[] {
  const { source, holders, scratchLocation, folders, students } = world;
  const inFolder = (bucket: string, folder: string, role: string, who: string) => [
    `${bucket}/${folder} ${role} ${who}`,
    `${bucket}/ bucketViewer ${who}`,
  ];
  return [
    ...accountsOf(world).map((id) => `data/ objectViewer ${memberOf(id)}`),
    ...(source === 'environments' ? [`prod/ objectViewer ${memberOf('trainer-1')}`] : []),
    ...(source === 'app' ? LEVELS.readers.map((role) => `data/ ${role} coded@example.com`) : []),
    ...Object.entries(holders)
      .filter(([bucket]) => bucket !== 'scratch' || scratchLocation)
      .flatMap(([bucket, held]) =>
        Object.entries(held).flatMap(([who, level]) =>
          LEVELS[level].map((role) => `${bucket}/ ${role} ${who}`),
        ),
      ),
    ...Object.entries(folders).flatMap(([path, who]) => inFolder('data', path, 'objectUser', who)),
    ...students.flatMap((who) => [
      ...inFolder('class', 'shared/', 'objectViewer', who),
      ...inFolder('class', `students/${who}/`, 'objectUser', who),
    ]),
  ];
}
