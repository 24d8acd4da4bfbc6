import { createHash } from 'node:crypto';
import {
  createReadStream,
  createWriteStream,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  utimesSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CRC32C } from '@google-cloud/storage';
import type { StoredObject } from '../../io/cloud/storage.js';
import { makeFolder, writeAtomically } from '../../io/files.js';
import { digest } from '../../model/address.js';
import { badInput, OperationError } from '../../model/problem.js';

const ASIDE = '.replaced';
const IGNORE_FILE = '.gitignore';

/**
 * Where `collect` writes. A file is there whole and checked, or not at all, and none is overwritten.
 * No link inside it is followed, since one could lead anywhere.
 */
export class OutFolder {
  /** Where this run moves what is in the way of a new file. */
  readonly asideFolder: string;
  readonly setAside: string[] = [];
  readonly linksSetAside: string[] = [];

  constructor(readonly folder: string) {
    const found = statAt(folder, statSync);
    if (statAt(folder) && !found?.isDirectory())
      throw badInput(
        found ? 'This is a file.' : 'This link leads nowhere.',
        'Name a folder for --out.',
        { file: folder },
      );
    if (this.entryAt(ASIDE)?.isDirectory() === false)
      throw badInput(
        'collect needs a folder here for earlier copies, but this is a link or a file.',
        'Remove it.',
        { file: join(folder, ASIDE) },
      );
    this.asideFolder = join(folder, ASIDE, new Date().toISOString().replaceAll(':', ''));
  }

  /** Students' work stays out of git. A folder that was in use already is its owner's to arrange. */
  create(): void {
    makeFolder(this.folder);
    const file = join(this.folder, IGNORE_FILE);
    // A full disk leaves the file empty, or leaves the folder without it.
    const isUseless = statAt(file)
      ? !statAt(file, statSync)?.size
      : readdirSync(this.folder).length === 0;
    if (!isUseless) return;
    if (statAt(file)?.isFile()) rmSync(file);
    this.saveText(IGNORE_FILE, '*\n');
  }

  /** Returns what is at the path, unless a link or a file stands where one of its folders should. */
  entryAt(path: string): Stats | undefined {
    return this.inTheWay(path) === path ? statAt(join(this.folder, path)) : undefined;
  }

  /** By size and time alone, which is enough to say how much is left to download. */
  seemsToHold(path: string, object: StoredObject): boolean {
    const found = this.entryAt(path);
    return (
      found?.size === Number(object.size) &&
      Math.abs(found.mtimeMs - timeOf(object).getTime()) < 2000
    );
  }

  async holds(path: string, object: StoredObject): Promise<boolean> {
    const found = this.entryAt(path);
    return (
      !!found?.isFile() &&
      found.size === Number(object.size) &&
      (await isCopy(join(this.folder, path), object))
    );
  }

  async save(path: string, object: StoredObject, content: AsyncIterable<Buffer>): Promise<void> {
    // Named for its file, so that the next run clears away what an interrupted one left.
    const draft = join(this.folder, `.partial-${digest(path)}`);
    try {
      rmSync(draft, { force: true });
      // Opened at once, or it could appear after a quick failure has cleared it away.
      await pipeline(content, createWriteStream(draft, { fd: openSync(draft, 'wx') }));
      if (!(await isCopy(draft, object)))
        throw new OperationError("What arrived doesn't match Google's checksum.");
      utimesSync(draft, new Date(), timeOf(object));
      renameSync(draft, this.makeRoom(path));
    } finally {
      rmSync(draft, { force: true });
    }
  }

  saveText(path: string, text: string): string {
    const file = join(this.folder, path);
    if (!this.entryAt(path)?.isFile() || readFileSync(file, 'utf8') !== text)
      writeAtomically(this.makeRoom(path), text);
    return file;
  }

  /** Moves aside what is at the path, or a file or link where one of its folders must be. */
  moveAside(path: string): void {
    const found = this.inTheWay(path);
    if (found === undefined) return;
    if (this.entryAt(found)?.isSymbolicLink()) this.linksSetAside.push(found);
    else this.setAside.push(found);
    makeFolder(dirname(join(this.asideFolder, found)));
    renameSync(join(this.folder, found), join(this.asideFolder, found));
  }

  private inTheWay(path: string): string | undefined {
    return [...path.matchAll(/\/|$/g)]
      .map(({ index }) => path.slice(0, index))
      .find((part) => {
        const found = statAt(join(this.folder, part));
        return found !== undefined && (part === path || !found.isDirectory());
      });
  }

  private makeRoom(path: string): string {
    this.moveAside(path);
    const file = join(this.folder, path);
    makeFolder(dirname(file));
    return file;
  }
}

function statAt(file: string, stat: (file: string) => Stats = lstatSync): Stats | undefined {
  try {
    return stat(file);
  } catch {
    // Whatever keeps it from being seen will be reported when it is written.
    return undefined;
  }
}

function timeOf({ timeCreated = '' }: StoredObject): Date {
  return new Date(timeCreated);
}

/** MD5 is the faster here, but an object composed from parts has only a CRC. */
async function isCopy(file: string, { md5Hash, crc32c = '' }: StoredObject): Promise<boolean> {
  const sum = md5Hash === undefined ? new CRC32C() : createHash('md5');
  for await (const chunk of createReadStream(file)) sum.update(chunk as Buffer);
  return sum instanceof CRC32C ? sum.validate(crc32c) : sum.digest('base64') === md5Hash;
}
