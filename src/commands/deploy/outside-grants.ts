// Live grants that no resource carries, which Terraform's plan therefore never mentions.
import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { bucketsToCreate, changesTo } from '../../io/terraform/plan.js';
import { scopeOf } from '../../io/terraform/state.js';
import {
  bindingKey,
  type Grant,
  isProjectDefault,
  isPublic,
  type Policy,
  scopeUrl,
  without,
} from '../../model/access/grants.js';
import { isSameAccount } from '../../model/access/principal.js';
import { iamResourceOf, TYPE } from '../../model/address.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy } from '../../model/collections.js';
import { policyCommand } from '../../model/gcloud.js';
import { someOf } from '../../model/words.js';
import { linesOf } from '../command.js';
import { grantsAfter, grantsBefore, type Plan } from './plan.js';
import { livePolicies } from './reconcile.js';
import { reportAccess } from './report/access.js';

export function publicGrantNote(grant: Grant, buckets: readonly Bucket[] = []): string {
  const command = policyCommand(
    'remove',
    grant,
    buckets.find(({ name }) => name === grant.bucket),
  );
  return `${grant.member} holds ${grant.role} on ${scopeUrl(grant)}, which is a grant to the public. While public access prevention is on, it makes every change to that policy fail. Remove it: ${command}`;
}

/** Names what the buckets that we created grant, beyond the plan and Google's defaults, and any leftover public grant. */
export async function findOutsideGrants(
  { deployment, steps, state, isDestroy }: Plan,
  cloud: CloudStorage,
): Promise<Pick<Plan, 'notes' | 'publicGrants'>> {
  const fresh = bucketsToCreate(steps);
  const enforcing = changesTo(TYPE.bucket, steps).filter(
    ({ after }) => after?.public_access_prevention === 'enforced',
  );
  const prevents = new Set(enforcing.map(({ bucket }) => bucket));
  const isOwned = ({ manage, iam }: Bucket): boolean => manage === 'create' || iam === 'exclusive';
  const checked = deployment.buckets.filter(
    (bucket) =>
      !isDestroy && !fresh.has(bucket.name) && (isOwned(bucket) || prevents.has(bucket.name)),
  );
  // Terraform has just compared each of these whole.
  const compared = new Set(
    state.resources.flatMap(({ type, values }) =>
      type === TYPE.folderPolicy ? scopeUrl(scopeOf(type, values)) : [],
    ),
  );
  const numbers = new Map(
    state.resources
      .filter(({ type }) => type === TYPE.bucket)
      .map(({ values }) => [values.name, String(values.project_number)]),
  );
  const read = async (bucket: string): Promise<Grant[]> => {
    const folders = await cloud.folders(bucket);
    const scopes = [undefined, ...folders].map((folder) => ({ bucket, folder }));
    return livePolicies(
      cloud,
      scopes.filter((scope) => !compared.has(scopeUrl(scope))),
    );
  };
  const unread: string[] = [];
  const live = await flatMapConcurrently(checked, async (bucket) => {
    const { name, project } = bucket;
    const policy = await attempt(read(name));
    const isExpected = (grant: Grant): boolean =>
      isOwned(bucket)
        ? isProjectDefault(grant, { ...project, number: numbers.get(name) })
        : !isPublic(grant);
    if (!(policy instanceof CloudError)) return policy.filter((grant) => !isExpected(grant));
    if (isOwned(bucket)) unread.push(name);
    return [];
  });
  const left = without(live, grantsBefore(steps), grantsAfter(steps));
  const publicGrants = left.filter((grant) => isPublic(grant) && prevents.has(grant.bucket));
  const outside = reportAccess(without(left, publicGrants));
  const notes = linesOf(
    publicGrants.map((grant) => publicGrantNote(grant, deployment.buckets)),
    outside.map(
      ({ member, roles, on }) =>
        `${member} holds ${roles.join(', ')} on ${on}, which the config doesn't give.`,
    ),
    outside.length > 0 &&
      'Deploy leaves such grants. "tpu-bucket verify" gives the command that revokes each, and with "iam: exclusive" deploy does it. To keep one, add it to the config.',
    unread.length > 0 &&
      `You can't read who has access to ${someOf(unread.sort().map((name) => `gs://${name}`))}, so grants from outside the config would go unseen.`,
  );
  return { notes, publicGrants };
}

/** The config's grants that are live, on buckets made elsewhere, although the state lacks them. */
export async function findUnrecordedGrants(
  { deployment, state }: Plan,
  cloud: CloudStorage,
): Promise<Policy> {
  const recorded = new Set(state.resources.map(({ address }) => address));
  const missing = deployment.buckets
    .filter(({ manage }) => manage !== 'create')
    .flatMap((bucket) =>
      bucket.grants.filter((grant) => {
        const { type, name } = iamResourceOf(bucket, grant);
        return !recorded.has(`${type}.${name}`);
      }),
    );
  const byBinding = groupBy(missing, bindingKey);
  return (await livePolicies(cloud, missing)).filter((live) =>
    byBinding
      .get(bindingKey(live))
      ?.some(
        (grant) => isSameAccount(grant, live) !== false || without([grant], [live]).length === 0,
      ),
  );
}
