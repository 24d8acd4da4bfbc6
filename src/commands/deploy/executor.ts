// The only code that runs a plan. It holds the state's lock from its first check to its last write.
import { CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { Config } from '../../io/config/load.js';
import { NOTHING_PENDING, type Pending, together } from '../../io/state/pending.js';
import { StateStore } from '../../io/state/store.js';
import { bucketsToDelete } from '../../io/terraform/plan.js';
import { onStop } from '../../io/terraform/process.js';
import { type State, withoutResources } from '../../io/terraform/state.js';
import { TerraformError } from '../../io/terraform/terraform.js';
import { scopeUrl, without } from '../../model/access/grants.js';
import { describeBackend } from '../../model/backend.js';
import { groupBy } from '../../model/collections.js';
import { OperationError, type Problem, ProblemError } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import { beyondApproval } from './approval.js';
import type { Context, Runner } from './context.js';
import { explainFailure } from './failure.js';
import { findRefusals } from './guards/all.js';
import { KINDS, kindOf } from './kinds/all.js';
import { recordDeploy } from './last-deploy.js';
import { gainsOf, grantsBefore, type Plan } from './plan.js';
import { freshPlan, prepare, type Prepared } from './planner.js';
import { reconcile } from './reconcile.js';
import { reportProgress } from './report/text.js';
import { certainLosses } from './revocations-only.js';
import { planFrom } from './steps.js';
import { findUnfinished, pendingOf } from './unfinished.js';

/** Stands for all the buckets that are to go. If one of them can't be deleted yet, the rest wait too. */
const TEARDOWN = Symbol('teardown');
/** These guards would take a bucket that we have just deleted for one that is missing. */
const UPSET_BY_DELETIONS = ['import-changes', 'other-deployment'];

/**
 * Does what was approved, or less, and returns what it had to leave out. `isStale` says that the
 * plan has waited for an answer, in which time anything may have changed.
 */
export function execute(
  approved: Prepared,
  context: Context,
  isStale: boolean,
): Promise<Problem[]> {
  return new StateStore(context, approved.plan.stack).locked(async (store, lock) => {
    let isInterrupted = false;
    const stopListening = onStop(() => (isInterrupted = true));
    const checkpoint = async (): Promise<void> => {
      if (isInterrupted)
        throw new OperationError('Interrupted.', 'Run the same command again to finish.');
      await Promise.all([lock.check(), context.workspace.lock.check()]);
    };
    const executor = new Executor(approved.plan, store, {
      ...context,
      ...store.access,
      checkpoint,
    });
    try {
      const isCurrent = !isStale && (await store.isAsLoaded(approved.here));
      return await executor.runWithRetries(isCurrent ? approved : undefined);
    } finally {
      stopListening();
    }
  });
}

class Executor {
  /** What the pending-changes file holds, once this deploy has begun to change things. */
  private pending?: Pending;

  constructor(
    private readonly approved: Plan,
    private readonly store: StateStore,
    private readonly runner: Runner,
  ) {}

  async runWithRetries(first: Prepared | undefined): Promise<Problem[]> {
    const { approved, runner } = this;
    const retries = KINDS.flatMap(({ retry }) => retry?.(approved, runner) ?? []);
    for (let [config, current] = [runner.config, first]; ; current = undefined) {
      try {
        current ??= await prepare({ ...runner, config });
        this.requireAllowed(
          current.plan,
          await this.refusalsOf(current.partial?.whole ?? current.plan),
        );
        await this.run(current);
        return retries.flatMap(({ problems }) => problems?.() ?? []);
      } catch (error) {
        if (this.pending === undefined) throw error;
        let next: Config | undefined;
        for (const { after } of retries)
          next ??= current && (await after(error, current.plan, config));
        if (next !== undefined) config = next;
        else {
          // The failure says more than any that follows from it, and the next deploy finds the rest.
          await this.settle(error, this.pending).catch(() => undefined);
          throw await explainFailure(error, runner, approved);
        }
      }
    }
  }

  private refusalsOf(plan: Plan): Promise<Problem[]> {
    // The approval bounds who leaves, and that guard would take an account left out for one removed.
    return findRefusals(plan, { ...this.runner, allowRemovals: true });
  }

  private requireAllowed(plan: Plan, refusals: readonly Problem[]): void {
    const excess = plan === this.approved ? [] : beyondApproval(plan, this.approved);
    if (refusals.length + excess.length === 0) return;
    const verdict =
      refusals.length > 0
        ? 'is now refused'
        : `would now do what was not approved: ${someOf(excess)}`;
    const message = `Something has changed since the plan was shown, and it ${verdict}. ${this.pending ? 'Part of the plan is' : 'None of the plan was'} applied.`;
    throw new ProblemError([
      ...refusals.map((refusal) => ({ ...refusal, bucket: undefined })),
      { message, fix: 'Run the same command again, to see the new plan.' },
    ]);
  }

  private async record(pending: Pending): Promise<void> {
    await this.runner.checkpoint();
    await this.store.savePending(pending);
    this.pending = pending;
  }

  private async run(prepared: Prepared): Promise<void> {
    const { plan, usesTemporaryState, partial } = prepared;
    const { store, runner } = this;
    let state = await this.begin(prepared);
    await recordDeploy(runner);
    const failures = await this.runOwnSteps(plan);
    if (partial) throw partial.error;
    // Terraform would delete the bucket itself, objects and all.
    if (failures.has(TEARDOWN)) throw failures.get(TEARDOWN);

    const leaving = plan.steps.filter(({ by, action }) => by && action !== 'update');
    const gone = new Set(leaving.map(({ address, previousAddress }) => previousAddress ?? address));
    const editsState = state.resources.some(({ address }) => gone.has(address));
    await runner.checkpoint();
    if (editsState)
      await store.terraform(plan.stack).pushState((state = withoutResources(state, gone)));
    // A bucket that we have deleted can't be imported afterwards.
    const stack = {
      ...plan.stack,
      import: plan.stack.import?.filter(({ to }) => !gone.has(String(to))),
    };
    const isOutdated = usesTemporaryState || editsState || bucketsToDelete(plan.steps).size > 0;
    await this.apply(
      isOutdated ? await this.planAgain({ ...plan, state, stack }, prepared) : prepared,
    );
    await this.reconcileGrants(plan);
    for (const failure of failures.values()) throw failure;
    await runner.checkpoint();
    await store.savePending(prepared.leftovers);
  }

  /** Records the steps, and puts the state that was planned on where the config says. Returns that state. */
  private async begin(prepared: Prepared): Promise<State> {
    const { plan, here, former, unfinished, usesTemporaryState } = prepared;
    const { store } = this;
    const pending = {
      ...together(unfinished, pendingOf(plan.steps)),
      kept: here.pending.kept ?? former?.pending.kept,
      stateText: here.backend.type === 'local' ? plan.state.text : undefined,
      movedFrom: former?.backend,
    };
    const recordThen = async (copyState: () => Promise<State>): Promise<State> => {
      await this.record(pending);
      return usesTemporaryState ? copyState() : plan.state;
    };
    const copy = (): Promise<State> => store.replaceState(plan.state, here);
    if (former === undefined) return recordThen(copy);
    return store.at(former.backend).locked(async (old) => {
      if (await old.isAsLoaded(former))
        return recordThen(() => old.leaveFor(here.backend, former, copy));
      throw new OperationError(
        `The state in ${describeBackend(former.backend)} has changed since the plan was made, so it was not moved.`,
        'Run the same command again.',
      );
    });
  }

  /** A failure stops the steps of its own bucket, and no others. Returns the failures by bucket. */
  private async runOwnSteps({ steps }: Plan): Promise<Map<unknown, unknown>> {
    const deleted = bucketsToDelete(steps);
    const own = steps.filter(({ by, isLast }) => by === 'api' && !isLast);
    const groups = groupBy(own, ({ bucket }) => (deleted.has(bucket) ? TEARDOWN : bucket));
    const failures = await flatMapConcurrently([...groups], async ([key, group]) => {
      try {
        await this.runner.checkpoint();
        for (const kind of KINDS)
          await kind.run?.(
            group.filter((step) => kindOf(step) === kind),
            this.runner,
          );
        return [];
      } catch (error) {
        return [[key, error] as const];
      }
    });
    return new Map(failures);
  }

  /** Our own steps have left Terraform's saved plan stale, and may have taken hours. */
  private async planAgain(
    rest: Plan,
    { file }: Prepared,
  ): Promise<Pick<Prepared, 'plan' | 'file'>> {
    const { store, runner, pending = NOTHING_PENDING } = this;
    const saved = await freshPlan(store, rest, runner);
    const { grants } = await findUnfinished(
      runner.cloud,
      { ...pending, creations: [] },
      rest.state,
    );
    const plan = await planFrom(rest, saved.changes, runner, grants);
    const refusals = await this.refusalsOf(plan);
    this.requireAllowed(
      plan,
      refusals.filter(({ id = '' }) => !UPSET_BY_DELETIONS.includes(id)),
    );
    await this.record({ ...pending, ...together(pending, pendingOf(plan.steps)) });
    return { plan, file: (saved.changes ?? file) && saved.file };
  }

  private async apply({ plan, file }: Pick<Prepared, 'plan' | 'file'>): Promise<void> {
    if (file === undefined) return;
    await this.runner.checkpoint();
    await this.store
      .terraform(plan.stack)
      .apply(file, reportProgress(plan.steps, this.runner.tell));
  }

  /** Restores what Terraform undid, and makes the revocations that had to wait for it. */
  private async reconcileGrants(plan: Plan): Promise<void> {
    const scopes = new Set(
      KINDS.flatMap(({ grantsAtRisk }) => grantsAtRisk?.(plan) ?? []).map(scopeUrl),
    );
    if (plan.isDestroy || scopes.size === 0) return;
    const wanted = (await this.store.readState()).resources.flatMap(({ grants }) => grants);
    await this.runner.checkpoint();
    await reconcile(
      this.runner,
      wanted.filter((grant) => scopes.has(scopeUrl(grant))),
      without(grantsBefore(plan.steps.filter(({ isLast }) => isLast)), wanted),
    );
  }

  /** After a failure, revokes what can still be revoked, and stops recording what never happened. */
  private async settle(error: unknown, pending: Pending): Promise<void> {
    const { approved, store, runner } = this;
    await runner.checkpoint();
    await reconcile(runner, [], certainLosses(approved.steps)).catch(() => undefined);
    // Without a clear refusal, a request may yet take effect.
    const isRefusal =
      error instanceof TerraformError
        ? error.diagnostics.every(({ text }) => /Error 4\d\d/.test(text))
        : !(error instanceof CloudError) || (error.status ?? 500) < 500;
    if (!isRefusal) return;
    const { creations, grants, unreachable } = await findUnfinished(
      runner.cloud,
      pending,
      await store.readState(),
    );
    const doubtful = without(unreachable, gainsOf(approved.steps));
    await store.savePending({ ...pending, creations, grants: [...grants, ...doubtful] });
  }
}
