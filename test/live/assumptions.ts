// What tpu-bucket assumes of Google. Each check makes its own resources, and throws unless it holds.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { ProjectApi } from '../../src/io/cloud/project.js';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { whyRefused } from '../../src/model/access/refusals.js';
import { PARALLELISM } from '../../src/model/address.js';
import { type Answer, isOk, requireOk, type Target } from './target.js';

export interface Assumption {
  id: string;
  claim: string;
  /** What it creates, for the question before the run. */
  creates: string;
  /** It costs more, so it runs only with the flag that has its id. */
  isOnRequest?: boolean;
  /** Returns what it measured. */
  check(target: Target): Promise<string>;
}

export const UNKNOWN_USER = 'tpu-bucket-no-such-user@example.com';
/** Google's own, which every project may grant to. */
const A_GROUP = 'cloud-storage-analytics@google.com';
const FOLDERS = 200;
const VIEWER = 'roles/storage.objectViewer';

const dayFromNow = (days: number): string =>
  new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
const secondsSince = (start: number): string => `${((Date.now() - start) / 1000).toFixed(1)} s`;

async function expectAllowed(target: Target, what: string, attempt: () => Promise<Answer>) {
  requireOk((await target.until(attempt)).at(-1)!, what);
}

function expectRefused(what: string, { status }: Answer): void {
  assert.equal(status, 403, `${what} got ${status}, and should get 403.`);
}

async function grant(target: Target, bucket: string, member: string): Promise<Answer> {
  const policy = await target.must('GET', 'storage', `b/${bucket}/iam`);
  const body = { ...policy, bindings: [...policy.bindings, { role: VIEWER, members: [member] }] };
  return target.call('PUT', 'storage', `b/${bucket}/iam`, { body });
}

async function expectGone(target: Target, bucket: string): Promise<void> {
  const { status } = await target.call('GET', 'storage', `b/${bucket}`);
  assert.equal(status, 404, `After destroy, reading the bucket got ${status}, and should get 404.`);
}

/** A course goes on without an account only if deploy knows the words of Google's refusal. */
function refusal(
  id: string,
  claim: string,
  ending: string,
  address: string,
  meaning: RegExp,
): Assumption {
  return {
    id,
    claim,
    creates: 'a bucket',
    async check(target) {
      const { status, message } = await grant(
        target,
        await target.createBucket(ending),
        `user:${address}`,
      );
      const seen = `Google answered ${status}: ${message}`;
      const understood = whyRefused(`Error ${status}: ${message}`) ?? '';
      assert.ok(meaning.test(understood), seen);
      return seen;
    },
  };
}

