import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
import {
  Annotations,
  App,
  LocalBackend,
  TerraformBackend,
  TerraformOutput,
  TerraformStack,
} from 'cdktf';
import { Construct } from 'constructs';
import { rosterNotes } from '../io/config/enrolment.js';
import { ENV_VARIABLE, loadConfig } from '../io/config/load.js';
import {
  backendArguments,
  backendFrom,
  type ProtectedBuckets,
  GUARDS_OUTPUT,
  keptOf,
  requirementsOf,
  STACK_NAME,
  stackNameFor,
  type TerraformJson,
} from '../io/terraform/layout.js';
import { isGranted } from '../model/access/accounts.js';
import { TYPE } from '../model/address.js';
import type { Backend } from '../model/backend.js';
import type { Bucket } from '../model/bucket/bucket.js';
import { unique } from '../model/collections.js';
import type { Deployment } from '../model/deployment.js';
import { badInput, quote } from '../model/problem.js';
import { someOf } from '../model/words.js';
import { TrainingServiceAccount } from './account.js';
import { type IFleet, RegionalGroup } from './groups.js';
import { checkHost, noteForCli } from './host.js';
import { ResolvedBucket, TrainingBucket } from './training-bucket.js';

/** A whole deployment: backend, provider, buckets and outputs. A local state's path is taken as it is. */
export class DeploymentStack extends TerraformStack {
  readonly provider: GoogleProvider;
  private readonly buckets = new Map<string, TrainingBucket>();
  private readonly accounts = new Map<string, TrainingServiceAccount>();

  constructor(
    scope: Construct,
    id: string,
    protected readonly deployment: Deployment,
  ) {
    super(scope, id);
    const { backend, buckets, project, impersonate } = deployment;
    const declaring = buckets.find(({ grants }) => grants.some(({ isFromRoot }) => isFromRoot));
    if (declaring !== undefined)
      throw badInput(
        `gs://${declaring.name} has "moduleGrants", which only a module's root can give.`,
        'Run "tpu-bucket synth --format module --out FOLDER". To deploy the config itself, move those identities up to the bucket\'s own keys.',
      );
    if (backend.type === 'local') new LocalBackend(this, { path: String(backend.settings.path) });
    else new AnyBackend(this, backend, impersonate);
    this.provider = new GoogleProvider(this, 'google', {
      project,
      impersonateServiceAccount: impersonate,
    });
    for (const [key, value] of Object.entries(requirementsOf(deployment)))
      this.addOverride(`terraform.${key}`, value);

    for (const { id: accountId, email } of deployment.accounts ?? []) {
      const user = buckets.find((bucket) => isGranted(email, [bucket]));
      this.accounts.set(
        accountId,
        new TrainingServiceAccount(
          this,
          `sa ${accountId}`,
          { accountId, project },
          user ? `gs://${user.name}` : 'later use',
        ),
      );
    }
    for (const bucket of buckets)
      this.buckets.set(
        bucket.name,
        new TrainingBucket(this, `gs ${bucket.name}`, new ResolvedBucket(bucket, {}, true)),
      );
    this.addOutputs(buckets);
  }

  /** One of the config's buckets, to grant on or refer to in code. */
  bucket(name: string): TrainingBucket {
    const bucket = this.buckets.get(name);
    if (bucket !== undefined) return bucket;
    const fix = `Use one of ${someOf([...this.buckets.keys()])}.`;
    throw badInput(`The config has no bucket ${quote(name)}.`, fix, { file: this.node.path });
  }

  /** One of the config's `serviceAccounts`, by its ID with the region filled in. */
  serviceAccount(id: string): TrainingServiceAccount {
    const account = this.accounts.get(id);
    if (account !== undefined) return account;
    const known = [...this.accounts.keys()];
    const fix =
      known.length === 0 ? 'List it in "serviceAccounts".' : `Use one of ${someOf(known)}.`;
    throw badInput(`The config makes no service account ${quote(id)}.`, fix, {
      file: this.node.path,
    });
  }

  /** The buckets of one of the config's entries with `locations`, by its `name`: `'my-data-{region}'`. */
  fleet(name: string): IFleet {
    const members = this.deployment.buckets
      .filter(({ fleet }) => fleet === name)
      .map((one) => this.bucket(one.name));
    if (members.length === 0) {
      const known = unique(this.deployment.buckets.flatMap(({ fleet }) => fleet ?? []));
      const fix =
        known.length === 0 ? 'Give an entry "locations".' : `Use one of ${someOf(known)}.`;
      throw badInput(`The config has no fleet ${quote(name)}.`, fix, { file: this.node.path });
    }
    const id = `fleet ${name}`;
    return (
      (this.node.tryFindChild(id) as RegionalGroup | undefined) ??
      new RegionalGroup(this, id, members)
    );
  }

