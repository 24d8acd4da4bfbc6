// A crash leaves the files and the cloud as they were at that moment. So one deploy is run, a
// snapshot is saved before and after each thing that it changes, and each snapshot is then finished.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { deploy, destroy, plan } from '../../src/commands/deploy/command.js';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { StateStore } from '../../src/io/state/store.js';
import { OWNER, type StandIn } from '../standin/index.js';
import { writeConfig } from '../support/deploying.js';
import { liveGrants } from '../support/live-grants.js';
import { it } from '../support/fixtures.js';
import { Sandbox } from '../support/sandbox.js';
import { restoreSnapshot, saveSnapshot } from '../support/snapshot.js';
import { type Effect, fakeTerraform } from './fake-terraform.js';

const GS = 'gs://demo-state/tpu';
const JOB = 'serviceAccount:trainer@demo-project.iam.gserviceaccount.com';
const viewers = (...names: string[]) => ({
  roles: { objectViewer: names.map((name) => (name.includes(':') ? name : `${name}@example.com`)) },
});
const bucket = (name: string, more = {}) => ({ name, location: 'us-central1', ...more });
const folder = (path: string) => ({ folders: [{ path, roles: { objectUser: 'cy@example.com' } }] });
const theirs = (...names: string[]) => ({ name: 'theirs', manage: 'grants', ...viewers(...names) });

const BEFORE = {
  buckets: [
    bucket('data', { ...viewers('ann', 'bo'), ...folder('a/') }),
    bucket('scratch', viewers('ann')),
    theirs('bo'),
  ],
};
const changed = (...guests: string[]) => ({
  serviceAccounts: 'trainer',
  buckets: [
    bucket('data', {
      iam: 'authoritative',
      ...viewers('ann', 'sa:trainer', ...guests),
      ...folder('b/'),
    }),
    bucket('scratch', { location: 'us-east5', ...viewers('ann') }),
    bucket('more'),
    theirs('ann', ...guests),
  ],
});

interface Scenario {
  command: typeof deploy;
  /** The config that is deployed, the one whose run crashes, and the one that finishes. */
  configs: [object, object, object];
  buckets: string[];
  grants: string[];
  /** Steps that the crashing run must have had. */
  steps: string[];
}

const SCENARIOS: Record<string, Scenario> = {
  'a deploy of every sort of step': {
    command: deploy,
    configs: [BEFORE, changed('guest'), changed()],
    buckets: ['data', 'more', 'scratch', 'theirs'],
    grants: [
      'data/ objectViewer ann@example.com',
      `data/ objectViewer ${JOB}`,
      'data/b/ objectUser cy@example.com',
      'scratch/ objectViewer ann@example.com',
      'theirs/ objectViewer ann@example.com',
    ],
    steps: ['PUT /b/data/iam', 'DELETE /b/data/o/a', 'DELETE /b/scratch', 'write google_service'],
  },
  'a move of the state': {
    command: deploy,
    configs: [
      { buckets: [bucket('data', viewers('bo'))] },
      { state: GS, buckets: [bucket('data', viewers('guest'))] },
      { state: GS, buckets: [bucket('data', viewers('ann'))] },
    ],
    buckets: ['data', 'theirs'],
    grants: ['data/ objectViewer ann@example.com'],
    steps: ['POST /b/demo-state/o', 'save the state'],
  },
  'a destroy': {
    command: destroy,
    configs: Array(3).fill({ state: GS, ...changed() }) as Scenario['configs'],
    buckets: ['theirs'],
    grants: [],
    steps: ['DELETE /b/data', 'delete google_service', 'delete google_storage_bucket_iam'],
  },
};

