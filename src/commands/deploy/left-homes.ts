// The buckets of students and teams who have left. Only the state knows them, and they are kept.
import { backendOf } from '../../io/terraform/layout.js';
import { scopeOf } from '../../io/terraform/state.js';
import { ROLE } from '../../model/access/roles.js';
import { groupBy, sortedBy } from '../../model/collections.js';
import { leftHomes } from '../../model/course/course-buckets.js';
import { filledIn, synthesized } from '../terraform-for.js';
import type { Draft } from './plan.js';

export async function withLeftHomes(draft: Draft): Promise<Draft> {
  const { deployment, state, stack, source } = draft;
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
  if (left.length === 0) return draft;
  const whole = {
    ...deployment,
    buckets: sortedBy([...deployment.buckets, ...left], ({ name }) => name),
  };
  return {
    ...draft,
    deployment: whole,
    stack:
      source === 'app'
        ? filledIn(stack, await synthesized({ ...deployment, buckets: left }))
        : await synthesized({ ...whole, backend: backendOf(stack) ?? whole.backend }),
  };
}
