// Each fixture folder holds configs and the states that a release's `deploy` made from them, on the
// stand-in. They stand for what users have stored: never edit one. Add a folder for a new format.
import { copyFileSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { APP } from '../support/app.js';
import { deploy, expectExit, expectNoChanges, refused, writeConfig } from '../support/deploying.js';
import { e2e, itWith } from '../support/fixtures.js';
import { linkPackage } from '../support/link-package.js';
import { restoreSnapshot } from '../support/snapshot.js';
import { CHECKOUT, TOOLCHAINS } from '../support/toolchains.js';
import { expectEmptyPlan, succeeds } from './plain-terraform.js';

const FIXTURES = join(CHECKOUT, 'test/e2e/fixtures');

describe.concurrent('what an earlier release stored', () => {
  for (const release of readdirSync(FIXTURES)) {
    const names = readdirSync(join(FIXTURES, release)).flatMap(
      (file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? [],
    );
    for (const [name, toolchain] of names.flatMap((one) =>
      TOOLCHAINS.map((tool) => [one, tool] as const),
    )) {
      itWith(toolchain)(
        `plans no change: ${release}, ${name}, ${toolchain}`,
        async ({ sandbox }) => {
          cpSync(join(FIXTURES, release), sandbox.dir, { recursive: true });
          copyFileSync(sandbox.path(`${name}.${toolchain}.json`), sandbox.path(`${name}.tfstate`));
          // The buckets themselves are long gone, so the plan compares with the state alone.
          const options = { env: { TF_CLI_ARGS_plan: '-refresh=false' } };
          const result = await sandbox.cli('plan', '--check', '--config', `${name}.yaml`, options);
          expect(expectExit(result, 0).stdout).toBe('No changes.\n');
        },
      );
    }
  }
});

describe.concurrent.for(TOOLCHAINS)(
  'a program for release 0.1, on the state that %s made',
  (toolchain) => {
    itWith(toolchain)(
      "changes nothing but to let go of a key's twin grant",
      async ({ sandbox }) => {
        cpSync(join(FIXTURES, 'release-0.1-program'), sandbox.dir, { recursive: true });
        copyFileSync(sandbox.path(`${toolchain}.json`), sandbox.path('terraform.training.tfstate'));
        linkPackage(sandbox);
        const options = { env: { TF_CLI_ARGS_plan: '-refresh=false' } };
        const result = await sandbox.cli('plan', '--json', '--app', 'node app.mjs', options);
        expect(JSON.parse(expectExit(result, 0).stdout)).toMatchObject({
          ...{ buckets: [], gains: [], losses: [], resources: [] },
          notes: [expect.stringMatching(/^Leaves the storage agent's use of/)],
        });
      },
    );
  },
);

// These are snapshots of commit 309793b, so the buckets are there too.
describe.concurrent('format 2', () => {
  const snapshot = (name: string) => join(FIXTURES, 'format-2', name);

  for (const toolchain of TOOLCHAINS) {
    itWith(toolchain)(`environments plan no change with ${toolchain}`, async ({ sandbox }) => {
      await restoreSnapshot(sandbox, snapshot(`environments-${toolchain}`));
      for (const env of ['dev', 'prod']) await expectNoChanges(sandbox, '--env', env);
    });
  }

  e2e('a module plans no change', async ({ sandbox }) => {
    await restoreSnapshot(sandbox, snapshot('module'));
    await succeeds(sandbox.cli('synth', '--format', 'module', '--out', 'modules/buckets'));
    await succeeds(sandbox.terraform('.', 'init'));
    await expectEmptyPlan(sandbox, '.');
  });

  e2e('an app plans no change, and its bucket stays protected', async ({ sandbox, standIn }) => {
    await restoreSnapshot(sandbox, snapshot('app'));
    linkPackage(sandbox);
    const code = sandbox.read('app.cjs');
    const expectProtected = async () => {
      sandbox.write('app.cjs', code.replace(/.*protect.*/, ''));
      expect(await refused(sandbox, standIn, 'deploy', '--yes', ...APP)).toContain('is protected');
      sandbox.write('app.cjs', code);
    };
    await expectProtected();
    await succeeds(sandbox.cli('synth', '--format', 'hcl', ...APP));
    await succeeds(sandbox.terraform('cdktf.out/stacks/training', 'init'));
    await expectEmptyPlan(sandbox, 'cdktf.out/stacks/training');

    // As an app does that is still built on the earlier release.
    sandbox.write(
      'app.cjs',
      code.replace('app.synth', "stack.node.findChild('models').node.tryRemoveChild('kept');\n$&"),
    );
    expect((await deploy(sandbox, undefined, ...APP)).stdout).toMatch(/^No changes/);
    rmSync(sandbox.path('terraform.training.tfstate.intent'), { force: true });
    await expectProtected();
  });

  e2e.for(['local', 'gs'])(
    'an unfinished deploy on a %s state is finished',
    async (kind, { sandbox, standIn }) => {
      await restoreSnapshot(sandbox, snapshot(`unfinished-${kind}`));
      expect(standIn.rolesOf('demo-data', 'guest@example.com')).toHaveLength(1);
      const config = sandbox.read('tpu-bucket.yaml');
      sandbox.write('tpu-bucket.yaml', config.replace(/ +admins:\n.*\n/, ''));
      await deploy(sandbox, undefined);
      expect(standIn.rolesOf('demo-data', 'guest@example.com')).toEqual([]);
      const job = 'trainer@demo-project.iam.gserviceaccount.com';
      expect(standIn.rolesOf('demo-data', job, 'evals/')).toHaveLength(1);
      expect(standIn.requests(/^POST .*\/(b|managedFolders|serviceAccounts)$/)).toEqual([]);
      await expectNoChanges(sandbox);
    },
  );

  e2e('an unfinished move is finished from a fresh checkout', async ({ sandbox, standIn }) => {
    await restoreSnapshot(sandbox, snapshot('unfinished-move'));
    rmSync(sandbox.path('.tpu-bucket'), { recursive: true });
    expect((await deploy(sandbox, undefined)).stdout).toContain('The state moves');
    expect(standIn.objectText('demo-state', 'new/default.tfstate')).toContain('demo-data');
    const buckets = [{ name: 'demo-data', location: 'us-east5-b' }];
    writeConfig(sandbox, { state: 'gs://demo-state/old', buckets }, 'clone/tpu-bucket.yaml');
    expect(await refused(sandbox, standIn, 'plan', { cwd: 'clone' })).toContain('has moved');
  });
});
