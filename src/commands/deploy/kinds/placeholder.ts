// The provider writes and deletes an object by its name alone, and someone may have saved a file under it.
import { createHash } from 'node:crypto';
import { flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import type { StoredObject } from '../../../io/cloud/storage.js';
import { type Body, omitting, type TerraformJson } from '../../../io/terraform/layout.js';
import { bucketsToCreate, bucketsToDelete, changesTo } from '../../../io/terraform/plan.js';
import { UNKNOWN } from '../../../io/terraform/state.js';
import { resourceName, TYPE } from '../../../model/address.js';
import { PLACEHOLDER_NAME, PLACEHOLDER_TEXT } from '../../../model/bucket/bucket.js';
import type { Problem } from '../../../model/problem.js';
import type { Checker, Context } from '../context.js';
import type { Draft, Plan, Step } from '../plan.js';
import type { Kind } from './kind.js';

const PLACEHOLDER_MD5 = createHash('md5').update(PLACEHOLDER_TEXT).digest('base64');

export const PLACEHOLDER: Kind = {
  types: [TYPE.placeholder],
  identity: ['bucket', 'name'],
  isOurs: isPlaceholder,
  describe: (step) => `the placeholder ${urlOf(step)}`,
  noun: 'placeholder object',
  adjust: withoutOccupied,
  toForget: (going) => going.filter(isPlaceholder),
  refine({ steps }) {
    const deleted = bucketsToDelete(steps);
    const deletions = changesTo(TYPE.placeholder, steps, 'forget')
      .filter((step) => isPlaceholder(step) && !deleted.has(step.bucket))
      .map((step): Step => ({ ...step, address: urlOf(step), action: 'delete', by: 'api' }));
    return [...steps, ...deletions];
  },
  guards: [{ id: 'already-exists', needs: 'config', check: guardLateFile }],
  // An app's own objects are listed by address, which doesn't say what is lost.
  notes: ({ steps }) =>
    changesTo(TYPE.placeholder, steps, 'delete', 'replace', 'update')
      .filter((step) => !isPlaceholder(step))
      .map((step) => {
        const verb = step.action === 'update' ? 'Updates' : step.after ? 'Replaces' : 'Deletes';
        return `${verb} the object ${urlOf(step)}, whatever it holds by then.`;
      }),
  // One that is no longer ours stays, and so does one that is retained or held.
  run: (steps, { cloud }) =>
    flatMapConcurrently(steps, async ({ bucket, values }) => {
      const object = await cloud.getObject(bucket, String(values.name));
      if (object && !isData(object))
        await unless(
          403,
          cloud.deleteObject(bucket, object.name, { generation: object.generation }),
        );
      return [];
    }),
};

/** All but our placeholders, told by content too: a file that someone saved under that name is data. */
export function isData({ name, size, md5Hash = PLACEHOLDER_MD5 }: StoredObject): boolean {
  return (
    !name.endsWith(`/${PLACEHOLDER_NAME}`) ||
    Number(size) !== PLACEHOLDER_TEXT.length ||
    md5Hash !== PLACEHOLDER_MD5
  );
}

function isPlaceholder({ values }: { readonly values: Body }): boolean {
  return values.content === PLACEHOLDER_TEXT;
}

function urlOf({ bucket, before, values }: Step): string {
  return `gs://${bucket}/${String((before ?? values).name ?? UNKNOWN)}`;
}

/** Leaves out each new placeholder whose name an object has already. That object serves as well. */
async function withoutOccupied(
  { deployment, state, stack }: Draft,
  { cloud }: Context,
  made: ReadonlySet<string>,
): Promise<TerraformJson> {
  const known = new Set(state.resources.map(({ address }) => address));
  const added = deployment.buckets
    .filter(({ name, manage }) => manage !== 'create' || made.has(name))
    .flatMap(({ name: bucket, key, placeholders }) =>
      placeholders.map((path) => ({
        bucket,
        path,
        address: `${TYPE.placeholder}.${resourceName(key, path)}`,
      })),
    )
    .filter(({ address }) => !known.has(address));
  const occupied = await flatMapConcurrently(added, async ({ bucket, path, address }) => {
    const object = await unless(403, cloud.getObject(bucket, path));
    if (object === undefined) return [];
    // One of our own is written again, so that the state has it, if Google lets it be.
    const isHeld =
      object.retentionExpirationTime ?? (object.eventBasedHold || object.temporaryHold);
    return isData(object) || isHeld ? [address] : [];
  });
  return occupied.length === 0 ? stack : omitting(stack, new Set(occupied));
}

function guardLateFile({ steps }: Plan, { cloud }: Checker): Promise<Problem[]> {
  const created = bucketsToCreate(steps);
  const written = changesTo(TYPE.placeholder, steps, 'create', 'replace', 'update').filter(
    (step) =>
      isPlaceholder(step) && !created.has(String(step.values.bucket)) && !step.unknown.bucket,
  );
  return flatMapConcurrently(written, async (step) => {
    const object = await unless(403, cloud.getObject(step.bucket, String(step.values.name)));
    if (!object || !isData(object)) return [];
    const message = `${urlOf(step)} was written after the plan was made, and a placeholder would overwrite it.`;
    return [
      {
        bucket: step.bucket,
        message,
        fix: 'Run the same command again, which leaves that file alone.',
      },
    ];
  });
}
