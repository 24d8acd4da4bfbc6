// A class in a few lines. Students whose access changes in the same way are listed together.
import { groupBy } from '../../../model/collections.js';
import { homeBucketKind, homeOf, urlOf } from '../../../model/course/course.js';
import { count, someOf } from '../../../model/words.js';
import { type AccessLine, accessLines } from './access.js';
import type { BucketReport, PlanReport } from './report.js';

const FEWEST_SUMMARIZED = 3;
const MOST_NAMED = 20;
const HOME_URL = /^gs:\/\/([^/]+)\/?(?:(students|teams)\/([^/]+)\/)?$/;

/** Returns the plan's lines on access, with one set of lines for students who have the same. */
export function summarizedAccess({ gains, losses, accounts = [] }: PlanReport): AccessLine[] {
  const rosterAddresses = new Map(accounts.map(({ account, email }) => [account, email]));
  const addressOf = (who: string): string => who.replace(/^user:/, '');
  const generalized = (line: AccessLine): AccessLine => {
    const [, bucket = '', folderKind, owner] = HOME_URL.exec(line.on) ?? [];
    const kind = folderKind ?? homeBucketKind(bucket);
    if (kind === undefined) return line;
    if (kind === 'teams') return { ...line, on: "their team's home" };
    const email = rosterAddresses.get(addressOf(line.who)) ?? addressOf(line.who);
    const stem = bucket.replace(/-s-\w+$/, '');
    const isOwn = owner
      ? owner === email
      : urlOf(homeOf(stem, 'buckets', 'students', email)).startsWith(line.on);
    // Gaining a home that is named for someone else must stay in plain sight.
    return isOwn || line.verb !== 'gains' ? { ...line, on: 'their own home' } : line;
  };
  const people = [...groupBy(accessLines(gains, losses), ({ who }) => who).values()].map(
    (lines) => {
      const general = lines.map(generalized);
      const isStudent = general.some(({ on }) => on === 'their own home');
      const key = general
        .map(({ verb, what, on, when }) => [verb, what, on, when].join())
        .sort()
        .join('\n');
      return { who: lines[0].who, lines, general, key: isStudent ? key : lines };
    },
  );
  return [...groupBy(people, ({ key }) => key).values()].flatMap((alike) => {
    if (alike.length < FEWEST_SUMMARIZED) return alike.flatMap(({ lines }) => lines);
    const names = someOf(
      alike.map(({ who }) => addressOf(who)),
      MOST_NAMED,
    );
    const who = `${count(alike.length, 'student')}: ${names}${alike.length > MOST_NAMED ? ', whom --json lists' : ''}`;
    return alike[0].general.map((line) => ({ ...line, who, people: alike.length }));
  });
}

/** Returns the plan's buckets, with one entry for the home buckets that change in the same way. */
export function summarizedBuckets({ buckets }: PlanReport): BucketReport[] {
  const patternOf = ({ name }: BucketReport): string =>
    homeBucketKind(name) ? name.replace(/\w+$/, '*') : name;
  const groups = groupBy(buckets, (bucket) =>
    JSON.stringify({ ...bucket, name: patternOf(bucket) }),
  );
  return [...groups.values()].flatMap((alike) => {
    const [first] = alike;
    if (alike.length < FEWEST_SUMMARIZED) return alike;
    return {
      ...first,
      name: patternOf(first),
      details: [`These are ${count(alike.length, 'home')}, which --json lists.`, ...first.details],
    };
  });
}
