import { isUtf8 } from 'node:buffer';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { decode } from 'whatwg-encoding';
import { badInput, type InputError } from '../model/problem.js';

export const MIB = 1024 * 1024;
export const STDIN = 0;

export interface ReadLimit {
  readonly maxBytes: number;
  /** What the file is, for messages: "config", "roster". */
  readonly what: string;
  /** The fix when there is no such file. */
  readonly ifMissing?: string;
  /** The fix when it is too large. */
  readonly ifTooLarge?: string;
}

/** Reads a user's file, pipe or device, and stops as soon as it passes the limit. */
export function readLimited(source: string | typeof STDIN, limit: ReadLimit): Buffer {
  const file = source === STDIN ? 'standard input' : source;
  const refuse = (message: string, fix: string): InputError => badInput(message, fix, { file });
  const buffer = Buffer.allocUnsafe(limit.maxBytes + 1);
  let size = 0;
  try {
    const descriptor = source === STDIN ? source : openSync(source, 'r');
    try {
      for (let got = -1; got !== 0 && size < buffer.length; size += got)
        got = readSome(descriptor, buffer.subarray(size));
    } finally {
      if (source !== STDIN) closeSync(descriptor);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT')
      throw refuse(`There is no such ${limit.what}.`, limit.ifMissing ?? 'Check the path.');
    if (code === 'EISDIR')
      throw refuse('This is a folder.', `Name the ${limit.what} file inside it.`);
    throw refuse(
      `The ${limit.what} can't be read (${code}).`,
      'Check the path and its permissions.',
    );
  }
  if (size > limit.maxBytes) {
    throw refuse(
      `The ${limit.what} is over the limit of ${limit.maxBytes / MIB} MiB.`,
      limit.ifTooLarge ?? 'Check that this is the right file.',
    );
  }
  return buffer.subarray(0, size);
}

/** By its byte-order mark, else as UTF-8 or Windows-1252. A guess by statistics would move teams' paths. */
export function decodeText(bytes: Uint8Array): string {
  return decode(bytes, isUtf8(bytes) ? 'UTF-8' : 'windows-1252');
}

/** Waits on a pipe or terminal that another program left non-blocking. */
function readSome(descriptor: number, into: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, into);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Windows reports the end of a pipe as an error.
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

/** For a file that a program wrote, if it is there. */
export function textOrEmpty(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}

/** Replaces a file whole or not at all, keeping its mode and any link to it. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  // Loaded here, since most commands only read.
  const { sync } = createRequire(__filename)(
    'write-file-atomic',
  ) as typeof import('write-file-atomic');
  // Its own write overlooks a disk that fills halfway.
  sync(file, '', { tmpfileCreated: (draft) => writeFileSync(draft, content) });
}

export function writeJson(file: string, value: unknown): void {
  makeFolder(dirname(file));
  writeAtomically(file, `${JSON.stringify(value, null, 2)}\n`);
}

/**
 * Makes a folder and its parents, and returns the outermost one made. Node's recursive mkdir spins
 * for ever where a folder exists but takes no entries, as a deleted one.
 */
export function makeFolder(folder: string): string | undefined {
  if (existsSync(folder)) return undefined;
  const outer = dirname(folder) === folder ? undefined : makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
    return outer ?? folder;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    return outer;
  }
}
