// The warnings that a config earns as time passes and the class changes.
import type { Condition } from '../access/deadline.js';
import { endOf } from '../access/grants.js';
import type { Bucket } from '../bucket/bucket.js';
import { groupBy, unique } from '../collections.js';
import { SHARED_FOLDER } from '../course/course.js';
import { type Problem, quote } from '../problem.js';
import { nearest, someOf } from '../words.js';

function isPast(condition: Condition | undefined): boolean {
  return endOf({ condition }) <= Date.now();
}

export function accessEnded({ grants, course }: Bucket): Problem | undefined {
  // The grants on a course's homes carry its "ends", which has a warning of its own.
  const ended = grants.filter(
    ({ condition, folder = SHARED_FOLDER }) =>
      isPast(condition) && (course === undefined || folder === SHARED_FOLDER),
  );
  if (ended.length === 0) return undefined;
  const holders = ended.map(({ key, condition }) => `${key} (${condition?.day})`);
  return {
    message: `"until" has passed for ${someOf(unique(holders))}, so those grants give nothing.`,
    fix: 'Remove them, or set a later day.',
  };
}

export function courseEnded({ term }: Bucket): Problem | undefined {
  const fix = 'Set a later "ends". For a new term, use a new "bucket" and "state" too.';
  if (isPast(term?.ends))
    return { message: `The course ended with ${term?.ends?.day}, so students can't write.`, fix };
  const ended = term?.students.filter(({ ends }) => isPast(ends)) ?? [];
  if (ended.length === 0) return undefined;
  return {
    message: `"ends" has passed for ${someOf(ended.map(({ email, ends }) => `${email} (${ends?.day})`))}, who can't write.`,
    fix: 'Under "people", set a later day or remove it.',
  };
}

export function sharedTeamAccount({ term }: Bucket): Problem | undefined {
  const writers = (term?.teams ?? []).flatMap(({ name, writers: own }) =>
    own.map(({ key }) => ({ key, name })),
  );
  const sentences = [...groupBy(writers, ({ key }) => key)].flatMap(([key, uses]) => {
    const teams = unique(uses.map(({ name }) => quote(name)));
    if (key === 'tpu-vm')
      return `tpu-vm, a writer for ${someOf(teams)}, is the course project's own account. It may be an Editor there, and so can read every student's work.`;
    return teams.length > 1
      ? `${key} writes for ${someOf(teams)}, so whoever can use it reaches all of their homes.`
      : [];
  });
  if (sentences.length === 0) return undefined;
  return {
    message: sentences.join(' '),
    fix: "Give each team an account of its own, from outside the course's project, such as tpu-vm:NUMBER.",
  };
}

export function courseUnmatched({ term }: Bucket): Problem | undefined {
  if (term === undefined) return undefined;
  const known = {
    people: term.students.map(({ email }) => email),
    teams: unique(term.students.flatMap(({ team }) => team?.name ?? [])),
  };
  const sentences = (['people', 'teams'] as const).flatMap((key) => {
    const names = term.unmatched[key].map((name) => {
      // A shared domain would make any two addresses look alike.
      const guess = nearest(name, known[key], 1);
      return `${quote(name)}${guess === undefined ? '' : ` (did you mean ${quote(guess)}?)`}`;
    });
    return names.length === 0
      ? []
      : `In "${key}", nobody in the class matches ${someOf(names, 20)}.`;
  });
  if (sentences.length === 0) return undefined;
  return {
    message: sentences.join(' '),
    fix: 'Spell it as "tpu-bucket roster" shows it, or remove the entry. "add" enrols someone who is on no roster.',
  };
}
