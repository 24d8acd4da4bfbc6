import type { Condition } from '../../model/access/deadline.js';
import { type Binding, type Policy, policyOf, type Scope } from '../../model/access/grants.js';
import { BUCKET_POLICY, isOurResource, TYPE } from '../../model/address.js';
import { unique } from '../../model/collections.js';
import { OperationError } from '../../model/problem.js';
import { terraformText } from '../../model/tokens.js';
import { type Body, type ProtectedBuckets, GUARDS_OUTPUT, KEPT_PREFIX } from './layout.js';

export interface StateResource {
  readonly address: string;
  readonly type: string;
  readonly values: Body;
  readonly grants: Policy;
}

export interface State {
  readonly text: string;
  /** The same for every copy and later version of one state. */
  readonly lineage?: string;
  readonly serial: number;
  /** Data sources left out. */
  readonly resources: readonly StateResource[];
  readonly buckets: readonly string[];
  readonly guards: ProtectedBuckets;
}

interface StateFile {
  readonly lineage?: string;
  readonly serial?: number;
  readonly outputs?: Readonly<Record<string, { readonly value: unknown }>>;
  readonly resources?: readonly StoredResource[];
}

interface StoredResource {
  readonly module?: string;
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly instances?: readonly Instance[];
}

interface Instance {
  readonly attributes?: Body;
  readonly status?: string;
  readonly index_key?: string | number;
}

function addressOf({ module, type, name }: StoredResource, { index_key: key }: Instance): string {
  const index = key === undefined ? '' : `[${terraformText(JSON.stringify(key))}]`;
  return [module, type, `${name}${index}`].filter(Boolean).join('.');
}

export function parseState(text: string, where: string): State {
  let file: StateFile;
  try {
    file = JSON.parse(text.trim() || '{}') as StateFile;
  } catch {
    throw new OperationError(
      `${where} is not a readable Terraform state, so nothing was changed.`,
      'Restore it from its .backup file or an earlier version.',
    );
  }
  const stored = (file.resources ?? []).flatMap((resource) =>
    (resource.instances ?? []).map((instance) => ({
      address: addressOf(resource, instance),
      mode: resource.mode,
      type: resource.type,
      values: instance.attributes,
    })),
  );
  return {
    ...stateOf(stored, file.outputs),
    text,
    lineage: file.lineage,
    serial: file.serial ?? 0,
  };
}

const MARKER_ADDRESS = new RegExp(`\\.${KEPT_PREFIX}_(protect|import)_(.+)`);

/** A resource or a data source, as a state file or a plan lists it. */
export interface ListedResource {
  readonly address: string;
  readonly mode: string;
  readonly type: string;
  readonly values?: Body | null;
}

export function stateOf(listed: readonly ListedResource[], outputs: StateFile['outputs']): State {
  const resources = listed
    .filter(({ mode }) => mode === 'managed')
    .map(({ address, type, values }) => ({ address, type, values: values ?? {} }))
    .map((resource) => ({ ...resource, grants: grantedBy(resource.type, resource.values) }));
  const buckets = new Map(
    resources
      .filter(({ type }) => type === TYPE.bucket)
      .map(({ address, values }) => [address, String(values.name)]),
  );
  const marked = listed.flatMap(({ address }) => {
    const [, reason, name] = MARKER_ADDRESS.exec(address) ?? [];
    const bucket = buckets.get(`${TYPE.bucket}.${name}`);
    return bucket === undefined ? [] : [[bucket, reason]];
  });
  const stored = (outputs?.[GUARDS_OUTPUT]?.value ?? {}) as ProtectedBuckets;
  const guards = { ...stored, kept: { ...stored.kept, ...Object.fromEntries(marked) } };
  return { text: '', serial: 0, resources, buckets: [...buckets.values()], guards };
}

function edited(
  state: State,
  change: (resources: readonly StoredResource[]) => StoredResource[],
): State {
  const file = JSON.parse(state.text) as StateFile;
  return parseState(
    JSON.stringify({ ...file, resources: change(file.resources ?? []) }),
    'The state',
  );
}

