import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import { CloudStorage, type StoredPolicy } from '../../io/cloud/storage.js';

import type { Account } from '../../model/access/accounts.js';
import { scopeUrl } from '../../model/access/grants.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { ZONAL_CLASS } from '../../model/bucket/rapid.js';
import { liveSettings, type Settings } from '../../model/bucket/settings.js';
import { unique } from '../../model/collections.js';
import type { Deployment } from '../../model/deployment.js';
import { badInput, formatProblem, OperationError } from '../../model/problem.js';
import { holdsExpression } from '../../model/tokens.js';
import { duration, someOf } from '../../model/words.js';
import type { Result, Terminal } from '../command.js';
import { commandFor } from '../config-text.js';
import { loadSource, type SourceOptions } from '../source.js';
import { requireAccess, type Trial, tryAsAccount } from './as-account.js';
import { checkGrants } from './policy.js';
import { runProbe } from './probe.js';
import { BucketFindings, formatReports, SPREAD_REMINDER } from './report.js';
import { checkAccounts, checkCaches } from './services.js';
import { checkSettings } from './settings.js';

interface VerifyOptions extends SourceOptions {
  /** False with `--no-probe`. */
  readonly probe?: boolean;
  readonly as?: string;
  readonly wait?: boolean;
}

/** What the checks of every bucket share. */
interface Run {
  readonly cloud: CloudStorage;
  readonly accounts: readonly Account[];
  readonly probe: boolean;
  readonly trial?: Trial;
  /** After it, no probe is started. */
  readonly signal: AbortSignal;
}

/** Google says that a grant can take 7 minutes or more to spread. */
const MOST_WAIT_SECONDS = 10 * 60;
const LONGEST_PAUSE_SECONDS = 15;

export async function verify(options: VerifyOptions, terminal: Terminal): Promise<Result> {
  const { tell } = terminal;
  const { as: who, probe = true } = options;
  if (who !== undefined && !probe)
    throw badInput(
      '--as and --no-probe are both given.',
      'Use one or the other: --as names the account that runs the probe.',
    );
  const config = await loadSource(options, terminal);
  const { deployment } = config;
  const cloud = await CloudStorage.connect(deployment);
  const buckets = config.app
    ? await (await import('./app-buckets.js')).deployedBuckets(config, cloud, tell)
    : deployment.buckets;
  if (who !== undefined) requireAccess(who, buckets);
  const signal = onInterrupt(tell);
  const check = (some: readonly Bucket[]): Promise<BucketFindings[]> => {
    const trial = who === undefined ? undefined : { who, cloud, connectAs: connector(deployment) };
    const run = { cloud, accounts: deployment.accounts ?? [], probe, trial, signal };
    return flatMapConcurrently(some, async (bucket) => {
      const report = new BucketFindings(bucket, commandFor(config, 'deploy'));
      if (!signal.aborted) await verifyBucket(run, report);
      return [report];
    });
  };
  const first = await check(buckets);
  const reports = options.wait ? await whileSpreading(first, check, signal, tell) : first;
  const findings = reports.flatMap((report) => report.findings);
  if (signal.aborted) {
    for (const finding of findings) if (finding.id === 'probe') tell(formatProblem(finding));
    throw new OperationError('Interrupted before every check had run.');
  }

  const ok = findings.length === 0;
  const json = {
    ok,
    buckets: reports.map(({ bucket, findings: own, probe }) => ({
      name: bucket.name,
      ok: own.length === 0,
      probe,
    })),
    findings: findings.map(({ bucket, id: kind, message, fix }) => ({
      bucket,
      kind,
      message,
      fix,
    })),
    notes: reports.flatMap((report) => report.notes),
    reminder: SPREAD_REMINDER,
  };
  return { json, text: formatReports(reports).join('\n'), hasFailed: !ok };
}

/** Signs in as each account once. */
function connector(deployment: Deployment): Trial['connectAs'] {
  const clients = new Map<string, Promise<CloudStorage>>();
  return (actAs) => {
    const client = clients.get(actAs) ?? CloudStorage.connect({ ...deployment, actAs });
    clients.set(actAs, client);
    return client;
  };
}

/** Checks again each bucket that has only findings that may clear as grants propagate. */
async function whileSpreading(
  first: readonly BucketFindings[],
  check: (buckets: readonly Bucket[]) => Promise<BucketFindings[]>,
  signal: AbortSignal,
  tell: Terminal['tell'],
): Promise<BucketFindings[]> {
  const latest = new Map(first.map((report) => [report.bucket, report]));
  const start = Date.now();
  for (let pause = 2; ; pause = Math.min(pause * 2, LONGEST_PAUSE_SECONDS)) {
    const waiting = [...latest.values()].filter(({ isWorthWaiting }) => isWorthWaiting);
    const left = MOST_WAIT_SECONDS - (Date.now() - start) / 1000;
    const [reason] = waiting[0]?.findings ?? [];
    if (reason === undefined || left <= 0 || signal.aborted) return [...latest.values()];
    // It may be no matter of time, so the fix is shown before the wait.
    if (pause === 2) tell(formatProblem(reason));
    const urls = someOf(
      waiting.map(({ bucket }) => `gs://${bucket.name}`),
      3,
    );
    tell(`Waiting for grants to spread to ${urls}, for up to ${duration(left)} more…`);
    await sleep(pause * 1000, undefined, { signal }).catch(() => undefined);
    for (const report of await check(waiting.map(({ bucket }) => bucket)))
      latest.set(report.bucket, report);
  }
}

