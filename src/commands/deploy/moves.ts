import { changesTo } from '../../io/terraform/plan.js';
import { hasUnknown, scopeOf } from '../../io/terraform/state.js';
import { canonical, pruned } from '../../model/collections.js';
import { KINDS } from './kinds/all.js';
import type { Step } from './plan.js';

/** The arguments of a `moved` block. */
export type Move = Readonly<Record<'from' | 'to', string>>;

/** Finds each resource that is deleted at one address and created at another, as after a rename in code. */
export function findMoves(steps: readonly Step[]): Move[] {
  return KINDS.flatMap(({ types, identity }) =>
    types.flatMap((type) => {
      const keyOf = ({ values }: Step): string => {
        const { bucket, folder } = scopeOf(type, values);
        const plain = { ...values, bucket, managed_folder: folder };
        return canonical(
          pruned(
            Object.fromEntries(Object.entries(plain).filter(([name]) => identity.includes(name))),
          ),
        );
      };
      const deleted = new Map(changesTo(type, steps, 'delete').map((step) => [keyOf(step), step]));
      return changesTo(type, steps, 'create').flatMap((step) => {
        const old = deleted.get(keyOf(step));
        if (!old || identity.some((name) => hasUnknown(step.unknown[name]))) return [];
        deleted.delete(keyOf(step));
        return { from: old.address, to: step.address };
      });
    }),
  );
}
