// The other work folders beside a config's own: other configs', its other environments', and its own past.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { configName } from '../config/load.js';
import { ENV_MARK, otherWith } from '../config/resolve.js';
import { bucketsTouchedBy, type State } from '../terraform/state.js';
import { type Backend, describeBackend, localBackend } from '../../model/backend.js';
import { OperationError } from '../../model/problem.js';
import { pendingIn } from './pending.js';
import type { StateAccess } from './store.js';

interface Neighbour {
  readonly folder: string;
  readonly backend: Backend;
  /** Who keeps their state there. Nobody does, if this config left it when its environments changed. */
  readonly keeper?: string;
}

function neighbours({ config, workspace }: StateAccess): Neighbour[] {
  const [parent, stem] = [dirname(workspace.folder), configName(config.file)];
  return readdirSync(parent).flatMap((name): Neighbour[] => {
    const folder = join(parent, name);
    const { backend, config: file = '' } = name === config.name ? {} : pendingIn(folder);
    if (backend === undefined || !existsSync(join(workspace.configFolder, file))) return [];
    const isKin = name === stem || name.startsWith(`${stem}${ENV_MARK}`);
    if (file !== basename(config.file) || !isKin) return [{ folder, backend, keeper: file }];
    const env = config.others?.find((other) => other.name === name)?.env;
    return [{ folder, backend, keeper: env && `The environment ${env}` }];
  });
}

export function refuseSharedState(access: StateAccess): void {
  const { config, workspace } = access;
  const { backend } = config.deployment;
  const other = neighbours(access).find(
    (one) => one.keeper !== undefined && workspace.isSameBackend(one.backend, backend),
  );
  if (other === undefined) return;
  throw new OperationError(
    `${other.keeper} already keeps its state in ${describeBackend(backend)}. Sharing it, each would delete the other's buckets.`,
    `Give ${config.env ?? config.file} a "state" of its own.`,
  );
}

/** Any plan on such a state would delete that bucket, or revoke its grants. */
export function refuseOthersBuckets({ config }: StateAccess, backend: Backend, state: State): void {
  for (const bucket of bucketsTouchedBy(state)) {
    const env = otherWith(config, bucket);
    if (env === undefined) continue;
    throw new OperationError(
      `The state in ${describeBackend(backend)} holds gs://${bucket}, which belongs to the environment ${env}, not to ${config.env}. No plan was applied.`,
      `If that state is ${env}'s, name it under ${env}, and give ${config.env} another. If it holds buckets of both, go back to the config that deployed it, and first remove the buckets of one from the state, with "manage: grants".`,
    );
  }
}

/**
 * Where this config kept a state before it gained, lost or renamed an environment. A backend that
 * is now in use is left out: it is not even read on another's behalf.
 */
export function retiredBackends(access: StateAccess): Backend[] {
  const { config, workspace } = access;
  const around = neighbours(access);
  const inUse = [
    ...[config, ...(config.others ?? [])].map(({ deployment }) => deployment.backend),
    ...around.filter(({ keeper }) => keeper !== undefined).map(({ backend }) => backend),
  ];
  const recorded = around
    .filter(({ keeper }) => keeper === undefined)
    .map(({ backend }) => backend);
  // `cdktf deploy` leaves no record.
  const unrecorded =
    config.env === undefined ? [] : [localBackend(`${configName(config.file)}.tfstate`)];
  return [...recorded, ...unrecorded].filter(
    (left, i, all) =>
      (left.type !== 'local' || existsSync(workspace.fileOf(left))) &&
      ![...inUse, ...all.slice(0, i)].some((other) => workspace.isSameBackend(left, other)),
  );
}

/** The work folder that a retired backend is known from. */
export function folderThatNames(access: StateAccess, left: Backend): string | undefined {
  return neighbours(access).find(
    ({ keeper, backend }) => keeper === undefined && access.workspace.isSameBackend(backend, left),
  )?.folder;
}
