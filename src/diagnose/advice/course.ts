// What a course's config says about a person whom one of its buckets has refused.
import { endOf } from '../../model/access/grants.js';
import type { Course, Home } from '../../model/course/course.js';
import type { Advice } from '../types.js';
import { config, literal, type Subject } from './steps.js';

const THEN_DEPLOY = 'under `course` in tpu-bucket.yaml, and run `tpu-bucket deploy`:';

const domainOf = (address: string): string => address.slice(address.lastIndexOf('@'));

/** Returns undefined where the config doesn't explain the refusal. */
export function answerFromRoster(subject: Subject, course: Course): Advice | undefined {
  const { principal, address = '', bucket, object, level } = subject;
  const student = course.students.find(({ member }) => member === principal);
  const isIn = (home: Home): boolean =>
    home.bucket === bucket && `${object}/`.startsWith(home.folder ?? '');
  const owner = course.students.find(({ home }) => isIn(home));
  const exception = (email: string, keys: string): string =>
    `people:\n  ${literal(email)}: { ${keys} }`;

  if (student) {
    const { email, ends, team } = student;
    const isElsewhere = object !== null && owner !== student && !(team && isIn(team.home));
    if (level !== 'writers' || isElsewhere || endOf({ condition: ends }) > Date.now())
      return undefined;
    return {
      summary: `Writing ended for ${email} with ${ends?.day}. They can still read their work.`,
      steps: [
        config(
          `To give them longer, fill in the last day, put this ${THEN_DEPLOY}`,
          exception(email, 'ends: YYYY-MM-DD'),
        ),
      ],
      next: ['To give the whole class longer, change `ends` instead.'],
    };
  }
  const hasOtherGrant = course.buckets[0].grants.some(({ member }) => member === principal);
  if (!principal?.startsWith('user:') || hasOtherGrant) return undefined;

  const mapped = course.students.find(({ email }) => email === address);
  if (mapped)
    return {
      summary: `${address} is on the roster, but the config gives their access to ${mapped.account}.`,
      steps: [`Have them sign in as ${mapped.account}, in a new runtime.`],
      next: ['If that is the wrong account, correct it in `people` or `accounts`, and deploy.'],
    };
  if (course.leftOut.some(({ email, reason }) => email === address && reason.includes('exclude')))
    return {
      summary: `${address} is in "exclude", so they get nothing.`,
      steps: [
        'If they should have a home, remove them from `exclude`, and run `tpu-bucket deploy`.',
      ],
      next: [],
    };
  if (
    course.students.some(({ email, where }) => !where.path && domainOf(email) === domainOf(address))
  )
    return {
      summary: `${address} is not in the class. They have dropped, or were never on the roster.`,
      steps: [
        config(
          `If they belong in it, export the roster again. Or put this ${THEN_DEPLOY}`,
          `add:\n  - ${literal(address)}`,
        ),
      ],
      next: [
        "A dropped student's files are kept, and they get the same home back.",
        'If this is an alias of a student, have them sign in with the address on the roster.',
      ],
    };
  return {
    summary: `${address} is not in the class, and looks like a personal account.`,
    steps: [
      `Have them sign in as ${owner?.account ?? owner?.email ?? 'their address on the roster'}, in a new runtime.`,
      config(
        `If that is not a Google account, first have them confirm ${address} from their campus address, since it gets their home. Then put this ${THEN_DEPLOY}`,
        exception(owner?.email ?? 'ROSTER-ADDRESS', `account: ${literal(address)}`),
      ),
    ],
    next: [],
  };
}
