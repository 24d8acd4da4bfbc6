import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../src/io/config/load.js';
import { it } from '../support/fixtures.js';
import { CLI, type Sandbox } from '../support/sandbox.js';

const FLAGS = ['--project', 'demo-project', '--bucket', 'demo-data', '--location', 'us-east5-b'];
const WORKFLOW = '.github/workflows/tpu-bucket-plan.yml';

const snapshot = (sandbox: Sandbox): Record<string, string> =>
  Object.fromEntries(
    readdirSync(sandbox.dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => `${parentPath}/${name}`)
      .map((path) => [path, readFileSync(path, 'latin1')]),
  );

it('writes a usable folder with marked examples when given nothing', async ({ sandbox }) => {
  const { code, stdout, stderr } = await sandbox.cli('init', 'my infra');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Next:\n {2}cd 'my infra'\n.*EXAMPLE.*\n {2}npm install\n/);
  expect(stderr).toMatch(/shared state.*Workload Identity Federation/);
  expect(sandbox.read('my infra/tpu-bucket.yaml').match(/# EXAMPLE/g)).toHaveLength(4);
  expect(await sandbox.cli('synth', '--strict', { cwd: 'my infra' })).toMatchObject({ code: 0 });
  const { steps } = parse(sandbox.read(`my infra/${WORKFLOW}`)).jobs.plan;
  expect(steps).toContainEqual({ run: 'npx tpu-bucket synth --strict' });

  const { dependencies } = JSON.parse(sandbox.read('my infra/package.json'));
  const copy = `my infra/${/^file:([^/]+\.tgz)$/.exec(dependencies['tpu-bucket'])![1]}`;
  expect(await sandbox.run('tar', ['xzf', copy])).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse(sandbox.read('package/package.json')).scripts).toBeUndefined();
  expect(statSync(sandbox.path('package/dist/cli/main.js')).mode & 0o100).toBeTruthy();
  expect(sandbox.exists('package/web/index.html')).toBe(true);
  await sandbox.cli('init', 'again');
  const again = readFileSync(sandbox.path(copy.replace('my infra', 'again')));
  expect(again.equals(readFileSync(sandbox.path(copy)))).toBe(true);
});

it('saves flags, accepts them again, and refuses different ones', async ({ sandbox }) => {
  const flags = [...FLAGS, '--user', "o'hara@example.com", '--state', 'gs://demo-state/a #b'];
  expect(await sandbox.cli('init', ...flags)).toMatchObject({ code: 0 });
  expect(parse(sandbox.read('tpu-bucket.yaml'))).toMatchObject({
    project: 'demo-project',
    state: 'gs://demo-state/a #b',
    buckets: [{ name: 'demo-data', location: 'us-east5-b', admins: ["o'hara@example.com"] }],
  });
  expect(sandbox.read('tpu-bucket.yaml')).not.toContain('EXAMPLE');
  const before = snapshot(sandbox);

  for (const again of [flags, []]) {
    const { code, stdout, stderr } = await sandbox.cli('init', ...again);
    expect(code).toBe(0);
    expect(stdout).not.toContain('Wrote');
    expect(stderr).not.toContain('needs');
  }
  for (const other of [FLAGS, [...flags, '--course'], ['--course']]) {
    const { code, stderr } = await sandbox.cli('init', ...other);
    expect([code, stderr]).toEqual([2, expect.stringContaining('flags differ')]);
  }
  expect(snapshot(sandbox)).toEqual(before);
});

it.for([[[]], [['--runs-on', 'tpu-vm']], [['--runs-on', 'gke']]])(
  'gives each region its own buckets and identity, with %j',
  async ([more], { sandbox }) => {
    const flags = ['init', '--bare', ...FLAGS, '--location', 'northamerica-northeast1-a', ...more!];
    expect(await sandbox.cli(...flags)).toMatchObject({ code: 0, stderr: '' });
    expect(await sandbox.cli(...flags)).toMatchObject({ code: 0 });
    const { buckets } = loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment;
    expect(buckets).toHaveLength(more!.length > 0 ? 4 : 2);
    for (const { name, location, grants } of buckets)
      for (const text of [name, ...grants.map(({ member }) => member)])
        expect(text).toContain(location!.toLowerCase());
  },
);

