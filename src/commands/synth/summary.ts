import { ACCOUNT_RIGHTS } from '../../model/access/accounts.js';
import { describeRoles } from '../../model/access/roles.js';
import {
  type Bucket,
  PLACEHOLDER_NAME,
  SECONDS_PER_NEW_BUCKET,
} from '../../model/bucket/bucket.js';
import { describeRule } from '../../model/bucket/lifecycle.js';
import { describeUse } from '../../model/bucket/purpose.js';
import { CACHE_CREATION_HOURS, describeCache } from '../../model/bucket/rapid.js';
import { allRules } from '../../model/bucket/storage.js';
import { groupBy, unique } from '../../model/collections.js';
import { estimateCost } from '../../model/cost/estimate.js';
import { describeCachePrice } from '../../model/cost/prices.js';
import { shareOf, softDeleteExample, TYPICAL } from '../../model/cost/workload.js';
import { type Course, urlOf } from '../../model/course/course.js';
import type { Deployment } from '../../model/deployment.js';
import { count, duration, table } from '../../model/words.js';
import { linesOf } from '../command.js';
import { describeWorkload, totalRows } from '../explain/cost-text.js';

const MOST_BUCKETS_SHOWN = 50;
const MOST_ROWS_SHOWN = 40;

const SCOPE_NOTE =
  'Create the TPU VM with --scopes=cloud-platform: with a read-only scope, no grant lets it write.';
const VERBS = { create: 'Creates', import: 'Imports', grants: 'Adds access to' } as const;

/** What a deployment creates and who gets what, for people. */
export function summarize({ buckets, course, accounts = [] }: Deployment): string[] {
  const shown = buckets.filter((bucket) => bucket.course !== 'home');
  const hidden = shown.length - MOST_BUCKETS_SHOWN;
  const paragraphs = [
    linesOf(
      accounts.map(({ email }) => `Creates the service account ${email}`),
      accounts.length > 0 && `  ${ACCOUNT_RIGHTS}`,
    ),
    ...shown
      .slice(0, MOST_BUCKETS_SHOWN)
      .map((bucket) => describeBucket(bucket, bucket.course && course)),
    hidden > 0
      ? [`…and ${count(hidden, 'more bucket')}; "tpu-bucket explain" lists them all.`]
      : [],
    costNote(shown, course),
    linesOf(
      softDeleteNote(shown),
      shown.some(({ cache }) => cache) &&
        `${describeCachePrice()} Google can take up to ${CACHE_CREATION_HOURS} hours to create one.`,
      (accounts.length > 0 || shown.some(grantsToDefaultVm)) && SCOPE_NOTE,
    ),
  ];
  return paragraphs.filter(({ length }) => length > 0).flatMap((lines) => [...lines, '']);
}

function describeBucket(bucket: Bucket, course: Course | undefined): string[] {
  const { name, location, project, manage, storage, grants, cache } = bucket;
  const where = manage === 'grants' ? '' : ` in ${location}, project ${project.id}`;
  const inClass = [
    ...(course?.students ?? []),
    ...(course?.teams.flatMap(({ writers }) => writers) ?? []),
  ];
  const students = new Set(inClass.map(({ member }) => member));
  const staff = new Set(course?.staff.map(({ member }) => member));
  const listed = grants.filter(
    ({ member, folder }) =>
      course === undefined ||
      (folder === undefined &&
        (!students.has(member) || staff.has(member)) &&
        member !== course.group?.member),
  );
  const alike = groupBy(listed, (grant) =>
    [grant.key, grant.folder, grant.condition?.day].join('\n'),
  );
  const rows = [...alike.values()].map((group) => {
    const [{ member, folder, condition }] = group;
    const limits = linesOf(folder && `in ${folder}`, condition && `until ${condition.day}`);
    return [member, `${describeRoles(group.map(({ role }) => role))} ${limits.join(' ')}`];
  });
  const more = rows.length - MOST_ROWS_SHOWN;
  const innerPaths = bucket.placeholders.map((path) => path.slice(0, -PLACEHOLDER_NAME.length));
  return linesOf(
    `${VERBS[manage]} gs://${name}${where}`,
    table(rows.slice(0, MOST_ROWS_SHOWN), '  '),
    more > 0 && `  …and ${more} more; "tpu-bucket explain" lists them all.`,
    grants.some(({ lookedUp }) => lookedUp) && '  Terraform looks up PROJECT_NUMBER when it plans.',
    !course && innerPaths.map((path) => `  The folder's writers use gs://${name}/${path}`),
    describeUse(bucket).map((line) => `  ${line}`),
    cache && `  ${describeCache(cache)}`,
    allRules(storage).map((rule) => `  ${describeRule(rule)}`),
    course && describeCourse(course).map((line) => `  ${line}`),
  );
}

function describeCourse(course: Course): string[] {
  const { students, teams, shared, layout, ends, group, buckets } = course;
  const homes = `${count(students.length, 'student')}${teams.length > 0 ? ` and ${count(teams.length, 'team')}` : ''}`;
  return linesOf(
    layout === 'folders'
      ? `A private folder each for ${homes}.`
      : `A bucket each for ${homes}. Google creates about one in ${SECONDS_PER_NEW_BUCKET} s, so the first deploy takes about ${duration(buckets.length * SECONDS_PER_NEW_BUCKET)}.`,
    `${group === undefined ? 'The class' : `${group.member}, whose members you manage,`} reads ${urlOf(shared)}`,
    ends && `Students can write until the end of ${ends.day} (${ends.instant}), then only read.`,
    students.flatMap(({ email, account, ends: own }) =>
      linesOf(
        account && `${account} has the access of ${email}.`,
        own && own.day !== ends?.day && `${email} can write until the end of ${own.day}.`,
      ),
    ),
    teams.flatMap(({ home, writers }) =>
      writers.map(({ member }) => `${member} writes in ${urlOf(home)} and reads the shared area.`),
    ),
  );
}

function costNote(buckets: readonly Bucket[], course: Course | undefined): string[] {
  const estimate = estimateCost(buckets, TYPICAL, course);
  if (estimate.buckets.length === 0) return [];
  return [
    `Cost for ${describeWorkload(estimate)}${course ? ', for each student' : ''}:`,
    ...table(totalRows(estimate), '  '),
    '  "tpu-bucket explain" shows each charge, and takes your own sizes.',
  ];
}

function softDeleteNote(buckets: readonly Bucket[]): string[] {
  // A purpose has said its own.
  const general = buckets.filter(
    (bucket) => !bucket.purpose && !bucket.zonal && shareOf(bucket, TYPICAL).checkpointGib > 0,
  );
  const settings = unique(general.flatMap(({ storage }) => storage.softDeleteDays ?? []));
  if (settings.length === 0) return [];
  const days = Math.max(...settings);
  if (days === 0)
    return [
      'Soft delete is off: overwritten checkpoints cost nothing, and no delete can be undone.',
    ];
  return [
    `Soft delete keeps, and bills, deleted and overwritten objects for ${settings.length > 1 ? 'up to ' : ''}${days} days:`,
    `  ${softDeleteExample(days)}.`,
    '  "softDeleteDays: 0" saves that and removes the undo.',
  ];
}

function grantsToDefaultVm({ grants }: Bucket): boolean {
  return grants.some(({ member }) => member.endsWith('-compute@developer.gserviceaccount.com'));
}
