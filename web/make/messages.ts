// The model's faults and warnings, reworded for someone who has no config and no terminal.
import { resolvePrincipal } from '../../src/model/access/identity.js';
import type { Bucket } from '../../src/model/bucket/bucket.js';
import type { WarningId } from '../../src/model/checks/ids.js';
import { warningsOn } from '../../src/model/checks/warnings.js';
import { bareName, bucketName, characterName } from '../../src/model/names.js';
import { Place } from '../../src/model/place.js';
import { type Problem, quote } from '../../src/model/problem.js';
import { accountsAt, type Answers, identitiesIn, type Level, LEVELS } from './answers.js';

export interface Message extends Pick<Problem, 'message' | 'fix'> {
  /** A valid answer that the user probably meant. */
  readonly correction?: string;
}

const FIND_PROJECT =
  "Copy the Project ID from the home page of Google Cloud's console. It looks like my-project-123.";

/** The other warnings don't apply to the cell. For one, its owner can always write. */
const WARNING_FIXES: Partial<Record<WarningId, string>> = {
  'colab-shared-account': 'Remove colab-tpu. The cell signs you in as yourself.',
  'dotted-name': 'Unless you have, use hyphens in place of the dots.',
  'tpu-node-account': 'For a TPU VM, write tpu-vm instead.',
};

const MAY: Readonly<Record<Level, string>> = {
  writers: 'Can read, write and delete files',
  readers: 'Can only read',
  admins: 'Can do anything, and grant access',
};

export function aboutProject(text: string): Message {
  const [character] = /[^a-z0-9.:-]/u.exec(text) ?? [];
  const flaw = /^\d+$/.test(text)
    ? "is the project's number, not its ID"
    : character === undefined
      ? 'is not a project ID'
      : `has ${characterName(character)}, which no project ID has`;
  return { message: `${quote(text)} ${flaw}.`, fix: FIND_PROJECT };
}

export function aboutName(text: string, { message }: Problem): Message {
  const correction = bareName(text)
    .normalize('NFD')
    .toLowerCase()
    .replace(/\p{M}|\/.*/gu, '')
    .replace(/[^a-z0-9_]+/g, '-')
    .replace(/^[_-]+|[_-]+$/g, '');
  const place = new Place();
  bucketName(correction, place);
  const [stillWrong] = place.faults;
  return stillWrong ? { message, fix: stillWrong.fix } : { message, fix: '', correction };
}

export function aboutAccounts(text: string): Message[] {
  return identitiesIn(text).flatMap((identity) => {
    const place = new Place();
    resolvePrincipal(identity, { id: 'any-project' }, place);
    const [fault] = place.faults;
    if (fault === undefined) return [];
    if (/public|another type/.test(fault.message)) return [fault];
    const [character] = /[^\w@.'+:-]/u.exec(identity) ?? [];
    const reason = character === undefined ? '' : `: it has ${characterName(character)}`;
    return {
      message: `${quote(identity)} is not an email address${reason}.`,
      fix: fault.fix.startsWith('Did you') ? fault.fix : 'Write it like ada@example.com.',
    };
  });
}

export function warningsFor(bucket: Bucket): Message[] {
  return warningsOn(bucket, () => undefined).warnings.flatMap(({ id, message }) => {
    const fix = id && WARNING_FIXES[id];
    return fix ? [{ message, fix }] : [];
  });
}

/** Returns who gets what, as rows of a table. */
export function accessSummary(answers: Answers): [who: string, what: string][] {
  const nameOf = (key: string): string =>
    key === 'tpu-vm'
      ? "The project's TPU VMs"
      : key
          .replace(/^(?:user|serviceAccount):/, '')
          .replace(/^group:/, 'Everyone in the group ')
          .replace(/^domain:/, 'Everyone at ');
  return [
    ...LEVELS.flatMap((level) =>
      accountsAt(level, answers).map((key): [string, string] => [nameOf(key), MAY[level]]),
    ),
    ["The project's Owners and Editors, probably you", MAY.admins],
    ["The project's Viewers", MAY.readers],
  ];
}
