// Finds and removes what runs of the acceptance suite have made.
import pLimit from 'p-limit';
import type { Service } from '../../src/io/cloud/endpoints.js';
import { isOk, OUR_NAME, type Target } from './target.js';

export interface Leftovers {
  buckets: string[];
  accounts: string[];
}

async function listAll(
  target: Target,
  service: Service,
  path: string,
  field = 'items',
): Promise<any[]> {
  const all = [];
  for (let token = ''; ;) {
    const page = await target.must(
      'GET',
      service,
      `${path}${token && `${path.includes('?') ? '&' : '?'}pageToken=${encodeURIComponent(token)}`}`,
    );
    all.push(...(page[field] ?? []));
    if (!(token = page.nextPageToken)) return all;
  }
}

/** Looks only in the target's project, and only for names of our exact form that start with `prefix`. */
export async function findLeftovers(target: Target, prefix: string): Promise<Leftovers> {
  const { project } = target.options;
  const isOurs = (name: string): boolean => name.startsWith(prefix) && OUR_NAME.test(name);
  const buckets = await listAll(target, 'storage', `b?project=${project}&prefix=${prefix}`);
  const accounts = await listAll(target, 'iam', `projects/${project}/serviceAccounts`, 'accounts');
  return {
    buckets: buckets.map(({ name }) => name).filter(isOurs),
    accounts: accounts.map(({ email }) => email).filter(isOurs),
  };
}

/** One failure stops no other removal. Returns a line for each thing that is left. */
export async function sweep(target: Target, { buckets, accounts }: Leftovers): Promise<string[]> {
  const left: string[] = [];
  const remove = (name: string, work: () => Promise<unknown>) =>
    work().catch((error: Error) => left.push(`${name}: ${error.message}`));
  for (const bucket of buckets) await remove(`gs://${bucket}`, () => deleteBucket(target, bucket));
  for (const email of accounts) {
    const path = `projects/${target.options.project}/serviceAccounts/${email}`;
    // A listing can still show an account that has just been deleted.
    await remove(email, () => target.must('DELETE', 'iam', path).catch(unlessMissing));
  }
  return left;
}

function unlessMissing(error: Error): void {
  if (!/ got 404/.test(error.message)) throw error;
}

async function deleteBucket(target: Target, name: string): Promise<void> {
  const [bucket, limit] = [`b/${name}`, pLimit(16)];
  const deleteAll = (paths: string[]) =>
    Promise.all(
      paths.map((path) =>
        limit(() => target.must('DELETE', 'storage', `${bucket}/${path}`).catch(unlessMissing)),
      ),
    );
  const objects = await listAll(target, 'storage', `${bucket}/o?versions=true`);
  await deleteAll(
    objects.map((one) => `o/${encodeURIComponent(one.name)}?generation=${one.generation}`),
  );
  const folders = await listAll(target, 'storage', `${bucket}/managedFolders`);
  await deleteAll(
    folders.map((one) => `managedFolders/${encodeURIComponent(one.name)}?allowNonEmpty=true`),
  );
  // The suite tests whether these must go, so the clean-up can't assume either answer.
  const listing = await target.call('GET', 'storage', `${bucket}/folders`);
  const directories: string[] = isOk(listing)
    ? (listing.json.items ?? []).map((one: any) => one.name)
    : [];
  for (const directory of directories.sort().reverse())
    await deleteAll([`folders/${encodeURIComponent(directory)}`]);
  for (const { anywhereCacheId, state } of (
    await target.call('GET', 'storage', `${bucket}/anywhereCaches`)
  ).json.items ?? [])
    if (!/disabled/i.test(state))
      await target.must('POST', 'storage', `${bucket}/anywhereCaches/${anywhereCacheId}/disable`);
  await target.must('DELETE', 'storage', bucket).catch(unlessMissing);
}
