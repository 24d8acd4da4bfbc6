// `verify --as`: trying a bucket as the job's own service account.
import { attempt, CloudError } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { grantsReaching, permits } from '../../model/access/abilities.js';
import { type UsablePlace, usablePlaces } from '../../model/access/places.js';
import { memberIn, type Principal } from '../../model/access/principal.js';
import { PERMISSION } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { collect } from '../../model/collections.js';
import { storageCommand } from '../../model/gcloud.js';
import { badInput, OperationError, quote } from '../../model/problem.js';
import { linesOf } from '../command.js';
import { whoFlag } from '../config-text.js';
import { probeName, runProbe } from './probe.js';
import type { BucketFindings } from './report.js';

export interface Trial {
  /** As given to `--as`. */
  readonly who: string;
  /** The deployer's. */
  readonly cloud: CloudStorage;
  connectAs(email: string): Promise<CloudStorage>;
}

const REFUSED =
  'If the grant is new, add --wait. Otherwise look for a deny policy or a service perimeter, or paste this into "tpu-bucket diagnose".';

function accountOn(who: string, { project, location }: Bucket): Principal {
  const account = whoFlag(who, project, location, '--as');
  if (/^serviceAccount:.*@/.test(account.member)) return account;
  throw badInput(
    `${quote(who)} is not a service account, and Google lets you act as no other identity.`,
    'Give sa:ID, tpu-vm or an address. A person runs plain "verify", and a gke: identity can be tried only from its pod.',
    { file: '--as' },
  );
}

/** With nothing to try, every bucket would pass. */
export function requireAccess(who: string, buckets: readonly Bucket[]): void {
  const now = new Date();
  if (buckets.some((bucket) => usablePlaces(accountOn(who, bucket), bucket, now).length > 0))
    return;
  throw badInput(
    `The config itself gives ${quote(who)} no access, so there is nothing to try.`,
    '"tpu-bucket explain" lists who has some. For the project\'s own account, "projectNumber" may be needed to tell.',
    { file: '--as' },
  );
}

/** `number` is that of the bucket's project. With an `obstacle` to writing, Google is only asked what would be allowed. */
export async function tryAsAccount(
  trial: Trial,
  report: BucketFindings,
  number: string | undefined,
  obstacle: string | undefined,
): Promise<void> {
  const { bucket } = report;
  const who = accountOn(trial.who, bucket);
  const places = usablePlaces(who, bucket, new Date());
  if (places.length === 0)
    return report.note(`Not tried as ${trial.who}, to which the config gives no access here.`);
  // A bucket that we only grant on may be in another project.
  if (who.lookedUp && (number === undefined || bucket.manage === 'grants'))
    return report.find(
      'impersonation',
      `The address of ${who.key} is not known.`,
      'Set "projectNumber".',
    );
  const account = memberIn({ number }, who.member).slice('serviceAccount:'.length);
  let cloud: CloudStorage;
  try {
    cloud = await trial.connectAs(account);
  } catch (error) {
    const [fault] = error instanceof OperationError ? error.faults : [];
    if (fault === undefined) throw error;
    return report.find('impersonation', fault.message, fault.fix, true);
  }
  for (const place of places) {
    const { folder, canWrite } = place;
    if (canWrite && obstacle === undefined)
      await runProbe(cloud, report, { account, folder, refused: REFUSED });
    else await new Attempt(cloud, trial.cloud, report, account, place).withoutProbe(who, obstacle);
  }
}

/** One account in one place where it leaves no probe: it only reads there, or nothing may be written. */
class Attempt {
  private readonly url: string;
  private readonly name: string;

  constructor(
    private readonly cloud: CloudStorage,
    private readonly deployer: CloudStorage,
    private readonly report: BucketFindings,
    private readonly account: string,
    private readonly place: UsablePlace,
  ) {
    this.url = `gs://${place.bucket.name}/${place.folder}`;
    this.name = probeName(place.folder);
  }

