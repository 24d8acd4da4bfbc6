// How a plan reads, and how a saved one bounds a deploy.
import { expect, it } from 'vitest';
import {
  guardApproved,
  parseSavedReport,
  readApproved,
  withApproval,
} from '../../src/commands/deploy/approved-file.js';
import { newStep, type Plan, type Step } from '../../src/commands/deploy/plan.js';
import { questionFor } from '../../src/commands/deploy/report/question.js';
import { reportPlan } from '../../src/commands/deploy/report/report.js';
import { formatPlan } from '../../src/commands/deploy/report/text.js';
import { parseState } from '../../src/io/terraform/state.js';
import { TYPE } from '../../src/model/address.js';
import { canonicalJson } from '../../src/model/collections.js';
import { deploymentOf, oneBucket } from '../model/support.js';
import { it as inSandbox } from '../support/fixtures.js';

const grantsOf = (keys: object) =>
  deploymentOf(oneBucket({ ...keys }, { projectNumber: 123456789012 })).buckets[0]!.grants;
const access = (before: object, after: object): Step =>
  newStep(TYPE.bucketBinding, 'binding', 'update', {
    grantsBefore: grantsOf(before),
    grantsAfter: grantsOf(after),
  });
const settings = (before: object, after: object): Step =>
  newStep(TYPE.bucket, 'bucket', 'update', {
    bucket: 'demo-data',
    before: { ...before },
    after: { ...after },
  });
const planOf = (steps: Step[], top = {}): Plan => ({
  source: 'config',
  isDestroy: false,
  state: parseState('', ''),
  deployment: deploymentOf(oneBucket({}, top)),
  stack: {},
  steps,
  notes: [],
});
const textOf = (step: Step, top = {}): string => formatPlan(reportPlan(planOf([step], top), []));
const saved = (...steps: Step[]): string =>
  JSON.stringify(withApproval(reportPlan(planOf(steps), []), planOf(steps)));
const guest = (until: string) => ({ readers: { who: 'a@x.com', until } });

it.for([
  [
    access({}, { readers: 'gke:training/maxtext' }),
    'Gains access (1 identity)\n  + gke:training/maxtext  read (bucketViewer, objectViewer) on gs://demo-data',
  ],
  [
    access({ writers: 'a@x.com' }, { readers: 'a@x.com' }),
    'Loses access (1 identity)\n  - user:a@x.com  write access only, and still reads, on gs://demo-data',
  ],
  [
    access(guest('2027-01-01'), guest('2027-06-15')),
    'Changes access (1 identity)\n  ~ user:a@x.com  read (bucketViewer, objectViewer) on gs://demo-data: until 2027-01-01 -> until 2027-06-15',
  ],
] as const)('shows a change of access as one line: %#', ([step, text]) => {
  expect(textOf(step)).toBe(text);
});

it("shows a setting under the config's key, in its unit", () => {
  const softDelete = (seconds: number) => ({
    soft_delete_policy: [{ retention_duration_seconds: seconds }],
  });
  expect(
    textOf(
      settings(
        { ...softDelete(604_800), retention_policy: [] },
        { ...softDelete(0), retention_policy: [{ retention_period: '172800' }] },
      ),
    ),
  ).toMatch(/retentionDays: none -> 2\n +softDeleteDays: 7 -> 0$/);
});

it('says when an allow entry has ended', () => {
  const allow = { guard: 'expiry', bucket: 'demo-data', until: '2020-01-31', reason: 'scratch' };
  expect(textOf(access({}, {}), { allow })).toContain('ended with 2020-01-31, and allows nothing');
});

it('a saved plan allows itself and less, and nothing else', () => {
  const [grant, label] = [access({}, { readers: 'a@x.com' }), settings({}, { labels: { a: 'b' } })];
  const approved = parseSavedReport(saved(grant, label), 'plan.json')!;
  const excess = (...steps: Step[]) => guardApproved(planOf(steps), approved).length;
  expect([excess(grant, label), excess(label), excess()]).toEqual([0, 0, 0]);
  expect([
    excess(access({}, { writers: 'a@x.com' })),
    excess(settings({}, { labels: { a: 'c' } })),
  ]).toEqual([1, 1]);
});

