import type { CloudStorage } from '../../io/cloud/storage.js';
import { filesOf, type Source } from './work.js';

/** A home may hold a dataset, and a hint must not take minutes. */
const MOST_SEARCHED = 5000;

/** "HW-01.ipynb" and "hw1" give the same. */
function gist(name: string): string {
  return name
    .replace(/\.\w+$/, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]|(?<!\d)0+(?=\d)/gu, '');
}

/** Returns a folder or file in the home whose name is almost the one that was asked for. */
export async function nearMiss(cloud: CloudStorage, source: Source): Promise<string | null> {
  const wanted = source.path?.split('/').map(gist) ?? [];
  if (!wanted.at(-1)) return null;
  // The shorter path must be the end of the longer, as hw1 is of work/hw1.
  const isNear = (parts: readonly string[]): boolean =>
    parts.slice(-wanted.length).map(gist).join('/') === wanted.slice(-parts.length).join('/');
  let searched = 0;
  for await (const { path } of filesOf(cloud, { ...source, path: undefined })) {
    const parts = path.slice(source.folder.length + 1).split('/');
    const at = parts.findIndex((_, i) => isNear(parts.slice(0, i + 1)));
    if (at >= 0) return parts.slice(0, at + 1).join('/') + (at < parts.length - 1 ? '/' : '');
    if (++searched === MOST_SEARCHED) break;
  }
  return null;
}
