import { distinct, type Policy, scopeUrl } from '../../../model/access/grants.js';
import { gkeShorthand } from '../../../model/access/principal.js';
import { describeRoles, LEVELS, ROLE } from '../../../model/access/roles.js';
import { groupBy, sortedBy } from '../../../model/collections.js';

export interface AccessReport {
  readonly member: string;
  /** How a config writes the member, where that is much shorter. */
  readonly shorthand?: string;
  readonly on: string;
  readonly roles: readonly string[];
  /** The title of its IAM condition, such as `until-2027-06-15`. */
  readonly condition: string | null;
}

/** Gathers the roles that each member has in each scope. */
export function reportAccess(grants: Policy, project = ''): AccessReport[] {
  const groups = groupBy(distinct(grants), (grant) =>
    [grant.member, scopeUrl(grant), grant.condition?.expression].join('\n'),
  );
  return sortedBy(groups, ([key]) => key).map(([, group]) => {
    const [{ member, condition }] = group;
    const shorthand = gkeShorthand(member, project);
    const roles = group.map(({ role }) => role).sort();
    return {
      member,
      ...(shorthand && { shorthand }),
      on: scopeUrl(group[0]),
      roles,
      condition: condition?.title ?? null,
    };
  });
}

/** One line of a plan for people. */
export interface AccessLine {
  readonly verb: 'gains' | 'changes' | 'loses';
  readonly who: string;
  readonly what: string;
  readonly on: string;
  /** Empty, or words such as "until 2027-06-15" with a space before them. */
  readonly when: string;
  /** How many students `who` stands for, in the summary of a class. */
  readonly people?: number;
}

const until = (title: string | null): string =>
  title?.replace(/^until-/, 'until ') ?? 'with no end';

/** A loss and a gain that are two halves of one change make one line. */
export function accessLines(
  gains: readonly AccessReport[],
  losses: readonly AccessReport[],
): AccessLine[] {
  const keyOf = ({ member, on }: AccessReport): string => `${member}\n${on}`;
  const byPlace = groupBy(gains, keyOf);
  const line = (
    verb: AccessLine['verb'],
    { member, shorthand, on, roles, condition }: AccessReport,
  ): AccessLine => ({
    verb,
    who: shorthand ?? member,
    what: describeRoles(roles),
    on,
    when: condition === null ? '' : ` ${until(condition)}`,
  });
  const paired = new Set<AccessReport>();
  const partnerOf = (
    loss: AccessReport,
    fits: (gain: AccessReport) => boolean,
  ): AccessReport | undefined => {
    const gain = byPlace.get(keyOf(loss))?.find((one) => !paired.has(one) && fits(one));
    if (gain) paired.add(gain);
    return gain;
  };
  const ofLosses = losses.map((loss): AccessLine => {
    const redated = partnerOf(loss, ({ roles }) => roles.join() === loss.roles.join());
    if (redated)
      return {
        ...line('changes', loss),
        when: `: ${until(loss.condition)} -> ${until(redated.condition)}`,
      };
    const canRead = loss.roles.includes(ROLE.objectUser) || loss.roles.includes(ROLE.admin);
    const isReader = ({ roles, condition }: AccessReport): boolean =>
      condition === loss.condition &&
      roles.includes(ROLE.objectViewer) &&
      roles.every((role) => LEVELS.readers.some((one) => one === role));
    if (!canRead || !partnerOf(loss, isReader)) return line('loses', loss);
    const lost = loss.roles.includes(ROLE.admin) ? 'admin and write' : 'write';
    return { ...line('loses', loss), what: `${lost} access only, and still reads,` };
  });
  return [
    ...gains.filter((gain) => !paired.has(gain)).map((gain) => line('gains', gain)),
    ...ofLosses,
  ];
}
