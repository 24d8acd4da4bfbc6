import { join } from 'node:path';
import { App } from 'cdktf';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { COMMANDS } from '../../src/cli/commands.js';
import { synthesize } from '../../src/constructs/synthesize.js';
import { ConfigStack } from '../../src/index.js';
import { loadConfig } from '../../src/io/config/load.js';
import { ADA, refusal } from '../fix/support.js';
import { deploymentOf, faultsOf, oneBucket, terraformOf } from '../model/support.js';
import { OWNER } from '../standin/index.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import { CHECKOUT } from '../support/toolchains.js';

type Keys = Record<string, unknown>;

const FILE = 'tpu-bucket.yaml';
const CONFIG = `project: demo-project
projectNumber: 123456789012
labels: { team: vision, stage: "{env}" }
defaults:
  readers: [group:research@example.com]
  writers: [intern@example.com]
environments:
  dev:
  prod:
    project: demo-prod
    state: gs://demo-state/{env}
    labels: { team: serving }
    defaults: { protect: true, writers: [] }
buckets:
  - name: demo-{env}-data
    location: us-east5-b
    tpu: [tpu-vm, { who: "job@{project}.iam.gserviceaccount.com", env: prod }]
  - { name: demo-scratch, location: us-east5, env: dev }
`;
const DATA = { name: 'demo-{env}-data', location: 'us-east5' };
const two = (keys: Keys = {}, dev: Keys = {}, prod: Keys = {}): Keys =>
  oneBucket(DATA, { environments: { dev, prod }, ...keys });
const linesOf = (config: string, env?: string) =>
  faultsOf(config, FILE, env).map(({ line, message }) => [line, message]);

describe('an environment is the config that one would write for it alone', () => {
  const shared = { location: 'us-east5', readers: 'group:research@example.com' };
  test('dev', () => {
    const own = { ...shared, writers: 'intern@example.com' };
    expect(synthesize(deploymentOf(CONFIG, FILE, 'dev'))).toEqual(
      terraformOf({
        project: 'demo-project',
        projectNumber: 123456789012,
        state: 'tpu-bucket@dev.tfstate',
        labels: { team: 'vision', stage: 'dev' },
        buckets: [
          { ...own, name: 'demo-dev-data', tpu: 'tpu-vm' },
          { ...own, name: 'demo-scratch' },
        ],
      }),
    );
  });

  test("prod, without the other project's number", () => {
    expect(synthesize(deploymentOf(CONFIG, FILE, 'prod'))).toEqual(
      terraformOf({
        project: 'demo-prod',
        state: 'gs://demo-state/prod',
        labels: { team: 'serving', stage: 'prod' },
        buckets: {
          ...shared,
          name: 'demo-prod-data',
          protect: true,
          tpu: ['tpu-vm', 'job@demo-prod.iam.gserviceaccount.com'],
        },
      }),
    );
  });

  test.for<[top: Keys, prod: Keys, backend: Keys]>([
    [{ state: 'gs://demo-state' }, {}, { bucket: 'demo-state', prefix: 'tpu-bucket@prod' }],
    [{ state: 'a.tfstate' }, { backend: { s3: { key: '{env}' } } }, { key: 'prod' }],
    [{ backend: { s3: { key: 'a' } } }, { state: 'b.tfstate' }, { path: 'b.tfstate' }],
  ])('with the state of %j and %j', ([top, prod, backend]) => {
    expect(deploymentOf(two(top, {}, prod), FILE, 'prod').backend.settings).toEqual(backend);
  });

  it("with its own keys of the course, and no need of another's roster", ({ sandbox }) => {
    writeConfig(sandbox, {
      course: {
        bucket: 'cs101-{env}',
        location: 'us-east5',
        roster: '{env}.csv',
        ends: '2099-06-15',
      },
      environments: { fall: { course: { ends: '2099-12-20' } }, spring: {} },
    });
    sandbox.write('fall.csv', 'ann@example.edu\n');
    expect(loadConfig({ config: sandbox.path(FILE), env: 'fall' }).deployment.course).toMatchObject(
      {
        bucket: 'cs101-fall',
        ends: { day: '2099-12-20' },
        students: [{ email: 'ann@example.edu' }],
      },
    );
  });
});

