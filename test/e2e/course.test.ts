import { describe, expect } from 'vitest';
import { FULL_ACCESS, NO_ACCESS, READ_ACCESS, type StandIn } from '../standin/index.js';
import type { LoggedRequest } from '../standin/traffic.js';
import {
  deploy,
  expectExit,
  expectNoChanges,
  refused,
  startDeployed,
  writeConfig,
} from '../support/deploying.js';
import { e2e } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const [ANN, BO, CY, OTHER_ANN, PROF] = [
  'ann@a.edu',
  "bo.o'neil+x@a.edu",
  'cy@a.edu',
  'ann@b.edu',
  'prof@a.edu',
];
const COURSE = { bucket: 'cs101', location: 'us-central1', roster: 'roster.csv', staff: [PROF] };

function enrol(sandbox: Sandbox, ...rows: string[]) {
  sandbox.write('roster.csv', ['Email,Team', ...rows, ''].join('\n'));
}

async function handout(sandbox: Sandbox): Promise<Record<string, any>> {
  const { people } = JSON.parse(expectExit(await sandbox.cli('handout', '--json'), 0).stdout);
  return Object.fromEntries(
    people.map((person: any) => [person.member.replace('user:', ''), person]),
  );
}

function split(url: string): [bucket: string, path: string] {
  const [, bucket, path] = /^gs:\/\/([^/]+)\/(.*)$/.exec(url)!;
  return [bucket!, path!];
}

const abilities = (standIn: StandIn, who: string, url: string) =>
  standIn.as(`user:${who}`).abilities(...split(url));
const DENIED = { ...NO_ACCESS, getBucket: expect.any(Boolean) };

