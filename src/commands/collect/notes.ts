import { INNER_PATH } from '../../model/bucket/bucket.js';
import { groupBy } from '../../model/collections.js';
import { quote } from '../../model/problem.js';
import { count, someOf } from '../../model/words.js';
import { linesOf } from '../command.js';
import type { OutFolder } from './out-folder.js';
import type { Submission } from './report.js';

/** Returns what a run did, or left undone, that its table doesn't show. */
export function notesOn(
  people: readonly Submission[],
  out: OutFolder,
  { path, due = Infinity, who }: { path?: string; due?: number; who?: string },
): string[] {
  const names = (some: readonly Submission[]): string =>
    some.map(({ folder }) => folder).join(', ');
  const renamed = people.flatMap((person) => person.renamed);
  const kept = people.filter((person) => person.kept);
  const changed = kept.filter((person) => person.changed);
  const overdue = kept.filter((one) => !one.extended && Date.parse(one.lastWrite ?? '') > due);
  const absent = kept.filter(({ folder }) => out.entryAt(folder) === undefined);
  const misses = groupBy(
    people.flatMap(({ nearMiss }) => nearMiss?.replace(/\/$/, '') ?? []),
    (miss) => miss,
  );
  const [[meant] = []] = [...misses].sort(([, a], [, b]) => b.length - a.length);
  return linesOf(
    kept.length > 0 &&
      `An earlier run recorded ${count(kept.length, 'submission')} as on time. Those files and rows are unchanged, unless you collect one again with --who.`,
    changed.length > 0 &&
      `These have changed their work in the cloud, so --who may make them late: ${names(changed)}.`,
    overdue.length > 0 &&
      `These were on time by an earlier run's deadline, but not by this one: ${names(overdue)}. To apply this deadline, collect each with --who and --due.`,
    absent.length > 0 && `Their folders are no longer in ${out.folder}: ${names(absent)}.`,
    renamed[0] &&
      `Renamed ${count(renamed.length, 'file')} whose name was unsafe or taken, such as ${quote(renamed[0].object)} to ${quote(renamed[0].file)}. The CSV lists each.`,
    out.setAside.length > 0 &&
      `Nothing was overwritten. The earlier version of ${someOf(
        out.setAside.map((file) => quote(file)),
        3,
      )} is in ${out.asideFolder}.`,
    out.linksSetAside.length > 0 &&
      `Links are never followed, so these were moved to ${out.asideFolder}, and what they lead to is untouched: ${someOf(out.linksSetAside.map((link) => quote(link)))}.`,
    path !== undefined &&
      who === undefined &&
      people.every(({ status }) => status === 'missing') &&
      `No home has ${quote(path)}. ${meant === undefined ? '' : `Did you mean ${quote(meant)}? `}The path starts inside ${INNER_PATH}, and its case matters.`,
  );
}
