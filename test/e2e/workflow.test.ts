import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { PROJECT, type StandIn } from '../standin/index.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { e2e, it, itWith, provided, withGcloud } from '../support/fixtures.js';
import { CLI, type Sandbox } from '../support/sandbox.js';
import { CHECKOUT, findLinter, TOOLCHAINS } from '../support/toolchains.js';

const WORKFLOW = '.github/workflows/tpu-bucket-plan.yml';
const KEY = `projects/${PROJECT}/locations/us-central1/keyRings/tpu/cryptoKeys/data`;
const accountOf = (job: string) => `serviceAccount:${job}-ci@${PROJECT}.iam.gserviceaccount.com`;

/** Gives each job's account the rights in the workflow's own table, and no other. */
function grantListedRights(workflow: string, standIn: StandIn): void {
  for (const job of ['plan', 'deploy']) {
    const rows = [...workflow.matchAll(new RegExp(`^# {3}${job} +(.+?) {2,}(\\S+)`, 'gm'))];
    const permissions: string[] = [];
    for (const [, on, right = ''] of rows) {
      if (job === 'plan') expect(right).toMatch(/(\.get|\.list|\.getIamPolicy|Viewer)$/);
      if (!right.startsWith('roles/')) permissions.push(right);
      else if (on === 'state bucket') standIn.grant('demo-state', right, accountOf(job));
      // The stand-in takes rights on a key from its project.
      else standIn.grantOnProject(right, accountOf(job));
    }
    standIn.defineRole(`projects/${PROJECT}/roles/${job}`, permissions);
    standIn.grantOnProject(`projects/${PROJECT}/roles/${job}`, accountOf(job));
  }
}

interface Step {
  readonly run?: string;
  readonly if?: string;
  readonly env?: Record<string, string>;
}

/** Stands for GitHub's CLI. It keeps one comment, and logs each write. */
const FAKE_GH = `gh() {
  case "$*" in
    *--paginate*) if test -f posted.md && test "$(head -n 1 posted.md)" = "$HEADING"; then echo 7; fi ;;
    *) cp comment.md posted.md; echo "$*" >> gh.log ;;
  esac
}`;

/** Runs a job's commands as GitHub's shell would, in a fresh checkout. Its temporary folder stands for the artifact. */
async function runJob(sandbox: Sandbox, job: string, event: string) {
  for (const made of ['.tpu-bucket', 'cdktf.out'])
    rmSync(sandbox.path(made), { recursive: true, force: true });
  sandbox.write('temp/summary.md', '');
  const { steps, strategy, env: own } = parse(sandbox.read(WORKFLOW)).jobs[job];
  const filled = (env: Record<string, string> = {}) =>
    JSON.parse(JSON.stringify(env).replaceAll('${{ matrix.env }}', strategy?.matrix.env[0]));
  const common = {
    ...filled(own),
    GITHUB_STEP_SUMMARY: sandbox.path('temp/summary.md'),
    GITHUB_REPOSITORY: 'acme/infra',
    RUNNER_TEMP: sandbox.path('temp'),
    CLI,
  };
  let [code, output] = [0 as number | null, ''];
  for (const { run, if: condition, env } of steps as Step[]) {
    const isDue = condition === undefined || condition.includes(`github.event_name == '${event}'`);
    if (!run || run === 'npm ci' || !isDue || (code !== 0 && !condition?.includes('!cancelled()')))
      continue;
    const script = `npx() { shift; node "$CLI" "$@"; }\n${FAKE_GH}\n${run}`;
    const options = {
      env: { ...common, ...filled(env), PULL: '12' },
      as: accountOf(job.replace(/-.*/, '')),
    };
    const result = await sandbox.run('bash', ['-ec', script], options);
    [code, output] = [code || result.code, `${output}${result.stdout}${result.stderr}`];
  }
  return { code, stdout: output, stderr: '', summary: sandbox.read('temp/summary.md') };
}

