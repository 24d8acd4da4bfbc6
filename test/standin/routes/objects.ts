import { authorize } from '../access.js';
import { type Bucket, isLive, type StoredObject } from '../bucket.js';
import {
  ApiError,
  type Call,
  checkPrecondition,
  isOn,
  type Json,
  mergePatch,
  NO_CONTENT,
  omitEmpty,
  paginate,
  parseJson,
  type Reply,
  type Route,
} from '../http.js';
import { inBucket } from './buckets.js';

export function describeObject(call: Call, bucket: Bucket, object: StoredObject): Json {
  const path = `storage/v1/b/${bucket.name}/o/${encodeURIComponent(object.name)}`;
  return {
    ...object.metadata,
    kind: 'storage#object',
    id: `${bucket.name}/${object.name}/${object.generation}`,
    name: object.name,
    bucket: bucket.name,
    generation: String(object.generation),
    etag: Buffer.from(`${object.generation}/${object.metadata.metageneration}`).toString('base64'),
    selfLink: `${call.origin}/${path}`,
    mediaLink: `${call.origin}/download/${path}?generation=${object.generation}&alt=media`,
  };
}

function requestedObject(call: Call, bucket: Bucket, name: string): StoredObject {
  const object = bucket.findObject(name, Number(call.query.get('generation')));
  if (!object) throw new ApiError(404, `No such object: ${bucket.name}/${name}`);
  checkPrecondition(call, 'ifGenerationMatch', object.generation);
  return object;
}

/** The bytes that a Range header asks for: `bytes=A-B`, `bytes=A-` or the last `bytes=-N`. */
function requestedBytes({ headers }: Call, data: Buffer): Reply {
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(headers.range ?? '') ?? [];
  if ((!from && !to) || data.length === 0) return { bytes: data };
  const start = from ? Number(from) : Math.max(0, data.length - Number(to));
  if (start >= data.length) throw new ApiError(416, 'The requested range cannot be satisfied.');
  const bytes = data.subarray(start, from && to ? Number(to) + 1 : undefined);
  const range = `bytes ${start}-${start + bytes.length - 1}/${data.length}`;
  return { status: 206, bytes, headers: { 'content-range': range } };
}

function download(call: Call, bucketName: string, name: string): Reply {
  const bucket = authorize(call, 'storage.objects.get', bucketName, name);
  const { data, generation, metadata } = requestedObject(call, bucket, name);
  const part = requestedBytes(call, data);
  return {
    ...part,
    headers: {
      ...part.headers,
      'content-type': metadata.contentType,
      'last-modified': new Date(metadata.updated).toUTCString(),
      'x-goog-generation': String(generation),
      'x-goog-metageneration': metadata.metageneration,
      'x-goog-hash': `crc32c=${metadata.crc32c},md5=${metadata.md5Hash}`,
      'x-goog-stored-content-encoding': 'identity',
      'x-goog-stored-content-length': metadata.size,
    },
  };
}

function get(call: Call, bucketName: string, name: string): Reply {
  if (call.query.get('alt') === 'media') return download(call, bucketName, name);
  const bucket = authorize(call, 'storage.objects.get', bucketName, name);
  return { json: describeObject(call, bucket, requestedObject(call, bucket, name)) };
}

function patch(call: Call, bucketName: string, name: string): Reply {
  const bucket = authorize(call, 'storage.objects.update', bucketName, name);
  const object = requestedObject(call, bucket, name);
  const metageneration = String(Number(object.metadata.metageneration) + 1);
  object.metadata = mergePatch(object.metadata, { ...parseJson(call.body), metageneration });
  return { json: describeObject(call, bucket, object) };
}

function remove(call: Call, bucketName: string, name: string): Reply {
  const bucket = authorize(call, 'storage.objects.delete', bucketName, name);
  const object = requestedObject(call, bucket, name);
  call.cloud.rates.spend('object', `${bucketName}/${name}`);
  if (call.query.has('generation')) bucket.eraseObject(object);
  else bucket.retireObject(object);
  return NO_CONTENT;
}

