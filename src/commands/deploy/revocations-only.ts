// Terraform plans nothing if it can't read one bucket. That must not hold up revocations on the others.
import { bucketsToCreate, bucketsToDelete } from '../../io/terraform/plan.js';
import { scopeOf, UNKNOWN, withoutResources } from '../../io/terraform/state.js';
import { type Diagnostic, TerraformError } from '../../io/terraform/terraform.js';
import { type Grant, type Policy, scopeUrl } from '../../model/access/grants.js';
import { isDefaultMember, mayWrite, ROLE } from '../../model/access/roles.js';
import { resourceName, TYPE } from '../../model/address.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy } from '../../model/collections.js';
import { someOf } from '../../model/words.js';
import { revocationSteps } from './kinds/grant.js';
import { type Draft, gainsOf, grantsAfter, lossesOf, type Plan, type Step } from './plan.js';

/** Returns the losses that can be revoked even if the rest of the steps never run. */
export function certainLosses(steps: readonly Step[]): Policy {
  // An unknown grant may turn out to be an old one, and a bucket that is kept after all keeps its grants.
  const unknown = grantsAfter(steps).filter(({ bucket, role, member }) =>
    [bucket, role, member].includes(UNKNOWN),
  );
  const created = bucketsToCreate(steps);
  const going = [...bucketsToDelete(steps)].filter((name) => !created.has(name));
  const spared = new Set([...going, ...unknown.map(({ bucket }) => bucket)]);
  const gains = groupBy(gainsOf(steps), ({ member }) => member.toLowerCase());
  return (spared.has(UNKNOWN) ? [] : lossesOf(steps)).filter(
    (loss) =>
      !spared.has(loss.bucket) &&
      !gains.get(loss.member.toLowerCase())?.some((gain) => widens(gain, loss)),
  );
}

/** Whoever was to get a later end date or a stronger role must not be left with nothing. */
function widens(gain: Grant, loss: Grant): boolean {
  // Our conditions differ only in an ISO time, and having none sorts last.
  const endOf = ({ condition }: Grant): string => condition?.expression ?? '~';
  const isStronger = gain.role === ROLE.admin || (mayWrite(gain.role) && !mayWrite(loss.role));
  return (
    scopeUrl(gain) === scopeUrl(loss) &&
    endOf(gain) >= endOf(loss) &&
    (gain.role === loss.role || isStronger)
  );
}

export interface PartialPlan {
  readonly plan: Plan;
  /** Set if Terraform could plan only some buckets. The guards judge the `whole` plan of those. */
  readonly partial?: { readonly whole: Plan; readonly error: unknown };
}

/** Plans again without the buckets that `error` is about. Throws `error` if nobody would lose access. */
export async function planRevocations(
  error: unknown,
  draft: Draft,
  planOn: (part: Draft) => Promise<Plan>,
): Promise<PartialPlan> {
  if (!(error instanceof TerraformError)) throw error;
  const failed = new Set(error.diagnostics.map((one) => bucketBehind(one, draft)));
  if (failed.has(UNKNOWN)) throw error;
  const { state, stack } = draft;
  const unreadable = state.resources.filter(({ type, values }) =>
    failed.has(scopeOf(type, values).bucket),
  );
  const part = await planOn({
    ...draft,
    state: withoutResources(state, new Set(unreadable.map(({ address }) => address))),
    stack: {
      ...stack,
      import: stack.import?.filter(({ id }) => !failed.has(String(id).replace(/.*\//, ''))),
    },
  }).catch(() => Promise.reject(error));
  const whole = { ...part, steps: part.steps.filter(({ bucket }) => !failed.has(bucket)) };
  const steps = revocationSteps(
    certainLosses(whole.steps).filter(({ member }) => !isDefaultMember(member)),
  );
  if (steps.length === 0) throw error;
  const note = `Terraform can't read ${someOf([...failed].map((name) => `gs://${name}`))}, so this plan only revokes access on the other buckets. Terraform's error is shown afterwards.`;
  return { plan: { ...draft, steps, notes: [note] }, partial: { whole, error } };
}

function bucketBehind({ text, address }: Diagnostic, { state, deployment }: Draft): string {
  if (!/Error \d{3}|Cannot import non-existent/.test(text)) return UNKNOWN;
  const resource = state.resources.find((one) => one.address === address);
  if (resource) return scopeOf(resource.type, resource.values).bucket;
  // An import that fails has no address.
  const words = text.split(/[\s"/:]+/);
  const isNamed = ({ name, key }: Bucket): boolean =>
    words.includes(name) || words.includes(`${TYPE.bucket}.${resourceName(key)}`);
  return deployment.buckets.find(isNamed)?.name ?? UNKNOWN;
}
