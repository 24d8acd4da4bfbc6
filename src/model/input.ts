// What users write, in the config and as construct props. `Who` is a string, or an Identity in code.
// Editors show these comments for tpu-bucket.yaml too.
import type { WarningId } from './checks/ids.js';

export type OneOrMany<T> = T | readonly T[];

export type LabelsInput = Readonly<Record<string, string | number | boolean>>;

interface SomeEnvironments {
  /** Keeps it to these of a config's `environments`. It is in all of them by default. */
  readonly env?: OneOrMany<string>;
}

/** An identity, or one whose access ends with the day `until` (YYYY-MM-DD). */
export type Grantee<Who = string> =
  Who | ({ readonly who: Who; readonly until?: string } & SomeEnvironments);

/** Silences one warning. */
export interface Waiver {
  readonly id: WarningId;
  readonly reason: string;
}

export interface ProjectInput {
  /** The project's ID. In a construct, the provider's by default. */
  readonly project?: string;
  /** Completes `tpu-vm` and the like. Without it, Terraform looks it up at plan time. */
  readonly projectNumber?: string | number;
  /** For billing and search. */
  readonly labels?: LabelsInput;
  /** The IANA zone in which dates end. UTC by default. */
  readonly timezone?: string;
  /** Warnings to silence, each with a reason. */
  readonly waive?: OneOrMany<Waiver>;
}

export interface FolderAccessInput<Who = string> {
  /** Can read, list, write, overwrite and delete objects. */
  readonly writers?: OneOrMany<Grantee<Who>>;
  /** Can read and list objects. */
  readonly readers?: OneOrMany<Grantee<Who>>;
  /** Any role by name, with its holders. */
  readonly roles?: Readonly<Record<string, OneOrMany<Grantee<Who>>>>;
}

export interface AccessInput<Who = string> extends FolderAccessInput<Who> {
  /** The accounts that TPU jobs run as. */
  readonly tpu?: OneOrMany<Grantee<Who>>;
  /** Can do everything, granting access included. */
  readonly admins?: OneOrMany<Grantee<Who>>;
}

export interface FolderInput<Who = string> extends FolderAccessInput<Who> {
  readonly path: string;
}

/** Each of these is one row of the table in bucket/settings.ts. */
export interface SettingsInput {
  /** Days that deleted and overwritten objects are kept and billed: 0, or 7 to 90. 7 by default. */
  readonly softDeleteDays?: number;
  /** Atomic folder renames. Fixed at creation; off by default. */
  readonly hierarchical?: boolean;
  /** Keeps overwritten and deleted objects as old versions. Off by default. */
  readonly versioning?: boolean;
  /** Lets Google move idle objects to colder classes. Off by default. */
  readonly autoclass?: boolean;
  /** STANDARD by default. */
  readonly storageClass?: string;
  /** No object can be overwritten or deleted until it is this old. */
  readonly retentionDays?: number;
  /** Where Google writes access logs. Nowhere by default. */
  readonly logging?: { readonly logBucket: string; readonly logObjectPrefix?: string };
  /** A Cloud KMS key. The project's storage agent is granted its use. */
  readonly defaultKmsKeyName?: string;
  /** Callers pay for their requests and reads, and must name a project to bill. Off by default. */
  readonly requesterPays?: boolean;
}

export interface StorageInput extends SettingsInput {
  /** Deletes objects under each prefix this many days after they were written. */
  readonly expire?: Readonly<Record<string, number>>;
  /** Deletes every object of the bucket this many days after it was written. Never, by default. */
  readonly deleteAfterDays?: number;
  /** Drops the parts of multipart uploads left unfinished this long. Never, by default. */
  readonly abortIncompleteMultipartUploadDays?: number;
  /** How many old versions of each object to keep. All, by default. */
  readonly maxOldVersions?: number;
  /** Any other argument of the provider's `google_storage_bucket`. */
  readonly settings?: Readonly<Record<string, unknown>>;
}

export type Purpose = 'data' | 'checkpoints' | 'compile-cache';

export interface CacheInput {
  /** Where to keep one. The zones given as the bucket's location by default. */
  readonly zones?: OneOrMany<string>;
  /** How long an object stays after it was last read: 1 to 7. 1 by default. */
  readonly ttlDays?: number;
}

export interface BucketInput<Who = string> extends ProjectInput, AccessInput<Who>, StorageInput {
  /** `{region}` in it, and in any other value, stands for the bucket's region. `{name}` in any other stands for this. */
  readonly name: string;
  /** A TPU zone (means its region), a region, a dual- or multi-region. Not needed with `manage: 'grants'`. */
  readonly location?: string;
  /** What it holds. That chooses defaults, which any key overrides, and how `connect` mounts it. */
  readonly purpose?: Purpose;
  /** Makes a Rapid bucket in the zone given as its location. Few clients can write to one. Fixed at creation. */
  readonly zonal?: boolean;
  /** A Rapid Cache for reads in each zone given as its location. Google bills what it holds. Off by default. */
  readonly cache?: boolean | CacheInput;
  /** Grants GKE's agent what its Cloud Storage FUSE profiles need. Off by default. */
  readonly gkeProfiles?: boolean;
  /** Managed folders: access to one part of the bucket. */
  readonly folders?: OneOrMany<FolderInput<Who>>;
  /** `authoritative` owns each role that it grants. With `exclusive`, deploy also revokes every other grant. `additive` by default. */
  readonly iam?: 'additive' | 'authoritative' | 'exclusive';
  /** `import` imports an existing bucket, and `grants` only adds access to one. `create` by default. */
  readonly manage?: 'create' | 'import' | 'grants';
  /** Lets Terraform delete the bucket with its objects. Off by default. */
  readonly forceDestroy?: boolean;
  /** Makes Terraform refuse to destroy the bucket. Off by default. */
  readonly protect?: boolean;
}

