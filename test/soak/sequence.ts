// One soak sequence: config edits whose deploys are each hit by a fault, and then one plain deploy.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LoggedRequest, StandIn } from '../standin/index.js';
import { linkPackage } from '../support/link-package.js';
import { liveGrants } from '../support/live-grants.js';
import type { Result, Running, Sandbox } from '../support/sandbox.js';
import {
  accountsOf,
  APP,
  COLLEAGUES_EDITS,
  configOf,
  EDITS,
  flagsOf,
  grantsOf,
  newWorld,
  type Random,
  retiredOf,
  type World,
} from './world.js';

export const FAULTS = ['error', 'lost reply', 'kill', 'second deploy'] as const;
type Fault = (typeof FAULTS)[number];
const FAULTS_A_SEQUENCE = 3;
const BY_HAND = 'theirs/ objectViewer their-own@example.com';
const STRAY = 'data/ objectCreator stray@example.com';

export interface Outcome {
  source: World['source'];
  /** How many service accounts the config had in turn. */
  accounts: number;
  faults: Fault[];
  /** Deploys that a fault made fail. A client's retry absorbs the others. */
  failures: number;
  /** Locks that a fault left on a gs:// state, which the printed command then released. */
  unlocks: number;
  isFreshCheckout: boolean;
  objects: number;
  /** Buckets with objects that went with `copied`. */
  retired: number;
  isExclusive: boolean;
}

function seeded(seed: number): Random {
  let draws = 0;
  const below = (bound: number) =>
    createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % bound;
  return { below, pick: (items) => items[below(items.length)]! };
}

