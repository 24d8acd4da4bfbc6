import { attempt } from '../../io/cloud/calls.js';
import { inlineYaml } from '../../io/config/edit/render.js';
import type { Config } from '../../io/config/load.js';
import { stateBucketOf } from '../../model/backend.js';
import { bucketLocation, PAIR_CODES } from '../../model/bucket/locations.js';
import { textsIn } from '../../model/collections.js';
import { Place } from '../../model/place.js';
import { OperationError } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { commandFor, stateBucketFor } from '../config-text.js';
import type { Context } from './context.js';
import type { Plan } from './plan.js';

/** Terraform saves a state every 20 s while it applies, and its lock leaves versions too. */
const OLD_STATES_KEPT = 100;
/** From about here on, rewriting a local state after each resource costs a second or more. */
const MANY_RESOURCES = 150;

/** Creates the state's bucket if it is missing and the user agrees, and returns whether it did. With no `agree`, it only says so. */
export async function requireStateBucket(
  { config, cloud }: Context,
  print: (text: string) => void,
  agree?: (question: string) => Promise<void>,
): Promise<boolean> {
  const { backend, buckets, project } = config.deployment;
  const name = stateBucketOf(backend);
  // Whoever may use the state's objects need not be allowed to read its bucket.
  if (name === undefined || (await attempt(cloud.getBucket(name), 403)) !== undefined) return false;
  const missing = `The bucket that "state" names, gs://${name}, does not exist.`;
  if (agree === undefined)
    throw new OperationError(
      missing,
      `Check its name. If it is right, "${commandFor(config, 'deploy')}" offers to create it.`,
    );
  const usable = buckets.flatMap(({ location = '' }) =>
    location && !PAIR_CODES.includes(location) ? location : [],
  );
  const listed = [...textsIn(config.input)]
    .filter(([, path]) => path.some((key) => key === 'location' || key === 'locations'))
    .flatMap(([text]) =>
      text.split(',').flatMap((one) => bucketLocation(one.trim(), new Place()) ?? []),
    );
  const location = listed.find((one) => usable.includes(one)) ?? usable[0] ?? 'US';
  print(
    `${missing}\n  + create gs://${name} (${location}) in ${project}: private and versioned, for Terraform's state\n\n`,
  );
  await agree(`Create gs://${name}?`);
  const condition = { numNewerVersions: OLD_STATES_KEPT + 1, isLive: false };
  await cloud.createBucket({
    name,
    location,
    iamConfiguration: {
      uniformBucketLevelAccess: { enabled: true },
      publicAccessPrevention: 'enforced',
    },
    versioning: { enabled: true },
    lifecycle: { rule: [{ action: { type: 'Delete' }, condition }] },
  });
  print(`Created gs://${name}. It holds only the state, and tpu-bucket never deletes it.\n\n`);
  return true;
}

/** For a large deployment on a local state, the line that makes it faster. */
export function slowStateNote(
  { file, name, env }: Config,
  { deployment, stack }: Plan,
): string | undefined {
  const { length } = Object.values(stack.resource ?? {}).flatMap(Object.keys);
  if (deployment.backend.type !== 'local' || length < MANY_RESOURCES) return undefined;
  const bucket = deployment.course?.bucket ?? deployment.buckets[0]?.name ?? '';
  return `Terraform rewrites a local state after every change, which is slow for ${count(length, 'resource')}. For a faster deploy, add this line to ${env === undefined ? '' : `the environment ${env} in `}${file}; deploy creates the bucket and moves the state:\n  state: ${inlineYaml(`gs://${stateBucketFor(bucket)}/${name}`)}`;
}
