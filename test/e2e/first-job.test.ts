// Real Orbax, gcsfuse and TFDS, given only what the product and the guide print.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { seed } from '../handout/support.js';
import { trainerIn, twoRegions } from '../jobs/support.js';
import { PROJECT_NUMBER } from '../standin/index.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { it, withTool } from '../support/fixtures.js';
import { codeIn } from '../support/pages.js';
import type { Sandbox } from '../support/sandbox.js';
import { Machine } from './clients/machine.js';

const JOB = `serviceAccount:${trainerIn('us-east5')}`;
const ME = 'user:me@example.com';
const MEMBER = 'serviceAccount:member@demo-project.iam.gserviceaccount.com';
const POD = `principal://iam.googleapis.com/projects/${PROJECT_NUMBER}/locations/global/workloadIdentityPools/demo-project.svc.id.goog/subject/ns/ml/sa/job`;
const [DATA, CHECKPOINTS] = ['demo-data-us-east5', 'demo-ckpt-us-east5'];
const [TRAIN] = codeIn('docs/researchers/first-checkpoint.md', 'python') as [string];
const IN_REGION = ['--region', 'us-east5'];

const job = it.extend<{ machine: Machine }>({
  machine: async ({ sandbox }, use) => {
    const machine = await Machine.start(sandbox);
    await use(machine);
    await machine.close();
  },
});

function setUp(sandbox: Sandbox, keys: Parameters<typeof twoRegions>[0] = {}): void {
  writeConfig(sandbox, twoRegions(keys));
  seed(sandbox);
}

const connect = async (sandbox: Sandbox, ...flags: string[]) =>
  expectExit(await sandbox.cli('connect', ...IN_REGION, ...flags), 0);
const installLineIn = (text: string): string => /pip install orbax.*/.exec(text)![0];
const stepsIn = (names: string[]) => [
  ...new Set(names.flatMap((name) => /checkpoints\/(\d+)/.exec(name)?.[1] ?? [])),
];

