import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { Policy } from '../../model/access/grants.js';
import type { Project } from '../../model/access/principal.js';
import type { LiveBucket } from '../../model/bucket/settings.js';
import { collect } from '../../model/collections.js';
import { storageCommand } from '../../model/gcloud.js';
import { badInput, OperationError } from '../../model/problem.js';

export async function readBucket(
  cloud: CloudStorage,
  name: string,
  project: string,
): Promise<LiveBucket> {
  const live = await attempt(cloud.getBucket(name), 403);
  if (live instanceof CloudError)
    throw new OperationError(
      live.message,
      "Check the name, which may be a stranger's bucket. If it is right, get roles/storage.admin on it.",
    );
  if (live !== undefined) return live;
  throw new OperationError(
    `There is no bucket gs://${name}.`,
    `Check the name with "${storageCommand(['ls', `--project=${project}`])}". To create it, add it under "buckets" and deploy.`,
  );
}

/**
 * Refuses a project that the bucket is not in: the provider would record it unchecked, and replace
 * the bucket when it is corrected. Returns false if the caller may not find out.
 */
export async function checkProject(
  cloud: CloudStorage,
  name: string,
  liveNumber: string,
  { id, number }: Project,
): Promise<boolean> {
  if (number === liveNumber) return true;
  const listed = number === undefined ? await attempt(collect(cloud.buckets(name))) : [];
  if (Array.isArray(listed) && listed.some((bucket) => bucket.name === name)) return true;
  // These two mean that there is no such project.
  if (listed instanceof CloudError && listed.status !== 400 && listed.status !== 404) return false;
  throw badInput(
    `gs://${name} is in the project numbered ${liveNumber}, not in ${id}${number === undefined ? '' : ` (${number})`}.`,
    `Give its ID with --project. To find it, run: gcloud projects describe ${liveNumber}`,
  );
}

/** The grants on a bucket's managed folders, or undefined if the caller may not read them all. */
export async function readFolderGrants(
  cloud: CloudStorage,
  bucket: string,
): Promise<Policy | undefined> {
  const read = async (): Promise<Policy> =>
    flatMapConcurrently(
      (await cloud.folders(bucket)).reverse(),
      async (folder) => (await cloud.getPolicy({ bucket, folder })) ?? [],
    );
  const answer = await attempt(read(), 403);
  return answer instanceof CloudError ? undefined : answer;
}
