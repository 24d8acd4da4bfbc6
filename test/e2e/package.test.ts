import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect } from 'vitest';
import { FULL_ACCESS, READ_ACCESS } from '../standin/index.js';
import { e2e, it } from '../support/fixtures.js';
import type { Result, Sandbox } from '../support/sandbox.js';
import { CHECKOUT } from '../support/toolchains.js';

const TPU = 'service-123456789012@cloud-tpu.iam.gserviceaccount.com';
const BUCKET_FLAGS = [
  '--project',
  'demo-project',
  '--bucket',
  'demo-data',
  '--location',
  'us-central2-b',
  '--user',
  'me@example.com',
];
const PACKAGE_SOURCES = [
  'src',
  'docs',
  'web',
  'LICENSE',
  'README.md',
  '.gitignore',
  '.npmrc',
  'package.json',
  'package-lock.json',
  'tpu-bucket.schema.json',
  'tsconfig.json',
  'tsconfig.build.json',
];

const APP = `import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
import { App, TerraformStack, Testing } from 'cdktf';
import { Construct } from 'constructs';
import { Identity, TrainingBucket } from 'tpu-bucket';

const stack = new TerraformStack(new App(), 'mine');
new GoogleProvider(stack, 'google', { project: 'demo-project' });
const data = new TrainingBucket(stack, 'data', { name: 'demo-data', location: 'us-central1-a' });
data.grantTpu(Identity.tpuVm('123456789012'));
// @ts-expect-error If the types were missing, this would pass.
export const wrong: number = data.url;
console.log(data.url, data instanceof Construct, Testing.synth(stack).includes('-compute@'));
`;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'tpu-bucket-package-')));
const source = join(root, 'source');
const installs = { 'npm pack': join(root, 'from-tarball'), git: join(root, 'from-git') };

let tarball: string;