/** Throws, with the story of the sequence, unless every object is kept and live access equals the config. */
export async function runSequence(sandbox: Sandbox, seed: number): Promise<Outcome> {
  const { standIn } = sandbox;
  const random = seeded(seed);
  const world = newWorld(random);
  const story: string[] = [];
  const objects = new Map<string, string>();
  const accounts = new Set<string>();
  const copiedFrom = new Set<string>();
  const outcome = {
    source: world.source,
    faults: [] as Fault[],
    failures: 0,
    unlocks: 0,
    isFreshCheckout: false,
  };
  standIn.addBucket('theirs');
  standIn.grant('theirs', 'roles/storage.objectViewer', 'their-own@example.com');

  linkPackage(sandbox);
  // A colleague's checkout can't know of a move until it is made.
  let sharedState = world.state;

  const prepare = async () => {
    writeCheckout(sandbox, world);
    for (const id of accountsOf(world)) accounts.add(id);
    for (const [url, text] of objects) {
      const [bucket, name] = split(url);
      if (!retiredOf(world).includes(bucket)) continue;
      assert.equal(standIn.objectText(bucket, name), text, `${url} went without a copy.`);
      standIn.putObject('theirs', name, text);
      objects.delete(url);
      objects.set(`theirs/${name}`, text);
      copiedFrom.add(bucket);
    }
    outcome.isFreshCheckout = random.below(2) === 0;
    if (outcome.isFreshCheckout)
      rmSync(sandbox.path('.tpu-bucket'), { recursive: true, force: true });
    if (await releaseLock(sandbox, world)) outcome.unlocks++;
  };
  const tell = (what: string, { code, stdout, stderr }: Result) =>
    story.push(
      `### ${what}: exit ${code}\n${JSON.stringify(world)}\n${stdout}${stderr.replace(/^warning.*\n.*\n/gm, '')}`,
    );

  try {
    if (world.source === 'environments') {
      writeCheckout(sandbox, world);
      const prod = await sandbox.cli('deploy', '--yes', '--env', 'prod');
      tell('prod', prod);
      assert.equal(prod.code, 0);
    }
    while (outcome.faults.length < FAULTS_A_SEQUENCE) {
      const edits = Array.from({ length: 2 + random.below(3) }, () =>
        random.pick(Object.keys(EDITS)),
      );
      for (const edit of edits) EDITS[edit]!(world, random);
      await prepare();
      const fault = random.pick(
        FAULTS.filter((one) => one !== 'second deploy' || sharedState === world.state),
      );
      const theirs = structuredClone(world);
      EDITS[random.pick(COLLEAGUES_EDITS)]!(theirs, random);
      // A job that nobody stopped writes to a retired bucket in the middle of the deploy.
      const late = fault === 'second deploy' ? [] : retiredOf(world);
      const { result, hit, second } = await deployWith(
        fault,
        sandbox,
        random,
        [world, theirs],
        () =>
          putAll(
            standIn,
            late.map((name) => `${name}/late-${name}-${objects.size}`),
            objects,
          ),
      );
      tell(`${edits}; ${hit ? `${fault} at ${hit.method} ${hit.path}` : 'no fault'}`, result);
      if (second) {
        tell(`the second deploy, of ${JSON.stringify(theirs)}`, second);
        checkRace(standIn, [world, result], [theirs, second]);
      }
      if (result.code === 0) sharedState = world.state;
      if (hit) outcome.faults.push(fault);
      if (result.code !== 0) outcome.failures++;
      assert(hit || result.code === 0, 'A deploy failed with no fault.');
      writeObjects(standIn, world, random, objects);
    }
    await prepare();
    const last = await sandbox.cli('deploy', '--yes', ...flagsOf(world));
    tell('the last deploy', last);
    assert.equal(last.code, 0);
    assert.deepEqual(grantsFor(world, standIn), expectedGrants(world));
    if (world.iam === 'exclusive')
      assert.doesNotMatch(JSON.stringify(standIn.bindings('data')), /projectViewer/);
    for (const name of retiredOf(world).filter((one) => standIn.bucket(one)))
      assert(last.stdout.includes(`gs://${name}`), `${name} is left in silence.`);
    const live = standIn.accounts().map(({ email }) => email.split('@')[0]);
    for (const id of accountsOf(world)) assert(live.includes(id), `${id} is missing.`);
    for (const id of live.filter((one) => !accountsOf(world).includes(one))) {
      const isProds = world.source === 'environments' && id === 'trainer-1';
      assert(
        isProds || last.stdout.includes(`made the service account ${id}@`),
        `${id} is left in silence.`,
      );
    }
    for (const [url, text] of objects) assert.equal(standIn.objectText(...split(url)), text, url);
    const plan = await sandbox.cli('plan', '--check', ...flagsOf(world));
    tell('the plan afterwards', plan);
    assert.equal(plan.code, 0);
  } catch (error) {
    throw new Error(`Sequence ${seed} failed.\n${story.join('\n')}\n${(error as Error).message}`);
  }
  return {
    ...outcome,
    accounts: accounts.size,
    objects: objects.size,
    retired: [...copiedFrom].filter((name) => !standIn.bucket(name)).length,
    isExclusive: world.iam === 'exclusive',
  };
}

function writeCheckout(sandbox: Sandbox, world: World, folder = '.'): void {
  const state = folder === '.' || world.state.startsWith('gs:') ? world.state : `../${world.state}`;
  sandbox.write(`${folder}/tpu-bucket.yaml`, JSON.stringify(configOf({ ...world, state })));
  sandbox.write(`${folder}/roster.csv`, ['Email', ...world.students].join('\n'));
  sandbox.write(`${folder}/app.cjs`, APP);
}

const expectedGrants = (world: World) => new Set([...grantsOf(world), BY_HAND]);

/** Only `exclusive` promises anything about the stray grant. */
const grantsFor = ({ iam }: World, standIn: StandIn) =>
  new Set([...liveGrants(standIn)].filter((grant) => iam === 'exclusive' || grant !== STRAY));

/** Of two deploys at once, each runs whole or not at all, and at least one runs. */
function checkRace(standIn: StandIn, ...runs: [World, Result][]): void {
  for (const [, { stderr }] of runs) assert.doesNotMatch(stderr, /Part of the plan|bug of its own/);
  const live = liveGrants(standIn);
  assert(
    runs.some(
      ([world, { code }]) =>
        code === 0 && isDeepStrictEqual(grantsFor(world, standIn), expectedGrants(world)),
    ),
    `Access is as neither deploy left it:\n${[...live].join('\n')}`,
  );
}

