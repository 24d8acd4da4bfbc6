// The project that the acceptance suite runs on, whether Google's or the emulator's.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { endpointOf, type Service } from '../../src/io/cloud/endpoints.js';
import { CLI } from '../support/sandbox.js';

export const PREFIX = 'tpu-bucket-test-';
/** Matches the name of whatever any run has made, and nothing else. */
export const OUR_NAME = new RegExp(`^${PREFIX}[0-9a-f]{8}-[a-z0-9]{1,5}(@|$)`);

export interface Answer {
  status: number;
  message: string;
  json: any;
}

export interface Options {
  project: string;
  zone: string;
  /** How long to wait for a change to spread. */
  patienceSeconds: number;
  /** Returns an access token. With one, no client searches for credentials. */
  token(): Promise<string>;
  /** A loopback address that refuses everything, which the provider gets as its metadata server. */
  metadataHost: string;
  signal: AbortSignal;
}

export class Target {
  readonly prefix = `${PREFIX}${randomBytes(4).toString('hex')}-`;
  /** A listing may not show a new account yet, so the clean-up goes by these too. */
  readonly accounts = new Set<string>();
  private readonly dir = mkdtempSync(join(tmpdir(), PREFIX));

  constructor(readonly options: Options) {}

  get region(): string {
    return this.options.zone.replace(/-[^-]+$/, '');
  }

  name(ending: string): string {
    return `${this.prefix}${ending}`;
  }

  emailOf(ending: string): string {
    const email = `${this.name(ending)}@${this.options.project}.iam.gserviceaccount.com`;
    this.accounts.add(email);
    return email;
  }

  /** One request, with no retry, so that every status is seen. */
  async call(
    method: string,
    service: Service,
    path: string,
    { body, token }: { body?: object; token?: string } = {},
  ): Promise<Answer> {
    const base = endpointOf(service);
    const origin = path.includes('uploadType=') ? base.replace(/\/storage$/, '/upload$&') : base;
    const response = await fetch(`${origin}/v1/${path}`, {
      method,
      headers: {
        authorization: `Bearer ${token ?? (await this.options.token())}`,
        'content-type': 'application/json',
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
    const json: any = await response.json().catch(() => ({}));
    return { status: response.status, message: json.error?.message ?? '', json };
  }

  /** Repeats `attempt` until `isDone` or our patience ends, and returns every answer. */
  async until(attempt: () => Promise<Answer>, isDone = isOk): Promise<Answer[]> {
    const deadline = Date.now() + this.options.patienceSeconds * 1000;
    const answers = [await attempt()];
    for (let pause = 250; !isDone(answers.at(-1)!) && Date.now() < deadline; pause *= 1.5) {
      await sleep(Math.min(pause, 10_000) * (0.5 + Math.random()));
      answers.push(await attempt());
    }
    return answers;
  }

  /** A request that must succeed. It waits out Google's rate limits. */
  async must(...request: Parameters<Target['call']>): Promise<any> {
    const answers = await this.until(
      () => this.call(...request),
      ({ status }) => status !== 429 && status < 500,
    );
    return requireOk(answers.at(-1)!, `${request[0]} ${request[2]}`).json;
  }

  async createBucket(ending: string): Promise<string> {
    this.options.signal.throwIfAborted();
    const name = this.name(ending);
    const body = {
      name,
      location: this.region,
      iamConfiguration: {
        uniformBucketLevelAccess: { enabled: true },
        publicAccessPrevention: 'enforced',
      },
      softDeletePolicy: { retentionDurationSeconds: '0' },
    };
    await this.must('POST', 'storage', `b?project=${this.options.project}`, { body });
    return name;
  }

  async createAccount(ending: string): Promise<string> {
    this.options.signal.throwIfAborted();
    const body = { accountId: this.name(ending), serviceAccount: {} };
    const email = this.emailOf(ending);
    await this.must('POST', 'iam', `projects/${this.options.project}/serviceAccounts`, { body });
    return email;
  }

  /** Lets the caller act as one of this run's accounts, and returns the account's token. */
  async tokenOf(email: string): Promise<string> {
    const caller = (await this.must('GET', 'openidconnect', 'userinfo')).email;
    const member = `${caller.endsWith('gserviceaccount.com') ? 'serviceAccount' : 'user'}:${caller}`;
    const policy = {
      bindings: [{ role: 'roles/iam.serviceAccountTokenCreator', members: [member] }],
    };
    const path = `projects/${this.options.project}/serviceAccounts/${email}:setIamPolicy`;
    const set = await this.until(() => this.call('POST', 'iam', path, { body: { policy } }));
    requireOk(set.at(-1)!, `Letting you act as ${email}`);
    const body = { scope: ['https://www.googleapis.com/auth/cloud-platform'] };
    const answers = await this.until(() =>
      this.call(
        'POST',
        'iamcredentials',
        `projects/-/serviceAccounts/${email}:generateAccessToken`,
        { body },
      ),
    );
    return requireOk(answers.at(-1)!, `Acting as ${email}`).json.accessToken;
  }

  write(bucket: string, name: string, token?: string): Promise<Answer> {
    const path = `b/${bucket}/o?uploadType=media&name=${encodeURIComponent(name)}`;
    return this.call('POST', 'storage', path, { body: {}, token });
  }

  list(bucket: string, prefix: string, token?: string): Promise<Answer> {
    return this.call('GET', 'storage', `b/${bucket}/o?prefix=${encodeURIComponent(prefix)}`, {
      token,
    });
  }

  /** Writes a config in a folder of its own, and returns a function that runs the CLI there. */
  folder(name: string, config: object, files: Record<string, string> = {}) {
    const cwd = join(this.dir, name);
    const { project, metadataHost, signal } = this.options;
    mkdirSync(cwd);
    const all = { ...files, 'tpu-bucket.yaml': stringify({ project, ...config }) };
    for (const [file, text] of Object.entries(all)) writeFileSync(join(cwd, file), text);
    return async (args: string[], expectedCode = 0): Promise<string> => {
      signal.throwIfAborted();
      const env = {
        GOOGLE_OAUTH_ACCESS_TOKEN: await this.options.token(),
        GOOGLE_IMPERSONATE_SERVICE_ACCOUNT: undefined,
        GCE_METADATA_HOST: metadataHost,
        NO_COLOR: '1',
      };
      const { exitCode, output } = await run(process.execPath, [CLI, ...args], env, cwd);
      if (exitCode === expectedCode) return output;
      throw new Error(`"tpu-bucket ${args.join(' ')}" exited ${exitCode}: ${output.slice(-1500)}`);
    };
  }

  close(): void {
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** Runs a program to its end, with `env` over our own variables. */
export function run(program: string, args: string[], env: NodeJS.ProcessEnv, cwd?: string) {
  return new Promise<{ exitCode: unknown; stdout: string; output: string }>((resolve) =>
    execFile(program, args, { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ exitCode: error ? error.code : 0, stdout, output: `${stdout}${stderr}` }),
    ).stdin?.end(),
  );
}

export const isOk = ({ status }: Answer): boolean => status < 300;

export function requireOk(answer: Answer, what: string): Answer {
  if (isOk(answer)) return answer;
  throw new Error(`${what} got ${answer.status}: ${answer.message}`);
}
