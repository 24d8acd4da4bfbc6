// Users' Terraform state refers to these addresses. Nothing here may change what it returns.
import { createHash } from 'node:crypto';
import type { Grant } from './access/grants.js';
import { DEFAULT_HOLDERS, ROLE, shortRole } from './access/roles.js';
import type { Bucket } from './bucket/bucket.js';

export const TYPE = {
  bucket: 'google_storage_bucket',
  bucketMember: 'google_storage_bucket_iam_member',
  bucketBinding: 'google_storage_bucket_iam_binding',
  folder: 'google_storage_managed_folder',
  folderMember: 'google_storage_managed_folder_iam_member',
  folderBinding: 'google_storage_managed_folder_iam_binding',
  folderPolicy: 'google_storage_managed_folder_iam_policy',
  placeholder: 'google_storage_bucket_object',
  keyMember: 'google_kms_crypto_key_iam_member',
  cache: 'google_storage_anywhere_cache',
  account: 'google_service_account',
} as const;

/** Others use it, and so their plans hold it. */
export const BUCKET_POLICY = 'google_storage_bucket_iam_policy';

/** Whether we make such resources. Apps have accounts and caches of their own, so there the name decides. */
export function isOurResource({ type, address }: { type: string; address: string }): boolean {
  if (type === TYPE.account || type === TYPE.cache) return /_[0-9a-f]{12}$/.test(address);
  return Object.values<string>(TYPE).includes(type);
}

const LONGEST_READABLE_PART = 80;

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

/** Words for people to read, then a digest of the exact parts, which keeps `a.b@x` from `a_b@x`. */
export function resourceName(...parts: readonly (string | undefined)[]): string {
  const readable = parts
    .map((part) => shortRole(part ?? '').replace(/^(user|serviceAccount|token):/, ''))
    .join(' ')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .slice(0, LONGEST_READABLE_PART)
    .replace(/_$/, '');
  return `${/^\d/.test(readable) ? '_' : ''}${readable}_${digest(JSON.stringify(parts))}`;
}

export function cacheName({ key }: Bucket, zone: string): string {
  return resourceName(key, 'cache', zone);
}

export type IamForm = 'member' | 'binding' | 'policy';

/** The provider waits this long after each member or binding, and writes one at a time a bucket. */
export const SECONDS_PER_IAM_WRITE = 3;

/** How many resources deploy lets Terraform write at once. */
export const PARALLELISM = 64;

/** Returns the default members that Google puts in the binding that would carry a grant. */
export function defaultHoldersOf({ folder, role, condition }: Grant): readonly string[] {
  return folder === undefined && condition === undefined ? (DEFAULT_HOLDERS[role] ?? []) : [];
}

/** Which kind of Terraform resource carries a grant. A bucket never gets a policy: see docs/reference/access.md. */
export function iamFormOf(bucket: Bucket, grant: Grant): IamForm {
  const { folder, role } = grant;
  if (bucket.course === 'class' && folder !== undefined) return 'policy';
  if (bucket.course === 'class' && role === ROLE.bucketViewer) return 'binding';
  if (bucket.iam === 'additive') return 'member';
  const holders = defaultHoldersOf(grant);
  if (holders.length === 0) return 'binding';
  // Destroying a binding empties its role, which would lock a project Owner out. And on a bucket
  // that we didn't create, we can't know which default members it still has.
  return holders.includes('projectOwner') || bucket.manage !== 'create' ? 'member' : 'binding';
}

export interface IamResource {
  readonly form: IamForm;
  readonly type: string;
  readonly name: string;
}

/** The resource that carries a grant. A binding or a policy carries many. */
export function iamResourceOf(bucket: Bucket, grant: Grant): IamResource {
  const { folder, role, key, condition } = grant;
  const form = iamFormOf(bucket, grant);
  const parts = { member: [role, key], binding: [role, condition?.day], policy: [] }[form];
  const type = `${folder === undefined ? TYPE.bucket : TYPE.folder}_iam_${form}`;
  return { form, type, name: resourceName(bucket.key, folder, ...parts) };
}
