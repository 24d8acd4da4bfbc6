// Every grant that reaches a bucket now: its own, its managed folders' and its project's.
import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import { ProjectApi } from '../../io/cloud/project.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { Condition } from '../../model/access/deadline.js';
import {
  type Binding,
  type Grant,
  inBoth,
  isProjectDefault,
  policyOf,
  scopeUrl,
} from '../../model/access/grants.js';
import { memberIn } from '../../model/access/principal.js';
import { isForeignRole } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { liveSettings } from '../../model/bucket/settings.js';
import { unique } from '../../model/collections.js';
import { someOf } from '../../model/words.js';
import { linesOf } from '../command.js';

export interface LiveGrant extends Grant {
  readonly source: 'config' | 'project-default' | 'elsewhere';
  /** The policy that holds it: a gs:// URL, or projects/ID. */
  readonly on: string;
  /** For one of the project's Owners, Editors or Viewers, the member that stands for them in the policy. */
  readonly through?: string;
}

export interface LiveAccess {
  /** As it is now. With `manage: 'grants'`, some of its policies could not be read. */
  readonly bucket: Bucket & { readonly grants: readonly LiveGrant[] };
  readonly unseen: readonly string[];
}

const BASIC_ROLE = /^roles\/(owner|editor|viewer)$/;

export function readLiveAccess(
  cloud: CloudStorage,
  buckets: readonly Bucket[],
): Promise<LiveAccess[]> {
  const api = new ProjectApi(cloud.signedIn);
  const policies = new Map<string, Promise<readonly Binding[] | CloudError>>();
  const policyOfProject = (project: string): Promise<readonly Binding[] | CloudError> => {
    const policy = policies.get(project) ?? attempt(api.bindings(project));
    policies.set(project, policy);
    return policy;
  };
  return flatMapConcurrently(buckets, async (bucket) => [
    await readBucket(cloud, bucket, policyOfProject),
  ]);
}

async function readBucket(
  cloud: CloudStorage,
  configured: Bucket,
  policyOfProject: (project: string) => Promise<readonly Binding[] | CloudError>,
): Promise<LiveAccess> {
  const { name } = configured;
  const described = await attempt(cloud.getBucket(name));
  if (described === undefined)
    return {
      bucket: { ...configured, manage: 'create', grants: [] },
      unseen: [`gs://${name} does not exist.`],
    };
  const live = described instanceof CloudError ? undefined : described;
  const listed = await attempt(cloud.folders(name));
  const folders = listed instanceof CloudError ? configured.folders : listed.toReversed();
  const unread: string[] =
    listed instanceof CloudError ? [`the managed folders of gs://${name}`] : [];
  const stored = await flatMapConcurrently([undefined, ...folders], async (folder) => {
    const policy = await attempt(cloud.getPolicy({ bucket: name, folder }));
    if (!(policy instanceof CloudError)) return policy ?? [];
    unread.push(scopeUrl({ bucket: name, folder }));
    return [];
  });

  // A bucket that we only grant on may be in any project, so Google's word comes first.
  const number = live?.projectNumber?.toString();
  const isOwn = configured.manage !== 'grants';
  const project = {
    ...configured.project,
    number: configured.project.number ?? (isOwn ? number : undefined),
  };
  const home = number ?? (isOwn ? project.id : undefined);
  const label = `projects/${isOwn ? (project.id ?? home) : home}`;
  const answer = home === undefined ? undefined : await policyOfProject(home);
  const inProject = Array.isArray(answer) ? policyOf({ bucket: name }, answer) : undefined;

  const wanted = configured.grants.map((grant) => ({
    ...grant,
    member: memberIn({ ...project, number: project.number ?? number }, grant.member),
  }));
  const fromConfig = new Set(inBoth(stored, wanted));
  const own = stored.flatMap((grant): LiveGrant[] => {
    const isDefault = isProjectDefault(grant, isOwn ? { ...project, number } : undefined);
    const source = fromConfig.has(grant) ? 'config' : isDefault ? 'project-default' : 'elsewhere';
    const found = { ...grant, source, on: scopeUrl(grant) } as const;
    if (!isDefault || inProject === undefined) return [found];
    const role = `roles/${/^project(\w+)/.exec(grant.member)?.[1]?.toLowerCase()}`;
    const holders = inProject.filter((one) => one.role === role);
    return holders.map(({ member, key }) => ({ ...found, member, key, through: grant.member }));
  });
  const others = (inProject ?? []).filter(({ role }) => !BASIC_ROLE.test(role));
  const inherited = others
    .filter(({ role }) => !isForeignRole(role))
    .map((grant): LiveGrant => ({ ...grant, source: 'elsewhere', on: label }));
  const foreign = unique(others.map(({ role }) => role).filter(isForeignRole));
  const grants = [...own, ...inherited].map((grant) => ({
    ...grant,
    condition: withDeadline(grant.condition),
  }));
  const storage = { ...configured.storage, ...(live && liveSettings(live)) };
  const unseen = linesOf(
    unread.length > 0 && `The grants on ${someOf(unread.sort())}, which you may not read.`,
    !inProject &&
      `The roles on ${home === undefined ? `the project of gs://${name}` : label}, and who its Owners, Editors and Viewers are.${answer instanceof CloudError ? ` ${answer.reason}` : ''}`,
    foreign.length > 0 &&
      `What these roles on ${label} allow, since some roles of other services include storage permissions: ${someOf(foreign, 10)}.`,
    storage.uniformBucketLevelAccess === false &&
      `The ACLs of the objects in gs://${name}, which has uniform access off.`,
  );
  return {
    bucket: {
      ...configured,
      project,
      storage,
      folders,
      grants,
      manage: unread.length > 0 ? 'grants' : 'create',
    },
    unseen,
  };
}

/** A condition of our own form is a deadline, whoever wrote it. */
function withDeadline(condition: Condition | undefined): Condition | undefined {
  const instant = /^request\.time < timestamp\("([^"]+)"\)$/.exec(condition?.expression ?? '')?.[1];
  const day = /^until-(.+)/.exec(condition?.title ?? '')?.[1] ?? instant;
  return condition && instant ? { ...condition, instant, day } : condition;
}
