// The checks of each project that a config uses: that it exists, can pay, and lets the caller create.
import { attempt, CloudError } from '../../io/cloud/calls.js';
import { ROLE } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { unique } from '../../model/collections.js';
import { NO_PROJECT } from '../../model/deployment.js';
import { shellCommand } from '../../model/escapes.js';
import { holdsExpression } from '../../model/tokens.js';
import { linesOf } from '../command.js';
import { checkApis } from './apis.js';
import { type Check, failed, passed, skipped, type Subject, warned } from './check.js';

export async function checkProjects(subject: Subject): Promise<Check[]> {
  const { project, buckets } = subject.config.deployment;
  const projectOf = (bucket: Bucket): string => bucket.project.id ?? project;
  const ids = unique([
    project,
    ...buckets.filter(({ manage }) => manage !== 'grants').map(projectOf),
  ]);
  const all = ids.map(async (id): Promise<Check[]> => {
    if (id === NO_PROJECT || holdsExpression(id))
      return [skipped('project', 'A project', 'Only Terraform knows its ID.')];
    const found = await checkProject(id, subject);
    if (found.status === 'fail') {
      const why = 'The project must be fixed first.';
      const parts = [
        ['billing', 'Billing'],
        ['api', 'The APIs'],
        ['rights', 'Your rights'],
      ] as const;
      return [found, ...parts.map(([check, what]) => skipped(check, what, why))];
    }
    const createsBuckets =
      subject.newBuckets.some((one) => projectOf(one) === id) ||
      (id === project && subject.createsStateBucket);
    const own = buckets.filter((one) => projectOf(one) === id);
    const rest = await Promise.all([
      checkBilling(id, createsBuckets, subject),
      checkApis(id, own, subject),
      checkRights(id, createsBuckets, subject),
    ]);
    return [found, ...rest.flat()];
  });
  return (await Promise.all(all)).flat();
}

async function checkProject(id: string, { api, cloud }: Subject): Promise<Check> {
  const described = await attempt(api.describe(id));
  if (!(described instanceof CloudError) && described.lifecycleState === 'DELETE_REQUESTED') {
    const fix = `Run: ${shellCommand('gcloud', 'projects', 'undelete', id)}`;
    return failed('project', `The project ${id} has been shut down.`, fix, true);
  }
  // Resource Manager refuses alike a missing project and one that the caller can't see.
  const answer =
    described instanceof CloudError && (await attempt(cloud.buckets('tpu-bucket', id).next()));
  if (!(answer instanceof CloudError)) return passed('project', `The project ${id} exists.`);
  const fix = `Check "project" against the IDs in: gcloud projects list`;
  if (/project was not found|unknown project/i.test(answer.reason))
    return failed('project', `Google has no project with the ID ${id}.`, fix, true);
  return answer.status === 403
    ? warned(
        'project',
        `You can't see the project ${id}. You have no role there, or its ID is wrong.`,
        fix,
      )
    : skipped('project', `The project ${id}`, answer);
}

async function checkBilling(id: string, createsBuckets: boolean, { api }: Subject): Promise<Check> {
  const isOn = await attempt(api.hasBilling(id));
  if (isOn instanceof CloudError) return skipped('billing', `Billing for ${id}`, isOn);
  if (isOn) return passed('billing', `Billing is on for ${id}.`);
  const accounts = await attempt(api.billingAccounts());
  const only = Array.isArray(accounts) && accounts.length === 1 ? accounts[0] : undefined;
  const link = shellCommand(
    'gcloud',
    'billing',
    'projects',
    'link',
    id,
    `--billing-account=${only ?? 'ACCOUNT_ID'}`,
  );
  return failed(
    'billing',
    `Billing is off for ${id}, so Google creates no bucket there.`,
    only
      ? `Run: ${link}`
      : `Find your account's ID with "gcloud billing accounts list", and run: ${link}`,
    createsBuckets,
  );
}

/** The role that gives each permission that we ask about. */
const ROLE_WITH: Readonly<Record<string, string>> = {
  'storage.buckets.create': ROLE.admin,
  'iam.serviceAccounts.create': 'roles/iam.serviceAccountAdmin',
};

/** An Owner's other rights come from each new bucket's own policy, so a project would deny them. */
async function checkRights(
  id: string,
  createsBuckets: boolean,
  subject: Subject,
): Promise<Check[]> {
  const { api, config, createsAccounts } = subject;
  const wanted = linesOf(
    createsBuckets && 'storage.buckets.create',
    createsAccounts && id === config.deployment.project && 'iam.serviceAccounts.create',
  );
  if (wanted.length === 0) return [];
  const held = await attempt(api.heldPermissions(id, wanted));
  if (held instanceof CloudError) return [skipped('rights', `Your rights on ${id}`, held)];
  const lacking = wanted.filter((permission) => !held.includes(permission));
  if (lacking.length === 0) return [passed('rights', `You have ${wanted.join(' and ')} on ${id}.`)];
  const member = `--member=${await subject.member()}`;
  const grants = lacking.map((permission) =>
    shellCommand(
      'gcloud',
      'projects',
      'add-iam-policy-binding',
      id,
      member,
      `--role=${ROLE_WITH[permission]}`,
      '--condition=None',
    ),
  );
  return [
    failed(
      'rights',
      `Google says that you lack ${lacking.join(' and ')} on ${id}. A role with a condition may still let you deploy.`,
      `Have an Owner of the project run: ${grants.join(' && ')}`,
    ),
  ];
}
