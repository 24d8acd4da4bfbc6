import { CloudError } from '../../io/cloud/calls.js';
import type { CloudStorage, StoredObject } from '../../io/cloud/storage.js';
import type { OwnedHome } from '../../model/course/homes.js';
import { isData } from '../deploy/kinds/placeholder.js';
import { LocalNames } from './local-names.js';

/** Holds what someone wrote beside the path that they were given. */
const OUTSIDE = 'outside-work/';

/** What to collect from one home. */
export interface Source {
  readonly home: OwnedHome;
  /** A file or folder inside it, without a closing slash. All of it, if undefined. */
  readonly path: string | undefined;
  /** Its owner's folder under --out. */
  readonly folder: string;
  /** An earlier run has recorded it, so it is listed and not downloaded. */
  readonly isKept?: boolean;
  /** The last instant that is on time for its owner, if there is a deadline. */
  readonly due?: number;
  /** Set if `due` is the owner's own, and not the class's. */
  readonly isExtended?: boolean;
}

export interface WorkFile {
  readonly object: StoredObject;
  /** Under --out. */
  readonly path: string;
  readonly isRenamed: boolean;
}

export function sourcesOf(homes: readonly OwnedHome[], path: string | undefined): Source[] {
  const folders = new LocalNames();
  return homes.map((home) => ({ home, path, folder: folders.claim(home.owner, home.bucket) }));
}

/** The files there now, a page at a time. */
export async function* filesOf(cloud: CloudStorage, source: Source): AsyncGenerator<WorkFile> {
  const { home, path, folder } = source;
  const root = home.folder ?? '';
  const prefix = path === undefined ? root : home.path + path;
  const names = new LocalNames();
  try {
    for await (const object of cloud.objects(home.bucket, prefix || undefined)) {
      const { name } = object;
      const isAsked = path === undefined || name === prefix || name.startsWith(`${prefix}/`);
      const isDirectory = name.endsWith('/') && Number(object.size) === 0;
      if (!isAsked || isDirectory || object.timeDeleted || !isData(object)) continue;
      const isInside = name.startsWith(home.path);
      const wanted = isInside ? name.slice(home.path.length) : OUTSIDE + name.slice(root.length);
      const given = names.claim(wanted, isInside ? '' : OUTSIDE);
      yield { object, path: `${folder}/${given}`, isRenamed: given !== wanted };
    }
  } catch (error) {
    // A student who joined since the last deploy has no bucket yet.
    if (!(error instanceof CloudError && error.status === 404 && root === '')) throw error;
  }
}
