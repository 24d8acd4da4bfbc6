import { CLI, type Result, type Running, type Sandbox } from './sandbox.js';

const IN_A_TERMINAL =
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Starts a program on a terminal that python3 lends it. All it shows comes on stdout. */
export function lendTerminal(sandbox: Sandbox, ...command: string[]): Running {
  const sized = ['sh', '-c', 'stty cols 100 rows 40; exec "$@"', 'sh'];
  return sandbox.spawn('python3', ['-c', IN_A_TERMINAL, ...sized, ...command], { stdin: null });
}

export function spawnOnTerminal(sandbox: Sandbox, ...args: string[]): Running {
  return lendTerminal(sandbox, process.execPath, CLI, ...args);
}

/** Resolves once the terminal shows this text from now on. */
export function shows({ child, result }: Running, text: string): Promise<void> {
  let shown = '';
  return new Promise((resolve, reject) => {
    child.stdout.on('data', (more) => (shown += more).includes(text) && resolve());
    void result.then(() => reject(new Error(`It ended before showing "${text}":\n${shown}`)));
  });
}

/** Runs a command as far as its question, and returns a function that answers it. */
export async function atPrompt(
  sandbox: Sandbox,
  ...args: string[]
): Promise<(key: string) => Promise<Result>> {
  const running = spawnOnTerminal(sandbox, ...args);
  await shows(running, 'Apply this plan?');
  return (key) => {
    running.child.stdin.write(key);
    return running.result;
  };
}
