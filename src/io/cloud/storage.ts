import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Storage } from '@google-cloud/storage';
import type { AuthClient } from 'google-auth-library';
import {
  type Binding,
  bindingsOf,
  type Policy,
  policyOf,
  type Scope,
  without,
} from '../../model/access/grants.js';
import { projectOfAccount } from '../../model/access/principal.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import type { LiveBucket } from '../../model/bucket/settings.js';
import { collect } from '../../model/collections.js';
import { attempt, CloudError, unless } from './calls.js';
import { type CredentialOptions, signIn } from './credentials.js';
import { endpointOf } from './endpoints.js';

export interface StoredObject {
  readonly name: string;
  readonly generation: string;
  readonly size: string;
  /** An object composed from parts has none. */
  readonly md5Hash?: string;
  readonly crc32c?: string;
  readonly storageClass?: string;
  readonly timeCreated?: string;
  /** Set on an old version. */
  readonly timeDeleted?: string;
  readonly temporaryHold?: boolean;
  readonly eventBasedHold?: boolean;
  /** By its bucket's retention policy. */
  readonly retentionExpirationTime?: string;
  readonly retention?: { readonly retainUntilTime?: string };
}

export interface LiveCache {
  readonly anywhereCacheId?: string;
  readonly zone: string;
  /** In lower case: creating, running, paused or disabled. */
  readonly state: string;
  /** Such as "86400s". */
  readonly ttl?: string;
}

export interface LiveAccount {
  readonly uniqueId?: string;
  readonly description?: string;
  readonly disabled?: boolean;
}

/** A cache's name in gcloud and in Terraform's imports. */
export function cacheId(bucket: string, { anywhereCacheId, zone }: LiveCache): string {
  return `${bucket}/${anywhereCacheId ?? zone}`;
}

type Query = Readonly<Record<string, string | number | boolean | undefined | readonly string[]>>;

/** Policies with conditions are whole only in this version. */
const POLICY_VERSION = 3;
const MOST_POLICY_ATTEMPTS = 5;
const STALL_SECONDS = 30;
/** In a recording of a new account, three reads in a row said that it was missing. */
const ACCOUNT_READS = 8;
const ACCOUNT_PAUSE_MS = 700;
/** Google takes one change to a cache each second. */
const CACHE_PAUSE_MS = 1100;

