// The checks of bucket names, and of the caller's rights on the buckets that exist.
import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { PERMISSION, ROLE } from '../../model/access/roles.js';
import { stateBucketOf } from '../../model/backend.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { LiveBucket } from '../../model/bucket/settings.js';
import { policyCommand } from '../../model/gcloud.js';
import { holdsExpression } from '../../model/tokens.js';
import { count, someOf } from '../../model/words.js';
import { type Check, failed, passed, skipped, type Subject } from './check.js';

const SET_POLICY = 'storage.buckets.setIamPolicy';
const ON_STATE = [PERMISSION.get, PERMISSION.list, PERMISSION.create, PERMISSION.delete];

/** What Google says of a bucket's name. With no `answer`, no bucket has it. */
export interface Lookup {
  readonly bucket: Bucket;
  readonly answer: LiveBucket | CloudError | undefined;
}

export function lookUp(cloud: CloudStorage, buckets: readonly Bucket[]): Promise<Lookup[]> {
  return flatMapConcurrently(
    buckets.filter(({ name }) => !holdsExpression(name)),
    async (bucket) => [{ bucket, answer: await attempt(cloud.getBucket(bucket.name)) }],
  );
}

/** `lookups` are of the buckets that are to be created. */
export function checkNames(lookups: readonly Lookup[], { config }: Subject): Check[] {
  const free = lookups
    .filter(({ answer }) => answer === undefined)
    .map(({ bucket }) => bucket.name);
  const taken = lookups.flatMap(({ bucket: { name, course, path }, answer }): Check[] => {
    if (answer === undefined) return [];
    if (answer instanceof CloudError && !answer.reason.includes(PERMISSION.getBucket))
      return [skipped('bucket-name', `The name ${name}`, answer)];
    const { file, line } = config.locate(course ? ['course', 'bucket'] : [...path, 'name']);
    const rename = `Choose another name${line === undefined ? '' : ` on line ${line} of ${file}`}.`;
    return answer instanceof CloudError
      ? [
          failed(
            'bucket-name',
            `The name ${name} is taken by a bucket that you can't see. All of Google's customers share one set of names.`,
            rename,
          ),
        ]
      : [
          failed(
            'bucket-name',
            `gs://${name} exists already, and this config's state doesn't know it.`,
            `${rename} If the bucket is yours, remove its entry and run: tpu-bucket adopt gs://${name}`,
          ),
        ];
  });
  const verdict = `${count(free.length, 'new name is', 'new names are')} free: ${someOf(free)}.`;
  return [...(free.length > 0 ? [passed('bucket-name', verdict)] : []), ...taken];
}

/** `lookups` are of the buckets that should be there already. */
export async function checkExisting(
  lookups: readonly Lookup[],
  subject: Subject,
): Promise<Check[]> {
  // A course's homes have the staff of its own bucket.
  const shown = lookups.filter(({ bucket }) => bucket.course !== 'home');
  return flatMapConcurrently(shown, async ({ bucket, answer }) => {
    const { name, manage } = bucket;
    if (answer !== undefined)
      return [await checkRightsOn('rights', name, [SET_POLICY], ROLE.admin, subject, bucket)];
    const fix = 'Correct its name, or remove "manage" to create it.';
    return [
      failed(
        'bucket-name',
        `gs://${name} does not exist, and "manage: ${manage}" needs a bucket that does.`,
        fix,
      ),
    ];
  });
}

export async function checkStateBucket(subject: Subject): Promise<Check[]> {
  const name = stateBucketOf(subject.config.deployment.backend);
  if (name === undefined) return [];
  if (subject.createsStateBucket)
    return [
      passed(
        'state-bucket',
        `The state's bucket gs://${name} does not exist yet, and deploy offers to create it.`,
      ),
    ];
  const check = await checkRightsOn('state-bucket', name, ON_STATE, ROLE.objectUser, subject);
  const fix = `If the bucket is not your team's, give "state" another name. ${check.fix}`;
  return [check.status === 'fail' ? { ...check, fix } : check];
}

async function checkRightsOn(
  id: 'rights' | 'state-bucket',
  bucket: string,
  wanted: readonly string[],
  role: string,
  { cloud, member }: Subject,
  configured?: Bucket,
): Promise<Check> {
  const held = await attempt(cloud.heldPermissions(bucket, wanted));
  if (held instanceof CloudError) return skipped(id, `Your rights on gs://${bucket}`, held);
  const lacking = wanted.filter((permission) => !held.includes(permission));
  if (lacking.length === 0)
    return passed(id, `You have the rights that a deploy needs on gs://${bucket}.`);
  const grant = policyCommand('add', { bucket, role, member: await member() }, configured);
  return failed(
    id,
    `Google says that you lack ${lacking.join(', ')} on gs://${bucket}.`,
    `Have an admin of the bucket run: ${grant}`,
  );
}
