import pLimit from 'p-limit';
import { CloudError, flatMapConcurrently } from '../../io/cloud/calls.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { Tally } from '../../model/cost/tally.js';
import { sizeText } from '../../model/cost/units.js';
import { OperationError, type Problem, quote } from '../../model/problem.js';
import { count } from '../../model/words.js';
import type { OutFolder } from './out-folder.js';
import { filesOf, type Source, type WorkFile } from './work.js';

const DOWNLOADS_AT_ONCE = 16;
/** Of one home, so that a long listing waits for its downloads. */
const MOST_WAITING = 64;
const PROGRESS_MILLIS = 2000;

export interface Job {
  readonly cloud: CloudStorage;
  readonly out: OutFolder;
  readonly sources: readonly Source[];
  /** What the folder has of the sources is about to be moved aside. */
  readonly isAfresh: boolean;
}

export interface Survey {
  readonly all: Tally;
  /** What is not yet in the folder. */
  readonly needed: Tally;
}

/** What one home gave. */
export interface Collected extends Source {
  readonly files: Tally;
  readonly lateFiles: Tally;
  readonly renamed: { readonly object: string; readonly file: string }[];
  readonly failures: Problem[];
}

export async function survey({ cloud, out, sources, isAfresh }: Job): Promise<Survey> {
  const [all, needed] = [new Tally(), new Tally()];
  await flatMapConcurrently(
    sources.filter(({ isKept }) => !isKept),
    async (source) => {
      for await (const { object, path } of filesOf(cloud, source)) {
        all.add(object);
        if (isAfresh || !out.seemsToHold(path, object)) needed.add(object);
      }
      return [];
    },
  );
  return { all, needed };
}

/** Lists again rather than keep every name in memory. One file's failure doesn't stop the others. */
export async function download(
  job: Job,
  { all, needed }: Survey,
  tell: (text: string) => void,
): Promise<Collected[]> {
  const limit = pLimit(DOWNLOADS_AT_ONCE);
  const done = { files: 0, bytes: 0 };
  const tellProgress = (): void =>
    tell(
      `${done.files.toLocaleString('en-US')} of ${count(all.objects, 'file')} checked; ${sizeText(done.bytes)} of ${sizeText(needed.bytes)} downloaded.`,
    );
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      done.bytes += chunk.length;
      yield chunk;
    }
  }
  const fetchFile = async ({ home, failures }: Collected, file: WorkFile): Promise<void> => {
    const { path } = file;
    try {
      const object = await job.cloud.withChecksums(home.bucket, file.object);
      if (!(await job.out.holds(path, object)))
        await job.out.save(path, object, counted(job.cloud.download(home.bucket, object)));
      done.files += 1;
    } catch (error) {
      failures.push({ bucket: home.bucket, ...failureOf(file.object.name, error) });
    }
  };

  const timer = setInterval(tellProgress, PROGRESS_MILLIS);
  return flatMapConcurrently(job.sources, async (source) => {
    const [files, lateFiles] = [new Tally(), new Tally()];
    const collected: Collected = { ...source, files, lateFiles, renamed: [], failures: [] };
    const waiting = new Set<Promise<unknown>>();
    for await (const file of filesOf(job.cloud, source)) {
      const { object, path } = file;
      files.add(object);
      if (source.isKept) continue;
      if (Date.parse(object.timeCreated ?? '') > (source.due ?? Infinity)) lateFiles.add(object);
      if (file.isRenamed) collected.renamed.push({ object: object.name, file: path });
      const fetching: Promise<unknown> = limit(fetchFile, collected, file).then(() =>
        waiting.delete(fetching),
      );
      if (waiting.add(fetching).size >= MOST_WAITING) await Promise.race(waiting);
    }
    await Promise.all(waiting);
    return [collected];
  }).finally(() => {
    clearInterval(timer);
    tellProgress();
  });
}

function failureOf(name: string, error: unknown): Problem {
  const { code } = error as NodeJS.ErrnoException;
  if (!(error instanceof OperationError) && code === undefined) throw error;
  const reason =
    error instanceof CloudError && error.status === 404
      ? 'It was replaced or deleted meanwhile.'
      : error instanceof OperationError
        ? error.message
        : `It can't be written here (${code}).`;
  return { message: `${quote(name)} was not collected. ${reason}`, fix: '' };
}
