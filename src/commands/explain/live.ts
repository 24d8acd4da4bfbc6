// `explain --live`: who has access now, and where each grant comes from.
import { CloudStorage } from '../../io/cloud/storage.js';
import type { Config } from '../../io/config/load.js';
import { hasEnded, grantsReaching } from '../../model/access/abilities.js';
import { gkeShorthand } from '../../model/access/principal.js';
import { describeRoles } from '../../model/access/roles.js';
import { groupBy, sortedBy, unique } from '../../model/collections.js';
import { visibleControls } from '../../model/problem.js';
import { someOf, table } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { whoFlag } from '../config-text.js';
import { csvOf, textCell } from '../csv.js';
import { answerAt, formatAnswer, resolveTarget, survey } from './answer.js';
import { type LiveGrant, readLiveAccess } from './live-grants.js';

export interface LiveOptions {
  readonly who?: string;
  readonly path?: string;
  readonly format?: 'text' | 'csv';
}

const ALWAYS_UNSEEN = [
  'Group members: who is in a group, a domain or a principal set.',
  'Roles from above the project, deny policies, signed URLs and HMAC keys.',
];
const COLUMNS = [
  'bucket',
  'on',
  'member',
  'role',
  'source',
  'through',
  'condition',
  'ended',
] as const;

interface Row extends Pick<LiveGrant, 'bucket' | 'on' | 'member' | 'role' | 'source'> {
  readonly through: string | null;
  readonly condition: string | null;
  readonly ended: boolean;
}

export async function explainLive(
  config: Config,
  options: LiveOptions,
  { tell }: Terminal,
): Promise<Result> {
  const { who, path, format } = options;
  const cloud = await CloudStorage.connect(config.deployment);
  const all = config.app
    ? await (await import('../verify/app-buckets.js')).deployedBuckets(config, cloud, tell)
    : config.deployment.buckets;
  const target = path === undefined ? undefined : resolveTarget(path, all);
  const found = await readLiveAccess(cloud, target ? [target.bucket] : all);
  const [buckets, now] = [found.map(({ bucket }) => bucket), new Date()];

  const grants = buckets.flatMap(({ grants: live, project, location }) => {
    const reaching =
      who === undefined
        ? live
        : grantsReaching(whoFlag(who, project, location), live).map(
            ({ grant }) => grant as LiveGrant,
          );
    // A folder below the path lets its members reach a part of it.
    const isNear = ({ folder = '' }: LiveGrant): boolean =>
      !target || target.directory.startsWith(folder) || folder.startsWith(target.directory);
    return (reaching as readonly LiveGrant[]).filter(isNear);
  });
  const rows = sortedBy(grants, ({ bucket, on, member, role }) =>
    [bucket, on, member, role].join('\n'),
  ).map((grant): Row => {
    const { bucket, on, member, role, source, through = null, condition } = grant;
    return {
      bucket,
      on,
      member,
      role,
      source,
      through,
      condition: condition?.expression ?? null,
      ended: hasEnded(grant, now),
    };
  });
  const unseen = [...unique(found.flatMap((one) => one.unseen)), ...ALWAYS_UNSEEN];
  if (format === 'csv') {
    for (const line of unseen) tell(visibleControls(`note: Not seen: ${line}`));
    const cellsOf = (row: Row): object =>
      Object.fromEntries(COLUMNS.map((name) => [name, textCell(String(row[name] ?? ''))]));
    return { text: csvOf(COLUMNS, rows.map(cellsOf)) };
  }

  const [first] = buckets;
  const answer =
    who !== undefined && target && first
      ? answerAt(who, { ...target, bucket: first }, now)
      : undefined;
  const paragraphs = [
    linesOf(answer && formatAnswer(answer)),
    ...[...groupBy(rows, ({ bucket }) => bucket)].map(([bucket, own]) => [
      `gs://${bucket}`,
      ...formatRows(own, config.deployment.project),
    ]),
    linesOf(
      rows.length === 0 &&
        `Found no grant${who === undefined ? '' : ` for ${who}`} on ${someOf(buckets.map(({ name }) => `gs://${name}`)) || 'any bucket'}. The list below says what was not checked.`,
    ),
    ["What this can't see", ...unseen.map((line) => `  ${line}`)],
  ];
  return {
    json: { ...(answer ?? (who !== undefined && survey(who, buckets, now))), grants: rows, unseen },
    text: paragraphs
      .filter(({ length }) => length > 0)
      .map((lines) => lines.map(visibleControls).join('\n'))
      .join('\n\n'),
  };
}

function formatRows(rows: readonly Row[], project: string): string[] {
  const alike = groupBy(rows, (row) => JSON.stringify({ ...row, role: '' }));
  const lines = [...alike.values()].map((group) => {
    const [{ member, on, source, through, condition, ended }] = group;
    const limit = condition === null ? '' : ` ${ended ? '(ended)' : 'while'} ${condition}`;
    const roles = describeRoles(group.map(({ role }) => role));
    return [
      gkeShorthand(member, project) ?? member,
      on,
      `${source}${through ? ` (${through})` : ''}`,
      `${roles}${limit}`,
    ];
  });
  return table([['who', 'on', 'from', 'roles'], ...lines], '  ');
}
