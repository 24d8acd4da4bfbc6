// Which state a config's plan is about: the one that it names, or one that must be carried there.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { asDeployed } from '../../io/app-buckets.js';
import { CloudError } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { type Config, configName } from '../../io/config/load.js';
import { otherWith } from '../../io/config/resolve.js';
import {
  backendArguments,
  backendFrom,
  JSON_FILE,
  withBackend,
} from '../../io/terraform/layout.js';
import { findBinary } from '../../io/terraform/process.js';
import { bucketsTouchedBy, parseState, type State } from '../../io/terraform/state.js';
import { Terraform, TerraformError } from '../../io/terraform/terraform.js';
import {
  type Backend,
  describeBackend,
  localBackend,
  stateBucketOf,
  stateObjectOf,
} from '../../model/backend.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { OperationError } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import type { Terminal } from '../command.js';
import { Intent, recordIn } from './intent.js';
import {
  folderThatNames,
  refuseOthersBuckets,
  refuseSharedState,
  retiredPlaces,
} from './neighbours.js';
import { type Context, type Tools, Workspace } from './workspace.js';

/** What one place holds. */
export interface Holding {
  readonly backend: Backend;
  readonly state: State;
  readonly intent: Intent;
  /** A kill cut the file short, and `state` is the record's copy. */
  readonly isRestored: boolean;
}

export async function readHolding(
  context: Tools,
  backend: Backend,
  terraform = terraformOn(context, backend),
): Promise<Holding> {
  const intent = await Intent.load(context, backend);
  const { stateText } = intent.pending;
  const bucket = stateBucketOf(backend);
  // Terraform would write an empty state there just to read it.
  if (bucket !== undefined && !(await context.cloud.getObject(bucket, stateObjectOf(backend))))
    return { backend, intent, state: parseState('', bucket), isRestored: false };
  const stored = await terraform.readState().catch((error: unknown) => {
    if (stateText === undefined) throw error;
  });
  if (stored && (stored.lineage !== undefined || !stateText))
    return { backend, intent, state: stored, isRestored: false };
  return { backend, intent, state: parseState(stateText ?? '', 'The record'), isRestored: true };
}

/** A config's buckets. An app's get the values that this state gives their tokens. */
export function bucketsOn(
  { app, deployment: { buckets } }: Config,
  state: State,
): readonly Bucket[] {
  return app ? asDeployed(buckets, state, app.json) : buckets;
}

export function deployedBuckets(
  config: Config,
  cloud: CloudStorage,
  terminal: Terminal,
): Promise<readonly Bucket[]> {
  const { backend } = config.deployment;
  const workspace = new Workspace(config);
  return workspace.hold(async () => {
    const { state } = await readHolding(
      { ...terminal, config, cloud, workspace, binary: findBinary() },
      backend,
    );
    return bucketsOn(config, state);
  });
}

/** The place to carry the state from. Undefined if it is where the config says, or there is none yet. */
export async function findFormer(context: Context, here: Holding): Promise<Holding | undefined> {
  const { config, workspace } = context;
  const { movedFrom, movedTo } = here.intent.pending;
  refuseSharedState(context);
  refuseOthersBuckets(context, here.backend, here.state);
  // With no record, as after `cdktf deploy`, the default file is the last place to look.
  const from =
    movedFrom ??
    recordIn(workspace.folder).backend ??
    (await findRetired(context)) ??
    defaultPlace(context);
  const old = workspace.isSamePlace(from, here.backend)
    ? undefined
    : await readFormer(context, from);
  if (old && (movedFrom || !old.intent.pending.movedTo) && isToMove(context, old, here)) {
    refuseOthersBuckets(context, old.backend, old.state);
    return old;
  }
  if (movedTo === undefined) return undefined;
  const [was, is] = [here.backend, movedTo].map(describeBackend);
  throw new OperationError(
    `The state has moved from ${was} to ${is}, and ${config.file} still names the old place. No plan was applied.`,
    `Update this checkout, or set "state" to ${is}. To move it back, deploy once from there first. To start afresh in ${was}, delete what is left there, the .intent file too.`,
  );
}

