// A folder from `init` runs its app only once someone has added code. No new template may change that.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isUnextended, starterApp } from '../../src/commands/starter-app.js';

const FIXTURES = join(__dirname, 'fixtures');
const RELEASED = readdirSync(FIXTURES).map((name) => readFileSync(join(FIXTURES, name), 'utf8'));

test.for([starterApp('demo-data'), ...RELEASED])(
  'template %$ is known until it has code',
  (code) => {
    expect(isUnextended(code)).toBe(true);
    expect(isUnextended(code.replaceAll("'", '"').replaceAll(';\n', '\r\n'))).toBe(true);
    expect(isUnextended(code.replace('// stack.bucket', 'stack.bucket'))).toBe(false);
  },
);
