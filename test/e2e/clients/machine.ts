// A machine that runs real clients as one identity, with every host of Google's led to the stand-in.
import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { split } from 'shlex';
import { stringify } from 'yaml';
import { setAt } from '../../../src/model/collections.js';
import { addressOf } from '../../standin/members.js';
import { startTlsFront, type TlsFront } from '../../standin/tls-front.js';
import type { Environment } from '../../support/fence.js';
import type { Result, Running, Sandbox } from '../../support/sandbox.js';
import { toolFolder } from '../../support/toolchains.js';

const KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});

/** conda-forge's gcsfuse is older than `--profile`. These are the flags that Google lists for each. */
const TRAINING = [
  '--implicit-dirs',
  '--metadata-cache-negative-ttl-secs=0',
  '--metadata-cache-ttl-secs=-1',
];
const PROFILES: Record<string, string[]> = {
  '--profile=aiml-training': TRAINING,
  // Later releases add a rename limit here, which we don't rely on.
  '--profile=aiml-checkpointing': [...TRAINING, '--file-cache-cache-file-for-range-read'],
};

/** GKE's driver and sidecar take these for themselves. */
const NOT_FOR_GCSFUSE = /^(enable-sidecar-bucket-access-check|read_ahead_kb)=/;

export class Machine {
  private readonly mounts: [dir: string, process: Running][] = [];

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly front: TlsFront,
  ) {}

  static async start(sandbox: Sandbox): Promise<Machine> {
    return new Machine(sandbox, await startTlsFront(sandbox.standIn.url, sandbox.dir));
  }

  /** A job has a key, which names its project as a VM would. A person's credentials name none. */
  private credentialsOf(member: string): string {
    const own = member.startsWith('user:')
      ? {
          type: 'authorized_user',
          client_id: 'dummy',
          client_secret: 'dummy',
          refresh_token: member,
        }
      : {
          type: 'service_account',
          project_id: 'demo-project',
          client_email: addressOf(member),
          private_key: KEY,
        };
    return JSON.stringify({ ...own, token_uri: 'https://oauth2.googleapis.com/token' });
  }

  private envOf(member: string): Environment {
    const { sandbox, front } = this;
    const file = sandbox.path(`${Buffer.from(member).toString('hex').slice(-60)}.json`);
    sandbox.write(file, this.credentialsOf(member));
    const trusting = [
      'REQUESTS_CA_BUNDLE',
      'CURL_CA_BUNDLE',
      'SSL_CERT_FILE',
      'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
    ];
    return {
      ...Object.fromEntries(trusting.map((name) => [name, front.certificate])),
      HTTPS_PROXY: front.proxyUrl,
      https_proxy: front.proxyUrl,
      GOOGLE_APPLICATION_CREDENTIALS: file,
      // gcsfs and tensorstore use no proxy.
      FSSPEC_GCS_ENDPOINT_URL: sandbox.standIn.url,
      TENSORSTORE_GCS_HTTP_URL: sandbox.standIn.url,
      GOOGLE_AUTH_TOKEN_FOR_TESTING: member,
      NO_GCE_CHECK: 'true',
      JAX_PLATFORMS: 'cpu',
    };
  }

  /** Runs Python after the shell lines `setUp`, with only what `installLine` installs. */
  python(
    member: string,
    code: string,
    { setUp = '', installLine = '', isNotebook = false },
  ): Promise<Result> {
    const env = {
      ...this.envOf(member),
      INSTALL_LINE: installLine,
      ...(isNotebook && {
        GOOGLE_APPLICATION_CREDENTIALS: undefined,
        PYTHONPATH: join(__dirname, '../../handout/fakes'),
        FAKE_CREDENTIALS: this.credentialsOf(member),
        TMPDIR: this.sandbox.dir,
      }),
    };
    const python = [join(toolFolder('clients'), 'bin/python'), '-B', join(__dirname, 'job.py')];
    return this.sandbox.run('sh', ['-ec', `${setUp}\nexec "$@"`, 'sh', ...python], {
      as: member,
      env,
      stdin: code,
    });
  }

  /** Runs shell lines where `python` and `tfds` have TensorFlow. */
  withTensorFlow(member: string, lines: string): Promise<Result> {
    const { sandbox } = this;
    const env = {
      ...this.envOf(member),
      PATH: [join(toolFolder('tfds'), 'bin'), sandbox.env.PATH].join(delimiter),
      PYTHONPATH: join(__dirname, 'tfds-patches'),
      PYTHONDONTWRITEBYTECODE: '1',
      PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION: 'python',
      HOME: sandbox.dir,
    };
    return sandbox.shell(lines, { as: member, env });
  }

  /** Runs a printed gcsfuse line, on a folder of the sandbox in place of /gcs. Returns that folder. */
  mountLine(member: string, line: string): Promise<string> {
    const words = split(line).slice(1, -1);
    return this.mount(
      member,
      words.flatMap((word) => PROFILES[word] ?? word),
    );
  }

  /** As GKE's sidecar does, it puts each option that has a colon into gcsfuse's config file, with a cache folder. */
  mountVolume(member: string, { mountOptions = [], csi }: any): Promise<string> {
    const [config, flags]: [object, string[]] = [{}, []];
    for (const option of mountOptions.filter((one: string) => !NOT_FOR_GCSFUSE.test(one))) {
      const path = option.split(':');
      if (path.length > 1) setAt(config, path.slice(0, -1).join('.'), JSON.parse(path.at(-1)));
      else flags.push(...(option === 'ro' ? ['-o', 'ro'] : [`--${option}`]));
    }
    const file = `gcsfuse-${this.mounts.length}.yaml`;
    this.sandbox.write(
      file,
      stringify({ ...config, 'cache-dir': this.sandbox.path('file-cache') }),
    );
    return this.mount(member, [
      `--config-file=${this.sandbox.path(file)}`,
      ...flags,
      csi.volumeHandle.split(':')[0],
    ]);
  }

  private async mount(member: string, words: string[]): Promise<string> {
    const { sandbox, front } = this;
    const dir = sandbox.path(`mount-${this.mounts.length}`);
    mkdirSync(dir);
    const fence = [
      '--foreground',
      // With these two, it asks no metadata server.
      '--disable-autoconfig',
      '--machine-type=none',
      `--custom-endpoint=https://${front.address}`,
      `--token-url=https://${front.address}/token?${new URLSearchParams({ refresh_token: member })}`,
    ];
    const env = { ...this.envOf(member), PATH: this.fusePath };
    const running = sandbox.spawn(
      join(toolFolder('gcsfuse'), 'bin/gcsfuse'),
      [...fence, ...words, dir],
      { as: member, env },
    );
    this.mounts.push([dir, running]);
    const isMounted = () => readFileSync('/proc/mounts', 'utf8').includes(` ${dir} `);
    for (let waits = 0; !isMounted() && running.child.exitCode === null && waits < 600; waits++)
      await sleep(100);
    if (isMounted()) return dir;
    running.signalGroup('SIGKILL');
    const { stdout, stderr } = await running.result;
    throw new Error(`gcsfuse did not mount:\n${stdout}${stderr}`);
  }

  private get fusePath(): string {
    return [
      join(toolFolder('gcsfuse'), 'sbin'),
      join(toolFolder('gcsfuse'), 'bin'),
      this.sandbox.env.PATH,
    ].join(delimiter);
  }

  async close(): Promise<void> {
    for (const [dir] of this.mounts)
      await this.sandbox.run('fusermount3', ['-uz', dir], { env: { PATH: this.fusePath } });
    await this.front.close();
  }
}