export function withoutResources(state: State, addresses: ReadonlySet<string>): State {
  return state.resources.length === 0
    ? state
    : edited(state, (all) =>
        all
          .map((one) => ({
            ...one,
            instances: one.instances?.filter(
              (instance) => !addresses.has(addressOf(one, instance)),
            ),
          }))
          .filter(({ instances }) => instances?.length),
      );
}

/**
 * Terraform replaces a resource whose creation ended in an error, and for a bucket that means its
 * objects. Ours are whole once they exist, and a refresh finds what they lack. The same state if none is tainted.
 */
export function untainted(state: State): State {
  if (!/"status": ?"tainted"/.test(state.text)) return state;
  return edited(state, (all) =>
    all.map((one) =>
      isOurResource({ type: one.type, address: one.name })
        ? {
            ...one,
            instances: one.instances?.map((instance) => ({ ...instance, status: undefined })),
          }
        : one,
    ),
  );
}

/** The buckets that a state holds, or grants on. */
export function bucketsTouchedBy({ buckets, resources }: State): string[] {
  return unique([
    ...buckets,
    ...resources.flatMap(({ grants }) => grants.map(({ bucket }) => bucket)),
  ]);
}

export const MEMBER_TYPES: readonly string[] = [TYPE.bucketMember, TYPE.folderMember];
export const BINDING_TYPES: readonly string[] = [TYPE.bucketBinding, TYPE.folderBinding];

const POLICY_TYPES: readonly string[] = [BUCKET_POLICY, TYPE.folderPolicy];
export const IAM_TYPES = [...MEMBER_TYPES, ...BINDING_TYPES, ...POLICY_TYPES];

/** Stands for a value that a plan doesn't have yet. */
export const UNKNOWN = '(known after apply)';

/** The bucket, and folder, that a resource of ours is or belongs to. The provider stores "b/NAME". */
export function scopeOf(type: string, values: Body): Scope {
  const bucket = String((type === TYPE.bucket ? values.name : values.bucket) ?? UNKNOWN).replace(
    /^b\//,
    '',
  );
  const folder = type === TYPE.folder ? values.name : values.managed_folder;
  return {
    bucket,
    folder:
      typeof folder === 'string' ? folder.replace(`b/${bucket}/managedFolders/`, '') : undefined,
  };
}

/** Nothing, unless it is an IAM resource of a bucket or folder. */
export function grantedBy(type: string, values: Body | null, unknown: Body = {}): Policy {
  if (values === null || !IAM_TYPES.includes(type)) return [];
  const scope = scopeOf(type, values);
  if (unknown.policy_data === true) return policyOf(scope, [{ role: UNKNOWN, members: [UNKNOWN] }]);
  if (POLICY_TYPES.includes(type)) {
    const { bindings } = JSON.parse(String(values.policy_data || '{}')) as { bindings?: Binding[] };
    return policyOf(scope, bindings);
  }
  const [condition] = (values.condition ?? []) as Condition[];
  const members = [
    values.member,
    values.members,
    hasUnknown([unknown.member, unknown.members]) && UNKNOWN,
  ]
    .flat()
    .filter((member) => typeof member === 'string');
  return policyOf(scope, [{ role: String(values.role ?? UNKNOWN), members, condition }]);
}

/** Returns whether any part of a value is known only once applied. `mask` is from `after_unknown`. */
export function hasUnknown(mask: unknown, ignoredKey?: string): boolean {
  if (typeof mask !== 'object') return mask === true;
  return Object.entries(mask ?? {}).some(
    ([key, inner]) => key !== ignoredKey && hasUnknown(inner, ignoredKey),
  );
}

/** The first of the blocks of that name, which a plan or a state holds as a list. */
export function firstBlock(values: Body | undefined, name: string): Body | undefined {
  return (values?.[name] as Body[] | undefined)?.[0];
}
