// The stand-in sorts a whole bucket for each page, which would drown what is measured here. This
// server works out each page of a made-up listing from its position instead.
import { createServer, type Server } from 'node:http';
import { dirname, join } from 'node:path';
import { closeServer, listenOnLoopback } from '../test/standin/loopback.js';
import { CLI } from '../test/support/sandbox.js';
import { type Files, type Measurement, measureNode } from './measure.js';

/** Google's largest, and its default. */
const PAGE_SIZE = 1000;
const OBJECT_BYTES = 1_000_000;
const WRITTEN = '2027-02-12T23:00:00.000Z';

/** With the fields that Google sends. */
function describe(bucket: string, name: string): object {
  const link = `storage/v1/b/${bucket}/o/${encodeURIComponent(name)}`;
  const generation = '1802473200000000';
  return {
    kind: 'storage#object',
    id: `${bucket}/${name}/${generation}`,
    selfLink: `https://www.googleapis.com/${link}`,
    mediaLink: `https://storage.googleapis.com/download/${link}?generation=${generation}&alt=media`,
    name,
    bucket,
    generation,
    metageneration: '1',
    contentType: 'application/octet-stream',
    storageClass: 'STANDARD',
    size: String(OBJECT_BYTES),
    md5Hash: '1B2M2Y8AsgTpgAmY7PhCfg==',
    crc32c: 'AAAAAA==',
    etag: 'CICAgICAgIADEAE=',
    timeCreated: WRITTEN,
    updated: WRITTEN,
    timeStorageClassUpdated: WRITTEN,
  };
}

function listingServer(students: readonly string[], objects: number): Server {
  const homes = students.map((address) => `students/${address}/`).sort();
  const nameAt = (i: number): string =>
    `${homes[Math.floor((i * homes.length) / objects)]}work/checkpoints/${String(i).padStart(7, '0')}`;
  return createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'http://127.0.0.1');
    const bucket = /\/b\/([^/]+)\/o$/.exec(pathname)?.[1];
    const isByFolder = query.has('delimiter');
    const folders = query.get('prefix') === 'students/' ? homes : [];
    const total = bucket === undefined ? 0 : isByFolder ? folders.length : objects;
    const start = Number(query.get('pageToken'));
    const end = Math.min(start + PAGE_SIZE, total);
    const positions = Array.from({ length: end - start }, (_, i) => start + i);
    const page = isByFolder
      ? { prefixes: folders.slice(start, end) }
      : { items: positions.map((i) => describe(bucket ?? '', nameAt(i))) };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...page, nextPageToken: end < total ? String(end) : undefined }));
  });
}

/** `usage` of a course of folders, whose `files` enrol these students. Its sums are checked. */
export async function measureUsage(
  files: Files,
  students: readonly string[],
  objects: number,
): Promise<Measurement> {
  const server = listingServer(students, objects);
  const endpoint = `${await listenOnLoopback(server)}/storage/v1/`;
  const check = (stdout: string): void => {
    const { places } = JSON.parse(stdout) as { places: { bytes: number }[] };
    const bytes = places.reduce((sum, place) => sum + place.bytes, 0);
    if (places.length !== students.length || bytes !== objects * OBJECT_BYTES)
      throw new Error(`usage found ${bytes} bytes in ${places.length} places.`);
  };
  const env = { GOOGLE_STORAGE_CUSTOM_ENDPOINT: endpoint };
  return measureNode([CLI, 'usage', '--json'], files, 3, { env, check }).finally(() =>
    closeServer(server),
  );
}

/** The comparison that `copied` makes, of two buckets that hold the same objects. Its count is checked. */
export async function measureComparison(objects: number): Promise<Measurement> {
  const server = listingServer(['one@example.edu'], objects);
  const env = { GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${await listenOnLoopback(server)}/storage/v1/` };
  const from = (file: string): string => JSON.stringify(join(dirname(CLI), '../io/cloud', file));
  const program = `(async () => {
    const cloud = await require(${from('storage.js')}).CloudStorage.connect({ project: 'demo-project' });
    let copied = 0;
    for await (const [, status] of require(${from('copies.js')}).compareBuckets(cloud, 'old', 'new'))
      if (status === 'copied') copied++;
    console.log(copied);
  })();`;
  const check = (stdout: string): void => {
    if (Number(stdout) !== objects) throw new Error(`Only ${stdout.trim()} objects matched.`);
  };
  return measureNode(['compare.cjs'], { 'compare.cjs': program }, 3, { env, check }).finally(() =>
    closeServer(server),
  );
}
