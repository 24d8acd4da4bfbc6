// `iam: exclusive`: revoking every grant that the config doesn't give, without locking the deployer out.
import { attempt, CloudError, flatMapConcurrently, unless } from '../../io/cloud/calls.js';
import { ProjectApi } from '../../io/cloud/project.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { TerraformJson } from '../../io/terraform/layout.js';
import { bucketsToCreate, changesTo } from '../../io/terraform/plan.js';
import { grantsReaching } from '../../model/access/abilities.js';
import { memberOfAddress } from '../../model/access/email.js';
import {
  type Grant,
  isProjectDefault,
  isProjectViewers,
  isPublic,
  type Policy,
  policyOf,
  without,
} from '../../model/access/grants.js';
import { DEFAULT_HOLDERS, PERMISSION, ROLE, roleHolds } from '../../model/access/roles.js';
import { iamResourceOf, TYPE } from '../../model/address.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { Problem } from '../../model/problem.js';
import type { Checker } from './context.js';
import { type Draft, grantsAfter, grantsBefore, lossesOf, type Plan, type Step } from './plan.js';
import { livePolicies } from './reconcile.js';

function exclusiveBuckets({ deployment, isDestroy }: Draft): Bucket[] {
  return isDestroy ? [] : deployment.buckets.filter(({ iam }) => iam === 'exclusive');
}

/** A binding lists the project's Viewers, so that plain Terraform leaves them. Ours must not put them back. */
export function withoutViewers(draft: Draft): TerraformJson {
  const bindings = { ...draft.stack.resource?.[TYPE.bucketBinding] };
  for (const bucket of exclusiveBuckets(draft))
    for (const grant of bucket.grants) {
      const { name } = iamResourceOf(bucket, grant);
      const { members } = bindings[name] ?? {};
      if (Array.isArray(members))
        bindings[name] = {
          ...bindings[name],
          members: members.filter((one) => !isProjectViewers(String(one))),
        };
    }
  if (Object.keys(bindings).length === 0) return draft.stack;
  return { ...draft.stack, resource: { ...draft.stack.resource, [TYPE.bucketBinding]: bindings } };
}

/** Returns the grants that the exclusive buckets have or will be given by Google, and that no step deals with. */
export async function unwantedGrants(
  plan: Plan,
  steps: readonly Step[],
  cloud: CloudStorage,
): Promise<Grant[]> {
  const created = bucketsToCreate(steps);
  const found = await flatMapConcurrently(
    exclusiveBuckets(plan),
    async ({ name: bucket, folders, project }) => {
      const { values = {} } =
        changesTo(TYPE.bucket, steps).find((one) => one.bucket === bucket) ?? {};
      const owner = {
        id: String(values.project ?? project.id),
        number: String(values.project_number),
      };
      if (created.has(bucket)) {
        const roles = Object.keys(DEFAULT_HOLDERS).filter((role) =>
          DEFAULT_HOLDERS[role]?.includes('projectViewer'),
        );
        return policyOf(
          { bucket },
          roles.map((role) => ({ role, members: [`projectViewer:${owner.id}`] })),
        );
      }
      const scopes = [undefined, ...folders].map((folder) => ({ bucket, folder }));
      const live = (await unless(403, livePolicies(cloud, scopes))) ?? [];
      return live.filter(
        (grant) => isProjectViewers(grant.member) || !isProjectDefault(grant, owner),
      );
    },
  );
  return without(found, grantsBefore(steps), grantsAfter(steps));
}

/** With public access prevention on, Google refuses every write to a policy until its public grants go. */
export function byUrgency(grants: Policy): [first: Policy, last: Policy] {
  return [grants.filter(isPublic), grants.filter((grant) => !isPublic(grant))];
}

const maySetPolicy = ({ folder, role }: Grant): boolean =>
  folder === undefined &&
  (role === ROLE.admin ||
    role === ROLE.legacyBucketOwner ||
    roleHolds(role, PERMISSION.get) === null);

/** Refuses to revoke what may be the deployer's right to change a policy, unless they surely keep another. */
export async function guardLockOut(plan: Plan, { cloud, command }: Checker): Promise<Problem[]> {
  const losses = lossesOf(plan.steps).filter(maySetPolicy);
  const atRisk = exclusiveBuckets(plan).filter(({ name }) =>
    losses.some(({ bucket }) => bucket === name),
  );
  if (command !== 'deploy' || atRisk.length === 0) return [];
  const api = new ProjectApi(cloud.signedIn);
  const address = await attempt(api.caller());
  const member = typeof address === 'string' ? memberOfAddress(address) : undefined;
  // Only a grant to another single person or account is surely not the caller's.
  const mayBeCallers = (grant: Grant): boolean =>
    member === undefined ||
    !/^(user|serviceAccount|deleted):/.test(grant.member) ||
    grant.member.toLowerCase() === member;
  return flatMapConcurrently(atRisk, async ({ name: bucket, project }) => {
    const [risk] = losses.filter((grant) => grant.bucket === bucket && mayBeCallers(grant));
    const staying = grantsAfter(plan.steps).filter(
      (one) => one.bucket === bucket && one.role === ROLE.admin && !one.condition,
    );
    const isAdmin =
      member !== undefined &&
      grantsReaching({ member, key: member }, staying).some(({ doubt }) => !doubt);
    if (
      risk === undefined ||
      isAdmin ||
      (await keepsAccessByProject(api, cloud, bucket, project.id))
    )
      return [];
    return [
      {
        bucket,
        message: `This would revoke ${risk.role} on gs://${bucket} from ${risk.member}, and you may need that grant to deploy to the bucket.`,
        fix: `Add ${member === undefined ? 'your own address' : address} to the bucket's "admins", or get ${ROLE.admin} on its project.`,
      },
    ];
  });
}

/** Storage Admin on the project reaches every bucket. An Owner or Editor needs the bucket's default grant. */
async function keepsAccessByProject(
  api: ProjectApi,
  cloud: CloudStorage,
  bucket: string,
  project = '',
): Promise<boolean> {
  const [direct, basic] = ['storage.buckets.setIamPolicy', 'resourcemanager.projects.update'];
  const held = await attempt(api.heldPermissions(project, [direct, basic]));
  if (held instanceof CloudError) return false;
  if (held.includes(direct)) return true;
  const live = (await unless(403, cloud.getPolicy({ bucket }))) ?? [];
  const defaults = live.filter(
    (grant) => grant.role === ROLE.legacyBucketOwner && isProjectDefault(grant, { id: project }),
  );
  return (
    held.includes(basic) && defaults.length === DEFAULT_HOLDERS[ROLE.legacyBucketOwner]?.length
  );
}