/** `hit` is missing if the deploy ended before the request that was drawn. */
async function deployWith(
  fault: Fault,
  sandbox: Sandbox,
  random: Random,
  [world, theirs]: [World, World],
  onHit: () => void,
): Promise<{ result: Result; hit?: LoggedRequest; second?: Result }> {
  const { standIn } = sandbox;
  // Writes are few, and are where the harm lies.
  const writesOnly = random.below(4) > 0;
  let left = 1 + random.below(writesOnly ? 14 : 40);
  let hit: LoggedRequest | undefined;
  const isDrawn = (request: LoggedRequest) => {
    if ((writesOnly && request.method === 'GET') || --left !== 0) return false;
    hit = request;
    onHit();
    return true;
  };
  const command = ['deploy', '--yes', ...flagsOf(world)];
  const running = sandbox.spawnCli(...command);
  let second: Promise<Result> | undefined;
  if (fault === 'second deploy') {
    writeCheckout(sandbox, theirs, 'colleague');
    const { reached, release } = standIn.hold(isDrawn);
    // The first deploy stands still while the second gets under way.
    void reached.then(async () => {
      second = sandbox.cli(...command, { cwd: 'colleague' });
      await Promise.race([second, sleep(random.below(15_000))]);
      release();
    });
  } else if (fault === 'kill') {
    const { reached, release } = standIn.hold(isDrawn, {
      when: random.pick(['before', 'after'] as const),
    });
    void reached.then(() => killAll(running)).then(release);
  } else {
    // Clients send a request again after a 503, and give up after the others.
    standIn.fail(isDrawn, {
      status: random.pick([400, 403, 503]),
      when: fault === 'error' ? 'before' : 'after',
    });
  }
  const result = await running.result;
  left = 0;
  await second;
  // What a killed process had already sent is still on its way in.
  for (let seen = -1; seen !== standIn.requests().length; await sleep(500))
    seen = standIn.requests().length;
  return { result, hit, second: await second };
}

/** As when the machine goes down: Terraform too, which has a process group of its own. */
function killAll({ child, signalGroup }: Running): void {
  const children = spawnSync('pgrep', ['-P', String(child.pid)], { encoding: 'utf8' }).stdout;
  for (const pid of children.match(/\d+/g) ?? []) spawnSync('kill', ['-KILL', '--', `-${pid}`]);
  signalGroup('SIGKILL');
}

/** Only a person can know that a lock's holder is dead. They run the command that we print. */
async function releaseLock(sandbox: Sandbox, world: World): Promise<boolean> {
  const { standIn } = sandbox;
  if (
    !standIn.bucket('demo-state') ||
    !standIn.objectNames('demo-state').includes('tpu/default.tflock')
  )
    return false;
  const { stderr } = await sandbox.cli('deploy', '--yes', ...flagsOf(world));
  const command = /If none is running: (.*)/.exec(stderr)?.[1];
  assert(command, `No command releases the lock:\n${stderr}`);
  const released = await sandbox.shell(command, { stdin: 'yes\n' });
  assert.equal(released.code, 0, `${command}\n${released.stderr}`);
  return true;
}

const split = (url: string) => /^([^/]+)\/(.*)$/.exec(url)!.slice(1) as [string, string];

function writeObjects(
  standIn: StandIn,
  world: World,
  random: Random,
  objects: Map<string, string>,
): void {
  const urls = [
    `data/run-${objects.size}`,
    `theirs/run-${objects.size}`,
    `ckpt-${world.retired}/step-${objects.size}`,
    `data/${random.pick(['a', 'b'])}/work/.keep`,
    `class/students/${random.pick(world.students)}/work/${random.pick(['.keep', 'hw1'])}`,
  ];
  putAll(standIn, urls, objects);
  if (standIn.bucket('data'))
    standIn.grant('data', 'roles/storage.objectCreator', 'stray@example.com');
}

function putAll(standIn: StandIn, urls: string[], objects: Map<string, string>): void {
  for (const url of urls.filter((one) => standIn.bucket(split(one)[0]))) {
    objects.set(url, `object ${objects.size}`);
    standIn.putObject(...split(url), objects.get(url));
  }
}
