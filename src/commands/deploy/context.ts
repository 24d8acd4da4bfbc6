import type { StateAccess } from '../../io/state/store.js';
import { type Allowance, type AllowedGuard, isCurrent } from '../../model/allowances.js';
import { homeBucketKind } from '../../model/course/course.js';

/** What the user lets the guards pass. */
export interface Allowances {
  /** Bucket names. `COURSE-*` names every student's and team's bucket of that course. */
  readonly allowDataLoss: readonly string[];
  readonly allowRemovals?: boolean;
  readonly allowHandover?: boolean;
  /** The config's own entries. */
  readonly allow?: readonly Allowance[];
}

/** What it takes to check a plan, even one from a file. */
export interface Checker
  extends Allowances, Pick<StateAccess, 'cloud'>, Partial<Pick<StateAccess, 'config'>> {
  /** After `plan`, someone else with other rights may be the one to apply it. */
  readonly command: 'plan' | 'deploy' | 'destroy';
}

/** What it takes to make a plan. */
export type Context = Checker & StateAccess;

/** What it takes to run a plan's steps. */
export interface Runner extends Context {
  /** Throws if the lock is lost or the user has asked to stop. Call it before a change. */
  checkpoint(): Promise<void>;
}

function names(pattern: string, bucket: string): boolean {
  return (
    pattern === bucket ||
    (pattern.endsWith('-*') && homeBucketKind(bucket, pattern.slice(0, -2)) !== undefined)
  );
}

/** Returns whether --allow-data-loss names the bucket. That flag passes more guards than any entry does. */
export function isFlagged({ allowDataLoss }: Allowances, bucket: string): boolean {
  return allowDataLoss.some((pattern) => names(pattern, bucket));
}

export function isAboutClass(guard: AllowedGuard): guard is 'removals' | 'handover' {
  return guard === 'removals' || guard === 'handover';
}

/** Returns whether a flag or a current entry lets the guard pass on the bucket. */
export function isAllowed(given: Allowances, guard: AllowedGuard, bucket: string): boolean {
  const { allow = [], allowRemovals, allowHandover } = given;
  const classFlags = { removals: allowRemovals, handover: allowHandover };
  const byFlag = isAboutClass(guard) ? classFlags[guard] : isFlagged(given, bucket);
  // A course's bucket stands for its homes where the guard is about the class.
  const isMeant = (pattern: string): boolean =>
    names(pattern, bucket) || (isAboutClass(guard) && names(`${pattern}-*`, bucket));
  return (
    !!byFlag || allow.some((one) => one.guard === guard && isMeant(one.bucket) && isCurrent(one))
  );
}
