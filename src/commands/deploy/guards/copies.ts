// Moving a bucket's objects: the steps to take, and the guard that checks the copy.
import { attempt, CloudError } from '../../../io/cloud/calls.js';
import { compareBuckets, type CopyStatus } from '../../../io/cloud/copies.js';
import type { CloudStorage } from '../../../io/cloud/storage.js';
import {
  bucketsToCreate,
  bucketsToDelete,
  changesTo,
  hasUnknownRules,
} from '../../../io/terraform/plan.js';
import { TYPE } from '../../../model/address.js';
import type { Bucket } from '../../../model/bucket/bucket.js';
import {
  describeRule,
  furtherDeleteRules,
  liveRules,
  rulesIn,
} from '../../../model/bucket/lifecycle.js';
import { unique } from '../../../model/collections.js';
import { transferPrice } from '../../../model/cost/prices.js';
import { Tally } from '../../../model/cost/tally.js';
import { dollars, GIB, sizeText } from '../../../model/cost/units.js';
import { storageCommand } from '../../../model/gcloud.js';
import { type Problem, quote } from '../../../model/problem.js';
import { count } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { type Checker, isAllowed } from '../context.js';
import { isData } from '../kinds/placeholder.js';
import type { Plan, Step } from '../plan.js';
import { type BucketCheck, waysToAllow } from './guard.js';

/** A refusal must not take minutes, so the size of a larger bucket is given as a lower bound. */
const MOST_COUNTED = 200_000;
const MOST_NAMED = 5;

function copyCommand(from: string, to: string): string {
  return storageCommand(['rsync', '--recursive', '--checksums-only', `gs://${from}`, `gs://${to}`]);
}

/** Returns the config's bucket that seems to replace the one being deleted. */
function successorOf(
  { bucket: name, before }: Step,
  { deployment, steps }: Plan,
): Bucket | undefined {
  const region = String(before?.location).toLowerCase();
  const others = deployment.buckets.filter((one) => one.name !== name && !one.course);
  const newNames = bucketsToCreate(steps);
  const created = others.filter((one) => newNames.has(one.name));
  const ofFleet = (one: Bucket): boolean =>
    name.replace(region, one.location?.toLowerCase() ?? '') === one.name;
  return (
    created.find(ofFleet) ?? others.find(ofFleet) ?? (created.length === 1 ? created[0] : undefined)
  );
}

/** Returns how to keep a bucket's objects and still delete it, as words that follow "or". */
export async function movingSteps(step: Step, plan: Plan, cloud: CloudStorage): Promise<string> {
  const { bucket: name, before, after } = step;
  const successor = after ? undefined : successorOf(step, plan);
  const [from, to] = [
    String(before?.location),
    after ? String(after.location) : successor?.location,
  ];
  const target =
    successor?.name ?? (to ? `${name}-${to === from ? 'new' : to.toLowerCase()}` : 'NEW-BUCKET');
  const held = new Tally();
  const measure = async (): Promise<void> => {
    for await (const object of cloud.objects(name)) {
      if (!object.timeDeleted && isData(object)) held.add(object);
      if (held.objects === MOST_COUNTED) return;
    }
  };
  const isWhole =
    !((await attempt(measure())) instanceof CloudError) && held.objects < MOST_COUNTED;
  const usd = to === undefined ? undefined : to === from ? 0 : transferPrice(from, {}, to).usd;
  const price =
    usd === undefined
      ? 'Between regions, Google bills $0.02 to $0.14 a GiB'
      : `At ${dollars(usd)} a GiB, the transfer costs ${dollars((held.bytes / GIB) * usd)}`;
  return linesOf(
    'move its objects first:',
    `1. Keep gs://${name} in the config as it was, add gs://${target}${to ? ` in ${to.toLowerCase()}` : ''} beside it, and deploy.`,
    `2. Stop the jobs that write there, and copy ${isWhole ? '' : 'at least '}${sizeText(held.bytes)} in ${count(held.objects, 'object')}. ${price}.`,
    `   ${copyCommand(name, target)}`,
    `3. Remove gs://${name} from the config, add the line below, and deploy. That checks the copy before it deletes anything.`,
    `   copied: { ${name}: ${target} }`,
  ).join('\n    ');
}

