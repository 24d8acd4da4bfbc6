import { rowsOf, totalRows } from '../../src/commands/explain/cost-text.js';
import { type Estimate, estimateCost } from '../../src/model/cost/estimate.js';
import { dollars } from '../../src/model/cost/units.js';
import { CHECKPOINTS_KEPT, TYPICAL } from '../../src/model/cost/workload.js';
import { type Answers, bucketFor } from './answers.js';

export interface CostText {
  readonly total: string;
  readonly saving: string;
  readonly rows: readonly (readonly string[])[];
  readonly pricesDate: string;
}

/** Needs only the region and the sizes, so the cost can be shown before the form is filled in. */
export function costText(
  { location, hasSoftDelete }: Answers,
  sizeGib: number,
  checkpointGib: number,
): CostText {
  const unnamed = {
    project: 'any-project',
    name: 'any-name',
    readers: '',
    writers: '',
    admins: '',
  };
  const estimate = (isOn: boolean): Estimate =>
    estimateCost([bucketFor({ ...unnamed, location, hasSoftDelete: isOn }).bucket], {
      ...TYPICAL,
      sizeGib,
      checkpointGib,
    });
  const [on, off] = [estimate(true), estimate(false)];
  const chosen = hasSoftDelete ? on : off;
  const saved = dollars(on.total.replacedUsd - off.total.replacedUsd);
  const condition =
    checkpointGib > 0 ? `, if your job keeps only its last ${CHECKPOINTS_KEPT} checkpoints` : '';
  return {
    total: `About ${dollars(chosen.total.replacedUsd)} a month${condition}`,
    saving: hasSoftDelete
      ? `Turning it off would save ${saved} a month.`
      : `It is off, which saves ${saved} a month.`,
    rows: [...chosen.buckets.flatMap(rowsOf), ...totalRows(chosen)].map(
      ([label = '', ...amount]) => [
        label.replace(/^./, (first) => first.toUpperCase()),
        amount.join(' '),
      ],
    ),
    pricesDate: chosen.prices.date,
  };
}
