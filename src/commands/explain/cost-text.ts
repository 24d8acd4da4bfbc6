import { groupBy } from '../../model/collections.js';
import {
  type BucketCost,
  type Charge,
  DAYS_A_MONTH,
  type Estimate,
} from '../../model/cost/estimate.js';
import { leastSure } from '../../model/cost/prices.js';
import { dollars } from '../../model/cost/units.js';
import { CHECKPOINTS_KEPT, type Workload } from '../../model/cost/workload.js';
import { homeBucketKind } from '../../model/course/course.js';
import { count, someOf, table } from '../../model/words.js';

/** Buckets that cost the same are shown once. */
export function formatCost(estimate: Estimate): string[] {
  const { prices, unpriced, course } = estimate;
  const isOfCourse = (name: string): boolean =>
    course !== undefined &&
    (name === course.bucket || homeBucketKind(name, course.bucket) !== undefined);
  const holding = estimate.buckets.filter(
    ({ bucket, fullRead }) => fullRead.sameRegion.gib > 0 && !isOfCourse(bucket),
  );
  const alike = groupBy(holding, (cost) => JSON.stringify({ ...cost, bucket: '' }));
  return [
    `Cost for ${describeWorkload(estimate)}`,
    ...[...alike.values()].flatMap((costs) => [
      `  ${urls(costs.map(({ bucket }) => bucket))} (${costs[0].location}, ${costs[0].storageClass})`,
      ...table(rowsOf(costs[0]), '    '),
    ]),
    ...(unpriced.length > 0 ? [`  ${urls(unpriced)}: no estimate without a "location".`] : []),
    ...(course === undefined
      ? []
      : [
          `  The course, with that much for each of ${count(course.students, 'student')}. --size and --checkpoint-size set one student's share.`,
          ...table(rowsOf(course), '    '),
        ]),
    `  Prices in ${prices.currency} as of ${prices.date}, from ${prices.source}`,
    "  A price marked unconfirmed was not checked for this region. A price marked assumed comes from a similar region, or from Google's default.",
    "  Left out: the TPU itself, operations, Autoclass's fees and savings, the free tier, discounts and tax.",
    ...table(totalRows(estimate), '  '),
  ];
}

export function describeWorkload({ sizeGib, checkpointGib, checkpointsPerDay }: Workload): string {
  return `${size(sizeGib)} of data, and a checkpoint of ${size(checkpointGib)} saved ${count(checkpointsPerDay, 'time')} a day`;
}

export function totalRows({ total, buckets }: Estimate): string[][] {
  const kept = buckets.map(({ keptCheckpoints }) => keptCheckpoints).filter(({ gib }) => gib > 0);
  const replaced = `${dollars(total.replacedUsd)} a month`;
  if (kept.length === 0) return [['Total, without reads', replaced]];
  const all = `${dollars(total.keptUsd)} a month`;
  return [
    [`Total if the job keeps its last ${CHECKPOINTS_KEPT} checkpoints`, replaced],
    kept.some(({ grows }) => grows)
      ? [
          'Total if it keeps them all, as Orbax and MaxText do by default',
          `${all} after ${DAYS_A_MONTH} days, and rising`,
        ]
      : ['Total if it keeps each until your delete rule removes it', all],
  ];
}

export function rowsOf(cost: BucketCost): string[][] {
  const { monthly, keptCheckpoints: kept, fullRead, softDeleteDays, versionsGrow } = cost;
  const { storage, latestCheckpoints, softDelete, oldVersions, cache } = monthly;
  const more = (grows: boolean): string => (grows ? ` more every ${DAYS_A_MONTH} days` : '');
  const charges: [string, Charge | undefined][] = [
    ['storage of the data', storage],
    [`cache, if it holds all ${size(cache?.gib ?? 0)} of its zones' copies`, cache],
    ['copying checkpoints between regions', monthly.replication],
    ['writing checkpoints', monthly.writes],
    [
      `if ${kept.grows ? 'all are kept' : 'kept until your delete rule'}: checkpoints, ${size(kept.gib)}${more(kept.grows)}`,
      kept,
    ],
    [`if old ones are deleted: the last ${CHECKPOINTS_KEPT} checkpoints`, latestCheckpoints],
    [
      `if old ones are deleted: soft delete, ${size(softDelete.gib)} over ${count(softDeleteDays, 'day')}`,
      softDelete,
    ],
    [
      `if old ones are deleted: old versions, ${size(oldVersions.gib)}${more(versionsGrow)}`,
      oldVersions,
    ],
    ["if old ones are deleted: deleting before the class's minimum stay", monthly.earlyDeletion],
  ];
  const read = storage.gib > 0 ? 'one full read' : 'one restore';
  const own = Object.entries(fullRead.fromRegions);
  const others = own.length > 0 ? own : [['another region nearby', fullRead.otherRegion] as const];
  return [
    ...charges.flatMap(([label, charge]) =>
      charge?.gib ? [row(label, [charge], ' a month')] : [],
    ),
    row(`${read}, same region`, [fullRead.sameRegion]),
    ...others.map(([where, charge]) => row(`${read} from ${where}`, [charge])),
    row(`${read} from Colab (you can't pick where)`, [fullRead.colab.low, fullRead.colab.high]),
  ];
}

/** Two charges make a range. */
function row(label: string, charges: readonly Charge[], period = ''): string[] {
  const basis = leastSure(...charges.map((charge) => charge.basis));
  const amount = `${charges.map(({ usd }) => dollars(usd)).join(' to ')}${period}`;
  return [label, amount, basis === 'confirmed' ? '' : `(${basis})`];
}

function urls(names: readonly string[]): string {
  const all = names.map((name) => `gs://${name}`);
  return someOf(all, 3);
}

function size(gib: number): string {
  const digits = gib < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 };
  return `${gib.toLocaleString('en-US', digits)} GiB`;
}
