import { requireProjectRole } from '../access.js';
import type { Cloud } from '../cloud.js';
import {
  ApiError,
  type Call,
  type Json,
  omitEmpty,
  paginate,
  parseJson,
  type Reply,
  type Route,
} from '../http.js';
import type { Binding } from '../policy.js';
import { inService, requireService } from './other-services.js';

export const ADMINS = /^roles\/(owner|editor|iam\.serviceAccountAdmin)$/;

const requireIam = ({ cloud }: Call, id: string): void =>
  requireService(cloud.project(id), 'iam', 'Identity and Access Management (IAM)');

function create(call: Call, id: string): Reply {
  requireIam(call, id);
  requireProjectRole(call, 'iam.serviceAccounts.create', id, ADMINS);
  call.cloud.rates.spend('account', id);
  const { accountId, serviceAccount } = parseJson(call.body);
  return { json: addAccount(call.cloud, id, accountId, serviceAccount) };
}

export function addAccount(
  cloud: Cloud,
  id: string,
  accountId: string,
  serviceAccount: Json,
): Json {
  const email = `${accountId}@${id}.iam.gserviceaccount.com`;
  if (cloud.serviceAccounts.has(email))
    throw new ApiError(
      409,
      `Service account ${accountId} already exists within project projects/${id}.`,
    );
  const name = `projects/${id}/serviceAccounts/${email}`;
  const uniqueId = String(cloud.nextGeneration());
  const json = { uniqueId, ...serviceAccount, name, email, projectId: id };
  cloud.serviceAccounts.set(email, json);
  cloud.missingAccounts.delete(email);
  cloud.staleReads.delete(email);
  cloud.usableFrom.set(email, Date.now() + cloud.accountDelayMs);
  return json;
}

function find(call: Call, email: string, verb: string, roles: RegExp): Json {
  const account = call.cloud.serviceAccounts.get(email);
  if (!account) throw new ApiError(404, 'Unknown service account');
  requireProjectRole(call, `iam.serviceAccounts.${verb}`, account.projectId, roles);
  return account;
}

function get(call: Call, id: string, email: string): Reply {
  const project = call.cloud.findProject(id);
  if (project) requireIam(call, id);
  if (call.cloud.staleReads.get(email)?.shift() === 404)
    throw new ApiError(
      404,
      `Service account projects/${id}/serviceAccounts/${email} does not exist.`,
    );
  const isDefault = email === `${project?.number}-compute@developer.gserviceaccount.com`;
  if (isDefault && !project?.servicesOff.has('compute')) return { json: { email } };
  return { json: find(call, email, 'get', /./) };
}

function list(call: Call, id: string): Reply {
  requireProjectRole(call, 'iam.serviceAccounts.list', id, /./);
  const all = [...call.cloud.serviceAccounts].filter(([, { projectId }]) => projectId === id);
  const { page, nextPageToken } = paginate(call, all);
  return { json: { accounts: omitEmpty(page), nextPageToken } };
}

/** Of the policy, only who may act as the account is kept. */
function setPolicy(call: Call, email: string): Reply {
  find(call, email, 'setIamPolicy', /^roles\/(owner|iam\.serviceAccountAdmin)$/);
  const { policy } = parseJson(call.body);
  const members = (policy.bindings as Binding[])
    .filter(({ role }) => role === 'roles/iam.serviceAccountTokenCreator')
    .flatMap((binding) => binding.members);
  call.cloud.impersonators.set(`serviceAccount:${email}`, members);
  return { json: policy };
}

function remove(call: Call, email: string): Reply {
  find(call, email, 'delete', ADMINS);
  removeAccount(call.cloud, email);
  return { json: {} };
}

/** Its grants stay, as those of a deleted member, and a namesake has none of them. */
export function removeAccount(cloud: Cloud, email: string): void {
  const member = `serviceAccount:${email}`;
  const deleted = `deleted:${member}?uid=${cloud.serviceAccounts.get(email)!.uniqueId}`;
  for (const bucket of cloud.buckets.values()) {
    for (const { policy } of [bucket, ...bucket.managedFolders.values()]) {
      if (!policy.bindings.some(({ members }) => members.includes(member))) continue;
      policy.replace(
        policy.bindings.map((one) => ({
          ...one,
          members: one.members.map((m) => (m === member ? deleted : m)),
        })),
      );
    }
  }
  cloud.serviceAccounts.delete(email);
  cloud.missingAccounts.add(email);
}

function enable(call: Call, email: string): Reply {
  find(call, email, 'enable', ADMINS).disabled = false;
  return { json: {} };
}

const ACCOUNT = inService('iam', 'projects/[^/]+/serviceAccounts/([^/:]+)');

export const serviceAccountRoutes: Route[] = [
  ['POST', inService('iam', 'projects/([^/]+)/serviceAccounts'), create],
  ['GET', inService('iam', 'projects/([^/]+)/serviceAccounts'), list],
  ['GET', inService('iam', 'projects/([^/]+)/serviceAccounts/([^/:]+)'), get],
  [
    'POST',
    inService('iam', 'projects/[^/]+/serviceAccounts/([^/:]+):getIamPolicy'),
    () => ({ json: {} }),
  ],
  ['POST', inService('iam', 'projects/[^/]+/serviceAccounts/([^/:]+):setIamPolicy'), setPolicy],
  ['DELETE', ACCOUNT, remove],
  ['POST', inService('iam', 'projects/[^/]+/serviceAccounts/([^/:]+):enable'), enable],
];
