import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** What `npm run test:e2e` runs. `npm test` runs the rest, and has two minutes on two cores. */
const E2E = [
  'test/e2e/**/*.test.ts',
  // These need Python's Google libraries, and Chromium.
  'test/handout/cells.test.ts',
  'test/web/{diagnose,make,cell}.test.ts',
  // Each of these takes about 10 s or more on a slow machine.
  'test/adopt/adopt.test.ts',
  'test/cli/{diagnose,synth,synth-module}.test.ts',
  'test/config/environments.test.ts',
  'test/course/{collect,usage}.test.ts',
  'test/diagnose/mangling.test.ts',
  'test/explain/{agreement,live}.test.ts',
  'test/handout/formats.test.ts',
  'test/init/init.test.ts',
  'test/jobs/live.test.ts',
  'test/model/{addresses,course}.test.ts',
  'test/pinned/commands.test.ts',
  'test/roster/{limits,properties}.test.ts',
  'test/verify/verify.test.ts',
];

/** These mostly wait, so they start first and the other files run meanwhile. */
const WAITING =
  /\/(acceptance|five-flags|google-terms|jobs|term|soak|main-job|workflow)\.test\.ts$/;

class WaitingFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (WAITING.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const globalSetup = ['test/support/global-setup.ts'];

export default defineConfig({
  resolve: { alias: { 'tpu-bucket': fileURLToPath(new URL('src/index.ts', import.meta.url)) } },
  test: {
    // Only to end a hang: on two busy cores, installing from git alone can take ten minutes.
    testTimeout: 1_800_000,
    hookTimeout: 1_800_000,
    // Deploys mostly wait on the provider's 3 s pause after each IAM write.
    maxWorkers: 4,
    maxConcurrency: 4,
    sequence: { sequencer: WaitingFirst },
    projects: [
      {
        extends: true,
        test: {
          name: 'quick',
          globalSetup,
          include: ['test/**/*.test.ts'],
          exclude: E2E,
          // A worker then loads cdktf and Google's client once, not for each file.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'e2e', globalSetup, include: E2E } },
    ],
  },
});
