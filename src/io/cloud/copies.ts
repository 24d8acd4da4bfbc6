// Comparing a bucket with its copy. Google lists both in the same order, so one pass over each is enough.
import { unless } from './calls.js';
import type { CloudStorage, StoredObject } from './storage.js';

export type CopyStatus = 'copied' | 'missing' | 'different' | 'old version';

/** Yields every version of every object in `source`, and whether `target` has it as a live object. */
export async function* compareBuckets(
  cloud: CloudStorage,
  source: string,
  target: string,
): AsyncGenerator<[StoredObject, CopyStatus]> {
  const copies = cloud.objects(target);
  const nextCopy = async (): Promise<StoredObject | undefined> =>
    (await copies.next()).value as StoredObject | undefined;
  let copy = await nextCopy();
  for await (const object of cloud.objects(source)) {
    if (object.timeDeleted) {
      yield [object, 'old version'];
      continue;
    }
    const name = Buffer.from(object.name);
    while (copy && (copy.timeDeleted || name.compare(Buffer.from(copy.name)) > 0))
      copy = await nextCopy();
    if (copy?.name !== object.name) yield [object, 'missing'];
    else {
      const both = [
        unless(404, cloud.withChecksums(source, object)),
        unless(404, cloud.withChecksums(target, copy)),
      ];
      const [original, other] = await Promise.all(both);
      yield [object, original && other && isSame(original, other) ? 'copied' : 'different'];
    }
  }
}

/** They must share a kind of checksum. An object that was composed from parts has no MD5. */
function isSame(a: StoredObject, b: StoredObject): boolean {
  const shared = (['crc32c', 'md5Hash'] as const).filter((kind) => a[kind] && b[kind]);
  return a.size === b.size && shared.length > 0 && shared.every((kind) => a[kind] === b[kind]);
}
