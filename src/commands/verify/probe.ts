import { randomUUID } from 'node:crypto';
import { attempt, CloudError } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { ROLE } from '../../model/access/roles.js';
import { collect, valueAt } from '../../model/collections.js';
import { storageCommand } from '../../model/gcloud.js';
import type { BucketFindings } from './report.js';

/** Who probes, if not the caller, and where. */
export interface Prober {
  readonly account: string;
  readonly folder: string;
  /** The fix for a refusal. */
  readonly refused: string;
}

/** Directly in the folder: in a hierarchical bucket, a new directory would stay behind. */
export function probeName(folder = ''): string {
  return `${folder}tpu-bucket-verify-${randomUUID()}`;
}

/** Writes, overwrites, lists, reads and deletes one object. */
export async function runProbe(
  cloud: CloudStorage,
  report: BucketFindings,
  prober?: Prober,
): Promise<void> {
  const bucket = report.bucket.name;
  const name = probeName(prober?.folder);
  const inFolder = prober?.folder ? ` in ${prober.folder}` : '';
  const before = report.findings.length;
  const generations: string[] = [];
  const versions = async (): Promise<string[]> =>
    (await collect(cloud.objects(bucket, name))).map(({ generation }) => generation);
  const write = async (): Promise<void> => {
    const content = { by: 'tpu-bucket verify', write: generations.length + 1 };
    generations.push(
      (await cloud.writeObject(bucket, name, content, generations.at(-1) ?? '0')).generation,
    );
  };
  const expect = (isSo: boolean, otherwise: string): void => {
    if (!isSo) throw new CloudError(otherwise, undefined);
  };
  const failureOf = async (
    step: Promise<void>,
    problem: string,
    fix?: string,
  ): Promise<CloudError | undefined> => {
    const failure = await attempt(step);
    if (!(failure instanceof CloudError)) return undefined;
    const isRefusal = failure.status === 403;
    const usual = (isRefusal && prober?.refused) || report.fixFor(failure, ROLE.objectUser);
    report.probe = 'failed';
    report.find('probe', `${problem}: ${failure.reason}`, fix ?? usual, isRefusal && !fix);
    return failure;
  };

  // Deleting what isn't there shows whether the caller may, before anything is written.
  if (
    await failureOf(
      cloud.deleteObject(bucket, name, {}),
      `A trial delete${prober ? ` as ${prober.account}${inFolder}` : ''} failed, so the probe wrote nothing`,
    )
  )
    return;
  const steps = {
    write,
    overwrite: write,
    list: async () => expect((await versions()).length > 0, 'The listing does not show it.'),
    read: async () =>
      expect(
        valueAt(await cloud.readObject(bucket, name), 'write') === 2,
        'It does not hold what was written.',
      ),
  };
  let failure: CloudError | undefined;
  for (const [verb, step] of Object.entries(steps))
    failure ??= await failureOf(
      step(),
      `${prober?.account ?? 'You'} can't ${verb} a probe object${inFolder}`,
    );

  // By generation, since deleting by name would leave old versions in a versioned bucket.
  const erase = async (): Promise<void> => {
    for (const generation of generations) await cloud.deleteObject(bucket, name, { generation });
    // A write may have taken effect though its reply was lost.
    const mayBeLeft = failure !== undefined && failure.status !== 403 && generations.length < 2;
    for (const generation of mayBeLeft ? await versions() : [])
      await cloud.deleteObject(bucket, name, { generation });
  };
  const url = `gs://${bucket}/${name}`;
  await failureOf(
    erase(),
    `The probe could not delete ${url}`,
    storageCommand(['rm', '--all-versions', url], report.bucket),
  );
  if (report.findings.length === before)
    report.prove(
      `${prober?.account ?? 'you'} wrote, overwrote, listed, read and deleted a probe${inFolder}`,
    );
}
