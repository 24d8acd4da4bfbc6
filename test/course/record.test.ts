// Collecting again, near misses, and links in the out folder.
import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect } from 'vitest';
import { expectExit, writeConfig } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { ANN, BO, COURSE, CY, seedClass } from './support.js';

const HW1 = ['collect', 'hw1', '--out', 'out'];
const DUE = ['--due', '2021-02-12 17:00'];
const rowsOf = (sandbox: Sandbox): Record<string, string>[] =>
  parse(sandbox.read('out/hw1.csv'), { columns: true, bom: true });
const statuses = (sandbox: Sandbox) => rowsOf(sandbox).map(({ status }) => status);
const run = async (sandbox: Sandbox, ...args: string[]) =>
  expectExit(await sandbox.cli(...args), 0);

/** Ann and Bo submit on time. The function that is returned changes their files afterwards. */
function submit(sandbox: Sandbox) {
  const put = seedClass(sandbox);
  sandbox.standIn.setClock('2021-02-12T22:00:00Z');
  for (const owner of [ANN, BO]) put(owner, 'hw1/a.py', 'on time');
  return () => {
    sandbox.standIn.setClock('2021-02-14T00:00:00Z');
    for (const owner of [ANN, CY]) put(owner, 'hw1/a.py', 'too late');
  };
}

describe.concurrent('collecting again', () => {
  it("keeps the record, and a grader's files and columns", async ({ sandbox }) => {
    const change = submit(sandbox);
    await run(sandbox, ...HW1, ...DUE);
    sandbox.write(`out/${ANN}/hw1/a.py`, 'graded');
    // As a spreadsheet saves it in much of Europe.
    const graded = rowsOf(sandbox).map((row, i) => [...Object.values(row), 9 - i]);
    const header = [...Object.keys(rowsOf(sandbox)[0]!), 'grade'];
    const before = { ...rowsOf(sandbox)[0], grade: '9' };
    sandbox.write('out/hw1.csv', [header, ...graded].map((row) => row.join(';')).join('\r\n'));
    change();

    for (const due of [DUE, [], ['--due', '2999-01-01']]) {
      const { stderr } = await run(sandbox, ...HW1, ...due);
      expect(stderr).toContain(`so --who may make them late: ${ANN}.`);
      expect([rowsOf(sandbox)[0], sandbox.read(`out/${ANN}/hw1/a.py`)]).toEqual([before, 'graded']);
      expect(rowsOf(sandbox)[2]).toMatchObject({
        grade: '7',
        status: due[1]?.startsWith('2999') ? 'on-time' : 'late',
      });
    }
    // A deadline that is mistyped puts Cy on record as on time.
    expect((await run(sandbox, ...HW1, '--due', '2021-02-15')).stderr).not.toContain('but not by');
    expect((await run(sandbox, ...HW1, ...DUE)).stderr).toContain(`but not by this one: ${CY}.`);
    await run(sandbox, ...HW1, ...DUE, '--who', CY);
    expect(statuses(sandbox)).toEqual(['on-time', 'on-time', 'late']);
    expect(expectExit(await sandbox.cli('collect', 'HW1', '--out', 'out'), 2).stderr).toContain(
      'the record of "hw1"',
    );
  });

  it('--who serves for an extension, which a later run keeps', async ({ sandbox }) => {
    submit(sandbox)();
    await run(sandbox, ...HW1, ...DUE);
    sandbox.write(`out/${CY}/hw1/stale`, 'x');
    await run(sandbox, ...HW1, '--who', CY.toUpperCase(), '--due', '2999-01-01');
    expect([statuses(sandbox), sandbox.exists(`out/${CY}/hw1/stale`)]).toEqual([
      ['late', 'on-time', 'on-time'],
      false,
    ]);
    await run(sandbox, ...HW1, ...DUE);
    expect(statuses(sandbox)).toEqual(['late', 'on-time', 'on-time']);
    expectExit(await sandbox.cli(...HW1, '--who', 'nobody@a.edu'), 2);
  });

  it('an extension holds from when it is granted until it ends', async ({ sandbox, standIn }) => {
    const put = seedClass(sandbox);
    const extend = (who: string, due: string) => run(sandbox, ...HW1, '--who', who, '--due', due);
    standIn.setClock('2021-02-13T12:00:00Z');
    put(BO, 'hw1/a.py', 'draft');
    // Cy's extension is entered before the class's first run, so Cy has the first row.
    expect((await extend(CY, '2021-02-19 17:00')).stderr).not.toContain('No home has');
    await run(sandbox, ...HW1, ...DUE);
    await extend(BO, '2999-01-01');
    standIn.setClock('2021-02-15T00:00:00Z');
    for (const owner of [ANN, BO, CY]) put(owner, 'hw1/a.py', 'finished');

    for (const flags of [DUE, [], ['--who', BO]]) {
      const { stdout } = await run(sandbox, ...HW1, ...flags);
      expect(stdout).toMatch(/bo@a.edu +on-time .* extended to 2999-01-01 23:59:59/);
      expect(rowsOf(sandbox).map(({ status, due, final }) => [status, due, final])).toEqual([
        ['on-time', '2021-02-19 17:00:00-06:00', 'yes'],
        ['late', '2021-02-12 17:00:00-06:00', 'yes'],
        ['on-time', '2999-01-01 23:59:59-06:00', 'no'],
      ]);
      expect(sandbox.read(`out/${BO}/hw1/a.py`)).toBe('finished');
    }

    await extend(BO, '2021-02-13');
    expect(statuses(sandbox)).toEqual(['on-time', 'late', 'late']);
    expect((await extend(ANN, DUE[1]!)).stdout).not.toContain('extended');
    await run(sandbox, ...HW1, '--due', '2021-02-16');
    expect(statuses(sandbox)).toEqual(['on-time', 'on-time', 'on-time']);
  });

  it('refuses an extension that a spreadsheet has reformatted', async ({ sandbox }) => {
    submit(sandbox)();
    await run(sandbox, ...HW1, '--who', CY, '--due', '2999-01-02');
    const csv = sandbox.read('out/hw1.csv').replaceAll('2999-01-02 23:59:59-06:00', '1/2/99');
    sandbox.write('out/hw1.csv', csv);
    const { stderr } = expectExit(await sandbox.cli(...HW1, ...DUE), 2);
    expect(stderr).toMatch(/hw1\.csv:2.*"1\/2\/99" is not a day and a time/);
    expect(sandbox.read('out/hw1.csv')).toBe(csv);
  });

  it('a run before the deadline is no record', async ({ sandbox }) => {
    const change = submit(sandbox);
    await run(sandbox, ...HW1, '--due', '2999-01-01');
    change();
    await run(sandbox, ...HW1, ...DUE);
    expect([statuses(sandbox), sandbox.read(`out/${ANN}/hw1/a.py`)]).toEqual([
      ['late', 'on-time', 'late'],
      'too late',
    ]);
  });

  it("format 2's list is a record too", async ({ sandbox }) => {
    submit(sandbox)();
    sandbox.write(`out/${ANN}/hw1/a.py`, 'graded');
    sandbox.write(
      'out/hw1.csv',
      `\ufeffemail,member,team,status,last_write,files,bytes,late_files,failed_files,dropped,folder,renamed\r\n${ANN},user:${ANN},,on-time,2021-02-12 16:00:00-06:00,1,7,0,0,no,${ANN},\r\n`,
    );
    const { people } = JSON.parse((await run(sandbox, ...HW1, ...DUE, '--json')).stdout);
    expect(people[0]).toMatchObject({ status: 'on-time', bytes: 7, kept: true, changed: true });
    expect([statuses(sandbox), sandbox.read(`out/${ANN}/hw1/a.py`)]).toEqual([
      ['on-time', 'on-time', 'late'],
      'graded',
    ]);
  });
});

