import { isDeepStrictEqual } from 'node:util';
import type {
  StorageBucket,
  StorageBucketLifecycleRule,
} from '@cdktf/provider-google/lib/storage-bucket/index.js';
import { Annotations, Aspects, TerraformStack, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { merged } from '../model/access/grants.js';
import { resolveAccess } from '../model/access/resolve-access.js';
import { type Level, LEVELS } from '../model/access/roles.js';
import { type Bucket, INNER_PATH, LOG_ROLE, LOG_WRITER } from '../model/bucket/bucket.js';
import { checkPolicies, checkStorage } from '../model/bucket/limits.js';
import { resolveBucket, withRegion } from '../model/bucket/resolve-bucket.js';
import { resolveExpiries } from '../model/bucket/storage.js';
import { warningsOn } from '../model/checks/warnings.js';
import type { AccessInput, BucketInput, FolderAccessInput, ProjectInput } from '../model/input.js';
import { bucketName } from '../model/names.js';
import { Place } from '../model/place.js';
import { badInput, formatProblem, quote } from '../model/problem.js';
import { bucketSchema } from '../model/schema.js';
import { checkShape, entry, text } from '../model/shape.js';
import { AccessResources } from './access-resources.js';
import { expressionOf } from './expressions.js';
import { type AccessGrant, Grantable, type GrantOptions, type IGrantTarget } from './grantable.js';
import { checkHost, noteForCli } from './host.js';
import type { Who } from './identity.js';
import { addBucketResource, addKeptMarker, type ProviderProps, ruleBlocks } from './resources.js';
import { Validator } from './validated.js';

export interface TrainingBucketProps extends BucketInput<Who>, ProviderProps {}

export interface ExistingBucketProps
  extends
    Omit<ProjectInput, 'labels'>,
    Pick<BucketInput<Who>, 'folders' | 'purpose' | 'zonal' | 'gkeProfiles'>,
    AccessInput<Who>,
    ProviderProps {}

/** A bucket's name and URL as tokens: Terraform makes whatever uses them after the bucket. */
export interface BucketRef {
  readonly name: string;
  readonly url: string;
}

export interface ManagedFolder extends AccessGrant {
  /** `gs://BUCKET/PATH/` */
  readonly url: string;
  /** The path to give its writers, one level in. In a zonal bucket, mount the folder instead. */
  readonly workUrl: string;
}

/** A bucket that access can be granted to, whoever owns it. */
export interface ITrainingBucket extends Construct, IGrantTarget {
  /** Plain text. In another resource, use `ref.name`. */
  readonly name: string;
  /** `gs://NAME` */
  readonly url: string;
  /** In upper case, as Google reports it. Unknown for someone else's bucket. */
  readonly location: string | undefined;
  readonly ref: BucketRef;
  /** Makes a managed folder, with any access of its own. */
  addFolder(path: string, access?: FolderAccessInput<Who>): ManagedFolder;
}

/** A bucket that the config, a fleet or a course has already checked. */
export class ResolvedBucket {
  constructor(
    readonly model: Bucket,
    readonly wiring: ProviderProps = {},
    /** A config's stack lists the buckets that it keeps in an output. */
    readonly isOfConfig = false,
  ) {}
}

const GRANT_OPTIONS = entry(
  { until: text.optional(), folder: text.optional() },
  "{ folder: 'evals/', until: '2027-06-15' }",
);
const ACCESS = bucketSchema.pick({
  tpu: true,
  admins: true,
  writers: true,
  readers: true,
  roles: true,
  folders: true,
});

const bucketsOfStack = new WeakMap<TerraformStack, Map<string, TrainingBucket>>();

/** A Cloud Storage bucket that a TPU job can use, with its grants. */
export class TrainingBucket extends Grantable implements ITrainingBucket {
  readonly name: string;
  readonly url: string;
  readonly location: string | undefined;

  private model: Bucket;
  private readonly validator: Validator;
  private readonly ownResource: StorageBucket | undefined;
  private readonly access: AccessResources;

  /** Someone else's bucket, to add grants to. Terraform never changes or deletes the bucket. */
  static fromName(
    scope: Construct,
    id: string,
    name: string,
    props?: ExistingBucketProps,
  ): ITrainingBucket {
    const known = props ? undefined : siblingsOf(scope).get(bucketName(name, new Place()) ?? name);
    return known ?? new TrainingBucket(scope, id, { ...props, name, manage: 'grants' });
  }

  constructor(scope: Construct, id: string, props: TrainingBucketProps);
  /** @internal */
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- This one is left out of the published types.
  constructor(scope: Construct, id: string, resolved: ResolvedBucket);
  constructor(scope: Construct, id: string, given: TrainingBucketProps | ResolvedBucket) {
    super(scope, id);
    checkHost(scope, id);
    const wiring = given instanceof ResolvedBucket ? given.wiring : given;
    this.validator = new Validator(this, wiring.provider);
    const model =
      given instanceof ResolvedBucket
        ? given.model
        : this.validator.props(given, bucketSchema, resolveBucket);
    const pathInStack = this.node.path.slice(TerraformStack.of(this).node.path.length);
    this.model = Token.isUnresolved(model.name) ? { ...model, key: `token:${pathInStack}` } : model;
    this.name = model.name;
    this.url = `gs://${model.name}`;
    this.location = model.location;
    this.register();

    const site = {
      scope: this,
      bucket: this.model,
      provider: wiring.provider,
      dependsOn: wiring.dependsOn,
    };
    this.ownResource = addBucketResource(site);
    if (!(given instanceof ResolvedBucket && given.isOfConfig)) addKeptMarker(site);
    this.access = new AccessResources(site, this.ownResource);
    this.linkLogBuckets();
    // These wait for synthesis, when every grant is in.
    this.node.addValidation({ validate: () => this.policyFaults() });
    Aspects.of(this).add({ visit: (node) => node === this && this.annotate() });
    noteForCli(this, () => ({ bucket: this.current() }));
  }

  get ref(): BucketRef {
    const name = this.ownResource?.name ?? this.name;
    return { name, url: `gs://${name}` };
  }

  /** The provider's resource, for any setting not modelled here. */
  get resource(): StorageBucket {
    if (this.ownResource !== undefined) return this.ownResource;
    throw new Error(
      `${this.node.path} only adds grants to ${this.url}, so it has no resource. Use manage: 'import' to import the bucket.`,
    );
  }

  grant(who: Who, access: Level | readonly string[], options: GrantOptions = {}): AccessGrant {
    const { until, folder } = this.validator.check(options, (input, place) =>
      checkShape<GrantOptions>(GRANT_OPTIONS, input, place.at('options')),
    );
    const grantee = { who, until };
    // In a folder, Google allows neither the TPU's roles nor an admin's.
    const level = folder !== undefined && access === 'tpu' ? 'writers' : access;
    const roles = folder !== undefined && level === 'admins' ? LEVELS.admins : level;
    const holders =
      typeof roles === 'string'
        ? { [roles]: grantee }
        : { roles: Object.fromEntries(roles.map((role) => [role, grantee])) };
    return this.add(folder === undefined ? holders : { folders: { path: folder, ...holders } });
  }

  addFolder(path: string, access: FolderAccessInput<Who> = {}): ManagedFolder {
    const { resources, folder } = this.add({ folders: { ...access, path } });
    const url = `${this.url}/${folder}`;
    return { resources, url, workUrl: `${url}${INNER_PATH}` };
  }

  /** Deletes objects under a prefix this many days after they were written. */
  addExpiry(prefix: string, days: number): void {
    const { resource, model: before } = this;
    this.model = this.validator.check({ expire: { [prefix]: days } }, (input, place) => {
      const { expire = {} } = checkShape<BucketInput>(
        bucketSchema.pick({ expire: true }),
        input,
        place,
      );
      const all = resolveExpiries(expire, place.at('expire'), before.storage.expire);
      const model = { ...before, storage: { ...before.storage, expire: all } };
      checkStorage(model, place);
      return model;
    });
    // The rules that were put on the resource itself stay, after ours.
    const old = ruleBlocks(before.storage);
    const others = ((resource.lifecycleRuleInput ?? []) as StorageBucketLifecycleRule[]).filter(
      (rule) => !old.some((one) => isDeepStrictEqual(one, rule)),
    );
    resource.putLifecycleRule([...ruleBlocks(this.model.storage), ...others]);
  }

  private add(given: object): AccessGrant & { folder?: string } {
    const access = this.validator.check(given, (input, place) =>
      resolveAccess(
        withRegion(checkShape<AccessInput>(ACCESS, input, place), this.location, place),
        this.model,
        place,
      ),
    );
    return { resources: this.access.add(access), folder: access.folders[0] };
  }

  private register(): void {
    const twin = siblingsOf(this).get(this.name);
    if (twin !== undefined) {
      throw badInput(
        `The bucket ${quote(this.name)} is already in this stack, as ${twin.node.path}.`,
        'Grant on that construct, or rename one.',
        { file: this.node.path, path: [] },
      );
    }
    siblingsOf(this).set(this.name, this);
  }

  /** By its name, or by a token for it. */
  private sibling(name: string): TrainingBucket | undefined {
    const siblings = siblingsOf(this);
    if (siblings.has(name) || !Token.isUnresolved(name)) return siblings.get(name);
    const wanted = expressionOf(this, name);
    return [...siblings.values()].find(({ ref }) => expressionOf(this, ref.name) === wanted);
  }

  /** Google writes no access log without a grant on the log bucket, whichever of the two is made first. */
  private linkLogBuckets(): void {
    const { logBucket } = this.model.storage.logging ?? {};
    const isLogBucket =
      !this.model.course &&
      [...siblingsOf(this).values()].some(
        ({ model }) => model.storage.logging?.logBucket === this.name,
      );
    for (const bucket of [logBucket && this.sibling(logBucket), isLogBucket && this])
      if (bucket && !bucket.model.course) bucket.grantRoles(LOG_WRITER, [LOG_ROLE]);
  }

  private current(): Bucket {
    const { grants, folders, placeholders } = this.access.all();
    return { ...this.model, grants: merged(grants), folders, placeholders };
  }

  private policyFaults(): string[] {
    const place = new Place();
    checkPolicies(this.current(), place);
    return place.faults.map(formatProblem);
  }

  private annotate(): void {
    const added = new Set(this.node.metadata.map(({ data }) => data as unknown));
    const { warnings } = warningsOn(this.current(), (name) => this.sibling(name)?.current());
    for (const message of warnings.map(formatProblem).filter((one) => !added.has(one)))
      Annotations.of(this).addWarning(message);
  }
}

function siblingsOf(scope: Construct): Map<string, TrainingBucket> {
  const stack = TerraformStack.of(scope);
  const buckets = bucketsOfStack.get(stack) ?? new Map<string, TrainingBucket>();
  bucketsOfStack.set(stack, buckets);
  return buckets;
}
