// What a config makes beside its buckets: caches and service accounts.
import { attempt, CloudError } from '../../io/cloud/calls.js';
import { cacheId, type CloudStorage } from '../../io/cloud/storage.js';
import { type Account, isGranted } from '../../model/access/accounts.js';
import { SECONDS_A_DAY } from '../../model/bucket/settings.js';
import { accountCommand, cacheCommand } from '../../model/gcloud.js';
import type { BucketFindings } from './report.js';

/** Terraform plans no change for a cache that someone has disabled. */
export async function checkCaches(cloud: CloudStorage, report: BucketFindings): Promise<void> {
  const { bucket } = report;
  const { zones = [], ttlDays = 0 } = bucket.cache ?? {};
  if (bucket.manage === 'grants' || bucket.course || bucket.zonal) return;
  const live = await attempt(cloud.caches(bucket.name));
  if (live instanceof CloudError) {
    if (zones.length > 0) report.unchecked('The caches', live);
    return;
  }
  for (const zone of zones.filter((one) => !live.some((cache) => cache.zone === one)))
    report.find('cache', `The cache in ${zone} is missing.`);
  for (const cache of live) {
    const { zone, state, ttl = '' } = cache;
    const isOff = state === 'disabled' || state === 'paused';
    if (!zones.includes(zone)) {
      if (state !== 'disabled')
        report.note(
          `It has a cache in ${zone}, from outside the config. Google bills what that holds.`,
        );
    } else if (isOff) {
      const resume = cacheCommand('resume', cacheId(bucket.name, cache), bucket);
      const fix = `Run: ${resume}${state === 'disabled' ? ' # Or, once Google has removed it an hour later, deploy.' : ''}`;
      report.find('cache', `The cache in ${zone} is ${state}, so it caches nothing new.`, fix);
    } else if (parseFloat(ttl) !== ttlDays * SECONDS_A_DAY) {
      report.find(
        'cache',
        `The cache in ${zone} keeps objects for ${ttl}, and the config wants ${ttlDays * SECONDS_A_DAY}s.`,
      );
    } else if (state !== 'running') report.note(`The cache in ${zone} is still ${state}.`);
  }
}

/** Checks the deployment's service accounts that the bucket grants to. */
export async function checkAccounts(
  cloud: CloudStorage,
  accounts: readonly Account[],
  report: BucketFindings,
): Promise<void> {
  for (const { email } of accounts.filter((one) => isGranted(one.email, [report.bucket]))) {
    const live = await attempt(cloud.findAccount(email));
    if (live instanceof CloudError)
      report.note(`Not checked: the service account ${email}. ${live.message}`);
    else if (live === undefined)
      report.find(
        'missing-account',
        `The service account ${email} does not exist.`,
        undefined,
        true,
      );
    else if (live.disabled)
      report.find(
        'missing-account',
        `The service account ${email} is disabled.`,
        accountCommand('enable', email),
      );
  }
}
