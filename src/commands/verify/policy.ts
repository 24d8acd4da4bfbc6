import type { StoredPolicy } from '../../io/cloud/storage.js';
import {
  type Grant,
  isProjectDefault,
  isProjectViewers,
  isPublic,
  type Policy,
  policyOf,
  scopeUrl,
  without,
} from '../../model/access/grants.js';
import { asProjectMember, UNKNOWN_NUMBER } from '../../model/access/principal.js';

import { iamFormOf } from '../../model/address.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy, unique } from '../../model/collections.js';
import { folderPolicyCommand, policyCommand } from '../../model/gcloud.js';
import type { BucketFindings } from './report.js';

/** Compares the policies that could be read, by folder. `liveNumber` is that of the bucket's project. */
export function checkGrants(
  read: ReadonlyMap<string | undefined, StoredPolicy>,
  liveNumber: string | undefined,
  report: BucketFindings,
): void {
  const { bucket } = report;
  const live = (folder: string | undefined): Policy =>
    policyOf({ bucket: bucket.name, folder }, read.get(folder)?.bindings);
  const found = [...read.keys()].flatMap(live);
  const grants = bucket.grants.filter(({ folder }) => read.has(folder));
  const lookedUp = grants.filter((grant) => grant.lookedUp);
  let number = liveNumber ?? UNKNOWN_NUMBER;
  if (lookedUp.length > 0 && (bucket.manage === 'grants' || liveNumber === undefined)) {
    // The bucket may not be in the project whose number Terraform looked up.
    const seen = found.flatMap(({ member }) => asProjectMember(member)?.number ?? []);
    const fits = (one: string): boolean => without(withNumber(lookedUp, one), found).length === 0;
    number = unique([number, ...seen]).find(fits) ?? number;
    if (number !== UNKNOWN_NUMBER)
      report.note(
        `Your project's number is taken to be ${number}. Set "projectNumber" to be sure.`,
      );
  }

  const wanted = withNumber(grants, number);
  const missing = groupBy(without(wanted, found), (grant) =>
    [grant.member, grant.folder, grant.condition?.expression].join('\n'),
  );
  for (const group of missing.values()) {
    const fix = group[0].isFromRoot
      ? 'Apply the root that calls the module, or correct "moduleGrants".'
      : undefined;
    report.find('missing-grant', `${describe(group, 'lacks')}.`, fix);
  }

  const owner = bucket.manage === 'grants' ? undefined : { ...bucket.project, number: liveNumber };
  const isExclusive = bucket.iam === 'exclusive';
  const extra = without(found, wanted).filter(
    (one) => !isProjectDefault(one, owner) || (isExclusive && isProjectViewers(one.member)),
  );
  const isFinding = (grant: Grant): boolean =>
    isPublic(grant) || bucket.manage === 'create' || isExclusive || isOwnedRole(bucket, grant);
  const unwanted = groupBy(extra.filter(isFinding), ({ folder }) => folder);
  const removalOf = (grant: Grant): string => {
    const { folder } = grant;
    if (folder === undefined || live(folder).every(({ condition }) => !condition))
      return policyCommand('remove', grant, bucket);
    const all = unwanted.get(folder) ?? [];
    const command = folderPolicyCommand(
      grant,
      without(live(folder), all),
      read.get(folder)?.etag,
      bucket,
    );
    return all.length === 1
      ? command
      : `${command} # removes all ${all.length} found on this folder`;
  };
  for (const grant of extra) {
    const holding = describe([grant], 'has');
    if (isPublic(grant)) {
      report.find('public', `Public: ${holding}.`, removalOf(grant));
    } else if (isFinding(grant)) {
      const fix = `If it should stay, add it to the config. Otherwise run: ${removalOf(grant)}`;
      report.find('unexpected-grant', `${holding}, which the config doesn't give.`, fix);
    } else {
      report.note(`${holding}, from outside the config.`);
    }
  }
  if (bucket.manage !== 'import' || isExclusive) return;
  if (bucket.grants.length === 0)
    report.note(
      'The config has no grants here, so verify cannot tell if a job loses its access. Run "adopt" with --grants, and review the grants that it writes.',
    );
  else if (!extra.every(isFinding))
    report.note(
      'On an imported bucket, a grant from outside the config does not fail this check, so review each one above. With "iam: exclusive", such a grant fails the check, and deploy revokes it.',
    );
}

function withNumber(policy: Policy, number: string): Policy {
  return policy.map((grant) => ({
    ...grant,
    member: grant.member.replace(UNKNOWN_NUMBER, number),
  }));
}

function isOwnedRole(bucket: Bucket, { folder, role }: Grant): boolean {
  return bucket.grants.some(
    (grant) =>
      grant.folder === folder && grant.role === role && iamFormOf(bucket, grant) !== 'member',
  );
}

function describe(grants: readonly [Grant, ...Grant[]], verb: string): string {
  const [{ member, condition }] = grants;
  const roles = grants.map(({ role }) => role).join(', ');
  return `${member} ${verb} ${roles} on ${scopeUrl(grants[0])}${condition ? ` while ${condition.expression}` : ''}`;
}