describe('faults', () => {
  test('name the line where the value is written, and the environments unless all have it', () => {
    const config = `labels:
  Team: a
defaults:
  admins: nobody
environments:
  dev:
    project: demo-project
    defaults:
      softDeleteDays: 3
  prod:
    project: Demo Prod
    defaults:
      admins: [me@example.com]
      versioning: maybe
  test: {}
buckets:
  - name: "{project}-{env}"
    location: us-east5
    maxOldVersions: 3
`;
    expect(linesOf(config, 'dev')).toEqual([
      [2, 'The label key "Team" is not one that Google accepts.'],
      [4, '"nobody" is not an identity. This is in dev, test.'],
      [9, "Soft delete can't last 3 days."],
      [11, '"Demo Prod" is not a project ID.'],
      [14, '"versioning" can\'t be "maybe".'],
      [15, '"project" is missing.'],
      [19, '"maxOldVersions" has no effect without versioning. This is in dev, test.'],
    ]);
  });

  test.for<[env: string | undefined, message: string]>([
    [undefined, 'The config has environments, and none is chosen: dev, prod.'],
    ['prd', 'The config has no environment "prd".'],
    ['constructor', 'The config has no environment "constructor".'],
  ])('in the choice %s', ([env, message]) => {
    expect(linesOf(CONFIG, env)).toEqual([[7, message]]);
  });

  const gcs = (prefix: string): Keys => ({ backend: { gcs: { bucket: 'demo-state', prefix } } });
  const reader = (env: unknown): Keys => ({ buckets: { ...DATA, readers: { who: ADA, env } } });
  test.for<[string, Keys, string]>([
    ['an inherited state', two({ state: 'gs://demo-state/tpu' }), 'dev and prod have one state'],
    ['one file', two({}, { state: 'a.tfstate' }, { state: './b/../a.tfstate' }), 'have one state'],
    ["the other's default", two({}, {}, { state: 'tpu-bucket@dev.tfstate' }), 'have one state'],
    ['one prefix', two({}, { state: 'gs://demo-state/a' }, gcs('a/')), 'have one state'],
    ['one other backend', two({ backend: { s3: { key: 'a' } } }), 'have one state'],
    [
      "a state in the other's bucket",
      two({}, {}, { state: 'gs://demo-dev-data' }),
      'which dev manages',
    ],
    [
      'one bucket',
      two({ buckets: { name: 'demo-{region}', locations: ['us-east5', 'us-west4'] } }),
      'both have the bucket "demo-us-east5"',
    ],
    [
      'grants on one',
      two({ buckets: { name: 'shared', manage: 'grants' } }),
      'both have the bucket',
    ],
    [
      'one number for two projects',
      two({ project: 'demo-{env}', projectNumber: 111 }),
      'given for both demo-dev, in dev, and demo-prod, in prod',
    ],
    [
      "a bucket's number, as its project changes",
      two({ defaults: { projectNumber: 111 } }, {}, { project: 'demo-prod' }),
      'given for both',
    ],
    ['buckets of its own', two({}, { buckets: [] }), '"buckets" can\'t be set here'],
    ["a bucket's key", two({}, { protect: true }), '"protect" can\'t be set here'],
    ['no buckets', two({ buckets: undefined }), 'has no "buckets"'],
    [
      'half a course',
      two({}, { course: { bucket: 'cs101', roster: [] } }),
      '"location" is missing',
    ],
    ['a list', two({ environments: ['dev'] }), '"environments" can\'t be ["dev"]'],
    ['no entries', two({ environments: {} }), 'has 0 entries'],
    ['a path for a name', two({ environments: { dev: {}, '../x': {} } }), "can't be the name"],
    ['a word for its keys', two({ environments: { dev: 'yes' } }), '"dev" can\'t be "yes"'],
    ['a grant in an unknown one', two(reader('prd')), 'no environment "prd"'],
    ['a grant in a blank one', two(reader(null)), '"env" is empty'],
    ['a grant in none', two(reader([])), '"env" is empty'],
    ['a choice where there are none', oneBucket(), 'has no "environments"'],
  ])('for %s', ([, config, message]) => {
    expect(faultsOf(config, FILE, 'prod').map((fault) => fault.message)).toEqual([
      expect.stringContaining(message),
    ]);
  });

  test('for "env" in a config without environments', () => {
    expect(faultsOf(oneBucket({ env: 'dev', readers: { who: ADA, env: 'dev' } }))).toMatchObject([
      { message: '"env" needs a config with "environments".' },
    ]);
  });
});

