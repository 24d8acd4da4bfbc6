import { changesTo } from '../../../io/terraform/plan.js';
import { UNKNOWN } from '../../../io/terraform/state.js';
import { type Grant, scopeUrl } from '../../../model/access/grants.js';
import { TYPE } from '../../../model/address.js';
import { type Allowance, isCurrent } from '../../../model/allowances.js';
import type { Bucket } from '../../../model/bucket/bucket.js';
import { describeUse, KEEP_FLAT } from '../../../model/bucket/purpose.js';
import { sortedBy } from '../../../model/collections.js';
import type { Problem } from '../../../model/problem.js';
import { count } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { isRestructuredByPurpose } from '../guards/guard.js';
import { KINDS, ownKindOf } from '../kinds/all.js';
import { findMoves, type Move } from '../moves.js';
import {
  gainsOf,
  grantsBefore,
  isChange,
  lossesOf,
  type Plan,
  STATE_STEP,
  type Step,
} from '../plan.js';
import { type AccessReport, reportAccess } from './access.js';
import { describeRules, settingChanges } from './settings.js';

export interface BucketReport {
  readonly name: string;
  readonly location: string;
  readonly action: 'create' | 'import' | 'update' | 'replace' | 'delete' | 'release';
  readonly details: readonly string[];
}

/** A plan in users' terms. This is what `plan --json` prints. */
export interface PlanReport {
  readonly changes: boolean;
  readonly buckets: readonly BucketReport[];
  readonly gains: readonly AccessReport[];
  readonly losses: readonly AccessReport[];
  /** What else changes, in the plan of an app or of other Terraform. */
  readonly resources?: readonly { readonly address: string; readonly action: string }[];
  /** The `moved` blocks that a plan from a file lacks, if it lacks any. */
  readonly moved?: readonly Move[];
  /** Grants to the public that the plan leaves, if it leaves any. They fail `plan --check`. */
  readonly public?: readonly AccessReport[];
  /** Students whose home goes to a new account, other than their address on the roster. */
  readonly accounts?: readonly { readonly email: string; readonly account: string }[];
  readonly notes: readonly string[];
  readonly refusals: readonly (Omit<Problem, 'bucket'> & { bucket: string | null })[];
}

export function reportPlan(plan: Plan, refusals: readonly Problem[]): PlanReport {
  const { steps, source, deployment } = plan;
  const changes = steps.filter(isChange);
  const configured = new Map(deployment.buckets.map((bucket) => [bucket.name, bucket]));
  const buckets = sortedBy(changesTo(TYPE.bucket, changes), ({ bucket }) => bucket).flatMap(
    (step) => reportBucket(step, configured.get(step.bucket)),
  );
  const gains = reportAccess(gainsOf(steps), deployment.project);
  const losses = reportAccess(lossesOf(steps), deployment.project);
  const resources = changes
    .filter((step) => !ownKindOf(step) && step.type !== STATE_STEP.type)
    .map(({ address, action, isImport }) => ({ address, action: isImport ? 'import' : action }));
  const moved = source === 'file' ? findMoves(steps) : [];
  const made = KINDS.flatMap((kind) => {
    const { length } = changes.filter(
      (step) => step.action === 'create' && ownKindOf(step) === kind,
    );
    return kind.noun && length > 0 ? count(length, kind.noun) : [];
  });
  const effects = linesOf(
    KINDS.flatMap(({ notes }) => notes?.(plan) ?? []),
    changesTo(STATE_STEP.type, changes, 'delete').map(
      ({ address }) => `Ends ${address}, so a later deploy can delete it.`,
    ),
    made.length > 0 && `Creates ${made.join(' and ')}.`,
  );
  const accounts = newAccounts(plan);
  const move = changes.find(({ address }) => address === STATE_STEP.move);
  const isUnseen =
    changes.some((step) => step !== move) &&
    [buckets, gains, losses, effects, resources, moved].flat().length === 0;
  return {
    changes: changes.length > 0,
    buckets,
    gains,
    losses,
    ...(source !== 'config' && { resources }),
    ...(moved.length > 0 && { moved }),
    ...(plan.publicGrants?.length && { public: reportAccess(plan.publicGrants) }),
    ...(accounts.length > 0 && { accounts }),
    notes: linesOf(
      accounts.map(({ email, account }) => `The home of ${email} goes to the account ${account}.`),
      effects,
      isUnseen && "Only Terraform's records change: no setting, and nobody's access.",
      plan.notes,
      deployment.allow?.flatMap((one) => allowanceNote(one, changes.length > 0)),
      move &&
        `The state moves from ${String(move.before?.backend)} to ${String(move.after?.backend)}.`,
    ),
    refusals: refusals.map(({ id, bucket = null, message, fix }) => ({ id, bucket, message, fix })),
  };
}

function newAccounts({ steps, deployment }: Plan): NonNullable<PlanReport['accounts']> {
  const keyOf = (grant: Pick<Grant, 'member' | 'bucket' | 'folder'>): string =>
    `${grant.member} ${scopeUrl(grant)}`;
  const [held, gained] = [grantsBefore(steps), gainsOf(steps)].map(
    (grants) => new Set(grants.map(keyOf)),
  );
  return (deployment.course?.students ?? []).flatMap(({ email, account, member, home }) => {
    const key = keyOf({ ...home, member });
    return account && gained?.has(key) && !held?.has(key) ? [{ email, account }] : [];
  });
}

function allowanceNote(allowance: Allowance, hasChanges: boolean): string[] {
  const { guard, bucket, until, reason } = allowance;
  if (!isCurrent(allowance))
    return [
      `The "allow" entry for ${guard} on gs://${bucket} ended with ${until.day}, and allows nothing. You can remove it.`,
    ];
  return hasChanges
    ? [`The config allows ${guard} on gs://${bucket} until ${until.day}: ${reason}`]
    : [];
}

function reportBucket(step: Step, configured: Bucket | undefined): BucketReport[] {
  const { bucket: name, action, isImport, replacedFor, values } = step;
  const settings = settingChanges(step);
  const details = settings.map(({ text }) => text);
  const report = (
    verb: BucketReport['action'],
    ...lines: Parameters<typeof linesOf>
  ): BucketReport[] => [
    {
      name,
      location: String(values.location ?? UNKNOWN),
      action: verb,
      details: linesOf(...lines),
    },
  ];
  const objects = step.copiedTo
    ? `Each object in it is deleted only if gs://${step.copiedTo} has the same one.${step.deletesObjects ? ' Old versions are deleted with no copy.' : ''}`
    : step.deletesObjects && 'Every object in it is deleted, old versions too.';
  if (action === 'replace')
    return report(
      action,
      settings.flatMap(({ path, text }) =>
        replacedFor.includes(path.replace(/\..*/, '')) ? text : [],
      ),
      isRestructuredByPurpose(step, configured) && KEEP_FLAT,
      objects,
      "The config's grants are made again; any made by hand are lost.",
    );
  if (action === 'delete') return report(action, objects);
  if (action === 'forget') return report('release', 'The bucket and its objects stay.');
  if (isImport) return report('import', details);
  if (action === 'create')
    return report(action, configured && describeUse(configured), describeRules(step));
  return details.length > 0 ? report('update', details) : [];
}
