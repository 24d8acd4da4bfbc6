import type { Bucket } from './bucket.js';
import { ApiError, type Json } from './http.js';
import { toMember } from './members.js';
import { type Binding, Policy } from './policy.js';
import { Rates } from './rates.js';

export interface ProjectOptions {
  id: string;
  number: string;
  owners?: string[];
  editors?: string[];
  viewers?: string[];
}

export type Service = 'compute' | 'cloudresourcemanager' | 'cloudkms' | 'container' | 'iam';

export interface Project {
  id: string;
  number: string;
  bindings: Binding[];
  /** Google creates the storage agent the first time someone asks for it. */
  hasStorageAgent: boolean;
  /** What a new project has yet to turn on. Without `container`, it has no pool of GKE identities. */
  servicesOff: Set<string>;
  hasBilling: boolean;
}

export interface ResumableUpload {
  caller: string | undefined;
  bucket: string;
  metadata: Json;
  query: URLSearchParams;
  received: Buffer;
  finished?: Json;
}

export const storageAgentOf = (project: Project): string =>
  `service-${project.number}@gs-project-accounts.iam.gserviceaccount.com`;

/** Everything the stand-in remembers. */
export class Cloud {
  readonly projects: Project[] = [];
  readonly buckets = new Map<string, Bucket>();
  readonly groups = new Map<string, string[]>([['group:cloud-storage-analytics@google.com', []]]);
  readonly verifiedDomains = new Set<string>();
  readonly customRoles = new Map<string, string[]>();
  readonly missingAccounts = new Set<string>();
  /** Those made through the API, by address. */
  readonly serviceAccounts = new Map<string, Json>();
  /** By address, when a new account can first be granted to. */
  readonly usableFrom = new Map<string, number>();
  accountDelayMs = 0;
  /** By address, the statuses that the next reads of a new account get. */
  readonly staleReads = new Map<string, number[]>();
  /** By service account, the members who may act as it. */
  readonly impersonators = new Map<string, string[]>();
  readonly uploads = new Map<string, ResumableUpload>();
  readonly rates = new Rates();
  pageSize = 1000;
  frozenTime: Date | undefined;
  private readonly keyPolicies = new Map<string, Policy>();
  private lastGeneration = 1_700_000_000_000_000;

  now(): Date {
    return this.frozenTime ?? new Date();
  }

  nextGeneration(): number {
    return ++this.lastGeneration;
  }

  addProject({ id, number, owners = [], editors = [], viewers = [] }: ProjectOptions): void {
    const bindings = Object.entries({ owner: owners, editor: editors, viewer: viewers }).map(
      ([role, members]) => ({ role: `roles/${role}`, members: members.map(toMember) }),
    );
    this.projects.push({
      id,
      number,
      bindings,
      hasStorageAgent: false,
      servicesOff: new Set(),
      hasBilling: true,
    });
  }

  findProject(idOrNumber: string): Project | undefined {
    return this.projects.find(({ id, number }) => idOrNumber === id || idOrNumber === number);
  }

  project(idOrNumber: string): Project {
    const project = this.findProject(idOrNumber);
    if (!project) throw new ApiError(404, 'The requested project was not found.');
    return project;
  }

  bucket(name: string): Bucket {
    const bucket = this.buckets.get(name);
    if (!bucket) throw new ApiError(404, 'The specified bucket does not exist.');
    return bucket;
  }

  /** Every key is taken to exist, with an empty policy at first. */
  keyPolicy(key: string): Policy {
    if (!this.keyPolicies.has(key)) this.keyPolicies.set(key, new Policy());
    return this.keyPolicies.get(key)!;
  }
}
