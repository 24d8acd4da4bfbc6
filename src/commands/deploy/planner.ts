// Making a plan, which changes nothing in the cloud or the state.
import { isDeepStrictEqual } from 'node:util';
import { bucketsOn } from '../../io/app-buckets.js';
import { findFormer } from '../../io/state/move.js';
import { type Pending, pendingIn, together } from '../../io/state/pending.js';
import { type LoadedState, StateStore } from '../../io/state/store.js';
import { keptOf, resourceAt, type TerraformJson } from '../../io/terraform/layout.js';
import { bucketsToDelete } from '../../io/terraform/plan.js';
import { type StateResource, untainted } from '../../io/terraform/state.js';
import type { SavedPlan } from '../../io/terraform/terraform.js';
import { without } from '../../model/access/grants.js';
import { isOurResource } from '../../model/address.js';
import { describeBackend } from '../../model/backend.js';
import { OperationError } from '../../model/problem.js';
import { terraformText } from '../../model/tokens.js';
import { someOf } from '../../model/words.js';
import { terraformFor } from '../terraform-for.js';
import type { Context } from './context.js';
import { KINDS, kindOf } from './kinds/all.js';
import { withLeftHomes } from './left-homes.js';
import { findMoves } from './moves.js';
import { type Draft, grantsAfter, newStep, type Plan, STATE_STEP, type Step } from './plan.js';
import { type PartialPlan, planRevocations } from './revocations-only.js';
import { planFrom } from './steps.js';
import { findUnfinished, leftoverNotes } from './unfinished.js';

const MOST_PLANS = 8;

/** A plan, with what the executor needs to run it. */
export interface Prepared extends PartialPlan {
  /** Terraform's saved plan, if it has anything to apply. */
  readonly file?: string;
  /** The state that the config names, and the one that must be moved there. */
  readonly here: LoadedState;
  readonly former?: LoadedState;
  /** The state must first be moved or repaired, so the plan was made on a copy. */
  readonly usesTemporaryState: boolean;
  /** What earlier deploys left outside the state, and the part of it that outlasts this plan. */
  readonly unfinished: Pending;
  readonly leftovers: Pending;
}

export async function prepare(context: Context): Promise<Prepared> {
  const { config, workspace, cloud, command, isReadOnly } = context;
  workspace.prepare();
  const stack = await terraformFor(workspace.stackFolder, config);
  const store = new StateStore(context, stack);
  const here = await store.load();
  const former = await findFormer(store, here);
  const stored = untainted((former ?? here).state);
  const usesTemporaryState = stored !== here.state || here.isRestored;
  const kept = { ...former?.pending.kept, ...here.pending.kept, ...stored.guards.kept };
  const { backend: lastUsed } = pendingIn(workspace.folder);
  const isKnown = former ?? (lastUsed && workspace.isSameBackend(lastUsed, here.backend));
  const configured = await withLeftHomes({
    source: config.app ? 'app' : 'config',
    isDestroy: command === 'destroy',
    state: { ...stored, guards: { ...stored.guards, kept } },
    isNewCheckout: here.backend.type !== 'local' && !isKnown,
    deployment: { ...config.deployment, buckets: bucketsOn(config, stored) },
    stack,
  });
  const pending = together(...[former ?? [], here].flat().map((one) => one.pending));
  const { unreachable, ...found } = await findUnfinished(cloud, pending, stored);
  const forgotten = await addressesToForget(configured, context);
  const draft = await adjusted(configured, context, found, forgotten);
  const basis = {
    here,
    former,
    usesTemporaryState,
    unfinished: { ...found, grants: [...found.grants, ...unreachable] },
  };
  const storing = usesTemporaryState ? [storingStep(here, former)] : [];

  const planOn = async (given: Draft, isTemporary: boolean): Promise<[Plan, SavedPlan]> => {
    const [moved, saved] = await planWithMoves(
      isTemporary ? store.temporary(given.state) : store,
      given,
      context,
    );
    // Terraform takes no `removed` block while it destroys, so we edit the state instead.
    const changes = saved.changes?.map((change): Step =>
      given.isDestroy &&
      isOurResource(change) &&
      (forgotten.has(change.address) || change.action === 'forget')
        ? { ...change, action: 'forget', by: 'state' }
        : change,
    );
    return [await planFrom(moved, changes, context, found.grants), saved];
  };
  let plan: Plan, saved: SavedPlan;
  try {
    // Terraform would write an empty state where there is none.
    [plan, saved] = await planOn(draft, usesTemporaryState || (!!isReadOnly && stored.text === ''));
  } catch (error) {
    if (command === 'plan') throw error;
    const rest = await planRevocations(error, draft, async (part) => (await planOn(part, true))[0]);
    const steps = [...rest.plan.steps, ...storing];
    return { ...basis, ...rest, plan: { ...rest.plan, steps }, leftovers: basis.unfinished };
  }
  if (!isReadOnly) workspace.shareVersions(context.tell);

  const deleted = bucketsToDelete(plan.steps);
  const blocks = [...(draft.stack.import ?? []), ...(draft.stack.removed ?? [])];
  const handled = new Set(blocks.map(({ to, from }) => to ?? from));
  const leftovers = {
    creations: found.creations.filter(
      ({ address, bucket }) => !handled.has(address) && !deleted.has(bucket),
    ),
    grants: without(unreachable, grantsAfter(plan.steps)),
  };
  const steps = [...plan.steps, ...storing];
  // An app's stack notes a protected bucket in a data source, for which Terraform plans no change.
  const isRecorded = isDeepStrictEqual(stored.guards.kept, keptOf(plan.deployment.buckets) ?? {});
  return {
    ...basis,
    plan: { ...plan, steps, notes: [...leftoverNotes(leftovers), ...plan.notes] },
    file: saved.changes || !(isRecorded || plan.isDestroy) ? saved.file : undefined,
    leftovers,
  };
}

