import { resolveChange, resolveSettings } from './bucket-settings.js';
import { crc32c, md5 } from './checksums.js';
import type { Cloud, Project } from './cloud.js';
import { ApiError, type Json } from './http.js';
import { type Binding, Policy } from './policy.js';

export interface StoredObject {
  name: string;
  generation: number;
  data: Buffer;
  /** The JSON API's fields; `timeDeleted` marks a noncurrent version. */
  metadata: Json;
}

export interface ManagedFolder {
  name: string;
  createTime: string;
  policy: Policy;
}

function projectBindings({ id }: Project, ownerRole: string, readerRole: string): Binding[] {
  return [
    { role: `roles/storage.${ownerRole}`, members: [`projectEditor:${id}`, `projectOwner:${id}`] },
    { role: `roles/storage.${readerRole}`, members: [`projectViewer:${id}`] },
  ];
}

export const defaultObjectBindings = (project: Project): Binding[] =>
  projectBindings(project, 'legacyObjectOwner', 'legacyObjectReader');

export const isLive = (object: StoredObject): boolean => !object.metadata.timeDeleted;

/** A bucket and its contents. Knows Cloud Storage's rules, but nothing of callers or HTTP. */
export class Bucket {
  settings: Json;
  /** Setting the first policy makes it 1. */
  metageneration = 0;
  /** Every version, oldest first. */
  objects: StoredObject[] = [];
  readonly policy: Policy = new Policy(this);
  readonly managedFolders = new Map<string, ManagedFolder>();
  /** The folders of a hierarchical namespace. */
  readonly folders = new Set<string>();
  private readonly allCaches = new Map<string, Json>();
  private readonly timeCreated: string;
  private updated: string;

  constructor(
    private readonly cloud: Cloud,
    readonly project: Project,
    settings: Json,
  ) {
    this.settings = resolveSettings(settings, cloud.now());
    this.timeCreated = this.updated = cloud.now().toISOString();
    this.policy.replace([
      ...projectBindings(project, 'legacyBucketOwner', 'legacyBucketReader'),
      ...(this.isUniform ? defaultObjectBindings(project) : []),
    ]);
  }

  get name(): string {
    return this.settings.name;
  }

  get isUniform(): boolean {
    return !!this.settings.iamConfiguration.uniformBucketLevelAccess.enabled;
  }

  get isHierarchical(): boolean {
    return !!this.settings.hierarchicalNamespace?.enabled;
  }

  get preventsPublicAccess(): boolean {
    return this.settings.iamConfiguration.publicAccessPrevention === 'enforced';
  }

  /** By zone. A disabled one lingers for an hour. */
  get caches(): Map<string, Json> {
    for (const [zone, { disabledAt }] of this.allCaches)
      if (this.cloud.now().getTime() - disabledAt >= 3_600_000) this.allCaches.delete(zone);
    return this.allCaches;
  }

  /** Empty hierarchical folders don't count. */
  get isEmpty(): boolean {
    return this.objects.length + this.managedFolders.size === 0;
  }

  describe(origin: string): Json {
    return {
      ...structuredClone(this.settings),
      kind: 'storage#bucket',
      id: this.name,
      selfLink: `${origin}/storage/v1/b/${this.name}`,
      projectNumber: this.project.number,
      metageneration: String(this.metageneration),
      etag: this.policy.etag,
      timeCreated: this.timeCreated,
      updated: this.updated,
    };
  }

  changeSettings(requested: Json): void {
    this.settings = resolveChange(this.settings, requested, this.cloud.now());
    this.metageneration++;
    this.updated = this.cloud.now().toISOString();
  }

  /** Without a generation, the live version. */
  findObject(name: string, generation?: number): StoredObject | undefined {
    return this.objects.find(
      (object) =>
        object.name === name && (generation ? object.generation === generation : isLive(object)),
    );
  }

  putObject(name: string, data: Buffer, fields: Json = {}): StoredObject {
    const previous = this.findObject(name);
    if (previous) this.retireObject(previous);
    const time = this.cloud.now().toISOString();
    const retained = Number(this.settings.retentionPolicy?.retentionPeriod) * 1000;
    const metadata = {
      retentionExpirationTime: retained
        ? new Date(Date.parse(time) + retained).toISOString()
        : undefined,
      contentType: 'application/octet-stream',
      storageClass: this.settings.storageClass,
      eventBasedHold: this.settings.defaultEventBasedHold || undefined,
      kmsKeyName: this.settings.encryption?.defaultKmsKeyName,
      ...fields,
      size: String(data.length),
      md5Hash: md5(data),
      crc32c: crc32c(data),
      metageneration: '1',
      timeCreated: time,
      updated: time,
    };
    const object = { name, generation: this.cloud.nextGeneration(), data, metadata };
    this.objects.push(object);
    this.addFoldersAbove(name);
    return object;
  }

  /** Ends a live version, which stays as a noncurrent one under versioning. */
  retireObject(object: StoredObject): void {
    this.checkHolds(object);
    if (this.settings.versioning?.enabled)
      object.metadata.timeDeleted = this.cloud.now().toISOString();
    else this.eraseObject(object);
  }

  eraseObject(object: StoredObject): void {
    this.checkHolds(object);
    const { timeCreated, retention } = object.metadata;
    const seconds = Number(this.settings.retentionPolicy?.retentionPeriod ?? 0);
    const heldUntil = new Date(
      Math.max(
        seconds && Date.parse(timeCreated) + seconds * 1000,
        Date.parse(retention?.retainUntilTime) || 0,
      ),
    );
    if (heldUntil > this.cloud.now()) {
      throw new ApiError(
        403,
        `Object '${this.name}/${object.name}' is subject to bucket's retention policy or object retention and cannot be deleted or overwritten until ${heldUntil.toISOString()}`,
        'retentionPolicyNotMet',
      );
    }
    this.objects = this.objects.filter((other) => other !== object);
  }

  private checkHolds({ name, metadata }: StoredObject): void {
    const hold =
      (metadata.temporaryHold && 'Temporary') || (metadata.eventBasedHold && 'Event-Based');
    if (!hold) return;
    throw new ApiError(
      403,
      `Object '${this.name}/${name}' is under active ${hold} hold and cannot be deleted, overwritten or archived until hold is removed.`,
    );
  }

  requireUniform(): void {
    if (!this.isUniform)
      throw new ApiError(
        412,
        'The operation requires that Uniform Bucket Level Access be enabled.',
      );
  }

  addManagedFolder(name: string): ManagedFolder {
    this.requireUniform();
    const tooLong = Buffer.byteLength(name) > (this.isHierarchical ? 512 : 1024);
    const reserved = /[\r\n]|^\.{0,2}\/$|^\.well-known\/acme-challenge\//.test(name);
    if (!name.endsWith('/') || tooLong || reserved || name.split('/').length > 16) {
      throw new ApiError(400, 'The specified managed folder name is not valid.');
    }
    if (this.managedFolders.has(name))
      throw new ApiError(409, 'The specified managed folder already exists.');
    const folder = { name, createTime: this.cloud.now().toISOString(), policy: new Policy() };
    this.managedFolders.set(name, folder);
    this.addFoldersAbove(name);
    return folder;
  }

  managedFolder(name: string): ManagedFolder {
    const folder = this.managedFolders.get(name);
    if (!folder) throw new ApiError(404, 'The specified managed folder does not exist.');
    return folder;
  }

  addFoldersAbove(path: string): void {
    if (!this.isHierarchical) return;
    for (const { index } of path.matchAll(/\//g)) this.folders.add(path.slice(0, index + 1));
  }
}
