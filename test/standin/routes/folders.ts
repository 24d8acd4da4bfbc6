import { authorize } from '../access.js';
import type { Bucket } from '../bucket.js';
import {
  ApiError,
  type Call,
  type Json,
  listReply,
  NO_CONTENT,
  parseJson,
  type Reply,
  type Route,
} from '../http.js';
import { inBucket } from './buckets.js';

const describe = (bucket: string, name: string): Json => ({
  kind: 'storage#folder',
  id: `${bucket}/${name}`,
  bucket,
  name,
  metageneration: '1',
});

function hierarchicalBucket(call: Call, verb: string, bucketName: string, path: string): Bucket {
  const bucket = authorize(call, `storage.folders.${verb}`, bucketName, path);
  if (!bucket.isHierarchical)
    throw new ApiError(409, 'The bucket does not support hierarchical namespace.');
  return bucket;
}

function requireFolder(bucket: Bucket, name: string): void {
  if (!bucket.folders.has(name)) throw new ApiError(404, 'The folder does not exist.');
}

function insert(call: Call, bucketName: string): Reply {
  const name = String(parseJson(call.body).name).replace(/\/?$/, '/');
  const bucket = hierarchicalBucket(call, 'create', bucketName, name);
  if (bucket.folders.has(name))
    throw new ApiError(409, 'The folder you tried to create already exists.');
  bucket.addFoldersAbove(name);
  return { json: describe(bucketName, name) };
}

function get(call: Call, bucketName: string, name: string): Reply {
  requireFolder(hierarchicalBucket(call, 'get', bucketName, name), name);
  return { json: describe(bucketName, name) };
}

function list(call: Call, bucketName: string): Reply {
  const { folders } = hierarchicalBucket(call, 'list', bucketName, call.query.get('prefix') ?? '');
  return listReply(
    call,
    'storage#folders',
    [...folders].map((name) => describe(bucketName, name)),
  );
}

function remove(call: Call, bucketName: string, name: string): Reply {
  const bucket = hierarchicalBucket(call, 'delete', bucketName, name);
  requireFolder(bucket, name);
  const holdsFolder = [...bucket.folders].some((other) => other !== name && other.startsWith(name));
  if (holdsFolder || bucket.objects.some((object) => object.name.startsWith(name))) {
    throw new ApiError(409, 'The folder you tried to delete is not empty.');
  }
  bucket.folders.delete(name);
  // A managed folder goes with its directory, policy and all.
  bucket.managedFolders.delete(name);
  return NO_CONTENT;
}

/** Done at once. Objects, folders and managed folders all move. */
function rename(call: Call, bucketName: string, from: string, target: string): Reply {
  const to = target.replace(/\/?$/, '/');
  hierarchicalBucket(call, 'create', bucketName, to);
  const bucket = hierarchicalBucket(call, 'rename', bucketName, from);
  requireFolder(bucket, from);
  if (bucket.folders.has(to)) throw new ApiError(409, 'The destination folder already exists.');
  const isInside = (name: string): boolean => name.startsWith(from);
  const moved = (name: string): string => to + name.slice(from.length);
  for (const object of bucket.objects.filter(({ name }) => isInside(name)))
    object.name = moved(object.name);
  for (const name of [...bucket.folders].filter(isInside)) {
    const managed = bucket.managedFolders.get(name);
    if (managed) bucket.managedFolders.set(moved(name), { ...managed, name: moved(name) });
    bucket.managedFolders.delete(name);
    bucket.folders.delete(name);
    bucket.addFoldersAbove(moved(name));
  }
  return { json: { kind: 'storage#operation', done: true, response: describe(bucketName, to) } };
}

export const folderRoutes: Route[] = [
  ['POST', inBucket('/folders'), insert],
  ['POST', inBucket('/folders/([^/]+)/renameTo/folders/([^/]+)'), rename],
  ['GET', inBucket('/folders'), list],
  ['GET', inBucket('/folders/(.+)'), get],
  ['DELETE', inBucket('/folders/(.+)'), remove],
];
