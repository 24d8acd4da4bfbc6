import { expect } from 'vitest';
import { parse } from 'yaml';
import { CONFIG, TPU } from '../fix/support.js';
import { OWNER, PROJECT } from '../standin/index.js';
import { expectExit } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import { HAND_MADE } from './buckets.js';

const FILE = 'tpu-bucket.yaml';

it('starts a config, in our keys where they say the same, and only reads', async ({
  sandbox,
  standIn,
}) => {
  standIn.addBucket('lab-data', HAND_MADE['lab-data']);
  const { code, stdout, stderr } = await sandbox.cli(
    'adopt',
    'gs://lab-data/',
    '--project',
    PROJECT,
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('Next: tpu-bucket deploy');
  expect(stdout).not.toMatch(/multi-region|multipart uploads|Versioning keeps|Uniform access/);
  expect(parse(sandbox.read(FILE))).toMatchObject({
    project: PROJECT,
    projectNumber: 123456789012,
    buckets: [
      {
        manage: 'import',
        location: 'us-central1',
        labels: { team: 'vision', year: '007', on: 'true' },
        softDeleteDays: 30,
        expire: { 'tmp/': 7 },
        maxOldVersions: 3,
        abortIncompleteMultipartUploadDays: 2,
        settings: {
          lifecycleRule: [{ condition: { age: 30 } }, { condition: { withState: 'LIVE' } }],
        },
      },
    ],
  });
  expect(standIn.requests(({ method }) => method !== 'GET')).toEqual([]);
});

it('appends to a config, and says what it would improve', async ({ sandbox, standIn }) => {
  const before = `${CONFIG}    # readers: [me@example.com]\n`;
  sandbox.write(FILE, before);
  standIn.addBucket('lab-site', { ...HAND_MADE['lab-site'], versioning: { enabled: true } });
  standIn.grant('lab-site', 'roles/storage.objectViewer', 'allUsers');
  const { stdout } = await sandbox.cli('adopt', 'lab-site');
  expect(sandbox.read(FILE).startsWith(`${before}  - name: lab-site\n`)).toBe(true);
  for (const advice of [
    '--member=allUsers',
    'prevent public',
    'Uniform access',
    'multi-region',
    'maxOldVersions',
    'Soft delete',
    'multipart',
  ])
    expect(stdout).toContain(advice);
});

it.for([CONFIG, CONFIG.replace(/projectNumber.*\n/, '')])(
  "needs --project for another project's bucket",
  async (config, { sandbox, standIn }) => {
    sandbox.write(FILE, config);
    standIn.addProject({ id: 'other-project', number: '999', owners: [OWNER] });
    standIn.addBucket('lab-plain', {}, 'other-project');
    expect(await sandbox.cli('adopt', 'lab-plain')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('numbered 999'),
    });
    expect(sandbox.read(FILE)).toBe(config);
    await sandbox.cli('adopt', 'lab-plain', '--project', 'other-project');
    expect(parse(sandbox.read(FILE)).buckets[1]).toMatchObject({
      project: 'other-project',
      projectNumber: '999',
    });
  },
);

const withRule = (condition: object): object => ({
  lifecycle: { rule: [{ action: { type: 'Delete' }, condition }] },
});

it.for<[string, string, object | undefined, RegExp]>([
  [
    'a listed bucket',
    `${CONFIG}  - { name: lab-x, location: US }\n`,
    {},
    /already in the config, at tpu-bucket.yaml:6/,
  ],
  [
    'one with only grants',
    `${CONFIG}  - { name: lab-x, manage: grants }\n`,
    {},
    /these keys:\n +name: lab-x\n +manage: import/,
  ],
  ['a missing bucket', CONFIG, undefined, /no bucket gs:\/\/lab-x/],
  [
    "the state's bucket",
    `${CONFIG}state: gs://lab-x/state\n`,
    {},
    /state can't be kept in "lab-x"/,
  ],
  [
    'a rule that could lose a condition',
    CONFIG,
    withRule({ age: 1, sizeAboveBytes: '9' }),
    /sizeAboveBytes/,
  ],
  [
    'a prefix that would be rewritten',
    CONFIG,
    withRule({ age: 1, matchesPrefix: ['{region}/'] }),
    /\{region\}/,
  ],
])('refuses %s', async ([, config, settings, message], { sandbox, standIn }) => {
  sandbox.write(FILE, config);
  if (settings) standIn.addBucket('lab-x', settings);
  expect(await sandbox.cli('adopt', 'gs://lab-x')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
  expect(sandbox.read(FILE)).toBe(config);
});

it('writes no config without a project, or without access', async ({ sandbox, standIn }) => {
  standIn.addBucket('lab-x');
  expect(await sandbox.cli('adopt', 'lab-x')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--project'),
  });
  expect(
    await sandbox.cli('adopt', 'lab-x', '--project', PROJECT, { as: 'user:eve@example.com' }),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining('roles/storage.admin') });
  expect(sandbox.exists(FILE)).toBe(false);
});