describe('commands', () => {
  test('take --env wherever they take --config', () => {
    const having = (flag: string) => COMMANDS.filter(({ options }) => flag in options);
    expect(having('env')).toEqual(having('config'));
  });

  it("synth keeps each environment's output apart", async ({ sandbox }) => {
    sandbox.write(FILE, CONFIG);
    const { stdout } = expectExit(await sandbox.cli('synth', '--env', 'dev'), 0);
    expect(stdout).toContain('Next: tpu-bucket deploy --env dev');
    expect(sandbox.read('cdktf.out/stacks/tpu-bucket-dev/cdk.tf.json')).toContain('demo-dev-data');
    const flags = await sandbox.cli('deploy', '--env', 'dev', '--bucket', 'demo-other');
    expect(expectExit(flags, 2).stderr).toContain('--env and the bucket flags');
  });

  it("init keeps each environment's roster out of git", async ({ sandbox }) => {
    writeConfig(sandbox, {
      course: { bucket: 'cs101-{env}', location: 'us-east5', roster: '{env}.txt' },
      environments: { fall: {}, spring: { course: { roster: 'next.txt' } } },
    });
    expect(expectExit(await sandbox.cli('init'), 0).stdout).toContain(
      'npx tpu-bucket deploy --env fall',
    );
    expect(sandbox.read('.gitignore')).toContain('/fall.txt\n/next.txt\n');
  });

  it('diagnose --fix grants in the one environment', async ({ sandbox }) => {
    sandbox.write(FILE, CONFIG);
    const stdin = refusal(ADA, 'objects.get', 'demo-prod-data/a');
    const fix = (env: string) =>
      sandbox.cli('diagnose', '--fix', '--who', ADA, '--env', env, { stdin });
    expect((await fix('dev')).stdout).toContain('Run this again with --env prod');
    expect(sandbox.read(FILE)).toBe(CONFIG);

    expect(expectExit(await fix('prod'), 0).stdout).toContain('tpu-bucket deploy --env prod');
    expect(parse(sandbox.read(FILE)).buckets[0].readers).toEqual([{ who: ADA, env: 'prod' }]);
    const terraform = (text: string, env: string) =>
      JSON.stringify(synthesize(deploymentOf(text, FILE, env)));
    expect(terraform(sandbox.read(FILE), 'dev')).toBe(terraform(CONFIG, 'dev'));
    expect(terraform(sandbox.read(FILE), 'prod')).toContain(ADA);
  });

  it("adopt adds a bucket to the one environment, in that one's project", async ({
    sandbox,
    standIn,
  }) => {
    standIn.addProject({ id: 'demo-prod', number: '222222222222', owners: [OWNER] });
    standIn.addBucket('old-data', {}, 'demo-prod');
    standIn.addBucket('old-site', { website: { notFoundPage: '{name}.html' } }, 'demo-prod');
    const before = CONFIG.replace('defaults:\n', 'defaults:\n  expire: { tmp/: 7 }\n');
    sandbox.write(FILE, before);
    const adopt = (name: string, env: string) => sandbox.cli('adopt', name, '--env', env);
    expect(expectExit(await adopt('old-site', 'prod'), 1).stderr).toContain(
      'holds the text "{name}"',
    );

    expect(expectExit(await adopt('old-data', 'prod'), 0).stderr).toContain('under "defaults"');
    const after = sandbox.read(FILE);
    expect(deploymentOf(after, FILE, 'dev')).toEqual(deploymentOf(before, FILE, 'dev'));
    expect(deploymentOf(after, FILE, 'prod').buckets[1]).toMatchObject({
      name: 'old-data',
      project: { id: 'demo-prod' },
      storage: { expire: [] },
    });
    expect(expectExit(await adopt('old-data', 'dev'), 1).stderr).toContain(
      'in the environment prod',
    );
  });

  it("adopt --grants keeps one environment's grants out of a shared entry", async ({
    sandbox,
    standIn,
  }) => {
    standIn.addBucket('demo-prod-data');
    standIn.grant('demo-prod-data', 'roles/storage.admin', `user:${ADA}`);
    writeConfig(sandbox, two({ buckets: [{ ...DATA, manage: 'import' }] }));
    expectExit(await sandbox.cli('adopt', 'demo-prod-data', '--grants', '--env', 'prod'), 0);
    expect(parse(sandbox.read(FILE)).buckets[0].admins).toEqual([
      { who: `user:${ADA}`, env: 'prod' },
    ]);
  });
});

describe('ConfigStack', () => {
  afterEach(() => vi.unstubAllEnvs());

  it('takes its environment from the prop, or else the variable', ({ sandbox }) => {
    sandbox.write(FILE, CONFIG);
    const [app, config] = [new App({ outdir: sandbox.path('out') }), sandbox.path(FILE)];
    vi.stubEnv('TPU_BUCKET_ENV', '');
    expect(() => new ConfigStack(app, 'none', { config })).toThrow('TPU_BUCKET_ENV');
    vi.stubEnv('TPU_BUCKET_ENV', 'dev');
    new ConfigStack(app, 'tpu', { config });
    new ConfigStack(app, 'live', { config, env: 'prod' });
    app.synth();
    expect(sandbox.read('out/stacks/tpu-dev/cdk.tf.json')).toContain(
      '"../../../tpu-bucket@dev.tfstate"',
    );
    expect(sandbox.read('out/stacks/live/cdk.tf.json')).toContain('demo-prod-data');
  });

  it('runs under --app for the environment that --env names, and no other', async ({ sandbox }) => {
    sandbox.write(FILE, CONFIG);
    sandbox.write(
      'app.cjs',
      `const app = new (require(${JSON.stringify(join(CHECKOUT, 'node_modules/cdktf'))}).App)();
       new (require(${JSON.stringify(CHECKOUT)}).ConfigStack)(app, 'tpu', { env: process.argv[2] });
       app.synth();`,
    );
    const explain = (app: string) => sandbox.cli('explain', '--app', app, '--env', 'dev');
    const [free, fixed] = await Promise.all([
      explain('node app.cjs'),
      explain('node app.cjs prod'),
    ]);
    expect(expectExit(free, 0).stdout).toContain('demo-dev-data');
    expect(expectExit(fixed, 2).stderr).toContain('is the environment prod, not "dev"');
  });
});
