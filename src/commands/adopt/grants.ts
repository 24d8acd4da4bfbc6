import {
  type Grant,
  iamCondition,
  merged,
  type Policy,
  without,
} from '../../model/access/grants.js';
import { type AccessContext, resolveGrants } from '../../model/access/resolve-access.js';
import { LEVEL_NAMES, LEVELS, roleName } from '../../model/access/roles.js';
import { canonical, groupBy, sortedBy } from '../../model/collections.js';
import type { Grantee } from '../../model/input.js';
import { Place } from '../../model/place.js';
import { type Path, quote } from '../../model/problem.js';

/** A grantee for the list at a path in a bucket's entry. */
export type Listing = readonly [path: Path, grantee: Grantee];

/** The listings that give exactly these grants, as far as a config can: a level only where all its roles are held. */
export function describeGrants(policy: Policy, context: AccessContext): Listing[] {
  const grants = merged(policy.flatMap((grant) => reread(grant, context).grant ?? []));
  const holders = groupBy(grants, (grant) => canonical(granteeOf(grant)));
  const listings = sortedBy(holders, ([key]) => key).flatMap(([, held]) => {
    const roles = held.map(({ role }) => role);
    const levels = LEVEL_NAMES.filter((level) => LEVELS[level].every((r) => roles.includes(r)));
    const covered = new Set<string>(levels.flatMap((level) => LEVELS[level]));
    const paths = [
      ...levels.map((level) => [level]),
      ...roles.filter((role) => !covered.has(role)).map((role) => ['roles', role]),
    ];
    return paths.map((path): Listing => [path, granteeOf(held[0])]);
  });
  return sortedBy(listings, ([path]) => `${path.length} ${path.join()}`);
}

/** Why `describeGrants` leaves a grant out. */
export function obstacleTo(grant: Grant, context: AccessContext): string {
  return (
    reread(grant, context).obstacle ?? 'The config gives that role for another length of time.'
  );
}

function granteeOf({ member: who, condition }: Grant): Grantee {
  const until = /^until-(\d{4}-\d\d-\d\d)$/.exec(condition?.title ?? '')?.[1];
  return until === undefined ? who : { who, until };
}

/** A live grant as the config would read it back, if that is the very same grant. */
function reread(live: Grant, context: AccessContext): { grant?: Grant; obstacle?: string } {
  if (live.folder !== undefined)
    return { obstacle: 'An existing managed folder is never imported.' };
  const place = new Place();
  const role = roleName(live.role, place);
  const [grant] = resolveGrants(granteeOf(live), role ? [role] : [], context, place);
  if (grant === undefined) return { obstacle: place.faults[0]?.message };
  // Under another title or description, Terraform would add a second grant beside this one.
  if (canonical(iamCondition(grant.condition)) !== canonical(iamCondition(live.condition))) {
    return {
      obstacle: `Its condition, ${quote(live.condition?.expression)}, is not one that "until" writes in the time zone ${context.timezone}.`,
    };
  }
  return without([live], [grant]).length === 0
    ? { grant }
    : { obstacle: `A config would read it as ${grant.role} for ${grant.member}.` };
}