it('writes several buckets, or none of them', async ({ sandbox, standIn }) => {
  sandbox.write(FILE, CONFIG);
  for (const name of ['lab-a', 'lab-b']) standIn.addBucket(name);
  standIn.addBucket('lab-odd', withRule({ age: 1, sizeAboveBytes: '9' }));
  for (const last of ['lab-odd', 'lab-missing', 'demo-data']) {
    const { stderr } = expectExit(await sandbox.cli('adopt', 'lab-a', last), 1);
    expect(stderr).toContain(`gs://${last}`);
  }
  const fault = standIn.fail(/lab-b\/iam$/, { status: 403, every: 1 });
  expectExit(await sandbox.cli('adopt', 'lab-a', 'lab-b', '--grants'), 1);
  fault.clear();
  expect(sandbox.read(FILE)).toBe(CONFIG);

  expectExit(await sandbox.cli('adopt', '--grants', 'gs://lab-a', 'lab-b', 'lab-a'), 0);
  const names = parse(sandbox.read(FILE)).buckets.map(({ name }: any) => name);
  expect(names).toEqual(['demo-data', 'lab-a', 'lab-b']);
});

const role = (name: string) => `roles/storage.${name}`;
const until = (day: string, instant: string) => ({
  title: `until-${day}`,
  expression: `request.time < timestamp("${instant}T00:00:00Z")`,
});

it('takes in exactly the grants that it can, and names the rest', async ({ sandbox, standIn }) => {
  sandbox.write(FILE, CONFIG);
  standIn.addBucket('lab-x');
  standIn.addManagedFolder('lab-x', 'evals/');
  const grant = (name: string, member: string, options?: object) =>
    standIn.grant('lab-x', role(name), member, options);
  grant('objectUser', 'user:ann@example.com');
  grant('bucketViewer', 'user:ann@example.com');
  grant('objectViewer', 'group:lab@example.com');
  grant('legacyBucketReader', 'group:lab@example.com');
  grant('admin', 'user:bo@example.com', { condition: until('2099-03-31', '2099-04-01') });
  grant('admin', 'user:bo@example.com', { condition: until('2098-03-31', '2098-04-01') });
  grant('admin', 'user:cy@example.com', { condition: until('2099-03-31', '2099-03-31') });
  grant('admin', 'user:di@example.com', {
    condition: { ...until('2099-03-31', '2099-04-01'), title: 'spring' },
  });
  grant('objectViewer', 'allUsers');
  grant('objectViewer', `projectViewer:${PROJECT}`);
  grant('objectUser', 'user:eve@example.com', { folder: 'evals/' });

  const { stdout } = expectExit(await sandbox.cli('adopt', 'lab-x', '--grants'), 0);
  const { admins, writers, readers, tpu, roles, folders } = parse(sandbox.read(FILE)).buckets[1];
  expect({ admins, writers, readers, tpu, roles, folders }).toEqual({
    admins: [{ who: 'user:bo@example.com', until: '2099-03-31' }],
    writers: ['user:ann@example.com'],
    roles: {
      [role('legacyBucketReader')]: ['group:lab@example.com'],
      [role('objectViewer')]: ['group:lab@example.com'],
    },
  });
  expect(stdout).toContain('gives 5 grants');
  expect(stdout.match(/^ {2}- \S+ holds .*/gm)?.sort()).toEqual(
    [
      /allUsers .* public/,
      /projectViewer:demo-project holds objectViewer on .* not an identity/,
      /user:bo.* another length of time/,
      /user:cy.* Its condition/,
      /user:di.* Its condition/,
      /user:eve.*lab-x\/evals\/.* managed folder/,
    ].map((line) => expect.stringMatching(line)),
  );
});

it('says which grants stay outside, and takes them in later', async ({ sandbox, standIn }) => {
  sandbox.write(
    FILE,
    CONFIG.replace(/projectNumber.*\n/, '').replace(/buckets:.*/s, 'buckets: []\n'),
  );
  standIn.addBucket('lab-x');
  standIn.grant('lab-x', role('objectAdmin'), TPU);
  const { stdout } = expectExit(await sandbox.cli('adopt', 'lab-x'), 0);
  expect(stdout).toContain(`${TPU} holds objectAdmin`);
  expect(stdout).toContain('run: tpu-bucket adopt gs://lab-x --grants');
  expect((await sandbox.cli('verify')).stdout).toContain('The config has no grants here');

  expectExit(await sandbox.cli('adopt', 'gs://lab-x', '--grants'), 0);
  const taken = sandbox.read(FILE);
  expect(parse(taken).buckets).toMatchObject([
    { roles: { [role('objectAdmin')]: [`serviceAccount:${TPU}`] } },
  ]);
  expect((await sandbox.cli('adopt', 'lab-x', '--grants')).stdout).toContain('needs no change');
  expect(sandbox.read(FILE)).toBe(taken);

  standIn.revoke('lab-x', role('objectAdmin'), TPU);
  expect(expectExit(await sandbox.cli('verify'), 1).stdout).toContain('[missing-grant]');
});
