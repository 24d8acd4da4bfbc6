// What `terraform init` has set up in a folder, and whether that still stands.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../model/address.js';
import { canonicalJson } from '../../model/collections.js';
import { textOrEmpty, writeAtomically } from '../files.js';
import { JSON_FILE, type TerraformJson } from './layout.js';

export const LOCK_FILE = '.terraform.lock.hcl';
const DATA_FOLDER = '.terraform';
const NOTE_FILE = 'tpu-bucket-setup';

export class Initializer {
  private readonly note: string;
  private readonly lock: string;

  constructor(
    private readonly binary: string,
    private readonly folder: string,
  ) {
    this.note = join(folder, DATA_FOLDER, NOTE_FILE);
    this.lock = join(folder, LOCK_FILE);
  }

  /** Whether `init` has passed with this backend, these modules and this lock file. */
  isCurrent(): boolean {
    return textOrEmpty(this.note) === this.fingerprint();
  }

  async renew(init: () => Promise<unknown>): Promise<void> {
    rmSync(this.note, { force: true });
    await init();
    if (existsSync(join(this.folder, DATA_FOLDER))) writeFileSync(this.note, this.fingerprint());
  }

  /** Takes these providers out of the lock file, so that `init` chooses their versions anew. */
  unlockProviders(sources: readonly string[]): void {
    const rest = textOrEmpty(this.lock).replace(
      /^provider "(.+)" \{[^]*?^\}\s*/gm,
      (block, source: string) => (sources.includes(source) ? '' : block),
    );
    writeAtomically(this.lock, rest);
  }

  private fingerprint(): string {
    const json = textOrEmpty(join(this.folder, JSON_FILE));
    const { terraform, module } = JSON.parse(json) as TerraformJson;
    const parts = [this.binary, this.folder, terraform, module, textOrEmpty(this.lock)];
    return digest(canonicalJson(parts));
  }
}
