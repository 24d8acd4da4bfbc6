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
  path: string | undefined,
  isOfOne: boolean,
): string[] {
  const names = (some: readonly Submission[]): string =>
    some.map(({ folder }) => folder).join(', ');
  const renamed = people.flatMap((person) => person.renamed);
  const kept = people.filter((person) => person.kept);
  const changed = kept.filter((person) => person.changed);
  const absent = kept.filter(({ folder }) => out.entryAt(folder) === undefined);
  const misses = groupBy(
    people.flatMap(({ nearMiss }) => nearMiss?.replace(/\/$/, '') ?? []),
    (miss) => miss,
  );
  const [[meant] = []] = [...misses].sort(([, a], [, b]) => b.length - a.length);
  return linesOf(
    kept.length > 0 &&
      `An earlier run recorded ${kept.length} as on time, so their files and rows are unchanged. To collect one of them again, add --who.`,
    changed.length > 0 && `Their work in the cloud has changed since: ${names(changed)}.`,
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
      !isOfOne &&
      people.every(({ status }) => status === 'missing') &&
      `No home has ${quote(path)}. ${meant === undefined ? '' : `Did you mean ${quote(meant)}? `}The path starts inside ${INNER_PATH}, and its case matters.`,
  );
}
