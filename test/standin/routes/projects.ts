// A project as Resource Manager, Cloud Billing and Service Usage describe it, and who is calling.
import { authorizeOnProject, requireProjectRole } from '../access.js';
import type { Project } from '../cloud.js';
import { ApiError, type Call, omitEmpty, parseJson, type Reply, type Route } from '../http.js';
import { addressOf } from '../members.js';
import { mergeBindings } from '../policy.js';
import { inService, requireService, visibleProject } from './other-services.js';
import { ADMINS } from './service-accounts.js';

const BILLING_ACCOUNT = 'billingAccounts/000000-000000-000000';
const OWNERS = /^roles\/owner$/;

const requireManager = (project: Project): void =>
  requireService(project, 'cloudresourcemanager', 'Cloud Resource Manager');

function getProject(call: Call, idOrNumber: string): Reply {
  const project = visibleProject(call, idOrNumber);
  requireManager(project);
  const { id, number } = project;
  return { json: { projectId: id, projectNumber: number, name: id, lifecycleState: 'ACTIVE' } };
}

function testPermissions(call: Call, idOrNumber: string): Reply {
  requireManager(call.cloud.project(idOrNumber));
  const holds = (permission: string): boolean => {
    try {
      if (permission.startsWith('storage.')) authorizeOnProject(call, permission, idOrNumber);
      else
        requireProjectRole(
          call,
          permission,
          idOrNumber,
          /\.get$/.test(permission)
            ? /./
            : permission.startsWith('iam.')
              ? ADMINS
              : /^roles\/(owner|editor)$/,
        );
      return true;
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
  };
  return { json: { permissions: omitEmpty(parseJson(call.body).permissions.filter(holds)) } };
}

function getPolicy(call: Call, idOrNumber: string): Reply {
  const readers = /^roles\/(owner|editor|viewer|iam\.securityReviewer)$/;
  const project = requireProjectRole(
    call,
    'resourcemanager.projects.getIamPolicy',
    idOrNumber,
    readers,
  );
  requireManager(project);
  return { json: { bindings: mergeBindings(project.bindings) } };
}

function getBillingInfo(call: Call, idOrNumber: string): Reply {
  const { id, hasBilling } = visibleProject(call, idOrNumber);
  const billingAccountName = hasBilling ? BILLING_ACCOUNT : '';
  return { json: { projectId: id, billingAccountName, billingEnabled: hasBilling } };
}

function linkBilling(call: Call, id: string): Reply {
  const project = requireProjectRole(
    call,
    'resourcemanager.projects.createBillingAssignment',
    id,
    OWNERS,
  );
  if (parseJson(call.body).billingAccountName !== BILLING_ACCOUNT)
    throw new ApiError(400, 'Request contains an invalid argument.');
  project.hasBilling = true;
  return getBillingInfo(call, id);
}

function getServices(call: Call, idOrNumber: string): Reply {
  const { number, servicesOff } = visibleProject(call, idOrNumber);
  const services = call.query.getAll('names').map((path) => {
    const name = path.split('/').at(-1)!;
    const state = servicesOff.has(name.split('.')[0]!) ? 'DISABLED' : 'ENABLED';
    return { name: `projects/${number}/services/${name}`, state };
  });
  return { json: { services } };
}

function enableService(call: Call, idOrNumber: string, service: string): Reply {
  const project = requireProjectRole(call, 'serviceusage.services.enable', idOrNumber, OWNERS);
  if (service === 'compute' && !project.hasBilling)
    throw new ApiError(400, `Billing account for project '${project.number}' is not found.`);
  project.servicesOff.delete(service);
  return { json: { name: 'operations/noop.DONE_OPERATION', done: true } };
}

function enableServices(call: Call, idOrNumber: string): Reply {
  const { serviceIds } = parseJson(call.body) as { serviceIds: string[] };
  return serviceIds.map((id) => enableService(call, idOrNumber, id.split('.')[0]!)).at(-1)!;
}

function getUser({ caller }: Call): Reply {
  if (!caller) throw new ApiError(401, 'Invalid Credentials');
  return { json: { email: addressOf(caller) } };
}

export const projectRoutes: Route[] = [
  ['GET', inService('resourcemanager', 'projects/([^/]+)'), getProject],
  ['POST', inService('resourcemanager', 'projects/([^/]+):testIamPermissions'), testPermissions],
  ['POST', inService('resourcemanager', 'projects/([^/]+):getIamPolicy'), getPolicy],
  ['GET', inService('billing', 'projects/([^/]+)/billingInfo'), getBillingInfo],
  ['PUT', inService('billing', 'projects/([^/]+)/billingInfo'), linkBilling],
  [
    'GET',
    inService('billing', 'billingAccounts'),
    () => ({ json: { billingAccounts: [{ name: BILLING_ACCOUNT, open: true }] } }),
  ],
  ['GET', inService('serviceusage', 'projects/([^/]+)/services:batchGet'), getServices],
  [
    'POST',
    inService('serviceusage', 'projects/([^/]+)/services/(\\w+)[.\\w]*:enable'),
    enableService,
  ],
  ['POST', inService('serviceusage', 'projects/([^/]+)/services:batchEnable'), enableServices],
  ['GET', inService('openidconnect', 'userinfo'), getUser],
];
