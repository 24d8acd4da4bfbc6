import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  backendOf,
  JSON_FILE,
  type TerraformJson,
  withBackend,
} from '../../io/terraform/layout.js';
import type { ResourceChange } from '../../io/terraform/plan.js';
import { type State, untainted } from '../../io/terraform/state.js';
import { Terraform } from '../../io/terraform/terraform.js';
import { localBackend } from '../../model/backend.js';
import { outlineFor, terraformFor } from '../terraform-for.js';
import { cacheImports } from './caches.js';
import { addressesToForget } from './forget.js';
import { NOTHING, type Pending, recordIn, together } from './intent.js';
import { jsonWithLeftHomes, withLeftHomes } from './left-homes.js';
import { findOrphans } from './orphans.js';
import { withoutOccupiedPlaceholders } from './placeholders.js';
import { type Review, reviewPlan } from './plan-review.js';
import { fetchLock, shareLock } from './provider-lock.js';
import { bucketsOn, findFormer, type Holding, readHolding } from './state-location.js';
import { type Context, writeJson } from './workspace.js';

const SCRATCH_STATE = 'scratch.tfstate';
const SCRATCH = localBackend(SCRATCH_STATE);
/** The first release's, which Terraform would still read. */
const OLD_FILES = ['from-state.tf.json', 'relay_override.tf.json'];

/** A plan that Terraform has saved, with all that we know of it. */
export interface Plan extends Review, Context {
  readonly terraform: Terraform;
  readonly parallelism: number;
  /** Whether there is anything to apply, if only an output. */
  readonly isPending: boolean;
  /** It was made on a scratch copy, since the state must first be moved or mended. */
  readonly isRehearsal: boolean;
  readonly here: Holding;
  readonly former?: Holding;
  readonly pending: Pending;
}

/** Synthesizes and plans. It changes nothing in the cloud or the state. */
export async function preparePlan(context: Context): Promise<Plan> {
  const { config, workspace, isDestroy } = context;
  const place = config.deployment.backend;
  for (const name of OLD_FILES) workspace.remove(name);
  const outline = outlineFor(workspace.stackFolder, config);
  const onState = openStack(context, outline);
  fetchLock(context);

  const here = await readHolding(context, place, onState);
  const former = await findFormer(context, here);
  const state = untainted((former ?? here).state);
  const isRehearsal = state !== here.state || here.isRestored;
  // Terraform would write an empty state where there is none.
  const isScratch = isRehearsal || (context.isUnlocked && state.text === '');
  const terraform = isScratch ? openScratch(context, outline, state) : onState;
  const configured = await terraform.setUpDuring(() => terraformFor(workspace.stackFolder, config));

  const pending = together(former?.intent.pending ?? NOTHING, here.intent.pending);
  const listed = { ...config.deployment, buckets: bucketsOn(config, state) };
  const deployment = withLeftHomes(listed, state);
  const whole =
    deployment === listed
      ? configured
      : await jsonWithLeftHomes(context, configured, deployment, listed);
  const { imports, ...left } = await findOrphans(context, pending, state, whole);
  const forgotten = await addressesToForget(context, state, deployment, whole);
  const removed = forgotten.map((from) => ({ from, lifecycle: { destroy: false } }));
  const taken = pending.creations.filter(({ address }) => imports.some(({ to }) => to === address));
  const made = [...state.buckets, ...taken.map(({ bucket }) => bucket)];
  const json = isDestroy
    ? whole
    : {
        ...(await withoutOccupiedPlaceholders(context, deployment, state, pending, whole)),
        import: [
          ...(whole.import ?? []),
          ...imports,
          ...(await cacheImports(context.cloud, deployment, state, made)),
        ],
        removed: [...(whole.removed ?? []), ...removed],
      };
  writeJson(join(workspace.stackFolder, JSON_FILE), isScratch ? withBackend(json, SCRATCH) : json);

  // Folder policies mostly wait, so many can be written at once. Buckets can't: Google creates one
  // in about 2 s, and the last in a long queue would time out.
  const parallelism = deployment.buckets.length > 20 ? 20 : 64;
  const planned = await terraform.plan(context, parallelism);
  if (!context.isUnlocked) shareLock(context);
  // Terraform takes no `removed` block while it destroys.
  const toForget = new Set(forgotten);
  const changes = (planned ?? []).map((change): ResourceChange =>
    toForget.has(change.address) ? { ...change, action: 'forget' } : change,
  );
  const noted = (former ?? here).intent.pending.kept;
  const kept = noted ? { ...noted, ...state.guards.kept } : state.guards.kept;
  const lastUsed = recordIn(workspace.folder).backend;
  const review = await reviewPlan({
    ...context,
    ...left,
    deployment,
    json,
    state: { ...state, guards: { ...state.guards, kept } },
    changes,
    isForeign: config.app !== undefined,
    stateMove: former && { from: former.backend, to: place },
    isNewHere:
      place.type !== 'local' && !former && !(lastUsed && workspace.isSamePlace(lastUsed, place)),
  });
  const isPending = planned !== undefined || (isRehearsal && !former);
  return {
    ...context,
    ...review,
    terraform,
    parallelism,
    isPending,
    isRehearsal,
    here,
    former,
    pending,
  };
}

/** Terraform on this JSON, in the work folder. */
export function openStack(
  { workspace, binary, tell, config }: Context,
  json: TerraformJson,
): Terraform {
  writeJson(join(workspace.stackFolder, JSON_FILE), json);
  return new Terraform(
    binary,
    workspace.stackFolder,
    backendOf(json) ?? config.deployment.backend,
    tell,
  );
}

function openScratch(context: Context, json: TerraformJson, { text }: State): Terraform {
  writeFileSync(join(context.workspace.stackFolder, SCRATCH_STATE), text);
  return openStack(context, withBackend(json, SCRATCH));
}