/** Outside the fence, which would refuse the registry. Nothing here starts Terraform or a client. */
async function exec(cwd: string, command: string, ...args: string[]): Promise<string> {
  // npm's own variables, set by "npm test", would point a child npm back at the checkout.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_local_prefix|npm_package_|npm_lifecycle_|GIT_)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: 'true' };
  try {
    return (await promisify(execFile)(command, args, { cwd, env })).stdout;
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

const install = (cwd: string, ...specs: string[]): Promise<string> =>
  exec(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...specs);

const bin = (project: string, name: string): string => join(project, 'node_modules/.bin', name);

function expectSuccess({ code, stdout, stderr }: Result): void {
  expect(code, `${stdout}\n${stderr}`).toBe(0);
}

function expectOneCopyOfPeers(project: string): void {
  const theirs = createRequire(join(project, 'package.json'));
  const ours = createRequire(theirs.resolve('tpu-bucket'));
  for (const name of ['cdktf', 'constructs', '@cdktf/provider-google'])
    expect(ours.resolve(name)).toBe(theirs.resolve(name));
}

beforeAll(async () => {
  // Packing builds, so it works on a copy: other tests are using the checkout's dist.
  for (const name of PACKAGE_SOURCES.filter((name) => existsSync(join(CHECKOUT, name))))
    cpSync(join(CHECKOUT, name), join(source, name), { recursive: true });
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  await exec(source, 'git', 'init', '-q');
  await exec(source, 'git', 'add', '.');
  await exec(source, 'git', ...author, '-c', 'commit.gpgsign=false', 'commit', '-qm', 'Copy');
  symlinkSync(join(CHECKOUT, 'node_modules'), join(source, 'node_modules'));
  const packed = (await exec(source, 'npm', 'pack', '--silent')).trim().split('\n').at(-1)!;

  tarball = join(source, packed);
  const specs = { 'npm pack': tarball, git: `git+${pathToFileURL(source)}` };
  for (const way of ['npm pack', 'git'] as const) {
    mkdirSync(installs[way]);
    writeFileSync(join(installs[way], 'package.json'), '{ "private": true }');
    await install(installs[way], specs[way]);
  }
}, 1_200_000);

afterAll(() => rmSync(root, { recursive: true, force: true }));

it.for(['npm pack', 'git'] as const)(
  'installed from %s, the CLI synthesizes',
  async (way, { sandbox }) => {
    const flags = [...BUCKET_FLAGS, '--tpu-service-account', TPU];
    expectSuccess(await sandbox.run(bin(installs[way], 'tpu-bucket'), ['synth', ...flags]));
    const { resource } = JSON.parse(sandbox.read('cdktf.out/stacks/tpu-bucket/cdk.tf.json'));
    expect(Object.values(resource.google_storage_bucket)).toMatchObject([
      { name: 'demo-data', location: 'US-CENTRAL2' },
    ]);
    const grants = Object.values<any>(resource.google_storage_bucket_iam_member);
    expect(grants.map(({ member, role }) => `${member} ${role}`).sort()).toEqual([
      ...['legacyBucketReader', 'legacyBucketWriter', 'objectCreator', 'objectViewer'].map(
        (role) => `serviceAccount:${TPU} roles/storage.${role}`,
      ),
      'user:me@example.com roles/storage.admin',
    ]);
  },
);

it.for(['npm pack', 'git'] as const)(
  'installed from %s, the constructs import with their types',
  async (way, { sandbox }) => {
    const project = installs[way];
    const builds = [
      { files: ['esm.mts', 'cjs.cts'], module: 'nodenext', resolution: 'nodenext' },
      { files: ['old.ts'], module: 'commonjs', resolution: 'node10' },
    ];
    for (const { files, module, resolution } of builds) {
      for (const file of files) writeFileSync(join(project, file), APP);
      const options = ['--module', module, '--moduleResolution', resolution, '--target', 'es2022'];
      await exec(project, bin(CHECKOUT, 'tsc'), '--strict', '--skipLibCheck', ...options, ...files);
      for (const file of files) {
        const result = await sandbox.run(process.execPath, [
          join(project, file.replace(/ts$/, 'js')),
        ]);
        expect(result.stdout, result.stderr).toBe('gs://demo-data true true\n');
      }
    }
    expectOneCopyOfPeers(project);
  },
);

e2e("init's folder deploys with cdktf, on the CLI's state", async ({ sandbox, standIn }) => {
  const inFolder = (name: string, ...args: string[]): ReturnType<Sandbox['run']> =>
    sandbox.run(bin(sandbox.path('infra'), name), args, { cwd: 'infra' });
  const deploy = (): Promise<Result> =>
    inFolder('cdktf', 'deploy', '--auto-approve', '--skip-provider-lock');
  const installed = bin(installs['npm pack'], 'tpu-bucket');
  expectSuccess(await sandbox.run(installed, ['init', 'infra', ...BUCKET_FLAGS]));
  await install(sandbox.path('infra'));
  expectOneCopyOfPeers(sandbox.path('infra'));

  expectSuccess(await inFolder('cdktf', 'synth'));
  expectSuccess(await deploy());
  expect(await standIn.as('user:me@example.com').abilities('demo-data')).toEqual(FULL_ACCESS);
  expect(sandbox.exists('infra/tpu-bucket.tfstate')).toBe(true);
  expectSuccess(await inFolder('tpu-bucket', 'plan', '--check'));

  // The example in the stack's comments works, and the CLI runs it too.
  const stack = sandbox.read('infra/stacks/main.ts');
  sandbox.write('infra/stacks/main.ts', stack.replace('// stack.bucket(', 'stack.bucket('));
  expectSuccess(await inFolder('tsc'));
  expectSuccess(await deploy());
  expect(await inFolder('tpu-bucket', 'plan', '--check')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('stacks/main.ts adds to the config'),
  });
  standIn.setGroup('lab@example.com', ['ann@example.com']);
  expect(await standIn.as('user:ann@example.com').abilities('demo-data')).toEqual(READ_ACCESS);
});

e2e(
  "the docs' recipe runs on CDK Terrain, and a mix of the two is named",
  async ({ sandbox, standIn }) => {
    const page = readFileSync(join(CHECKOUT, 'docs/reference/constructs.md'), 'utf8');
    sandbox.write('package.json', /```json\n([^`]*cdktn[^`]*)```/.exec(page)![1]!);
    await install(sandbox.dir, tarball);
    expect(JSON.parse(sandbox.read('node_modules/cdktf/package.json')).name).toBe('cdktn');
    const app = (ours: string): string => `const { App, TerraformStack } = require('cdktf');
    const { GoogleProvider } = require('@cdktf/provider-google/lib/provider');
    const app = new App();
    const stack = new TerraformStack(app, 'mine');
    new GoogleProvider(stack, 'google', { project: 'demo-project' });
    stack.addOverride('terraform.required_providers.google.version', '>= 6.49.2, < 8.0.0');
    const { TrainingBucket } = require(${JSON.stringify(ours)});
    new TrainingBucket(stack, 'data', { name: 'demo-data', location: 'us-east5' }).grantAdmin('me@example.com');
    app.synth();`;
    sandbox.write('app.cjs', app('tpu-bucket'));
    expectSuccess(
      await sandbox.run(bin(sandbox.dir, 'tpu-bucket'), [
        'deploy',
        '--yes',
        '--app',
        'node app.cjs',
      ]),
    );
    expect(await standIn.as('user:me@example.com').abilities('demo-data')).toEqual(FULL_ACCESS);

    // The checkout's copy loads cdktf itself.
    sandbox.write('app.cjs', app(CHECKOUT));
    const { stderr } = await sandbox.run(process.execPath, ['app.cjs']);
    expect(stderr).toMatch(/built on cdktn.*\n.*"cdktf": "npm:cdktn@0.24.0"/);
  },
);