function holdsBucketsOf({ config }: Context, { state, intent }: Holding): boolean {
  const made = intent.pending.creations.map(({ bucket }) => bucket);
  const held = new Set([...bucketsTouchedBy(state), ...made]);
  return bucketsOn(config, state).some(({ name }) => held.has(name));
}

function isToMove(context: Context, old: Holding, here: Holding): boolean {
  const [from, to] = [old, here].map(({ backend }) => describeBackend(backend));
  const forget = howToForget(context, old.backend);
  if (!holdsBucketsOf(context, old)) {
    // Each of two branches may have a deployment of its own.
    if (old.state.resources.length === 0 || holdsBucketsOf(context, here)) return false;
    throw new OperationError(
      `This folder last deployed ${someOf(bucketsTouchedBy(old.state), 3)} on the state in ${from}. The config now has another "state" and none of those buckets, so this is no move. No plan was applied.`,
      `To start afresh and leave that deployment as it is, ${forget}; or give this config a file name of its own. To move the state, change "state" alone first.`,
    );
  }
  if (here.state.resources.length === 0) return true;
  if (isDeepStrictEqual(old.state.resources, here.state.resources)) return false;
  const isKin = old.state.lineage === here.state.lineage;
  if (old.state.resources.length === 0 || (isKin && old.state.serial <= here.state.serial))
    return false;
  // Only a copy that we know to be left behind is ever overwritten.
  const { movedFrom, movedTo } = here.intent.pending;
  if (isKin && (movedFrom ?? movedTo)) return true;
  throw new OperationError(
    `The config now keeps its state in ${to}, which holds another ${isKin ? 'version of the state' : 'deployment'} than ${from} does. No plan was applied.`,
    `Name an unused place, or put the old one back. If ${from} is obsolete, ${forget}.`,
  );
}

/** Of the places that the config has left behind, the one that holds these buckets. */
async function findRetired(context: Context): Promise<Backend | undefined> {
  const { config, tell } = context;
  for (const backend of retiredPlaces(context)) {
    const old = await readFormer(context, backend);
    if (old.intent.pending.movedTo) continue;
    if (holdsBucketsOf(context, old)) return backend;
    const unlisted = bucketsTouchedBy(old.state).filter((name) => !otherWith(config, name));
    if (unlisted.length > 0)
      tell(
        `note: The state in ${describeBackend(backend)} holds ${someOf(unlisted, 3)}, which ${config.file} no longer has. That deployment stays as it is.`,
      );
  }
  return undefined;
}

async function readFormer(context: Context, backend: Backend): Promise<Holding> {
  try {
    return await readHolding(context, backend);
  } catch (error) {
    if (!(error instanceof TerraformError || error instanceof CloudError)) throw error;
    throw new OperationError(
      `The state was last in ${describeBackend(backend)}, and can't be read there to carry it over. ${error.message}`,
      `Restore your access to it. If it has already been moved, ${howToForget(context, backend)}.`,
    );
  }
}

function defaultPlace({ config }: Context): Backend {
  return localBackend(`${config.name}.tfstate`);
}

function howToForget(context: Context, backend: Backend): string {
  const { workspace } = context;
  const isDefault = [context.config.name, configName(context.config.file)].some((name) =>
    workspace.isSamePlace(backend, localBackend(`${name}.tfstate`)),
  );
  return isDefault
    ? `rename ${describeBackend(backend)}`
    : `delete ${folderThatNames(context, backend) ?? workspace.folder}`;
}

/** Terraform on a backend alone, with no provider to install. */
function terraformOn(context: Tools, backend: Backend): Terraform {
  const { workspace, config } = context;
  const folder = workspace.path('from');
  const place = backendFrom(folder, workspace.configFolder, backend);
  const settings = backendArguments(place, config.deployment.impersonate);
  workspace.remove('from');
  workspace.write(join('from', JSON_FILE), withBackend({}, { ...place, settings }));
  return new Terraform(context.binary, folder, place, context.tell);
}
