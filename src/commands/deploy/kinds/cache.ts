// A Rapid Cache is slow to come and slow to go, and Google keeps a bucket for as long as it has one.
import { flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import { cacheId, type CloudStorage, type LiveCache } from '../../../io/cloud/storage.js';
import type { TerraformJson } from '../../../io/terraform/layout.js';
import { bucketsToCreate, bucketsToDelete, changesTo } from '../../../io/terraform/plan.js';
import { cacheName, isOurResource, TYPE } from '../../../model/address.js';
import { CACHE_CREATION_HOURS } from '../../../model/bucket/rapid.js';
import { unique } from '../../../model/collections.js';
import { describeCachePrice } from '../../../model/cost/prices.js';
import { cacheCommand } from '../../../model/gcloud.js';
import { OperationError, type Problem } from '../../../model/problem.js';
import { holdsExpression } from '../../../model/tokens.js';
import { someOf } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import type { Checker, Context, Runner } from '../context.js';
import { type Draft, newStep, type Plan, type Step } from '../plan.js';
import type { Kind } from './kind.js';

const isOurs = (step: Step): boolean => step.by === 'api' || isOurResource(step);

export const CACHE: Kind = {
  types: [TYPE.cache],
  identity: ['bucket', 'zone'],
  isOurs,
  describe: ({ bucket, values }) => `the cache of gs://${bucket} in ${String(values.zone)}`,
  adjust: withImports,
  refine: withSwitches,
  guards: [
    { id: 'undeletable', needs: 'config', check: guardOthersCaches },
    { id: 'already-exists', needs: 'config', check: guardLingering },
  ],
  notes,
  run: switchCaches,
};

/** None, for someone who may not list them. */
async function cachesOf(cloud: CloudStorage, bucket: string): Promise<LiveCache[]> {
  return (await unless(403, cloud.caches(bucket))) ?? [];
}

/** The zones in which the state or the config has a cache of this bucket. */
function zonesOf({ steps, deployment }: Plan, bucket: string): unknown[] {
  return [
    ...changesTo(TYPE.cache, steps).flatMap((one) =>
      one.bucket === bucket ? one.values.zone : [],
    ),
    ...(deployment.buckets.find(({ name }) => name === bucket)?.cache?.zones ?? []),
  ];
}

/** Imports the config's caches that are there already, on an adopted bucket or from an unfinished deploy. */
async function withImports(
  { deployment, state, stack }: Draft,
  { cloud }: Context,
  made: ReadonlySet<string>,
): Promise<TerraformJson> {
  const known = new Set(state.resources.map(({ address }) => address));
  const existing = deployment.buckets.filter(
    ({ name, manage }) => !holdsExpression(name) && (manage === 'import' || made.has(name)),
  );
  const imports = await flatMapConcurrently(existing, async (bucket) => {
    const addressIn = (zone: string): string => `${TYPE.cache}.${cacheName(bucket, zone)}`;
    const zones = (bucket.cache?.zones ?? []).filter((zone) => !known.has(addressIn(zone)));
    return (zones.length === 0 ? [] : await cachesOf(cloud, bucket.name))
      .filter((cache) => zones.includes(cache.zone) && cache.state !== 'disabled')
      .map((cache) => ({ to: addressIn(cache.zone), id: cacheId(bucket.name, cache) }));
  });
  return { ...stack, import: [...(stack.import ?? []), ...imports] };
}

/** Disables the caches of a bucket that is to go. Resumes one that is to stay, which Terraform never does. */
async function withSwitches(plan: Plan, { cloud }: Checker): Promise<readonly Step[]> {
  const { steps, source } = plan;
  if (source === 'file') return steps;
  const deleted = bucketsToDelete(steps);
  const staying = changesTo(TYPE.cache, steps, 'none', 'update').filter(isOurResource);
  const buckets = unique([...deleted, ...staying.map(({ bucket }) => bucket)]);
  const switches = await flatMapConcurrently(buckets, async (bucket) =>
    (await cachesOf(cloud, bucket)).flatMap((cache) => {
      const { zone, state, anywhereCacheId: id = zone } = cache;
      const [address, before] = [cacheId(bucket, cache), { id, zone, state }];
      if (deleted.has(bucket))
        return state === 'disabled' || zonesOf(plan, bucket).includes(zone)
          ? newStep(TYPE.cache, address, 'delete', { by: 'api', bucket, before })
          : [];
      const isWanted = staying.some((one) => one.bucket === bucket && one.values.zone === zone);
      const after = { ...before, state: 'running' };
      return state === 'disabled' && isWanted
        ? newStep(TYPE.cache, address, 'update', { by: 'api', bucket, before, after })
        : [];
    }),
  );
  return [...steps, ...switches];
}

function guardOthersCaches(plan: Plan, { cloud }: Checker): Promise<Problem[]> {
  return flatMapConcurrently(
    changesTo(TYPE.bucket, plan.steps, 'delete', 'replace'),
    async ({ bucket, action }) => {
      const caches = (await cachesOf(cloud, bucket)).filter(
        ({ zone, state }) => state !== 'disabled' && !zonesOf(plan, bucket).includes(zone),
      );
      if (caches.length === 0) return [];
      const message = `This would ${action} gs://${bucket}, but Google keeps a bucket that has a cache, and this has one from outside the config in ${caches.map(({ zone }) => zone).join(', ')}.`;
      const fix = `Disable each, and run this again once Google has removed it, about an hour later: ${caches.map((cache) => cacheCommand('disable', cacheId(bucket, cache))).join(' && ')}`;
      return [{ bucket, message, fix }];
    },
  );
}

/** A zone holds one cache of a bucket, disabled or not. */
function guardLingering({ steps, deployment }: Plan, { cloud }: Checker): Promise<Problem[]> {
  const created = bucketsToCreate(steps);
  const wanted = changesTo(TYPE.cache, steps, 'create').filter(
    (step) => isOurResource(step) && !created.has(step.bucket) && !step.unknown.bucket,
  );
  return flatMapConcurrently(wanted, async ({ bucket, values }) => {
    const configured = deployment.buckets.find(({ name }) => name === bucket);
    return (await cachesOf(cloud, bucket))
      .filter(({ zone }) => zone === values.zone)
      .map((cache) => ({
        bucket,
        message: `gs://${bucket} still has a disabled cache in ${cache.zone}, which Google removes about an hour after it was disabled.`,
        fix: `Wait for that, or resume the cache and run this again: ${cacheCommand('resume', cacheId(bucket, cache), configured)}`,
      }));
  });
}

function notes({ steps, source }: Plan): string[] {
  const deleted = bucketsToDelete(steps);
  const all = changesTo(TYPE.cache, steps).filter(isOurs);
  const inTheWay = all.filter(({ bucket, before }) => before && deleted.has(bucket));
  const made = changesTo(TYPE.cache, all, 'create', 'replace');
  return linesOf(
    made.map((step) => `Creates ${CACHE.describe(step)}.`),
    made.length > 0 &&
      `${describeCachePrice()} Google can take up to ${CACHE_CREATION_HOURS} hours to create one, and the deploy waits. The buckets and grants work meanwhile.`,
    all
      .filter(({ bucket }) => !deleted.has(bucket))
      .flatMap((step) => {
        const { action, isImport, by, before, after } = step;
        const cache = CACHE.describe(step);
        return linesOf(
          isImport && `Imports ${cache}, which is there already.`,
          by === 'api' && `Resumes ${cache}, which is disabled.`,
          ['ttl', 'admission_policy']
            .filter((name) => action === 'update' && before?.[name] !== after?.[name])
            .map(
              (name) =>
                `Changes ${name} of ${cache}: ${String(before?.[name])} -> ${String(after?.[name])}.`,
            ),
          action === 'delete' && `Disables ${cache}. Google removes it about an hour later.`,
        );
      }),
    inTheWay.length > 0 &&
      `Google deletes no bucket that has a cache, and removes a cache about an hour after it is disabled. ${
        source === 'file'
          ? 'Remove "cache" and apply an hour before this, or Terraform revokes the grants and then waits or fails.'
          : `So this run disables the caches of ${someOf(unique(inTheWay.map(({ bucket }) => `gs://${bucket}`)))}, and touches no object or grant in a bucket that is to go. It does revoke access to the buckets that stay. The same command does the rest once the caches are gone.`
      }`,
  );
}

/** Stops the run while a bucket that is to go still has a cache. */
async function switchCaches(steps: readonly Step[], { cloud }: Runner): Promise<void> {
  for (const { bucket, before = {}, after } of steps)
    if (after || before.state !== 'disabled')
      await cloud.switchCache(bucket, String(before.id), after ? 'resume' : 'disable');
  const waiting = changesTo(TYPE.cache, steps, 'delete').map(
    ({ bucket, values }) => `gs://${bucket} in ${String(values.zone)}`,
  );
  if (waiting.length === 0) return;
  throw new OperationError(
    `These caches are now disabled: ${someOf(waiting)}. Google removes each about an hour after that, and deletes no bucket that still has one. Access to the buckets that stay was revoked as planned, and the rest of the plan waits.`,
    'Run the same command again in an hour, which finishes.',
  );
}
