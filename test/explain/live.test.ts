import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { seed } from '../handout/support.js';
import { oneBucket } from '../model/support.js';
import { expectExit, writeConfig, WRITES } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const DATA = 'demo-data';
const AUDITOR = 'user:auditor@example.com';

function setUp(sandbox: Sandbox): void {
  const { standIn } = sandbox;
  writeConfig(
    sandbox,
    oneBucket({ readers: { who: 'guest@example.com', until: '2020-01-01' }, admins: AUDITOR }),
  );
  seed(sandbox);
  standIn.addManagedFolder(DATA, '=secret/');
  standIn.grant(DATA, 'roles/storage.objectUser', 'rogue@example.com', { folder: '=secret/' });
  standIn.grantOnProject('roles/viewer', 'viewer@example.com');
  standIn.grantOnProject('roles/storage.objectViewer', 'backup@example.com');
  standIn.grantOnProject('roles/dataproc.worker', 'spark@example.com');
}

const live = async (sandbox: Sandbox, ...flags: Parameters<Sandbox['cli']>) =>
  JSON.parse(
    expectExit(await sandbox.cli('explain', '--live', '--json', ...(flags as string[])), 0).stdout,
  );

it('lists each live grant with where it comes from, and only reads', async ({
  sandbox,
  standIn,
}) => {
  setUp(sandbox);
  const { grants, unseen } = await live(sandbox);
  const of = (name: string) =>
    grants.find(({ member }: any) => member === `user:${name}@example.com`);
  expect(['auditor', 'guest', 'rogue', 'viewer', 'backup'].map(of)).toMatchObject([
    { source: 'config', on: 'gs://demo-data', ended: false },
    { source: 'config', ended: true },
    { source: 'elsewhere', on: 'gs://demo-data/=secret/' },
    { source: 'project-default', through: 'projectViewer:demo-project' },
    { source: 'elsewhere', on: 'projects/demo-project' },
  ]);
  expect(unseen[0]).toContain('roles/dataproc.worker');
  const csv = await sandbox.cli('explain', '--live', '--format', 'csv');
  expect(parse<any>(csv.stdout, { bom: true, columns: true }).map(({ member }) => member)).toEqual(
    grants.map(({ member }: any) => member),
  );
  expect(csv.stderr).toContain('Not seen:');
  expect((await sandbox.cli('explain', '--live')).stdout).toMatch(
    /user:rogue@example\.com +gs:\/\/demo-data\/=secret\/ +elsewhere +read and write/,
  );
  expect(standIn.requests(WRITES)).toEqual([]);
});

it.for(['guest', 'rogue', 'viewer', 'backup', 'owner', 'nobody'])(
  'answers for %s as the stand-in does',
  async (name, { sandbox, standIn }) => {
    setUp(sandbox);
    const who = `${name}@example.com`;
    for (const path of ['', '=secret/']) {
      const { read, list, write, overwrite } = await standIn.as(who).abilities(DATA, path);
      expect(await live(sandbox, '--who', who, '--path', `gs://${DATA}/${path}`)).toMatchObject({
        read,
        list,
        write,
        overwrite,
      });
    }
  },
);

it('says what the caller may not read, and answers unknown there', async ({ sandbox }) => {
  setUp(sandbox);
  const admin = await live(sandbox, '--who', 'viewer@example.com', { as: AUDITOR });
  expect([admin.read, admin.unseen[0]]).toEqual([
    null,
    expect.stringContaining('The roles on projects/demo-project'),
  ]);
  const stranger = await live(sandbox, '--who', 'rogue@example.com', {
    as: 'user:nobody@example.com',
  });
  expect([stranger.write, stranger.unseen[0]]).toEqual([
    null,
    expect.stringContaining('The grants on gs://demo-data'),
  ]);
});

it('names whom and where it searched when it finds no grant', async ({ sandbox }) => {
  setUp(sandbox);
  const { stdout } = await sandbox.cli('explain', '--live', '--who', 'gone@example.com');
  expect(stdout).toContain('Found no grant for gone@example.com on gs://demo-data.');
});

it("sums up the places that only a group's grant leaves unknown", async ({ sandbox }) => {
  const buckets = Array.from({ length: 25 }, (_, i) => ({
    name: `demo-${i}`,
    location: 'us-east5',
    readers: 'group:lab@example.com',
  }));
  writeConfig(sandbox, { buckets });
  const { stdout } = await sandbox.cli('explain', '--who', 'ann@example.com');
  expect(stdout.match(/.*unknown.*/g)).toEqual([
    expect.stringMatching(/and 22 more is unknown: it may be in group:lab@example\.com/),
  ]);
});
