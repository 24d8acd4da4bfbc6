import { flatMapConcurrently } from '../../../io/cloud/calls.js';
import { inlineYaml } from '../../../io/config/edit/render.js';
import { changesTo } from '../../../io/terraform/plan.js';
import { TYPE } from '../../../model/address.js';
import type { AllowedGuard } from '../../../model/allowances.js';
import type { Bucket } from '../../../model/bucket/bucket.js';
import { isHierarchicalByPurpose } from '../../../model/bucket/purpose.js';
import { homeBucketKind } from '../../../model/course/course.js';
import type { Problem } from '../../../model/problem.js';
import { type Checker, isAboutClass } from '../context.js';
import type { Plan, Step } from '../plan.js';

/** Says why a plan must not be applied, if it must not. No guard changes anything. */
export interface Guard {
  readonly id: string;
  /** With `plan`, the steps and the cloud are enough, so the guard can check a plan from a file. */
  readonly needs: 'plan' | 'config';
  check(plan: Plan, checker: Checker): Problem[] | Promise<Problem[]>;
}

export type BucketCheck = (
  step: Step,
  plan: Plan,
  checker: Checker,
) => Problem | undefined | Promise<Problem | Problem[] | undefined>;

export function onEachBucket(check: BucketCheck): Guard['check'] {
  return (plan, checker) =>
    flatMapConcurrently(changesTo(TYPE.bucket, plan.steps), async (step) =>
      [(await check(step, plan, checker)) ?? []]
        .flat()
        .map((problem) => ({ bucket: step.bucket, ...problem })),
    );
}

export function configuredBucket({ deployment }: Plan, name: string): Bucket | undefined {
  return deployment.buckets.find((bucket) => bucket.name === name);
}

/** The flag that lets the plan through, and the shorter one for a course's many buckets. */
export function dataLossFlag({ deployment: { course } }: Plan, bucket: string): string {
  const isHome = course !== undefined && homeBucketKind(bucket, course.bucket) !== undefined;
  return `--allow-data-loss ${bucket}${isHome ? ` (or --allow-data-loss '${course.bucket}-*' for all of the course's homes)` : ''}`;
}

const DAYS_ALLOWED = 7;

/** Returns both ways to let a guard pass, as words that follow "add". Only a config has `allow`. */
export function waysToAllow(
  guard: AllowedGuard,
  bucket: string,
  plan: Plan,
  { config }: Checker,
): string {
  const isOfClass = isAboutClass(guard);
  const flag = isOfClass ? `--allow-${guard}` : dataLossFlag(plan, bucket);
  if (config?.input === undefined || plan.isDestroy) return flag;
  const { course } = plan.deployment;
  const isHome = course !== undefined && homeBucketKind(bucket, course.bucket) !== undefined;
  const name = isOfClass && isHome ? course.bucket : bucket;
  const until = new Date(Date.now() + DAYS_ALLOWED * 86_400_000).toISOString().slice(0, 10);
  return `${flag}, or add this to "allow" in ${config.file}, with your own reason:\n    - { guard: ${guard}, bucket: ${inlineYaml(name)}, until: ${until}, reason: WHY }`;
}

/** Whether a flat bucket would be replaced for the hierarchical namespace that its purpose turns on. */
export function isRestructuredByPurpose(
  { replacedFor }: Step,
  bucket: Bucket | undefined,
): boolean {
  return (
    replacedFor.includes('hierarchical_namespace') && !!bucket && isHierarchicalByPurpose(bucket)
  );
}
