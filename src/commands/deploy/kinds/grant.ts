// The members, bindings and policies that carry grants. Terraform sees each resource alone, and
// Google sees one policy, so the steps are completed from the live policies.
import { flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import {
  bucketsToCreate,
  bucketsToDelete,
  changesTo,
  destroys,
} from '../../../io/terraform/plan.js';
import {
  BINDING_TYPES,
  IAM_TYPES,
  MEMBER_TYPES,
  scopeOf,
  type StateResource,
  UNKNOWN,
} from '../../../io/terraform/state.js';
import {
  bindingKey,
  type Grant,
  inBoth,
  type Policy,
  type Scope,
  scopeUrl,
  without,
} from '../../../model/access/grants.js';
import { isDefaultMember, shortRole } from '../../../model/access/roles.js';
import { iamFormOf, TYPE } from '../../../model/address.js';
import { groupBy } from '../../../model/collections.js';
import type { Checker } from '../context.js';
import { byUrgency, guardLockOut, unwantedGrants, withoutViewers } from '../exclusive.js';
import {
  type Draft,
  grantsAfter,
  grantsBefore,
  lossesOf,
  newStep,
  type Plan,
  regrantsOf,
  type Step,
} from '../plan.js';
import { publicGrantNote } from '../outside-grants.js';
import { reconcile } from '../reconcile.js';
import { leaveOutRefusedAccounts } from '../refused-accounts.js';
import { reportAccess } from '../report/access.js';
import type { Kind } from './kind.js';

const isOurs = ({ member }: Grant): boolean => !isDefaultMember(member);

export const GRANT: Kind = {
  types: IAM_TYPES,
  identity: ['bucket', 'managed_folder', 'role', 'member', 'condition'],
  describe({ values: { role, member }, ...scope }) {
    if (typeof role !== 'string') return `the policy of ${scopeUrl(scope)}`;
    const what =
      typeof member === 'string'
        ? `${shortRole(role)} for ${member}`
        : `Terraform's binding of ${shortRole(role)}`;
    return `${what} on ${scopeUrl(scope)}`;
  },
  adjust: withoutViewers,
  toForget,
  async refine(plan, checker, untracked) {
    const steps = await withLiveGrants(withoutNeedlessLosses(plan), checker, untracked);
    const forgotten = steps.filter(({ action }) => action === 'forget');
    // Writing a policy that Terraform is about to write would leave it with a stale etag.
    const unseen = without(untracked, grantsBefore(steps));
    const unwanted = without([...grantsBefore(forgotten), ...unseen], grantsAfter(steps));
    const known = [...steps, ...revocationSteps(unwanted.filter(isOurs))];
    // Someone's new grant must be there before the one that they had by hand goes.
    const [first, last] = byUrgency(await unwantedGrants(plan, known, checker.cloud));
    return [
      ...known,
      ...revocationSteps(first),
      ...revocationSteps(last).map((step) => ({ ...step, isLast: true })),
    ];
  },
  guards: [{ id: 'lock-out', needs: 'config', check: guardLockOut }],
  notes,
  run: (steps, runner) => reconcile(runner, [], grantsBefore(steps)),
  // Terraform removes and adds in any order, so removing one resource can undo another's grant.
  grantsAtRisk: ({ steps }) => [...lossesOf(steps), ...grantsBefore(steps.filter(destroys))],
  retry: leaveOutRefusedAccounts,
  fixes: [
    [
      /not allowed since public access prevention is enforced/,
      (_, { publicGrants = [], buckets }) =>
        `Google refuses every change to a policy that still has a public grant. ${publicGrants.map((grant) => publicGrantNote(grant, buckets)).join('\n  ') || '"tpu-bucket verify" names it, with the command that removes it.'}`,
    ],
    [
      /_iam_member\..*Root (object|resource) was present, but now absent/,
      "The address may be an alias. If so, Google grants the role to the account's primary address, where Terraform can't find it or revoke it. List the primary address instead and deploy, even if you mean to remove it afterwards.",
    ],
    [
      /retrieving IAM policy for storage bucket.*Error 404/,
      '"manage: grants" needs a bucket that exists. Check its name, or remove its entry.',
    ],
  ],
};

/** Returns a step of our own for each policy that holds some of these grants. */
export function revocationSteps(grants: Policy): Step[] {
  return [...groupBy(grants, scopeUrl)].map(([url, group]) => {
    const [{ bucket, folder }] = group;
    return newStep(TYPE.bucketMember, url, 'delete', {
      by: 'api',
      bucket,
      folder,
      grantsBefore: group,
    });
  });
}

/**
 * Destroying these would take away more than the config does: a member whose role a binding now
 * owns, a binding whose role members now hold, and a binding with the project's default members.
 */
function toForget(
  going: readonly StateResource[],
  { deployment, isDestroy }: Draft,
): StateResource[] {
  const buckets = isDestroy ? [] : deployment.buckets;
  const staying = new Set(buckets.map(({ name }) => name));
  const forms = new Map(
    buckets.flatMap((bucket) =>
      bucket.grants.map((grant) => [bindingKey(grant), iamFormOf(bucket, grant)]),
    ),
  );
  return going.filter(({ type, grants }) =>
    grants.some((grant) => {
      const form = forms.get(bindingKey(grant));
      if (MEMBER_TYPES.includes(type)) return form === 'binding';
      const isShared = form === 'member' || !isOurs(grant);
      return BINDING_TYPES.includes(type) && staying.has(grant.bucket) && isShared;
    }),
  );
}

function withoutNeedlessLosses({ steps, source }: Plan): Step[] {
  const kept = groupBy(grantsAfter(steps), bindingKey);
  const isKept = (grant: Grant): boolean =>
    inBoth([grant], kept.get(bindingKey(grant)) ?? []).length > 0;
  const deleted = new Set(changesTo(TYPE.bucket, steps, 'delete').map(({ bucket }) => bucket));
  const bindings = steps.filter(({ type }) => BINDING_TYPES.includes(type));
  const bound = new Set(grantsAfter(bindings).map(bindingKey));
  return steps.map((given) => {
    // Plain Terraform leaves a grant that it forgets, unless a binding comes to own the role.
    if (source === 'file' && given.action === 'forget')
      return {
        ...given,
        grantsBefore: given.grantsBefore.filter(
          (grant) => isKept(grant) || bound.has(bindingKey(grant)),
        ),
      };
    // Deleting a resource would revoke a grant that another resource is to carry.
    const isShared =
      source !== 'file' && given.action === 'delete' && given.grantsBefore.some(isKept);
    const step: Step = isShared ? { ...given, action: 'forget', by: 'state' } : given;
    // The project's default members stay when a binding is forgotten, and go with their bucket.
    return step.action === 'forget' || deleted.has(step.bucket)
      ? { ...step, grantsBefore: step.grantsBefore.filter(isOurs) }
      : step;
  });
}

/** A new binding or policy removes whoever is there already, and Terraform's plan doesn't show them. */
async function withLiveGrants(
  steps: readonly Step[],
  { cloud }: Checker,
  untracked: Policy,
): Promise<Step[]> {
  const newBuckets = bucketsToCreate(steps);
  const newFolders = new Set(changesTo(TYPE.folder, steps, 'create').map(scopeUrl));
  const scopeAfter = ({ type, values }: Step): Scope => scopeOf(type, values);
  const isAdded = (step: Step): boolean => {
    const scope = scopeAfter(step);
    const isEmpty =
      scope.bucket === UNKNOWN || newBuckets.has(scope.bucket) || newFolders.has(scopeUrl(scope));
    return ['create', 'replace'].includes(step.action) && IAM_TYPES.includes(step.type) && !isEmpty;
  };
  // Whoever may not read a policy can't change it either, and may only be checking the plan.
  const live = new Map(
    await flatMapConcurrently(
      [...groupBy(steps.filter(isAdded).map(scopeAfter), scopeUrl)],
      async ([url, [scope]]) => [[url, (await unless(403, cloud.getPolicy(scope))) ?? []] as const],
    ),
  );
  const ours = groupBy([...grantsBefore(steps), ...untracked], scopeUrl);
  return steps.map((step) => {
    if (!isAdded(step)) return step;
    const url = scopeUrl(scopeAfter(step));
    const [policy = [], known = []] = [live.get(url), ours.get(url)];
    if (MEMBER_TYPES.includes(step.type)) {
      const held = inBoth(step.grantsAfter, policy);
      return {
        ...step,
        grantsBefore: [...step.grantsBefore, ...inBoth(held, known)],
        alreadyHeld: without(held, known),
      };
    }
    const roles = new Set(step.grantsAfter.map(bindingKey));
    const isWhole = !BINDING_TYPES.includes(step.type);
    const displaced = policy.filter((grant) => isWhole || roles.has(bindingKey(grant)));
    return { ...step, grantsBefore: [...step.grantsBefore, ...displaced] };
  });
}

function notes({ steps, source }: Plan): string[] {
  const deleted = bucketsToDelete(steps);
  const outcome =
    source === 'file'
      ? 'Terraform revokes and grants in no fixed order, so that access is lost for a moment or until the next apply.'
      : 'That access is lost for a moment.';
  return [
    ...reportAccess(steps.flatMap(({ alreadyHeld = [] }) => alreadyHeld)).map(
      ({ member, roles, on }) =>
        `${member} already holds ${roles.join(', ')} on ${on}. Once deployed, removing that from the config, or destroy, revokes it.`,
    ),
    ...reportAccess(regrantsOf(steps).filter(({ bucket }) => !deleted.has(bucket))).map(
      ({ member, roles, on }) =>
        `${member} has ${roles.join(', ')} on ${on} revoked and granted again. ${outcome}`,
    ),
  ];
}
