import { authorize, authorizeOnProject, isAllowed, rolesHeld } from '../access.js';
import { Bucket } from '../bucket.js';
import { checkDomain } from '../bucket-settings.js';
import { type Cloud, type Project, storageAgentOf } from '../cloud.js';
import {
  ApiError,
  type Call,
  checkPrecondition,
  type Json,
  listReply,
  mergePatch,
  NO_CONTENT,
  omitEmpty,
  parseJson,
  type Reply,
  type Route,
} from '../http.js';
import { checkStoragePolicy } from '../policy-rules.js';

function checkDefaultKey(cloud: Cloud, project: Project, settings: Json): void {
  const key: string | undefined = settings.encryption?.defaultKmsKeyName;
  if (!key) return;
  const location = settings.location === 'EU' ? 'europe' : settings.location.toLowerCase();
  if (key.split('/')[3] !== location) {
    throw new ApiError(400, 'The Cloud KMS key must be in the same location as the bucket.');
  }
  const agent = `serviceAccount:${storageAgentOf(project)}`;
  const roles = rolesHeld(cloud, cloud.keyPolicy(key).bindings, agent);
  if (roles.includes('roles/cloudkms.cryptoKeyEncrypterDecrypter')) return;
  throw new ApiError(
    403,
    'Permission denied on Cloud KMS key. Please ensure that your Cloud Storage service account has been authorized to use this key.',
  );
}

function insert(call: Call): Reply {
  const { cloud, query } = call;
  const project = authorizeOnProject(call, 'storage.buckets.create', query.get('project') ?? '');
  if (!project.hasBilling)
    throw new ApiError(
      403,
      'The billing account for the owning project is disabled in state absent',
      'accountDisabled',
    );
  cloud.rates.spend('project', project.id);
  const settings = parseJson(call.body);
  if (query.get('enableObjectRetention') === 'true') settings.objectRetention = { mode: 'Enabled' };
  const bucket = new Bucket(cloud, project, settings);
  const existing = cloud.buckets.get(bucket.name);
  if (existing) {
    throw new ApiError(
      409,
      existing.project === project
        ? 'Your previous request to create the named bucket succeeded and you already own it.'
        : 'The requested bucket name is not available. The bucket namespace is shared by all users of the system. Please select a different name and try again.',
    );
  }
  checkDomain(bucket.name, cloud.verifiedDomains);
  checkDefaultKey(cloud, project, bucket.settings);
  cloud.buckets.set(bucket.name, bucket);
  return { json: bucket.describe(call.origin) };
}

function list(call: Call): Reply {
  const project = authorizeOnProject(call, 'storage.buckets.list', call.query.get('project') ?? '');
  const buckets = [...call.cloud.buckets.values()].filter((bucket) => bucket.project === project);
  return listReply(
    call,
    'storage#buckets',
    buckets.map((bucket) => bucket.describe(call.origin)),
  );
}

function get(call: Call, name: string): Reply {
  return { json: authorize(call, 'storage.buckets.get', name).describe(call.origin) };
}

function change(call: Call, name: string, apply: (current: Json) => Json): Reply {
  const bucket = authorize(call, 'storage.buckets.update', name);
  call.cloud.rates.spend('bucket', name);
  checkPrecondition(call, 'ifMetagenerationMatch', bucket.metageneration);
  const requested = apply(bucket.settings);
  if (requested.encryption?.defaultKmsKeyName !== bucket.settings.encryption?.defaultKmsKeyName) {
    checkDefaultKey(call.cloud, bucket.project, {
      ...requested,
      location: bucket.settings.location,
    });
  }
  bucket.changeSettings(requested);
  return { json: bucket.describe(call.origin) };
}

const patch = (call: Call, name: string): Reply =>
  change(call, name, (current) => mergePatch(current, parseJson(call.body)));

const update = (call: Call, name: string): Reply => change(call, name, () => parseJson(call.body));

const lockRetention = (call: Call, name: string): Reply =>
  change(call, name, (current) => mergePatch(current, { retentionPolicy: { isLocked: true } }));

function remove(call: Call, name: string): Reply {
  const bucket = authorize(call, 'storage.buckets.delete', name);
  call.cloud.rates.spend('project', bucket.project.id);
  checkPrecondition(call, 'ifMetagenerationMatch', bucket.metageneration);
  if (bucket.caches.size > 0) throw new ApiError(400, 'The bucket you tried to delete has caches.');
  if (!bucket.isEmpty) throw new ApiError(409, 'The bucket you tried to delete is not empty.');
  call.cloud.buckets.delete(name);
  return NO_CONTENT;
}

function storageLayout(call: Call, name: string): Reply {
  const { settings } = authorize(
    call,
    'storage.objects.list',
    name,
    call.query.get('prefix') ?? '',
  );
  const { location, locationType, hierarchicalNamespace } = settings;
  return {
    json: {
      kind: 'storage#storageLayout',
      bucket: name,
      location,
      locationType,
      hierarchicalNamespace,
    },
  };
}

const policyReply = (name: string, policy: Json): Reply => ({
  json: { kind: 'storage#policy', resourceId: `projects/_/buckets/${name}`, ...policy },
});

function getPolicy(call: Call, name: string): Reply {
  const { policy } = authorize(call, 'storage.buckets.getIamPolicy', name);
  return policyReply(name, policy.read(Number(call.query.get('optionsRequestedPolicyVersion'))));
}

function setPolicy(call: Call, name: string): Reply {
  const bucket = authorize(call, 'storage.buckets.setIamPolicy', name);
  call.cloud.rates.spend('bucket', name);
  const written = bucket.policy.write(parseJson(call.body), (bindings) =>
    checkStoragePolicy(call.cloud, bucket, 'bucket', bindings),
  );
  return policyReply(name, written);
}

function testPermissions(call: Call, name: string): Reply {
  const bucket = call.cloud.bucket(name);
  const held = call.query.getAll('permissions').filter((asked) => isAllowed(call, asked, bucket));
  return { json: { kind: 'storage#testIamPermissionsResponse', permissions: omitEmpty(held) } };
}

/** A pattern for a path below a bucket; the bucket's name is its first group. */
export const inBucket = (rest = ''): RegExp => new RegExp(`^/storage/v1/b/([^/]+)${rest}/?$`);

export const bucketRoutes: Route[] = [
  ['POST', /^\/storage\/v1\/b$/, insert],
  ['GET', /^\/storage\/v1\/b$/, list],
  ['GET', inBucket(), get],
  ['PATCH', inBucket(), patch],
  ['PUT', inBucket(), update],
  ['DELETE', inBucket(), remove],
  ['POST', inBucket('/lockRetentionPolicy'), lockRetention],
  ['GET', inBucket('/storageLayout'), storageLayout],

  ['GET', inBucket('/iam'), getPolicy],
  ['PUT', inBucket('/iam'), setPolicy],
  ['GET', inBucket('/iam/testPermissions'), testPermissions],
];
