// The guards that keep a plan off what is not the config's to make, change or delete.
import { attempt, CloudError } from '../../../io/cloud/calls.js';
import { resourceAt } from '../../../io/terraform/layout.js';
import { changesTo, destroys } from '../../../io/terraform/plan.js';
import { bucketsTouchedBy } from '../../../io/terraform/state.js';
import { isOurResource, TYPE } from '../../../model/address.js';
import { describeBackend } from '../../../model/backend.js';
import { isSameKind, rulesIn } from '../../../model/bucket/lifecycle.js';
import { valueAt } from '../../../model/collections.js';
import { NO_PROJECT } from '../../../model/deployment.js';
import type { Problem } from '../../../model/problem.js';
import { count, someOf } from '../../../model/words.js';
import { type Checker, isFlagged } from '../context.js';
import { type Plan, STATE_STEP } from '../plan.js';
import { settingChanges } from '../report/settings.js';
import { movingSteps } from './copies.js';
import { type BucketCheck, configuredBucket, dataLossFlag } from './guard.js';

const RELEASE =
  'To keep it and remove it from the state, list it with "manage: grants", deploy, and then remove its entry.';

/** Protected and imported buckets are not deleted by leaving the config, where Terraform's own guard ends. */
export const guardKeptBucket: BucketCheck = async (step, plan, checker) => {
  if (!destroys(step)) return undefined;
  const { bucket: name, action, isImport, replacedFor } = step;
  const refusal = (reason: string, fix: string): Problem => ({
    message: `This would ${action} gs://${name}, ${reason}.`,
    fix,
  });
  const manage = configuredBucket(plan, name)?.manage;
  const kept = plan.state.guards.kept?.[name];
  if (manage === 'grants')
    return refusal(
      'which the config only adds grants to',
      'Deploy first, which releases the bucket.',
    );
  if (isImport && manage === 'import') {
    return refusal(
      `as it is imported: its ${replacedFor.join(' and ')} differs from the config and can't be changed`,
      `Remove the entry and run "tpu-bucket adopt gs://${name}", which writes it as it is.`,
    );
  }
  const policy = step.before?.deletion_policy;
  if (policy === 'PREVENT' || policy === 'ABANDON')
    return refusal(
      `whose deletion policy is ${policy}`,
      'To delete it, first deploy it as it was with "deletionPolicy: DELETE" under "settings".',
    );
  // Its entry has gone, so nothing else can say that this one bucket of a fleet may go.
  if (manage === undefined && step.copiedTo) return undefined;
  const putBack = async (): Promise<string> =>
    manage === undefined && checker.config?.input
      ? `Put it back, or ${await movingSteps(step, plan, checker.cloud)}\n  `
      : '';
  if (kept === 'protect')
    return refusal(
      'which is protected',
      `${await putBack()}To delete it, first deploy it as it was with "protect: false". ${RELEASE}`,
    );
  if (kept !== 'import' && manage !== 'import') return undefined;
  if (manage === undefined)
    return refusal(
      'which was imported and is no longer in the config',
      `${(await putBack()) || 'Put it back. '}${RELEASE}`,
    );
  if (isFlagged(checker, name)) return undefined;
  return refusal('which was imported', `${RELEASE} To delete it, add --allow-data-loss ${name}`);
};

/** On import, Terraform resets what the config leaves out. Only what the config says may change. */
export const guardImport: BucketCheck = (step, plan) => {
  const { bucket: name, action, isImport, before, after } = step;
  const manage = configuredBucket(plan, name)?.manage;
  // Once the state has it, Terraform would make an imported bucket anew, without our safe defaults.
  if (action === 'create' && manage === 'import') {
    return {
      message: `gs://${name} was imported, and no longer exists.`,
      fix: 'Remove its entry, or remove "manage: import" to create a new, empty bucket.',
    };
  }
  if (!isImport || action !== 'update' || manage === undefined) return undefined;
  const configured = resourceAt(plan.stack, step);
  // One rule in the config doesn't speak for the others that the bucket has.
  const dropsRule = rulesIn(before).some(
    (old) => !rulesIn(after).some((rule) => isSameKind(old, rule)),
  );
  const unasked = settingChanges(step).filter(({ path }) =>
    path === 'lifecycle_rule' ? dropsRule : valueAt(configured, path) === undefined,
  );
  if (unasked.length === 0) return undefined;
  return {
    message: `Importing gs://${name} would change settings that the config doesn't mention:\n${unasked.map(({ text }) => `    ${text}`).join('\n')}`,
    fix:
      manage === 'import'
        ? `Remove the entry and run "tpu-bucket adopt gs://${name}", which writes them all. Change them after the first deploy.`
        : "If an interrupted deploy of this config made the bucket, put those settings back, and change them after this deploy. Otherwise the bucket is someone else's, so choose another name.",
  };
};

