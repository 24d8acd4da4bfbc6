// One course from its first export to its teardown, as each person in it.
import { readdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { FULL_ACCESS, NO_ACCESS, READ_ACCESS } from '../standin/index.js';
import { deploy, expectExit, expectNoChanges, refused, writeConfig } from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';

const [ANN, PO, MK, DEE, EVE, AUDITOR] = [
  ...['ann', 'po4', 'mk72', 'dee', 'eve'].map((login) => `${login}@example.edu`),
  'auditor@example.com',
] as [string, string, string, string, string, string];
const PAT = 'user:pat@example.com';
const TA = 'user:ta@example.edu';
const TPU = 'serviceAccount:987654321098-compute@developer.gserviceaccount.com';
const DENIED = { ...NO_ACCESS, getBucket: expect.any(Boolean) };

const gradebook = (...logins: string[]): string =>
  ['Student,SIS Login ID,Quiz 1', ...logins.map((login) => `Someone,${login},9`), ''].join('\n');
const groups = (...rows: string[]): string =>
  ['login_id,group_name,canvas_group_id', ...rows, ''].join('\n');

function split(url: string): [bucket: string, path: string] {
  const [, bucket, path] = /^gs:\/\/([^/]+)\/(.*)$/.exec(url)!;
  return [bucket!, path!];
}

describe.concurrent.for(['folders', 'buckets'])('layout: %s', (layout) => {
  e2e('a whole term', async ({ sandbox, standIn }) => {
    const can = (member: string, url: string) => standIn.as(member).abilities(...split(url));
    const write = async (member: string, url: string, text: string): Promise<void> =>
      expect((await standIn.as(member).write(...split(url), text)).status).toBe(200);
    const asTa = async (...args: string[]) =>
      JSON.parse(expectExit(await sandbox.cli(...args, '--json', { as: TA }), 0).stdout);
    const diagnosed = async (member: string, url: string): Promise<string> => {
      const { status, text } = await standIn.as(member).write(...split(url), 'refused');
      expect(status).toBe(403);
      return expectExit(await sandbox.cli('diagnose', { stdin: text }), 0).stdout;
    };
    const course = {
      bucket: 'cs101',
      location: 'us-central1',
      layout,
      roster: ['section-1.csv', 'section-2.csv'],
      teamRoster: 'groups.csv',
      domain: 'example.edu',
      staff: TA,
      ends: '2127-06-15',
      add: [AUDITOR],
      accounts: 'accounts.csv',
      people: { [MK]: { ends: '2127-08-01' } },
      teams: { 'Team Diffusion': { writers: ['tpu-vm:987654321098'] } },
    };

    // Week one.
    standIn.setClock('2127-01-20T15:00:00Z');
    standIn.setMissingAccounts([PO]);
    standIn.grantOnProject('roles/storage.admin', TA);
    sandbox.write('section-1.csv', gradebook('ann', 'po4'));
    sandbox.write('section-2.csv', gradebook('mk72', 'dee'));
    sandbox.write(
      'groups.csv',
      groups('ann,Team Diffusion,1', 'po4,Team Diffusion,1', 'dee,Solo,2'),
    );
    const form = [
      'Timestamp,Email Address,Google account',
      `1/19/2127 9:00:00,${PO},pat@example.com`,
    ];
    sandbox.write('accounts.csv', form.join('\n'));
    const config = { timezone: 'America/Chicago', state: 'gs://cs101-state/tpu', course };
    writeConfig(sandbox, config);
    expect((await asTa('roster')).students).toHaveLength(5);
    const first = (await deploy(sandbox, undefined)).stdout;
    for (const line of [
      `The home of ${PO} goes to the account pat@example.com.`,
      'Upload the shared data',
    ])
      expect(first).toContain(line);
    expect((await sandbox.cli('explain', '--who', PO)).stdout).toContain(
      'gives their access to pat@example.com',
    );
    const given = Object.fromEntries((await asTa('handout')).people.map((p: any) => [p.email, p]));
    const { shared, team } = given[ANN];
    const home = (email: string): string => given[email].home;
    for (const email of [ANN, PO, MK, DEE, AUDITOR]) {
      const { member } = given[email];
      expect([await can(member, home(email)), await can(member, shared)]).toEqual([
        FULL_ACCESS,
        READ_ACCESS,
      ]);
      expect(await can(member, home(email === ANN ? PO : ANN))).toEqual(DENIED);
    }
    expect(given[PO].member).toBe(PAT);
    expect([await can(PAT, team), await can(TPU, team), await can(TPU, shared)]).toEqual([
      FULL_ACCESS,
      FULL_ACCESS,
      READ_ACCESS,
    ]);
    expect([await can(TPU, home(ANN)), await can(TPU, given[DEE].team)]).toEqual([DENIED, DENIED]);
    await write(TPU, `${team}checkpoints/1`, 'weights');
    await write(`user:${DEE}`, `${home(DEE)}notes.txt`, 'left behind');
    await write(`user:${DEE}`, `${given[DEE].team}plan.txt`, 'private');

    // A fresh export: Dee has dropped, and Eve has joined under her team's name.
    sandbox.write('section-2.csv', gradebook('eve', 'mk72', 'no address'));
    sandbox.write(
      'groups.csv',
      groups('ann,Team Diffusion,1', 'po4,Team Diffusion,1', 'eve,Solo,3'),
    );
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toMatch(/\[handover\].*eve@/);
    sandbox.write('groups.csv', groups('ann,Team Diffusion,1', 'po4,Team Diffusion,1'));
    const second = await deploy(sandbox, undefined);
    expect(second.stdout).not.toMatch(/goes to the account|Upload the shared|another copy/);
    expect(second.stderr).toContain('section-2.csv:4: skipped');
    expect((await deploy(sandbox, undefined)).stderr).toContain(
      '1 skipped row or note, as at the last deploy',
    );
    await expectNoChanges(sandbox);
    expect([await can(PAT, home(PO)), await can(`user:${AUDITOR}`, home(AUDITOR))]).toEqual([
      FULL_ACCESS,
      FULL_ACCESS,
    ]);
    expect(await can(`user:${DEE}`, home(DEE))).toEqual(NO_ACCESS);

    expect(await diagnosed(`user:${DEE}`, `${home(DEE)}x`)).toMatch(
      /They have dropped[^]*add:\s+- "dee@example.edu"/,
    );
    expect(await diagnosed('user:ann@example.org', `${home(ANN)}x`)).toMatch(
      /personal account[^]*account: "ann@example.org"/,
    );

    // A TA's copy of the folder still has last week's export.
    for (const name of ['tpu-bucket.yaml', 'section-1.csv', 'groups.csv', 'accounts.csv'])
      sandbox.write(`ta/${name}`, sandbox.read(name));
    sandbox.write('ta/section-2.csv', gradebook('mk72', 'dee'));
    expect((await sandbox.cli('plan', { cwd: 'ta' })).stdout).toMatch(
      /another copy of this folder.*a different roster\./,
    );

    // Homework was due at 17:00 in Chicago, on a day that is past for this machine too.
    standIn.setClock('2021-02-12T22:59:00Z');
    await write(PAT, `${home(PO)}hw1/answer.py`, 'on time');
    await write(`user:${ANN}`, `${home(ANN)}hw1/../../x`, 'escape');
    standIn.setClock('2021-02-12T23:01:00Z');
    await write(`user:${MK}`, `${home(MK)}hw1/answer.py`, 'late');
    const collect = ['collect', 'hw1', '--out', 'submitted', '--due', '2021-02-12 17:00'];
    const { people } = await asTa(...collect);
    expect(Object.fromEntries(people.map(({ email, status }: any) => [email, status]))).toEqual({
      [ANN]: 'on-time',
      [AUDITOR]: 'missing',
      [EVE]: 'missing',
      [MK]: 'late',
      [PO]: 'on-time',
    });
    expect(sandbox.read(`submitted/${PO}/hw1/answer.py`)).toBe('on time');
    expect(readdirSync(sandbox.path('submitted')).sort()).toEqual([
      '.gitignore',
      ANN,
      'hw1.csv',
      MK,
      PO,
    ]);
    const [{ file }] = people[0].renamed;
    expect([file.startsWith(`${ANN}/hw1/`), sandbox.read(`submitted/${file}`)]).toEqual([
      true,
      'escape',
    ]);

    // After grading, Po changes a file, and Mk is given an extension.
    sandbox.write(`submitted/${PO}/hw1/answer.py`, 'graded');
    await write(PAT, `${home(PO)}hw1/answer.py`, 'second thoughts');
    await asTa(...collect.with(-1, '2021-02-13'), '--who', MK);
    expect((await asTa(...collect)).people.slice(-2)).toMatchObject([
      { email: MK, status: 'on-time', changed: false },
      { email: PO, status: 'on-time', changed: true },
    ]);
    expect(sandbox.read(`submitted/${PO}/hw1/answer.py`)).toBe('graded');

    // Nobody takes over a home with files by answering the form again.
    sandbox.write('accounts.csv', [...form, `2/14/2127 9:00:00,${PO},new@example.com`].join('\n'));
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toMatch(
      /\[handover\].*new@example.com/,
    );
    sandbox.write('accounts.csv', form.join('\n'));

    const { places } = await asTa('usage');
    const at = (url: string) => places.find((place: any) => place.url === url);
    expect([at(home(DEE)), at(team), at(home(AUDITOR))]).toMatchObject([
      { member: `user:${DEE}`, bytes: 11, dropped: true },
      { team: 'Team Diffusion', bytes: 7, dropped: false },
      { objects: 0, lastWrite: null },
    ]);

    // The term ends, but for the student with an extension.
    standIn.setClock('2127-06-16T05:00:00Z');
    expect([
      await can(PAT, home(PO)),
      await can(TPU, team),
      await can(`user:${MK}`, home(MK)),
    ]).toEqual([READ_ACCESS, READ_ACCESS, FULL_ACCESS]);
    standIn.setClock('2127-08-02T05:00:00Z');
    expect(await can(`user:${MK}`, home(MK))).toEqual(READ_ACCESS);

    writeConfig(sandbox, { ...config, course: { ...course, ends: '2021-06-15' } });
    expect(await diagnosed(PAT, `${home(PO)}x`)).toMatch(
      /Writing ended for po4@example.edu with 2021-06-15[^]*ends: /,
    );
    writeConfig(sandbox, config);

    const archive = await asTa('collect', '--out', 'archive');
    expect(archive.people.reduce((sum: number, { files }: any) => sum + files, 0)).toBe(6);
    expect(sandbox.read(`archive/${DEE}/notes.txt`)).toBe('left behind');
    expect(sandbox.read('archive/team-diffusion/checkpoints/1')).toBe('weights');
    const flags = ['--allow-data-loss', 'cs101', '--allow-data-loss', 'cs101-*'];
    expectExit(await sandbox.cli('destroy', '--yes', ...flags), 0);
    expect(standIn.bucketNames()).toEqual(['cs101-state']);
    expect(standIn.objectNames('cs101-state')).toEqual(['tpu/default.tfstate']);
  });
});