/** Stopping at once could leave a probe object behind. A second signal does stop at once. */
function onInterrupt(tell: Terminal['tell']): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.once(name, () => {
      tell('Stopping once the probes under way have cleaned up…');
      controller.abort();
    });
  }
  return controller.signal;
}

/** A failed call is a finding, and stops no other check. */
async function verifyBucket(
  { cloud, accounts, probe, trial, signal }: Run,
  report: BucketFindings,
): Promise<void> {
  const { bucket } = report;
  if (holdsExpression(bucket.name))
    return report.find('missing-bucket', 'The state has no name for it yet.');
  const answer = await attempt(cloud.getBucket(bucket.name));
  if (answer === undefined) {
    const elsewhere = `Check the name: "manage: ${bucket.manage}" needs a bucket that exists.`;
    const fix = bucket.manage === 'create' ? report.deploy : elsewhere;
    return report.find('missing-bucket', 'The bucket does not exist.', fix);
  }
  const live = answer instanceof CloudError ? undefined : answer;
  if (answer instanceof CloudError) {
    report.unchecked('The settings', answer);
    if (answer.status !== 403) return;
  } else {
    checkSettings(answer, report);
  }

  const settings = live && liveSettings(live);
  const isUniform = settings === undefined || settings.uniformBucketLevelAccess === true;
  if (!isUniform)
    report.note('Uniform access is off, and the ACLs of objects were not checked for public ones.');
  checkGrants(
    await readPolicies(cloud, isUniform, report),
    live?.projectNumber?.toString(),
    report,
  );
  const placeholders = await readEach(report, 'The placeholder', bucket.placeholders, (name) =>
    cloud.getObject(bucket.name, name),
  );
  for (const [name] of placeholders.filter(([, object]) => object === undefined)) {
    const message = `The placeholder ${name} is missing, so checkpoints may fail while its directory is empty.`;
    report.find('missing-placeholder', message);
  }

  await checkCaches(cloud, report);
  await checkAccounts(cloud, accounts, report);

  if (!probe || signal.aborted) return;
  const obstacle = probeObstacle(bucket, settings);
  if (trial) await tryAsAccount(trial, report, live?.projectNumber?.toString(), obstacle);
  else if (obstacle !== undefined) report.note(`The probe was skipped: ${obstacle}.`);
  else await runProbe(cloud, report);
}

/** Why a probe object could not be written, or might not be deletable. */
function probeObstacle(
  { manage, storage, zonal }: Bucket,
  live: Settings | undefined,
): string | undefined {
  if (zonal || live?.storageClass === ZONAL_CLASS)
    return 'a zonal bucket takes no writes through the JSON API';
  if (live === undefined && manage !== 'create')
    return 'without the settings, a retention policy that would keep its object cannot be ruled out';
  if ((live ?? storage).retentionDays) return 'the retention policy would keep its object';
  if ((live ?? storage).defaultEventBasedHold) return 'the default hold would keep its object';
  return undefined;
}

/** By folder: those of the bucket, of the config's folders and of any others. */
async function readPolicies(
  cloud: CloudStorage,
  mayHaveFolders: boolean,
  report: BucketFindings,
): Promise<Map<string | undefined, StoredPolicy>> {
  const { name: bucket, folders: own } = report.bucket;
  const live = mayHaveFolders ? await attempt(cloud.folders(bucket)) : [];
  if (live instanceof CloudError) report.unchecked('Managed folders outside the config', live);
  const folders = [undefined, ...unique([...own, ...(Array.isArray(live) ? live.reverse() : [])])];
  const answers = await readEach(report, 'The grants on', folders, (folder) =>
    cloud.storedPolicy({ bucket, folder }),
  );
  const policies = new Map<string | undefined, StoredPolicy>();
  for (const [folder, policy] of answers) {
    if (policy !== undefined) policies.set(folder, policy);
    else if (folder === undefined)
      report.find('missing-bucket', 'The bucket has just been deleted.');
    else if (own.includes(folder))
      report.find('missing-folder', `The managed folder ${folder} is missing, with its grants.`);
  }
  return policies;
}

/** The answers for the paths that could be read. The rest make one finding, however many. */
async function readEach<P extends string | undefined, T>(
  report: BucketFindings,
  subject: string,
  paths: readonly P[],
  read: (path: P) => Promise<T>,
): Promise<[P, T][]> {
  const answers = await flatMapConcurrently(paths, async (path) => [
    [path, await attempt(read(path))] as const,
  ]);
  const failed = answers.filter(
    (answer): answer is [P, CloudError] => answer[1] instanceof CloudError,
  );
  const urls = failed.map(([folder]) => scopeUrl({ bucket: report.bucket.name, folder }));
  if (failed[0]) report.unchecked(`${subject} ${someOf(urls, 3)}`, failed[0][1]);
  return answers.filter((answer): answer is [P, Awaited<T>] => !(answer[1] instanceof CloudError));
}
