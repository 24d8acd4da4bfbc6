// The pending-changes file, NAME.intent. A deploy writes it first, and removes it once all is done.
// Users store it, so every later release must read what this one writes.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { distinct, type Grant, type Policy, type Scope } from '../../model/access/grants.js';
import type { Backend } from '../../model/backend.js';
import { OperationError } from '../../model/problem.js';
import type { ProtectedBuckets } from '../terraform/layout.js';

/** The copy in a work folder, which alone can say where that checkout last found the state. */
export const CHECKOUT_FILE = 'intent.json';
export const FIRST_RELEASE_FILES = {
  creations: 'creating.json',
  grants: 'handover.json',
  backend: 'backend.json',
};

/** Something that Terraform can't create twice. If it is in no bucket, its `bucket` is empty. */
export interface Creation extends Scope {
  readonly address: string;
  readonly type: string;
  readonly importId: string;
  readonly notedAt: number;
  /** The description tells a service account of ours from someone else's. */
  readonly account?: { readonly email: string; readonly description: string };
}

/** What a deploy may have done in the cloud without it reaching the state. */
export interface Pending {
  readonly creations: readonly Creation[];
  readonly grants: Policy;
  /** A local state as the deploy found it. Terraform empties that file before each write. */
  readonly stateText?: string;
  /** Format 2 listed an app's kept buckets here. The next deploy puts them in the state. */
  readonly kept?: ProtectedBuckets['kept'];
  /** Where the state is being copied from. */
  readonly movedFrom?: Backend;
  /** Where the state has gone. This stays, to turn away a checkout that lags behind. */
  readonly movedTo?: Backend;
}

export interface PendingFile extends Pending {
  /** The config's file name, and where it kept its state. */
  readonly config?: string;
  readonly backend?: Backend;
}

export const NOTHING_PENDING: Pending = { creations: [], grants: [] };

/** Of two creations at one address, the later one stays. */
export function together(...all: readonly Pending[]): Pending {
  const creations = all.flatMap((one) => one.creations);
  return {
    creations: [...new Map(creations.map((one) => [one.address, one])).values()],
    grants: distinct(all.flatMap(({ grants }) => grants)),
  };
}

export function pendingIn(workFolder: string): PendingFile {
  const read = <T>(name: string): T | undefined => readPendingFile<T>(join(workFolder, name));
  const { backend, creations, grants } = FIRST_RELEASE_FILES;
  return (
    read<PendingFile>(CHECKOUT_FILE) ?? {
      ...read<object>(backend),
      creations: read<Creation[]>(creations) ?? [],
      grants: (read<Grant[]>(grants) ?? []).map((grant) => ({ ...grant, key: grant.member })),
    }
  );
}

export function readPendingFile<T = PendingFile>(file: string): T | undefined {
  try {
    return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as T) : undefined;
  } catch {
    throw new OperationError(
      `${file} can't be read as JSON, so nothing was changed.`,
      'Delete it, deploy, and then check the access with "tpu-bucket verify".',
    );
  }
}

/** How far this machine's clock may be ahead of Google's. */
const CLOCK_SLACK_MS = 15 * 60_000;
/** Google creates a bucket in about 2 s, so this is time enough for 5,000. */
const LONGEST_APPLY_MS = 3 * 3_600_000;

/** Our creation may have failed because the name was someone else's, or they may have taken it since. */
export function isFromThatDeploy({ notedAt }: Creation, timeCreated: unknown): boolean {
  const delay = Date.parse(String(timeCreated)) - notedAt;
  return delay > -CLOCK_SLACK_MS && delay < LONGEST_APPLY_MS;
}
