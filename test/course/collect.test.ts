import { readdirSync, rmSync, statSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect, vi } from 'vitest';
import type { LoggedRequest } from '../standin/traffic.js';
import { expectExit, WRITES } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import { linkPackage } from '../support/link-package.js';
import type { Sandbox } from '../support/sandbox.js';
import { ANN, BO, COURSE, CY, homesIn, LAYOUTS, PROF, seedClass, writeClass } from './support.js';

const HW1 = ['collect', 'hw1', '--out', 'out'];
const isDownload = ({ query }: LoggedRequest): boolean => query.alt === 'media';

/** Each file under a folder, with its text. */
function tree(sandbox: Sandbox, folder: string): Record<string, string> {
  const names = readdirSync(sandbox.path(folder), { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(sandbox.path(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, sandbox.read(`${folder}/${name}`)]));
}

const rowsOf = (sandbox: Sandbox, file: string): Record<string, string>[] =>
  parse(sandbox.read(file), { columns: true, bom: true });

/** Changes what the stand-in says of an object, and not its bytes. */
async function misdescribe(sandbox: Sandbox, name: string, fields: object): Promise<void> {
  const path = `/storage/v1/b/cs101/o/${encodeURIComponent(`students/${ANN}/work/${name}`)}`;
  expect((await sandbox.standIn.as(`user:${PROF}`).request('PATCH', path, fields)).ok).toBe(true);
}

it('checks a file under a customer-managed key, whose listing has no checksum', async ({
  sandbox,
  standIn,
}) => {
  const put = seedClass(sandbox);
  standIn.patchBucket('cs101', {
    encryption: { defaultKmsKeyName: 'projects/p/locations/l/keyRings/r/cryptoKeys/k' },
  });
  for (const name of ['hw1/good.py', 'hw1/bad.py']) put(ANN, name);
  await misdescribe(sandbox, 'hw1/bad.py', { md5Hash: 'AAAAAAAAAAAAAAAAAAAAAA==' });
  expect((await standIn.as(PROF).list('cs101', `students/${ANN}/work/hw1/`)).text).not.toMatch(
    /md5|crc32c/,
  );
  const { stderr } = expectExit(await sandbox.cli(...HW1), 1);
  expect(stderr).toMatch(/bad\.py" was not collected.*checksum/);
  expect(Object.keys(tree(sandbox, `out/${ANN}`))).toEqual(['hw1/good.py']);
});

describe.concurrent.for(LAYOUTS)('layout: %s', (layout) => {
  it('tells on time from late and missing', async ({ sandbox, standIn }) => {
    const put = seedClass(sandbox, { layout, people: { [ANN]: { account: 'pat@example.com' } } });
    standIn.setPageSize(2);
    standIn.setClock('2027-02-12T23:00:00Z');
    for (const name of ['hw1/a.py', 'hw1/data/b.txt', 'hw1/c.py']) put(ANN, name);
    put(BO, 'hw1/a.py');
    put(CY, 'hw1/', '');
    put('red', 'hw1/report.pdf');
    standIn.setClock('2027-02-12T23:00:01Z');
    put(BO, 'hw1/b.py');
    for (const owner of [ANN, CY]) put(owner, 'hw10/a.py');

    const args = [...HW1, '--due', '2027-02-12 17:00', '--json'];
    const { stdout, stderr } = expectExit(await sandbox.cli(...args, { as: `user:${PROF}` }), 0);
    expect(JSON.parse(stdout).people).toMatchObject([
      { member: 'user:pat@example.com', status: 'on-time', files: 3, bytes: 30 },
      { member: `user:${BO}`, status: 'late', files: 2, lastWrite: '2027-02-12T23:00:01.000Z' },
      { member: `user:${CY}`, status: 'missing', files: 0, bytes: 0, lastWrite: null },
    ]);
    expect(stderr).toMatch(/To download: 46 B in 5 files[^]*5 of 5 files checked/);
    expect(tree(sandbox, `out/${BO}`)).toEqual({ 'hw1/a.py': 'hw1/a.py', 'hw1/b.py': 'hw1/b.py' });
    expect(readdirSync(sandbox.path('out')).sort()).toEqual(['.gitignore', ANN, BO, 'hw1.csv']);
    expect(rowsOf(sandbox, 'out/hw1.csv')[1]).toMatchObject({
      email: BO,
      status: 'late',
      last_write: '2027-02-12 17:00:01-06:00',
      late_files: '1',
    });

    expectExit(await sandbox.cli('collect', 'hw1/report.pdf', '--teams', '--out', 'teams'), 0);
    expect(tree(sandbox, 'teams/red')).toEqual({ 'hw1/report.pdf': 'hw1/report.pdf' });
    expect(rowsOf(sandbox, 'teams/hw1-report-pdf-teams.csv')).toMatchObject([
      { team: 'Blue', status: 'missing' },
      { team: "'=Red", status: 'on-time' },
    ]);
    expect(standIn.requests(WRITES)).toEqual([]);
  });

  it("archives every file, each in its owner's folder", async ({ sandbox, standIn }) => {
    const put = seedClass(sandbox, { layout });
    const names = [
      ...['hw1/../../x', `../../${BO}/a`, '/etc/x', 'a', 'a/b', 'A', 'a//b', 'dir/', '..\\x'],
      ...['.git/config', '\u001b[2J', 'x;=1+1/..', '{{projectId}}?#%2F', 'outside-work/y'],
      'n'.repeat(300),
    ];
    for (const name of names) put(ANN, name);
    const { bucket, folder = '' } = homesIn(sandbox)[ANN]!;
    for (const name of ['y', '/z']) standIn.putObject(bucket, folder + name, `beside ${name}`);
    put(CY, 'left.txt');
    put('blue', 'team.txt');
    writeClass(sandbox, [`${ANN},=Red`, `${BO},=Red`], { layout });

    const { stdout, stderr } = expectExit(await sandbox.cli('collect', '--out', 'deep/out'), 0);
    expect(Object.values(tree(sandbox, `deep/out/${ANN}`)).sort()).toEqual(
      [...names, 'beside y', 'beside /z'].sort(),
    );
    const others = Object.entries(tree(sandbox, '.')).filter(
      ([path]) => !path.startsWith(`deep/out/${ANN}/`),
    );
    expect(
      others
        .filter(([path]) => path.endsWith('.txt'))
        .map(([, text]) => text)
        .sort(),
    ).toEqual(['left.txt', 'team.txt']);
    // With the config, the roster, the CSV and .gitignore.
    expect(others).toHaveLength(6);
    expect(stdout.match(/\(dropped\)/g)).toHaveLength(2);
    expect(stderr).toMatch(/note: Renamed \d+ files/);
    expect(stdout + stderr).not.toContain('\u001b');
    const csv = sandbox.read('deep/out/archive.csv');
    expect(csv).toContain('hw1/../../x');
    expect(csv).not.toMatch(/[,;\n]"*[=+@]/);
  });
});

it.concurrent('resumes after a kill, and overwrites nothing', async ({ sandbox, standIn }) => {
  const put = seedClass(sandbox);
  for (const name of ['a', 'b', 'c']) put(ANN, `hw1/${name}`);
  const { reached } = standIn.hold((request) => isDownload(request) && request.path.endsWith('/c'));
  const running = sandbox.spawnCli(...HW1);
  await reached;
  const isThere = (name: string) => sandbox.exists(`out/${ANN}/hw1/${name}`);
  await vi.waitUntil(() => isThere('a') && isThere('b'), { timeout: 600_000 });
  running.signalGroup('SIGKILL');
  await running.result;
  expect(isThere('c')).toBe(false);

  sandbox.write(`out/${ANN}/hw1/b`, 'notes');
  standIn.clearRequests();
  const { stderr } = expectExit(await sandbox.cli(...HW1), 0);
  expect(
    standIn
      .requests(isDownload)
      .map(({ path }) => path.at(-1))
      .sort(),
  ).toEqual(['b', 'c']);
  expect(tree(sandbox, `out/${ANN}/hw1`)).toEqual({ a: 'hw1/a', b: 'hw1/b', c: 'hw1/c' });
  expect(Object.values(tree(sandbox, 'out/.replaced'))).toEqual(['notes']);
  expect(stderr).toContain(`The earlier version of "${ANN}/hw1/b" is in out/.replaced/`);
  expect(readdirSync(sandbox.path('out')).filter((name) => name.includes('partial'))).toEqual([]);
});

it.concurrent('keeps only what matches its checksum, and goes on', async ({ sandbox, standIn }) => {
  const put = seedClass(sandbox);
  for (const name of ['bad', 'bad-parts', 'parts', 'denied', 'good']) put(ANN, `hw1/${name}`);
  await misdescribe(sandbox, 'hw1/bad', { md5Hash: 'AAAAAAAAAAAAAAAAAAAAAA==' });
  await misdescribe(sandbox, 'hw1/bad-parts', { md5Hash: null, crc32c: 'AAAAAA==' });
  await misdescribe(sandbox, 'hw1/parts', { md5Hash: null });
  standIn.fail((request) => isDownload(request) && /denied/.test(request.path), { status: 403 });

  const { stderr } = expectExit(await sandbox.cli(...HW1), 1);
  expect(Object.keys(tree(sandbox, `out/${ANN}/hw1`)).sort()).toEqual(['good', 'parts']);
  expect(readdirSync(sandbox.path('out')).sort()).toEqual(['.gitignore', ANN, 'hw1.csv']);
  expect(stderr.match(/match Google's checksum/g)).toHaveLength(2);
  expect(stderr).toMatch(/denied" was not collected. Cloud Storage answered 403/);
  expect(rowsOf(sandbox, 'out/hw1.csv')[0]).toMatchObject({ files: '5', failed_files: '3' });
});

it.concurrent('works on a Course that an app makes', async ({ sandbox }) => {
  seedClass(sandbox)(ANN, 'hw1/a');
  linkPackage(sandbox);
  sandbox.write(
    'app.cjs',
    `const { App, TerraformStack } = require('cdktf');
     const { GoogleProvider } = require('@cdktf/provider-google/lib/provider');
     const app = new App();
     const stack = new TerraformStack(app, 'own');
     new GoogleProvider(stack, 'google', { project: 'demo-project' });
     new (require('tpu-bucket').Course)(stack, 'course', ${JSON.stringify(COURSE)});
     app.synth();`,
  );
  rmSync(sandbox.path('tpu-bucket.yaml'));
  expectExit(await sandbox.cli(...HW1, '--app', 'node app.cjs'), 0);
  expect(sandbox.read(`out/${ANN}/hw1/a`)).toBe('hw1/a');
  expect((await sandbox.cli('usage', '--app', 'node app.cjs')).stdout).toMatch(/ann@a.edu +5 B/);
});

it.concurrent('asks before a large download', async ({ sandbox, standIn }) => {
  seedClass(sandbox)(ANN, 'hw1/model');
  await misdescribe(sandbox, 'hw1/model', { size: String(3 * 2 ** 30) });
  const { stderr } = expectExit(await sandbox.cli(...HW1), 1);
  expect(stderr).toMatch(/To download: 3.0 GiB[^]*over 1.0 GiB, and costs about \$0.36[^]*--yes/);
  expect([standIn.requests(isDownload), sandbox.exists('out')]).toEqual([[], false]);
  expectExit(await sandbox.cli(...HW1, '--yes'), 0);
  expect(sandbox.read(`out/${ANN}/hw1/model`)).toBe('hw1/model');
});

it.concurrent("fails an archive that can't see dropped students' buckets", async ({ sandbox }) => {
  seedClass(sandbox, { layout: 'buckets' })(ANN, 'a');
  const result = await sandbox.cli('collect', '--out', 'out', { as: `user:${PROF}` });
  expect(expectExit(result, 1).stderr).toContain('dropped students and teams are left out');
  expect(sandbox.read(`out/${ANN}/a`)).toBe('a');
});

it.concurrent('refuses a student, and bad input, before it writes', async ({ sandbox }) => {
  seedClass(sandbox);
  expect(expectExit(await sandbox.cli(...HW1, { as: `user:${ANN}` }), 1).stderr).toContain(
    '"staff"',
  );
  for (const path of ['../x', '', 'gs://cs101/hw1'])
    expectExit(await sandbox.cli('collect', path, '--out', 'out'), 2);
  expectExit(await sandbox.cli('collect', 'hw1', '--out', 'roster.csv'), 2);
  expect(sandbox.exists('out')).toBe(false);
});
