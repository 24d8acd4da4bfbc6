// A plan is data. The guards, the approval, the report and the executor all read the same steps.
import type { TerraformJson } from '../../io/terraform/layout.js';
import {
  type Action,
  bucketsToDelete,
  destroys,
  type ResourceChange,
} from '../../io/terraform/plan.js';
import type { State } from '../../io/terraform/state.js';
import { inBoth, type Policy, without } from '../../model/access/grants.js';
import { isDefaultMember } from '../../model/access/roles.js';
import type { Deployment } from '../../model/deployment.js';

/** One operation on one resource. A resource that stays as it is has a step too, with action `none`. */
export interface Step extends ResourceChange {
  /**
   * Terraform runs a step unless this is set. With `api`, deploy calls Google itself. With `state`,
   * it only edits the state. Either way, what it deletes or forgets then leaves the state.
   */
  readonly by?: 'api' | 'state';
  /** For a bucket that is deleted: its objects go too. Otherwise one object stops the deletion. */
  readonly deletesObjects?: boolean;
  /** For a bucket that is deleted: an object goes only if this bucket has the same one. */
  readonly copiedTo?: string;
  /** It runs after Terraform's steps, and not before. */
  readonly isLast?: boolean;
  /** What the step grants that someone has already granted by other means. */
  readonly alreadyHeld?: Policy;
  /** Why, where the user could not tell. */
  readonly reason?: string;
}

/** What a plan starts from and leads to. */
export interface Draft {
  /** In an app's plan or a file's, resources that are not ours belong. We never run a file's. */
  readonly source: 'config' | 'app' | 'file';
  readonly isDestroy: boolean;
  readonly state: State;
  /** This checkout has never deployed on that remote state. */
  readonly isNewCheckout?: boolean;
  readonly deployment: Deployment;
  readonly stack: TerraformJson;
}

export interface Plan extends Draft {
  readonly steps: readonly Step[];
  /** What the plan noticed and leaves alone. */
  readonly notes: readonly string[];
  /** Live grants to the public that the plan leaves, on buckets that should have none. */
  readonly publicGrants?: Policy;
}

/** The type of the steps that change the state itself, and the addresses of two of them. */
export const STATE_STEP = { type: 'state', move: 'the backend', records: "Terraform's records" };

/** Makes a step that is not in Terraform's plan. */
export function newStep(type: string, address: string, action: Action, rest: Partial<Step>): Step {
  const values = rest.after ?? rest.before ?? {};
  const blank = { bucket: '', isImport: false, grantsBefore: [], grantsAfter: [], unknown: {} };
  return { ...blank, replacedFor: [], type, address, action, values, ...rest };
}

export function isChange({ action, isImport }: Step): boolean {
  return action !== 'none' || isImport;
}

export function grantsBefore(steps: readonly Step[]): Policy {
  return steps.flatMap((step) => step.grantsBefore);
}

export function grantsAfter(steps: readonly Step[]): Policy {
  return steps.flatMap((step) => step.grantsAfter);
}

/** Who gains what, whichever resources carry it. */
export function gainsOf(steps: readonly Step[]): Policy {
  return without(grantsAfter(steps), grantsBefore(steps)).filter(
    ({ member }) => !isDefaultMember(member),
  );
}

export function lossesOf(steps: readonly Step[]): Policy {
  return without(grantsBefore(steps), grantsAfter(steps));
}

/** The grants that one step revokes, although the plan keeps them. */
export function regrantsOf(steps: readonly Step[]): Policy {
  const deleted = bucketsToDelete(steps);
  const revoking = steps.filter((step) => destroys(step) || deleted.has(step.bucket));
  return inBoth(grantsBefore(revoking), grantsAfter(steps));
}
