// A lock never lapses with time, so a command that is suspended or slow still holds it.
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellCommand } from '../../model/escapes.js';
import { storageCommand } from '../../model/gcloud.js';
import { OperationError } from '../../model/problem.js';
import { unless } from '../cloud/calls.js';
import type { CloudStorage } from '../cloud/storage.js';
import { makeFolder, textOrEmpty } from '../files.js';
import { LOCK_WAIT_SECONDS } from '../terraform/terraform.js';

/** In Terraform's own format, so that Terraform can say who holds a lock that it meets. */
interface Holder {
  readonly ID?: string;
  readonly Operation?: string;
  readonly Who?: string;
  readonly Created?: string;
  readonly pid?: number;
}

/** A file or an object that only one command at a time can create. */
interface LockFile {
  /** Does nothing if it exists. */
  create(holder: Holder): unknown;
  read(): Promise<Held | undefined> | Held | undefined;
}

interface Held {
  readonly holder: Holder;
  /** The holder has certainly ended. */
  readonly isAbandoned?: boolean;
  readonly unlockCommand: string;
  remove(): unknown;
}

/** In a container, the command that left a lock may have had the same process ID as this one. */
const PROCESS_MARK = randomUUID();

export class Lock {
  private readonly id = `${PROCESS_MARK}-${randomUUID()}`;

  /** `what` names the thing that is locked, for messages. */
  constructor(
    private readonly file: LockFile,
    private readonly what: string,
  ) {}

  async acquire(): Promise<void> {
    const holder = { ID: this.id, Operation: 'tpu-bucket', Who: hostname(), pid: process.pid };
    const deadline = Date.now() + LOCK_WAIT_SECONDS * 1000;
    for (;;) {
      await this.file.create({ ...holder, Created: new Date().toISOString() });
      const held = await this.file.read();
      if (held?.holder.ID === this.id) return;
      if (held?.isAbandoned) await held.remove();
      else if (!held || Date.now() < deadline) await sleep(1000);
      else {
        const { Who = 'an unknown machine', Created = 'an unknown time' } = held.holder;
        throw new OperationError(
          `Another tpu-bucket command, or Terraform, holds the lock on ${this.what}: ${Who}, since ${Created}.`,
          `Wait for it to end. If none is running: ${held.unlockCommand}`,
        );
      }
    }
  }

  /** Throws if someone has removed the lock, since another command may then be running. */
  async check(): Promise<void> {
    if ((await this.file.read())?.holder.ID === this.id) return;
    throw new OperationError(
      `The lock on ${this.what} was removed while this command held it, so the command stopped.`,
      'Make sure that no other deploy is running, and run the same command again.',
    );
  }

  async release(): Promise<void> {
    const held = await this.file.read();
    if (held?.holder.ID === this.id) await held.remove();
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    let result: T;
    try {
      await this.acquire();
      result = await work();
    } catch (error) {
      // The first failure says more. The next command names a lock that is left.
      await this.release().catch(() => undefined);
      throw error;
    }
    await this.release();
    return result;
  }
}

export function localLockFile(path: string): LockFile {
  return {
    create(holder) {
      makeFolder(dirname(path));
      try {
        writeFileSync(path, JSON.stringify(holder), { flag: 'wx' });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    },
    read() {
      const text = textOrEmpty(path);
      // A holder that is still writing the file, or was killed at that, is unknown.
      const holder = (/^\{.*\}$/.test(text) ? JSON.parse(text) : {}) as Holder;
      return {
        holder,
        isAbandoned: holder.Who === hostname() && !isRunning(holder),
        unlockCommand: shellCommand('rm', path),
        remove: () => rmSync(path, { force: true }),
      };
    },
  };
}

/** Terraform may outlive a command that is killed, so only a person can know that this is abandoned. */
export function cloudLockFile(cloud: CloudStorage, bucket: string, name: string): LockFile {
  return {
    create: (holder) => unless(412, cloud.writeObject(bucket, name, holder, '0')),
    async read() {
      const { generation } = (await cloud.getObject(bucket, name)) ?? {};
      if (generation === undefined) return undefined;
      return {
        holder: (await cloud.readObject(bucket, name)) ?? {},
        unlockCommand: storageCommand(['rm', `gs://${bucket}/${name}#${generation}`]),
        remove: () =>
          unless(412, cloud.deleteObject(bucket, name, { ifGenerationMatch: generation })),
      };
    },
  };
}

function isRunning({ ID, pid }: Holder): boolean {
  if (pid === process.pid) return String(ID).startsWith(PROCESS_MARK);
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