it('a deletion that rests on a copy approves no other', () => {
  const deletion = (rest: Partial<Step>) =>
    newStep(TYPE.bucket, 'bucket', 'delete', { before: { name: 'old' }, ...rest });
  const approved = parseSavedReport(
    saved(deletion({ copiedTo: 'new', deletesObjects: true })),
    'plan.json',
  )!;
  const others = [{ copiedTo: 'new' }, { deletesObjects: true }, { copiedTo: 'other' }];
  expect(others.map((rest) => guardApproved(planOf([deletion(rest)]), approved).length)).toEqual([
    0, 1, 1,
  ]);
});

it("a saved plan holds no resource's values, and can't be edited", () => {
  const text = saved(
    newStep('vault_secret', 'secret', 'create', { after: { data: 'hunter2' } }),
    access({}, { readers: 'a@x.com' }),
  );
  expect(text).not.toContain('hunter2');
  expect(() => parseSavedReport(text.replace('a@x.com', 'b@x.com'), 'plan.json')).toThrow(
    /plan\.json: This plan has been edited/,
  );
  expect(['{}', 'null', 'text'].map((other) => parseSavedReport(other, 'plan.json'))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it("summarizes a class, but not someone who gains another's home", () => {
  const home = (who: string, owner = who) => ({
    bucket: 'cs101',
    folder: `students/${owner}@a.edu/`,
    role: 'roles/storage.objectUser',
    member: `user:${who}@a.edu`,
    key: who,
  });
  const grantsAfter = [...['ann', 'bo', 'cy'].map((who) => home(who)), home('eve', 'ann')];
  const report = reportPlan(
    planOf([newStep(TYPE.folderPolicy, 'homes', 'update', { grantsAfter })]),
    [],
  );
  expect(report.gains).toHaveLength(4);
  expect(formatPlan(report).split('\n')).toEqual([
    'Gains access (4 identities)',
    '  + 3 students: ann@a.edu, bo@a.edu, cy@a.edu  read and write (objectUser) on their own home',
    '  + user:eve@a.edu  read and write (objectUser) on gs://cs101/students/ann@a.edu/',
  ]);
});

it('repeats what will be lost in the question', () => {
  const rule = { action: [{ type: 'Delete' }], condition: [{ age: 7 }] };
  const steps = [
    newStep(TYPE.bucket, 'full', 'delete', { bucket: 'full', deletesObjects: true }),
    newStep(TYPE.bucket, 'empty', 'replace', { bucket: 'empty' }),
    settings({}, { lifecycle_rule: [rule] }),
    access({ readers: 'ann@example.com' }, {}),
  ];
  expect(questionFor(planOf(steps))).toBe(
    'This deletes every object in gs://full, for good. This deletes gs://empty. A new rule will delete objects in gs://demo-data. 1 identity loses access. Apply this plan?',
  );
  const until = (day: string) => ({ readers: { who: 'ann@example.com', until: day } });
  for (const step of [
    access({}, { readers: 'ann@example.com' }),
    access(until('2999-01-01'), until('2999-06-01')),
  ])
    expect(questionFor(planOf([step]))).toBe('Apply this plan?');
});

it('reads a saved plan whose keys a tool has sorted', () => {
  const sorted = canonicalJson(JSON.parse(saved(access({}, { readers: 'a@x.com' }))));
  expect(parseSavedReport(sorted, 'plan.json')?.gains).toHaveLength(1);
});

inSandbox("refuses another environment's saved plan", ({ sandbox }) => {
  const forDev = withApproval(reportPlan(planOf([]), []), planOf([]), 'dev');
  sandbox.write('plan.json', JSON.stringify(forDev));
  expect(readApproved(sandbox.path('plan.json'), 'dev').approval.env).toBe('dev');
  expect(() => readApproved(sandbox.path('plan.json'), 'prod')).toThrow('the environment dev');
});
