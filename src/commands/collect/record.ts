// The CSV of an earlier run. Once it was made after the deadline, it is the record of who was on time.
// Graders add columns to it and save it from a spreadsheet, and the earlier releases wrote fewer.
import { existsSync, statSync } from 'node:fs';
import { decodeText, MIB, readLimited } from '../../io/files.js';
import { splitText } from '../../io/roster/delimited.js';
import { unique } from '../../model/collections.js';
import { resolveDue } from '../../model/course/time.js';
import { checked } from '../../model/place.js';
import { badInput } from '../../model/problem.js';
import { csvOf, textCell } from '../csv.js';

/** A row's cells as they are written, by their headers. */
export type CsvRow = Readonly<Record<string, string | undefined>>;

export class EarlierRun {
  private readonly columns: readonly string[] = [];
  /** By their `folder`. */
  readonly rows: ReadonlyMap<string, CsvRow> = new Map();
  private readonly extensions = new Map<CsvRow | undefined, number | undefined>();
  private readonly savedAt: number = 0;

  constructor(
    readonly file: string,
    zone: string,
  ) {
    if (!existsSync(file) || !statSync(file).isFile()) return;
    const text = decodeText(readLimited(file, { maxBytes: 64 * MIB, what: 'list' }));
    const {
      rows: [header, ...body],
      unclosedAt,
    } = splitText(text.replace(/\r\n?/g, '\n'));
    // A grader's new column may have no header, or the same as another.
    const columns = (header?.cells ?? []).map((name, i, all) =>
      name && all.indexOf(name) === i ? name : `column ${i + 1}`,
    );
    if (!columns.includes('status') && !columns.includes('late_files')) return;
    if (unclosedAt !== undefined || !columns.includes('folder'))
      throw badInput(
        "This list from an earlier run can't be read, so its record can't be kept.",
        'Put back its "folder" column and close any open quote. To start again, give another --out.',
        { file, line: unclosedAt ?? header?.line },
      );
    const rows = body.map(({ cells }): CsvRow =>
      Object.fromEntries(columns.map((name, i) => [name, cells[i]])),
    );
    for (const [i, row] of rows.entries()) {
      const cell = row.extended_to?.trim();
      if (!cell) continue;
      const label = (): string => `${file}:${body[i]?.line}`;
      this.extensions.set(
        row,
        checked(label, (place) => resolveDue(cell, zone, place)),
      );
    }
    this.columns = columns;
    this.rows = new Map(rows.map((row, i) => [row.folder || `row ${i}`, row]));
    this.savedAt = statSync(file).mtimeMs;
  }

  /** The class's deadline, or the earliest if it was changed. */
  get due(): number | undefined {
    const recorded = [...this.rows.values()]
      .filter(({ final, extended_to }) => final === 'yes' && !extended_to)
      .map(({ due }) => instantOf(due));
    const earliest = Math.min(...recorded.filter((time) => !Number.isNaN(time)));
    return earliest === Infinity ? undefined : earliest;
  }

  rowOf(folder: string): CsvRow | undefined {
    return this.rows.get(textCell(folder) ?? '');
  }

  /** Returns the deadline that `--who` gave this folder's owner. */
  extensionOf(folder: string): number | undefined {
    return this.extensions.get(this.rowOf(folder));
  }

  /** Returns the CSV of the new rows, and of the earlier ones that `stay`. A grader's own cells stay in both. */
  merged(fresh: readonly CsvRow[], stays: (row: CsvRow) => boolean): string {
    const rows = new Map([...this.rows].filter(([, row]) => stays(row)));
    for (const row of fresh)
      rows.set(row.folder ?? '', { ...this.rows.get(row.folder ?? ''), ...row });
    const order = new Map(unique([...this.rows.keys(), ...rows.keys()]).map((key, i) => [key, i]));
    const listed = [...rows].sort(([a], [b]) => Number(order.get(a)) - Number(order.get(b)));
    return csvOf(
      unique([...this.columns, ...fresh.flatMap(Object.keys)]),
      listed.map(([, row]) => row),
    );
  }

  /** Returns whether the row must stay as it is, with its files. */
  isKept(row: CsvRow | undefined, due: number | undefined): boolean {
    if (row?.status !== 'on-time' || Number(row.failed_files) > 0) return false;
    if (row.final) return row.final === 'yes';
    // An earlier release's list says neither when it was made nor by which deadline.
    return due !== undefined && this.savedAt > due && instantOf(row.last_write) <= due;
  }
}

export function instantOf(cell = ''): number {
  return Date.parse(cell.replace(' ', 'T'));
}
