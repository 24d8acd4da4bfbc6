import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PARALLELISM } from '../../model/address.js';
import {
  type Backend,
  describeBackend,
  localBackend,
  stateBucketOf,
  stateObjectOf,
} from '../../model/backend.js';
import { OperationError } from '../../model/problem.js';
import type { CloudStorage } from '../cloud/storage.js';
import type { Config } from '../config/load.js';
import { textOrEmpty, writeJson } from '../files.js';
import {
  backendArguments,
  backendFrom,
  JSON_FILE,
  type TerraformJson,
  withBackend,
} from '../terraform/layout.js';
import { parseState, type State } from '../terraform/state.js';
import { Terraform } from '../terraform/terraform.js';
import { cloudLockFile, localLockFile, Lock } from './lock.js';
import {
  CHECKOUT_FILE,
  FIRST_RELEASE_FILES,
  NOTHING_PENDING,
  type Pending,
  type PendingFile,
  pendingIn,
  readPendingFile,
  together,
} from './pending.js';
import type { Workspace } from './workspace.js';

/** What it takes to reach a config's state. */
export interface StateAccess {
  readonly config: Config;
  readonly workspace: Workspace;
  readonly binary: string;
  readonly cloud: CloudStorage;
  /** With `--no-lock`, which writes nothing but the work folder. */
  readonly isReadOnly?: boolean;
  /** The caller holds the state's lock. */
  readonly isLocked?: boolean;
  tell(text: string): void;
}

/** What one backend holds. */
export interface LoadedState {
  readonly backend: Backend;
  readonly state: State;
  readonly pending: Pending;
  /** A kill cut the state's file short, and `state` is the copy in the pending-changes file. */
  readonly isRestored: boolean;
}

/**
 * One state, with its lock and its pending-changes file. Those lie beside a local or gs:// state,
 * where every checkout finds them. With any other backend they are in the work folder.
 */
export class StateStore {
  private readonly file?: string;
  private readonly bucket?: string;
  private readonly object: string;

  constructor(
    readonly access: StateAccess,
    private readonly stack: TerraformJson,
    readonly backend = access.config.deployment.backend,
  ) {
    this.file = backend.type === 'local' ? access.workspace.fileOf(backend) : undefined;
    this.bucket = stateBucketOf(backend);
    this.object = stateObjectOf(backend);
  }

  at(backend: Backend): StateStore {
    return new StateStore(this.access, this.stack, backend);
  }

  /** Returns a store in the work folder that holds this state, to plan on without storing it. */
  temporary({ text }: State): StateStore {
    const { configFolder, stackFolder } = this.access.workspace;
    const file = join(stackFolder, 'scratch.tfstate');
    writeFileSync(file, text);
    return this.at(localBackend(relative(configFolder, file)));
  }

  /** Writes the stack to the work folder, and returns Terraform on it and on this state. */
  terraform(stack = this.stack): Terraform {
    const { config, workspace, binary, tell, isReadOnly, isLocked } = this.access;
    const { backend: configured, impersonate, buckets } = config.deployment;
    const folder = workspace.stackFolder;
    const backend = backendFrom(folder, workspace.configFolder, this.backend);
    const block = { ...backend, settings: backendArguments(backend, impersonate) };
    writeJson(
      join(folder, JSON_FILE),
      this.backend === configured ? stack : withBackend(stack, block),
    );
    // Folder policies mostly wait, so many can be written at once. Buckets can't: Google creates one
    // in about 2 s, and the last in a long queue would time out.
    const parallelism = buckets.length > 20 ? 20 : PARALLELISM;
    const takesLock = !isReadOnly && !(isLocked && this.bucket !== undefined);
    return new Terraform({ binary, folder, backend, parallelism, takesLock, tell });
  }

  /**
   * Runs `work` while no other deploy can change this state or what it describes. On a gs:// state
   * this is Terraform's own lock, so it keeps plain Terraform out too.
   */
  async locked<T>(work: (store: StateStore, lock: Lock) => Promise<T>): Promise<T> {
    const { access, backend, file, bucket, object } = this;
    const store = new StateStore({ ...access, isLocked: true }, this.stack, backend);
    const lockFile =
      bucket === undefined
        ? file && localLockFile(`${file}.lock`)
        : cloudLockFile(access.cloud, bucket, object.replace(/tfstate$/, 'tflock'));
    if (!lockFile) return work(store, access.workspace.lock);
    // Terraform creates a missing state when it first reads it, and needs its lock for that.
    if (await this.isMissing()) await this.terraform().pullState();
    const lock = new Lock(lockFile, `the state in ${describeBackend(backend)}`);
    return lock.during(() => work(store, lock));
  }

