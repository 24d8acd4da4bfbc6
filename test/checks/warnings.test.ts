import { TerraformStack, TerraformVariable, Testing } from 'cdktf';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
import { expect } from 'vitest';
import { findWarnings } from '../../src/model/checks/warnings.js';
import { Course, TrainingBucket } from '../../src/index.js';
import { deploymentOf } from '../model/support.js';
import { it } from '../support/fixtures.js';
import { BUCKET_CASES, COURSE_CASES, QUIET_BUCKET, QUIET_COURSE } from './cases.js';

function fromConfig(keys: Record<string, unknown>): string[] {
  return findWarnings(deploymentOf({ project: 'demo-project', ...keys })).warnings.map(
    ({ id }) => id,
  );
}

function fromAnnotations(outdir: string, build: (stack: TerraformStack) => unknown): string[] {
  const app = Testing.app({ outdir });
  const stack = new TerraformStack(app, 'stack');
  new GoogleProvider(stack, 'google');
  build(stack);
  app.synth();
  return app.manifest
    .forStack(stack)
    .annotations.flatMap(({ message }) => /^\[([\w-]+)\].*\n {2}Fix: /.exec(message)?.[1] ?? []);
}

for (const [id, [warns, quiet]] of Object.entries(BUCKET_CASES)) {
  it(`${id}: warns, stays quiet, and can be waived`, ({ sandbox }) => {
    const waived = { ...warns, waive: { id, reason: 'known' } };
    for (const [keys, ids] of [
      [warns, [id]],
      [quiet, []],
      [waived, []],
    ] as const) {
      const props: any = { ...QUIET_BUCKET, ...keys };
      expect(fromConfig({ buckets: props })).toEqual(ids);
      expect(
        fromAnnotations(sandbox.dir, (stack) => new TrainingBucket(stack, 'b', props)),
      ).toEqual(ids);
    }
  });
}

for (const [id, [warns, quiet]] of Object.entries(COURSE_CASES)) {
  it(`${id}: warns, and stays quiet`, ({ sandbox }) => {
    sandbox.write('roster.csv', 'ann@example.edu\n');
    for (const [keys, ids] of [
      [warns, [id]],
      [quiet, []],
    ] as const) {
      const props: any = { ...QUIET_COURSE, roster: sandbox.path('roster.csv'), ...keys };
      expect(fromConfig({ course: props })).toEqual(ids);
      expect(fromAnnotations(sandbox.dir, (stack) => new Course(stack, 'c', props))).toEqual(ids);
    }
  });
}

it('counts grants made after the bucket', ({ sandbox }) => {
  const ids = fromAnnotations(sandbox.dir, (stack) =>
    new TrainingBucket(stack, 'b', { name: 'demo-data', location: 'us-east5' }).grantTpu(
      'colab-tpu',
    ),
  );
  expect(ids).toEqual(['colab-shared-account']);
});

it("warns of logs sent to a course's bucket, which gets no grant for them", ({ sandbox }) => {
  sandbox.write('roster.csv', 'ann@example.edu\n');
  const ids = fromConfig({
    buckets: { ...QUIET_BUCKET, logging: { logBucket: 'cs101' } },
    course: { ...QUIET_COURSE, roster: sandbox.path('roster.csv') },
  });
  expect(ids).toEqual(['log-bucket-access']);
});

it.for([
  ['us-east5', ['log-bucket-location']],
  ['us-central1', []],
] as const)('log-bucket-location: with the log bucket in %s', ([location, ids], { sandbox }) => {
  const buckets = [
    { ...QUIET_BUCKET, logging: { logBucket: 'demo-logs' } },
    {
      name: 'demo-logs',
      location,
      roles: { objectCreator: 'group:cloud-storage-analytics@google.com' },
    },
  ];
  expect(fromConfig({ buckets })).toEqual(ids);
  const build = (stack: TerraformStack) =>
    buckets.map((props) => new TrainingBucket(stack, props.name, props));
  expect(fromAnnotations(sandbox.dir, build)).toEqual(ids);
});

it.for([
  [{ expire: { '{region}/tmp/': 7 } }, 'unknown-placeholder'],
  [{ settings: { cors: { origin: ['https://{env}.example.com'] } } }, 'unknown-placeholder'],
  [
    { settings: { lifecycleRule: { action: { type: 'Delete' }, condition: { olderThan: 3 } } } },
    'unknown-setting',
  ],
  [{ folders: { path: 'a', roles: { 'roles/compute.admin': 'a@x.com' } } }, 'unknown-role'],
] as const)('warns of %j', ([keys, id]) => {
  expect(fromConfig({ buckets: { ...QUIET_BUCKET, ...keys } })).toEqual([id]);
});

it("warns of a placeholder in the state's location, unless that is waived", () => {
  const config = { state: 'gs://demo-state/{stage}', buckets: QUIET_BUCKET };
  expect(fromConfig(config)).toEqual(['unknown-placeholder']);
  expect(fromConfig({ ...config, waive: { id: 'unknown-placeholder', reason: 'meant' } })).toEqual(
    [],
  );
});

it('takes no token for a dot, a placeholder or a location', ({ sandbox }) => {
  const ids = fromAnnotations(sandbox.dir, (stack) => {
    const { stringValue: token } = new TerraformVariable(stack, 'value', {});
    const settings = { website: { notFoundPage: token }, requesterPays: token };
    new TrainingBucket(stack, 'b', { ...QUIET_BUCKET, name: token, location: token, settings });
  });
  expect(ids).toEqual([]);
});

it.for([
  [60, '1 minute'],
  [90, '90 seconds'],
  [129_600, '36 hours'],
  [172_800, '2 days'],
] as const)('a retention period of %d s is described exactly', ([retentionPeriod, words]) => {
  const buckets = { ...QUIET_BUCKET, settings: { retentionPolicy: { retentionPeriod } } };
  const { warnings } = findWarnings(deploymentOf({ project: 'demo-project', buckets }));
  expect(warnings).toMatchObject([{ message: expect.stringContaining(`for ${words},`) }]);
});
