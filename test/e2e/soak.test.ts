// Three of the sequences of `npm run soak`.
import { describe, expect } from 'vitest';
import { runSequence } from '../soak/sequence.js';
import { itWith, needing, withGcloud } from '../support/fixtures.js';

describe.concurrent('one deploy fixes what three faults left', () => {
  for (const [seed, toolchain] of [
    [40, 'tofu'],
    [43, 'terraform'],
    [48, 'tofu'],
  ] as const) {
    needing('pgrep', withGcloud(itWith(toolchain)))(`in sequence ${seed}`, async ({ sandbox }) => {
      expect((await runSequence(sandbox, seed)).faults).toHaveLength(3);
    });
  }
});
