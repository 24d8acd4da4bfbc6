import { join } from 'node:path';
import { flatMapConcurrently } from '../../io/cloud/calls.js';
import { findLeftHomes, requireStaff } from '../../io/cloud/homes.js';
import { CloudStorage } from '../../io/cloud/storage.js';
import type { Config } from '../../io/config/load.js';
import { plainAddress } from '../../model/access/email.js';
import { INNER_PATH } from '../../model/bucket/bucket.js';
import { textsIn } from '../../model/collections.js';
import { INTERNET_USD } from '../../model/cost/prices.js';
import { dollars, GIB, sizeText } from '../../model/cost/units.js';
import { teamSlug } from '../../model/course/course.js';
import { currentHomes, type OwnedHome } from '../../model/course/homes.js';
import { localTime, resolveDue } from '../../model/course/time.js';
import { folderPath } from '../../model/names.js';
import { fromFlag, type Place } from '../../model/place.js';
import { badInput, OperationError, ProblemError, quote } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { tellRosterNotes } from '../config-text.js';
import { textCell } from '../csv.js';
import { loadSource, type SourceOptions } from '../source.js';
import { download, type Survey, survey } from './download.js';
import { nearMiss } from './near-miss.js';
import { notesOn } from './notes.js';
import { OutFolder } from './out-folder.js';
import { type CsvRow, EarlierRun } from './record.js';
import { asRecorded, csvRowOf, isoTime, submissionOf, submissionsText } from './report.js';
import { type Source, sourcesOf } from './work.js';

interface CollectOptions extends SourceOptions {
  readonly path?: string;
  readonly out: string;
  readonly due?: string;
  readonly teams?: boolean;
  readonly who?: string;
  readonly yes?: boolean;
}

const MOST_BYTES_UNASKED = GIB;

export async function collect(options: CollectOptions, terminal: Terminal): Promise<Result> {
  const [{ tell }, { who }, startedAt] = [terminal, options, Date.now()];
  const config = await loadSource(options, terminal);
  const { course } = config.deployment;
  const where = { file: config.file };
  if (course === undefined)
    throw badInput(
      'The config has no "course".',
      'Copy from a bucket with "gcloud storage cp".',
      where,
    );
  const [{ timezone }] = course.buckets;
  const path = fromFlag('PATH', (place) => place.read(options.path, pathInHome));
  const given = fromFlag('--due', (place) =>
    options.due === undefined ? undefined : resolveDue(options.due, timezone, place),
  );
  if (options.teams && path !== undefined && course.teams.length === 0)
    throw badInput('The course has no teams.', 'Leave out --teams.', where);
  const out = new OutFolder(options.out);
  const name = `${teamSlug(path ?? '') || 'archive'}${options.teams ? '-teams' : ''}.csv`;
  const earlier = new EarlierRun(join(out.folder, name), timezone);
  const due = given ?? earlier.due;
  tellRosterNotes(config, terminal);
  const isUtc = isZoneAssumed(config, options.due);
  if (isUtc)
    tell(
      `warning: The config has no "timezone", so --due is read as UTC.\n  Fix: If you meant your own zone, add "timezone: ${Intl.DateTimeFormat().resolvedOptions().timeZone}" to ${config.file}, and collect to a new folder.`,
    );

  const cloud = await CloudStorage.connect(config.deployment);
  await requireStaff(cloud, course);
  const left = path === undefined ? await findLeftHomes(cloud, course) : undefined;
  const isWanted = ({ kind }: OwnedHome): boolean =>
    options.teams ? kind === 'teams' : kind === 'students' || path === undefined;
  const all = sourcesOf([...currentHomes(course), ...(left?.homes ?? [])].filter(isWanted), path);
  const sources =
    who === undefined
      ? withRecord(all, earlier, due).map((one) => withDue(one, earlier, due))
      : [withOwnDue(sourceFor(who, all), earlier, given)];
  const job = { cloud, out, sources, isAfresh: who !== undefined };
  const found = await survey(job);
  await agreeToSize(found, options, terminal);

  out.create();
  if (job.isAfresh)
    for (const { folder } of sources) out.moveAside(linesOf(folder, path).join('/'));
  const collected = (await download(job, found, tell)).filter(
    ({ home, files, isKept }) => !home.isLeft || files.objects > 0 || isKept,
  );
  const people = await flatMapConcurrently(collected, async (one) => {
    const row = one.isKept ? earlier.rowOf(one.folder) : undefined;
    if (row) return [asRecorded(submissionOf(one, null), row, pathCell(path))];
    return [submissionOf(one, one.files.objects === 0 ? await nearMiss(cloud, one) : null)];
  });
  const identities = identitiesOf(config);
  const rows = people
    .filter(({ kept }) => !kept)
    .map((person) => ({
      ...csvRowOf(person, timezone, startedAt),
      path: pathCell(path),
      ...identities.get(person.email),
    }));
  const csv = out.saveText(
    name,
    earlier.merged(rows, (row) => job.isAfresh || earlier.isKept(row, due)),
  );
  for (const note of notesOn(people, out, { path, due, who })) tell(`note: ${note}`);

  const failures = collected.flatMap((each) => each.failures);
  const retry = {
    message: `${count(failures.length, 'file')} could not be collected.`,
    fix: 'Run the same command again, which fetches only what is missing.',
  };
  const problems = [
    ...(left?.problems ?? []),
    ...(failures.length > 0 ? [retry] : []),
    ...failures,
  ];
  return {
    json: { people, due: isoTime(due), csv },
    text: linesOf(
      submissionsText(people, timezone),
      due !== undefined &&
        `Due ${localTime(due, timezone)} (${timezone}${isUtc ? ', since the config has no "timezone"' : ''}).`,
      `The files are in ${out.folder}, and this list is in ${csv}.`,
    ).join('\n'),
    error: problems.length > 0 ? new ProblemError(problems) : undefined,
  };
}

