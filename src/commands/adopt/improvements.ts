import type { Policy } from '../../model/access/grants.js';
import { COLAB_MEMBER } from '../../model/access/principal.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { LifecycleRule } from '../../model/bucket/lifecycle.js';
import { locationKind } from '../../model/bucket/locations.js';
import { allRules } from '../../model/bucket/storage.js';
import { softDeleteExample } from '../../model/cost/workload.js';
import { policyCommand } from '../../model/gcloud.js';
import { count, exactPeriod } from '../../model/words.js';

const OPEN_MEMBERS: Readonly<Record<string, string>> = {
  allUsers: 'which is anyone at all',
  allAuthenticatedUsers: 'which is anyone with a Google account',
  [COLAB_MEMBER]: "which all of old Colab's TPUs shared",
};

/** What we would do differently, most urgent first. `policy` is undefined if it can't be read. */
export function improvements(bucket: Bucket, policy: Policy | undefined): string[] {
  const { storage } = bucket;
  const { versioning, softDeleteDays = 0, retentionDays, storageClass = '' } = storage;
  const rules = allRules(storage);
  const openGrants = (policy ?? [])
    .filter(({ member }) => member in OPEN_MEMBERS)
    .map(
      (grant) =>
        `${grant.member}, ${OPEN_MEMBERS[grant.member]}, holds ${grant.role}. Unless that is meant, run:\n${policyCommand('remove', grant, bucket)}`,
    );
  return [
    ...openGrants,
    policy === undefined && 'Its grants could not be read, so check that none is public.',
    storage.publicAccessPrevention !== 'enforced' &&
      'The bucket itself does not prevent public access. Set "publicAccessPrevention: enforced" in "settings".',
    !storage.uniformBucketLevelAccess &&
      'Uniform access is off, so each object can have an ACL of its own, and "folders" and "until" are refused. Once nothing relies on ACLs, set "uniformBucketLevelAccess: true" in "settings".',
    locationKind(bucket.location ?? '', storage) === 'multi-region' &&
      `${bucket.location} is a multi-region, and Google charges for every read from it, even by a TPU inside it. Copy the training data to a new bucket in your TPU's region; changing "location" here would replace this one.`,
    /^(NEARLINE|COLDLINE|ARCHIVE)$/.test(storageClass) &&
      `Every read of a ${storageClass} object has a retrieval fee. For data that is read each epoch, set "storageClass: STANDARD", which applies to new objects.`,
    retentionDays !== undefined &&
      `No object can be overwritten or deleted for ${exactPeriod(retentionDays)}, so keep checkpoints in another bucket.`,
    storage.requesterPays === true &&
      'The requester pays, so every client must name a project to bill, which some cannot.',
    versioning === true &&
      !rules.some(deletesOldVersions) &&
      'Versioning keeps, and bills, every overwritten checkpoint for ever. Set "maxOldVersions", such as 3.',
    softDeleteDays > 0 &&
      `Soft delete bills overwritten objects for ${count(Math.round(softDeleteDays), 'more day')}: ${softDeleteExample(softDeleteDays)}. "softDeleteDays: 0" saves that, and removes the undo.`,
    !bucket.zonal &&
      !rules.some(({ action }) => action.type === 'AbortIncompleteMultipartUpload') &&
      'Unfinished multipart uploads are kept, and billed. Set "abortIncompleteMultipartUploadDays: 7".',
  ].filter((line) => line !== false);
}

/** Anywhere in the bucket: a rule for one prefix leaves the rest uncapped. */
function deletesOldVersions({ action, condition }: LifecycleRule): boolean {
  const isForSome = 'matchesPrefix' in condition || 'matchesSuffix' in condition;
  return action.type === 'Delete' && condition.isLive !== true && !isForSome;
}
