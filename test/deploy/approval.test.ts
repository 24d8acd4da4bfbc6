import { expect, test } from 'vitest';
import { beyondApproval } from '../../src/commands/deploy/approval.js';
import { newStep, type Plan, STATE_STEP, type Step } from '../../src/commands/deploy/plan.js';
import { certainLosses } from '../../src/commands/deploy/revocations-only.js';
import { changesIn } from '../../src/io/terraform/plan.js';

type Values = Record<string, unknown> | null;

function step(type: string, actions: string, before: Values, after: Values, more = {}): Step {
  const change = { actions: actions.split('+'), before, after, ...more };
  const resource = { address: `${type}.a`, mode: 'managed', type, change };
  return changesIn({ resource_changes: [resource] })[0]!;
}

const DATA = { name: 'data', location: 'US', time_created: '2026' };
const bucket = (actions: string, before: Values, after: Values, more = {}) =>
  step(
    'google_storage_bucket',
    actions,
    before && { ...DATA, ...before },
    after && { ...DATA, ...after },
    more,
  );
const binding = (actions: string, before: string[] | null, after: string[] | null, more = {}) => {
  const values = (names: string[] | null) =>
    names && { bucket: 'data', role: 'viewer', members: names.map((name) => `user:${name}`) };
  return step('google_storage_bucket_iam_binding', actions, values(before), values(after), more);
};
const [LABEL, RETAINED] = [
  { labels: { team: 'vision' } },
  { retention_policy: [{ retention_period: 9 }] },
];
const [RELABEL, DELETE, CREATE] = [
  bucket('update', {}, LABEL),
  bucket('delete', {}, null),
  bucket('create', null, LABEL),
];
const REPLACE = bucket('delete+create', {}, { location: 'EU' });
const rules = (age: number, more = {}) => ({ lifecycle_rule: [{ condition: [{ age, ...more }] }] });
const NEW_RULE = { after_unknown: { lifecycle_rule: [{ condition: [{ with_state: true }] }] } };
const LATE_MEMBER = binding('create', null, [], { after_unknown: { members: true } });
const { type: STATE, move, records } = STATE_STEP;
const moving = (from: string) =>
  newStep(STATE, move, 'update', { before: { backend: from }, after: { backend: 'new' } });

const beyond = (approved: Step | Step[], later: Step | Step[]) =>
  beyondApproval(
    { steps: [later].flat() } as unknown as Plan,
    { steps: [approved].flat() } as unknown as Plan,
  );

test.for<[string, Step | Step[], Step | Step[]]>([
  [
    'the same plan',
    [RELABEL, binding('update', ['a'], ['b'])],
    [RELABEL, binding('update', ['a'], ['b'])],
  ],
  ['nothing at all', [DELETE, binding('update', ['a'], ['b'])], []],
  [
    'some of the gains',
    binding('update', ['a'], ['a', 'b', 'c']),
    binding('update', ['a'], ['a', 'b']),
  ],
  [
    'taking a gain back',
    binding('update', ['a'], ['a', 'b']),
    binding('update', ['a', 'b'], ['a']),
  ],
  ['a member who was unknown', LATE_MEMBER, binding('create', null, ['a'])],
  [
    'the grants of a replaced binding',
    binding('delete+create', ['a'], ['a']),
    binding('create', null, ['a']),
  ],
  ['the second half of a replacement', REPLACE, bucket('create', null, { location: 'EU' })],
  ['the import of what was created', CREATE, bucket('update', {}, LABEL, { importing: {} })],
  ['keeping what was to be deleted', DELETE, bucket('forget', {}, null)],
  [
    'a value that was unknown',
    bucket('update', {}, rules(7), NEW_RULE),
    bucket('update', {}, rules(7, { with_state: 'ANY' })),
  ],
  ["a repair of Terraform's records", [], newStep(STATE, records, 'update', {})],
])('an approval covers %s', ([, approved, later]) => {
  expect(beyond(approved, later)).toEqual([]);
});

