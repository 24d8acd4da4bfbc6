// The guard on `copied` and the deletion that follows it, against the stand-in and with no Terraform.
import { expect } from 'vitest';
import { findRefusals } from '../../src/commands/deploy/guards/all.js';
import { BUCKET } from '../../src/commands/deploy/kinds/bucket.js';
import { newStep, type Step } from '../../src/commands/deploy/plan.js';
import { planFrom } from '../../src/commands/deploy/steps.js';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { parseState } from '../../src/io/terraform/state.js';
import { TYPE } from '../../src/model/address.js';
import { deploymentOf, faultsOf } from '../model/support.js';
import type { StandIn } from '../standin/index.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const CONFIG = { project: 'demo-project', buckets: [], copied: { old: 'new' } };
const KEY = { encryption: { defaultKmsKeyName: 'projects/p/locations/l/keyRings/r/cryptoKeys/k' } };
const EXPIRING = { lifecycle: { rule: [{ action: { type: 'Delete' }, condition: { age: 30 } }] } };
const allowing = (guard: string, bucket: string, until = '2999-01-01') => ({
  allow: { guard, bucket, until, reason: 'tested' },
});
const deletion = (bucket: string): Step =>
  newStep(TYPE.bucket, `${TYPE.bucket}.${bucket}`, 'delete', {
    bucket,
    before: { name: bucket, location: 'US-EAST5' },
  });

async function planned(sandbox: Sandbox, keys: object = {}, deleted = ['old']) {
  const deployment = deploymentOf({ ...CONFIG, ...keys });
  const cloud = await CloudStorage.connect({ project: 'demo-project', env: sandbox.env });
  const checker = { command: 'plan', cloud, allowDataLoss: [], allow: deployment.allow } as const;
  const draft = {
    source: 'config',
    isDestroy: false,
    state: parseState('', ''),
    deployment,
    stack: {},
  } as const;
  const plan = await planFrom(draft, deleted.map(deletion), checker);
  const refusals = await findRefusals(plan, checker);
  const runner: any = { cloud, tell() {}, async checkpoint() {} };
  return {
    refusals,
    ids: refusals.map(({ id }) => id),
    run: () => BUCKET.run!(plan.steps.slice(0, 1), runner),
  };
}

function seed(standIn: StandIn, old: object = {}, copy: object = {}): void {
  standIn.setPageSize(2);
  standIn.addBucket('old', old);
  standIn.addBucket('new', copy);
  for (const name of ['a', 'a/b', 'a-b', 'é', 'z'])
    for (const bucket of ['old', 'new']) standIn.putObject(bucket, name, name);
  standIn.putObject('new', 'b', 'only in the copy');
}

it.for([[{}], [KEY]])(
  'a whole copy lets the bucket go, with %j',
  async ([settings], { sandbox, standIn }) => {
    seed(standIn, settings, settings);
    const { ids, run } = await planned(sandbox);
    expect(ids).toEqual([]);
    await run();
    expect([standIn.bucketNames(), standIn.objectNames('new').length]).toEqual([['new'], 6]);
  },
);

it('names what is missing or differs, even where the loss of data is allowed', async ({
  sandbox,
  standIn,
}) => {
  seed(standIn, {}, { versioning: { enabled: true } });
  standIn.putObject('old', 'late', 'x');
  standIn.putObject('old', 'z', 'Z');
  // Only an old version of the copy matches.
  standIn.putObject('new', 'a', 'A');
  const { refusals } = await planned(sandbox, allowing('data-loss', 'old'));
  expect(refusals).toMatchObject([
    {
      id: 'not-copied',
      message: expect.stringMatching(/1 object missing: "late"\n +2 objects with .*: "a", "z"/),
    },
  ]);
});

it('takes no missing checksum for a match', async ({ sandbox, standIn }) => {
  seed(standIn);
  standIn.grantOnProject('roles/storage.admin', 'admin@example.com');
  for (const bucket of ['old', 'new'])
    await standIn
      .as('admin@example.com')
      .request('PATCH', `/storage/v1/b/${bucket}/o/z`, { md5Hash: null, crc32c: null });
  expect((await planned(sandbox)).ids).toEqual(['not-copied']);
});

it('keeps an object that is written after the check, or during the deletion', async ({
  sandbox,
  standIn,
}) => {
  seed(standIn);
  const { run } = await planned(sandbox);
  const { reached, release } = standIn.hold(/^DELETE .*\/old\/o\/z$/);
  void reached.then(() => standIn.putObject('old', 'z', 'newer')).then(release);
  await expect(run()).rejects.toThrow(/was written to gs:\/\/old after the plan/);
  expect(standIn.objectText('old', 'z')).toBe('newer');
});

it('old versions need data-loss, which no other entry gives', async ({ sandbox, standIn }) => {
  seed(standIn, { versioning: { enabled: true } });
  standIn.putObject('old', 'a', 'a');
  for (const keys of [
    {},
    allowing('expiry', 'old'),
    allowing('data-loss', 'new'),
    allowing('data-loss', 'old', '2020-01-01'),
  ])
    expect((await planned(sandbox, keys)).ids).toEqual(['data-loss']);
  const { ids, run } = await planned(sandbox, allowing('data-loss', 'old'));
  expect(ids).toEqual([]);
  await run();
  expect(standIn.bucketNames()).toEqual(['new']);
});

it('the copy must outlive the plan, and expire no sooner', async ({ sandbox, standIn }) => {
  seed(standIn, {}, EXPIRING);
  expect((await planned(sandbox)).ids).toEqual(['expiry']);
  expect((await planned(sandbox, allowing('expiry', 'new'))).ids).toEqual([]);
  expect((await planned(sandbox, allowing('data-loss', 'new'), ['old', 'new'])).ids).toEqual([
    'not-copied',
  ]);
  expect((await planned(sandbox, { copied: { old: 'absent' } })).ids).toEqual(['not-copied']);
  standIn.patchBucket('old', EXPIRING);
  expect((await planned(sandbox)).ids).toEqual([]);
});

it.for([
  [{ copied: { old: 'gs://old' } }, /own copy/],
  [{ allow: { guard: 'expiry', bucket: 'old', until: '2027-01-01' } }, /"reason" is missing/],
  [{ allow: { guard: 'expiry', bucket: 'old', until: '2027-01-01', reason: 'WHY' } }, /no reason/],
  [allowing('expiry', 'old', 'soon'), /not a day/],
  [allowing('all', 'old'), /can't be "all"/],
  [{ buckets: { name: 'old', manage: 'grants', iam: 'exclusive' } }, /"iam: exclusive" removes/],
] as const)('%j is refused', ([keys, message]) => {
  expect(faultsOf({ ...CONFIG, ...keys })).toMatchObject([
    { message: expect.stringMatching(message) },
  ]);
});
