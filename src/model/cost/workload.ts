import { mayWrite } from '../access/roles.js';
import type { Bucket } from '../bucket/bucket.js';
import { checked, type Place } from '../place.js';
import { quote } from '../problem.js';
import { pricesAt, REFERENCE_LOCATION } from './prices.js';
import { GIB } from './units.js';

/** How much data a job reads, and how fast it saves checkpoints. */
export interface Workload {
  readonly sizeGib: number;
  readonly checkpointGib: number;
  readonly checkpointsPerDay: number;
}

export const TYPICAL: Workload = { sizeGib: 100, checkpointGib: 10, checkpointsPerDay: 24 };

/** How many checkpoints we advise a job to keep. */
export const CHECKPOINTS_KEPT = 3;

/** Returns the part of the workload that lands in the bucket. */
export function shareOf({ purpose, grants, course }: Bucket, workload: Workload): Workload {
  const ofJobs = grants.filter(({ member }) => /^(serviceAccount|principal(Set)?):/.test(member));
  const isOnlyRead = !course && ofJobs.length > 0 && !ofJobs.some(({ role }) => mayWrite(role));
  const hasCheckpoints = purpose ? purpose === 'checkpoints' : !isOnlyRead;
  return {
    ...workload,
    sizeGib: (purpose ?? 'data') === 'data' ? workload.sizeGib : 0,
    checkpointGib: hasCheckpoints ? workload.checkpointGib : 0,
  };
}

/** What piles up when each replaced checkpoint stays for `days`. */
export function gibKept({ checkpointGib, checkpointsPerDay }: Workload, days: number): number {
  return checkpointGib * checkpointsPerDay * days;
}

/** What soft delete does to the bill for a typical checkpoint. */
export function softDeleteExample(days: number): string {
  const { checkpointGib } = TYPICAL;
  const keptGib = Math.round(gibKept(TYPICAL, days));
  const price = pricesAt(REFERENCE_LOCATION, 'region', 'STANDARD').storage;
  const usd = (gib: number): string => `$${(gib * price.usd).toFixed(2)}`;
  return `one ${checkpointGib} GiB checkpoint replaced hourly keeps ${keptGib.toLocaleString('en-US')} GiB: about ${usd(keptGib)} a month in place of ${usd(checkpointGib)}, at ${REFERENCE_LOCATION.toLowerCase()}'s price`;
}

export interface WorkloadFlags {
  readonly size?: string;
  readonly checkpointSize?: string;
  readonly checkpointsPerDay?: string;
}

const NUMBER = String.raw`\d{1,12}(?:\.\d{1,12})?|\.\d{1,12}`;
const SIZE = new RegExp(`^(${NUMBER}) ?(?:([kmgtp])(ib?|b)?|b)$`, 'i');

export function resolveWorkload(flags: WorkloadFlags): Workload {
  const read = (place: Place): Workload => ({
    sizeGib: gibibytes(flags.size, place.at('--size')) ?? TYPICAL.sizeGib,
    checkpointGib:
      gibibytes(flags.checkpointSize, place.at('--checkpoint-size')) ?? TYPICAL.checkpointGib,
    checkpointsPerDay:
      plainNumber(flags.checkpointsPerDay, place.at('--checkpoints-per-day')) ??
      TYPICAL.checkpointsPerDay,
  });
  return checked(([flag]) => String(flag), read);
}

/** GB is 10^9 bytes. GiB is 2^30, and so is a lone G, as `du -h` prints it. */
export function gibibytes(text: string | undefined, place: Place): number | undefined {
  if (text === undefined) return undefined;
  if (text.trim() === '0') return 0;
  const [, number, prefix = ' ', suffix] = SIZE.exec(text.trim().toLowerCase()) ?? [];
  if (number === undefined) {
    return place.report(
      `${quote(text)} is not a size.`,
      'Write a number and a unit, such as 500GB or 1.5TiB.',
    );
  }
  return (Number(number) * (suffix === 'b' ? 1000 : 1024) ** ' kmgtp'.indexOf(prefix)) / GIB;
}

function plainNumber(text: string | undefined, place: Place): number | undefined {
  if (text === undefined) return undefined;
  if (new RegExp(`^(${NUMBER})$`).test(text.trim())) return Number(text);
  return place.report(
    `${quote(text)} is not a number of 0 or more.`,
    'Write, for example, 24 or 0.5.',
  );
}