// The wait for an account that Google has only just made would add seconds to each snapshot.
beforeEach(() => {
  vi.spyOn(CloudStorage.prototype, 'findAccount').mockImplementation(function (
    this: CloudStorage,
    email,
  ) {
    return this.getAccount(email);
  });
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** Runs a command in this process, inside the sandbox's fence. */
function run(
  command: typeof deploy,
  sandbox: Sandbox,
  effect: Effect = async (_, change) => await change(),
) {
  // Should the fake miss a call, this program fails it.
  for (const [name, value] of Object.entries({ ...sandbox.env, TERRAFORM_BINARY_NAME: 'false' }))
    vi.stubEnv(name, value);
  fakeTerraform(sandbox.standIn, effect);
  const allowDataLoss = command === destroy ? ['data', 'more', 'scratch'] : ['scratch'];
  const options = { config: sandbox.path('tpu-bucket.yaml'), yes: true, allowDataLoss };
  return command(options, { print: () => undefined, tell: () => undefined });
}

/** Returns the folder of each different snapshot, with the moment at which it was taken. */
async function snapshotsOf(command: typeof deploy, sandbox: Sandbox): Promise<Map<string, string>> {
  const moments = new Map<string, string>();
  const seen = new Set<string>();
  const snapshot = async (moment: string) => {
    const folder = sandbox.path('..', `snapshot-${moments.size}`);
    await saveSnapshot(sandbox, folder);
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    const content = files
      .map(({ parentPath, name }) => name + readFileSync(join(parentPath, name)))
      .join();
    if (!seen.has(content)) moments.set(folder, moment);
    seen.add(content);
  };
  const oneAtATime = pLimit(1);
  const effect: Effect = (what, change) =>
    oneAtATime(async () => {
      await snapshot(`before ${what}`);
      const result = await change();
      await snapshot(`after ${what}`);
      return result;
    }) as never;
  const client = CloudStorage.prototype as any;
  const [{ send }, { savePending }] = [client, StateStore.prototype];
  vi.spyOn(client, 'send').mockImplementation(function (this: unknown, ...args: unknown[]) {
    const call = () => send.apply(this, args);
    return args[0] === 'GET' ? call() : effect(`${args[0]} ${args[1]}`, call);
  });
  vi.spyOn(StateStore.prototype, 'savePending').mockImplementation(async function (
    this: StateStore,
    pending,
  ) {
    await oneAtATime(() => snapshot('before the pending changes are saved'));
    await savePending.call(this, pending);
    await oneAtATime(() => snapshot('after the pending changes are saved'));
  });
  await run(command, sandbox, effect);
  vi.restoreAllMocks();
  return moments;
}

const DEAD_PID = spawnSync('true').pid;

/** A crash also ends the process, and a person removes the lock on a gs:// state. */
async function endCrashedRun(sandbox: Sandbox, standIn: StandIn) {
  const lock = 'tpu-bucket.tfstate.lock';
  if (sandbox.exists(lock))
    sandbox.write(lock, JSON.stringify({ ...JSON.parse(sandbox.read(lock)), pid: DEAD_PID }));
  await standIn.as(OWNER).delete('demo-state', 'tpu/default.tflock');
}

it.for(Object.entries(SCENARIOS))(
  'one more run finishes %s, wherever it crashed',
  async ([, scenario], { sandbox, standIn }) => {
    const { command, configs, buckets, grants, steps } = scenario;
    for (const name of ['demo-state', 'theirs']) standIn.addBucket(name);
    standIn.grant('theirs', 'roles/storage.objectViewer', 'own@example.com');
    writeConfig(sandbox, configs[0]);
    await run(deploy, sandbox);
    for (const name of standIn.bucketNames()) standIn.putObject(name, 'model.ckpt');
    writeConfig(sandbox, configs[1]);
    const moments = await snapshotsOf(command, sandbox);
    for (const step of steps) expect([...moments.values()].join('\n')).toContain(`after ${step}`);

    for (const [folder, moment] of moments) {
      const next = await Sandbox.open();
      try {
        await restoreSnapshot(next, folder);
        await endCrashedRun(next, next.standIn);
        writeConfig(next, configs[2]);
        await expect(run(command, next), moment).resolves.not.toHaveProperty(
          'error',
          expect.anything(),
        );
        const kept = buckets.filter((name) => ['data', 'theirs'].includes(name));
        expect(next.standIn.bucketNames(), moment).toEqual([...buckets, 'demo-state'].sort());
        expect(liveGrants(next.standIn), moment).toEqual(
          new Set([...grants, 'theirs/ objectViewer own@example.com']),
        );
        for (const name of kept)
          expect(next.standIn.objectNames(name), moment).toContain('model.ckpt');
        const left =
          'state' in configs[2] ? next.standIn.objectNames('demo-state') : readdirSync(next.dir);
        expect(
          left.filter((name) => /(intent|lock)$/.test(name)),
          moment,
        ).toEqual([]);
        if (command === destroy) expect(next.standIn.accounts(), moment).toEqual([]);
        else
          expect((await run(plan, next)).json, moment).toMatchObject({ changes: false, notes: [] });
      } finally {
        await next.close();
      }
    }
  },
);