test.for<[string, Step | Step[], Step | Step[]]>([
  [
    'grant viewer on gs://data to user:c',
    binding('update', ['a'], ['b']),
    binding('update', ['a'], ['b', 'c']),
  ],
  // Someone else revoked it while the plan waited.
  [
    'grant viewer on gs://data to user:a',
    binding('update', ['a'], ['a', 'b']),
    binding('update', [], ['a', 'b']),
  ],
  [
    'revoke viewer on gs://data from user:c',
    binding('update', ['a'], ['b']),
    binding('update', ['a', 'c'], ['b']),
  ],
  [
    'grant admin on gs://data to user:a',
    LATE_MEMBER,
    step('google_storage_bucket_iam_binding', 'create', null, {
      bucket: 'data',
      role: 'admin',
      members: ['user:a'],
    }),
  ],
  ['update gs://data (labels)', [], RELABEL],
  ['update gs://data (labels)', bucket('no-op', {}, {}), RELABEL],
  ['delete gs://data', RELABEL, DELETE],
  ['replace gs://data', RELABEL, REPLACE],
  ['replace gs://data', CREATE, REPLACE],
  ['delete gs://data', bucket('forget', {}, null), DELETE],
  ['delete gs://data', DELETE, { ...DELETE, deletesObjects: true }],
  ['delete gs://data', DELETE, bucket('delete', { time_created: '2027' }, null)],
  ['import gs://data (labels)', RELABEL, bucket('update', {}, LABEL, { importing: {} })],
  ['create gs://data', CREATE, bucket('create', null, { ...LABEL, location: 'EU' })],
  ['create gs://data', CREATE, bucket('create', null, {})],
  ['update gs://data (labels)', RELABEL, bucket('update', {}, { labels: { team: 'other' } })],
  ['update gs://data (labels)', RELABEL, bucket('update', { labels: { theirs: 'yes' } }, LABEL)],
  ['update gs://data (retention_policy, labels)', RELABEL, bucket('update', RETAINED, LABEL)],
  ['update gs://data (retention_policy, labels)', CREATE, bucket('update', RETAINED, LABEL)],
  [
    'update gs://data (labels, cors)',
    RELABEL,
    bucket('update', {}, LABEL, { after_unknown: { cors: true } }),
  ],
  [
    'update gs://data (lifecycle_rule)',
    bucket('update', {}, rules(7), NEW_RULE),
    bucket('update', {}, rules(1), NEW_RULE),
  ],
  [
    'delete the protection of gs://data',
    RELABEL,
    [RELABEL, newStep(STATE, 'the protection of gs://data', 'delete', {})],
  ],
  ['update the backend (backend)', moving('old'), moving('other')],
])('an approval does not cover %$: %s', ([excess, approved, later]) => {
  expect(beyond(approved, later)).toEqual([excess]);
});

const member = (actions: string, role: string, until?: string) => {
  const condition = until && [{ expression: `request.time < timestamp("${until}")` }];
  const values = { bucket: 'data', role: `roles/storage.${role}`, member: 'user:a', condition };
  const [before, after] = actions === 'create' ? [null, values] : [values, null];
  return step('google_storage_bucket_iam_member', actions, before, after);
};

test.for<[string, boolean, Step]>([
  ['an earlier end', true, member('create', 'objectUser', '2027-01')],
  ['a weaker role', true, member('create', 'objectViewer', '2027-06')],
  ['a bucket that is replaced', true, REPLACE],
  ['a later end', false, member('create', 'objectUser', '2027-09')],
  ['no end', false, member('create', 'objectUser')],
  ['a stronger role', false, member('create', 'admin')],
  ['a member who is not known yet', false, LATE_MEMBER],
  ['a bucket that was to go', false, DELETE],
])('after a failure, a grant that gives way to %s is revoked: %s', ([, isRevoked, other]) => {
  expect(certainLosses([member('delete', 'objectUser', '2027-06'), other])).toHaveLength(
    Number(isRevoked),
  );
});
