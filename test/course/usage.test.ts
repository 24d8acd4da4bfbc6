import { describe, expect } from 'vitest';
import { expectExit, writeConfig, WRITES } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import { ANN, BO, CY, homesIn, LAYOUTS, seedClass, writeClass } from './support.js';

const GIB = 2 ** 30;

describe.concurrent.for(LAYOUTS)('layout: %s', (layout) => {
  it('adds up each home, and what the dropped left', async ({ sandbox, standIn }) => {
    const put = seedClass(sandbox, { layout });
    const cysBucket = homesIn(sandbox)[CY]!.bucket;
    standIn.setPageSize(2);
    standIn.setClock('2027-02-12T23:00:00Z');
    put(ANN, 'a', 'x'.repeat(1000));
    put(CY, 'left', 'x'.repeat(30));
    put('red', 'model', 'x'.repeat(200));
    standIn.putObject('cs101', 'shared/data/set', 'x'.repeat(4));
    standIn.setClock('2027-03-01T12:00:00Z');
    put(ANN, 'deep/b', 'x');
    writeClass(sandbox, [`${ANN},=Red`, `${BO},=Red`], { layout });

    const { places, monthlyCost } = JSON.parse(
      expectExit(await sandbox.cli('usage', '--json'), 0).stdout,
    );
    expect(places.sort((a: any, b: any) => b.bytes - a.bytes)).toMatchObject([
      { member: `user:${ANN}`, objects: 2, bytes: 1001, lastWrite: '2027-03-01T12:00:00.000Z' },
      { member: null, team: '=Red', objects: 1, bytes: 200 },
      { url: expect.stringContaining(cysBucket), bytes: 30, dropped: true },
      { url: 'gs://cs101/shared/', member: null, team: null, bytes: 4 },
      { member: `user:${BO}`, objects: 0, bytes: 0, lastWrite: null },
    ]);
    expect(monthlyCost * GIB).toBeCloseTo(1235 * 0.02);

    const { stdout } = expectExit(await sandbox.cli('usage', '--over', '1kB'), 1);
    expect(stdout).toMatch(/ann@a.edu +1001 B +2 +2027-03-01 06:00:00-06:00/);
    expect(stdout).toMatch(/Left by dropped.*\n.*\n.* 30 B/);
    expect(stdout).toContain(`Nothing written (1)\n  ${BO}\n`);
    expect(stdout).toContain(`1 place over 1kB:\n  ${ANN}`);
    expectExit(await sandbox.cli('usage', '--over', '1001B'), 0);
    expect(standIn.requests(WRITES)).toEqual([]);
  });

  it('prices the course by its head count', async ({ sandbox }) => {
    writeClass(sandbox, [`${ANN},Red`, `${BO},`, `${CY},`], { layout, softDeleteDays: 0 });
    const { cost } = JSON.parse((await sandbox.cli('explain', '--size', '10GiB', '--json')).stdout);
    expect(cost.course).toMatchObject({
      students: 3,
      // Each student also keeps the last three checkpoints of 10 GiB.
      monthlyUsd: 2.4,
      monthly: { storage: { gib: 30 } },
    });
    expect((await sandbox.cli('explain')).stdout).toMatch(
      /each of 3 students\.[^]*storage of the data .*\$6\.00 a month/,
    );
  });
});

it.concurrent('splits a plain bucket by top-level prefix', async ({ sandbox, standIn }) => {
  const buckets = ['demo-data', 'demo-gone'].map((name) => ({ name, location: 'us-central1' }));
  writeConfig(sandbox, { buckets });
  standIn.addBucket('demo-data', { versioning: { enabled: true }, storageClass: 'NEARLINE' });
  for (const name of ['a/1', 'a/b/2', 'a/1', 'top', 'students/x/y', '\u001b[2J/z'])
    standIn.putObject('demo-data', name, '12345');

  const { stdout, stderr } = expectExit(await sandbox.cli('usage', '--json'), 1);
  const { places, monthlyCost } = JSON.parse(stdout);
  expect(places).toMatchObject([
    { url: 'gs://demo-data/', bytes: 5 },
    { url: 'gs://demo-data/\u001b[2J/' },
    { url: 'gs://demo-data/a/', objects: 2, bytes: 10, oldVersionBytes: 5 },
    { url: 'gs://demo-data/students/' },
  ]);
  expect(monthlyCost * GIB).toBeCloseTo(30 * 0.01);
  expect(stderr).toContain('gs://demo-gone: It does not exist');
  expect((await sandbox.cli('usage')).stdout).not.toContain('\u001b');
  expectExit(await sandbox.cli('usage', '--over', 'lots'), 2);
});
