import { expect } from 'vitest';
import { it } from '../support/fixtures.js';
import { CLI, type Sandbox } from '../support/sandbox.js';

const CONFIG = `
project: demo-project
buckets:
  - name: demo-data
    location: us-central1-a
    tpu: [tpu-vm]
    readers: [{ who: guest@example.com, until: 2020-01-01 }, colab-tpu]
    folders: [{ path: evals/, writers: [intern@example.com] }]
    forceDestroy: true
    waive: [{ id: force-destroy, reason: Scratch data only }]
`;

function writeCourse(sandbox: Sandbox, extra: string): void {
  const rows = Array.from({ length: 200 }, (_, i) => `s${i}@example.edu,Team ${i % 40}`);
  sandbox.write('roster.csv', ['email,team', ...rows].join('\n'));
  sandbox.write(
    'tpu-bucket.yaml',
    `project: demo-project\ncourse: { bucket: cs101, location: us-east5, roster: roster.csv, staff: prof@example.edu, ends: 2999-01-01, ${extra} }`,
  );
}

it.concurrent('shows access, warnings, cost and its blind spots', async ({ sandbox }) => {
  sandbox.write('tpu-bucket.yaml', CONFIG);
  const { code, stdout } = await sandbox.cli('explain', '--size', '1TiB');
  expect(code).toBe(0);
  expect(stdout).toMatch(/PROJECT_NUMBER-compute\S+ +\(all\)( +yes){5} /);
  expect(stdout).toMatch(/intern@example.com +evals\/( +yes){4} +in work\/ +objectUser/);
  expect(stdout).toMatch(/guest@example.com +\(all\)( +no){5} .*ended 2020-01-01/);
  expect(stdout).toMatch(/\[colab-shared-account\][^]*Waived: Scratch data only/);
  expect(stdout).toMatch(/storage of the data +\$20\.48 a month[^]*as of 2026-10, from https:/);
  expect(stdout).toMatch(/Group members[^]*Project-level roles/);
});

it.concurrent('answers for an identity, a path, or both', async ({ sandbox }) => {
  sandbox.write('tpu-bucket.yaml', CONFIG);
  const json = async (...args: string[]) =>
    JSON.parse((await sandbox.cli('explain', '--json', ...args)).stdout);
  const [who, path] = [
    ['--who', 'intern@example.com'],
    ['--path', 'gs://demo-data/evals/x'],
  ];
  expect(await json(...who, ...path)).toMatchObject({
    read: true,
    list: true,
    write: true,
    overwrite: true,
    checkpoint: false,
    because: {
      write: { grants: [{ role: 'roles/storage.objectUser', on: 'gs://demo-data/evals/' }] },
    },
  });
  expect(await json(...who)).toMatchObject({
    checkpoint: true,
    places: [{ path: 'gs://demo-data/evals/' }, { path: 'gs://demo-data/evals/work/' }],
  });
  const { access } = await json('--path', 'gs://demo-data/other');
  expect(access).toHaveLength(3);
  expect(JSON.stringify(access)).not.toContain('intern');
});

it.concurrent.for(['layout: folders', 'layout: buckets', 'group: class@example.edu'])(
  'sums up a course of 200 with %s',
  async (extra, { sandbox }) => {
    writeCourse(sandbox, extra);
    const { stdout } = await sandbox.cli('explain');
    expect(stdout).toMatch(/200 students .*( +yes){4} +(yes|in work\/) .*until 2999-01-01/);
    expect(stdout).not.toContain('s17@example.edu');
    expect(stdout.split('\n').length).toBeLessThan(50);
  },
);

it.concurrent('refuses a bad identity or path, with the fix', async ({ sandbox }) => {
  sandbox.write('tpu-bucket.yaml', CONFIG);
  expect(await sandbox.cli('explain', '--who', 'tpuvm')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--who: .*\n.*Did you mean "tpu-vm"/),
  });
  expect(await sandbox.cli('explain', '--path', 'gs://demo-dta/x')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "gs://demo-data/x"'),
  });
});

it.concurrent('loads neither cdktf nor the cloud client', async ({ sandbox }) => {
  sandbox.write('tpu-bucket.yaml', CONFIG);
  sandbox.write(
    'spy.cjs',
    "process.on('exit', () => console.error(Object.keys(require.cache).join()))",
  );
  const { stderr } = await sandbox.run(process.execPath, ['-r', './spy.cjs', CLI, 'explain']);
  expect(stderr).toContain('access-table.js');
  expect(stderr).not.toMatch(/node_modules.(cdktf|@cdktf|constructs|@google-cloud|google-auth)/);
});
