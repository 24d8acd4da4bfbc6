import { resolve } from 'node:path';
import { execa, type Options } from 'execa';
import which from 'which';
import { OperationError, quote } from '../../model/problem.js';

const INSTALL_COMMANDS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install opentofu',
  win32: 'winget install OpenTofu.Tofu',
};

/** The path of TERRAFORM_BINARY_NAME, else of `terraform`, else of `tofu`. */
export function findBinary(): string {
  const chosen = process.env.TERRAFORM_BINARY_NAME;
  const found = (chosen ? [chosen] : ['terraform', 'tofu'])
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
  if (found) return resolve(found);
  const install = INSTALL_COMMANDS[process.platform] ?? 'sudo snap install --classic opentofu';
  const fix = `Run "${install}", or install Terraform from https://developer.hashicorp.com/terraform/install.`;
  if (!chosen) throw new OperationError('Neither terraform nor tofu is on the PATH.', fix);
  throw new OperationError(
    `TERRAFORM_BINARY_NAME is ${quote(chosen)}, and there is no such program.`,
    `Unset it, or install the program. ${fix}`,
  );
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One Ctrl-C can arrive twice, through npx. Terraform takes a second one as "quit without saving". */
const ECHO_MS = 3000;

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
  let interruptedAt: number | undefined;
  const interrupt = (signal: NodeJS.Signals): void => {
    if (interruptedAt === undefined)
      tell('\nStopping. Terraform is saving its state: please wait.');
    else if (signal !== 'SIGINT' || Date.now() - interruptedAt < ECHO_MS) return;
    interruptedAt = Date.now();
    if (detached) child.kill('SIGINT');
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  try {
    for await (const line of child) onLine(line);
    const { exitCode: code, stderr } = await child;
    if (interruptedAt === undefined) return { code, stderr };
    throw new OperationError(
      `Interrupted during Terraform's ${args[0]}.`,
      'Run the same command again to finish.',
    );
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  }
}
