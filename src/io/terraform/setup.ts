// What `terraform init` has set up in a folder, and whether that still stands.
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../model/address.js';
import { isRecord, sortedBy } from '../../model/collections.js';
import { textOrEmpty, writeAtomically } from '../files.js';
import { backendOf, JSON_FILE, type TerraformJson } from './layout.js';

export const LOCK_FILE = '.terraform.lock.hcl';
const DATA_FOLDER = '.terraform';
const NOTE_FILE = 'tpu-bucket-setup';

/** As Terraform writes them. A list that someone has laid out anew is left alone. */
const CHECKSUMS = /^ *hashes = \[(\s*"[^"]*",)+\s*\]\r?\n/gm;

export class Setup {
  private readonly note: string;
  private readonly lock: string;

  constructor(
    private readonly binary: string,
    private readonly folder: string,
  ) {
    this.note = join(folder, DATA_FOLDER, NOTE_FILE);
    this.lock = join(folder, LOCK_FILE);
  }

  /** Whether `init` has passed with this backend, these modules, this lock and these very provider files. */
  isCurrent(): boolean {
    return textOrEmpty(this.note) === this.fingerprint();
  }

  async renew(init: () => Promise<unknown>): Promise<void> {
    rmSync(this.note, { force: true });
    await init();
    if (existsSync(join(this.folder, DATA_FOLDER))) writeFileSync(this.note, this.fingerprint());
  }

  /**
   * Runs a command on a current setup. Given checksums, each command would hash the provider's
   * 180 MB again, twice, although `init` has checked it and no file of it has changed since.
   */
  async withoutRehashing<T>(command: () => Promise<T>): Promise<T> {
    const locked = textOrEmpty(this.lock);
    const versionsOnly = locked.replace(CHECKSUMS, '');
    // HCP Terraform installs providers of its own by the lock.
    const isUploaded = backendOf(this.json())?.type === 'remote';
    if (isUploaded || versionsOnly === locked) return command();
    writeAtomically(this.lock, versionsOnly);
    return command().finally(() => writeAtomically(this.lock, locked));
  }

  private json(): TerraformJson {
    return JSON.parse(textOrEmpty(join(this.folder, JSON_FILE))) as TerraformJson;
  }

  private fingerprint(): string {
    const { terraform, module } = this.json();
    const providers = stampOf(join(this.folder, DATA_FOLDER, 'providers'));
    const lock = textOrEmpty(this.lock);
    const parts = [this.binary, this.folder, terraform, module, lock, providers];
    return digest(
      JSON.stringify(parts, (_, part: unknown) =>
        isRecord(part) ? Object.fromEntries(sortedBy(Object.entries(part), ([key]) => key)) : part,
      ),
    );
  }
}

/** Any write to a file moves its ctime, which no program can set back. Links into a cache are followed. */
function stampOf(path: string): unknown {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory()
    ? readdirSync(path).map((name) => [name, stampOf(join(path, name))])
    : stats && [stats.ino, stats.size, stats.ctimeMs];
}
