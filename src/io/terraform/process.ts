import { resolve } from 'node:path';
import { execa, type Options } from 'execa';
import which from 'which';
import { OperationError, quote } from '../../model/problem.js';

const INSTALL_COMMANDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install opentofu',
  win32: 'winget install OpenTofu.Tofu',
};

export const INSTALL_TERRAFORM = `Run "${INSTALL_COMMANDS[process.platform] ?? 'sudo snap install --classic opentofu'}", or install Terraform from https://developer.hashicorp.com/terraform/install.`;

/** The path of TERRAFORM_BINARY_NAME, else of `terraform`, else of `tofu`. */
export function findBinary(): string {
  const chosen = process.env.TERRAFORM_BINARY_NAME;
  const found = (chosen ? [chosen] : ['terraform', 'tofu'])
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (found) return resolve(found);
  if (!chosen)
    throw new OperationError('Neither terraform nor tofu is on the PATH.', INSTALL_TERRAFORM);
  throw new OperationError(
    `TERRAFORM_BINARY_NAME is ${quote(chosen)}, and there is no such program.`,
    `Unset it, or install the program. ${INSTALL_TERRAFORM}`,
  );
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One Ctrl-C can arrive twice, through npx. Terraform takes a second one as "quit without saving". */
const ECHO_MS = 3000;

/** Calls `stop` in place of exiting when the user asks to stop. Returns a function that ends this. */
export function onStop(stop: (isRepeat: boolean) => void): () => void {
  let stoppedAt: number | undefined;
  const listener = (signal: NodeJS.Signals): void => {
    if (stoppedAt !== undefined && (signal !== 'SIGINT' || Date.now() - stoppedAt < ECHO_MS))
      return;
    stop(stoppedAt !== undefined);
    stoppedAt = Date.now();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, listener);
  return () => STOP_SIGNALS.forEach((signal) => process.off(signal, listener));
}

/** Runs Terraform to its end. Asked to stop, it passes that on once and waits for the state to be saved. */
export async function runToEnd(
  binary: string,
  args: readonly string[],
  { cwd, env }: Pick<Options, 'cwd' | 'env'>,
  onLine: (line: string) => void,
  tell: (text: string) => void,
): Promise<{ code?: number; stderr: string }> {
  // A group of its own keeps the terminal's Ctrl-C from reaching it besides ours.
  const detached = process.platform !== 'win32';
  const child = execa(binary, args, {
    cwd,
    env,
    detached,
    stdin: 'ignore',
    buffer: { stdout: false },
    reject: false,
  });
  let isInterrupted = false;
  const stopListening = onStop((isRepeat) => {
    if (!isRepeat) tell('\nStopping. Terraform is saving its state: please wait.');
    isInterrupted = true;
    if (detached) child.kill('SIGINT');
  });
  try {
    for await (const line of child) onLine(line);
    const { exitCode: code, stderr } = await child;
    if (!isInterrupted) return { code, stderr };
    throw new OperationError(
      `Interrupted during Terraform's ${args[0]}.`,
      'Run the same command again to finish.',
    );
  } finally {
    stopListening();
  }
}
