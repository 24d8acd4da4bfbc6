import { DataGoogleProject } from '@cdktf/provider-google/lib/data-google-project/index.js';
import { DataGoogleStorageProjectServiceAccount } from '@cdktf/provider-google/lib/data-google-storage-project-service-account/index.js';
import { KmsCryptoKeyIamMember } from '@cdktf/provider-google/lib/kms-crypto-key-iam-member/index.js';
import { StorageAnywhereCache } from '@cdktf/provider-google/lib/storage-anywhere-cache/index.js';
import {
  StorageBucket,
  type StorageBucketLifecycleRule,
} from '@cdktf/provider-google/lib/storage-bucket/index.js';
import {
  type ITerraformDependable,
  TerraformElement,
  TerraformProvider,
  TerraformStack,
  Token,
} from 'cdktf';
import type { Construct } from 'constructs';
import { keptMarkers } from '../io/terraform/layout.js';
import { cacheName, resourceName, TYPE } from '../model/address.js';
import type { Bucket } from '../model/bucket/bucket.js';
import { providerRule } from '../model/bucket/lifecycle.js';
import { CACHE_CREATION_HOURS } from '../model/bucket/rapid.js';
import { SECONDS_A_DAY } from '../model/bucket/settings.js';
import { argumentsOf, ownRules, type Storage } from '../model/bucket/storage.js';
import { asText, expressionOf } from './expressions.js';

export interface ProviderProps {
  /** One of several Google providers in the stack. The default one otherwise. */
  readonly provider?: TerraformProvider;
  /** What must be there before the bucket, or before the grants on someone else's. */
  readonly dependsOn?: ITerraformDependable[];
}

/** Creates or imports the bucket. With `manage: grants` there is no resource. */
export function addBucketResource(site: Site): StorageBucket | undefined {
  const { scope, bucket, provider, dependsOn = [] } = site;
  const name = resourceName(bucket.key);
  const address = `${TYPE.bucket}.${name}`;
  if (bucket.manage === 'grants') {
    // If the state still holds the bucket, this removes it from the state, so that Terraform doesn't delete it.
    new RawBlocks(scope, 'release', {
      removed: [{ from: address, lifecycle: { destroy: false } }],
    });
    return undefined;
  }
  if (bucket.manage === 'import') {
    const id = [bucket.project.id, bucket.name].filter((part) => part !== undefined).join('/');
    new RawBlocks(scope, 'import', { import: [{ to: address, id, provider: provider?.fqn }] });
  }

  const storage = asText(bucket.storage);
  const { defaultKmsKeyName, labels } = storage;
  const rules = ruleBlocks(bucket.storage);
  const needed = [...dependsOn, ...(defaultKmsKeyName ? [keyGrant(site, defaultKmsKeyName)] : [])];
  const resource = new StorageBucket(scope, 'bucket', {
    name: bucket.name,
    location: bucket.location ?? '',
    project: bucket.project.id,
    provider,
    forceDestroy: bucket.forceDestroy,

    labels: Object.keys(labels).length === 0 ? undefined : labels,
    ...argumentsOf(storage),
    lifecycleRule: rules.length === 0 ? undefined : rules,
    dependsOn: needed.length === 0 ? undefined : needed,
    lifecycle: bucket.protect ? { preventDestroy: true } : undefined,
  });
  // As overrides, since the bindings would silently drop an argument newer than they are.
  for (const [argument, value] of Object.entries(storage.passThrough))
    resource.addOverride(argument, value);
  // A reference fixes the name that the resource has at that time.
  addCaches(site, named(name, resource));
  return resource;
}

/** Has the state remember that the bucket is protected or imported, for when its code is gone. */
export function addKeptMarker({ scope, bucket, provider }: Site): void {
  const data = keptMarkers(bucket, provider?.fqn);
  if (Object.keys(data).length > 0) new RawBlocks(scope, 'kept', { data });
}

