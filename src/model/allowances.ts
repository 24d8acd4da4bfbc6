// What a config lets the guards pass: its `allow` and `copied` keys.
import { type Deadline, resolveDeadline } from './access/deadline.js';
import type { AllowInput, Checked, ConfigInput } from './input.js';
import { bucketName } from './names.js';
import type { Place } from './place.js';
import { quote } from './problem.js';

export type AllowedGuard = AllowInput['guard'];

export interface Allowance extends Omit<AllowInput, 'until'> {
  readonly until: Deadline;
}

/** A bucket's name, or `COURSE-*` for every student's and team's bucket of that course. */
export function allowedBucket(text: string, place: Place): string | undefined {
  const homes = text.endsWith('-*') ? '-*' : '';
  const name = bucketName(text.slice(0, text.length - homes.length).trim(), place);
  return name && `${name}${homes}`;
}

export function resolveAllowances(
  input: ConfigInput['allow'],
  zone: string,
  place: Place,
): Allowance[] {
  return place.items<Checked<AllowInput>>(input).flatMap(([{ guard, reason, ...given }, here]) => {
    const bucket = here.at('bucket').read(given.bucket, allowedBucket);
    const until = given.until && resolveDeadline(given.until, zone, here.at('until'));
    if (reason !== undefined && /^\s*(WHY)?\s*$/.test(reason))
      here
        .at('reason')
        .report(`${quote(reason)} is no reason.`, 'Say why this is safe, for whoever reviews it.');
    return guard && bucket && until && reason ? [{ guard, bucket, until, reason }] : [];
  });
}

export function isCurrent({ until }: Allowance): boolean {
  return Date.now() < Date.parse(until.instant);
}

/** Returns pairs of a bucket and the one that holds its copy. */
export function resolveCopies(
  input: ConfigInput['copied'] = {},
  place: Place,
): [from: string, to: string][] {
  const seen = new Set<string>();
  return Object.entries(input).flatMap(([key, value]): [string, string][] => {
    const here = place.at(key);
    const [from, to] = [here.read(key, bucketName), here.read(value, bucketName)];
    if (from === undefined || to === undefined) return [];
    if (from === to)
      here.report(
        `${quote(from)} can't hold its own copy.`,
        'Name the bucket that you copied its objects to.',
      );
    if (seen.has(from)) here.report(`${quote(from)} is listed twice.`, 'Keep one of the two.');
    seen.add(from);
    return [[from, to]];
  });
}
