import { existsSync, writeFileSync } from 'node:fs';
import { flatMapConcurrently, unless } from '../../io/cloud/calls.js';
import { configFromFlags, differsFromSaved, hasBucketFlags } from '../../io/config/flags.js';
import { type Config, DEFAULT_CONFIG } from '../../io/config/load.js';
import { starterConfig } from '../../io/config/starter.js';
import { bucketsToCreate } from '../../io/terraform/plan.js';
import { describeBackend } from '../../model/backend.js';
import { urlOf } from '../../model/course/course.js';
import { badInput, OperationError, type Problem, ProblemError } from '../../model/problem.js';
import { holdsExpression } from '../../model/tokens.js';
import { someOf } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { commandFor, tellWarnings } from '../config-text.js';
import { nextForJob } from '../connect/next.js';
import { loadSource } from '../source.js';
import { withApproval } from './approved-file.js';
import { reportFromPlan } from './from-plan.js';
import { findUnrecordedGrants } from './outside-grants.js';
import { reportAccess } from './report/access.js';
import type { PlanReport } from './report/report.js';
import { tellNewRosterNotes } from './roster-notes.js';
import { allowancesOf, type PlanOptions, review, showReport } from './review.js';

export async function plan(options: PlanOptions, terminal: Terminal): Promise<Result> {
  const { from, json, format } = options;
  if (json && format !== undefined)
    throw badInput(`--json and --format ${format} are both given.`, 'Use one or the other.');
  if (from !== undefined) {
    const other = (['config', 'app', 'stack', 'env'] as const).find(
      (flag) => options[flag] !== undefined,
    );
    if (other) throw badInput(`--from and --${other} are both given.`, 'Use one or the other.');
    const report = await reportFromPlan(from, allowancesOf(options));
    showReport(report, options, terminal);
    return planResult(report, [], options);
  }
  const config = await loadSource(options, terminal);
  const { warnings } = tellWarnings(config, terminal);
  return review('plan', config, options, terminal, ({ report, plan: planned }) => {
    // A plan only reads, so it works even for someone who may create nothing.
    const doctor =
      bucketsToCreate(planned.steps).size > 0 &&
      `To check that you can create these buckets, run: ${commandFor(config, 'doctor')}`;
    const next = linesOf('', doctor, `Next: ${commandFor(config, 'deploy')}`);
    return planResult(
      json ? withApproval(report, planned, config.env) : report,
      warnings,
      options,
      next.join('\n'),
    );
  });
}

export function planResult(
  report: PlanReport,
  warnings: readonly Problem[],
  { format, check = false }: PlanOptions,
  next = '',
): Result {
  const isRefused = report.refusals.length > 0;
  return {
    json: { ...report, warnings },
    text: report.changes && !isRefused && format !== 'markdown' ? next : '',
    hasFailed: isRefused || (check && (report.changes || report.public !== undefined)),
  };
}

export async function deploy(options: PlanOptions, terminal: Terminal): Promise<Result> {
  const config = hasBucketFlags(options)
    ? flagsConfig(options)
    : await loadSource(options, terminal);
  const rosterNotes = tellNewRosterNotes(config, terminal);
  tellWarnings({ ...config, roster: undefined }, terminal);
  return review('deploy', config, options, terminal, async ({ report, execute }) => {
    // Saved only once agreed to, so that a mistyped flag doesn't stay; but before there is any state.
    if (hasBucketFlags(options) && !existsSync(config.file)) {
      writeFileSync(config.file, starterConfig(options), { flag: 'wx' });
      terminal.tell(
        `Saved the flags as ${config.file}. From now on, edit that and run "${commandFor(config, 'deploy')}".`,
      );
    }
    const problems = await execute();
    rosterNotes.markSeen();
    const error = problems.length > 0 ? new ProblemError(problems) : undefined;
    return { text: ['', ...nextSteps(config, report)].join('\n'), error };
  });
}

