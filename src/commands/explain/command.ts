import { ABILITIES } from '../../model/access/abilities.js';
import { plainAddress } from '../../model/access/email.js';
import { PERMISSION, roleHolds } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { describeUse } from '../../model/bucket/purpose.js';
import { describeCache } from '../../model/bucket/rapid.js';
import { findWarnings, type Warnings } from '../../model/checks/warnings.js';
import { groupBy, unique } from '../../model/collections.js';
import { estimateCost } from '../../model/cost/estimate.js';
import { resolveWorkload, type WorkloadFlags } from '../../model/cost/workload.js';
import type { Deployment } from '../../model/deployment.js';
import { badInput, formatProblem } from '../../model/problem.js';
import { count, someOf } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { tellRosterNotes } from '../config-text.js';
import { loadSource, type SourceOptions } from '../source.js';
import { accessRows, accessRowsAt, formatAccess } from './access-table.js';
import {
  type Answer,
  answerAt,
  formatAnswer,
  resolveTarget,
  survey,
  type Target,
  targetUrl,
} from './answer.js';
import { formatCost } from './cost-text.js';
import type { LiveOptions } from './live.js';

interface ExplainOptions extends SourceOptions, WorkloadFlags, LiveOptions {
  readonly live?: boolean;
  readonly json?: boolean;
}

/** A part of the output, in both forms. */
interface Part {
  readonly json: object;
  readonly paragraphs: readonly (readonly string[])[];
}

const MOST_PLACES_SHOWN = 20;

export async function explain(options: ExplainOptions, terminal: Terminal): Promise<Result> {
  const workload = resolveWorkload(options);
  const asksCost =
    (options.size ?? options.checkpointSize ?? options.checkpointsPerDay) !== undefined;
  if (options.format === 'csv' && (!options.live || options.json))
    throw badInput(
      '--format csv lists the live grants.',
      'Give it with --live, and without --json.',
    );
  if (options.live && asksCost)
    throw badInput('--live gives no cost.', 'Leave out --live, or the sizes.');
  const config = await loadSource(options, terminal);
  if (options.live) return (await import('./live.js')).explainLive(config, options, terminal);
  const { deployment } = config;
  const target =
    options.path === undefined ? undefined : resolveTarget(options.path, deployment.buckets);
  const buckets = target === undefined ? deployment.buckets : [target.bucket];
  const now = new Date();

  const parts =
    options.who === undefined
      ? [everyone(deployment, target, now), warningsPart(findWarnings(deployment), buckets)]
      : [oneIdentity(options.who, buckets, target, now)];
  if (options.who === undefined)
    parts.push(...usesPart(buckets, target ? [] : deployment.accounts));
  else parts.unshift(...accountPart(options.who, deployment));
  if (asksCost || (options.who ?? options.path) === undefined) {
    const cost = estimateCost(buckets, workload, target ? undefined : deployment.course);
    parts.push({ json: { cost }, paragraphs: buckets.length > 0 ? [formatCost(cost)] : [] });
  }
  const unseen = blindSpots(buckets);
  parts.push({ json: { unseen }, paragraphs: section("What this can't see", unseen) });

  tellRosterNotes(config, terminal);
  return {
    json: Object.assign({}, ...parts.map(({ json }) => json)),
    text: parts.flatMap((part) => part.paragraphs.map((lines) => lines.join('\n'))).join('\n\n'),
  };
}

/** A student whose access goes to another account would otherwise seem to have none. */
function accountPart(who: string, { course }: Deployment): Part[] {
  const address = plainAddress(who);
  const { email, account } =
    course?.students.find((one) => one.account && [one.email, one.account].includes(address)) ?? {};
  if (account === undefined) return [];
  const sentence = `${email} is on the roster, and the config gives their access to ${account}.`;
  return [{ json: { student: { email, account } }, paragraphs: [[sentence]] }];
}

function oneIdentity(
  who: string,
  buckets: readonly Bucket[],
  target: Target | undefined,
  now: Date,
): Part {
  if (target !== undefined) {
    const answer = answerAt(who, target, now);
    return { json: answer, paragraphs: [formatAnswer(answer)] };
  }
  const found = survey(who, buckets, now);
  const isSure = (place: Answer): boolean => ABILITIES.some((ability) => place[ability]);
  const sure = found.places.filter(isSure);
  const paragraphs = sure.slice(0, MOST_PLACES_SHOWN).map(formatAnswer);
  const hidden = sure.length - MOST_PLACES_SHOWN;
  const doubtOf = (place: Answer): string | null =>
    place.because[ABILITIES.find((ability) => place[ability] === null) ?? 'read'].reason;
  for (const [reason, places] of groupBy(
    found.places.filter((place) => !isSure(place)),
    doubtOf,
  ))
    paragraphs.push([
      `Access to ${someOf(
        places.map(({ path }) => path),
        3,
      )} is unknown: ${reason}.`,
    ]);
  if (hidden > 0) paragraphs.push([`…and ${count(hidden, 'more place')}; --json lists them all.`]);
  if (found.places.length === 0)
    paragraphs.push([`The config gives ${who.trim()} no access at present. --path says why.`]);
  return { json: found, paragraphs };
}

