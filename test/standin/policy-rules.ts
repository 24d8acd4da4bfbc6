import type { Bucket } from './bucket.js';
import { type Cloud, type Project, storageAgentOf } from './cloud.js';
import { parseCondition } from './conditions.js';
import { ApiError } from './http.js';
import { addressOf, isProjectGroup, isPublic, isWellFormed } from './members.js';
import type { Binding } from './policy.js';
import { isBucketOnlyRole, isLegacyRole, STORAGE_ROLES } from './roles.js';

/** How Google answered reads of a new account, in a recording by Config Connector. */
export const STALE_READS = [404, 200, 404, 404, 404];

const ACCOUNT_KINDS: Record<string, string> = { group: 'Group', serviceAccount: 'Service account' };

const membersOf = (bindings: Binding[]): string[] => bindings.flatMap(({ members }) => members);

const unbornAccountsOf = (project: Project): string[] => [
  ...(project.hasStorageAgent ? [] : [storageAgentOf(project)]),
  ...(project.servicesOff.has('compute')
    ? [`${project.number}-compute@developer.gserviceaccount.com`]
    : []),
];

/** Like Google, names only the first account that is wrong. */
export function checkMembers(cloud: Cloud, bindings: Binding[]): void {
  const unborn = cloud.projects.flatMap(unbornAccountsOf);
  for (const member of membersOf(bindings)) {
    if (!isWellFormed(member))
      throw new ApiError(400, `The member ${member} is of an unknown type.`);
    const pool = /workloadIdentityPools\/(.+?)\.svc\.id\.goog\//.exec(member)?.[1];
    if (pool && cloud.findProject(pool)?.servicesOff.has('container'))
      throw new ApiError(
        400,
        `Identity Pool does not exist (${pool}.svc.id.goog). Please check that you specified a valid resource name as returned in the \`name\` attribute in the configuration API.`,
      );
    const address = addressOf(member);
    const isTooNew = Date.now() < (cloud.usableFrom.get(address) ?? 0);
    if (member.startsWith('deleted:')) continue;
    if (member.startsWith('user:') && cloud.groups.has(`group:${address}`))
      throw new ApiError(
        400,
        `Principal ${address} is of type "group". The principal should appear as "group:${address}". See https://cloud.google.com/iam/help/members/types for additional documentation.`,
      );
    if (isTooNew && !cloud.staleReads.has(address)) cloud.staleReads.set(address, [...STALE_READS]);
    if (cloud.missingAccounts.has(address) || unborn.includes(address) || isTooNew) {
      const kind = ACCOUNT_KINDS[member.split(':')[0]!] ?? 'User';
      throw new ApiError(400, `${kind} ${address} does not exist.`);
    }
  }
}

function checkSize(bindings: Binding[]): void {
  const members = membersOf(bindings);
  // Google doesn't say how it counts legacy holders; this is the most lenient reading.
  const legacyHolders = new Set(
    membersOf(bindings.filter(({ role }) => isLegacyRole(role))).filter((m) => !isProjectGroup(m)),
  );
  const groups = new Set(members.filter((member) => member.startsWith('group:')));
  const domains = members.filter((member) => member.startsWith('domain:'));
  const limits = [
    ['members', members.length, 1500],
    ['members with legacy roles', legacyHolders.size, 100],
    ['groups and domains', groups.size + domains.length, 250],
  ] as const;
  for (const [what, count, limit] of limits) {
    if (count <= limit) continue;
    throw new ApiError(
      400,
      `The number of ${what} in the policy (${count}) is larger than the maximum allowed size ${limit}.`,
    );
  }
}

function checkCondition(bucket: Bucket, { condition, members }: Binding): void {
  if (!condition) return;
  if (!bucket.isUniform) {
    throw new ApiError(
      412,
      'To set IAM conditions in this bucket, enable uniform bucket-level access.',
    );
  }
  if (members.some(isPublic))
    throw new ApiError(400, 'Conditions are not allowed on public resources.');
  if (!condition.title || condition.title.length > 100) {
    throw new ApiError(400, 'A condition needs a title of 1 to 100 characters.');
  }
  if (!parseCondition(condition.expression ?? '')) {
    throw new ApiError(400, `Condition expression compilation failed: ${condition.expression}`);
  }
}

export function checkStoragePolicy(
  cloud: Cloud,
  bucket: Bucket,
  level: 'bucket' | 'managed folder',
  bindings: Binding[],
): void {
  for (const binding of bindings) {
    const { role } = binding;
    const known = STORAGE_ROLES.has(role) || cloud.customRoles.has(role);
    if (!known || (level === 'managed folder' && isBucketOnlyRole(role))) {
      throw new ApiError(400, `Role ${role} is not supported for this resource.`);
    }
    if (role.startsWith('projects/') && cloud.findProject(role.split('/')[1]!) !== bucket.project)
      throw new ApiError(400, `Role (${role}) does not exist in the resource's hierarchy.`);
    checkCondition(bucket, binding);
  }
  checkMembers(cloud, bindings);
  checkSize(bindings);
  if (bucket.preventsPublicAccess && membersOf(bindings).some(isPublic)) {
    throw new ApiError(
      412,
      'The member bindings allUsers and allAuthenticatedUsers are not allowed since public access prevention is enforced.',
    );
  }
}