const pathCell = (path = ''): string => textCell(path) ?? '';

/** Marks the sources that an earlier run has recorded. */
function withRecord(
  sources: readonly Source[],
  earlier: EarlierRun,
  due: number | undefined,
): Source[] {
  const kept = [...earlier.rows.values()].filter((row) => earlier.isKept(row, due));
  const asked = pathCell(sources[0]?.path);
  // hw1 and HW1 have one list.
  if (kept.length > 0 && !kept.some(({ path }) => (path || asked) === asked))
    throw badInput(
      `This is the record of ${quote(kept[0]?.path)}.`,
      'Give another --out, or collect one student with --who.',
      { file: earlier.file },
    );
  return sources.map((one) => ({ ...one, isKept: earlier.isKept(earlier.rowOf(one.folder), due) }));
}

/** An extension holds until the whole class is given longer. */
function withDue(source: Source, earlier: EarlierRun, due: number | undefined): Source {
  const own = earlier.extensionOf(source.folder);
  const isExtended = own !== undefined && own >= (due ?? own);
  return { ...source, due: isExtended ? own : due, isExtended };
}

/** With `--who`, a deadline other than the class's is an extension. The CSV has whole seconds. */
function withOwnDue(source: Source, earlier: EarlierRun, given: number | undefined): Source {
  if (given === undefined) return withDue(source, earlier, earlier.due);
  return { ...source, due: given, isExtended: given - (given % 1000) !== earlier.due };
}

function sourceFor(who: string, sources: readonly Source[]): Source {
  const address = plainAddress(who);
  const found = sources.find(({ home: { kind, owner, member } }) =>
    kind === 'teams' ? owner === teamSlug(who) : owner === address || member === `user:${address}`,
  );
  if (found) return found;
  throw badInput(
    `${quote(who)} has no home among those to collect.`,
    'Give an address as "tpu-bucket roster" shows it, or a team\'s name with --teams.',
    { file: '--who' },
  );
}

/** By address, each student's names and IDs under the roster's own headers. */
function identitiesOf({ roster }: Config): Map<string | null, CsvRow> {
  const byFile = new Map(roster?.read.map(({ file, identities }) => [file, identities]));
  return new Map(
    roster?.students.map(({ email, file, line }) => {
      const cells = Object.entries(byFile.get(file)?.get(line) ?? {});
      return [email, Object.fromEntries(cells.map((pair) => pair.map(textCell)))];
    }),
  );
}

function isZoneAssumed({ deployment, input }: Config, due: string | undefined): boolean {
  const isGiven = [...textsIn(input)].some(([, path]) => path.at(-1) === 'timezone');
  const hasOffset = /(Z|[+-]\d\d:\d\d)\s*$/i.test(due ?? 'Z');
  return deployment.course?.buckets[0].timezone === 'UTC' && !isGiven && !hasOffset;
}

function pathInHome(text: string, place: Place): string | undefined {
  if (!/^(gs:\/\/|\/|$)/i.test(text))
    return folderPath(text.replace(/^\.\//, ''), place)?.slice(0, -1);
  return place.report(
    `${quote(text)} is not a path inside each home.`,
    `Write what follows ${INNER_PATH}, such as hw1. To archive every home, leave it out.`,
  );
}

async function agreeToSize(
  { all, needed }: Survey,
  { yes }: CollectOptions,
  { tell, prompts }: Terminal,
): Promise<void> {
  const present = all.objects - needed.objects;
  tell(
    `To download: ${sizeText(needed.bytes)} in ${count(needed.objects, 'file')}${present > 0 ? `, with ${count(present, 'more file')} already there` : ''}.`,
  );
  if (yes || needed.bytes <= MOST_BYTES_UNASKED) return;
  const warning = `That is over ${sizeText(MOST_BYTES_UNASKED)}, and costs about ${dollars((needed.bytes / GIB) * INTERNET_USD)} outside Google Cloud.`;
  if (!prompts)
    throw new OperationError(`${warning} Nothing was downloaded.`, 'Add --yes to go ahead.');
  if (!(await prompts.confirm(`${warning} Download it?`)))
    throw new OperationError('Nothing was downloaded.');
}