describe.concurrent('Orbax on a gs:// path', () => {
  withTool('clients', job).for([
    ['the default, hierarchical', {}],
    ['a flat', { hierarchical: false }],
  ] as const)(
    'saves, deletes and resumes on %s bucket',
    async ([, checkpoints], { sandbox, standIn, machine }) => {
      setUp(sandbox, { checkpoints });
      const { stdout, stderr } = await connect(sandbox, '--to', 'env');
      const given = { setUp: stdout, installLine: installLineIn(stderr) };
      expect(codeIn('docs/researchers/first-checkpoint.md', 'bash')).toContain(
        `${given.installLine}\n`,
      );
      expectExit(await machine.python(JOB, TRAIN, given), 0);
      expect(expectExit(await machine.python(JOB, TRAIN, given), 0).stdout).toBe(
        'Saved step 6 with [64. 64.]\n',
      );
      expect(
        stepsIn([...standIn.objectNames(CHECKPOINTS), ...standIn.folders(CHECKPOINTS)]),
      ).toEqual(['4', '5', '6']);
      if ('hierarchical' in checkpoints) return;
      const lacking = await machine.python(JOB, TRAIN, {
        ...given,
        installLine: 'pip install orbax-checkpoint gcsfs',
      });
      expect(expectExit(lacking, 1).stderr).toContain('storage_control_v2');
    },
  );

  withTool('clients', job)(
    "does so with a person's credentials and their one cell",
    async ({ sandbox, standIn, machine }) => {
      writeConfig(sandbox, {
        defaults: { location: 'us-east5-b' },
        buckets: [
          { name: DATA, purpose: 'data', readers: ME },
          { name: CHECKPOINTS, purpose: 'checkpoints', writers: ME },
        ],
      });
      seed(sandbox);
      const { people } = JSON.parse((await sandbox.cli('handout', '--json')).stdout);
      expect(people).toHaveLength(1);
      const { cell } = people[0];
      const given = { isNotebook: true, installLine: installLineIn(cell).replace(/"\)$/, '') };
      expectExit(await machine.python(ME, `${cell}\n${TRAIN}`, given), 0);
      expect(expectExit(await machine.python(ME, `${cell}\n${TRAIN}`, given), 0).stdout).toContain(
        'Saved step 6 with [64. 64.]',
      );
      expect(stepsIn(standIn.objectNames(CHECKPOINTS))).toEqual(['4', '5', '6']);
      const withoutProject = `${cell}\ndel os.environ["GOOGLE_CLOUD_PROJECT"]\n${TRAIN}`;
      expect(expectExit(await machine.python(ME, withoutProject, given), 1).stderr).toContain(
        'Project was not passed',
      );
    },
  );
});

describe.concurrent('gcsfuse', () => {
  const mounting = withTool('gcsfuse', withTool('clients', job));
  const linesFor = async (sandbox: Sandbox, member: string): Promise<string[]> => {
    const { stdout } = await connect(sandbox, '--to', 'tpu-vm', '--who', member);
    return stdout.split('\n').filter((line) => line.startsWith('gcsfuse '));
  };
  const saveThrough = async (machine: Machine, dir: string) => {
    const given = { setUp: `export CHECKPOINT_DIR=${dir}/checkpoints` };
    return machine.python(JOB, `${TRAIN}\n${TRAIN}`, given);
  };

  mounting.for([
    ['a hierarchical', {}],
    ['a flat', { hierarchical: false }],
  ] as const)(
    "mounts a job's lines, and Orbax saves to %s bucket",
    async ([, checkpoints], { sandbox, standIn, machine }) => {
      setUp(sandbox, { checkpoints });
      standIn.putObject(DATA, 'train/shard-0', 'tokens');
      const dirs = [];
      for (const line of await linesFor(sandbox, JOB))
        dirs.push(await machine.mountLine(JOB, line));
      const [saving, reading] = dirs;
      expect((await sandbox.shell(`cat ${reading}/train/shard-0`)).stdout).toBe('tokens');
      expect((await sandbox.shell(`touch ${reading}/new`)).stderr).toContain('Read-only');
      expect(expectExit(await saveThrough(machine, saving!), 0).stdout).toContain(
        'step 6 with [64. 64.]',
      );
      expect(stepsIn(standIn.objectNames(CHECKPOINTS))).toEqual(['4', '5', '6']);
    },
  );

  mounting(
    "mounts a folder for its member on a VM and with GKE's options",
    async ({ sandbox, standIn, machine }) => {
      const folders = { path: 'team a/', writers: [MEMBER, 'gke:ml/job'] };
      setUp(sandbox, {
        checkpoints: { hierarchical: false, folders, projectNumber: PROJECT_NUMBER },
      });
      const [line] = await linesFor(sandbox, MEMBER);
      expectExit(await saveThrough(machine, await machine.mountLine(MEMBER, line!)), 0);
      const { manifests } = JSON.parse((await connect(sandbox, '--to', 'gke', '--json')).stdout);
      const { spec } = manifests.find(({ kind }: any) => kind === 'PersistentVolume');
      expect(
        expectExit(await saveThrough(machine, await machine.mountVolume(POD, spec)), 0).stdout,
      ).toContain('step 12');
      expect(stepsIn(standIn.objectNames(CHECKPOINTS))).toEqual(['10', '11', '12']);

      await expect(
        machine.mountLine(MEMBER, line!.replace(' --enable-hns=false', '')),
      ).rejects.toThrow(/PermissionDenied/);
      const unlimited = await machine.mountLine(
        MEMBER,
        line!.replace(/ --rename-dir-limit=\d+/, ''),
      );
      expect((await sandbox.shell(`cd ${unlimited}/checkpoints && mv 12 13`)).stderr).toContain(
        'Too many open files',
      );
    },
  );
});

withTool('tfds', job)(
  'TFDS prepares a dataset as the note says, and the job reads it',
  async ({ sandbox, machine }) => {
    setUp(sandbox, { data: { admins: ME } });
    cpSync(join(__dirname, 'clients/tiny.py'), sandbox.path('tiny/tiny.py'));
    sandbox.write('tiny/__init__.py', '');
    const { stdout, stderr } = await connect(sandbox, '--to', 'env');
    const [, who, command] = /can write there \((.+)\) prepares each dataset once: (.*)/.exec(
      stderr,
    )!;
    const prepare = command!.replace('DATASET', 'tiny/tiny.py');
    expect(expectExit(await machine.withTensorFlow(JOB, prepare), 1).stderr).toContain(
      'storage.objects.create',
    );
    expectExit(await machine.withTensorFlow(`user:${who}`, prepare), 0);
    const read = `import tensorflow_datasets as tfds; print(sum(int(one["n"]) for one in tfds.load("tiny", split="train")))`;
    expect(
      expectExit(await machine.withTensorFlow(JOB, `${stdout}python -c '${read}'`), 0).stdout,
    ).toBe('6\n');
  },
);