  /** The addresses of the resources that are not as the config alone would have them. */
  protected changedInCode?(json: TerraformJson): string[];

  override toTerraform(): unknown {
    const terraform = super.toTerraform() as TerraformJson;
    const [kept, code] = [keptOf(this.deployment.buckets), this.changedInCode?.(terraform) ?? []];
    const guards: ProtectedBuckets = {
      ...(kept && { kept }),
      ...(code.length > 0 && { code: code.sort() }),
    };
    if (Object.keys(guards).length === 0) return terraform;
    const output = { description: 'What "tpu-bucket deploy" refuses to delete.', value: guards };
    return { ...terraform, output: { ...terraform.output, [GUARDS_OUTPUT]: output } };
  }

  private addOutputs(buckets: readonly Bucket[]): void {
    const byName: Record<string, object> = {};
    const byRegion = new Map<string, object>();
    for (const { name, location, fleet } of buckets) {
      byName[name] = { url: `gs://${name}`, location };
      if (fleet !== undefined)
        byRegion.set(fleet, { ...byRegion.get(fleet), [location?.toLowerCase() ?? '']: name });
    }
    this.addOutput('buckets', "Each bucket's URL and location.", byName);
    const fleets = Object.fromEntries(byRegion);
    this.addOutput('buckets_by_region', 'For each fleet, the bucket of each region.', fleets);
    const emails = [...this.accounts].map(([id, { resource }]) => [id, resource.email]);
    this.addOutput(
      'service_accounts',
      "Each service account's address, by its ID.",
      Object.fromEntries(emails),
    );
  }

  private addOutput(id: string, description: string, value: object): void {
    if (Object.keys(value).length === 0) return;
    const output = new TerraformOutput(this, id, { description, staticId: true, value: {} });
    // As an override, since cdktf takes a value with the key "fqn" for a resource.
    output.addOverride('value', value);
  }
}

class AnyBackend extends TerraformBackend {
  constructor(
    scope: Construct,
    private readonly backend: Backend,
    private readonly impersonate: string | undefined,
  ) {
    super(scope, 'backend', backend.type);
  }

  override getRemoteStateDataSource(): never {
    throw new Error(
      "Another stack can't refer to this one's resources. Use a bucket's name or url, which are plain text.",
    );
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return backendArguments(this.backend, this.impersonate);
  }
}

export interface ConfigStackProps {
  /** Relative to the working directory. `tpu-bucket.yaml` by default. */
  readonly config?: string;
  /** One of the config's `environments`. By default, the variable `TPU_BUCKET_ENV`, and the stack's id then ends in `-ENV`. */
  readonly env?: string;
}

/** The stack that a config describes, on the same state as `tpu-bucket deploy`. */
export class ConfigStack extends DeploymentStack {
  constructor(scope: Construct, id: string, props: ConfigStackProps = {}) {
    const { config, env = process.env[ENV_VARIABLE] || undefined } = props;
    checkHost(scope, id);
    const { deployment, file, roster } = loadConfig({ config, env });
    const name = props.env === undefined ? stackNameFor(env, id) : id;
    const backend = backendFrom(
      join(App.of(scope).outdir, 'stacks', name),
      dirname(file),
      deployment.backend,
    );
    super(scope, name, { ...deployment, backend });
    const notes = roster && deployment.course ? rosterNotes(roster, deployment.course) : [];
    for (const note of notes) Annotations.of(this).addInfo(note);
    noteForCli(this, () => ({ config: { config: file, env } }));
  }

  protected override changedInCode(json: TerraformJson): string[] {
    const plain = terraformOf(this.deployment);
    // A provider's default labels, for one, reach every bucket.
    const isSameProvider = isSame(json.provider?.google, plain.provider?.google);
    return Object.entries(json.resource ?? {}).flatMap(([type, byName]) =>
      Object.entries(byName)
        .filter(
          ([name, body]) =>
            !isSame(body, plain.resource?.[type]?.[name]) ||
            (type === TYPE.bucket && !isSameProvider),
        )
        .map(([name]) => `${type}.${name}`),
    );
  }
}

/** It needs no App, which would write folders before the result is known and resolve every token twice. */
export function terraformOf(deployment: Deployment): TerraformJson {
  const root = new Construct(undefined as never, '');
  return new DeploymentStack(root, STACK_NAME, deployment).toTerraform() as TerraformJson;
}

/** But for cdktf's comments, which hold each construct's path. */
function isSame(a: unknown, b: unknown): boolean {
  const bare = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value ?? null), (key, item: unknown) =>
      key === '//' ? undefined : item,
    );
  return isDeepStrictEqual(bare(a), bare(b));
}