  async readState(): Promise<State> {
    if (this.file !== undefined) return parseState(textOrEmpty(this.file), this.file);
    return (await this.isMissing()) ? parseState('', '') : this.terraform().pullState();
  }

  async load(): Promise<LoadedState> {
    const { backend } = this;
    const pending = await this.readPending();
    const { stateText } = pending;
    const stored = await this.readState().catch((error: unknown) => {
      if (stateText === undefined) throw error;
    });
    if (stored && (stored.lineage !== undefined || !stateText))
      return { backend, pending, state: stored, isRestored: false };
    const state = parseState(stateText ?? '', 'The pending-changes file');
    return { backend, pending, state, isRestored: true };
  }

  /** Returns whether no deploy has touched the state since it was loaded. */
  async isAsLoaded(loaded: LoadedState): Promise<boolean> {
    const essence = ({ state: { resources, guards }, pending }: LoadedState): unknown => [
      resources,
      guards,
      pending,
    ];
    return isDeepStrictEqual(essence(await this.load()), essence(loaded));
  }

  /** Stores a state that was moved or repaired, checks the copy, and returns the copy. */
  async replaceState(state: State, { isRestored }: LoadedState): Promise<State> {
    if (isRestored && this.file !== undefined) rmSync(this.file, { force: true });
    if (state.lineage !== undefined) await this.terraform().pushState(state);
    const stored = await this.readState();
    if (isDeepStrictEqual(stored.resources, state.resources)) return stored;
    throw new OperationError(
      `The state in ${describeBackend(this.backend)} is not what was just written there.`,
      'Run the same command again.',
    );
  }

  /** Marks this backend as left before `copy` runs, and sets a local file aside afterwards. */
  async leaveFor<T>(
    movedTo: Backend,
    { pending }: LoadedState,
    copy: () => Promise<T>,
  ): Promise<T> {
    // Until the copy is made, the pending-changes file may hold the only whole state.
    await this.writeShared({ ...NOTHING_PENDING, stateText: pending.stateText, movedTo });
    const result = await copy();
    if (pending.stateText !== undefined) await this.writeShared({ ...NOTHING_PENDING, movedTo });
    if (this.file !== undefined && existsSync(this.file))
      renameSync(this.file, `${this.file}.moved`);
    return result;
  }

  /** With nothing pending, this removes the pending-changes file. */
  async savePending(pending: Pending): Promise<void> {
    const { config, workspace } = this.access;
    const origin = { config: basename(config.file), backend: this.backend };
    const isEmpty = Object.values(pending)
      .flat()
      .every((part) => part === undefined);
    const isShared = (this.file ?? this.bucket) !== undefined;
    await this.writeShared(isEmpty ? undefined : { ...origin, ...pending });
    writeJson(workspace.path(CHECKOUT_FILE), {
      ...origin,
      ...(isShared ? NOTHING_PENDING : pending),
    });
    for (const name of Object.values(FIRST_RELEASE_FILES)) workspace.remove(name);
  }

  private async readPending(): Promise<Pending> {
    const {
      file,
      bucket,
      backend,
      access: { workspace, cloud },
    } = this;
    const own = pendingIn(workspace.folder);
    const local = workspace.isSameBackend(own.backend ?? backend, backend) ? own : NOTHING_PENDING;
    const found =
      bucket === undefined
        ? file && readPendingFile(`${file}.intent`)
        : await cloud.readObject(bucket, `${this.object}.intent`);
    const shared = (found || NOTHING_PENDING) as Pending;
    return { ...local, ...shared, ...together(local, shared) };
  }

  private async writeShared(content: PendingFile | undefined): Promise<void> {
    const {
      file,
      bucket,
      access: { cloud },
    } = this;
    if (file !== undefined)
      return content
        ? writeJson(`${file}.intent`, content)
        : rmSync(`${file}.intent`, { force: true });
    const name = `${this.object}.intent`;
    if (bucket !== undefined)
      await (content
        ? cloud.writeObject(bucket, name, content)
        : cloud.deleteObject(bucket, name, {}));
  }

  private async isMissing(): Promise<boolean> {
    return (
      this.bucket !== undefined && !(await this.access.cloud.getObject(this.bucket, this.object))
    );
  }
}
