import type { CloudStorage } from '../../../io/cloud/storage.js';
import type { Config } from '../../../io/config/load.js';
import type { Creation } from '../../../io/state/pending.js';
import type { TerraformJson } from '../../../io/terraform/layout.js';
import type { StateResource } from '../../../io/terraform/state.js';
import type { Policy } from '../../../model/access/grants.js';
import type { Problem } from '../../../model/problem.js';
import type { Checker, Context, Runner } from '../context.js';
import type { FailureFix } from '../failure-fixes.js';
import type { Guard } from '../guards/guard.js';
import type { Draft, Plan, Step } from '../plan.js';

/** All that deploy knows of one kind of resource, in the order of a deploy. */
export interface Kind {
  readonly types: readonly string[];
  /** Besides its bucket and folder, the arguments that say which thing in the cloud a resource is. */
  readonly identity: readonly string[];
  /** Apps have such resources of their own, which the report lists by address. All are ours by default. */
  isOurs?(step: Step): boolean;
  describe(step: Step): string;
  /** Set if the report only counts the new ones. */
  readonly noun?: string;

  /** For a kind that can't be created twice, and so is imported after a lost reply. */
  readonly orphans?: {
    /** Returns what to record before a step creates one. */
    record(step: Step): Pick<Creation, 'bucket' | 'folder' | 'importId' | 'account'> | undefined;
    /** Returns whether it exists and is the one that we created. */
    exists(creation: Creation, cloud: CloudStorage): Promise<boolean>;
    describe(creation: Creation): { name: string; deleteCommand: string };
  };
  /** Adds imports to the stack, or leaves resources out. `made` are the buckets that we have created. */
  adjust?(
    draft: Draft,
    context: Context,
    made: ReadonlySet<string>,
  ): Promise<TerraformJson> | TerraformJson;
  /** Of the resources that are going, returns those to remove from the state and not destroy. */
  toForget?(
    going: readonly StateResource[],
    draft: Draft,
    context: Context,
  ): Promise<readonly StateResource[]> | readonly StateResource[];
  /** Returns the resources that Terraform took for gone because of a stale answer, so that it plans again. */
  misread?(changes: readonly Step[], draft: Draft, context: Context): Promise<string[]>;
  /** Returns all steps, with what Terraform can't see filled in and our own steps added. */
  refine?(
    plan: Plan,
    checker: Checker,
    untracked: Policy,
  ): Promise<readonly Step[]> | readonly Step[];

  readonly guards?: readonly Guard[];
  notes?(plan: Plan): string[];

  /** Runs its steps that are `by: 'api'`. */
  run?(steps: readonly Step[], runner: Runner): Promise<unknown>;
  /** Returns grants near which Terraform may leave a policy short, so that it is checked afterwards. */
  grantsAtRisk?(plan: Plan): Policy;
  retry?(approved: Plan, context: Context): Retry;
  readonly fixes?: readonly FailureFix[];
}

/** A way past one sort of failure, for the length of one deploy. */
export interface Retry {
  /** Returns the config to plan the rest with, or undefined for any other sort of failure. */
  after(error: unknown, failed: Plan, config: Config): Promise<Config | undefined>;
  /** Returns what it had to leave out. */
  problems?(): Problem[];
}