/** Cloud Storage through Google's client, which has no calls of its own for managed folders. */
export class CloudStorage {
  private cacheTurn: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly client: Storage,
    /** The paths of the buckets whose requester pays. Calls on them name our project as the one to bill. */
    private readonly billed: Set<string>,
    private readonly iamApi: string,
    readonly signedIn: AuthClient,
  ) {}

  static async connect(
    options: CredentialOptions & { readonly buckets?: readonly Bucket[] },
  ): Promise<CloudStorage> {
    const authClient = await signIn(options);
    const client = new Storage({
      // Without a project, the client would go looking for one.
      projectId: options.project,
      authClient,
      apiEndpoint: endpointOf('storage', options.env).replace(/\/storage$/, ''),
      useAuthWithCustomEndpoint: true,
    });
    const billed = (options.buckets ?? []).filter(({ storage }) => storage.requesterPays);
    return new CloudStorage(
      client,
      new Set(billed.map(({ name }) => pathOf({ bucket: name }))),
      `${endpointOf('iam', options.env)}/v1`,
      authClient,
    );
  }

  /** For someone with no credentials: every call is forbidden, and none is made. */
  static signedOut(): CloudStorage {
    const request = (_: unknown, done: (error: Error) => void): void =>
      done(Object.assign(new Error('You are not signed in.'), { code: 403 }));
    return new CloudStorage({ request } as unknown as Storage, new Set(), '', {} as AuthClient);
  }

  /** Undefined if there is no such bucket. */
  getBucket(bucket: string): Promise<LiveBucket | undefined> {
    return unless(404, this.call('GET', pathOf({ bucket })));
  }

  buckets(prefix: string, project = this.client.projectId): AsyncGenerator<LiveBucket> {
    return this.list('/b', { project, prefix });
  }

  async createBucket(settings: LiveBucket): Promise<void> {
    const answer = await attempt(
      this.call('POST', '/b', { project: this.client.projectId }, settings),
      409,
    );
    // That is Google's answer to the client's own second try.
    if (answer instanceof CloudError && !/you already own it/.test(answer.reason)) throw answer;
  }

  /** Google refuses, with a 409, unless it is empty. */
  async deleteBucket(bucket: string): Promise<void> {
    await unless(404, this.call('DELETE', pathOf({ bucket })));
  }

  async caches(bucket: string): Promise<LiveCache[]> {
    const listing = collect(this.list<LiveCache>(`${pathOf({ bucket })}/anywhereCaches`));
    // A zonal bucket can have none, and may refuse the question.
    const found = await attempt(listing, 400, 404);
    return (found instanceof CloudError ? [] : found).map((cache) => ({
      ...cache,
      state: cache.state.toLowerCase(),
    }));
  }

  /** Google removes a cache about an hour after it is disabled, unless it is resumed. */
  async switchCache(bucket: string, id: string, verb: 'disable' | 'resume'): Promise<void> {
    const path = `${pathOf({ bucket })}/anywhereCaches/${encodeURIComponent(id)}`;
    const turn = this.cacheTurn;
    this.cacheTurn = turn.then(() => sleep(CACHE_PAUSE_MS));
    await turn;
    await this.call('POST', `${path}/${verb}`);
  }

  /** Our one call to IAM. Undefined if there is no such service account. */
  getAccount(email: string, project = projectOfAccount(email)): Promise<LiveAccount | undefined> {
    // With "-" for the project, a missing account would be a 403.
    const path = `/projects/${project}/serviceAccounts/${encodeURIComponent(email)}`;
    return unless(404, this.request('IAM', { method: 'GET', uri: `${this.iamApi}${path}` }, path));
  }

  /** For an account that should be there. Reads of a new one flip between found and missing for a while. */
  async findAccount(email: string): Promise<LiveAccount | undefined> {
    for (let reads = 1; ; reads++) {
      const account = await this.getAccount(email);
      if (account !== undefined || reads === ACCOUNT_READS) return account;
      await sleep(ACCOUNT_PAUSE_MS);
    }
  }

  /** Returns the permissions from the list that the caller has on the bucket. */
  async heldPermissions(bucket: string, permissions: readonly string[]): Promise<string[]> {
    const path = `${pathOf({ bucket })}/iam/testPermissions`;
    return (
      (await this.call<{ permissions?: string[] }>('GET', path, { permissions })).permissions ?? []
    );
  }

  /** Undefined if there is no such bucket or managed folder. */
  async getPolicy(scope: Scope): Promise<Policy | undefined> {
    const stored = await this.storedPolicy(scope);
    return stored && policyOf(scope, stored.bindings);
  }

  /** Changes a policy without undoing others' changes, and returns it as Google then has it. */
  async changePolicy(scope: Scope, change: (policy: Policy) => Policy): Promise<Policy> {
    for (let tries = 1; ; tries++) {
      const stored = await this.storedPolicy(scope);
      const live = policyOf(scope, stored?.bindings);
      const wanted = stored === undefined ? live : change(live);
      if (without(live, wanted).length + without(wanted, live).length === 0) return live;
      const body = { ...stored, bindings: bindingsOf(wanted), version: POLICY_VERSION };
      const answer = await attempt(
        this.call<StoredPolicy>('PUT', `${pathOf(scope)}/iam`, {}, body),
        409,
        412,
      );
      if (!(answer instanceof CloudError)) return policyOf(scope, answer.bindings);
      if (tries === MOST_POLICY_ATTEMPTS) throw answer;
    }
  }

  /** Old versions included. */
  objects(bucket: string, prefix?: string): AsyncGenerator<StoredObject> {
    return this.list(`${pathOf({ bucket })}/o`, { prefix, versions: true });
  }

  /** The paths one level below `prefix` that hold objects. */
  prefixes(bucket: string, prefix: string): AsyncGenerator<string> {
    return this.list(`${pathOf({ bucket })}/o`, { prefix, delimiter: '/' }, 'prefixes');
  }

  /**
   * That generation's bytes as they are stored, which is what its checksums cover. The client's own
   * stream waits for ever on a broken connection, and ending it breaks every other download.
   */
  async *download(bucket: string, { name, generation }: StoredObject): AsyncGenerator<Buffer> {
    const userProject = this.billed.has(pathOf({ bucket })) ? this.client.projectId : undefined;
    const stop = new AbortController();
    const stall = setTimeout(() => stop.abort(), STALL_SECONDS * 1000);
    const request = {
      url: `${this.client.apiEndpoint}/storage/v1${objectPath(bucket, name)}`,
      params: { alt: 'media', generation, ...(userProject && { userProject }) },
      headers: { 'Accept-Encoding': 'gzip' },
      compress: false,
      responseType: 'stream' as const,
      retry: true,
      signal: stop.signal,
    };
    try {
      for await (const chunk of (await this.client.authClient.request<Readable>(request)).data) {
        stall.refresh();
        yield chunk as Buffer;
      }
    } catch (error) {
      const { status, message } = error as Error & { status?: number };
      const reason = stop.signal.aborted ? `nothing came for ${STALL_SECONDS} seconds` : message;
      const outcome = status === undefined ? `gave no answer: ${reason}` : `answered ${status}`;
      throw new CloudError(`Cloud Storage ${outcome}.`, status);
    } finally {
      clearTimeout(stall);
      stop.abort();
    }
  }

  getObject(bucket: string, name: string): Promise<StoredObject | undefined> {
    return unless(404, this.call('GET', objectPath(bucket, name)));
  }

  /** A listing leaves out the checksums of an object under a customer-managed key. */
  async withChecksums(bucket: string, listed: StoredObject): Promise<StoredObject> {
    const { name, generation, md5Hash, crc32c } = listed;
    return (md5Hash ?? crc32c)
      ? listed
      : this.call('GET', objectPath(bucket, name), { generation });
  }

  /** The content of an object that holds JSON. */
  readObject(bucket: string, name: string): Promise<unknown> {
    return unless(404, this.call('GET', objectPath(bucket, name), { alt: 'media' }));
  }

  /** Writes JSON. With a generation of 0, Google refuses with a 412 if the object exists. */
  writeObject(
    bucket: string,
    name: string,
    json: object,
    ifGenerationMatch?: string,
  ): Promise<StoredObject> {
    return this.call(
      'POST',
      `${pathOf({ bucket })}/o`,
      { uploadType: 'media', name, ifGenerationMatch },
      json,
    );
  }

  async deleteObject(
    bucket: string,
    name: string,
    which: { generation?: string; ifGenerationMatch?: string },
  ): Promise<void> {
    await unless(404, this.call('DELETE', objectPath(bucket, name), which));
  }

  /** The managed folders, each after those inside it, which is the order to delete them in. */
  async folders(bucket: string): Promise<string[]> {
    const listing = collect(this.list<{ name: string }>(`${pathOf({ bucket })}/managedFolders`));
    // A bucket without uniform access can have none, and refuses the question.
    const found = await attempt(listing, 404, 412);
    return (found instanceof CloudError ? [] : found)
      .map(({ name }) => name)
      .sort()
      .reverse();
  }

  /** Undefined if there is no such managed folder. */
  getFolder(scope: Scope): Promise<{ createTime?: string } | undefined> {
    return unless(404, this.call('GET', pathOf(scope)));
  }

  /** A managed folder's objects stay. */
  async deleteFolder(bucket: string, folder: string): Promise<void> {
    await unless(404, this.call('DELETE', pathOf({ bucket, folder }), { allowNonEmpty: true }));
  }

  storedPolicy(scope: Scope): Promise<StoredPolicy | undefined> {
    const query = { optionsRequestedPolicyVersion: POLICY_VERSION };
    return unless(404, this.call('GET', `${pathOf(scope)}/iam`, query));
  }

  private async *list<T>(
    path: string,
    query: Query = {},
    field: 'items' | 'prefixes' = 'items',
  ): AsyncGenerator<T> {
    let pageToken: string | undefined;
    do {
      const page = await this.call<{ items?: T[]; prefixes?: T[]; nextPageToken?: string }>(
        'GET',
        path,
        {
          ...query,
          pageToken,
        },
      );
      yield* page[field] ?? [];
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  private async call<T>(
    method: string,
    path: string,
    query: Query = {},
    json?: object,
  ): Promise<T> {
    const bucket = path.split('/', 3).join('/');
    const userProject = this.billed.has(bucket) ? this.client.projectId : undefined;
    const answer = await attempt(this.send<T>(method, path, { ...query, userProject }, json), 400);
    if (!(answer instanceof CloudError)) return answer;
    // A bucket that the config doesn't describe says so only by refusing.
    if (userProject !== undefined || !/requester pays/i.test(answer.reason)) throw answer;
    this.billed.add(bucket);
    return this.call(method, path, query, json);
  }

  /** The query and the body go as text, since the client rewrites "{{projectId}}" in objects. */
  private send<T>(method: string, path: string, query: Query, json?: object): Promise<T> {
    const search = Object.entries(query)
      .flatMap(([name, values]) =>
        [values ?? []].flat().map((value) => `${name}=${encodeURIComponent(value)}`),
      )
      .join('&');
    const address = `${query.uploadType ? '/upload' : ''}/storage/v1${path}`;
    const request = {
      method,
      uri: `${this.client.apiEndpoint}${address}${search && `?${search}`}`,
      ...(json && { body: JSON.stringify(json), headers: { 'Content-Type': 'application/json' } }),
    };
    return this.request('Cloud Storage', request, address);
  }

  private request<T>(
    service: string,
    request: { method: string; uri: string },
    address: string,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      this.client.request(request, (error, body) => {
        if (!error) return resolve(body as T);
        const { code } = error as { code?: unknown };
        const status = typeof code === 'number' ? code : undefined;
        const outcome = status === undefined ? 'gave no answer' : `answered ${status}`;
        reject(
          new CloudError(
            `${service} ${outcome} to ${request.method} ${address}: ${error.message}`,
            status,
            error.message,
          ),
        );
      });
    });
  }
}

export interface StoredPolicy {
  readonly etag?: string;
  readonly bindings?: readonly Binding[];
}

function objectPath(bucket: string, name: string): string {
  return `${pathOf({ bucket })}/o/${encodeURIComponent(name)}`;
}

function pathOf({ bucket, folder }: Scope): string {
  return `/b/${encodeURIComponent(bucket)}${folder === undefined ? '' : `/managedFolders/${encodeURIComponent(folder)}`}`;
}
