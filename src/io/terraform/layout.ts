import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { resourceName } from '../../model/address.js';
import { type Backend, localBackend, stateObjectOf } from '../../model/backend.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { Deployment } from '../../model/deployment.js';
import { badInput, quote } from '../../model/problem.js';
import { SUPPORTED_PROVIDERS } from '../../model/provider-version.js';

export const STACK_NAME = 'tpu-bucket';
export const JSON_FILE = 'cdk.tf.json';

/** Each environment has its own: Terraform, in a folder that another used, offers to copy that one's state. */
export function stackNameFor(env: string | undefined, stack = STACK_NAME): string {
  return env === undefined ? stack : `${stack}-${env}`;
}

export type Body = Readonly<Record<string, unknown>>;
type ByTypeAndName = Readonly<Record<string, Readonly<Record<string, Body>>>>;

/** The parts of Terraform's JSON syntax that we read. An app's may hold more. */
export interface TerraformJson {
  readonly terraform?: Body;
  readonly provider?: Readonly<Record<string, readonly Body[]>>;
  readonly variable?: Readonly<Record<string, Body>>;
  readonly locals?: Body;
  readonly module?: Readonly<Record<string, Body>>;
  readonly data?: ByTypeAndName;
  readonly resource?: ByTypeAndName;
  readonly import?: readonly Body[];
  readonly moved?: readonly Body[];
  readonly removed?: readonly Body[];
  readonly output?: Readonly<Record<string, Body>>;
}

/** What only the state can tell `deploy`, kept as a Terraform output. */
export const GUARDS_OUTPUT = 'tpu_bucket_guards';

export interface ProtectedBuckets {
  /** Buckets that must not be deleted by leaving the config, and why. */
  readonly kept?: Readonly<Record<string, 'import' | 'protect'>>;
  /** Addresses that code added to the stack or changed, which the config alone would undo. */
  readonly code?: readonly string[];
}

/**
 * An app's own stack has no such output, and adding one would be a change in every plan. So each
 * bucket that it keeps has an empty data source, which Terraform stores without planning a change.
 * Its name is this prefix, the reason, and the name of the bucket's resource.
 */
export const KEPT_PREFIX = 'tpu_bucket_keeps';

/** Returns the data sources that mark a bucket as kept: one, or none. */
export function keptMarkers(bucket: Bucket, provider: unknown): NonNullable<TerraformJson['data']> {
  const [reason] = Object.values(keptOf([bucket]) ?? {});
  const name = `${KEPT_PREFIX}_${reason}_${resourceName(bucket.key)}`;
  const body = { '//': 'Tells "tpu-bucket deploy" to keep a bucket.', provider };
  return reason === undefined ? {} : { google_iam_policy: { [name]: body } };
}

export function keptOf(buckets: readonly Bucket[]): ProtectedBuckets['kept'] {
  const kept = buckets.filter(({ protect, manage }) => protect || manage === 'import');
  if (kept.length === 0) return undefined;
  return Object.fromEntries(
    kept.map(({ name, protect }) => [name, protect ? 'protect' : 'import']),
  );
}

/** The backend as Terraform must be told it when it runs in `stackFolder`. */
export function backendFrom(stackFolder: string, configFolder: string, backend: Backend): Backend {
  const path = String(backend.settings.path);
  if (backend.type !== 'local' || isAbsolute(path)) return backend;
  // ".." leaves a link's target, not the link.
  const relativePath = relative(realPath(stackFolder), realPath(resolve(configFolder, path)))
    .split(sep)
    .join('/');
  if (/[$%]\{/.test(relativePath)) {
    throw badInput(
      `Terraform can't be given the state's path ${quote(relativePath)}.`,
      'Rename the folder, or write the output inside it.',
    );
  }
  return localBackend(relativePath);
}

/** Whether two backends of the configs in a folder hold one state, however each is spelt. */
export function isSameState(configFolder: string, a: Backend, b: Backend): boolean {
  const placeOf = (backend: Backend): unknown => {
    const { type, settings } = backend;
    if (type === 'local') return realPath(resolve(configFolder, String(settings.path)));
    return type === 'gcs' ? [settings.bucket, stateObjectOf(backend)] : settings;
  };
  return a.type === b.type && isDeepStrictEqual(placeOf(a), placeOf(b));
}

/** Like `realpath`, for a path whose end may not exist yet. */
function realPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute)
    ? realpathSync(absolute)
    : join(realPath(dirname(absolute)), basename(absolute));
}

/** The arguments of the resource at an address, if the JSON has it. */
export function resourceAt(
  json: TerraformJson,
  { type, address }: { readonly type: string; readonly address: string },
): Body | undefined {
  return json.resource?.[type]?.[address.slice(type.length + 1).replace(/\[.*/s, '')];
}

export function omitting(json: TerraformJson, addresses: ReadonlySet<string>): TerraformJson {
  const types = Object.entries(json.resource ?? {}).flatMap(([type, byName]) => {
    const rest = Object.entries(byName).filter(([name]) => !addresses.has(`${type}.${name}`));
    return rest.length === 0 ? [] : [[type, Object.fromEntries(rest)] as const];
  });
  return { ...json, resource: Object.fromEntries(types) };
}

export function backendOf({ terraform }: TerraformJson): Backend | undefined {
  const [[type, settings] = []] = Object.entries(terraform?.backend ?? {});
  return type === undefined ? undefined : { type, settings: settings as Body };
}

export function withBackend(json: TerraformJson, { type, settings }: Backend): TerraformJson {
  return { ...json, terraform: { ...json.terraform, backend: { [type]: settings } } };
}

/** What a backend's block holds. Cloud Storage is reached as the same account as the provider. */
export function backendArguments({ type, settings }: Backend, impersonate?: string): Body {
  if (type === 'local') return { path: settings.path };
  return { ...(type === 'gcs' && { impersonate_service_account: impersonate }), ...settings };
}

/** The versions that a deployment's `terraform` block asks for. */
export function requirementsOf({ providerVersion = SUPPORTED_PROVIDERS }: Deployment): Body {
  return {
    required_providers: { google: { source: 'hashicorp/google', version: providerVersion } },
    // For `removed` blocks.
    required_version: '>= 1.7.0',
  };
}
