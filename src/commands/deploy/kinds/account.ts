// Service accounts. One that we didn't create is never imported or deleted.
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudError, flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import type { Config } from '../../../io/config/load.js';
import { changesTo } from '../../../io/terraform/plan.js';
import { type Diagnostic, TerraformError } from '../../../io/terraform/terraform.js';
import { ACCOUNT_RIGHTS, isGranted } from '../../../model/access/accounts.js';
import { accountAddress } from '../../../model/access/principal.js';
import { isOurResource, TYPE } from '../../../model/address.js';
import { textsIn, unique } from '../../../model/collections.js';
import { accountCommand } from '../../../model/gcloud.js';
import type { Problem } from '../../../model/problem.js';
import { duration, someOf } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import type { Checker, Context } from '../context.js';
import { type Draft, grantsBefore, type Plan, type Step } from '../plan.js';
import type { Kind, Retry } from './kind.js';

/** Google says that a new account may be unusable for 60 s or more, and that IAM can take 7 minutes. */
const MOST_SECONDS = 7 * 60;
const PAUSE_SECONDS = 10;

export const ACCOUNT: Kind = {
  types: [TYPE.account],
  identity: ['project', 'account_id'],
  isOurs: isOurResource,
  describe: (step) => `the service account ${emailOf(step)}`,
  orphans: {
    record(step) {
      const { email, description, project } = step.values;
      if (!isOurResource(step) || !email) return undefined;
      const account = { email: String(email), description: String(description) };
      const importId = `projects/${String(project)}/serviceAccounts/${account.email}`;
      return { bucket: '', importId, account };
    },
    exists: async ({ account }, cloud) =>
      !!account && (await cloud.findAccount(account.email))?.description === account.description,
    describe: ({ account: { email = '' } = {} }) => ({
      name: `the service account ${email}`,
      deleteCommand: accountCommand('delete', email),
    }),
  },
  // An account stays while it is granted to, or if someone else has made it anew.
  toForget: (going, draft, { cloud, config }) =>
    flatMapConcurrently(going.filter(isOurResource), async (resource) => {
      const email = String(resource.values.email);
      const live = await unless(403, cloud.findAccount(email));
      const isAnother = live?.uniqueId !== resource.values.unique_id;
      return live && (isAnother || grantorOf(email, draft, config)) ? [resource] : [];
    }),
  misread(changes, { state }, { cloud }) {
    const seen = changesTo(TYPE.account, changes).map(({ before }) => before?.email);
    const unseen = state.resources.filter(
      ({ type, values }) => type === TYPE.account && !seen.includes(values.email),
    );
    return flatMapConcurrently(unseen, async ({ values: { email, unique_id: id } }) => {
      const live = await unless(403, cloud.findAccount(String(email)));
      return live && live.uniqueId === id ? [`the service account ${String(email)}`] : [];
    });
  },
  refine: (plan, { config }) =>
    plan.steps.map((step) => {
      const isForgotten = step.type === TYPE.account && step.action === 'forget';
      const grantor = isForgotten && grantorOf(emailOf(step), plan, config);
      return grantor ? { ...step, reason: `${grantor} still grants to it` } : step;
    }),
  guards: [{ id: 'already-exists', needs: 'config', check: guardOthersAccount }],
  notes,
  // A grant that seemed to be there may have been to an earlier account with the same name.
  grantsAtRisk({ steps }) {
    const made = changesTo(TYPE.account, steps, 'create').map(
      (one) => `serviceAccount:${emailOf(one)}`,
    );
    return grantsBefore(steps).filter(({ member }) => made.includes(member));
  },
  retry: waitForNewAccounts,
  fixes: [
    [/iam\.serviceAccounts\.(create|delete)\b/, ACCOUNT_RIGHTS],
    [
      /iam\.serviceAccounts\.get\b/,
      'To plan a config with "serviceAccounts", you need roles/iam.serviceAccountViewer on the project.',
    ],
    [
      /Service account \S+ already exists within project/,
      'If this deploy made the account and only the answer was lost, running it again imports the account. If not, choose another ID, or remove it from "serviceAccounts" and keep "sa:".',
    ],
  ],
};

function emailOf({ values }: Step): string {
  return String(values.email ?? values.account_id);
}