it('with --bare, writes no app, workflow or tools', async ({ sandbox }) => {
  await sandbox.cli('init', '--bare', ...FLAGS, '--package', '^1.0.0');
  expect(readdirSync(sandbox.dir).sort()).toEqual([
    '.gitignore',
    'package.json',
    'tpu-bucket.yaml',
  ]);
  expect(sandbox.read('package.json')).not.toMatch(/cdktf-cli|tsx|typescript|tsc/);
});

it('with --bare, asks for an install only if the command would be missing', async ({ sandbox }) => {
  mkdirSync(sandbox.path('bin'));
  symlinkSync(process.execPath, sandbox.path('bin/tpu-bucket'));
  const nextSteps = async (flags: string[], PATH: string, npm_command?: string) => {
    const env = { PATH: sandbox.path(PATH), npm_command };
    const { stdout } = await sandbox.cli('init', ...FLAGS, ...flags, { env });
    return stdout.match(/^ {2}.*(install|deploy)$/gm)!.map((step) => step.trim());
  };
  const withInstall = ['npm install', 'npx tpu-bucket deploy'];
  expect(await nextSteps(['--bare'], 'bin')).toEqual(['tpu-bucket deploy']);
  expect(await nextSteps(['--bare'], 'nowhere')).toEqual(withInstall);
  expect(await nextSteps(['--bare'], 'bin', 'exec')).toEqual(withInstall);
  expect(await nextSteps([], 'bin')).toEqual(withInstall);
});

it('keeps existing files, and says which lines they need', async ({ sandbox }) => {
  sandbox.write('.gitignore', '/node_modules\r\n*.tfstate\r\n');
  sandbox.write('package.json', '{ "devDependencies": { "cdktf": "0.21.0" } }');
  sandbox.write('cdktf.json', '{ "app": "node theirs.js" }');
  symlinkSync('nowhere.json', sandbox.path('tsconfig.json'));
  const before = snapshot(sandbox);

  const { code, stdout, stderr } = await sandbox.cli('init', ...FLAGS);
  expect(code).toBe(0);
  expect(snapshot(sandbox)).toMatchObject(before);
  expect(sandbox.exists('nowhere.json')).toBe(false);
  expect(stdout.match(/^Kept/gm)).toHaveLength(4);
  expect(stderr).toMatch(/\.gitignore needs these lines:\n +\*\.tfstate\.\*\n +cdktf\.out\//);
  expect(stderr).toContain('"tpu-bucket": "file:tpu-bucket-');
  expect(stderr).toContain('cdktf.json runs another app');
  expect(stderr).not.toMatch(/node_modules|"cdktf":/);
});

it('sets up a course before its roster exists, and keeps the roster out of git', async ({
  sandbox,
}) => {
  const roster = '#class [1]: *.csv';
  const flags = ['init', 'cs', ...FLAGS, '--roster', roster, '--domain', 'example.edu'];
  const { code, stdout } = await sandbox.cli(...flags);
  expect(code).toBe(0);
  expect(stdout).toContain(`Save your class list as ${roster}`);
  expect(sandbox.exists('cs/.github')).toBe(false);
  expect(await sandbox.cli(...flags)).toMatchObject({ code: 0 });
  expect(await sandbox.cli(...flags, '--user', 'ta@example.edu')).toMatchObject({ code: 2 });

  sandbox.write(`cs/${roster}`, 'Login\nann\n');
  const handout = await sandbox.cli('handout', '--json', { cwd: 'cs' });
  expect(JSON.parse(handout.stdout).people).toMatchObject([{ member: 'user:ann@example.edu' }]);
  expect(sandbox.read('cs/package.json')).not.toContain('cdktf-cli');
  for (const name of ['Grades-CS101.csv', 'old/MARKS.XLSX', 'groups.xlsx'])
    sandbox.write(`cs/${name}`, '');
  for (const name of ['handout.csv', 'tpu-bucket.tfstate', 'a.tfstate.backup', '.tpu-bucket/x'])
    sandbox.write(`cs/${name}`, '');
  await sandbox.run('git', ['init', '-q'], { cwd: 'cs' });
  const untracked = await sandbox.run(
    'git',
    ['ls-files', '-o', '--exclude-per-directory=.gitignore'],
    { cwd: 'cs' },
  );
  expect(untracked.stdout.trim().split('\n')).toEqual([
    '.gitignore',
    'cdktf.json',
    'package.json',
    'stacks/main.ts',
    expect.stringMatching(/^tpu-bucket-.*\.tgz$/),
    'tpu-bucket.yaml',
    'tsconfig.json',
  ]);
});

const LONG = 'a'.repeat(60);

it.for<[string[], RegExp]>([
  [['--bucket', 'gs://cs101/'], /^gs:\/\/cs101-state\/tpu-bucket$/],
  [['--bucket', 'cs.example.edu'], /^gs:\/\/cs-example-edu-state\/tpu-bucket$/],
  [['--bucket', LONG], /^gs:\/\/a{48}-[0-9a-f]{8}-state\/tpu-bucket$/],
  [['--bucket', 'cs101', '--state', 'cs.tfstate'], /^cs\.tfstate$/],
])('gives a course a state for %j', async ([flags, state], { sandbox }) => {
  sandbox.write('roster.csv', 'ann@example.edu\n');
  const place = ['--project', 'demo-project', '--location', 'us-east5'];
  const { code, stderr } = await sandbox.cli('init', '--course', ...place, ...flags);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('Fix this')]);
  expect(parse(sandbox.read('tpu-bucket.yaml')).state).toMatch(state);
  expect(sandbox.read('tpu-bucket.yaml')).toContain('offers to');
});