it.concurrent(
  'points out near misses, names and IDs, and a missing time zone',
  async ({ sandbox }) => {
    const put = seedClass(sandbox);
    put(ANN, 'HW1/a.py');
    put(BO, 'hw01.ipynb');
    put(CY, 'hw10/a.py');
    sandbox.write(
      'roster.csv',
      [
        'Student,SIS User ID,Email,Quiz',
        ...[ANN, BO, CY].map((one, i) => `"=Lee, ${i}",00${i},${one},9`),
      ].join('\n'),
    );
    writeConfig(sandbox, { course: COURSE });
    const { stdout, stderr } = await run(sandbox, ...HW1, ...DUE);
    expect(stderr).toContain('warning: The config has no "timezone", so --due is read as UTC.');
    expect(stdout).toMatch(/ann@a.edu +missing +but has "HW1\/"/);
    expect(rowsOf(sandbox).map((row) => row.near_miss)).toEqual(['HW1/', 'hw01.ipynb', '']);
    expect(rowsOf(sandbox)[1]).toMatchObject({ Student: "'=Lee, 1", 'SIS User ID': '001' });
    expect(rowsOf(sandbox)[1]).not.toHaveProperty('Quiz');
    expect((await run(sandbox, 'collect', 'work/hw10', '--out', 'out')).stderr).toContain(
      'Did you mean "hw10"?',
    );
  },
);

it.concurrent('follows no link, and repairs an empty .gitignore', async ({ sandbox }) => {
  const put = seedClass(sandbox);
  for (const owner of [ANN, BO, CY]) put(owner, 'hw1/a.py', 'theirs');
  sandbox.write('elsewhere/hw1/a.py', 'mine');
  sandbox.write('elsewhere/list.csv', 'mine');
  sandbox.write('out/.gitignore', '');
  mkdirSync(sandbox.path('out', CY, 'hw1'), { recursive: true });
  const links = {
    [ANN]: 'elsewhere',
    [BO]: 'nowhere',
    [`${CY}/hw1/a.py`]: 'elsewhere/hw1/a.py',
    'hw1.csv': 'elsewhere/list.csv',
  };
  for (const [link, target] of Object.entries(links))
    symlinkSync(sandbox.path(target), sandbox.path('out', link));

  expect((await run(sandbox, ...HW1)).stderr).toContain('Links are never followed');
  expect(
    ['elsewhere/hw1/a.py', 'elsewhere/list.csv', 'out/.gitignore'].map((file) =>
      sandbox.read(file),
    ),
  ).toEqual(['mine', 'mine', '*\n']);
  for (const link of Object.keys(links))
    expect(lstatSync(sandbox.path('out', link)).isSymbolicLink()).toBe(false);
  for (const owner of [ANN, BO, CY]) expect(sandbox.read(`out/${owner}/hw1/a.py`)).toBe('theirs');

  symlinkSync(sandbox.path('nowhere'), sandbox.path('dangling'));
  expect(expectExit(await sandbox.cli('collect', 'hw1', '--out', 'dangling'), 2).stderr).toContain(
    'This link leads nowhere.',
  );
});
