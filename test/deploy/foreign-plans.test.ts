import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { reportFromPlan } from '../../src/commands/deploy/from-plan.js';
import { planAsMarkdown } from '../../src/commands/deploy/report/markdown.js';
import { formatPlan } from '../../src/commands/deploy/report/text.js';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { InputError, OperationError } from '../../src/model/problem.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { readFixture, type Recording } from './recording/recording.js';

// Signing in is replaced, since with no token it would search for credentials.
it.for([
  ['bucket', 'create', []],
  ['bucket', 'replace-empty', ['data-loss']],
  ['expiry', 'longer-or-unused', ['expiry', 'expiry', 'expiry']],
  ['modes', 'to-authoritative', []],
] as const)('signed out, %s %s is judged with care', async ([scenario, name, ids], { sandbox }) => {
  const connect = vi.spyOn(CloudStorage, 'connect').mockRejectedValue(new OperationError('None.'));
  sandbox.write('plan.json', JSON.stringify(readFixture<Recording>(scenario, name).plan));
  const report = await reportFromPlan(sandbox.path('plan.json'), { allowDataLoss: [] }).finally(
    () => connect.mockRestore(),
  );
  expect(report.refusals.map(({ id }) => id)).toEqual(ids);
  expect(report.notes.at(-1)).toContain('Without credentials');
});

it.for(['', '[]', 'null', '{"values": {}}', '{"type": "version"}\n{"type": "change"}'])(
  'refuses %j as a plan',
  async (text, { sandbox }) => {
    sandbox.write('plan.json', text);
    await expect(reportFromPlan(sandbox.path('plan.json'), { allowDataLoss: [] })).rejects.toThrow(
      'terraform show -json',
    );
  },
);

it('a damaged plan is refused or reported, and shows no control character', async ({ sandbox }) => {
  const connect = vi.spyOn(CloudStorage, 'connect').mockRejectedValue(new OperationError('None.'));
  const plans = [
    ['bucket', 'update'],
    ['expiry', 'new-and-shorter'],
    ['modes', 'to-authoritative'],
    ['course-folders', 'drop-and-add'],
  ].map(([scenario, name]) => JSON.stringify(readFixture<Recording>(scenario!, name!).plan));
  const slotsIn = (value: any): [holder: any, key: string][] =>
    Object.keys(value && typeof value === 'object' ? value : {}).flatMap((key) => [
      [value, key],
      ...slotsIn(value[key]),
    ]);
  const damage = fc.constantFrom<unknown>(
    null,
    5,
    true,
    '',
    'a\x1b[2J\r\u202e',
    [],
    [null],
    [5],
    {},
    [{}],
    [[]],
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...plans),
    fc.nat(),
    damage,
    async (text, at, value) => {
      const plan = JSON.parse(text);
      const slots = slotsIn(plan);
      const [holder, key] = slots[at % slots.length]!;
      holder[key] = value;
      sandbox.write('plan.json', JSON.stringify(plan));
      const report = await reportFromPlan(sandbox.path('plan.json'), { allowDataLoss: [] }).catch(
        (error) => void expect(error).toBeInstanceOf(InputError),
      );
      if (report)
        expect(formatPlan(report) + planAsMarkdown(report)).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 }).finally(() => connect.mockRestore());
});

