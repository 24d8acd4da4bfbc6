// Buckets. We delete them ourselves, since the provider deletes objects without a look. Google
// deletes only an empty bucket, so an object that arrives late is never lost.
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, CloudError, flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import { compareBuckets, type CopyStatus } from '../../../io/cloud/copies.js';
import type { CloudStorage, StoredObject } from '../../../io/cloud/storage.js';
import { type Creation, isFromThatDeploy } from '../../../io/state/pending.js';
import { keptMarkers, type TerraformJson } from '../../../io/terraform/layout.js';
import {
  bucketsToCreate,
  bucketsToDelete,
  changesTo,
  destroys,
} from '../../../io/terraform/plan.js';
import { scopeUrl } from '../../../model/access/grants.js';
import { isOurResource, resourceName, TYPE } from '../../../model/address.js';
import { SECONDS_PER_NEW_BUCKET } from '../../../model/bucket/bucket.js';
import { liveRules, providerRule } from '../../../model/bucket/lifecycle.js';
import type { LiveBucket } from '../../../model/bucket/settings.js';
import { collect, unique, valueAt } from '../../../model/collections.js';
import { homeBucketKind } from '../../../model/course/course.js';
import { deleteCommand } from '../../../model/gcloud.js';
import { OperationError } from '../../../model/problem.js';
import { count, duration } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { filledIn } from '../../terraform-for.js';
import { type Checker, isAllowed, type Runner } from '../context.js';
import { type Draft, lossesOf, type Plan, type Step } from '../plan.js';
import type { Kind } from './kind.js';
import { isData } from './placeholder.js';

/** The provider puts it on every bucket that it creates. */
const PROVIDER_LABEL = 'goog-terraform-provisioned';
const MANY_BUCKETS = 10;
const DELETE_BATCH = 1000;
const MOST_ROUNDS = 3;
/** For each bucket, beyond the client's own retries: others may share the project's limit. */
const MOST_WAITS = 30;

export const BUCKET: Kind = {
  types: [TYPE.bucket],
  identity: ['name'],
  describe: scopeUrl,
  orphans: {
    record: ({ values: { name, project } }) =>
      typeof name === 'string'
        ? { bucket: name, importId: [project, name].filter(Boolean).join('/') }
        : undefined,
    async exists(creation, cloud) {
      const answer = await attempt(cloud.getBucket(creation.bucket), 403);
      // A 403 usually means a stranger's bucket, but only the project's own list can prove that.
      const live = answer instanceof CloudError ? await findInProject(creation, cloud) : answer;
      const isTerraforms = valueAt(live, `labels.${PROVIDER_LABEL}`) !== undefined;
      return isTerraforms && isFromThatDeploy(creation, live?.timeCreated);
    },
    describe: (creation) => ({ name: scopeUrl(creation), deleteCommand: deleteCommand(creation) }),
  },
  adjust: withKeptMarkers,
  refine,
  notes,
  // One at a time is all that Google's limit on a project allows.
  async run(steps, runner) {
    for (const [i, step] of steps.entries()) {
      await deleteBucket(step, runner);
      runner.tell(`  [${i + 1}/${steps.length}] delete gs://${step.bucket}`);
    }
  },
  fixes: [
    [
      /previous request to create the named bucket succeeded/,
      'If this deploy made the bucket and only the answer was lost, running it again imports the bucket. If not, choose another name, or use "tpu-bucket adopt".',
    ],
    [
      /Cannot import non-existent/,
      '"manage: import" needs a bucket that exists. Check its name, or remove "manage" to create it.',
    ],
  ],
};

/** An app may be built on a release whose constructs add no marker. */
function withKeptMarkers({ source, deployment, stack }: Draft): TerraformJson {
  return (source === 'app' ? deployment.buckets : []).reduce((json, bucket) => {
    const { provider } = json.resource?.[TYPE.bucket]?.[resourceName(bucket.key)] ?? {};
    const data = keptMarkers(bucket, provider);
    return Object.keys(data).length > 0 ? filledIn(json, { data }) : json;
  }, stack);
}

function refine({ steps, source, deployment }: Plan, checker: Checker): Promise<Step[]> {
  const copies = new Map(deployment.copied);
  const [deleted, created] = [bucketsToDelete(steps), bucketsToCreate(steps)];
  return flatMapConcurrently(steps, async (step): Promise<Step[]> => {
    const { type, action, bucket, before } = step;
    if (type !== TYPE.bucket) {
      const goesToo = before && deleted.has(bucket) && type.startsWith('google_storage_');
      if (!goesToo || step.by) return [step];
      const isOverlooked = action === 'none' || action === 'update';
      // Plain Terraform would notice the loss only in its next plan.
      if (source === 'file') return [isOverlooked ? { ...step, grantsAfter: [] } : step];
      const lost = isOverlooked && created.has(bucket) ? asReplaced(step) : step;
      return [isOurResource(step) ? { ...lost, by: 'state' } : lost];
    }
    if (destroys(step)) {
      const deletesObjects = isAllowed(checker, 'data-loss', bucket);
      return [{ ...step, by: 'api', deletesObjects, copiedTo: copies.get(bucket) }];
    }
    // The provider reads a rule's zero back as no condition at all, so the rules come from Google.
    const live = action === 'update' && (await unless(403, checker.cloud.getBucket(bucket)));
    return [
      live
        ? { ...step, before: { ...before, lifecycle_rule: liveRules(live).map(providerRule) } }
        : step,
    ];
  });
}

