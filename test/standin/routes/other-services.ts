import { covers, requireProjectRole } from '../access.js';
import { type Project, type Service, storageAgentOf } from '../cloud.js';
import { ApiError, type Call, parseJson, type Reply, type Route } from '../http.js';
import { toMember } from '../members.js';
import { checkMembers } from '../policy-rules.js';

const ANY_ROLE = /./;
const KEY_ADMINS = /^roles\/(owner|cloudkms\.admin)$/;
const KEY = '(projects/([^/]+)/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/:]+)';
const HOUR_MS = 3_600_000;

export const visibleProject = (call: Call, idOrNumber: string): Project =>
  requireProjectRole(call, 'resourcemanager.projects.get', idOrNumber, ANY_ROLE);

export function requireService(
  { number, servicesOff }: Project,
  service: Service,
  title: string,
): void {
  if (!servicesOff.has(service)) return;
  throw new ApiError(
    403,
    `${title} API has not been used in project ${number} before or it is disabled. Enable it by visiting https://console.developers.google.com/apis/api/${service}.googleapis.com/overview?project=${number} then retry.`,
    'accessNotConfigured',
  );
}

function getStorageAgent(call: Call, idOrNumber: string): Reply {
  const project = visibleProject(call, idOrNumber);
  project.hasStorageAgent = true;
  return { json: { kind: 'storage#serviceAccount', email_address: storageAgentOf(project) } };
}

/** The provider turns a number into an id this way when an import names no project. */
function getComputeProject(call: Call, idOrNumber: string): Reply {
  return { json: { kind: 'compute#project', name: visibleProject(call, idOrNumber).id } };
}

function getKeyPolicy(call: Call, key: string, project: string): Reply {
  const owner = requireProjectRole(call, 'cloudkms.cryptoKeys.getIamPolicy', project, KEY_ADMINS);
  requireService(owner, 'cloudkms', 'Cloud Key Management Service (KMS)');
  return { json: call.cloud.keyPolicy(key).read(3) };
}

function setKeyPolicy(call: Call, key: string, project: string): Reply {
  requireProjectRole(call, 'cloudkms.cryptoKeys.setIamPolicy', project, KEY_ADMINS);
  const { policy = {} } = parseJson(call.body);
  return {
    json: call.cloud.keyPolicy(key).write(policy, (bindings) => checkMembers(call.cloud, bindings)),
  };
}

function generateAccessToken({ cloud, caller }: Call, account: string): Reply {
  const target = toMember(account);
  if (!cloud.impersonators.get(target)?.some((member) => covers(cloud, member, caller))) {
    throw new ApiError(
      caller ? 403 : 401,
      "Permission 'iam.serviceAccounts.getAccessToken' denied on resource (or it may not exist).",
    );
  }
  return {
    json: { accessToken: target, expireTime: new Date(Date.now() + HOUR_MS).toISOString() },
  };
}

// The provider strips the version only from https endpoints, so here it may come twice.
export const inService = (service: string, rest: string): RegExp =>
  new RegExp(`^/${service}(?:/v1)+/${rest}$`);

export const otherServiceRoutes: Route[] = [
  ['GET', inService('storage', 'projects/([^/]+)/serviceAccount'), getStorageAgent],
  ['GET', inService('compute', 'projects/([^/]+)'), getComputeProject],
  ['GET', inService('kms', `${KEY}:getIamPolicy`), getKeyPolicy],
  ['POST', inService('kms', `${KEY}:setIamPolicy`), setKeyPolicy],
  [
    'POST',
    inService('iamcredentials', 'projects/-/serviceAccounts/([^/]+):generateAccessToken'),
    generateAccessToken,
  ],
];