it.for([
  ['{"resource_changes": [{"address": "a.b", "mode": "managed", "type": "a"}]}', '[0].change'],
  [`{"resource_changes": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 'levels deep'],
])('says what is wrong with a plan: %$', async ([text, words], { sandbox }) => {
  sandbox.write('plan.json', text!);
  const { code, stderr } = await sandbox.cli('plan', '--from', 'plan.json');
  expect([code, stderr]).toEqual([2, expect.stringContaining(words!)]);
});

it.for([[[]], [['--json']]])(
  'a name clears no screen, with %j',
  async ([flags], { sandbox, standIn }) => {
    standIn.addBucket('demo-data');
    standIn.putObject('demo-data', '\x1b[2J\x9b/a');
    const rule = {
      action: [{ type: 'Delete' }],
      condition: [{ matches_prefix: ['\x1b[2J\x9b/'] }],
    };
    const before = { name: 'demo-data', location: '\x1b]0;\x07' };
    const change = { actions: ['update'], before, after: { ...before, lifecycle_rule: [rule] } };
    const resource = { address: 'a.b', mode: 'managed', type: 'google_storage_bucket', change };
    const stdin = JSON.stringify({ resource_changes: [resource] });
    const { stdout, stderr } = await sandbox.cli('plan', '--from', '-', ...flags!, { stdin });
    expect(stderr).toContain('[expiry]');
    expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
  },
);

describe('the plan of plain Terraform', () => {
  const DATA = { name: 'demo-data', location: 'US' };
  const grant = (role: string, who: object) => ({
    bucket: 'demo-data',
    role: `roles/storage.${role}`,
    ...who,
  });
  const MEMBER = grant('objectViewer', { member: 'user:a@example.com' });
  const change = (type: string, actions: string[], before: object, after?: object) => ({
    ...{ address: `${type}.a`, mode: 'managed', type: `google_storage_${type}` },
    change: { actions, before, after, after_unknown: null },
  });
  const report = async (sandbox: Sandbox, ...changes: object[]) => {
    const stdin = JSON.stringify({ resource_changes: changes });
    return JSON.parse((await sandbox.cli('plan', '--from', '-', '--json', { stdin })).stdout);
  };

  it('loses what a new role displaces, and what a replaced bucket takes along', async ({
    sandbox,
    standIn,
  }) => {
    standIn.addBucket('demo-data');
    standIn.grant('demo-data', 'roles/storage.objectAdmin', 'boss@example.com');
    const [before, after] = ['objectViewer', 'objectAdmin'].map((role) =>
      grant(role, { members: ['user:a@example.com'] }),
    );
    const losers = async (...changes: object[]) =>
      (await report(sandbox, ...changes)).losses.map(({ member }: any) => member);
    expect(
      await losers(change('bucket_iam_binding', ['delete', 'create'], before!, after)),
    ).toContain('user:boss@example.com');
    const replaced = change('bucket', ['delete', 'create'], DATA, { ...DATA, location: 'EU' });
    expect(await losers(replaced, change('bucket_iam_member', ['no-op'], MEMBER, MEMBER))).toEqual([
      'user:a@example.com',
    ]);
    expect(await losers(change('bucket_iam_member', ['forget'], MEMBER))).toEqual([]);
  });

  it('is refused if a folder would take its objects along', async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-data');
    standIn.putObject('demo-data', 'runs/model.ckpt');
    const folder = { bucket: 'demo-data', name: 'runs/', force_destroy: true };
    const { refusals } = await report(sandbox, change('folder', ['delete'], folder));
    expect(refusals).toMatchObject([{ id: 'data-loss' }]);
  });
});

test("users' text makes no markup, mention or cell in Markdown", () => {
  const markdown = planAsMarkdown({
    changes: true,
    buckets: [
      { name: 'demo-data', location: 'US', action: 'update', details: ['a|b <i> @team [x](y)'] },
    ],
    gains: [
      {
        member: 'user:a_b@example.com',
        on: 'gs://demo-data/`|\n/',
        roles: ['roles/storage.admin'],
        condition: 'until-2099-01-01',
      },
    ],
    losses: [],
    notes: ['# *one*'],
    refusals: [],
  });
  expect(markdown).toMatchInlineSnapshot(`
    "### Planned changes

    | Change | Bucket | Location | Details |
    | --- | --- | --- | --- |
    | update | \`gs://demo-data\` | US | a\\|b \\<i\\> @<!---->team \\[x\\](y) |

    | Access | Who | Roles | On |
    | --- | --- | --- | --- |
    | gains | \`user:a_b@example.com\` | admin (roles/storage.admin) until 2099-01-01 | gs://demo-data/\\\`\\|<br>/ |

    - #<!----> \\*one\\*"
  `);
});