/** What a bucket holds goes with it. Terraform has not planned for that, so it has no new values yet. */
function asReplaced(step: Step): Step {
  const names = Object.keys(step.values).filter((name) => name !== 'bucket' && name !== 'name');
  const unknown =
    step.grantsAfter.length > 0
      ? step.unknown
      : Object.fromEntries(names.map((name) => [name, true]));
  return { ...step, action: 'replace', unknown };
}

function notes({ steps, deployment: { course } }: Plan): string[] {
  const { length } = changesTo(TYPE.bucket, steps, 'create', 'delete');
  const others = new Set([
    ...bucketsToDelete(steps),
    ...(course?.buckets ?? []).map(({ name }) => name),
  ]);
  const leftHomes = unique(lossesOf(steps).map(({ bucket }) => bucket)).filter(
    (name) => course && homeBucketKind(name, course.bucket) && !others.has(name),
  );
  return linesOf(
    length >= MANY_BUCKETS &&
      `Google creates or deletes about one bucket in ${SECONDS_PER_NEW_BUCKET} s, so these ${length} take about ${duration(length * SECONDS_PER_NEW_BUCKET)}.`,
    leftHomes.map((name) => `Files stay in gs://${name}, which is kept for staff until teardown.`),
  );
}

async function deleteBucket(step: Step, runner: Runner): Promise<void> {
  const [{ bucket }, { cloud }] = [step, runner];
  for (let round = 1; round <= MOST_ROUNDS && (await deleteObjects(step, runner)); round++) {
    await flatMapConcurrently(await cloud.folders(bucket), async (folder) => [
      await cloud.deleteFolder(bucket, folder),
    ]);
    // The empty folders of a hierarchical bucket go with it.
    const answer = await attempt(deleteWhenAllowed(bucket, runner), 409);
    if (!(answer instanceof CloudError)) return;
  }
  throw new OperationError(
    `An object was written to gs://${bucket} after the plan was made, so the bucket is kept, with its own grants.`,
    'Stop what writes there, and run the same command again. To keep the bucket, deploy it as it was, which restores its folders.',
  );
}

async function deleteWhenAllowed(bucket: string, { cloud, checkpoint }: Runner): Promise<void> {
  for (let waits = 0; ; waits++) {
    await checkpoint();
    const answer = await attempt(cloud.deleteBucket(bucket), 429);
    if (!(answer instanceof CloudError)) return;
    if (waits === MOST_WAITS) throw answer;
    await sleep(SECONDS_PER_NEW_BUCKET * 1000);
  }
}

/** Yields each object, and whether the step lets it go. With a copy, allowing loss covers only old versions. */
async function* judged(
  { bucket, deletesObjects, copiedTo }: Step,
  cloud: CloudStorage,
): AsyncGenerator<[StoredObject, boolean]> {
  const mayGo = (status: CopyStatus): boolean =>
    status === 'copied' || (status === 'old version' && !!deletesObjects);
  if (copiedTo === undefined)
    for await (const object of cloud.objects(bucket)) yield [object, !!deletesObjects];
  else
    for await (const [object, status] of compareBuckets(cloud, bucket, copiedTo))
      yield [object, mayGo(status)];
}

/** Our placeholders always go. False if it meets an object that must stay. */
async function deleteObjects(step: Step, { cloud, tell, checkpoint }: Runner): Promise<boolean> {
  const { bucket } = step;
  const batch: StoredObject[] = [];
  let deleted = 0;
  const deleteBatch = async (): Promise<void> => {
    await checkpoint();
    const lost = await flatMapConcurrently(batch.splice(0), async (object) => {
      await cloud.deleteObject(bucket, object.name, { generation: object.generation });
      return isData(object) ? [object] : [];
    });
    deleted += lost.length;
    if (lost.length > 0) tell(`Deleted ${count(deleted, 'object')} from gs://${bucket}.`);
  };
  for await (const [object, mayGo] of judged(step, cloud)) {
    if (!mayGo && isData(object)) return false;
    if (batch.push(object) === DELETE_BATCH) await deleteBatch();
  }
  await deleteBatch();
  return true;
}

async function findInProject(
  { bucket, importId }: Creation,
  cloud: CloudStorage,
): Promise<LiveBucket | undefined> {
  const project = /^(.+)\//.exec(importId)?.[1];
  return (await collect(cloud.buckets(bucket, project))).find(({ name }) => name === bucket);
}
