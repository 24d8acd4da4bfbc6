import type { Server } from 'node:http';
import { Bucket, isLive } from './bucket.js';
import { Client } from './client.js';
import { Cloud, type ProjectOptions, type Service } from './cloud.js';
import { type Json, mergePatch } from './http.js';
import { closeServer, listenOnLoopback } from './loopback.js';
import { addressOf, toMember } from './members.js';
import type { Binding, Condition, Policy } from './policy.js';
import { STALE_READS } from './policy-rules.js';
import { addAccount, removeAccount } from './routes/service-accounts.js';
import { createApiServer } from './server.js';
import {
  type Fault,
  type FaultOptions,
  type Hold,
  type LoggedRequest,
  type Matcher,
  matches,
  type Timing,
  Traffic,
} from './traffic.js';

export const PROJECT = 'demo-project';
export const PROJECT_NUMBER = '123456789012';
export const OWNER = 'user:owner@example.com';

/**
 * Cloud Storage on loopback, with IAM enforced. A request's bearer token is its caller.
 * Only `as()` goes through HTTP and IAM; the other methods reach the state directly.
 */
export class StandIn {
  private constructor(
    /** `http://127.0.0.1:PORT` */
    readonly url: string,
    private readonly server: Server,
    private readonly cloud: Cloud,
    private readonly traffic: Traffic,
  ) {}

  static async start(): Promise<StandIn> {
    const cloud = new Cloud();
    cloud.addProject({ id: PROJECT, number: PROJECT_NUMBER, owners: [OWNER] });
    const traffic = new Traffic();
    const server = createApiServer(cloud, traffic);
    return new StandIn(await listenOnLoopback(server), server, cloud, traffic);
  }

  close(): Promise<void> {
    return closeServer(this.server);
  }

  /** With no member, an anonymous caller. */
  as(member?: string): Client {
    return new Client(this.cloud, this.url, member);
  }

  // The world around the buckets

  addProject(project: ProjectOptions): void {
    this.cloud.addProject(project);
  }

  /** Takes basic roles (`roles/editor`) as well as storage and custom ones. */
  grantOnProject(role: string, member: string, project = PROJECT): void {
    this.cloud.project(project).bindings.push({ role, members: [toMember(member)] });
  }

  defineRole(role: string, permissions: string[]): void {
    this.cloud.customRoles.set(role, permissions);
  }

  /** Lets callers create buckets that are named after this domain. */
  verifyDomain(domain: string): void {
    this.cloud.verifiedDomains.add(domain);
  }

  setGroup(group: string, members: string[]): void {
    this.cloud.groups.set(toMember(`group:${addressOf(group)}`), members.map(toMember));
  }

  /** Replaces the list of accounts that don't exist. Every other account does. */
  setMissingAccounts(accounts: string[]): void {
    this.cloud.missingAccounts.clear();
    for (const account of accounts) this.cloud.missingAccounts.add(addressOf(toMember(account)));
  }

  /** Replaces the list of the project's services that are off. */
  setServicesOff(services: Service[], project = PROJECT): void {
    this.cloud.project(project).servicesOff = new Set(services);
  }

  /** Turns on Google's limits on how often objects, buckets, caches and service accounts may change. */
  limitRates(): void {
    this.cloud.rates.isOn = true;
  }

  /** A new service account can be granted to only after this long. After a refusal, its reads flip too. */
  delayNewAccounts(seconds: number): void {
    this.cloud.accountDelayMs = seconds * 1000;
  }

  /** The next reads of the account get these statuses, as a new account's do. */
  flipReads(email: string, statuses = STALE_READS): void {
    this.cloud.staleReads.set(email, [...statuses]);
  }

  setBilling(isOn: boolean, project = PROJECT): void {
    this.cloud.project(project).hasBilling = isOn;
  }

  allowImpersonation(member: string, serviceAccount: string): void {
    const target = toMember(serviceAccount);
    const allowed = this.cloud.impersonators.get(target) ?? [];
    this.cloud.impersonators.set(target, [...allowed, toMember(member)]);
  }

  /** Stops the clock at `time`; with none, goes back to real time. */
  setClock(time?: Date | string): void {
    this.cloud.frozenTime = time === undefined ? undefined : new Date(time);
  }

  setPageSize(size: number): void {
    this.cloud.pageSize = size;
  }

  // Seeding

  /** `settings` are JSON API fields, over a uniform bucket in US-CENTRAL1. */
  addBucket(name: string, settings: Json = {}, project = PROJECT): void {
    const base = {
      name,
      location: 'US-CENTRAL1',
      iamConfiguration: { uniformBucketLevelAccess: { enabled: true } },
    };
    this.cloud.buckets.set(
      name,
      new Bucket(this.cloud, this.cloud.project(project), mergePatch(base, settings)),
    );
  }

  addAccount(id: string, fields: Json = {}, project = PROJECT): void {
    addAccount(this.cloud, project, id, fields);
  }

  removeAccount(email: string): void {
    removeAccount(this.cloud, email);
  }