describe.concurrent.for(['folders', 'buckets'])('a course with layout: %s', (layout) => {
  e2e(
    'gives each person their own, through add, drop, re-enrol, term end and teardown',
    async ({ sandbox, standIn }) => {
      const can = (who: string, url: string) => abilities(standIn, who, url);
      standIn.setClock('2027-06-16T04:59:59Z');
      enrol(sandbox, `${ANN},Red`, `${BO},Red`, `${CY},Blue`);
      const { stdout } = await deploy(sandbox, {
        timezone: 'America/Chicago',
        course: { ...COURSE, layout, ends: '2027-06-15' },
      });
      expect(stdout).toMatch(/gcloud storage cp .* gs:\/\/cs101\/shared\/data\//);
      const people = await handout(sandbox);
      for (const who of [ANN, BO, CY]) {
        const { home, team, shared } = people[who];
        expect([await can(who, home), await can(who, team), await can(who, shared)]).toEqual([
          FULL_ACCESS,
          FULL_ACCESS,
          READ_ACCESS,
        ]);
        expect(await can(PROF, home)).toEqual(FULL_ACCESS);
        expect(standIn.objectNames(split(home)[0])).toContain(`${split(home)[1]}.keep`);
      }
      expect([await can(ANN, people[BO].home), await can(ANN, people[CY].team)]).toEqual([
        DENIED,
        DENIED,
      ]);
      for (const prefix of ['', 'students/'])
        expect((await standIn.as(`user:${ANN}`).list('cs101', prefix)).status).toBe(403);
      expect(await can(PROF, people[ANN].shared)).toEqual(FULL_ACCESS);
      await expectNoChanges(sandbox);

      const [cysBucket, cysPath] = split(people[CY].home);
      await standIn.as(`user:${CY}`).write(cysBucket, `${cysPath}model.ckpt`, 'weights');
      enrol(sandbox, `${OTHER_ANN},`, `${ANN},Red`, `${BO},Red`);
      const dropped = await deploy(sandbox, undefined);
      for (const url of [people[CY].home, people[CY].team])
        expect(dropped.stdout).toContain(`Files stay in ${url.replace(/\/work\/$/, '')}`);
      for (const url of [people[CY].home, people[CY].team, people[CY].shared])
        expect(await can(CY, url)).toEqual(NO_ACCESS);
      expect((await standIn.as(`user:${PROF}`).read(cysBucket, `${cysPath}model.ckpt`)).text).toBe(
        'weights',
      );
      const later = await handout(sandbox);
      expect(later[ANN].home).toBe(people[ANN].home);
      expect([
        await can(OTHER_ANN, later[OTHER_ANN].home),
        await can(OTHER_ANN, later[ANN].home),
      ]).toEqual([FULL_ACCESS, DENIED]);
      await expectNoChanges(sandbox);

      enrol(sandbox, `${ANN},Red`, `${BO},Red`, `${CY},`);
      await deploy(sandbox, undefined);
      expect((await standIn.as(`user:${CY}`).read(cysBucket, `${cysPath}model.ckpt`)).text).toBe(
        'weights',
      );

      standIn.setClock('2027-06-16T05:00:00Z');
      expect([await can(ANN, people[ANN].home), await can(ANN, people[ANN].team)]).toEqual([
        READ_ACCESS,
        READ_ACCESS,
      ]);

      expect(await refused(sandbox, standIn, 'destroy', '--yes')).toContain(
        `--allow-data-loss ${cysBucket}`,
      );
      expectExit(
        await sandbox.cli(
          'destroy',
          '--yes',
          '--allow-data-loss',
          layout === 'folders' ? 'cs101' : 'cs101-*',
        ),
        0,
      );
      expect(standIn.bucketNames()).toEqual([]);
    },
  );

  e2e(
    'enrols and revokes the others, names each account that Google refuses, and exits 1',
    async ({ sandbox, standIn }) => {
      const course = { ...COURSE, staff: [], layout };
      enrol(sandbox, `${ANN},Red`, `${CY},Red`);
      await startDeployed(sandbox, { course });
      const [good, gone] = ['tpu', 'gone'].map((id) => `${id}@p.iam.gserviceaccount.com`);
      standIn.setMissingAccounts(['user:typo@a.edu', 'user:zed@a.edu', `serviceAccount:${gone}`]);
      enrol(sandbox, 'zed@a.edu,Red', `${ANN},Red`, 'typo@a.edu,', `${BO},Red`);
      writeConfig(sandbox, { course: { ...course, teams: { Red: { writers: [good, gone] } } } });
      const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
      expect(stderr.match(/^error: \S+ \S+@.*/gm)).toEqual([
        'error: roster.csv:2: zed@a.edu: not a Google account',
        'error: roster.csv:4: typo@a.edu: not a Google account',
        `error: tpu-bucket.yaml:2: serviceAccount:${gone}: not a Google account`,
      ]);
      expect(stderr).toContain('exclude: ["typo@a.edu", "zed@a.edu"]');
      const { home, team, shared } = (await handout(sandbox))[BO];
      const can = (who: string, url: string) => abilities(standIn, who, url);
      expect([await can(BO, home), await can(BO, team), await can(BO, shared)]).toEqual([
        FULL_ACCESS,
        FULL_ACCESS,
        READ_ACCESS,
      ]);
      expect(await standIn.as(`serviceAccount:${good}`).abilities(...split(team))).toEqual(
        FULL_ACCESS,
      );
      expect([await can(CY, team), await can(CY, shared)]).toEqual([NO_ACCESS, NO_ACCESS]);

      const people = { 'zed@a.edu': { account: 'zed@example.com' } };
      await deploy(sandbox, { course: { ...course, people, exclude: 'typo@a.edu' } });
      expect(await can('zed@example.com', team)).toEqual(FULL_ACCESS);
      await expectNoChanges(sandbox);
    },
  );

  e2e('finds the refused accounts where Google names none', async ({ sandbox, standIn }) => {
    const message = 'One or more users named in the policy do not belong to a permitted customer.';
    const isOutsider = ({ method, body }: LoggedRequest) =>
      method === 'PUT' && /@b\.edu/.test(body);
    standIn.fail(isOutsider, { status: 412, message, every: 1 });
    enrol(sandbox, `${ANN},Red`, `${OTHER_ANN},Red`);
    writeConfig(sandbox, { course: { ...COURSE, layout, teams: { Red: { writers: CY } } } });
    const { stderr } = expectExit(await sandbox.cli('deploy', '--yes'), 1);
    expect(stderr.match(/^error: \S+ \S+@.*/gm)).toEqual([
      `error: roster.csv:3: ${OTHER_ANN}: outside your organisation's allowed domains`,
    ]);
    const { team } = (await handout(sandbox))[ANN];
    for (const who of [ANN, CY]) expect(await abilities(standIn, who, team)).toEqual(FULL_ACCESS);
  });
});

e2e.concurrent(
  'removing one of two sections needs --allow-removals',
  async ({ sandbox, standIn }) => {
    const rows = Array.from({ length: 10 }, (_, i) => `s${i}@a.edu,`);
    enrol(sandbox, ...rows);
    await startDeployed(sandbox, { course: { ...COURSE, staff: [] } });
    enrol(sandbox, ...rows.slice(3));
    expectExit(await sandbox.cli('plan'), 0);
    enrol(sandbox, ...rows.slice(5));
    writeConfig(sandbox, { course: { ...COURSE, staff: [] } });
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
      "remove 5 of the class's 10 students",
    );
    await deploy(sandbox, undefined, '--allow-removals');
    expect(standIn.managedFolders('cs101')).toHaveLength(6);
  },
);

e2e.concurrent(
  'a large class on a local state is told the faster way, and survives Ctrl-C',
  async ({ sandbox, standIn }) => {
    enrol(sandbox, ...Array.from({ length: 50 }, (_, i) => `s${i}@a.edu,`));
    writeConfig(sandbox, { course: { ...COURSE, staff: [] } });
    const running = sandbox.spawnCli('deploy', '--yes');
    await standIn.waitFor(/^PUT .*students.*\/iam/);
    running.signalGroup('SIGINT');
    expectExit(await running.result, 1);
    expect(sandbox.read('tpu-bucket.tfstate')).toContain('google_storage_managed_folder');

    const { stderr } = await deploy(sandbox, undefined);
    expect(stderr).toContain('\n  state: gs://cs101-state/tpu-bucket\n');
    expect(standIn.objectNames('cs101')).toHaveLength(51);

    expectExit(await sandbox.cli('synth'), 0);
    expectExit(await sandbox.terraform('cdktf.out/stacks/tpu-bucket', 'init'), 0);
    expectExit(
      await sandbox.terraform('cdktf.out/stacks/tpu-bucket', 'plan', '-detailed-exitcode'),
      0,
    );
    expectExit(await sandbox.cli('destroy', '--yes'), 0);
    expect(standIn.bucketNames()).toEqual([]);
  },
);
