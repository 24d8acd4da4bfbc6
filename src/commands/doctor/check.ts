import { attempt, type CloudError } from '../../io/cloud/calls.js';
import { ProjectApi } from '../../io/cloud/project.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { Config } from '../../io/config/load.js';
import { memberOfAddress } from '../../model/access/email.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { Problem } from '../../model/problem.js';

export const CLOUD_CHECKS = [
  'project',
  'billing',
  'api',
  'rights',
  'state-bucket',
  'bucket-name',
] as const;

export type CheckId = 'terraform' | 'gcloud' | 'credentials' | (typeof CLOUD_CHECKS)[number];

export interface Check extends Problem<CheckId> {
  readonly id: CheckId;
  readonly status: 'pass' | 'warn' | 'fail' | 'skipped';
  /** Google's answer leaves no way for a deploy to work. Any other failure could be our mistake. */
  readonly isDefinite?: boolean;
}

/** A deploy that is about to happen, and the clients to ask about it. */
export interface Subject {
  readonly config: Config;
  readonly cloud: CloudStorage;
  readonly api: ProjectApi;
  readonly newBuckets: readonly Bucket[];
  readonly createsStateBucket: boolean;
  readonly createsAccounts: boolean;
  /** Returns the caller as an IAM member, for the commands that we print. */
  member(): Promise<string>;
}

export function subjectOf(given: Omit<Subject, 'api' | 'member'>): Subject {
  const api = new ProjectApi(given.cloud.signedIn);
  const member = async (): Promise<string> => {
    const caller = await attempt(api.caller());
    return typeof caller === 'string' ? memberOfAddress(caller) : 'user:YOUR-ADDRESS';
  };
  return { ...given, api, member };
}

export function passed(id: CheckId, message: string): Check {
  return { id, status: 'pass', message, fix: '' };
}

export function warned(id: CheckId, message: string, fix: string): Check {
  return { id, status: 'warn', message, fix };
}

export function failed(id: CheckId, message: string, fix: string, isDefinite = false): Check {
  return { id, status: 'fail', message, fix, isDefinite };
}

export function skipped(id: CheckId, what: string, why: string | CloudError): Check {
  const reason = typeof why === 'string' ? why : why.reason;
  return { id, status: 'skipped', message: `${what} could not be checked. ${reason}`, fix: '' };
}
