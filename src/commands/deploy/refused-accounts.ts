// Google refuses a whole policy for one account that it doesn't accept, and a class shares policies.

import { omitting } from '../../io/terraform/layout.js';
import { TerraformError } from '../../io/terraform/terraform.js';
import { bindingKey, type Grant, type Policy, without } from '../../model/access/grants.js';
import { isSameAccount } from '../../model/access/principal.js';
import { groupBy, sortedBy, unique } from '../../model/collections.js';
import { type Problem, ProblemError, readingOrder } from '../../model/problem.js';
import { count, someOf } from '../../model/words.js';
import { filledIn, synthesized } from '../terraform-for.js';
import type { Plan } from './prepare.js';
import { applyOnceKnown, planRest } from './rest-of-plan.js';

/** Google's answers to such an account, and what each means. */
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/permitted (customer|organization)/, "outside your organisation's allowed domains"],
  [/Error 400: .* is of type/, 'a group, or another type of account than it is written as'],
  [/Error 400: ((?!Role ).* does not exist|Invalid argument)/, 'not a Google account'],
];

/** Why Google refused each member. */
type Refused = Map<string, string>;

/** Applies a plan, all but a course's grants to accounts that Google refuses. Returns those as an error. */
export async function applyForAccepted(agreed: Plan): Promise<ProblemError | undefined> {
  const refused: Refused = new Map();
  for (let plan = agreed; ; plan = await planWithout(agreed, refused)) {
    try {
      await applyOnceKnown(plan);
      return refused.size > 0 ? new ProblemError(describe(agreed, refused)) : undefined;
    } catch (error) {
      const found = [...refusedIn(error, plan)].filter(([member]) => !refused.has(member));
      if (found.length === 0) throw error;
      for (const [member, reason] of found) refused.set(member, reason);
      agreed.tell(
        `Google refused ${someOf(found.map(([member]) => member))}. Going on with the rest…`,
      );
    }
  }
}

/** Nobody, if anything else went wrong too. */
function refusedIn(error: unknown, { changes, deployment }: Plan): Refused {
  if (!(error instanceof TerraformError) || error.step !== 'apply') return new Map();
  const ofCourse = new Set(deployment.buckets.flatMap(({ name, course }) => (course ? name : [])));
  const byAddress = new Map(changes.map((change) => [change.address, change]));
  const failed = new Set(error.diagnostics.map(({ address }) => address));
  // Google names at most one account in a policy. But each student also has a policy of their own.
  const accepted = new Set(
    changes.flatMap(({ address, has }) => (failed.has(address) ? [] : membersOf(has))),
  );
  const clues: { suspects: string[]; reason: string }[] = [];
  for (const { text, address = '' } of error.diagnostics) {
    const change = byAddress.get(address);
    const reason = REFUSALS.find(([sign]) => sign.test(text))?.[1];
    if (reason === undefined || !change || !ofCourse.has(change.bucket)) return new Map();
    const added = membersOf(without(change.has, change.had));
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

/** The rest of what was agreed to. A refused account keeps whatever it had, and gains nothing. */
async function planWithout(agreed: Plan, refused: Refused): Promise<Plan> {
  const { config, changes, gains } = agreed;
  const withheld = groupBy(
    gains.filter(({ member }) => refused.has(member)),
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
    changes.flatMap(({ address, has }) => (has.every(isGranted) ? [] : address)),
  );
  const app = config.app && {
    ...config.app,
    json: filledIn(
      omitting(config.app.json, failing),
      await synthesized({ ...deployment, buckets: buckets.filter((one) => one.course) }),
    ),
  };
  return planRest(agreed, { ...config, deployment, app });
}

function describe({ config }: Plan, refused: Refused): Problem[] {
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
