import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { twoRegions } from '../jobs/support.js';
import { it } from '../support/fixtures.js';
import { ANN, BOB, CAT, peopleOf, PROF, writeConfig, writeCourse } from './support.js';

const SHARED = 'gs://cs101/shared/data/';

it('lists students and staff, each once, as JSON', async ({ sandbox }) => {
  writeCourse(sandbox, { staff: [PROF, CAT, 'group:tas@example.edu'], exclude: ANN });
  expect(await peopleOf(sandbox)).toMatchObject([
    {
      member: `user:${BOB}`,
      role: 'student',
      home: `gs://cs101/students/${BOB}/work/`,
      shared: SHARED,
      team: 'gs://cs101/teams/blue-whales/work/',
    },
    { member: `user:${CAT}`, role: 'staff', home: `gs://cs101/students/${CAT}/work/`, team: null },
    { member: 'group:tas@example.edu', role: 'staff', home: null, shared: SHARED, team: null },
    { member: `user:${PROF}`, role: 'staff', home: null, shared: SHARED, team: null },
  ]);
  expect(sandbox.standIn.requests()).toEqual([]);
});

it("prints everyone's paths and then each cell once", async ({ sandbox }) => {
  writeCourse(sandbox);
  const { code, stdout } = await sandbox.cli('handout');
  expect(code).toBe(0);
  for (const { home, team, shared } of await peopleOf(sandbox))
    for (const url of [home, team, shared]) expect(stdout).toContain(url ?? '');
  expect(stdout.match(/^# =====.*/gm)).toEqual([
    '# ===== Cell for every student: it finds their home =====',
    '# ===== Cell for staff =====',
  ]);
});

it('writes CSV that holds no formula and keeps each address usable', async ({ sandbox }) => {
  writeCourse(sandbox, { staff: '+ta@example.edu' });
  const { stdout } = await sandbox.cli('handout', '--format', 'csv');
  expect(stdout).toMatch(/^\ufeffemail,member,role,home,shared,team,team_name,ends,cell\r\n/);
  const options = { bom: true, columns: true, record_delimiter: '\r\n' } as const;
  const rows = parse<Record<string, string>>(stdout, options);

  expect(rows.map(({ email }) => email)).toEqual([ANN, BOB, CAT, '<+ta@example.edu>']);
  expect(rows.map(({ member, home, cell }) => [member, home, cell])).toEqual(
    (await peopleOf(sandbox)).map(({ member, home, cell }) => [member, home ?? '', cell]),
  );
  const pieces = rows.flatMap(Object.values).flatMap((text) => text.split(/[;\n]/));
  expect(pieces.filter((text) => /^\s*[=+@-]/.test(text))).toEqual([]);
  expect(rows[0]!.team_name).toContain('Équipe');
});

it.for(['folders', 'buckets'])('the notebook for %s names nobody', async (layout, { sandbox }) => {
  writeCourse(sandbox, { layout });
  const { stdout } = await sandbox.cli('handout', '--format', 'ipynb');
  const notebook = JSON.parse(stdout);
  expect(notebook).toMatchObject({ nbformat: 4, nbformat_minor: 5 });
  expect(notebook.cells[1]).toMatchObject({
    cell_type: 'code',
    execution_count: null,
    outputs: [],
  });
  expect(stdout).not.toMatch(/example\.edu|whales|quipe|-[st]-[0-9a-f]{12}/i);

  sandbox.write('roster.csv', 'Email,Team\nzed@example.org,Other\n');
  expect((await sandbox.cli('handout', '--format', 'ipynb')).stdout).toBe(stdout);
});

it('gives a cell for every bucket, even one that only jobs use', async ({ sandbox }) => {
  const logging = { logBucket: 'demo-logs' };
  const guest = { who: CAT, until: '2027-03-31' };
  writeConfig(sandbox, {
    buckets: [
      { name: 'demo-data', location: 'us-central1', tpu: 'tpu-vm', writers: [guest], logging },
      { name: 'demo-logs', location: 'us-central1' },
    ],
  });
  const { people, buckets } = JSON.parse((await sandbox.cli('handout', '--json')).stdout);
  expect(people).toMatchObject([{ member: `user:${CAT}`, ends: '2027-03-31' }]);
  expect(buckets).toMatchObject([
    { url: 'gs://demo-data/', role: 'writer', ends: null },
    { url: 'gs://demo-data/', role: 'writer', ends: '2027-03-31' },
    { url: 'gs://demo-logs/', cell: expect.stringContaining('HOME = "gs://demo-logs/"') },
  ]);
  expect((await sandbox.cli('handout')).stdout).toContain('gs://demo-data/: 1 writer\n  tpu-vm\n');
});

it("gives each person one cell in each region, with connect's paths", async ({ sandbox }) => {
  const config = twoRegions({ data: { readers: [ANN, BOB] }, checkpoints: { writers: ANN } });
  writeConfig(sandbox, config);
  const people = await peopleOf(sandbox);
  expect(people.map(({ email }) => email)).toEqual([ANN, ANN, BOB, BOB]);
  for (const { email, cell, shared } of people) {
    const region = /demo-data-(.*)\//.exec(shared!)![1]!;
    const connected = await sandbox.cli(
      'connect',
      '--to',
      'env',
      '--json',
      '--who',
      email!,
      '--region',
      region,
    );
    const { GOOGLE_CLOUD_PROJECT: project, ...paths } = JSON.parse(connected.stdout);
    const set = [...cell.matchAll(/^(\w+) = os\.environ\["\1"\] = "(.*)"$/gm)];
    expect(Object.fromEntries(set.map(([, name, path]) => [name, path]))).toEqual(paths);
    expect(cell).toContain(`PROJECT = "${project}"`);
    expect(cell).toContain(`tfds build DATASET --data_dir=${paths.TFDS_DATA_DIR}`);
  }
});

it('refuses two formats at once, and a missing config', async ({ sandbox }) => {
  expect(await sandbox.cli('handout')).toMatchObject({ code: 2, stdout: '' });
  writeCourse(sandbox);
  const both = await sandbox.cli('handout', '--json', '--format', 'csv');
  expect(both).toMatchObject({ code: 2, stdout: '' });
});