export const ASSUMPTIONS: Assumption[] = [
  {
    id: 'main-job',
    claim:
      'After doctor and one deploy, a job reads its data, writes checkpoints and cannot change the data. Destroy then removes it all.',
    creates: '2 buckets and a service account',
    async check(target) {
      const [data, checkpoints, job] = ['data', 'ckpt', 'job'].map((ending) =>
        target.name(ending),
      ) as [string, string, string];
      const cli = target.folder('main-job', {
        serviceAccounts: [job],
        defaults: { location: target.options.zone, softDeleteDays: 0 },
        buckets: [
          { name: data, purpose: 'data', readers: `sa:${job}` },
          { name: checkpoints, purpose: 'checkpoints', writers: `sa:${job}` },
        ],
      });
      const email = target.emailOf('job');
      await cli(['doctor']);
      const start = Date.now();
      await cli(['deploy', '--yes']);
      const took = secondsSince(start);
      await cli(['plan', '--check']);
      const token = await target.tokenOf(email);
      await expectAllowed(target, "The job's read", () => target.list(data, '', token));
      await expectAllowed(target, "The job's save", () =>
        target.write(checkpoints, '1/weights', token),
      );
      expectRefused("The job's write to its data", await target.write(data, 'shard', token));
      await cli(['verify', '--as', `sa:${job}`, '--wait']);
      await cli(['destroy', '--yes', '--allow-data-loss', checkpoints]);
      await expectGone(target, checkpoints);
      return `The deploy took ${took}.`;
    },
  },
  {
    id: 'folder-member',
    claim:
      'In a course, a student works inside a folder that has @ in its name and not beside it, and writes only until their end date.',
    creates: 'a bucket and 2 service accounts',
    async check(target) {
      const [current, former] = [
        await target.createAccount('ann'),
        await target.createAccount('bob'),
      ];
      const [token, formerToken] = await Promise.all([
        target.tokenOf(current),
        target.tokenOf(former),
      ]);
      const bucket = target.name('class');
      const course = {
        bucket,
        location: target.region,
        roster: 'roster.csv',
        softDeleteDays: 0,
        ends: dayFromNow(30),
        people: { [former]: { ends: dayFromNow(-2) } },
      };
      await target.folder(
        'course',
        { course },
        { 'roster.csv': `Email\n${current}\n${former}\n` },
      )(['deploy', '--yes']);
      const [home, other] = [current, former].map((email) => `students/${email}/work/`) as [
        string,
        string,
      ];
      await expectAllowed(target, 'A write at home', () =>
        target.write(bucket, `${home}hw1`, token),
      );
      await expectAllowed(target, 'A listing at home', () => target.list(bucket, home, token));
      await expectAllowed(target, 'A listing after the end date', () =>
        target.list(bucket, other, formerToken),
      );
      expectRefused("A write in another's home", await target.write(bucket, `${other}hw1`, token));
      expectRefused("A listing of another's home", await target.list(bucket, other, token));
      expectRefused('A listing of the whole bucket', await target.list(bucket, '', token));
      expectRefused(
        'A write after the end date',
        await target.write(bucket, `${other}hw1`, formerToken),
      );
      return '';
    },
  },
  {
    id: 'many-folders',
    claim: `${FOLDERS} managed folders and their policies can be written ${PARALLELISM} at a time.`,
    creates: `a bucket with ${FOLDERS} managed folders`,
    async check(target) {
      const folders = `b/${await target.createBucket('many')}/managedFolders`;
      const bindings = [{ role: VIEWER, members: [`projectViewer:${target.options.project}`] }];
      const seen: Answer[] = [];
      const retrying = async (attempt: () => Promise<Answer>): Promise<boolean> => {
        const answers = await target.until(
          attempt,
          ({ status }) => ![409, 412, 429].includes(status) && status < 500,
        );
        seen.push(...answers);
        return isOk(answers.at(-1)!);
      };
      const write = async (name: string): Promise<boolean> => {
        const policy = `${folders}/${encodeURIComponent(name)}/iam`;
        const setPolicy = async (): Promise<Answer> => {
          const { etag } = (await target.call('GET', 'storage', policy)).json;
          return target.call('PUT', 'storage', policy, { body: { etag, bindings } });
        };
        return (
          (await retrying(() => target.call('POST', 'storage', folders, { body: { name } }))) &&
          retrying(setPolicy)
        );
      };
      const [start, limit] = [Date.now(), pLimit(PARALLELISM)];
      const done = await Promise.all(
        Array.from({ length: FOLDERS }, (_, i) => limit(write, `students/s${i}@example.edu/`)),
      );
      const counts = [409, 412, 429].map(
        (code) => `${seen.filter(({ status }) => status === code).length} × ${code}`,
      );
      const measured = `${done.filter(Boolean).length} were written in ${secondsSince(start)}, with ${counts.join(', ')}.`;
      assert.ok(done.every(Boolean), measured);
      return measured;
    },
  },
  refusal(
    'unknown-user',
    'A grant to an unknown user is refused in words that deploy knows.',
    'user',
    UNKNOWN_USER,
    /^not a Google account/,
  ),
  refusal(
    'group-as-user',
    'A grant to a group that is written as a user is refused in words that deploy knows.',
    'group',
    A_GROUP,
    /^a group/,
  ),
  {
    id: 'new-account',
    claim:
      'A new service account becomes readable and grantable within the time that deploy waits.',
    creates: 'a bucket and a service account',
    async check(target) {
      const bucket = await target.createBucket('lag');
      const [email, start] = [await target.createAccount('lag'), Date.now()];
      const path = `projects/${target.options.project}/serviceAccounts/${email}`;
      let inARow = 0;
      const timed = async (what: string, answers: Promise<Answer[]>): Promise<string> => {
        const statuses = (await answers).map(({ status }) => status);
        const measured = `${what} after ${secondsSince(start)} (${statuses.join(', ')}).`;
        assert.equal(statuses.at(-1), 200, `Not ${measured.toLowerCase()}`);
        return measured;
      };
      const reads = target.until(
        () => target.call('GET', 'iam', path),
        (answer) => (inARow = isOk(answer) ? inARow + 1 : 0) === 3,
      );
      const grants = target.until(() => grant(target, bucket, `serviceAccount:${email}`));
      return (
        await settled([timed('Readable three times in a row', reads), timed('Grantable', grants)])
      ).join(' ');
    },
  },
  {
    id: 'test-permissions',
    claim:
      'testPermissions on a bucket and on the project names what the caller can do, and nothing else.',
    creates: 'a bucket and a service account',
    async check(target) {
      const { project } = target.options;
      const bucket = await target.createBucket('perm');
      const onBucket = [
        'storage.buckets.setIamPolicy',
        'storage.managedFolders.setIamPolicy',
        'storage.objects.create',
        'storage.objects.delete',
      ];
      const onProject = ['storage.buckets.create', 'iam.serviceAccounts.create'];
      const heldBy = async (token: string): Promise<string[]> => {
        const env = {
          ...process.env,
          GOOGLE_OAUTH_ACCESS_TOKEN: token,
          GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: undefined,
        };
        const cloud = await CloudStorage.connect({ project, env });
        const api = new ProjectApi(cloud.signedIn);
        return [
          ...(await cloud.heldPermissions(bucket, onBucket)),
          ...(await api.heldPermissions(project, onProject)),
        ];
      };
      const own = await heldBy(await target.options.token());
      const denied = [...onBucket, ...onProject].filter((permission) => !own.includes(permission));
      assert.ok(denied.length === 0, `The bucket's creator is said to lack ${denied.join(', ')}.`);
      const others = await heldBy(await target.tokenOf(await target.createAccount('perm')));
      assert.ok(
        others.length === 0,
        `An account with no role is said to have ${others.join(', ')}.`,
      );
      return '';
    },
  },
  {
    id: 'delete-hierarchical',
    claim:
      'Destroy deletes a hierarchical bucket that has nested and managed folders, without deleting each empty folder.',
    creates: 'a bucket',
    async check(target) {
      const name = target.name('tree');
      const cli = target.folder('tree', {
        buckets: [{ name, location: target.region, purpose: 'checkpoints' }],
      });
      await cli(['deploy', '--yes']);
      for (const folder of ['a/', 'a/b/'])
        await target.must('POST', 'storage', `b/${name}/managedFolders`, {
          body: { name: folder },
        });
      for (const object of ['a/b/c/d/weights', 'e/f/weights'])
        requireOk(await target.write(name, object), 'A write');
      await cli(['destroy', '--yes', '--allow-data-loss', name]);
      await expectGone(target, name);
      return '';
    },
  },
  {
    id: 'zonal',
    claim: 'A zonal bucket deploys, plans no change, and refuses a write through the JSON API.',
    creates: 'an empty zonal bucket',
    isOnRequest: true,
    async check(target) {
      const name = target.name('zonal');
      const cli = target.folder('zonal', {
        buckets: [{ name, location: target.options.zone, zonal: true }],
      });
      await cli(['deploy', '--yes']);
      await cli(['plan', '--check']);
      const { status, message } = await target.write(name, 'weights');
      assert.ok(status >= 400 && status < 500, `A write got ${status}.`);
      await cli(['destroy', '--yes']);
      return `The write got ${status}: ${message}`;
    },
  },
  {
    id: 'cache',
    claim:
      'A cache deploys, plans no change, and keeps its bucket from being deleted after it is disabled.',
    creates:
      'a bucket with an empty cache, which can take hours to create and stays for an hour after the run',
    isOnRequest: true,
    async check(target) {
      const name = target.name('cache');
      const cli = target.folder('cache', {
        buckets: [{ name, location: target.options.zone, cache: true }],
      });
      const start = Date.now();
      await cli(['deploy', '--yes']);
      const took = secondsSince(start);
      await cli(['plan', '--check']);
      assert.match(await cli(['destroy', '--yes'], 1), /These caches are now disabled/);
      const { status, message } = await target.call('DELETE', 'storage', `b/${name}`);
      assert.ok(
        status >= 400,
        'The bucket could be deleted at once, so destroy need not wait an hour.',
      );
      return `The deploy took ${took}. Deleting the bucket got ${status}: ${message}`;
    },
  },
];

/** Like `Promise.all`, but nothing is still running when it fails. */
async function settled<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
