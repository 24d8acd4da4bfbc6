import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Backend } from '../../model/backend.js';
import type { Config } from '../config/load.js';
import { makeFolder, textOrEmpty, writeAtomically } from '../files.js';
import { isSameState } from '../terraform/layout.js';
import { LOCK_FILE } from '../terraform/setup.js';
import { localLockFile, Lock } from './lock.js';

/** The first release wrote these, and Terraform would still read them. */
const OLD_FILES = ['from-state.tf.json', 'relay_override.tf.json'];
/** Without this file, the work folder's provider lock file is the first release's, and the only one. */
const SHARED_MARK = 'lock-is-shared';

/** One config's folder for Terraform's files. The state is never in it. */
export class Workspace {
  readonly folder: string;
  readonly configFolder: string;
  /** Where Terraform runs. An app's is as deep as cdktf's own, so that its relative paths hold. */
  readonly stackFolder: string;
  /** A second command in the folder would overwrite Terraform's files. */
  readonly lock: Lock;
  /** The provider lock file that users commit. A root module beside it may have Terraform's own name. */
  private readonly sharedVersions: string;
  private readonly versions: string;

  constructor({ file, name, app }: Config) {
    this.configFolder = dirname(file);
    this.folder = join(this.configFolder, '.tpu-bucket', name);
    this.stackFolder = app ? this.path('app') : this.folder;
    this.lock = new Lock(localLockFile(this.path('lock.json')), 'this config');
    this.sharedVersions = join(this.configFolder, `${name}${LOCK_FILE}`);
    this.versions = join(this.stackFolder, LOCK_FILE);
  }

  /** Readies the folder for Terraform, with the provider versions that the user has committed. */
  prepare(): void {
    makeFolder(this.stackFolder);
    // Plans hold addresses, so they stay out of git wherever the config is.
    writeFileSync(join(dirname(this.folder), '.gitignore'), '*\n');
    for (const name of OLD_FILES) this.remove(name);
    if (existsSync(this.sharedVersions)) copyFileSync(this.sharedVersions, this.versions);
    else if (existsSync(this.path(SHARED_MARK))) rmSync(this.versions, { force: true });
  }

  /** Copies the provider lock file to beside the config, and says so if that changes it. */
  shareVersions(tell: (text: string) => void): void {
    const [before, text] = [textOrEmpty(this.sharedVersions), textOrEmpty(this.versions)];
    if (text === '') return;
    writeFileSync(this.path(SHARED_MARK), '');
    if (text === before) return;
    writeAtomically(this.sharedVersions, text);
    tell(
      `note: ${before === '' ? 'Wrote' : 'Changed'} ${this.sharedVersions}, which pins the version of Terraform's Google plugin. If you use git, commit it.`,
    );
  }

  /** Returns the path of a local state. */
  fileOf({ settings }: Backend): string {
    return resolve(this.configFolder, String(settings.path));
  }

  isSameBackend(a: Backend, b: Backend): boolean {
    return isSameState(this.configFolder, a, b);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  remove(name: string): void {
    rmSync(this.path(name), { recursive: true, force: true });
  }
}
