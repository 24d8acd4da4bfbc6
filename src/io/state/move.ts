// Which state a config's plan is about: the one that it names, or one that must be moved there.
import { isDeepStrictEqual } from 'node:util';
import { type Backend, describeBackend, localBackend } from '../../model/backend.js';
import { OperationError } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import { bucketsOn } from '../app-buckets.js';
import { CloudError } from '../cloud/calls.js';
import { type Config, configName } from '../config/load.js';
import { otherWith } from '../config/resolve.js';
import { bucketsTouchedBy } from '../terraform/state.js';
import { TerraformError } from '../terraform/terraform.js';
import {
  folderThatNames,
  refuseOthersBuckets,
  refuseSharedState,
  retiredBackends,
} from './neighbours.js';
import { pendingIn } from './pending.js';
import type { LoadedState, StateAccess, StateStore } from './store.js';

type Verdict = 'move' | 'stay' | 'unrelated' | 'occupied' | 'diverged';

/** Decides what to do when a config that kept its state in `old` now names `here`. */
export function judgeMove(config: Config, old: LoadedState, here: LoadedState): Verdict {
  const [from, to] = [old.state, here.state];
  const { movedFrom, movedTo } = here.pending;
  if (old.pending.movedTo && !movedFrom) return 'stay';
  // Each of two branches may have a deployment of its own.
  if (!holdsBucketsOf(config, old))
    return from.resources.length === 0 || holdsBucketsOf(config, here) ? 'stay' : 'unrelated';
  if (to.resources.length === 0) return 'move';
  if (from.resources.length === 0 || isDeepStrictEqual(from.resources, to.resources)) return 'stay';
  if (from.lineage !== to.lineage) return 'occupied';
  if (from.serial <= to.serial) return 'stay';
  // Only a copy that we know to be left behind is ever overwritten.
  return (movedFrom ?? movedTo) ? 'move' : 'diverged';
}

function holdsBucketsOf(config: Config, { state, pending }: LoadedState): boolean {
  const held = new Set([
    ...bucketsTouchedBy(state),
    ...pending.creations.map(({ bucket }) => bucket),
  ]);
  return bucketsOn(config, state).some(({ name }) => held.has(name));
}

/** Returns the state to move. Undefined if it is where the config says, or there is none yet. */
export async function findFormer(
  store: StateStore,
  here: LoadedState,
): Promise<LoadedState | undefined> {
  const { access } = store;
  const { config, workspace } = access;
  const { movedFrom, movedTo } = here.pending;
  refuseSharedState(access);
  refuseOthersBuckets(access, here.backend, here.state);
  // With no record, as after `cdktf deploy`, the default file is the last to try.
  const backend =
    movedFrom ??
    pendingIn(workspace.folder).backend ??
    (await findRetired(store)) ??
    localBackend(`${config.name}.tfstate`);
  const [from, to] = [backend, here.backend].map(describeBackend);
  const old = workspace.isSameBackend(backend, here.backend)
    ? undefined
    : await loadFormer(store, backend);
  const verdict = old && judgeMove(config, old, here);
  if (old && verdict === 'move') {
    refuseOthersBuckets(access, backend, old.state);
    return old;
  }
  if (old && verdict === 'unrelated')
    throw new OperationError(
      `This folder last deployed ${someOf(bucketsTouchedBy(old.state), 3)} on the state in ${from}. The config now has another "state" and none of those buckets, so deploy won't move the state. No plan was applied.`,
      `To start afresh and leave that deployment as it is, ${howToForget(access, backend)}; or give this config a file name of its own. To move the state, change "state" alone first.`,
    );
  if (verdict === 'occupied' || verdict === 'diverged')
    throw new OperationError(
      `The config now keeps its state in ${to}, which holds another ${verdict === 'diverged' ? 'version of the state' : 'deployment'} than ${from} does. No plan was applied.`,
      `Set "state" to an unused location, or put the old value back. If ${from} is obsolete, ${howToForget(access, backend)}.`,
    );
  if (movedTo === undefined) return undefined;
  const current = describeBackend(movedTo);
  throw new OperationError(
    `The state has moved from ${to} to ${current}, and ${config.file} still names the old location. No plan was applied.`,
    `Update this checkout, or set "state" to ${current}. To move it back, deploy once from there first. To start afresh in ${to}, delete what is left there, the .intent file too.`,
  );
}

/** Of the backends that the config has left behind, returns the one that holds its buckets. */
async function findRetired(store: StateStore): Promise<Backend | undefined> {
  const { config, tell } = store.access;
  for (const backend of retiredBackends(store.access)) {
    const old = await loadFormer(store, backend);
    if (old.pending.movedTo) continue;
    if (holdsBucketsOf(config, old)) return backend;
    const unlisted = bucketsTouchedBy(old.state).filter((name) => !otherWith(config, name));
    if (unlisted.length > 0)
      tell(
        `note: The state in ${describeBackend(backend)} holds ${someOf(unlisted, 3)}, which ${config.file} no longer has. That deployment stays as it is.`,
      );
  }
  return undefined;
}

async function loadFormer(store: StateStore, backend: Backend): Promise<LoadedState> {
  try {
    return await store.at(backend).load();
  } catch (error) {
    if (!(error instanceof TerraformError || error instanceof CloudError)) throw error;
    throw new OperationError(
      `The state was last in ${describeBackend(backend)}, and can't be read there to move it. ${error.message}`,
      `Restore your access to it. If it has already been moved, ${howToForget(store.access, backend)}.`,
    );
  }
}

function howToForget(access: StateAccess, backend: Backend): string {
  const { config, workspace } = access;
  const isDefault = [config.name, configName(config.file)].some((name) =>
    workspace.isSameBackend(backend, localBackend(`${name}.tfstate`)),
  );
  return isDefault
    ? `rename ${describeBackend(backend)}`
    : `delete ${folderThatNames(access, backend) ?? workspace.folder}`;
}
