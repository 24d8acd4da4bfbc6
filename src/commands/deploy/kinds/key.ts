// The storage agent's grant on an encryption key, which the whole project shares.
import { attempt, CloudError, flatMapConcurrently } from '../../../io/cloud/calls.js';
import type { CloudStorage } from '../../../io/cloud/storage.js';
import { changesTo } from '../../../io/terraform/plan.js';
import { firstBlock } from '../../../io/terraform/state.js';
import { TYPE } from '../../../model/address.js';
import { collect, valueAt } from '../../../model/collections.js';
import type { Draft, Step } from '../plan.js';
import type { Kind } from './kind.js';

const isOurs = ({ values }: Step): boolean => /@gs-project-accounts\./.test(String(values.member));

export const KEY: Kind = {
  types: [TYPE.keyMember],
  identity: ['crypto_key_id', 'role', 'member', 'condition'],
  isOurs,
  describe: ({ values }) => `the storage agent's use of ${String(values.crypto_key_id)}`,
  toForget: (going, draft, { cloud }) =>
    flatMapConcurrently(going, async (grant) =>
      (await isStillNeeded(grant.values.crypto_key_id, draft, cloud)) ? [grant] : [],
    ),
  notes: ({ steps, source }) =>
    changesTo(TYPE.keyMember, steps, 'create', 'replace', 'delete', 'forget')
      .filter(isOurs)
      .map((step) => {
        const use = KEY.describe(step);
        if (step.action === 'forget')
          return `Leaves ${use} in place, since stored objects may need it.`;
        // Only for Terraform that we run have the project's other buckets been looked at.
        return step.action === 'delete'
          ? `Revokes ${use}. ${source === 'file' ? 'Any other bucket of the project that uses this key becomes unreadable' : 'No other bucket of the project is in its location'}.`
          : `Grants ${use}.`;
      }),
};

/** Any bucket in the key's location may hold objects that are encrypted with it. */
async function isStillNeeded(
  key: unknown,
  { state, deployment, isDestroy }: Draft,
  cloud: CloudStorage,
): Promise<boolean> {
  const staying = new Set(isDestroy ? [] : deployment.buckets.map(({ name }) => name));
  const users = state.resources
    .filter(({ type }) => type === TYPE.bucket)
    .map(({ values }) => values)
    .filter((values) => firstBlock(values, 'encryption')?.default_kms_key_name === key);
  if (users[0] === undefined || users.some(({ name }) => staying.has(String(name)))) return true;
  const all = await attempt(collect(cloud.buckets('', String(users[0].project))));
  if (all instanceof CloudError) return true;
  const { bucket: stateBucket } = deployment.backend.settings;
  return all
    .filter(({ name }) => staying.has(String(name)) || !state.buckets.includes(String(name)))
    .some(
      (live) =>
        valueAt(live, 'encryption.defaultKmsKeyName') === key ||
        (live.name !== stateBucket && live.location === users[0]?.location),
    );
}