function addCaches({ scope, bucket, provider }: Site, resource: StorageBucket): void {
  const { zones = [], ttlDays = 0 } = bucket.cache ?? {};
  for (const zone of zones) {
    const props = {
      bucket: resource.name,
      zone,
      ttl: `${ttlDays * SECONDS_A_DAY}s`,
      provider,
      // By default the provider gives up after 4 hours, and cancels what Google has done.
      timeouts: { create: `${CACHE_CREATION_HOURS}h` },
      lifecycle: { replaceTriggeredBy: [`${TYPE.bucket}.${resourceName(bucket.key)}.id`] },
    };
    named(cacheName(bucket, zone), new StorageAnywhereCache(scope, `cache ${zone}`, props));
  }
}

/** The project of that provider, or of the stack's default one, if it is there yet and has one. */
export function providerProject(
  scope: Construct,
  provider?: TerraformProvider,
): string | undefined {
  const isDefault = (one: unknown): boolean =>
    TerraformProvider.isTerraformProvider(one) &&
    one.terraformResourceType === 'google' &&
    !one.alias;
  const chosen = provider ?? TerraformStack.of(scope).node.findAll().find(isDefault);
  return (chosen as { project?: string } | undefined)?.project;
}

export function ruleBlocks(storage: Storage): StorageBucketLifecycleRule[] {
  return asText(ownRules(storage)).map(providerRule);
}

/** Where a bucket's resources go. */
export interface Site extends ProviderProps {
  readonly scope: Construct;
  readonly bucket: Bucket;
}

export function projectLookup(site: Site): DataGoogleProject {
  return oncePerStack(site, sharedName(site, ['project']), DataGoogleProject, {
    projectId: site.bucket.project.id,
  });
}

/** Lets the project's storage agent use a key. Reading the agent is also what makes Google create it. */
function keyGrant(site: Site, cryptoKeyId: string): KmsCryptoKeyIamMember {
  const agent = oncePerStack(
    site,
    sharedName(site, ['storage agent']),
    DataGoogleStorageProjectServiceAccount,
    {
      project: site.bucket.project.id,
    },
  );
  const { scope, bucket } = site;
  const parts = ['key', cryptoKeyId];
  // One grant must have one resource, so a token counts as the expression that it stands for.
  const name = sharedName(site, parts, (token) => expressionOf(scope, token) ?? bucket.key);
  const old = sharedName(site, parts);
  if (old !== name) {
    // The first release gave each bucket a twin. One is carried over, and the others are removed from the state.
    const [from, to] = [old, name].map((one) => `${TYPE.keyMember}.${one}`);
    const isFirst = TerraformStack.of(scope).node.tryFindChild(name) === undefined;
    new RawBlocks(
      scope,
      'key twin',
      isFirst ? { moved: [{ from, to }] } : { removed: [{ from, lifecycle: { destroy: false } }] },
    );
  }
  return oncePerStack(site, name, KmsCryptoKeyIamMember, {
    cryptoKeyId,
    role: 'roles/cloudkms.cryptoKeyEncrypterDecrypter',
    member: `serviceAccount:${agent.emailAddress}`,
  });
}

/** The name of something that the buckets of one project share. By default, a token in it makes it the bucket's own. */
function sharedName(
  { bucket, provider }: Site,
  parts: readonly string[],
  forToken: (token: string) => string = () => bucket.key,
): string {
  const all = [...parts, bucket.project.id ?? provider?.alias];
  return resourceName(
    ...all.map((part) => (part && Token.isUnresolved(part) ? forToken(part) : part)),
  );
}

function oncePerStack<T extends TerraformElement, Props>(
  { scope, provider }: Site,
  name: string,
  Element: new (scope: Construct, id: string, props: Props) => T,
  props: Props,
): T {
  const stack = TerraformStack.of(scope);

  const existing = stack.node.tryFindChild(name) as T | undefined;
  return existing ?? named(name, new Element(stack, name, { ...props, provider }));
}

/** Gives an element the exact Terraform name, which cdktf would otherwise derive from its path. */
export function named<T extends TerraformElement>(name: string, element: T): T {
  element.overrideLogicalId(name);
  return element;
}

/** Blocks that cdktf has no construct for, or whose construct runs Terraform during synthesis. */
export class RawBlocks extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly blocks: Readonly<Record<string, unknown>>,
  ) {
    super(scope, id);
  }

  override toTerraform(): unknown {
    return this.blocks;
  }
}