  /** `fields` are the JSON API's. A disabled one starts its last hour now. */
  setCache(bucket: string, zone: string, fields: Json = {}): void {
    const disabledAt = fields.state === 'disabled' ? this.cloud.now().getTime() : undefined;
    const cache = { zone, ttl: '86400s', admissionPolicy: 'admit-on-first-miss', state: 'running' };
    this.cloud.bucket(bucket).caches.set(zone, { ...cache, ...fields, disabledAt });
  }

  patchBucket(name: string, settings: Json): void {
    const bucket = this.cloud.bucket(name);
    bucket.changeSettings(mergePatch(bucket.settings, settings));
  }

  /** Removes it with all it holds. */
  removeBucket(name: string): void {
    this.cloud.buckets.delete(name);
  }

  addManagedFolder(bucket: string, folder: string): void {
    this.cloud.bucket(bucket).addManagedFolder(folder);
  }

  removeManagedFolder(bucket: string, folder: string): void {
    this.cloud.bucket(bucket).managedFolders.delete(folder);
  }

  /** `fields` are the JSON API's, such as `temporaryHold`. */
  putObject(
    bucket: string,
    name: string,
    content: string | Buffer = 'data',
    fields: Json = {},
  ): void {
    this.cloud.bucket(bucket).putObject(name, Buffer.from(content), fields);
  }

  setBindings(bucket: string, bindings: Binding[], folder?: string): void {
    this.policy(bucket, folder).replace(bindings);
  }

  grant(
    bucket: string,
    role: string,
    member: string,
    { folder, condition }: { folder?: string; condition?: Condition } = {},
  ): void {
    const added = { role, members: [toMember(member)], condition };
    this.setBindings(bucket, [...this.bindings(bucket, folder), added], folder);
  }

  revoke(bucket: string, role: string, member: string, { folder }: { folder?: string } = {}): void {
    const remaining = this.bindings(bucket, folder).map((binding) => ({
      ...binding,
      members: binding.members.filter((held) => binding.role !== role || held !== toMember(member)),
    }));
    this.setBindings(bucket, remaining, folder);
  }

  // Inspection; every result is a copy

  bucketNames(): string[] {
    return [...this.cloud.buckets.keys()].sort();
  }

  /** Those made through the API or `addAccount`. */
  accounts(): Json[] {
    return structuredClone([...this.cloud.serviceAccounts.values()]).sort((a, b) =>
      a.email < b.email ? -1 : 1,
    );
  }

  caches(bucket: string): Json[] {
    return structuredClone([...this.cloud.bucket(bucket).caches.values()]);
  }

  /** As the JSON API describes it. */
  bucket(name: string): Json | undefined {
    return this.cloud.buckets.get(name)?.describe(this.url);
  }

  bindings(bucket: string, folder?: string): Binding[] {
    const bindings = structuredClone(this.policy(bucket, folder).bindings);
    const key = ({ role, condition }: Binding): string => `${role} ${condition?.expression ?? ''}`;
    return bindings.sort((a, b) => (key(a) < key(b) ? -1 : 1));
  }

  /** The roles bound to exactly this member, with or without a condition. */
  rolesOf(bucket: string, member: string, folder?: string): string[] {
    return this.bindings(bucket, folder)
      .filter(({ members }) => members.includes(toMember(member)))
      .map(({ role }) => role);
  }

  keyBindings(key: string): Binding[] {
    return structuredClone(this.cloud.keyPolicy(key).bindings);
  }

  /** With `versions`, a name appears once for each version kept. */
  objectNames(bucket: string, { versions = false } = {}): string[] {
    const { objects } = this.cloud.bucket(bucket);
    return objects
      .filter((object) => versions || isLive(object))
      .map(({ name }) => name)
      .sort();
  }

  objectText(bucket: string, name: string): string | undefined {
    return this.cloud.bucket(bucket).findObject(name)?.data.toString();
  }

  managedFolders(bucket: string): string[] {
    return [...this.cloud.bucket(bucket).managedFolders.keys()].sort();
  }

  /** The folders of a hierarchical namespace. */
  folders(bucket: string): string[] {
    return [...this.cloud.bucket(bucket).folders].sort();
  }

  // Traffic

  requests(matcher: Matcher = () => true): LoggedRequest[] {
    return this.traffic.log.filter((request) => matches(matcher, request));
  }

  clearRequests(): void {
    this.traffic.log.length = 0;
  }

  fail(matcher: Matcher, options: FaultOptions = {}): Fault {
    return this.traffic.fail(matcher, options);
  }

  /** Keeps the next matching request waiting until it is released. */
  hold(matcher: Matcher, { when = 'before' }: { when?: Timing } = {}): Hold {
    return this.traffic.hold(matcher, when);
  }

  /** Resolves once the next matching request has taken effect. */
  waitFor(matcher: Matcher): Promise<LoggedRequest> {
    const { reached, release } = this.hold(matcher, { when: 'after' });
    release();
    return reached;
  }

  private policy(bucketName: string, folder?: string): Policy {
    const bucket = this.cloud.bucket(bucketName);
    return (folder ? bucket.managedFolder(folder) : bucket).policy;
  }
}
