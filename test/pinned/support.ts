// The files in fixtures/expected/ were recorded from the first release, and users depend on what they
// hold. To record a new case, point TPU_BUCKET_TEST_CLI at that release's dist/cli/main.js and run
// `vitest run test/pinned --update`. A field may be added to them, and a wrong result corrected.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

export const INPUT = join(__dirname, 'fixtures/input');
export const CONFIGS = ['data', 'fleet', 'existing', 'course', 'homes'];

export const expected = (file: string): string => join(__dirname, 'fixtures/expected', file);

/** An `it` whose sandbox holds the input files. */
export const pinned = it.extend<{ input: undefined }>({
  input: [
    async ({ sandbox }, use) => {
      cpSync(INPUT, sandbox.dir, { recursive: true });
      await use(undefined);
    },
    { auto: true },
  ],
});

/** Runs a command, and gives it as a terminal would show it. The wording on stderr is free to change. */
export async function transcript(sandbox: Sandbox, command: string): Promise<string> {
  const { code, stdout } = await sandbox.cli(...command.split(' '));
  return `$ tpu-bucket ${command}\n${stdout.replaceAll(sandbox.dir, '.')}[exit ${code}]\n`;
}

export async function transcripts(sandbox: Sandbox, ...commands: string[]): Promise<string> {
  const parts = [];
  for (const command of commands) parts.push(await transcript(sandbox, command));
  return parts.join('\n');
}