/** Returns who still grants to an account once the plan is applied, if anyone does. */
function grantorOf(
  email: string,
  { deployment, isDestroy }: Draft,
  config?: Config,
): string | undefined {
  if (!isDestroy && isGranted(email, deployment.buckets)) return 'the config';
  const other = config?.others?.find(({ deployment: { buckets, project }, input }) => {
    // Another environment's roster is not read, so its teams' grants are known only as written.
    const written = [...textsIn(input?.course)].flatMap(([text]) =>
      text.toLowerCase().split(/[\s,]+/),
    );
    const isNamed = (word: string): boolean =>
      word.startsWith('sa:')
        ? accountAddress(word.slice(3), project) === email
        : word.endsWith(email);
    return isGranted(email, buckets) || written.some(isNamed);
  });
  return other && `the environment ${other.env}`;
}

/** An account to be created is there already, or ours has given way to another with its address. */
function guardOthersAccount({ steps, state }: Plan, { cloud }: Checker): Promise<Problem[]> {
  return flatMapConcurrently(changesTo(TYPE.account, steps).filter(isOurResource), async (step) => {
    const { action, address, before, values } = step;
    const email = emailOf(step);
    const was = state.resources.find((one) => one.address === address)?.values.unique_id;
    if (action !== 'forget' && was && before?.unique_id && was !== before.unique_id) {
      const message = `${email} is no longer the service account that was deployed: someone has deleted that and made another.`;
      const fix =
        'Remove it from "serviceAccounts" and deploy, which removes it from the state. "sa:" still grants to it.';
      return [{ message, fix }];
    }
    if (action !== 'create' || !values.email || !(await unless(403, cloud.getAccount(email))))
      return [];
    const message = `The service account ${email} already exists, and the state doesn't know it.`;
    const fix =
      'To grant to it as it is, remove it from "serviceAccounts" and keep "sa:". For a new one, choose another ID.';
    return [{ message, fix }];
  });
}

function notes({ steps }: Plan): string[] {
  const all = changesTo(TYPE.account, steps).filter(isOurResource);
  const lines = all.flatMap((step) => {
    const { action, isImport, reason } = step;
    const account = ACCOUNT.describe(step);
    return linesOf(
      isImport && `Imports ${account}, which an interrupted deploy made.`,
      action === 'update' && `Changes the display name or other details of ${account}.`,
      action === 'create' && `Creates ${account}, with no key and no project role.`,
      (action === 'delete' || action === 'replace') &&
        `${action === 'delete' ? 'Deletes' : 'Replaces'} ${account}. Whatever runs as it stops working, and any role that it holds elsewhere is lost.`,
      action === 'forget' &&
        `Removes ${account} from the state. The account stays${reason ? `, since ${reason}` : ''}.`,
    );
  });
  const needsRights = all.some(({ action }) => ['create', 'delete', 'replace'].includes(action));
  return linesOf(lines, needsRights && ACCOUNT_RIGHTS);
}

/** Google's answers while it is slow to make an account, or knows it in only some places. */
const NOT_READY =
  /Error 429|does not exist|already exists within project|Cannot import non-existent|but now absent|Unknown service account/;

/** Tries again while a failure may only mean that Google is not ready with a new account. */
function waitForNewAccounts({ deployment, steps }: Plan, { tell }: Context): Retry {
  const made = changesTo(TYPE.account, steps, 'create', 'replace');
  const ours = unique([
    ...(deployment.accounts ?? []).map(({ email }) => email),
    ...made.map(emailOf),
  ]);
  const isAbout = ({ text, address }: Diagnostic, step: Step): boolean =>
    (address === step.address || text.includes(step.address)) && NOT_READY.test(text);
  let firstFailure: number | undefined;
  return {
    async after(error, _, config) {
      const isRefusal = error instanceof TerraformError || error instanceof CloudError;
      const text = isRefusal ? error.message.replace(/\s+/g, ' ') : '';
      const failed = error instanceof TerraformError ? error.diagnostics : [];
      const unknown = unique([
        ...ours.filter((email) => text.includes(` ${email} does not exist`)),
        ...made.filter((step) => failed.some((one) => isAbout(one, step))).map(emailOf),
      ]);
      const waited = (Date.now() - (firstFailure ??= Date.now())) / 1000;
      if (unknown.length === 0 || waited > MOST_SECONDS) return undefined;
      tell(
        `Google is not ready with the new ${someOf(unknown)} yet. Trying again, for up to ${duration(MOST_SECONDS - waited)} more…`,
      );
      await sleep(PAUSE_SECONDS * 1000);
      return config;
    },
  };
}