/** A deleted bucket's name is anyone's to take, and Terraform would treat the newcomer as ours. */
export const guardNewOwner: BucketCheck = (
  { bucket: name, address, previousAddress = address, action, before },
  { state },
) => {
  const was = state.resources.find((resource) => resource.address === previousAddress)?.values
    .project_number;
  const is = before?.project_number;
  if (action === 'forget' || !was || !is || String(was) === String(is)) return undefined;
  return {
    message: `gs://${name} is no longer the bucket that was deployed: it now belongs to project number ${String(is)}.`,
    fix: `To remove it from the state, list it with "manage: grants" and no grants, deploy, and remove the entry. If it is yours, "tpu-bucket adopt gs://${name}" then imports it.`,
  };
};

/** A bucket to be created that is already there means a lost state, or a name that is taken. */
export const guardExisting: BucketCheck = async (
  { after, before },
  { steps, deployment },
  { cloud },
) => {
  if (after === undefined || (before && before.name === after.name)) return undefined;
  // With nothing to lose first, Terraform can find out for certain.
  const isAtRisk = steps.some((step) => step.type === TYPE.bucket && destroys(step));
  const bucket = after.name;
  if (typeof bucket !== 'string') {
    const message =
      'The name of a new bucket is known only after the apply, so it may turn out to be taken once the old bucket is gone.';
    return isAtRisk
      ? { message, fix: 'Add the new bucket in one deploy, and remove the old one in the next.' }
      : undefined;
  }
  const found = await attempt(cloud.getBucket(bucket), 403);
  if (found instanceof CloudError) {
    const message = `The name gs://${bucket} seems to be taken: Google refuses to describe it.`;
    return isAtRisk
      ? { bucket, message, fix: 'Bucket names are global. Choose another.' }
      : undefined;
  }
  return (
    found && {
      bucket,
      message: `gs://${bucket} already exists, but the state in ${describeBackend(deployment.backend)} doesn't know it.`,
      fix: `If this config made it, put back the "state", or the .tfstate file, that it was deployed with. To import it, remove the entry and run "tpu-bucket adopt gs://${bucket}". Otherwise choose another name.`,
    }
  );
};

/** The state may be shared with a cdktf app, whose own resources the config knows nothing of. */
export function guardCode({ steps, state, isDestroy, source }: Plan): Problem[] {
  if (source !== 'config') return [];
  const inCode = new Set(state.guards.code);
  const lost = steps.filter(
    ({ address, type, action, by }) =>
      action !== 'none' &&
      action !== 'create' &&
      (inCode.has(address) ||
        !(by || type === STATE_STEP.type || isOurResource({ type, address }))),
  );
  if (lost.length === 0) return [];
  const message = `This would undo ${count(lost.length, 'resource')} added or changed in code: ${someOf(lost.map(({ address }) => address))}.`;
  return [
    {
      message,
      fix: `Add --app with your app's command, or run "npx cdktf ${isDestroy ? 'destroy' : 'deploy'}".`,
    },
  ];
}

/**
 * A config that has none of a state's buckets would delete them all. A rename does that too, but
 * keeps the project, and comes from a checkout that knows the state.
 */
export function guardOtherDeployment(plan: Plan, checker: Checker): Problem[] {
  const { state, deployment, isNewCheckout, steps } = plan;
  const theirs = bucketsTouchedBy(state);
  const planned = changesTo(TYPE.bucket, steps).filter(({ after }) => after);
  const names = new Set([
    ...deployment.buckets.map(({ name }) => name),
    ...planned.map(({ bucket }) => bucket),
  ]);
  const unnamed = theirs.filter((name) => !isFlagged(checker, name));
  if (theirs.some((name) => names.has(name)) || unnamed.length === 0) return [];
  const ours = [
    deployment.project,
    ...deployment.buckets.map(({ project }) => project.id),
    ...planned.map(({ values }) => values.project),
  ];
  const projects = state.resources.flatMap(({ type, values }) =>
    type === TYPE.bucket ? String(values.project) : [],
  );
  const isElsewhere =
    deployment.project !== NO_PROJECT &&
    projects.length > 0 &&
    !projects.some((id) => ours.includes(id));
  if (!isElsewhere && !(isNewCheckout && names.size > 0)) return [];
  return [
    {
      message: `The state in ${describeBackend(deployment.backend)} seems to be another deployment's: it holds ${someOf(theirs, 3)}${isElsewhere ? ` in ${projects[0]}` : ''}, and none of the config's buckets.`,
      fix: `To start afresh, give this config a file name and a "state" of its own. To replace that deployment, add ${dataLossFlag(plan, unnamed[0] ?? '')}${unnamed.length > 1 ? ', and the same for each of the others' : ''}`,
    },
  ];
}
