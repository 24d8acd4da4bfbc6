// What Google and the provider allow a bucket's settings and policies to be.
import type { Policy } from '../access/grants.js';
import { isSameAccount } from '../access/principal.js';
import { DEFAULT_HOLDERS, isLegacyRole } from '../access/roles.js';
import { groupBy, unique } from '../collections.js';
import type { StorageInput } from '../input.js';
import type { Place } from '../place.js';
import { quote } from '../problem.js';
import { count } from '../words.js';
import type { Bucket } from './bucket.js';
import type { LifecycleRule } from './lifecycle.js';
import { locationKind, PAIR_CODES } from './locations.js';
import { ZONAL_CLASS } from './rapid.js';
import { allRules } from './storage.js';

const MOST_LIFECYCLE_RULES = 100;

/** Google takes a name with a dot for a domain's, and makes it only for that domain's owner. */
export function checkNewName(name: string, place: Place): void {
  if (
    place.tokens.isToken(name) ||
    !name.includes('.') ||
    /\.([a-z]{2,}|xn--[a-z\d-]+)$/.test(name)
  )
    return;
  place.report(
    `The bucket name ${quote(name)} has a dot, so Google needs it to end in a top-level domain, such as .com.`,
    `Write ${quote(name.replaceAll('.', '-'))}.`,
  );
}

/** Refuses the combinations of settings that Google, or the provider, would refuse at apply. */
export function checkStorage(bucket: Bucket, place: Place, given: StorageInput = {}): void {
  const { storage } = bucket;
  const rules = allRules(storage);
  const setsClass = ({ action, condition }: LifecycleRule): boolean =>
    action.type === 'SetStorageClass' || 'matchesStorageClass' in condition;
  const isColder = /^(NEARLINE|COLDLINE|ARCHIVE)$/.test(storage.storageClass ?? '');
  const conflicts = [
    ['hierarchical', '"versioning"', storage.versioning],
    ['hierarchical', 'a retention policy', storage.retentionDays !== undefined],
    ['hierarchical', 'object retention', storage.enableObjectRetention === true],
    ['hierarchical', 'object holds', storage.defaultEventBasedHold === true],
    [
      'hierarchical',
      'object ACLs (uniform access off)',
      storage.uniformBucketLevelAccess === false,
    ],
    ['autoclass', `"storageClass: ${storage.storageClass}"`, isColder],
    ['autoclass', 'a lifecycle rule that sets or matches a storage class', rules.some(setsClass)],
  ] as const;
  for (const [key, other, applies] of conflicts) {
    if (storage[key] !== true || !applies) continue;
    const cause = given[key] ? key : bucket.zonal ? 'zonal' : bucket.purpose ? 'purpose' : key;
    const isByPurpose = cause === 'purpose';
    place
      .at(cause)
      .report(
        `Google refuses "${isByPurpose ? key : cause}"${isByPurpose ? `, which "purpose: ${bucket.purpose}" turns on,` : ''} together with ${other}.`,
        isByPurpose ? `Write "${key}: false".` : 'Remove one of them.',
      );
  }
  if (bucket.zonal && bucket.manage !== 'grants') checkZonal(bucket, rules, place);
  if (storage.maxOldVersions && !storage.versioning && !place.hasLost('versioning')) {
    place
      .at('maxOldVersions')
      .report('"maxOldVersions" has no effect without versioning.', 'Add "versioning: true".');
  }
  if (bucket.protect && bucket.forceDestroy) {
    place
      .at('protect')
      .report('"protect" and "forceDestroy" contradict each other.', 'Keep one of them.');
  }
  const { softDeleteDays: days = 0 } = storage;
  if (days !== 0 && !(days >= 7 && days <= 90)) {
    place
      .at('soft_delete_policy' in storage.passThrough ? 'settings' : 'softDeleteDays')
      .report(
        `Soft delete can't last ${Number.isNaN(days) ? 'that many' : days} days.`,
        'Use 0 to turn it off, or 7 to 90.',
      );
  }
  if (rules.length > MOST_LIFECYCLE_RULES) {
    place
      .at('expire')
      .report(
        `The bucket has ${rules.length} lifecycle rules, and the provider allows ${MOST_LIFECYCLE_RULES}.`,
        'Gather the prefixes under fewer folders.',
      );
  }
  checkLocation(bucket, place);
}

/** Besides all that a hierarchical namespace rules out. */
function checkZonal({ storage, cache }: Bucket, rules: LifecycleRule[], place: Place): void {
  const conflicts = [
    ['hierarchical', 'a flat namespace', !storage.hierarchical],
    ['storageClass', `the class ${storage.storageClass}`, storage.storageClass !== ZONAL_CLASS],
    ['softDeleteDays', 'soft delete', storage.softDeleteDays !== 0],
    ['autoclass', 'Autoclass', storage.autoclass],
    ['requesterPays', 'requester pays', storage.requesterPays],
    ['cache', 'a cache', cache],
    ['settings', 'CORS', storage.cors?.length],
    ['settings', 'a placement of its own', storage.passThrough.custom_placement_config],
    [
      'settings',
      'a rule that sets a storage class',
      rules.some(({ action }) => action.type === 'SetStorageClass'),
    ],
  ] as const;
  // A class at fault is undefined, and has been reported.
  for (const [key, what, applies] of conflicts)
    if (applies && (key !== 'storageClass' || storage.storageClass))
      place
        .at(key)
        .report(`Google refuses a zonal bucket with ${what}.`, 'Remove that, or "zonal".');
}

