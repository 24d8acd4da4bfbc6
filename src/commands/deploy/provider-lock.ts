// The provider's version is locked in a file beside the config, for users to commit.
import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { textOrEmpty, writeAtomically } from '../../io/files.js';
import { LOCK_FILE } from '../../io/terraform/setup.js';
import type { Context } from './workspace.js';

/** Without it, the work folder's lock is the first release's, and the only one. */
const SHARED_MARK = 'lock-is-shared';

/** Not Terraform's own name, which a root module in the same folder may have. */
function pathsOf({ workspace, config }: Context): [shared: string, own: string] {
  return [
    join(workspace.configFolder, `${config.name}${LOCK_FILE}`),
    join(workspace.stackFolder, LOCK_FILE),
  ];
}

export function fetchLock(context: Context): void {
  const [shared, own] = pathsOf(context);
  if (existsSync(shared)) copyFileSync(shared, own);
  else if (existsSync(context.workspace.path(SHARED_MARK))) rmSync(own, { force: true });
}

export function shareLock(context: Context): void {
  const [shared, own] = pathsOf(context);
  const [before, text] = [textOrEmpty(shared), textOrEmpty(own)];
  if (text === '') return;
  writeFileSync(context.workspace.path(SHARED_MARK), '');
  if (text === before) return;
  writeAtomically(shared, text);
  context.tell(
    `note: ${before === '' ? 'Wrote' : 'Changed'} ${shared}, which fixes the provider's version. Commit it.`,
  );
}
