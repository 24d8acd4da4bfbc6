import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseArguments } from '../../src/cli/arguments.js';
import { COMMANDS } from '../../src/cli/commands.js';
import { expectExit } from '../support/deploying.js';
import { it } from '../support/fixtures.js';

it('"init help" prints the help, and makes no folder', async ({ sandbox }) => {
  const flags = ['--project', 'demo-project', '--bucket', 'demo-data', '--location', 'US'];
  const { stdout } = expectExit(await sandbox.cli('init', 'help', ...flags), 0);
  expect(stdout).toContain('tpu-bucket init [dir]');
  expect(readdirSync(sandbox.dir)).toEqual([]);
});

test.each(COMMANDS)('the example of $usage is a valid command', async (command) => {
  const words = command.example.replace(/ [|>] .*/, '').match(/"[^"]*"|\S+/g)!;
  expect((await parseArguments(words)).command).toBe(command);
});
