// The acceptance suite of `npm run test:live`, with the emulator as its target.
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ASSUMPTIONS, UNKNOWN_USER } from '../live/assumptions.js';
import { PROJECT, type StandIn } from '../standin/index.js';
import type { LoggedRequest } from '../standin/traffic.js';
import { expectExit } from '../support/deploying.js';
import { e2e, it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { CHECKOUT } from '../support/toolchains.js';

// The tsx command kills a child that is slow to answer Ctrl-C, so the suite uses only its loader.
const SUITE = [
  '--import',
  join(CHECKOUT, 'node_modules/tsx/dist/loader.mjs'),
  join(CHECKOUT, 'test/live/main.ts'),
];
const AGREED = ['--project', PROJECT, '--yes'];
const suite = (sandbox: Sandbox, ...flags: string[]) =>
  sandbox.run(process.execPath, [...SUITE, ...flags]);
const everything = (standIn: StandIn) => [
  ...standIn.bucketNames(),
  ...standIn.accounts().map(({ email }) => email),
];

/** Changes the emulator when the first matching request has taken effect, and before its reply. */
function after(standIn: StandIn, matcher: RegExp, change: (request: LoggedRequest) => void): void {
  const { reached, release } = standIn.hold(matcher, { when: 'after' });
  void reached.then(change).finally(release);
}

const NEW_ACCOUNT = /^POST .*\/serviceAccounts$/;
const giveNewAccount = (standIn: StandIn, role: string) =>
  after(standIn, NEW_ACCOUNT, () => standIn.grantOnProject(role, standIn.accounts()[0]!.email));

/** For each assumption, a way for Google to break it, and what the report should then say. */
const BREAKS: Record<string, [(standIn: StandIn) => unknown, RegExp]> = {
  'main-job': [
    (standIn) => giveNewAccount(standIn, 'roles/storage.objectUser'),
    /write to its data got 200/,
  ],
  'folder-member': [
    (standIn) => standIn.setClock('2020-01-01'),
    /write after the end date got 200/,
  ],
  'many-folders': [
    (standIn) => standIn.fail(/^PUT .*managedFolders\/students\/s7@/, { status: 429, every: 1 }),
    /199 were written .* 0 × 409, 0 × 412, [1-9]\d* × 429/,
  ],
  'unknown-user': [(standIn) => standIn.setMissingAccounts([]), /Google answered 200/],
  'group-as-user': [
    (standIn) => standIn.fail(/^PUT .*\/iam$/, { status: 400, message: 'Bad member.' }),
    /answered 400: Bad member/,
  ],
  'new-account': [(standIn) => standIn.delayNewAccounts(600), /Not (readable|grantable)/],
  'test-permissions': [
    (standIn) => giveNewAccount(standIn, 'roles/editor'),
    /no role is said to have storage/,
  ],
  'delete-hierarchical': [
    (standIn) => standIn.fail(/^DELETE \/storage\/v1\/b\/[^/]+$/, { status: 409, times: 3 }),
    /destroy --yes --allow-data-loss RUN-tree" exited 1/,
  ],
  zonal: [(standIn) => standIn.fail(/^POST \/upload\//, { status: 200 }), /A write got 200/],
  cache: [
    (standIn) =>
      after(standIn, /\/disable$/, () => standIn.setClock(new Date(Date.now() + 3_700_000))),
    /could be deleted at once/,
  ],
};

describe.concurrent('the acceptance suite', () => {
  e2e(
    'holds, leaves only the cache to a later sweep, and touches nothing else',
    async ({ sandbox, standIn }) => {
      standIn.setMissingAccounts([UNKNOWN_USER]);
      standIn.limitRates();
      const others = ['tpu-bucket-test-mine', 'tpu-bucket-test-0123abcd-results'];
      for (const name of others) standIn.addBucket(name);
      standIn.addAccount('tpu-bucket-test-runner');
      const before = everything(standIn);
      const { stdout } = expectExit(await suite(sandbox, ...AGREED, '--zonal', '--cache'), 0);
      expect(stdout).toMatch(/against an emulator, not Google Cloud[^]*under \$0\.05/);
      const report = sandbox.read('live-report.txt');
      expect(report.match(/^held \[[\w-]+/gm)).toEqual(ASSUMPTIONS.map(({ id }) => `held [${id}`));
      expect(report).not.toMatch(/demo-project|\w@\w|tpu-bucket-test-|123456789012/);
      expect(everything(standIn).filter((name) => !before.includes(name))).toEqual([
        expect.stringMatching(/-cache$/),
      ]);

      standIn.setClock(new Date(Date.now() + 3_700_000));
      expectExit(await suite(sandbox, ...AGREED, '--sweep'), 0);
      expect(everything(standIn)).toEqual(before);
    },
  );

  e2e.for(ASSUMPTIONS.map(({ id }) => id))(
    '%s fails when broken, and cleans up',
    async (id, { sandbox, standIn }) => {
      const [change, evidence] = BREAKS[id]!;
      change(standIn);
      expectExit(await suite(sandbox, ...AGREED, '--only', id, '--patience', '2'), 1);
      expect(sandbox.read('live-report.txt').match(/^FAILED.*/gm)).toEqual([
        expect.stringMatching(evidence),
      ]);
      expect(everything(standIn)).toEqual([]);
    },
  );

  it('cleans up when it is interrupted', async ({ sandbox, standIn }) => {
    const running = sandbox.spawn(process.execPath, [
      ...SUITE,
      ...AGREED,
      '--only',
      'many-folders',
      '--only',
      'new-account',
    ]);
    await Promise.race([standIn.waitFor(/^POST .*managedFolders$/), running.result]);
    running.signalGroup();
    await running.result;
    expect(sandbox.read('live-report.txt')).toMatch(/^not run \[new-account\].*You stopped/m);
    expect(everything(standIn)).toEqual([]);
  });

  it.for([[['--yes']], [['--project', PROJECT]], [[...AGREED, '--only', 'all']]])(
    'does not start with %j',
    async ([flags], { sandbox, standIn }) => {
      expectExit(await suite(sandbox, ...flags!), 2);
      expect(standIn.requests()).toEqual([]);
    },
  );
});
