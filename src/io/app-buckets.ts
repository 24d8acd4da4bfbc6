// An app's buckets as they really are: its code may have changed their resources, and may hold tokens.
import { merged } from '../model/access/grants.js';
import { iamResourceOf, resourceName, TYPE } from '../model/address.js';
import type { Bucket } from '../model/bucket/bucket.js';
import { rulesIn } from '../model/bucket/lifecycle.js';
import { fromArguments, SETTINGS } from '../model/bucket/settings.js';
import { allRules, type Labels } from '../model/bucket/storage.js';
import { canonical, mapStrings, valueAt } from '../model/collections.js';
import { holdsExpression, plainText } from '../model/tokens.js';
import type { Config } from './config/load.js';
import { resourceAt, type TerraformJson } from './terraform/layout.js';
import { MEMBER_TYPES, type State } from './terraform/state.js';

/** With the settings that its resource ended up with. `project` is the provider's. */
export function asBuilt(noted: Bucket, json: TerraformJson, project?: string): Bucket {
  const bucket = { ...noted, project: { id: project, ...noted.project } };
  const written = json.resource?.[TYPE.bucket]?.[resourceName(bucket.key)];
  if (written === undefined) return bucket;
  const body = mapStrings(written, plainText);
  const { storage } = bucket;
  const settings = SETTINGS.map(([key, row]) => [key, fromArguments(row, body) ?? storage[key]]);
  const hasOtherRules = canonical(rulesIn(body)) !== canonical(allRules(storage));
  const rules = {
    expire: [],
    deleteAfterDays: undefined,
    maxOldVersions: undefined,
    abortIncompleteMultipartUploadDays: undefined,
    passThrough: { ...storage.passThrough, lifecycle_rule: body.lifecycle_rule ?? [] },
  };
  return {
    ...bucket,
    forceDestroy: body.force_destroy === true,
    storage: {
      ...storage,
      ...Object.fromEntries(settings),
      labels: (body.labels ?? {}) as Labels,
      ...(hasOtherRules && rules),
    },
  };
}

/**
 * A config's buckets. An app's get the values that the last deploy gave their tokens, and the grants
 * that the app's own resources add.
 */
export function bucketsOn(
  { app, deployment: { buckets } }: Config,
  state: State,
): readonly Bucket[] {
  if (app === undefined) return buckets;
  const { json } = app;
  const byAddress = new Map(state.resources.map((resource) => [resource.address, resource]));
  const filled = (text: string): string =>
    text.replace(/\$\{(\w+\.[\w-]+)\.(\w+)\}/g, (whole, address: string, attribute: string) =>
      String(valueAt(byAddress.get(address)?.values, attribute) ?? whole),
    );
  const members = state.resources.filter(
    (one) => MEMBER_TYPES.includes(one.type) && resourceAt(json, one),
  );
  return buckets.map((written) => {
    const bucket = mapStrings(written, filled);
    const carriers = bucket.grants.map((grant) => {
      const { type, name } = iamResourceOf(bucket, grant);
      return byAddress.get(`${type}.${name}`);
    });
    const stored = byAddress.get(`${TYPE.bucket}.${resourceName(bucket.key)}`)?.values;
    const known = <T extends string | undefined>(own: T, other: unknown): T | string =>
      own !== undefined && holdsExpression(own) && typeof other === 'string' ? other : own;
    const name = known(bucket.name, stored?.name ?? carriers.find(Boolean)?.grants[0]?.bucket);
    const own = bucket.grants.flatMap((grant, i) =>
      holdsExpression(grant.member) && carriers[i]
        ? carriers[i].grants
        : { ...grant, bucket: name },
    );
    const others = members.filter((one) => !carriers.includes(one)).flatMap(({ grants }) => grants);
    return {
      ...bucket,
      name,
      location: known(bucket.location, stored?.location)?.toUpperCase(),
      project: { ...bucket.project, id: known(bucket.project.id, stored?.project) },
      grants: merged([...own, ...others.filter((grant) => grant.bucket === name)]),
    };
  });
}