function everyone({ buckets, course }: Deployment, target: Target | undefined, now: Date): Part {
  const access =
    target === undefined
      ? buckets.flatMap((bucket) => accessRows(bucket, course, now))
      : accessRowsAt(target, course, now);
  const granted = new Set(access.map(({ bucket }) => bucket));
  const bare = (target ? [target] : buckets.map((bucket) => ({ bucket, directory: '' })))
    .filter(({ bucket }) => !granted.has(bucket.name))
    .map((place) => [targetUrl(place), '  The config grants nothing here.']);
  const paragraphs = [...formatAccess(access, course), ...bare];
  if (course?.group !== undefined && granted.has(course.bucket)) {
    const group = course.group.member;
    paragraphs.push([`Students are taken to be in ${group}. Checkpoints fail for any who isn't.`]);
  }
  return { json: { access }, paragraphs };
}

/** What `serviceAccounts`, `purpose`, `zonal` and `cache` come to, where the config has any. */
function usesPart(buckets: readonly Bucket[], accounts: Deployment['accounts'] = []): Part[] {
  const chosen = buckets.filter(({ purpose, zonal, cache }) => purpose ?? zonal ?? cache);
  if (chosen.length + accounts.length === 0) return [];
  const uses = chosen.map(({ name, purpose = null, zonal, zones, cache = null }) => {
    return { bucket: name, purpose, zone: (zonal && zones?.[0]) ?? null, cache };
  });
  const serviceAccounts = accounts.map(({ email }) => email);
  const lines = chosen.flatMap((bucket) =>
    linesOf(describeUse(bucket), bucket.cache && describeCache(bucket.cache)).map(
      (line) => `gs://${bucket.name}: ${line}`,
    ),
  );
  const paragraphs = [
    ...section('Service accounts that it creates', serviceAccounts),
    ...section('Uses', lines),
  ];
  return [{ json: { serviceAccounts, uses }, paragraphs }];
}

function warningsPart(found: Warnings, buckets: readonly Bucket[]): Part {
  const names = new Set([undefined, ...buckets.map(({ name }) => name)]);
  const warnings = found.warnings.filter(({ bucket }) => names.has(bucket));
  const waived = found.waived.filter(({ bucket }) => names.has(bucket));
  const lines = [
    ...warnings.flatMap((warning) => formatProblem(warning).split('\n')),
    ...waived.flatMap((each) => [formatProblem({ ...each, fix: '' }), `  Waived: ${each.reason}`]),
  ];
  return { json: { warnings, waived }, paragraphs: section('Warnings', lines) };
}

function section(title: string, lines: readonly string[]): string[][] {
  return lines.length > 0 ? [[title, ...lines.map((line) => `  ${line}`)]] : [];
}

/** What the config can't tell about access to these buckets. */
function blindSpots(buckets: readonly Bucket[]): string[] {
  const grants = buckets.flatMap((bucket) => bucket.grants);
  const foreign = buckets.filter(({ manage }) => manage !== 'create');
  const unknownRoles = unique(grants.map(({ role }) => role)).filter(
    (role) => roleHolds(role, PERMISSION.get) === null,
  );
  return linesOf(
    'Group members: who is in a group, a domain or a principal set.',
    "Project-level roles, and those from above the project. By default a project's Owners and Editors can read and write its buckets, and its Viewers can read them.",
    'Deny policies, and the access scopes of a VM, which can refuse what a grant allows.',
    'Grants made outside this config. Add --live to see them.',
    foreign.length > 0 &&
      `The other grants and settings of ${someOf(foreign.map(({ name }) => `gs://${name}`))}, which this config did not create.`,
    unknownRoles.length > 0 && `The permissions of ${someOf(unknownRoles)}.`,
    grants.some(({ lookedUp }) => lookedUp) &&
      'PROJECT_NUMBER, which Terraform looks up; set "projectNumber" to fill it in.',
  );
}
