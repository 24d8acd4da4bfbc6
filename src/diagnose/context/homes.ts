import type { Records, Span } from './records.js';

/** A student's or a team's folder, as a course lays them out. The caller's address may follow a path. */
const HOME =
  /students\/[^/:@[]{1,64}@(?![a-z0-9.-]{0,99}doesnothave)|(?:students|teams)\/[^/:]{1,80}\/work(?![\w-])|(?<=prefix=)teams\/[^&]/g;
const IN_BUCKET = /(?:gs:\/\/|[:/]b\/)([a-z0-9._-]{3,222})\/(?:o\/)?$/;
/** This reaches back to the command or the line of code that the error answers. */
const LINES_ABOVE = 600;

/**
 * Whether an error shows a home in the bucket, wherever and however it prints the path. It errs
 * towards yes, since a grant on a course's bucket opens every home.
 */
export function showsHome(message: Span, bucket: string | null, records: Records): boolean {
  const { text } = records;
  const { start, end } = records.errorOf(message);
  return records.find(HOME, { start: start - LINES_ABOVE, end }).some((home) => {
    const owner = IN_BUCKET.exec(text.before(home.start, 240))?.[1];
    const isOnePath = !text.hasSpaceBetween(home.start, home.end);
    return isOnePath && (bucket === null || owner === undefined || owner === bucket);
  });
}