it('ignores every roster that a config lists', async ({ sandbox }) => {
  const course = { bucket: 'cs101', roster: ['one.txt', 'two.txt'], teamRoster: 'teams.txt' };
  sandbox.write('tpu-bucket.yaml', JSON.stringify({ project: 'demo-project', course }));
  expect((await sandbox.cli('init')).stdout.match(/Save your class list/g)).toHaveLength(3);
  expect(sandbox.read('.gitignore')).toContain('\n/one.txt\n/two.txt\n/teams.txt\n');
});

it("marks an example course's state as an example", async ({ sandbox }) => {
  await sandbox.cli('init', '--course');
  expect(sandbox.read('tpu-bucket.yaml')).toMatch(/^state: gs:.*-state\/tpu-bucket # EXAMPLE/m);
});

it('accepts the same flags on a course that has no state line', async ({ sandbox }) => {
  const flags = ['init', '--course', ...FLAGS];
  await sandbox.cli(...flags);
  const stateless = sandbox.read('tpu-bucket.yaml').replace(/^state: .*/m, '');
  sandbox.write('tpu-bucket.yaml', stateless);
  expect(await sandbox.cli(...flags)).toMatchObject({ code: 0 });
  sandbox.write('roster.csv', 'ann@example.edu\n');
  expect(await sandbox.cli(...flags)).toMatchObject({ code: 0 });
  expect(await sandbox.cli(...flags, '--state', 'gs://demo-state')).toMatchObject({ code: 2 });
  expect(sandbox.read('tpu-bucket.yaml')).toBe(stateless);
});

it('finds a roster from the working directory, and reports its faults', async ({ sandbox }) => {
  sandbox.write('export.csv', 'Login\nann\n');
  const { code, stderr } = await sandbox.cli('init', 'cs', ...FLAGS, '--roster', 'export.csv');
  expect(code).toBe(0);
  expect(parse(sandbox.read('cs/tpu-bucket.yaml')).course.roster).toBe('../export.csv');
  expect(stderr).toMatch(/Fix this before you deploy: .*export\.csv[^]*domain/);
  expect(stderr).toContain('outside the folder');
});

it('points the workflow at a folder inside a repository', async ({ sandbox }) => {
  mkdirSync(sandbox.path('.git'));
  const { stderr } = await sandbox.cli('init', 'infra/buckets');
  expect(parse(sandbox.read(`infra/buckets/${WORKFLOW}`)).jobs.plan.defaults.run).toEqual({
    'working-directory': 'infra/buckets',
  });
  const { on } = parse(sandbox.read(`infra/buckets/${WORKFLOW}`));
  for (const { paths } of [on.pull_request, on.push])
    expect(paths).toEqual(expect.arrayContaining(['infra/buckets/tpu-bucket.yaml', WORKFLOW]));
  expect(stderr).toContain(`move it to ${sandbox.path(WORKFLOW)}`);
});

describe("users' text stays text", () => {
  it.for([
    ['${{ x }}', "${{ '${{' }} x }}"],
    ["$${{ '}}' }}/${{", "$${{ '${{' }} '}}' }}/${{ '${{' }}"],
    ['a: #b\u2028$&\n- "c"', 'a: #b\u2028$&\n- "c"'],
    ['on', 'on'],
  ] as const)('in the workflow and in cd: %j', async ([folder, written], { sandbox }) => {
    mkdirSync(sandbox.path('.git'));
    const { stdout } = await sandbox.cli('init', folder);
    for (const version of ['1.1', '1.2'] as const) {
      const { jobs } = parse(sandbox.read(`${folder}/${WORKFLOW}`), { version });
      expect(jobs.plan.defaults.run).toEqual({ 'working-directory': written });
    }
    const [, cd] = /^ {2}(cd .*?)\n {2}# Edit/ms.exec(stdout)!;
    expect((await sandbox.shell(`${cd} && pwd`)).stdout).toBe(`${sandbox.path(folder)}\n`);
  });

  it('in the app, the ignore file and the next steps', async ({ sandbox }) => {
    const course = { bucket: 'cs101\u2028process.exit()', roster: 'a\n!b [1].csv' };
    sandbox.write('tpu-bucket.yaml', JSON.stringify({ project: 'demo-project', course }));
    const { stdout } = await sandbox.cli('init');
    expect(sandbox.read('stacks/main.ts')).toMatch(/^ *\/\/ .*process\.exit\(\)/m);
    expect(stdout).toMatch(/^ *# .*!b \[1\]\.csv/m);
    expect(sandbox.read('.gitignore')).toContain('\n/a?!b \\[1\\].csv\n');
  });

  it('in a command on a config whose name starts with a dash', async ({ sandbox }) => {
    sandbox.write('-a b.yaml', 'project: demo-project\nbuckets: []\n');
    const { stdout } = await sandbox.cli('synth', '--config=-a b.yaml');
    const [, flag] = /Next: tpu-bucket deploy (.*)/.exec(stdout)!;
    expect((await sandbox.shell(`node ${CLI} explain ${flag}`)).code).toBe(0);
  });
});

it.for([
  ['^1.2.0', '^1.2.0'],
  ['git+https://example.com/a.git#v1', 'git+https://example.com/a.git#v1'],
  ['packed.tgz', 'file:../packed.tgz'],
])('depends on --package %s', async ([given, spec], { sandbox }) => {
  sandbox.write('packed.tgz', '');
  await sandbox.cli('init', 'app', '--package', given!);
  expect(JSON.parse(sandbox.read('app/package.json')).dependencies['tpu-bucket']).toBe(spec);
  expect(readdirSync(sandbox.path('app')).filter((name) => name.endsWith('.tgz'))).toEqual([]);
});

it.for<[string[], RegExp]>([
  [
    ['--bucket', 'Bad\nname: x', '--user', 'allUsers', '--state', 's3://x'],
    /^(?=[^]*--project is missing)(?=[^]*--bucket: )(?=[^]*--user: )(?=[^]*--state: )/,
  ],
  [['--course', ...FLAGS, '--user', 'nobody', '--domain', 'a b'], /--user: [^]*--domain: /],
  [['--course', ...FLAGS, '--tpu-service-account', 'tpu-vm'], /--tpu-service-account: /],
  [['--course', ...FLAGS, '--location', 'us-west4'], /--location: A course has one location/],
  [[...FLAGS, '--location', 'mars'], /--location: "mars"/],
  [['--domain', 'example.edu'], /Add --course/],
  [['--roster', 'a\nb.csv'], /--roster: /],
  [['--package', 'missing.tgz'], /no file "missing\.tgz"/],
  [['--package', '.'], /is a folder/],
])('writes nothing for %j', async ([flags, message], { sandbox }) => {
  const { code, stderr } = await sandbox.cli('init', 'app', ...flags);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(readdirSync(sandbox.dir)).toEqual([]);
});

it('writes nothing where a file stands in the place of a folder', async ({ sandbox }) => {
  sandbox.write('stacks', '');
  for (const dir of ['.', 'stacks', 'stacks/inner']) {
    const { code, stderr } = await sandbox.cli('init', dir);
    expect([code, stderr]).toEqual([2, expect.stringContaining('stacks: This is not a folder')]);
  }
  expect(readdirSync(sandbox.dir)).toEqual(['stacks']);
});
