// The page's cell, run with real gcloud and google-auth against the stand-in.
import { describe, expect, onTestFinished } from 'vitest';
import { liveSettings } from '../../src/model/bucket/settings.js';
import { type Answers, bucketFor } from '../../web/make/answers.js';
import { cellFor } from '../../web/make/cell.js';
import { python, runPython } from '../handout/python.js';
import { PROJECT, PROJECT_NUMBER, type StandIn } from '../standin/index.js';
import { deploy, expectExit, expectNoChanges, WRITES } from '../support/deploying.js';
import { provided, withGcloud } from '../support/fixtures.js';
import { Sandbox } from '../support/sandbox.js';
import {
  defaultToolchain,
  findNotebookPython,
  findToolchain,
  MISSING_PYTHON,
  missingToolchainMessage,
} from '../support/toolchains.js';
import { copied, fillForm, inChromium } from './browser.js';

const DATA = 'demo-data';
const OWNER = 'owner@example.com';
const ANSWERS: Answers = {
  project: PROJECT,
  name: DATA,
  location: 'us-east5-b',
  writers: 'ann@example.com',
  readers: '',
  admins: '',
  hasSoftDelete: true,
};
const MARKED = { location: 'US-EAST5', labels: { 'made-by': 'tpu-bucket-cell' } };

const notebook = withGcloud(python);
const toolchain = defaultToolchain();
const withEverything = provided(
  findToolchain(toolchain) !== undefined,
  missingToolchainMessage(toolchain),
  provided(findNotebookPython() !== undefined, MISSING_PYTHON, withGcloud(inChromium)),
);

const cellOf = (answers: Partial<Answers> = {}): string =>
  cellFor(bucketFor({ ...ANSWERS, ...answers }).bucket);

