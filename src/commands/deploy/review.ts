// What `plan`, `deploy` and `destroy` share: making the plan, showing it, and asking.
import { CloudStorage } from '../../io/cloud/storage.js';
import type { BucketFlags } from '../../io/config/flags.js';
import type { Config } from '../../io/config/load.js';
import { Workspace } from '../../io/state/workspace.js';
import { findBinary } from '../../io/terraform/process.js';
import { allowedBucket } from '../../model/allowances.js';
import { fromFlag } from '../../model/place.js';
import { formatProblem, OperationError, type Problem, visibleLines } from '../../model/problem.js';
import type { Result, Terminal } from '../command.js';
import type { SourceOptions } from '../source.js';
import { guardApproved, readApproved } from './approved-file.js';
import type { Allowances, Context } from './context.js';
import { execute } from './executor.js';
import { explainFailure } from './failure.js';
import { findRefusals } from './guards/all.js';
import { otherCopyNote } from './last-deploy.js';
import type { Plan } from './plan.js';
import { prepare } from './planner.js';
import { Preflight } from './preflight.js';
import { planAsMarkdown } from './report/markdown.js';
import { questionFor } from './report/question.js';
import { type PlanReport, reportPlan } from './report/report.js';
import { formatPlan } from './report/text.js';
import { requireStateBucket, slowStateNote } from './state-bucket.js';

export interface PlanOptions extends SourceOptions, BucketFlags {
  readonly from?: string;
  readonly approved?: string;
  readonly format?: 'text' | 'markdown';
  /** False with `--no-lock`. */
  readonly lock?: boolean;
  readonly allowDataLoss?: readonly string[];
  readonly allowRemovals?: boolean;
  readonly allowHandover?: boolean;
  readonly yes?: boolean;
  readonly check?: boolean;
  readonly json?: boolean;
}

interface Reviewed {
  readonly plan: Plan;
  readonly report: PlanReport;
  readonly cloud: CloudStorage;
  /** Runs the plan, and returns what it had to leave out. */
  execute(): Promise<Problem[]>;
}

/** Makes and shows the plan. Unless the command only plans, `act` runs if no guard refuses and the user agrees. */
export async function review(
  command: Context['command'],
  config: Config,
  options: PlanOptions,
  terminal: Terminal,
  act: (reviewed: Reviewed) => Result | Promise<Result>,
): Promise<Result> {
  const { tell, print, prompts } = terminal;
  const approved =
    options.approved === undefined ? undefined : readApproved(options.approved, config.env);
  const needsAnswer = !options.yes && !approved;
  const workspace = new Workspace(config);
  const context: Context = {
    ...allowancesOf(options),
    allow: config.deployment.allow,
    command,
    config,
    workspace,
    tell,
    binary: findBinary(),
    cloud: await CloudStorage.connect(config.deployment),
    isReadOnly: options.lock === false,
  };
  let nothing = 'nothing';
  const agree = async (question: string): Promise<void> => {
    if (!needsAnswer) return;
    if (!prompts)
      throw new OperationError(
        `There is no terminal to ask on, so ${nothing} was changed.`,
        'Add --yes to go ahead.',
      );
    // A question can wait for days, so it holds no lock.
    await workspace.lock.release();
    if (!(await prompts.confirm(question)))
      throw new OperationError(`You said no, so ${nothing} was changed.`);
    await workspace.lock.acquire();
  };
  const work = async (): Promise<Result> => {
    const preflight = command === 'deploy' ? new Preflight(context) : undefined;
    const agreeToCreate = async (question: string): Promise<void> => {
      await preflight?.beforePlan(true);
      await agree(question);
    };
    // No approved plan can hold the state's bucket, since a plan needs it.
    if (
      await requireStateBucket(context, print, preflight && !approved ? agreeToCreate : undefined)
    )
      nothing = "nothing but the state's bucket";
    tell('Planning…');
    const prepared = await prepare(context).catch(async (error: unknown) => {
      // An API that is off stops the plan itself, and is seldom a new project's only problem.
      if (/API has not been used/.test(String(error))) await preflight?.beforePlan(false);
      throw error;
    });
    const { plan, partial } = prepared;
    const refusals = await findRefusals(partial?.whole ?? plan, context);
    const notes = [...(await otherCopyNote(plan, context)), ...plan.notes];
    const report = reportPlan({ ...plan, notes }, [
      ...refusals,
      ...(approved ? guardApproved(plan, approved) : []),
    ]);
    showReport(report, options, terminal);
    if (command !== 'plan') {
      if (report.refusals.length > 0)
        throw (
          partial?.error ?? new OperationError(`The plan is refused, so ${nothing} was changed.`)
        );
      await preflight?.before(plan);
      const note = command === 'deploy' && slowStateNote(config, plan);
      if (note) tell(`note: ${note}`);
      if (report.changes) await agree(questionFor(plan));
    }
    const isStale = report.changes && needsAnswer;
    return act({
      plan,
      report,
      cloud: context.cloud,
      execute: () => execute(prepared, context, isStale),
    });
  };
  return workspace.lock.during(work).catch(async (error: unknown) => {
    throw await explainFailure(error, context);
  });
}

export function allowancesOf({
  allowDataLoss = [],
  allowRemovals,
  allowHandover,
}: PlanOptions): Allowances {
  const names = fromFlag('--allow-data-loss', (place) =>
    allowDataLoss.flatMap((text) => allowedBucket(text, place) ?? []),
  );
  return { allowDataLoss: names, allowRemovals, allowHandover };
}

export function showReport(
  report: PlanReport,
  { json, format }: PlanOptions,
  { print, tell }: Terminal,
): void {
  if (!json) print(format === 'markdown' ? planAsMarkdown(report) : formatPlan(report));
  for (const refusal of report.refusals)
    tell(visibleLines(`refused: ${formatProblem({ ...refusal, bucket: undefined })}`));
}
