// A snapshot is a folder of a user's files, with what the stand-in held at that time in cloud.json.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { INSPECTOR, recordCloud, restoreCloud } from '../deploy/recording/cloud.js';
import type { Sandbox } from './sandbox.js';

const CLOUD = 'cloud.json';
/** Of the work folder, only the note of where the state was last is kept. */
const LEFT_OUT =
  /node_modules|\.terraform\b|\.backup$|^modules\/|^\.tpu-bucket\/(?!.*\/intent\.json$)/;

export async function saveSnapshot(sandbox: Sandbox, folder: string): Promise<void> {
  const { standIn } = sandbox;
  const save = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text.replaceAll(standIn.url, 'http://stand-in'));
  };
  const visit = (parent: string) => {
    for (const entry of readdirSync(sandbox.path(parent), { withFileTypes: true })) {
      const name = join(parent, entry.name);
      if (entry.isDirectory()) visit(name);
      else if (!LEFT_OUT.test(name)) save(name, sandbox.read(name));
    }
  };
  rmSync(folder, { recursive: true, force: true });
  visit('.');
  standIn.grantOnProject('roles/storage.admin', INSPECTOR);
  const buckets = await recordCloud(standIn);
  for (const bucket of buckets) bucket.objects = bucket.objects.filter(({ isOld }) => !isOld);
  save(CLOUD, `${JSON.stringify({ buckets, accounts: standIn.accounts() }, null, 1)}\n`);
}

export async function restoreSnapshot(sandbox: Sandbox, folder: string): Promise<void> {
  const { standIn } = sandbox;
  cpSync(folder, sandbox.dir, { recursive: true, filter: (path) => !path.endsWith(CLOUD) });
  const { buckets, accounts } = JSON.parse(readFileSync(join(folder, CLOUD), 'utf8'));
  await restoreCloud(standIn, buckets);
  standIn.setClock();
  for (const account of accounts)
    standIn.addAccount(account.email.split('@')[0], account, account.projectId);
}
