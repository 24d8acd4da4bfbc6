// Makes a sandbox into a place where the manual's commands run as written.
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { shellWord } from '../../src/model/escapes.js';
import { OWNER } from '../standin/index.js';
import type { Environment } from '../support/fence.js';
import { CLI, type Sandbox } from '../support/sandbox.js';
import { CHECKOUT, findGcloud, findOnPath } from '../support/toolchains.js';

export const ME = OWNER.replace('user:', '');

function programs(emulatorUrl: string): Record<string, string> {
  const gcloud = findGcloud()?.program;
  // Some Python clients ignore the proxy. Terraform would take the same variable to mean no sign-in.
  const python = `STORAGE_EMULATOR_HOST=${emulatorUrl} TENSORSTORE_GCS_HTTP_URL=${emulatorUrl} exec ${shellWord(findOnPath('python3') ?? 'false')} "$@"`;
  return {
    python,
    python3: python,
    'tpu-bucket': `exec ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"`,
    // The emulator takes a member as its token.
    'run-as': `case "$1" in
  *gserviceaccount.com) member="serviceAccount:$1" ;;
  *@*) member="user:$1" ;;
  *) echo 'Usage: run-as ADDRESS COMMAND' >&2; exit 2 ;;
esac
shift
GOOGLE_OAUTH_ACCESS_TOKEN="$member" CLOUDSDK_AUTH_ACCESS_TOKEN="$member" exec "$@"`,
    gcloud: `case "$1 $2" in
  'auth print-access-token') echo "$CLOUDSDK_AUTH_ACCESS_TOKEN"; exit ;;
  auth*) echo 'The emulator needs no sign-in. You are ${ME}.'; exit ;;
  compute* | container* | projects*) echo "The emulator has no \\"gcloud $1\\". On Google Cloud, this would run." >&2; exit 1 ;;
esac
${gcloud ? `exec ${shellWord(gcloud)} "$@"` : `echo 'This command needs gcloud. See docs/install.md.' >&2; exit 127`}`,
    npm: `case "$1" in
  install | i | ci | link) echo 'The demo has no network, and the packages are already installed.'; exit ;;
esac
exec ${shellWord(findOnPath('npm') ?? 'false')} "$@"`,
  };
}

/** Returns the variables to add to the sandbox's own. */
export function furnish(sandbox: Sandbox): Environment {
  // One level up, Node and npx find these from any folder that the user makes.
  const modules = join(dirname(sandbox.dir), 'node_modules');
  const bin = join(modules, '.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(CHECKOUT, join(modules, 'tpu-bucket'));
  for (const folder of ['', '.bin']) {
    const from = join(CHECKOUT, 'node_modules', folder);
    for (const name of readdirSync(from).filter((each) => !each.startsWith('.')))
      symlinkSync(join(from, name), join(modules, folder, name));
  }
  for (const [name, script] of Object.entries(programs(sandbox.standIn.url)))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return {
    PATH: [bin, sandbox.env.PATH].join(delimiter),
    CLOUDSDK_CORE_ACCOUNT: ME,
  };
}