export async function destroy(options: PlanOptions, terminal: Terminal): Promise<Result> {
  const config = await loadSource(options, terminal);
  const { backend } = config.deployment;
  return review(
    'destroy',
    config,
    options,
    terminal,
    async ({ plan: destroyed, report, cloud, execute }) => {
      await execute();
      const state = describeBackend(backend);
      const absent = destroyed.deployment.buckets.filter(
        ({ name, manage }) =>
          manage === 'create' && !holdsExpression(name) && !destroyed.state.buckets.includes(name),
      );
      const left = await flatMapConcurrently(absent, async ({ name }) =>
        (await unless(403, cloud.getBucket(name))) ? [`gs://${name}`] : [],
      );
      if (left.length > 0) {
        throw new OperationError(
          `Not destroyed, since the state in ${state} doesn't know of it: ${someOf(left)}.`,
          `After an interrupted deploy, run "${commandFor(config, 'deploy')}" and destroy again. Otherwise put back the "state", or the .tfstate file, that it was deployed with.`,
        );
      }
      const unrecorded = reportAccess(await findUnrecordedGrants(destroyed, cloud));
      if (unrecorded.length > 0) {
        const lines = unrecorded.map(
          ({ member, roles, on }) => `  ${member} keeps ${roles.join(', ')} on ${on}`,
        );
        throw new OperationError(
          `These grants of the config are not revoked, since the state in ${state} doesn't know of them:\n${lines.join('\n')}`,
          `Put back the "state", or the .tfstate file, that they were deployed with. Or run "${commandFor(config, 'deploy')}", which adds them to the state, and destroy again. If they were made by hand and should stay, remove them from the config.`,
        );
      }
      const lines = linesOf(
        report.changes ? '\nDestroyed.' : `The state in ${state} holds nothing to destroy.`,
        backend.type === 'gcs' &&
          `The state's bucket, gs://${String(backend.settings.bucket)}, stays. The old states in it name everyone who had access, so delete the bucket once nothing else uses it.`,
      );
      return { text: lines.join('\n') };
    },
  );
}

function flagsConfig(options: PlanOptions): Config {
  if (options.app !== undefined)
    throw badInput('--app and the bucket flags are both given.', 'Use one or the other.');
  const config = configFromFlags(options, options.config ?? DEFAULT_CONFIG);
  if (!differsFromSaved(config)) return config;
  throw badInput(
    'The flags differ from this config, whose state they would share.',
    `Edit it and run "${commandFor(config, 'deploy')}" without them. For a separate deployment, add --config OTHER.yaml.`,
    { file: config.file },
  );
}

function nextSteps(config: Config, report: PlanReport): string[] {
  const { buckets, course, backend } = config.deployment;
  const urls = buckets
    .filter((bucket) => bucket.course !== 'home')
    .map(({ name }) => `gs://${name}`);
  // A shared state, or a grant to anything but a person, marks a platform team's deployment.
  const isPersonal =
    backend.type === 'local' &&
    buckets.every(({ grants }) => grants.every(({ member }) => member.startsWith('user:')));
  const forJob =
    nextForJob(config) ??
    (course || isPersonal
      ? `"${commandFor(config, 'handout', '--format', 'ipynb')}" prints a notebook to start from`
      : `"${commandFor(config, 'explain')}" shows who can do what`);
  return linesOf(
    `Deployed: ${someOf(urls, 20) || 'no buckets'}. The state is in ${describeBackend(backend)}; keep it.`,
    report.gains.length > 0 &&
      'New grants usually work within 2 minutes, and sometimes take 7 or more.',
    course &&
      report.buckets.some(({ name, action }) => name === course.bucket && action === 'create') &&
      `Upload the shared data: gcloud storage cp --recursive ./data/* ${urlOf(course.shared)}`,
    `Next: "${commandFor(config, 'verify')}" checks the access, and ${forJob}.`,
  );
}
