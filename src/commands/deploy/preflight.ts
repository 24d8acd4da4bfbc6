// The checks of `doctor`, run before a deploy asks to create something.
import { bucketsToCreate, bucketsToDelete, changesTo } from '../../io/terraform/plan.js';
import { TYPE } from '../../model/address.js';
import { formatProblem, ProblemError, visibleLines } from '../../model/problem.js';
import { commandFor } from '../config-text.js';
import { checkExisting, checkNames, lookUp } from '../doctor/buckets.js';
import { type Check, subjectOf } from '../doctor/check.js';
import { checkProjects } from '../doctor/project.js';
import type { Context } from './context.js';
import { lossesOf, type Plan } from './plan.js';

/** Tells each problem once, and throws if Google's answers leave no way for the deploy to work. */
export class Preflight {
  private readonly told = new Set<string>();

  constructor(private readonly context: Context) {}

  /** For when there is no plan yet, so that nothing says which of the config's resources are new. */
  async beforePlan(createsStateBucket: boolean): Promise<void> {
    const { config, cloud } = this.context;
    const given = { config, cloud, createsStateBucket, newBuckets: [], createsAccounts: false };
    this.report(await checkProjects(subjectOf(given)), true);
  }

  async before({ steps, deployment }: Plan): Promise<void> {
    const { config, cloud } = this.context;
    const creations = steps.filter(({ action }) => action === 'create' || action === 'replace');
    if (creations.length === 0) return;
    const [created, deleted] = [bucketsToCreate(steps), bucketsToDelete(steps)];
    const newBuckets = deployment.buckets.filter(({ name }) => created.has(name));
    const createsAccounts = changesTo(TYPE.account, creations).length > 0;
    const subject = subjectOf({
      config,
      cloud,
      newBuckets,
      createsAccounts,
      createsStateBucket: false,
    });
    const touched = new Set(creations.map(({ bucket }) => bucket));
    // The guards have asked about every name, and a course's homes have names that nobody else would take.
    const shown = deployment.buckets.filter(
      ({ name, course }) => touched.has(name) && course !== 'home' && !deleted.has(name),
    );
    const [projects, lookups] = await Promise.all([checkProjects(subject), lookUp(cloud, shown)]);
    const checks = [
      ...projects,
      ...(await checkExisting(
        lookups.filter(({ bucket }) => !created.has(bucket.name)),
        subject,
      )),
      ...checkNames(
        lookups.filter(({ bucket }) => created.has(bucket.name)),
        subject,
      ),
    ];
    // What can't be created must not hold up a revocation, unless a bucket would be deleted on the way.
    this.report(checks, lossesOf(steps).length === 0 || deleted.size > 0);
  }

  private report(checks: readonly Check[], mayStop: boolean): void {
    const { tell, config } = this.context;
    const problems = checks.filter(({ status }) => status === 'fail' || status === 'warn');
    const definite = problems.filter(({ isDefinite }) => isDefinite && mayStop);
    for (const problem of problems.filter(
      (one) => !definite.includes(one) && !this.told.has(one.message),
    )) {
      this.told.add(problem.message);
      tell(visibleLines(`warning: ${formatProblem(problem)}`));
    }
    if (definite.length === 0) return;
    const fix = `Apply the fixes, and deploy again. "${commandFor(config, 'doctor')}" repeats these checks.`;
    throw new ProblemError([
      ...definite,
      { message: 'The deploy would fail, so none of the plan was applied.', fix },
    ]);
  }
}
