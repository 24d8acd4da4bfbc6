import { unless } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { type Addition, type ConfigFile, withAddition } from '../../io/config/edit/config-file.js';
import { blockYaml, indented } from '../../io/config/edit/render.js';
import type { Config } from '../../io/config/load.js';
import { otherWith } from '../../io/config/resolve.js';
import { DEFAULT_TIMEZONE } from '../../model/access/deadline.js';
import { isProjectDefault, type Policy, without } from '../../model/access/grants.js';
import { memberIn, type Project } from '../../model/access/principal.js';
import type { AccessContext } from '../../model/access/resolve-access.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { entryDefaults } from '../../model/bucket/entries.js';
import type { LiveBucket } from '../../model/bucket/settings.js';
import { inEnvironment } from '../../model/environment.js';
import { OperationError } from '../../model/problem.js';
import { commandFor } from '../config-text.js';
import { describeBucket, describeCaches } from './entry.js';
import { describeGrants } from './grants.js';
import { checkProject, readBucket, readFolderGrants } from './live.js';

/** What is asked for one bucket. */
export interface Request {
  readonly name: string;
  readonly projectId: string;
  readonly withGrants: boolean;
  readonly saved?: ConfigFile;
}

/** A live bucket, and what the config needs in order to describe it. */
export interface Adoption {
  readonly live: LiveBucket;
  readonly context: AccessContext;
  /** Whether the bucket is known to be in `context.project`. */
  readonly isConfirmed: boolean;
  /** Whether the config has it already, so that only grants are added. */
  readonly isListed: boolean;
  /** Without the project's defaults. Each is undefined if it can't be read. */
  readonly policy?: Policy;
  readonly folderGrants?: Policy;
  readonly cacheZones: readonly string[];
  readonly additions: readonly Addition[];
}

export function listedIn(config: Config | undefined, name: string): Bucket | undefined {
  return config?.deployment.buckets.find((bucket) => bucket.name === name);
}

/** The live grants that the config doesn't give. */
export function outside(policy: Policy, bucket: Bucket | undefined, project: Project): Policy {
  const given = (bucket?.grants ?? []).map((grant) =>
    grant.lookedUp ? { ...grant, member: memberIn(project, grant.member) } : grant,
  );
  return without(policy, given);
}

/** Only reads. */
export async function prepareAdoption(cloud: CloudStorage, request: Request): Promise<Adoption> {
  const { name, projectId: id, withGrants, saved } = request;
  const listed = listedIn(saved?.config, name);
  const { env, input } = saved?.config ?? {};
  const inherited = listed ?? (input && entryDefaults(input));
  const known = inherited?.project;
  const isOwnProject = known === undefined || id === known.id;

  const live = await readBucket(cloud, name, id);
  const number = String(live.projectNumber);
  const isConfirmed = await checkProject(cloud, name, number, (isOwnProject && known) || { id });
  const project = { id, number };
  const timezone = inherited?.timezone ?? DEFAULT_TIMEZONE;
  const context = { name, project, timezone };
  const policy = (await unless(403, cloud.getPolicy({ bucket: name })))?.filter(
    (grant) => !isProjectDefault(grant, project),
  );
  if (withGrants && policy === undefined)
    throw new OperationError(
      `You may not read the grants of gs://${name}, so nothing was written.`,
      'Get roles/storage.admin on it.',
    );
  const listings = withGrants
    ? describeGrants(outside(policy ?? [], listed, project), context)
    : [];
  const folderGrants = await readFolderGrants(cloud, name);
  const caches = (await unless(403, cloud.caches(name)))?.filter(
    ({ state }) => state !== 'disabled',
  );
  const found = {
    live,
    cacheZones: caches?.map(({ zone }) => zone) ?? [],
    context,
    isConfirmed,
    policy,
    folderGrants,
    isListed: listed !== undefined,
  };
  if (listed?.manage === 'import')
    return {
      ...found,
      additions: listings.map(([path, who]) => [
        [...listed.path, ...path],
        inEnvironment(who, env),
      ]),
    };

  const settings = describeBucket(
    live,
    {
      env,
      ...(!isOwnProject && { project: id, projectNumber: number }),
    },
    describeCaches(caches ?? []),
  );
  if (saved && listed) {
    throw new OperationError(
      `gs://${name} is already in the config with "manage: grants", at ${placeOf(saved.config, listed)}.`,
      `To take it over as it is, keep that entry's grants and give it these keys:\n${indented(blockYaml(settings), 4)}`,
    );
  }
  return { ...found, additions: [[['buckets'], listings.reduce<unknown>(withAddition, settings)]] };
}

/** A bucket that the config manages can only have grants added, and only if the entry is its alone. */
export function requireUnmanaged(config: Config, name: string, withGrants: boolean): void {
  const owner = otherWith(config, name);
  if (owner !== undefined) {
    throw new OperationError(
      `gs://${name} is already in the config, in the environment ${owner}.`,
      "Two environments can't share a bucket. Check its name, and --env.",
    );
  }
  const listed = listedIn(config, name);
  if (listed === undefined || listed.manage === 'grants') return;
  const takesGrants = listed.manage === 'import' && listed.fleet === undefined;
  if (takesGrants && withGrants) return;
  throw new OperationError(
    `gs://${name} is already in the config, at ${placeOf(config, listed)}.`,
    `${takesGrants ? 'To import its grants too, add --grants. ' : ''}To compare it with the live bucket, run: ${commandFor(config, 'plan')}`,
  );
}

function placeOf(config: Config, { path }: Bucket): string {
  return `${config.file}:${config.locate(path).line}`;
}
