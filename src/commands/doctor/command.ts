import { existsSync } from 'node:fs';
import { attempt } from '../../io/cloud/calls.js';
import { ProjectApi } from '../../io/cloud/project.js';
import { CloudStorage } from '../../io/cloud/storage.js';
import { type Config, DEFAULT_CONFIG } from '../../io/config/load.js';
import { findFormer } from '../../io/state/move.js';
import { StateStore } from '../../io/state/store.js';
import { Workspace } from '../../io/state/workspace.js';
import { findBinary } from '../../io/terraform/process.js';
import { stateBucketOf } from '../../model/backend.js';
import { NO_PROJECT } from '../../model/deployment.js';
import { OperationError, visibleLines } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { commandFor } from '../config-text.js';
import { findUnfinished } from '../deploy/unfinished.js';
import { loadSource, type SourceOptions } from '../source.js';
import { terraformFor } from '../terraform-for.js';
import { checkExisting, checkNames, checkStateBucket, lookUp } from './buckets.js';
import { type Check, CLOUD_CHECKS, skipped, subjectOf } from './check.js';
import { checkProjects } from './project.js';
import { checkCredentials, checkGcloud, checkTerraform, failedWith } from './tools.js';

export async function doctor(options: SourceOptions, terminal: Terminal): Promise<Result> {
  const { config: file, app, env, stack } = options;
  const hasSource = (file ?? app ?? env ?? stack) !== undefined || existsSync(DEFAULT_CONFIG);
  const config = hasSource ? await loadSource(options, terminal) : undefined;
  const checks = [await checkTerraform(), checkGcloud(), ...(await checkCloud(config, terminal))];
  const ok = checks.every(({ status }) => status !== 'fail');
  const lines = checks.flatMap(({ status, message, fix }) =>
    linesOf(
      `${status.padEnd(7)}  ${message.replace(/\s*\n\s*/g, ' ')}`,
      fix !== '' && `         Fix: ${fix}`,
    ),
  );
  return {
    json: {
      ok,
      checks: checks.map(({ id, status, message, fix }) => ({ id, status, message, fix })),
    },
    text: visibleLines([...lines, '', conclusion(checks, config)].join('\n')),
    hasFailed: !ok,
  };
}

function conclusion(checks: readonly Check[], config: Config | undefined): string {
  const [failures, skips] = [
    checks.filter(({ status }) => status === 'fail'),
    checks.filter(({ status }) => status === 'skipped'),
  ];
  if (failures.length > 0)
    return `${count(failures.length, 'check')} failed. Apply the fixes from the top down, and run this again. A change can take a minute to work.`;
  if (config === undefined)
    return `There is no ${DEFAULT_CONFIG} here, so no project was checked. "tpu-bucket init" writes one.`;
  return `No check failed${skips.length > 0 ? `, but ${skips.length} could not run` : ''}. Next: ${commandFor(config, 'deploy')}`;
}

async function checkCloud(config: Config | undefined, terminal: Terminal): Promise<Check[]> {
  let signIn: Check;
  try {
    const cloud = await CloudStorage.connect(config?.deployment ?? { project: NO_PROJECT });
    signIn = await checkCredentials(cloud, new ProjectApi(cloud.signedIn));
    if (config && signIn.status === 'pass')
      return [signIn, ...(await checkConfig(config, cloud, terminal))];
  } catch (error) {
    signIn = failedWith('credentials', error);
  }
  const rest = CLOUD_CHECKS.map((id) => skipped(id, `"${id}"`, 'It needs working credentials.'));
  return [signIn, ...(config ? rest : [])];
}

async function checkConfig(
  config: Config,
  cloud: CloudStorage,
  terminal: Terminal,
): Promise<Check[]> {
  const { buckets, accounts = [], backend } = config.deployment;
  const stateBucket = stateBucketOf(backend);
  const all = await lookUp(cloud, buckets);
  const [ours, others] = [
    all.filter(({ bucket }) => bucket.manage === 'create'),
    all.filter(({ bucket }) => bucket.manage !== 'create'),
  ];
  const deployed = ours.some(({ answer }) => answer)
    ? await ownBucketNames(config, cloud, terminal)
    : [];
  const fresh = ours.filter(
    ({ bucket, answer }) => !answer || (Array.isArray(deployed) && !deployed.includes(bucket.name)),
  );
  const liveAccounts = await Promise.all(
    accounts.map(({ email }) => attempt(cloud.getAccount(email))),
  );
  const subject = subjectOf({
    config,
    cloud,
    newBuckets: fresh.map(({ bucket }) => bucket),
    createsAccounts: liveAccounts.some((live) => !live || live instanceof Error),
    createsStateBucket: stateBucket !== undefined && !(await attempt(cloud.getBucket(stateBucket))),
  });
  const found = await Promise.all([
    checkProjects(subject),
    checkExisting([...ours.filter((one) => !fresh.includes(one)), ...others], subject),
    checkStateBucket(subject),
  ]);
  return [
    ...found.flat(),
    ...checkNames(fresh, subject),
    ...(Array.isArray(deployed) ? [] : [deployed]),
  ];
}

/** Returns the buckets that this config has made, or the check that is skipped if its state can't be read. */
async function ownBucketNames(
  config: Config,
  cloud: CloudStorage,
  { tell }: Terminal,
): Promise<string[] | Check> {
  const workspace = new Workspace(config);
  try {
    return await workspace.lock.during(async () => {
      workspace.prepare();
      // A local state is read without Terraform.
      const binary = config.deployment.backend.type === 'local' ? 'terraform' : findBinary();
      const access = { config, workspace, cloud, tell, binary, isReadOnly: true };
      const store = new StateStore(access, await terraformFor(workspace.stackFolder, config));
      const here = await store.load();
      const { state, pending } = (await findFormer(store, here)) ?? here;
      const made = await findUnfinished(cloud, { ...pending, grants: [] }, state);
      return [...state.buckets, ...made.creations.map(({ bucket }) => bucket)];
    });
  } catch (error) {
    if (!(error instanceof OperationError)) throw error;
    return skipped(
      'bucket-name',
      "Whether the buckets that exist are this config's own",
      error.message,
    );
  }
}