async function openSandbox(): Promise<Sandbox> {
  const sandbox = await Sandbox.open(toolchain);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** All that a bucket is, but for its times and the label that Terraform gives its own. */
function stateOf(standIn: StandIn) {
  const live = standIn.bucket(DATA)!;
  const { versioning = false, ...settings } = liveSettings(live);
  const labels = { ...live.labels, 'goog-terraform-provisioned': undefined };
  const { location, lifecycle, projectNumber } = live;
  const given = Object.entries(settings).filter(([, value]) => value !== false);
  return {
    ...Object.fromEntries(given),
    versioning,
    location,
    lifecycle,
    projectNumber,
    labels,
    grants: standIn.bindings(DATA),
    objects: standIn.objectNames(DATA),
  };
}

/** Every write but those of the probe object. */
const changes = (standIn: StandIn) =>
  standIn.requests(WRITES).filter(({ path }) => !/\/o(\/|$)/.test(path));

withEverything.for([
  [
    'colab',
    {
      Region: 'us-east5',
      'Only read': 'lab@googlegroups.com',
      'Read and write': "o'brien@example.com, tpu-vm",
    },
  ],
  ['kaggle', { Region: 'europe-west4', 'Only read': 'gke:a/b', 'Soft delete': false }],
] as const)(
  'on %s, leaves what deploy does, and is adopted with no change',
  async ([on, form], { page }) => {
    await fillForm(page, { 'Project ID': PROJECT, 'Bucket name': DATA, ...form });
    const [cell, config] = [await copied(page, 'cell'), await copied(page, 'config')];
    const [byCell, byDeploy] = [await openSandbox(), await openSandbox()];
    byDeploy.write('tpu-bucket.yaml', config);
    const [{ stdout }] = await Promise.all([
      runPython(byCell, `${cell}print(os.environ["TFDS_DATA_DIR"])`, OWNER, { on }).then((result) =>
        expectExit(result, 0),
      ),
      deploy(byDeploy, undefined),
    ]);
    expect(stdout).toContain(`HOME gs://${DATA}/: you can write and read`);
    expect(stdout).toContain(`CHECKPOINT_DIR gs://${DATA}/checkpoints`);
    expect(stdout).toMatch(/^gs:\/\/demo-data\/tensorflow_datasets$/m);
    const made = stateOf(byCell.standIn);
    expect(made).toEqual(stateOf(byDeploy.standIn));
    expect(JSON.stringify(made.grants)).toContain(PROJECT_NUMBER);

    byCell.standIn.clearRequests();
    expectExit(await byCell.cli('adopt', `gs://${DATA}`, '--project', PROJECT), 0);
    await deploy(byCell, undefined);
    await expectNoChanges(byCell);
    // The provider sends an empty update when it only records labels in its state.
    expect(changes(byCell.standIn).filter(({ body }) => body.trim() !== '{}')).toEqual([]);
    expect(stateOf(byCell.standIn)).toEqual(made);

    // The other way in, which the page names: the same config with "manage: import".
    byCell.write('import.yaml', config.replace('    location:', '    manage: import\n$&'));
    await deploy(byCell, undefined, '--config', 'import.yaml');
    expectExit(await byCell.cli('verify', '--config', 'import.yaml'), 0);
    expect(stateOf(byCell.standIn)).toEqual(made);
  },
);

describe.concurrent('the cell', () => {
  notebook(
    'acts as whoever signed in, and changes nothing the second time',
    async ({ sandbox, standIn }) => {
      const me = 'me@example.com';
      standIn.grantOnProject('roles/storage.admin', me);
      expectExit(await runPython(sandbox, cellOf(), me), 0);
      expect(new Set(standIn.requests().map(({ caller }) => caller))).toEqual(
        new Set([`user:${me}`]),
      );
      standIn.putObject(DATA, 'checkpoints/1');
      const made = stateOf(standIn);
      standIn.clearRequests();
      const withoutGcloud = `import os; os.environ["PATH"] = ""\n${cellOf()}`;
      expect(expectExit(await runPython(sandbox, withoutGcloud, me), 0).stdout).toContain(
        'you can write and read',
      );
      expect(changes(standIn)).toEqual([]);
      expect(stateOf(standIn)).toEqual(made);
    },
  );

  notebook.for([
    ["the user's own", {}, PROJECT, 'not marked as made by this cell'],
    [
      "Terraform's, from the same config",
      { ...MARKED, labels: { ...MARKED.labels, 'goog-terraform-provisioned': 'true' } },
      PROJECT,
      'not marked as made by this cell',
    ],
    ["another project's, where the user is an admin", MARKED, 'other-project', 'is taken'],
    ["a stranger's", MARKED, 'closed-project', 'is taken'],
    ['its own, in another region', { ...MARKED, location: 'US-WEST1' }, PROJECT, "can't move"],
  ] as const)(
    'writes nothing to a bucket that is %s',
    async ([, settings, project, words], { sandbox, standIn }) => {
      standIn.addProject({ id: 'other-project', number: '2', owners: [OWNER] });
      standIn.addProject({ id: 'closed-project', number: '3' });
      standIn.addBucket(DATA, settings, project);
      expect(expectExit(await runPython(sandbox, cellOf(), OWNER), 1).stderr).toContain(words);
      expect(standIn.requests(WRITES)).toEqual([]);
    },
  );

  notebook('leaves alone a bucket that appears while it runs', async ({ sandbox, standIn }) => {
    const creation = standIn.hold(/^POST \/storage\/v1\/b(\?|$)/);
    const run = runPython(sandbox, cellOf(), OWNER);
    await creation.reached;
    standIn.addBucket(DATA);
    const theirs = stateOf(standIn);
    creation.release();
    expect(expectExit(await run, 1).stderr).toContain("Can't create");
    expect(stateOf(standIn)).toEqual(theirs);
  });

  notebook(
    'finishes, when run again, after the label or a grant has failed',
    async ({ sandbox, standIn }) => {
      standIn.fail(/^PATCH /, { status: 403, times: 1 });
      standIn.fail(/^PUT .*\/iam/, { status: 400, times: 1 });
      const thrice = `for attempt in range(3):
    try:
        exec(${JSON.stringify(cellOf())})
    except RuntimeError as error:
        print("FAILED", str(error).split(".")[0])`;
      const { stdout } = expectExit(await runPython(sandbox, thrice, OWNER), 0);
      expect(stdout.match(/FAILED Can't \w+/g)).toEqual([
        "FAILED Can't label",
        "FAILED Can't grant",
      ]);
      expect(standIn.bucket(DATA)).toMatchObject(MARKED);
      expect(await standIn.as('user:ann@example.com').abilities(DATA)).toMatchObject({
        overwrite: true,
        getBucket: true,
      });
    },
  );

  notebook(
    'keeps what its owner has changed since, and says how to undo it',
    async ({ sandbox, standIn }) => {
      standIn.addBucket(DATA, MARKED);
      const condition = {
        title: 'soon',
        expression: 'request.time < timestamp("2099-01-01T00:00:00Z")',
      };
      standIn.grant(DATA, 'roles/storage.objectViewer', 'user:bo@example.com', { condition });
      const days = () => liveSettings(standIn.bucket(DATA)!).softDeleteDays;
      const { stdout } = expectExit(
        await runPython(sandbox, cellOf({ hasSoftDelete: false }), OWNER),
        0,
      );
      expect(standIn.rolesOf(DATA, 'user:bo@example.com')).toHaveLength(1);
      expect(standIn.rolesOf(DATA, 'user:ann@example.com')).toHaveLength(2);
      expect(days()).toBe(7);
      expectExit(await sandbox.shell(/!(gcloud .*)/.exec(stdout)![1]!), 0);
      expect(days()).toBe(0);
    },
  );

  notebook(
    'says how to start again after a run that ended before the label',
    async ({ sandbox, standIn }) => {
      standIn.fail(/^PATCH /, { status: 403, times: 1 });
      expectExit(await runPython(sandbox, cellOf({ writers: '' }), OWNER), 1);
      const { stderr } = expectExit(await runPython(sandbox, cellOf({ writers: '' }), OWNER), 1);
      expectExit(await sandbox.shell(/!(gcloud .*)\s*$/.exec(stderr)![1]!), 0);
      expectExit(await runPython(sandbox, cellOf({ writers: '' }), OWNER), 0);
    },
  );

  notebook.for([
    ['has no gcloud', OWNER, 'import os; os.environ["PATH"] = ""\n', /this runtime has no gcloud/],
    ['is not on the project', 'eve@example.com', '', /takes Owner or Storage Admin.*eve@example/],
  ] as const)(
    'makes nothing for someone who %s',
    async ([, who, before, words], { sandbox, standIn }) => {
      expect(expectExit(await runPython(sandbox, before + cellOf(), who), 1).stderr).toMatch(words);
      expect(standIn.bucketNames()).toEqual([]);
    },
  );
});
