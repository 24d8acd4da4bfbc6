// Google refuses a whole policy for one account that it doesn't accept, and a class shares policies.
import type { Config } from '../../io/config/load.js';
import { omitting } from '../../io/terraform/layout.js';
import { TerraformError } from '../../io/terraform/terraform.js';
import { bindingKey, type Grant, type Policy, without } from '../../model/access/grants.js';
import { isSameAccount } from '../../model/access/principal.js';
import { whyRefused } from '../../model/access/refusals.js';
import { groupBy, sortedBy, unique } from '../../model/collections.js';
import { type Problem, readingOrder } from '../../model/problem.js';
import { count, someOf } from '../../model/words.js';
import { filledIn, synthesized } from '../terraform-for.js';
import type { Context } from './context.js';
import type { Retry } from './kinds/kind.js';
import { gainsOf, type Plan } from './plan.js';

/** Why Google refused each member. */
type Refused = Map<string, string>;

/** Goes on without a course's grants to the accounts that Google refuses. */
export function leaveOutRefusedAccounts(approved: Plan, { config, tell }: Context): Retry {
  const refused: Refused = new Map();
  return {
    async after(error, failed) {
      const found = [...refusedIn(error, failed)].filter(([member]) => !refused.has(member));
      if (found.length === 0) return undefined;
      for (const [member, reason] of found) refused.set(member, reason);
      tell(`Google refused ${someOf(found.map(([member]) => member))}. Continuing with the rest…`);
      return configWithout(config, approved, refused);
    },
    problems: () => (refused.size > 0 ? describe(config, refused) : []),
  };
}

/** Nobody, if anything else went wrong too. */
function refusedIn(error: unknown, { steps, deployment }: Plan): Refused {
  if (!(error instanceof TerraformError) || error.step !== 'apply') return new Map();
  const ofCourse = new Set(deployment.buckets.flatMap(({ name, course }) => (course ? name : [])));
  const byAddress = new Map(steps.map((step) => [step.address, step]));
  const failed = new Set(error.diagnostics.map(({ address }) => address));
  // Google names at most one account in a policy. But each student also has a policy of their own.
  const accepted = new Set(
    steps.flatMap(({ address, grantsAfter }) =>
      failed.has(address) ? [] : membersOf(grantsAfter),
    ),
  );
  const clues: { suspects: string[]; reason: string }[] = [];
  for (const { text, address = '' } of error.diagnostics) {
    const step = byAddress.get(address);
    const reason = whyRefused(text);
    if (reason === undefined || !step || !ofCourse.has(step.bucket)) return new Map();
    const added = membersOf(without(step.grantsAfter, step.grantsBefore));
    const words = new Set(text.toLowerCase().split(/\.?(?:[\s,":]|$)/));
    const named = added.filter((member) => words.has(addressOf(member)));
    const suspects = named.length > 0 ? named : added.filter((member) => !accepted.has(member));
    if (suspects.length > 0) clues.push({ suspects, reason });
  }
  const fewest = clues.reduce((least, { suspects }) => Math.min(least, suspects.length), Infinity);
  const doubt = fewest > 1 ? 'it, or an account that is granted with it, is ' : '';
  return new Map(
    clues
      .filter(({ suspects }) => suspects.length === fewest)
      .flatMap(({ suspects, reason }) =>
        suspects.map((member) => [member, doubt + reason] as const),
      ),
  );
}

function membersOf(policy: Policy): string[] {
  return unique(policy.map(({ member }) => member));
}

function addressOf(member: string): string {
  return member.slice(member.indexOf(':') + 1).toLowerCase();
}

/** A refused account keeps whatever it had, and gains nothing. */
async function configWithout(config: Config, { steps }: Plan, refused: Refused): Promise<Config> {
  const withheld = groupBy(
    gainsOf(steps).filter(({ member }) => refused.has(member)),
    bindingKey,
  );
  const isGranted = (grant: Grant): boolean =>
    !withheld.get(bindingKey(grant))?.some((other) => isSameAccount(grant, other) !== false);
  const buckets = config.deployment.buckets.map((bucket) =>
    bucket.course ? { ...bucket, grants: bucket.grants.filter(isGranted) } : bucket,
  );
  const { course } = config.deployment;
  // Left homes copy their grants from the class's bucket.
  const classBucket = buckets.find(({ name }) => name === course?.bucket);
  const rest = course &&
    classBucket && { ...course, buckets: [classBucket, ...course.buckets.slice(1)] as const };
  const deployment = { ...config.deployment, buckets, course: rest };
  // An app wrote its own Terraform, so there the resources that would grant them are made again.
  const failing = new Set(
    steps.flatMap(({ address, grantsAfter }) => (grantsAfter.every(isGranted) ? [] : address)),
  );
  const app = config.app && {
    ...config.app,
    json: filledIn(
      omitting(config.app.json, failing),
      await synthesized({ ...deployment, buckets: buckets.filter((one) => one.course) }),
    ),
  };
  return { ...config, deployment, app };
}

function describe(config: Config, refused: Refused): Problem[] {
  const students = new Map(config.deployment.course?.students.map((each) => [each.member, each]));
  const problems = [...refused].map(([member, reason]): Problem => {
    const { email = member, account, where = { path: ['course'] } } = students.get(member) ?? {};
    const message = `${email}: ${account === undefined ? '' : `the account ${account}: `}${reason}`;
    return { ...(where.path ? config.locate(where.path) : where), message, fix: '' };
  });
  const emails = [...students.values()].flatMap(({ member, email }) =>
    refused.has(member) ? email : [],
  );
  const exclusion = `exclude: [${emails.map((email) => JSON.stringify(email)).join(', ')}]`;
  return [
    ...sortedBy(problems, readingOrder),
    {
      message: `Google refused ${count(refused.size, 'account')}, which gained no access. Everything else is deployed.`,
      fix:
        emails.length > 0
          ? `Under "course:", give each student's Google account, as in "people: { ${emails[0]}: { account: ADDRESS } }", or leave them out with ${exclusion}. Then deploy again.`
          : 'Correct or remove each in the config, and deploy again.',
    },
  ];
}