describe.concurrent("init's workflow", () => {
  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(
      `checks a pull request with only the rights to read that it lists, with ${toolchain}`,
      async ({ sandbox, standIn }) => {
        const shared = { location: 'us-central1', iam: 'authoritative', admins: 'me@example.com' };
        const data = { name: 'demo-data', folders: { path: 'evals/', writers: 'tpu-vm' } };
        const spare = { name: 'demo-spare', defaultKmsKeyName: KEY };
        // Each form of the workflow runs on one engine.
        const environments = toolchain === 'tofu' ? { prod: {} } : undefined;
        const propose = (...buckets: object[]) =>
          writeConfig(sandbox, {
            state: 'gs://demo-state/tpu',
            defaults: shared,
            environments,
            buckets,
          });
        const check = async (event: string, code: number) => {
          standIn.clearRequests();
          const result = await runJob(sandbox, 'plan', event);
          expectExit(result, code);
          expect(standIn.requests(({ method }) => method !== 'GET')).toEqual([]);
          // A refused read could leave a guard blind. This one only asks whether the bucket exists.
          const denied = standIn.requests(({ status }) => status === 403).map(({ path }) => path);
          expect(denied.filter((path) => path !== '/storage/v1/b/demo-state')).toEqual([]);
          return result;
        };
        standIn.addProject({ id: 'demo-admin', number: '222222222222' });
        standIn.addBucket('demo-state', {}, 'demo-admin');
        standIn.addBucket('demo-old');
        propose(data, spare);
        expectExit(await sandbox.cli('init'), 0);
        grantListedRights(sandbox.read(WORKFLOW), standIn);

        expect((await check('pull_request', 0)).summary).toContain('| create | `gs://demo-data` |');
        expectExit(await runJob(sandbox, environments ? 'deploy-prod' : 'deploy', 'push'), 0);
        const weekly = await check('schedule', 0);
        expect(weekly.summary).toContain('### No changes');
        expect(weekly.stdout).toContain('gs://demo-spare');

        standIn.putObject('demo-spare', 'model.bin', 'weights');
        propose(
          { ...data, readers: 'ann@example.com', expire: { 'tmp/': 7 } },
          { name: 'demo-old', manage: 'import' },
        );
        const { summary } = await check('pull_request', 1);
        expect(summary).toMatch(/^\| data-loss \|.*demo-spare/m);
        expect(summary).toContain('| gains | `user:ann@example.com` |');
        expect(sandbox.read('temp/posted.md')).toMatch(
          new RegExp(`^## ${environments ? 'prod' : 'Buckets'} .*\\n\\n### The plan is refused`),
        );
        expect(sandbox.read('temp/gh.log')).toMatch(
          /^api --silent repos\/acme\/infra\/issues\/12\/comments .*\napi --silent --method PATCH \S+\/comments\/7 .*\n$/,
        );
      },
    );
  }

  withGcloud(e2e)(
    'takes a team through an expiry, a late change, an offboarding and a move',
    async ({ sandbox, standIn }) => {
      const [OLD, NEW] = ['us-east5', 'europe-west4'].map((region) => `demo-ckpt-${region}`) as [
        string,
        string,
      ];
      const LEAVER = 'user:leaver@example.com';
      let entry: object = {
        name: 'demo-ckpt-{region}',
        locations: ['us-east5'],
        protect: true,
        iam: 'authoritative',
        admins: LEAVER,
      };
      const propose = (change: object, top: object = {}) => {
        entry = { ...entry, ...change };
        writeConfig(sandbox, { state: 'gs://demo-state/tpu', buckets: [entry], ...top });
      };
      const plan = async (code: number) =>
        expectExit(await runJob(sandbox, 'plan', 'push'), code).stdout;
      const apply = async (code: number) =>
        expectExit(await runJob(sandbox, 'deploy', 'push'), code).stdout;
      standIn.addBucket('demo-state');
      propose({});
      expectExit(await sandbox.cli('init'), 0);
      grantListedRights(sandbox.read(WORKFLOW), standIn);
      await plan(0);
      await apply(0);
      for (const name of ['tmp/scratch', 'run/1/weights', 'run/2/weights'])
        standIn.putObject(OLD, name, name);

      // The refusal prints the entry that lets the rule through.
      propose({ expire: { 'tmp/': 7 } });
      const printed = /^ +- (\{ guard: expiry.*\})$/m.exec(await plan(1))![1]!;
      const allow = [{ ...parse(printed), reason: 'tmp/ is scratch' }];
      propose({}, { allow });
      expect(await plan(0)).toMatch(
        /allows expiry on gs:\/\/demo-ckpt-us-east5 until \S+: tmp\/ is scratch/,
      );

      // The config grows between the approval and the deploy.
      propose({ readers: 'late@example.com' }, { allow });
      expect(await apply(1)).toMatch(/\[not-approved\].*late@example\.com/);
      expect(standIn.bucket(OLD)!.lifecycle).toBeUndefined();
      propose({ readers: undefined }, { allow });
      await apply(0);
      expect(standIn.bucket(OLD)!.lifecycle.rule).toHaveLength(1);

      // The leaver has also given themselves a role by hand. The second region comes with the same change.
      standIn.grant(OLD, 'roles/storage.objectUser', LEAVER);
      propose({
        iam: 'exclusive',
        admins: 'me@example.com',
        locations: ['us-east5', 'europe-west4'],
      });
      expect(await plan(0)).toMatch(/\| loses \| `user:leaver@example\.com` \|.*objectUser/);
      await apply(0);
      for (const bucket of [OLD, NEW])
        expect(new Set(standIn.bindings(bucket).flatMap(({ members }) => members))).toEqual(
          new Set([
            'projectEditor:demo-project',
            'projectOwner:demo-project',
            'user:me@example.com',
          ]),
        );

      propose({ locations: ['europe-west4'] });
      const steps = await plan(1);
      expect(steps).toMatch(/copy 37 B in 3 objects\. At \$0\.05 a GiB/);
      const copy = /^ +(gcloud storage rsync .*)$/m.exec(steps)![1]!;
      propose({}, parse(/^ +(copied: .*)$/m.exec(steps)![1]!));
      expect(await plan(1)).toMatch(/\[not-copied\][^]*3 objects missing/);
      expectExit(await sandbox.shell(copy), 0);
      await plan(0);

      // A job writes after the approval, with the same size as before.
      standIn.putObject(OLD, 'run/2/weights', 'RUN/2/WEIGHTS');
      expect(await apply(1)).toMatch(/1 object with another size or checksum.*"run\/2\/weights"/);
      expect(standIn.objectNames(OLD)).toHaveLength(3);
      expectExit(await sandbox.shell(copy), 0);
      await apply(0);
      expect(standIn.bucketNames()).toEqual([NEW, 'demo-state']);
      expect(standIn.objectText(NEW, 'run/2/weights')).toBe('RUN/2/WEIGHTS');
      expect(await plan(0)).toContain('### No changes');
    },
  );

  it('stops before it plans on a local state', async ({ sandbox }) => {
    expectExit(await sandbox.cli('init'), 0);
    const { stdout } = expectExit(await runJob(sandbox, 'plan', 'push'), 1);
    expect(stdout).toContain('A local state would be lost');
  });

  const actionlint = findLinter('actionlint');
  provided(
    actionlint !== undefined,
    'actionlint is missing.',
    it,
  )('passes actionlint in each form, as our own do', async ({ sandbox }) => {
    mkdirSync(sandbox.path('.git'));
    sandbox.write(
      'envs/tpu-bucket.yaml',
      'project: demo-project\nenvironments:\n  dev: {}\n  1: {}\n  on: {}\nbuckets: { name: "demo-{env}", location: us-east5 }\n',
    );
    const folders = ['.', 'envs', '!a [b]+?/${{ c }}'];
    for (const folder of folders) expectExit(await sandbox.cli('init', folder), 0);
    const { jobs } = parse(sandbox.read(`envs/${WORKFLOW}`));
    expect(jobs).toMatchObject({
      'deploy-dev': { needs: 'plan', environment: 'dev' },
      'deploy-1': { needs: 'deploy-dev', environment: '1' },
      'deploy-on': { needs: 'deploy-1', environment: 'on' },
    });

    cpSync(join(CHECKOUT, '.github/workflows'), sandbox.path('ours'), { recursive: true });
    const files = [
      ...folders.map((folder) => join(folder, WORKFLOW)),
      ...readdirSync(sandbox.path('ours')).map((name) => join('ours', name)),
    ];
    expectExit(await sandbox.run(actionlint!, files), 0);
  });
});
