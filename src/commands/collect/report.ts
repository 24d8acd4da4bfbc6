import { groupBy } from '../../model/collections.js';
import { sizeText } from '../../model/cost/units.js';
import { urlOf } from '../../model/course/course.js';
import { localTime } from '../../model/course/time.js';
import { quote } from '../../model/problem.js';
import { count, table } from '../../model/words.js';
import { addressCell, textCell } from '../csv.js';
import type { Collected } from './download.js';
import { type CsvRow, instantOf } from './record.js';

const STATUSES = ['on-time', 'late', 'missing'] as const;

type Status = (typeof STATUSES)[number];

/** An entry of `collect --json`: a student or a team. */
export interface Submission extends Pick<Collected, 'folder' | 'renamed'> {
  readonly member: string | null;
  /** On the roster. */
  readonly email: string | null;
  readonly team: string | null;
  readonly url: string;
  readonly status: Status;
  readonly files: number;
  readonly bytes: number;
  readonly lastWrite: string | null;
  /** The deadline that they were held to, which is their own if `extended`. */
  readonly due: string | null;
  readonly extended: boolean;
  readonly lateFiles: number;
  readonly failedFiles: number;
  readonly dropped: boolean;
  /** It is an earlier run's result, from after the deadline. */
  readonly kept: boolean;
  /** It is kept, and what is in the cloud has changed since. */
  readonly changed: boolean;
  /** For someone who is missing, a path in their home that is almost the right one. */
  readonly nearMiss: string | null;
}

export function submissionOf(collected: Collected, nearMiss: string | null): Submission {
  const { home, path = '', folder, due, files, lateFiles, renamed, failures } = collected;
  return {
    member: home.member,
    email: home.member && home.owner,
    team: home.team,
    url: urlOf(home) + path,
    folder,
    status: files.objects === 0 ? 'missing' : lateFiles.objects > 0 ? 'late' : 'on-time',
    files: files.objects,
    bytes: files.bytes,
    lastWrite: files.lastWriteText,
    due: isoTime(due),
    extended: collected.isExtended ?? false,
    lateFiles: lateFiles.objects,
    failedFiles: failures.length,
    dropped: home.isLeft,
    renamed,
    kept: false,
    changed: false,
    nearMiss,
  };
}

/** Returns what an earlier run recorded of someone, who has this in the cloud `now`. */
export function asRecorded(now: Submission, row: CsvRow, path: string): Submission {
  const [files, bytes, time] = [Number(row.files), Number(row.bytes), instantOf(row.last_write)];
  // The CSV has whole seconds.
  const isLater = Date.parse(now.lastWrite ?? '') >= time + 1000;
  return {
    ...now,
    status: 'on-time',
    files,
    bytes,
    lastWrite: isoTime(time),
    due: isoTime(instantOf(row.due)) ?? now.due,
    extended: !!row.extended_to,
    kept: true,
    changed: (row.path || path) === path && (files !== now.files || bytes !== now.bytes || isLater),
  };
}

export function isoTime(millis = NaN): string | null {
  return Number.isNaN(millis) ? null : new Date(millis).toISOString();
}

function timeIn(zone: string, time: string | null): string {
  return time === null ? '' : localTime(Date.parse(time), zone);
}

export function csvRowOf(person: Submission, zone: string, collectedAt: number): CsvRow {
  const due = timeIn(zone, person.due);
  return {
    email: addressCell(person.email),
    member: person.member ?? undefined,
    team: textCell(person.team),
    status: person.status,
    last_write: timeIn(zone, person.lastWrite),
    files: String(person.files),
    bytes: String(person.bytes),
    late_files: String(person.lateFiles),
    failed_files: String(person.failedFiles),
    dropped: person.dropped ? 'yes' : 'no',
    folder: textCell(person.folder),
    renamed: textCell(person.renamed.length > 0 ? JSON.stringify(person.renamed) : null),
    near_miss: textCell(person.nearMiss),
    due,
    extended_to: person.extended ? due : '',
    final: collectedAt > Date.parse(person.due ?? '') ? 'yes' : 'no',
  };
}

export function submissionsText(people: readonly Submission[], zone: string): string[] {
  const byStatus = groupBy(people, ({ status }) => status);
  const rows = people.map((person) => [
    `${person.email ?? (person.team === null ? person.folder : quote(person.team))}${person.dropped ? ' (dropped)' : ''}`,
    person.status,
    ...(person.files === 0 ? [] : [count(person.files, 'file'), sizeText(person.bytes)]),
    timeIn(zone, person.lastWrite),
    ...(person.extended ? [`extended to ${timeIn(zone, person.due)}`] : []),
    ...(person.nearMiss === null ? [] : [`but has ${quote(person.nearMiss)}`]),
  ]);
  const totals = STATUSES.map((status) => `${byStatus.get(status)?.length ?? 0} ${status}`);
  return [...table(rows), '', `${totals.join(', ')}.`];
}