  async withoutProbe(who: Principal, obstacle: string | undefined): Promise<void> {
    const { report, account, url, place } = this;
    const { bucket, folder, canWrite } = place;
    const access = {
      bucket,
      applicable: grantsReaching(who, bucket.grants),
      hasUnseenGrants: false,
      now: new Date(),
    };
    const ungiven = [PERMISSION.create, PERMISSION.delete].filter(
      (permission) => permits(access, permission, folder).allowed !== true,
    );
    const held = await attempt(this.read().then(() => this.writeRights(ungiven, obstacle)));
    const inFolder = folder && ` in ${folder}`;
    if (held instanceof CloudError) {
      const isRefusal = held.status === 403;
      const fix = isRefusal ? REFUSED : 'Run verify again once that is fixed.';
      return this.fail(
        'probe',
        `${isRefusal ? `${account} can't read ${url}` : `A call to ${url} as ${account} failed`}: ${held.reason}`,
        fix,
        isRefusal,
      );
    }
    if (held === undefined) {
      report.note(`Writing${inFolder} was not tried: ${obstacle}.`);
      return report.prove(`${account} listed and read${inFolder}`);
    }
    const extra = ungiven.filter((permission) => held.includes(permission));
    if (extra.length > 0) {
      const fix =
        'Look for a role that it holds on the project, such as Editor, or through a group. If a grant was just revoked, add --wait.';
      return this.fail(
        'reader-writes',
        `${account} should only read ${url}, but has ${extra.join(' and ')} there.`,
        fix,
        true,
      );
    }
    if (canWrite && held.length < 2)
      return this.fail(
        'probe',
        `Google says that ${account} can't write to ${url}.`,
        REFUSED,
        true,
      );
    if (obstacle !== undefined) report.note(`Nothing was written: ${obstacle}.`);
    const writing = canWrite
      ? 'Google says that it may write'
      : ungiven.length === 2
        ? "can't write"
        : "can't overwrite";
    report.prove(`${account} listed and read${inFolder}, and ${writing}`);
  }

  /** For an object that isn't there, only someone who may read is told so. */
  private async read(): Promise<void> {
    const { name: bucket } = this.place.bucket;
    await this.cloud.objects(bucket, this.name).next();
    await this.cloud.getObject(bucket, this.name);
  }

  /** The permissions that the account has. Undefined where it must not try, and Google can't be asked. */
  private async writeRights(
    ungiven: readonly string[],
    obstacle: string | undefined,
  ): Promise<string[] | undefined> {
    const { cloud, name, place } = this;
    const { name: bucket } = place.bucket;
    if (obstacle !== undefined)
      return place.folder
        ? undefined
        : cloud.heldPermissions(bucket, [PERMISSION.create, PERMISSION.delete]);
    const mayDelete = !(
      (await attempt(cloud.deleteObject(bucket, name, {}), 403)) instanceof CloudError
    );
    const mayCreate =
      ungiven.includes(PERMISSION.create) && (await this.write(mayDelete ? cloud : this.deployer));
    return linesOf(mayCreate && PERMISSION.create, mayDelete && PERMISSION.delete);
  }

  /** Whether a write got through. What it left is deleted, also where its reply was lost. */
  private async write(eraser: CloudStorage): Promise<boolean> {
    const { cloud, name, place } = this;
    const { name: bucket } = place.bucket;
    const answer = await attempt(cloud.writeObject(bucket, name, { by: 'tpu-bucket verify' }, '0'));
    if (answer instanceof CloudError && answer.status === 403) return false;
    const [written] =
      answer instanceof CloudError ? await collect(cloud.objects(bucket, name)) : [answer];
    if (written === undefined) throw answer;
    const left = await attempt(
      eraser.deleteObject(bucket, name, { generation: written.generation }),
    );
    if (left instanceof CloudError) {
      const url = `gs://${bucket}/${name}`;
      const fix = storageCommand(['rm', '--all-versions', url], place.bucket);
      this.fail('probe', `The probe could not delete ${url}: ${left.reason}`, fix);
    }
    return true;
  }

  private fail(...finding: Parameters<BucketFindings['find']>): void {
    this.report.probe = 'failed';
    this.report.find(...finding);
  }
}
