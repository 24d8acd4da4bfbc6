// npm run soak [-- --first SEED] [--sequences N] [--at-once N]. Odd seeds use Terraform, even ones OpenTofu.
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { Sandbox } from '../support/sandbox.js';
import { FAULTS, type Outcome, runSequence } from './sequence.js';
import { SOURCES } from './world.js';

const { values } = parseArgs({
  options: {
    first: { type: 'string', default: '1' },
    sequences: { type: 'string', default: '100' },
    'at-once': { type: 'string', default: '8' },
  },
});

async function attempt(seed: number): Promise<Outcome[]> {
  const sandbox = await Sandbox.open(seed % 2 === 1 ? 'terraform' : 'tofu');
  try {
    const outcome = await runSequence(sandbox, seed);
    console.log(`Sequence ${seed} held: ${JSON.stringify(outcome)}`);
    return [outcome];
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
    return [];
  } finally {
    await sandbox.close();
  }
}

async function main(): Promise<void> {
  const limit = pLimit(Number(values['at-once']));
  const seeds = Array.from(
    { length: Number(values.sequences) },
    (_, i) => Number(values.first) + i,
  );
  const held = (await Promise.all(seeds.map((seed) => limit(() => attempt(seed))))).flat();
  const sum = (of: (outcome: Outcome) => number | boolean) =>
    held.reduce((total, one) => total + Number(of(one)), 0);
  const faults = FAULTS.map(
    (kind) => `${sum(({ faults }) => faults.filter((one) => one === kind).length)} × ${kind}`,
  );
  console.log(`\n${held.length} of ${seeds.length} sequences held, with ${faults.join(', ')}.`);
  const sources = SOURCES.map((name) => `${sum(({ source }) => source === name)} × ${name}`);
  console.log(`Sources: ${sources.join(', ')}. Service accounts: ${sum((one) => one.accounts)}.`);
  console.log(
    `Ended with iam: exclusive: ${sum((one) => one.isExclusive)}. Buckets retired with copied: ${sum((one) => one.retired)}.`,
  );
  console.log(
    `Failed deploys: ${sum((one) => one.failures)}. Locks released: ${sum((one) => one.unlocks)}.`,
  );
  console.log(
    `Finished from a fresh checkout: ${sum((one) => one.isFreshCheckout)}. Objects kept: ${sum((one) => one.objects)}.`,
  );
}

void main();
