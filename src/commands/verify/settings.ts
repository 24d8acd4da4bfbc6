import type { Bucket } from '../../model/bucket/bucket.js';
import { liveRules } from '../../model/bucket/lifecycle.js';
import {
  fromArguments,
  fromLive,
  type LiveBucket,
  NONE,
  SETTINGS,
} from '../../model/bucket/settings.js';
import { allRules } from '../../model/bucket/storage.js';
import { canonical, leavesOf, mapLeaves, valueAt } from '../../model/collections.js';
import { holdsExpression } from '../../model/tokens.js';
import { snakeCase } from '../../model/words.js';
import type { BucketFindings } from './report.js';

export function checkSettings(live: LiveBucket, report: BucketFindings): void {
  const { storage, manage, project, location } = report.bucket;
  // Someone else's bucket may well be in someone else's project.
  if (
    manage !== 'grants' &&
    project.number !== undefined &&
    project.number !== String(live.projectNumber)
  ) {
    report.find(
      'setting',
      `The bucket is in project number ${String(live.projectNumber)}, and the config says ${project.number}.`,
      'Correct "projectNumber". If that is right, someone else owns this name: choose another.',
    );
  }
  const compare = (name: string, wanted: unknown, found: unknown, isFixed?: boolean): void => {
    // Google gives locations back in upper case, and leaves a zero out of a list's entries.
    const [is, wants] = [found ?? NONE, wanted].map((value) =>
      canonical(mapLeaves(value, (leaf) => (leaf === 0 && Array.isArray(value) ? '' : leaf))),
    );
    if (wanted === undefined || is === wants || (isFixed && is === wants?.toUpperCase())) return;
    if (wants && holdsExpression(wants))
      return report.note(`Not compared: ${name}, which only Terraform knows.`);
    const fix =
      'This is set when a bucket is made. Change the config to match, or copy the data to a new bucket.';
    report.find(
      'setting',
      `${name} is ${is}, and the config wants ${wants}.`,
      isFixed ? fix : undefined,
    );
  };

  compare('location', location, live.location, true);
  const rows = SETTINGS.filter(([, row]) => !row.isHidden);
  for (const [key, row] of rows) {
    const wanted =
      fromArguments(row, storage.passThrough) ??
      storage[key] ??
      (manage === 'create' ? row.absent : undefined);
    const found = fromLive(row, live) ?? row.absent;
    for (const [part, leaf] of leavesOf(wanted)) {
      const path = part && `.${part}`;
      const name =
        row.label ?? (row.schema ? `${key}${path}` : snakeCase(`settings.${row.argument}${path}`));
      compare(name, leaf, part ? valueAt(found, part) : found, row.isFixed);
    }
  }
  for (const [key, value] of Object.entries(storage.labels))
    compare(`The label ${key}`, value, valueAt(live.labels, key));
  checkLifecycle(report.bucket, live, report);

  // `timeouts` is Terraform's own, and no setting of the bucket.
  const compared = [
    ...rows.map(([, row]) => snakeCase(row.argument)),
    'lifecycle_rule',
    'timeouts',
  ];
  const skipped = leavesOf(storage.passThrough)
    .filter(([path]) => !compared.some((start) => `${path}.`.startsWith(`${start}.`)))
    .map(([path]) => `settings.${path}`);
  if (storage.defaultKmsKeyName !== undefined) skipped.push("the storage agent's grant on the key");
  if (skipped.length > 0) report.note(`Not compared: ${skipped.join(', ')}.`);
}

function checkLifecycle(
  { manage, storage }: Bucket,
  live: LiveBucket,
  report: BucketFindings,
): void {
  const wanted = allRules(storage).map(canonical);
  const found = liveRules(live).map(canonical);
  if (wanted.length === 0 && manage !== 'create') {
    if (manage === 'import')
      for (const rule of found) report.note(`A lifecycle rule is not in the config: ${rule}.`);
    return;
  }
  for (const rule of wanted.filter((one) => !found.includes(one)))
    report.find('setting', `A lifecycle rule is missing: ${rule}.`);
  for (const rule of found.filter((one) => !wanted.includes(one)))
    report.find('setting', `A lifecycle rule is not in the config: ${rule}.`);
}