export interface FleetInput<Who = string> extends BucketInput<Who> {
  /** Makes a bucket for each region among these zones and regions. */
  readonly locations?: OneOrMany<string>;
  /** Region to bucket name, where `name` doesn't fit. */
  readonly names?: Readonly<Record<string, string>>;
}

/** One of a config's `buckets`. */
export interface EntryInput extends FleetInput, SomeEnvironments {
  /** For a module: the identities that its root gives each level through the variable `grants`. The module itself grants them nothing. */
  readonly moduleGrants?: Readonly<
    Partial<Record<'tpu' | 'admins' | 'writers' | 'readers', OneOrMany<string>>>
  >;
}

/** Lets one guard pass on one bucket, until the end of a day (YYYY-MM-DD). */
export interface AllowInput {
  readonly guard: 'data-loss' | 'expiry' | 'removals' | 'handover';
  readonly bucket: string;
  readonly until: string;
  readonly reason: string;
}

export type DefaultsInput = Omit<FleetInput, 'name'>;

/** How one student differs from the roster. Their home's path stays. */
export interface PersonInput {
  /** The Google account to grant, where the roster's address is not one. */
  readonly account?: string;
  /** Their own last day of writing (YYYY-MM-DD), in place of the course's. */
  readonly ends?: string;
  /** Their team, in place of the roster's. */
  readonly team?: string;
}

export interface TeamInput<Who = string> {
  /** They write in the team's home and read the shared area, as its TPU's account must. */
  readonly writers?: OneOrMany<Grantee<Who>>;
}

export interface CourseInput<Who = string>
  extends ProjectInput, Pick<StorageInput, 'softDeleteDays' | 'expire'> {
  readonly bucket: string;
  readonly location: string;
  /** The class list, as your course system exports it: one file or several. */
  readonly roster: OneOrMany<string>;
  /** Another export, which gives the teams. It enrols nobody. */
  readonly teamRoster?: string;
  /** A form's export that gives each student's campus address, and then their Google account. */
  readonly accounts?: string;
  /** Students who are on no roster. */
  readonly add?: OneOrMany<string>;
  /** Exceptions for single students, by their address on the roster. */
  readonly people?: Readonly<Record<string, PersonInput>>;
  /** More access for single teams, by name. */
  readonly teams?: Readonly<Record<string, TeamInput<Who>>>;
  /** Completes bare logins. */
  readonly domain?: string;
  /** The roster's column of addresses, where it has two. */
  readonly column?: string | number;
  /** The roster's column of teams, or `none`. */
  readonly teamColumn?: string | number;
  /** Old domain to new, for rosters whose addresses are not Google accounts as they stand. */
  readonly rewriteDomains?: Readonly<Record<string, string>>;
  /** They administer every bucket of the course. */
  readonly staff?: OneOrMany<Grantee<Who>>;
  /** Others who may read all of the course, homes included. */
  readonly readers?: OneOrMany<Grantee<Who>>;
  /** After this day (YYYY-MM-DD), students read but no longer write. */
  readonly ends?: string;
  /** Class-wide access goes to this Google group, whose members you manage. */
  readonly group?: string;
  /** Addresses on the roster that get nothing. */
  readonly exclude?: OneOrMany<string>;
  /** `buckets` gives each student and team a bucket. `folders` by default. */
  readonly layout?: 'folders' | 'buckets';
}

/** The top-level keys that an environment may override. */
interface DeploymentInput extends ProjectInput {
  /** gs://BUCKET/PREFIX, or a .tfstate file. By default, one beside the config and named after it. */
  readonly state?: string;
  /** Any other Terraform backend, with its arguments. */
  readonly backend?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** A service account to deploy as. */
  readonly impersonate?: string;
  /** The Google provider's versions, as a Terraform constraint. By default, those that we support. */
  readonly providerVersion?: string;
  /** The IDs of service accounts to create, which `sa:ID` grants to. With `{region}`, one for each region where a bucket grants it. */
  readonly serviceAccounts?: OneOrMany<string>;
  /** Keys for every entry of `buckets`. An entry's value wins, and grants add up. */
  readonly defaults?: DefaultsInput;
  /** Changes that a guard would refuse, and that deploy may make all the same. */
  readonly allow?: OneOrMany<AllowInput>;
  /** For a bucket that is to be deleted, the bucket that now holds a copy of its objects. */
  readonly copied?: Readonly<Record<string, string>>;
}

export interface EnvironmentInput extends DeploymentInput {
  /** The keys of the course that differ here. */
  readonly course?: Partial<CourseInput>;
}

export interface ConfigInput extends DeploymentInput {
  readonly $schema?: string;
  /** The format of this file: 1. */
  readonly version?: number;
  /** Deployments of the same buckets, by name, each with the keys that it overrides. Choose one with --env. */
  readonly environments?: Readonly<Record<string, EnvironmentInput>>;
  readonly buckets?: OneOrMany<EntryInput>;
  /** A bucket for a class, with a home for each student. */
  readonly course?: CourseInput;
}

/** Input after the shape check, which reports and drops what is missing or of the wrong type. */
export type Checked<T> = Partial<T>;
