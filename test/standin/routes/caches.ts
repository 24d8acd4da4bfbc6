import { authorize } from '../access.js';
import { ApiError, type Call, type Json, parseJson, type Reply, type Route } from '../http.js';
import { inBucket } from './buckets.js';

const HOUR_SECONDS = 3600;

function describe(bucket: string, cache: Json): Json {
  const fields = { ...cache, disabledAt: undefined };
  return {
    kind: 'storage#anywhereCache',
    id: `${bucket}/${cache.zone}`,
    bucket,
    anywhereCacheId: cache.zone,
    ...fields,
  };
}

/** Done at once. The provider polls it all the same. */
function operation({ origin }: Call, bucket: string, zone: string): Reply {
  const [parent, path] = [`projects/_/buckets/${bucket}`, `operations/${zone}`];
  return {
    json: {
      kind: 'storage#operation',
      name: `${parent}/${path}`,
      selfLink: `${origin}/storage/v1/b/${bucket}/${path}`,
      done: true,
      response: { name: `${parent}/anywhereCaches/${zone}` },
    },
  };
}

function checkTtl(ttl: string): void {
  const seconds = Number(/^(\d+)s$/.exec(ttl)?.[1]);
  if (!(seconds >= HOUR_SECONDS && seconds <= 7 * 24 * HOUR_SECONDS))
    throw new ApiError(400, `Invalid TTL: ${ttl}`);
}

function insert(call: Call, name: string): Reply {
  const bucket = authorize(call, 'storage.anywhereCaches.create', name);
  const { zone, ttl = '86400s', admissionPolicy = 'admit-on-first-miss' } = parseJson(call.body);
  const { location, locationType, storageClass } = bucket.settings;
  checkTtl(ttl);
  if (storageClass === 'RAPID')
    throw new ApiError(400, 'Zonal buckets are incompatible with Rapid Cache.');
  if (locationType === 'region' && !zone.startsWith(`${location.toLowerCase()}-`))
    throw new ApiError(400, `The zone ${zone} is not within the location of the bucket.`);
  call.cloud.rates.spend('cache', bucket.project.id);
  if (bucket.caches.has(zone)) throw new ApiError(409, `A cache already exists in ${zone}.`);
  bucket.caches.set(zone, { zone, ttl, admissionPolicy, state: 'running' });
  return operation(call, name, zone);
}

function find(call: Call, verb: string, name: string, zone: string): Json {
  const bucket = authorize(call, `storage.anywhereCaches.${verb}`, name);
  if (verb !== 'get') call.cloud.rates.spend('cache', bucket.project.id);
  const cache = bucket.caches.get(zone);
  if (!cache) throw new ApiError(404, 'The specified cache does not exist.');
  return cache;
}

function list(call: Call, name: string): Reply {
  const { caches } = authorize(call, 'storage.anywhereCaches.list', name);
  const items = [...caches.values()].map((cache) => describe(name, cache));
  return { json: { kind: 'storage#anywhereCaches', ...(items.length > 0 && { items }) } };
}

function patch(call: Call, name: string, zone: string): Reply {
  const cache = find(call, 'update', name, zone);
  const { ttl = cache.ttl } = parseJson(call.body);
  checkTtl(ttl);
  cache.ttl = ttl;
  return operation(call, name, zone);
}

function turn(call: Call, name: string, zone: string, verb: string): Reply {
  const cache = find(call, verb, name, zone);
  const isOff = verb === 'disable';
  cache.state = isOff ? 'disabled' : 'running';
  cache.disabledAt = isOff ? (cache.disabledAt ?? call.cloud.now().getTime()) : undefined;
  return { json: describe(name, cache) };
}

const CACHE = '/anywhereCaches/([^/]+)';

export const cacheRoutes: Route[] = [
  ['POST', inBucket('/anywhereCaches'), insert],
  ['GET', inBucket('/anywhereCaches'), list],
  [
    'GET',
    inBucket(CACHE),
    (call, name, zone) => ({ json: describe(name, find(call, 'get', name, zone)) }),
  ],
  ['PATCH', inBucket(CACHE), patch],
  ['POST', inBucket(`${CACHE}/(disable|resume)`), turn],
  ['GET', inBucket('/operations/([^/]+)'), operation],
];
