// npm run demo [-- --shell]. Everything runs in a sandbox, whose clients reach only this machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PROJECT } from '../standin/index.js';
import type { Environment } from '../support/fence.js';
import { installWithMicromamba, isReady } from '../support/global-setup.js';
import { Sandbox } from '../support/sandbox.js';
import { TOOLCHAINS } from '../support/toolchains.js';
import { furnish, ME } from './shell.js';
import { runTour } from './tour.js';

const EMULATOR =
  'This is a local emulator of Cloud Storage. Nothing here reaches Google or costs money.';
const INSTALL =
  'To deploy, install Terraform or OpenTofu (see docs/install.md), and run the demo again.';
const SHELL_HELP = `You are ${ME}, the Owner of the project ${PROJECT}. Use that project ID.
This folder is empty, and the guides in docs/ work here as written. There are no TPUs.
  tpu-bucket --help        lists the commands
  run-as ADDRESS COMMAND   runs a command as a student or a service account
  exit                     leaves, and deletes this folder and every bucket`;

async function openShell(sandbox: Sandbox, env: Environment): Promise<boolean> {
  console.log(`${SHELL_HELP}\nTo use your own editor, open ${sandbox.dir}`);
  if (!sandbox.toolchain) console.log(INSTALL);
  // The user's own start-up files could set real credentials.
  const shell = spawn('bash', ['--noprofile', '--norc'], {
    cwd: sandbox.dir,
    env: { ...sandbox.env, ...env, PS1: '(emulator) \\W $ ', BASH_ENV: undefined },
    stdio: 'inherit',
  });
  await once(shell, 'exit');
  return true;
}

async function showTour(sandbox: Sandbox, env: Environment): Promise<boolean> {
  process.once('SIGINT', () => void sandbox.close().finally(() => process.exit(130)));
  if (!(await runTour(sandbox, env))) return false;
  const next = 'To try the commands yourself, run: npm run demo -- --shell';
  console.log(`\n${EMULATOR}\n${sandbox.toolchain ? next : INSTALL}`);
  return true;
}

async function main(args: readonly string[]): Promise<number> {
  const wantsShell = args.includes('--shell');
  if (args.length > Number(wantsShell)) {
    console.error('Usage: npm run demo, or npm run demo -- --shell');
    return 2;
  }
  installWithMicromamba(wantsShell ? ['terraform', 'gcloud'] : ['terraform']);
  const sandbox = await Sandbox.open(TOOLCHAINS.find(isReady));
  console.log(EMULATOR);
  // Ctrl-C must leave time to delete the folder, and in the shell it is meant for a command.
  process.on('SIGINT', () => undefined);
  try {
    return (await (wantsShell ? openShell : showTour)(sandbox, furnish(sandbox))) ? 0 : 1;
  } finally {
    await sandbox.close();
  }
}

void main(process.argv.slice(2)).then((code) => (process.exitCode = code));