function move(call: Call, bucketName: string, name: string, newName: string): Reply {
  authorize(call, 'storage.objects.create', bucketName, newName);
  // Together these stand for storage.objects.move.
  authorize(call, 'storage.objects.get', bucketName, name);
  const bucket = authorize(call, 'storage.objects.delete', bucketName, name);
  const object = bucket.findObject(name);
  if (!object) throw new ApiError(404, `No such object: ${bucketName}/${name}`);
  bucket.putObject(newName, object.data);
  bucket.eraseObject(object);
  return { json: describeObject(call, bucket, bucket.findObject(newName)!) };
}

/** Under a customer-managed key, only getting the object returns its checksums. */
const asListed = (object: Json): Json =>
  object.kmsKeyName ? { ...object, md5Hash: undefined, crc32c: undefined } : object;

function list(call: Call, bucketName: string): Reply {
  const { query } = call;
  const prefix = query.get('prefix') ?? '';
  const delimiter = query.get('delimiter');
  const bucket = authorize(call, 'storage.objects.list', bucketName, prefix);
  const unsupported = ['matchGlob', 'startOffset', 'endOffset'].find((name) => query.get(name));
  if (unsupported) throw new ApiError(400, `The stand-in does not implement ${unsupported}.`);

  const entries = new Map<string, StoredObject | string>();
  const addRolledUp = (name: string): boolean => {
    const end = delimiter ? name.indexOf(delimiter, prefix.length) : -1;
    if (end < 0) return false;
    const rolledUp = name.slice(0, end + delimiter!.length);
    entries.set(rolledUp, rolledUp);
    return true;
  };
  for (const object of bucket.objects) {
    const listed = object.name.startsWith(prefix) && (isLive(object) || isOn(call, 'versions'));
    if (!listed) continue;
    const isRolledUp = addRolledUp(object.name);
    if (!isRolledUp || (isOn(call, 'includeTrailingDelimiter') && entries.has(object.name)))
      entries.set(`${object.name}\0${object.generation}`, object);
  }
  if (isOn(call, 'includeFoldersAsPrefixes')) {
    const folders = [...bucket.folders, ...bucket.managedFolders.keys()];
    folders.filter((name) => name.startsWith(prefix)).forEach(addRolledUp);
  }

  const { page, nextPageToken } = paginate(call, entries);
  const objects = page.filter((entry) => typeof entry !== 'string');
  return {
    json: {
      kind: 'storage#objects',
      items: omitEmpty(objects.map((object) => asListed(describeObject(call, bucket, object)))),
      prefixes: omitEmpty(page.filter((entry) => typeof entry === 'string')),
      nextPageToken,
    },
  };
}

/** Always in one call, whatever the size. */
function rewrite(
  call: Call,
  fromBucket: string,
  from: string,
  toBucket: string,
  to: string,
): Reply {
  const { data } = requestedObject(
    call,
    authorize(call, 'storage.objects.get', fromBucket, from),
    from,
  );
  const bucket = authorize(call, 'storage.objects.create', toBucket, to);
  if (bucket.findObject(to)) authorize(call, 'storage.objects.delete', toBucket, to);
  const resource = describeObject(call, bucket, bucket.putObject(to, data));
  const { size } = resource;
  return {
    json: {
      kind: 'storage#rewriteResponse',
      done: true,
      totalBytesRewritten: size,
      objectSize: size,
      resource,
    },
  };
}

export const objectRoutes: Route[] = [
  ['POST', inBucket('/o/([^/]+)/rewriteTo/b/([^/]+)/o/([^/]+)'), rewrite],
  ['GET', inBucket('/o'), list],
  ['GET', inBucket('/o/(.+)'), get],
  ['POST', inBucket('/o/([^/]+)/moveTo/o/([^/]+)'), move],
  ['PATCH', inBucket('/o/(.+)'), patch],
  ['DELETE', inBucket('/o/(.+)'), remove],
  ['GET', /^\/download\/storage\/v1\/b\/([^/]+)\/o\/(.+)$/, download],
  // The XML API's path, through which Terraform's gcs backend reads state.
  ['GET', /^\/(?![^/]+\/v1\/)([^/]+)\/(.+)$/, download],
];
