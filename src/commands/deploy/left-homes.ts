// The buckets of students and teams who have left. Only the state knows them, and they are kept.

import { backendOf, type TerraformJson } from '../../io/terraform/layout.js';
import { scopeOf, type State } from '../../io/terraform/state.js';
import { ROLE } from '../../model/access/roles.js';
import { groupBy, sortedBy } from '../../model/collections.js';
import { leftHomes } from '../../model/course/course-buckets.js';
import type { Deployment } from '../../model/deployment.js';
import { filledIn, synthesized } from '../terraform-for.js';
import { type Context } from './workspace.js';

export function withLeftHomes(deployment: Deployment, state: State): Deployment {
  const listed = new Set(deployment.buckets.map(({ name }) => name));
  const unlisted = state.buckets.filter((name) => !listed.has(name));
  const byBucket = groupBy(state.resources, ({ type, values }) => scopeOf(type, values).bucket);
  // A student's address is in their grants as they drop, and in a placeholder's name afterwards.
  const namesIn = (bucket: string): string[] =>
    (byBucket.get(bucket) ?? [])
      .flatMap(({ values, grants }) => [
        String(values.name),
        ...grants.filter(({ role }) => role === ROLE.objectUser).map(({ member }) => member),
      ])
      .flatMap((text) => text.split(/[:/]/));
  const left = deployment.course ? leftHomes(deployment.course, unlisted, namesIn) : [];
  return left.length === 0
    ? deployment
    : { ...deployment, buckets: sortedBy([...deployment.buckets, ...left], ({ name }) => name) };
}

export async function jsonWithLeftHomes(
  { config }: Context,
  json: TerraformJson,
  deployment: Deployment,
  listed: Deployment,
): Promise<TerraformJson> {
  if (!config.app)
    return synthesized({ ...deployment, backend: backendOf(json) ?? deployment.backend });
  const buckets = deployment.buckets.filter((bucket) => !listed.buckets.includes(bucket));
  return filledIn(json, await synthesized({ ...deployment, buckets }));
}