function checkLocation({ location, storage }: Bucket, place: Place): void {
  if (location === undefined || place.tokens.isToken(location)) return;
  const isPair = storage.passThrough.custom_placement_config !== undefined;
  if (PAIR_CODES.includes(location) && !isPair) {
    place
      .at('location')
      .report(
        `${location} is a location only for a chosen pair of regions.`,
        "Give your TPU's zone, or name the pair in settings.customPlacementConfig.dataLocations.",
      );
  }
  const kind = locationKind(location, storage);
  if (storage.storageClass === (kind === 'region' ? 'MULTI_REGIONAL' : 'REGIONAL')) {
    place
      .at('storageClass')
      .report(
        `Google refuses the class ${storage.storageClass} in ${location}, which is a ${kind}.`,
        'Use STANDARD, which is the same class in any location.',
      );
  }
  if (storage.rpo === 'ASYNC_TURBO' && kind !== 'dual-region') {
    place
      .at('settings', 'rpo')
      .report(
        `Turbo replication needs a dual-region, and ${location} is a ${kind}.`,
        'Remove "rpo".',
      );
  }
  const key = storage.defaultKmsKeyName ?? '';
  const keyLocation = place.tokens.isToken(key) ? undefined : key.split('/')[3];
  // Cloud KMS calls the EU multi-region "europe".
  const expected = location === 'EU' ? 'europe' : location.toLowerCase();
  if (keyLocation !== undefined && keyLocation !== expected && !isPair) {
    place
      .at('defaultKmsKeyName')
      .report(
        `The key is in ${keyLocation}, and Google needs it in the bucket's location.`,
        `Use a key ring in ${expected}. With "locations", write {region} in the key's name.`,
      );
  }
}

export const MOST_LEGACY_HOLDERS = 100;
export const DEFAULT_ENTRIES = Object.values(DEFAULT_HOLDERS).flat().length;
const MOST_ENTRIES = 1500;
const MOST_GROUPS_AND_DOMAINS = 250;

/** Google's rules, and ours, for all of a bucket's grants together. */
export function checkPolicies(bucket: Bucket, place: Place): void {
  checkLookedUpTwins(bucket.grants, place);
  const policies = groupBy(bucket.grants, ({ folder }) => folder);
  place.mapAlike(policies.values(), (policy) => checkSize(bucket, policy, place));
  const needsUniform =
    bucket.folders.length > 0 || bucket.grants.some((grant) => grant.condition !== undefined);
  if (needsUniform && bucket.storage.uniformBucketLevelAccess === false) {
    place.report(
      'Google allows "folders" and "until" only with uniform bucket-level access.',
      'Turn it on, or remove them.',
    );
  }
  const federated = bucket.grants.find(({ member }) => FEDERATED.test(member));
  if (federated && bucket.storage.uniformBucketLevelAccess === false) {
    place.report(
      `Without uniform bucket-level access, Google refuses every request of ${federated.key}.`,
      'Turn it on, or grant to a service account that the workload acts as.',
    );
  }
  checkCustomRoles(bucket, place);
}

const FEDERATED =
  /^principal(Set)?:\/\/iam\.googleapis\.com\/.*\/(workloadIdentity|workforce)Pools\//;

function checkCustomRoles({ grants, manage, project: { id } }: Bucket, place: Place): void {
  // A bucket that we only grant on may be in any project.
  if (manage === 'grants' || id === undefined || !/^[a-z0-9.:-]+$/.test(id)) return;
  for (const role of unique(grants.map((grant) => grant.role))) {
    const owner: string = /^projects\/([^/]*[a-z][^/]*)\//.exec(role)?.[1] ?? id;
    if (owner === id) continue;
    place
      .at('roles')
      .report(
        `Google allows ${role} only inside ${owner}, and the bucket is in ${id}.`,
        `Define the role in ${id}, or in the organisation.`,
      );
  }
}

function checkSize({ name, course }: Bucket, grants: Policy, place: Place): void {
  const folder = grants[0]?.folder;
  const report = (problem: string, fix: string): void =>
    place.report(`The policy of gs://${name}/${folder ?? ''} ${problem}.`, fix);
  const members = grants.map((grant) => grant.member);
  const legacy = unique(grants.filter(({ role }) => isLegacyRole(role)).map(({ key }) => key));
  if (legacy.length > MOST_LEGACY_HOLDERS) {
    report(
      `gives legacy roles to ${count(legacy.length, 'identity', 'identities')}, and Google allows ${MOST_LEGACY_HOLDERS}`,
      'Move them from "tpu" to "writers", which can checkpoint too and uses no legacy role.',
    );
  }
  const entries = grants.length + (folder === undefined ? DEFAULT_ENTRIES : 0);
  if (entries > MOST_ENTRIES) {
    report(
      `would hold ${count(entries, 'entry', 'entries')}, one for each role of each member, and Google allows 1,500`,
      course === undefined
        ? 'Put them in a Google group and grant to group:ADDRESS.'
        : 'Put the class in a Google group and set "group" to its address.',
    );
  }
  // Google counts a group once and a domain every time.
  const groups = unique(members.filter((member) => member.startsWith('group:'))).length;
  const domains = members.filter((member) => member.startsWith('domain:')).length;
  if (groups + domains > MOST_GROUPS_AND_DOMAINS) {
    report(
      `counts ${groups + domains} groups and domains, and Google allows ${MOST_GROUPS_AND_DOMAINS}`,
      'Nest them in one group.',
    );
  }
}

function checkLookedUpTwins(grants: Policy, place: Place): void {
  const principals = [...new Map(grants.map((grant) => [grant.key, grant])).values()];
  for (const shorthand of principals.filter(({ lookedUp }) => lookedUp)) {
    const twins = principals.filter((other) => isSameAccount(shorthand, other) === null);
    for (const { member } of twins) {
      place.report(
        `${shorthand.key} may be the same account as ${member}, and removing one would then revoke the other.`,
        'Set "projectNumber", so that they can be compared.',
      );
    }
  }
}
