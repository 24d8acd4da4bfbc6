// From Terraform's plan to ours.
import { keptOf } from '../../io/terraform/layout.js';
import { changesTo, type ResourceChange } from '../../io/terraform/plan.js';
import { scopeOf } from '../../io/terraform/state.js';
import type { Policy } from '../../model/access/grants.js';
import { TYPE } from '../../model/address.js';
import type { Checker } from './context.js';
import { KINDS } from './kinds/all.js';
import { findOutsideGrants } from './outside-grants.js';
import { type Draft, newStep, type Plan, STATE_STEP, type Step } from './plan.js';

/**
 * Completes Terraform's changes with what each kind of resource knows. It only reads. `untracked`
 * are the live grants that an unfinished deploy may have left in no resource.
 */
export async function planFrom(
  draft: Draft,
  changes: readonly ResourceChange[] | undefined,
  checker: Checker,
  untracked: Policy = [],
): Promise<Plan> {
  let plan: Plan = { ...draft, steps: changes ?? unchanged(draft), notes: [] };
  for (const { refine } of KINDS)
    if (refine) plan = { ...plan, steps: await refine(plan, checker, untracked) };
  const outside = await findOutsideGrants(plan, checker.cloud);
  const steps = draft.source === 'file' ? [] : stateSteps(plan, changes !== undefined);
  return { ...plan, steps: [...plan.steps, ...steps], ...outside };
}

/** We don't read a plan that changes nothing, so the state says what is there. */
function unchanged({ state, isDestroy }: Draft): Step[] {
  return (isDestroy ? [] : state.resources).map(({ type, address, values, grants }) =>
    newStep(type, address, 'none', {
      ...scopeOf(type, values),
      before: values,
      after: values,
      grantsBefore: grants,
      grantsAfter: grants,
    }),
  );
}

/** The end of a bucket's protection shows in no resource, so it has a step of its own. */
function stateSteps({ state, deployment, steps }: Plan, hasChanges: boolean): Step[] {
  const { type, records } = STATE_STEP;
  const kept = keptOf(deployment.buckets);
  const staying = changesTo(TYPE.bucket, steps, 'none', 'update').map(({ bucket }) => bucket);
  const ending = Object.entries(state.guards.kept ?? {}).filter(
    ([name, reason]) => staying.includes(name) && kept?.[name] !== reason,
  );
  return [
    ...ending.map(([name]) => newStep(type, `the protection of gs://${name}`, 'delete', {})),
    ...(hasChanges ? [newStep(type, records, 'update', {})] : []),
  ];
}
