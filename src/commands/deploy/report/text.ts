import { inBoth } from '../../../model/access/grants.js';
import { TYPE } from '../../../model/address.js';
import { groupBy, unique } from '../../../model/collections.js';
import { visibleControls } from '../../../model/problem.js';
import { count, someOf } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { describeStep } from '../kinds/all.js';
import { lossesOf, STATE_STEP, type Step } from '../plan.js';
import type { AccessLine } from './access.js';
import { summarizedAccess, summarizedBuckets } from './class.js';
import type { PlanReport } from './report.js';

export const MOVED_ADVICE =
  'This plan deletes and creates what has only changed its address. To keep it, add these blocks to the root module, and plan again:';

const SIGNS: Readonly<Record<string, string>> = {
  create: '+',
  import: '+',
  update: '~',
  replace: '!',
  delete: '-',
  release: '~',
};

/** This is what the user agrees to, so nothing but a class is summarized, however long. */
export function formatPlan(report: PlanReport): string {
  const { changes, buckets, resources = [], moved, notes } = report;
  if (!changes) return ['No changes.', ...notes].map(visibleControls).join('\n');
  const bucketRows = summarizedBuckets(report).flatMap(({ action, name, location, details }) => [
    `  ${SIGNS[action]} ${action} gs://${name} (${location})`,
    ...details.map((line) => `      ${line}`),
  ]);
  const access = groupBy(summarizedAccess(report), ({ verb }) => verb);
  const sections = [
    linesOf(buckets.length > 0 && 'Buckets', bucketRows),
    accessSection('Gains', '+', access.get('gains')),
    accessSection('Changes', '~', access.get('changes')),
    accessSection('Loses', '-', access.get('loses')),
    linesOf(
      resources.length > 0 && 'Other resources',
      resources.map(({ action, address }) => `  ${SIGNS[action] ?? '~'} ${action} ${address}`),
    ),
    notes,
    linesOf(moved && MOVED_ADVICE, movedBlocks(report)),
  ];
  return sections
    .filter(({ length }) => length > 0)
    .map((lines) => lines.map(visibleControls).join('\n'))
    .join('\n\n');
}

export function movedBlocks({ moved = [] }: PlanReport): string[] {
  return moved.flatMap(({ from, to }) => ['moved {', `  from = ${from}`, `  to   = ${to}`, '}']);
}

/** A line for each member, or a line for each of their scopes where they have several. */
function accessSection(verb: string, sign: string, lines: readonly AccessLine[] = []): string[] {
  const byMember = groupBy(lines, ({ who }) => who);
  const rows = [...byMember].flatMap(([member, group]) => {
    const scopes = group.map(({ what, on, when }) => `${what} on ${on}${when}`);
    return scopes.length === 1
      ? [`  ${sign} ${member}  ${scopes[0]}`]
      : [`  ${sign} ${member}`, ...scopes.map((scope) => `      ${scope}`)];
  });
  const total = [...byMember.values()].reduce((sum, [{ people = 1 }]) => sum + people, 0);
  const heading = `${verb} access (${count(total, 'identity', 'identities')})`;
  return linesOf(rows.length > 0 && heading, rows);
}

const MOST_LINES = 30;
const OPERATIONS = { none: 0, forget: 0, create: 1, update: 1, delete: 1, replace: 2 } as const;

/** Returns what to call as each resource is done. A long plan gets a line for every few. */
export function reportProgress(
  steps: readonly Step[],
  tell: (text: string) => void,
): (address: string) => void {
  const changes = steps.filter(({ by, type }) => !by && type !== STATE_STEP.type);
  const byAddress = new Map(changes.map((change) => [change.address, change]));
  const total = changes.reduce((sum, { action }) => sum + OPERATIONS[action], 0);
  const every = Math.ceil(total / MOST_LINES);
  const losses = lossesOf(steps);
  let done = 0;
  return (address) => {
    const change = byAddress.get(address);
    if (change === undefined) return;
    done += 1;
    if (done % every !== 0 && done !== total) return;
    const isFolder = change.type === TYPE.folder && change.action === 'delete';
    const revoked = change.action === 'delete' ? [] : inBoth(change.grantsBefore, losses);
    const step = linesOf(
      `${change.action} ${describeStep(change)}`,
      isFolder && '(this deletes no file)',
      revoked.length > 0 && `(this revokes ${someOf(unique(revoked.map(({ member }) => member)))})`,
    ).join(' ');
    tell(visibleControls(`  [${done}/${total}] ${step}`));
  };
}
