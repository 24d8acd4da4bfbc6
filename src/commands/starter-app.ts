// The cdktf app that `init` writes.
import { STACK_NAME } from '../io/terraform/layout.js';
import { digest } from '../model/address.js';
import { oneLineJson } from '../model/problem.js';

export const STACK_FILE = 'stacks/main.ts';
export const APP = `npx tsx ${STACK_FILE}`;

/** `bucket` is one of the config's, for the example in its comments. */
export function starterApp(bucket: string): string {
  return `// Everything in tpu-bucket.yaml, on the same state as \`tpu-bucket deploy\`. Extend it below.
// Once this file has code of yours, \`tpu-bucket plan\`, \`deploy\` and the rest run it, with their guards.
import { App } from 'cdktf';
import { ConfigStack, InputError } from 'tpu-bucket';

function extend(stack: ConfigStack): void {
  // \`stack.bucket(name)\` is a TrainingBucket of the config. For example:
  // stack.bucket(${oneLineJson(bucket)}).grantRead('group:lab@example.com');
}

try {
  const app = new App();
  extend(new ConfigStack(app, '${STACK_NAME}'));
  app.synth();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
`;
}

/**
 * The digest of every template that a release has written. Users' folders hold those, so a changed
 * template adds a digest here and never replaces one.
 */
const RELEASED_TEMPLATES = ['27027b07d55e'];

/** Returns whether the code is still as `init` wrote it, but for comments and layout. */
export function isUnextended(code: string): boolean {
  return RELEASED_TEMPLATES.includes(digest(code.replace(/^\s*\/\/.*|[\s;'"]/gm, '')));
}
