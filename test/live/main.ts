// The acceptance suite: npm run test:live -- --project ID. docs/development.md has the flags.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { parseArgs } from 'node:util';
import { startRefusingProxy } from '../support/fence.js';
import { type Assumption, ASSUMPTIONS } from './assumptions.js';
import { lineOf, type Outcome, reportOf, targetName } from './report.js';
import { findLeftovers, sweep } from './sweep.js';
import { PREFIX, run, Target } from './target.js';

/** An access token lasts an hour. */
const TOKEN_MS = 10 * 60_000;

class UsageError extends Error {}

function readFlags() {
  const { values } = parseArgs({
    options: {
      project: { type: 'string' },
      zone: { type: 'string', default: 'us-central1-a' },
      zonal: { type: 'boolean' },
      cache: { type: 'boolean' },
      only: { type: 'string', multiple: true },
      sweep: { type: 'boolean' },
      yes: { type: 'boolean' },
      // As long as deploy waits for a new account.
      patience: { type: 'string', default: '420' },
      report: { type: 'string', default: 'live-report.txt' },
    },
  });
  const { project = '', zone, only = [], patience } = values;
  const ids = ASSUMPTIONS.map(({ id }) => id);
  if (!/^[a-z][a-z0-9-]{4,28}[a-z0-9]$/.test(project))
    throw new UsageError('Give the ID of a project to test on: npm run test:live -- --project ID');
  if (!/^[a-z]+-[a-z]+\d+-[a-z0-9]+$/.test(zone))
    throw new UsageError('--zone takes a zone, such as us-central1-a.');
  if (only.some((id) => !ids.includes(id)))
    throw new UsageError(`--only takes one of ${ids.join(', ')}.`);
  if (!/^\d+$/.test(patience)) throw new UsageError('--patience takes a number of seconds.');
  return { ...values, project, only };
}

/** The token is given or comes from gcloud's own sign-in, so nothing searches for default credentials. */
function tokenSource(): () => Promise<string> {
  let last: { token: Promise<string>; time: number } | undefined;
  const fromGcloud = async (): Promise<string> => {
    const env = { CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false' };
    const { stdout, exitCode } = await run('gcloud', ['auth', 'print-access-token'], env);
    if (exitCode !== 0)
      throw new UsageError('Run "gcloud auth login" first, or set GOOGLE_OAUTH_ACCESS_TOKEN.');
    return stdout.trim();
  };
  return async () => {
    if (process.env.GOOGLE_OAUTH_ACCESS_TOKEN) return process.env.GOOGLE_OAUTH_ACCESS_TOKEN;
    if (!last || Date.now() - last.time > TOKEN_MS)
      last = { token: fromGcloud(), time: Date.now() };
    return last.token;
  };
}

async function agree(isAgreed: boolean | undefined): Promise<void> {
  if (isAgreed) return;
  if (!process.stdin.isTTY)
    throw new UsageError('There is no terminal to ask on. Add --yes to go ahead.');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question('Go ahead? (yes/no) ').finally(() => prompt.close());
  if (!/^y(es)?$/i.test(answer.trim()))
    throw new UsageError('You said no, so nothing was changed.');
}

async function attempt(assumption: Assumption, target: Target): Promise<Outcome> {
  if (target.options.signal.aborted)
    return { assumption, verdict: 'not run', detail: 'You stopped the run.' };
  try {
    return { assumption, verdict: 'held', detail: await assumption.check(target) };
  } catch (error) {
    return { assumption, verdict: 'FAILED', detail: (error as Error).message };
  }
}

async function sweepEarlierRuns(target: Target, isAgreed: boolean | undefined): Promise<boolean> {
  const found = await findLeftovers(target, PREFIX);
  const names = [...found.buckets.map((name) => `gs://${name}`), ...found.accounts];
  if (names.length === 0) {
    console.log('No run has left anything.');
    return true;
  }
  console.log(
    ['This deletes the following, even if a run is still using them:', ...names].join('\n  '),
  );
  await agree(isAgreed);
  const left = await sweep(target, found);
  console.log(
    left.length === 0 ? 'Removed.' : ['These could not be removed:', ...left].join('\n  '),
  );
  return left.length === 0;
}

async function runSuite(
  target: Target,
  flags: ReturnType<typeof readFlags>,
  stop: () => void,
): Promise<boolean> {
  const { project, only, report } = flags;
  const isChosen = ({ id, isOnRequest }: Assumption): boolean =>
    only.length > 0 ? only.includes(id) : !isOnRequest || flags[id as 'zonal' | 'cache'] === true;
  const chosen = ASSUMPTIONS.filter(isChosen);
  console.log(
    [
      `This runs against ${targetName()}. In the project ${project}, it creates:`,
      ...chosen.map(({ id, creates }) => `  ${creates} (${id})`),
      `Every name starts with ${target.prefix}, and it removes them all at the end. It touches nothing else.`,
      'By list prices, its few thousand requests and few bytes should cost under $0.05.',
      'You need Owner on the project, with the IAM, IAM Credentials and Cloud Resource Manager APIs on.',
    ].join('\n'),
  );
  await agree(flags.yes);
  const earlier = await findLeftovers(target, PREFIX);
  const sweepCommand = `npm run test:live -- --project ${project} --sweep`;
  if (earlier.buckets.length + earlier.accounts.length > 0)
    console.log(`Another run has left something. To remove it: ${sweepCommand}`);
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, stop);

  const outcomes: Outcome[] = [];
  for (const assumption of chosen) {
    outcomes.push(await attempt(assumption, target));
    console.log(lineOf(outcomes.at(-1)!));
  }
  const left = await findLeftovers(target, target.prefix).then(
    (found) =>
      sweep(target, { ...found, accounts: [...new Set([...found.accounts, ...target.accounts])] }),
    (error: Error) => [`The project could not be listed: ${error.message}`],
  );
  const unchosen = ASSUMPTIONS.filter((one) => !isChosen(one)).map((assumption): Outcome => ({
    assumption,
    verdict: 'not run',
    detail: '',
  }));
  writeFileSync(report, reportOf([...outcomes, ...unchosen], left, target));
  if (left.length > 0)
    console.log([`These are left. Remove them later with: ${sweepCommand}`, ...left].join('\n  '));
  console.log(`Wrote ${report}, with names removed. Read it before you attach it to a bug report.`);
  // Google keeps a bucket for an hour after its cache is disabled.
  const isClean = left.every((line) => line.startsWith(`gs://${target.name('cache')}:`));
  return isClean && outcomes.every(({ verdict }) => verdict === 'held');
}

async function main(): Promise<boolean> {
  const flags = readFlags();
  const [metadata, interrupt] = [await startRefusingProxy(), new AbortController()];
  const target = new Target({
    ...flags,
    patienceSeconds: Number(flags.patience),
    token: tokenSource(),
    metadataHost: new URL(metadata.url).host,
    signal: interrupt.signal,
  });
  const stop = (): void => {
    console.error('Stopping after this check, and then cleaning up.');
    interrupt.abort();
  };
  try {
    return await (flags.sweep
      ? sweepEarlierRuns(target, flags.yes)
      : runSuite(target, flags, stop));
  } finally {
    target.close();
    await metadata.close();
  }
}

main().then(
  (isGood) => (process.exitCode = isGood ? 0 : 1),
  (error: Error & { code?: string }) => {
    console.error(`error: ${error.message}`);
    process.exitCode =
      error instanceof UsageError || error.code?.startsWith('ERR_PARSE_ARGS') ? 2 : 1;
  },
);