/** With `copied`, a bucket goes only if the copy is whole and will last. */
export const guardCopy: BucketCheck = async (step, plan, checker) => {
  const { bucket: name, copiedTo: target } = step;
  if (target === undefined) return undefined;
  const refusal = (reason: string, fix: string): Problem => ({
    message: `This would delete gs://${name}, but ${reason}`,
    fix,
  });
  if (bucketsToDelete(plan.steps).has(target))
    return refusal(
      `it would also delete gs://${target}, which holds the copy.`,
      `Keep gs://${target}, or remove ${name} from "copied".`,
    );
  const found = await attempt(compare(step, target, plan, checker, refusal));
  return found instanceof CloudError
    ? refusal(
        `its copy in gs://${target} can't be checked. ${found.message}`,
        `Check that name in "copied". The bucket must be deployed first, and you must be able to list it.`,
      )
    : found;
};

async function compare(
  step: Step,
  target: string,
  plan: Plan,
  checker: Checker,
  refusal: (reason: string, fix: string) => Problem,
): Promise<Problem[]> {
  const { bucket: name, deletesObjects } = step;
  const lacking = new Map<CopyStatus, { total: number; names: string[] }>();
  for await (const [object, status] of compareBuckets(checker.cloud, name, target)) {
    if (status === 'copied' || !isData(object)) continue;
    const { total = 0, names = [] } = lacking.get(status) ?? {};
    lacking.set(status, {
      total: total + 1,
      names: total < MOST_NAMED ? [...names, quote(object.name)] : names,
    });
  }
  const list = (status: CopyStatus, noun: string, what: string): string[] => {
    const { total = 0, names = [] } = lacking.get(status) ?? {};
    return total === 0
      ? []
      : [`${count(total, noun)} ${what}: ${names.join(', ')}${total > MOST_NAMED ? ', …' : ''}`];
  };
  const gaps = [
    ...list('missing', 'object', 'missing'),
    ...list('different', 'object', 'with another size or checksum, or with none'),
  ];
  const old = deletesObjects ? [] : list('old version', 'old version', 'that no copy takes');
  const rules = isAllowed(checker, 'expiry', target)
    ? []
    : await newDeleteRules(name, target, plan, checker.cloud);
  const problems: (Problem | false)[] = [
    gaps.length > 0 &&
      refusal(
        `its copy in gs://${target} is not whole.\n    ${gaps.join('\n    ')}`,
        `Stop the jobs that write there, and run: ${copyCommand(name, target)}`,
      ),
    old.length > 0 && {
      id: 'data-loss',
      ...refusal(
        `it holds ${old.join()}.`,
        `To delete the old versions, add ${waysToAllow('data-loss', name, plan, checker)}`,
      ),
    },
    rules.length > 0 && {
      id: 'expiry',
      ...refusal(
        `gs://${target} has a delete rule that it lacks: ${rules.join(' ')}`,
        `Remove that rule. To let it reach the copy, add ${waysToAllow('expiry', target, plan, checker)}`,
      ),
    },
  ];
  return problems.filter((problem) => problem !== false);
}

/** Describes the target's delete rules, now or after the plan, that go further than the source's. */
async function newDeleteRules(
  source: string,
  target: string,
  { steps }: Plan,
  cloud: CloudStorage,
): Promise<string[]> {
  const planned = changesTo(TYPE.bucket, steps, 'update').find(({ bucket }) => bucket === target);
  if (planned && hasUnknownRules(planned)) return ['Its rules are known only after the apply.'];
  const [own = [], live = []] = await Promise.all(
    [source, target].map(async (name) => liveRules((await cloud.getBucket(name)) ?? {})),
  );
  return unique(furtherDeleteRules([...live, ...rulesIn(planned?.after)], own).map(describeRule));
}