function storingStep(here: LoadedState, former: LoadedState | undefined): Step {
  const { type, move, records } = STATE_STEP;
  if (!former) return newStep(type, records, 'update', { by: 'state' });
  const [before, after] = [former, here].map(({ backend }) => ({
    backend: describeBackend(backend),
  }));
  return newStep(type, move, 'update', { by: 'state', before, after });
}

/** Of the resources that are going, returns those that must leave the state and stay in the cloud. */
async function addressesToForget(draft: Draft, context: Context): Promise<Set<string>> {
  const { state, stack, isDestroy, source } = draft;
  const moved = new Set(stack.moved?.map(({ from }) => from));
  const isWanted = (resource: StateResource): boolean =>
    !isDestroy && (moved.has(resource.address) || resourceAt(stack, resource) !== undefined);
  // Ours have neither a module nor an index. What code added is the guards' to refuse, unless the code is run.
  const isOthers = ({ address }: StateResource): boolean =>
    /^module\.|\[/.test(address) || (source !== 'app' && !!state.guards.code?.includes(address));
  const going = state.resources.filter((resource) => !isWanted(resource) && !isOthers(resource));
  const forgotten = await Promise.all(
    KINDS.map(async (kind) =>
      kind.toForget?.(
        going.filter((one) => kindOf(one) === kind),
        draft,
        context,
      ),
    ),
  );
  return new Set(forgotten.flat().flatMap((resource) => resource?.address ?? []));
}

/** Adds the `import` and `removed` blocks. Terraform takes neither while it destroys. */
async function adjusted(
  draft: Draft,
  context: Context,
  { creations }: Pending,
  forgotten: ReadonlySet<string>,
): Promise<Draft> {
  if (draft.isDestroy) return draft;
  const { import: given = [], removed = [] } = draft.stack;
  const imports = creations
    .filter(
      (one) => resourceAt(draft.stack, one) !== undefined || one.address.startsWith('module.'),
    )
    .filter(({ address }) => !given.some(({ to }) => to === address))
    .map(({ address, importId }) => ({ to: address, id: terraformText(importId) }));
  let stack: TerraformJson = {
    ...draft.stack,
    import: [...given, ...imports],
    removed: [
      ...removed,
      ...[...forgotten].map((from) => ({ from, lifecycle: { destroy: false } })),
    ],
  };
  const made = new Set([...draft.state.buckets, ...creations.map(({ bucket }) => bucket)]);
  for (const { adjust } of KINDS)
    if (adjust) stack = await adjust({ ...draft, stack }, context, made);
  return { ...draft, stack };
}

/** Plans until Terraform has seen every resource that we can see. */
export async function freshPlan(
  store: StateStore,
  draft: Draft,
  context: Context,
): Promise<SavedPlan> {
  for (let plans = 1; ; plans++) {
    const saved = await store.terraform(draft.stack).plan(draft.isDestroy);
    const { changes = [] } = saved;
    // Unless it destroys, a plan that missed a resource would have something to create.
    if (saved.changes === undefined && !draft.isDestroy) return saved;
    const found = await Promise.all(
      KINDS.map(async ({ misread }) => misread?.(changes, draft, context)),
    );
    const missed = found.flatMap((names) => names ?? []);
    if (missed.length === 0) return saved;
    if (plans === MOST_PLANS)
      throw new OperationError(
        `Google tells Terraform that ${someOf(missed)} is missing, although it exists. That happens for a few minutes after it is created.`,
        'Run the same command again in a few minutes.',
      );
  }
}

/** One move can make a value known, and so reveal another. */
async function planWithMoves(
  store: StateStore,
  draft: Draft,
  context: Context,
): Promise<[Draft, SavedPlan]> {
  const saved = await freshPlan(store, draft, context);
  const { moved = [] } = draft.stack;
  const moves = findMoves(saved.changes ?? []).filter(
    (move) => !moved.some(({ from }) => from === move.from),
  );
  if (moves.length === 0) return [draft, saved];
  return planWithMoves(
    store,
    { ...draft, stack: { ...draft.stack, moved: [...moved, ...moves] } },
    context,
  );
}
