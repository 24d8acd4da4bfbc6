import { distance } from 'fastest-levenshtein';
import { isEmail } from '../../model/access/email.js';
import { groupBy } from '../../model/collections.js';
import type { RosterEntry } from '../../model/course/course.js';
import { type Problem, quote, type Where } from '../../model/problem.js';
import {
  byLine,
  lineOf,
  listLines,
  OPTION,
  type RosterDraft,
  type RosterOptions,
} from './reading.js';
import { IGNORE_TEAMS, namesakeFaults } from './teams.js';

/** Completes logins, rewrites domains and keeps one row for each student. */
export function enrol(entries: readonly RosterEntry[], reading: RosterDraft): RosterEntry[] {
  const { options, skip, faults } = reading;
  checkLogins(entries, reading);
  const unused = new Set(Object.keys(options.rewriteDomains ?? {}));
  const completed = withoutTextMarks(entries, reading).flatMap((entry) => {
    const email = wholeAddress(entry.email, options);
    if (email === undefined) return [];
    unused.delete(entry.email.split('@')[1] ?? options.domain ?? '');
    if (isEmail(email)) return { ...entry, email };
    skip(entry.line, `${quote(email)} is not a valid address`);
    return [];
  });
  for (const domain of unused)
    reading.notes.push(`No address is at ${domain}, so none was rewritten.`);

  const enrolled = oneRowEach(completed, faults, ({ line }, why) => skip(line, why)).sort(byLine);
  faults.push(...namesakeFaults(completed));
  noteLeadingSigns(enrolled, reading);
  noteGmailTwins(enrolled, reading);
  noteMistypedDomains(enrolled, reading);
  return enrolled;
}

/** Returns undefined for a bare login that no domain completes. */
export function wholeAddress(text: string, options: RosterOptions): string | undefined {
  const [login, domain = options.domain] = text.split('@');
  const [, rewritten = domain] =
    Object.entries(options.rewriteDomains ?? {}).find(([old]) => old === domain) ?? [];
  return rewritten && `${login}@${rewritten}`;
}

/** Of a student's rows, keeps the first, or the one that gives a team. */
export function oneRowEach<Row extends RosterEntry & Where>(
  rows: readonly Row[],
  faults: Problem[],
  skip: (row: Row, reason: string) => void,
): Row[] {
  const students = new Map<string, Row>();
  for (const row of rows) {
    const { email, team, file, line } = row;
    const first = students.get(email);
    if (first === undefined) students.set(email, row);
    else if (team === null || team === first.team) skip(row, `duplicate of ${lineOf(first, row)}`);
    else if (first.team === null) {
      students.set(email, row);
      skip(first, `duplicate of ${lineOf(row, first)}, which gives a team`);
    } else {
      faults.push({
        file,
        line,
        message: `${email} is in team ${quote(team)} here and in ${quote(first.team)} on ${lineOf(first, row)}.`,
        fix: `Delete the wrong row, or ${IGNORE_TEAMS}.`,
      });
    }
  }
  return [...students.values()];
}

function checkLogins(entries: readonly RosterEntry[], reading: RosterDraft): void {
  const { domain } = reading.options;
  const logins = entries.filter(({ email }) => !email.includes('@'));
  const [first] = logins;
  if (first === undefined) return;
  if (domain === undefined) {
    reading.faults.push({
      line: first.line,
      message: `Logins such as ${quote(first.email)} have no domain: ${listLines(logins)}.`,
      fix: `Pass the domain of the students' Google accounts as ${OPTION.domain}, or write whole addresses.`,
    });
    return;
  }
  if (logins.length < entries.length)
    reading.notes.push(`Among whole addresses, @${domain} was added to ${listLines(logins)}.`);
  const numbers = logins.filter(({ email }) => /^\d+$/.test(email));
  if (numbers.length > 0) {
    reading.notes.push(
      `A login that is a number may be a student id with no Google account: ${listLines(numbers)}.`,
    );
  }
}

/** A spreadsheet marks text with an apostrophe, but an address may start with one too. */
function withoutTextMarks(entries: readonly RosterEntry[], reading: RosterDraft): RosterEntry[] {
  const marked = entries.filter(({ email }) => email.startsWith("'"));
  if (marked.length > 0) {
    reading.notes.push(
      `The apostrophe before the address was taken for a spreadsheet's mark, and dropped, on ${listLines(marked)}.`,
    );
  }
  return entries.map((entry) => ({ ...entry, email: entry.email.replace(/^'+/, '') }));
}

function noteLeadingSigns(students: readonly RosterEntry[], reading: RosterDraft): void {
  const signed = students.filter(({ email }) => /^[-+]/.test(email));
  if (signed.length === 0) return;
  reading.notes.push(
    `A leading "-" or "+" was kept as part of the address on ${listLines(signed)}. If it is a bullet, put a space after it.`,
  );
}

/** Gmail ignores dots and +tags, but IAM may not, so both spellings stay. */
function noteGmailTwins(students: readonly RosterEntry[], reading: RosterDraft): void {
  const mailboxes = new Map<string, RosterEntry>();
  for (const student of students) {
    if (!/@(?:gmail|googlemail)\.com$/.test(student.email)) continue;
    const mailbox = student.email.replace(/[+@].*|\./g, '');
    const twin = mailboxes.get(mailbox);
    if (twin === undefined) mailboxes.set(mailbox, student);
    else {
      reading.notes.push(
        `${twin.email} (line ${twin.line}) and ${student.email} (line ${student.line}) are likely one Gmail account. Both were kept.`,
      );
    }
  }
}

function noteMistypedDomains(students: readonly RosterEntry[], reading: RosterDraft): void {
  const domains = [...groupBy(students, ({ email }) => email.slice(email.indexOf('@') + 1))];
  const [commonest] = domains
    .filter(([, group]) => group.length > 2)
    .sort((a, b) => b[1].length - a[1].length);
  const known = commonest === undefined ? ['gmail.com'] : [commonest[0], 'gmail.com'];
  for (const [domain, [{ email, line }, another]] of domains) {
    if (another !== undefined || known.includes(domain)) continue;
    const meant = known.find((other) => distance(domain, other) <= (other.length > 8 ? 2 : 1));
    if (meant !== undefined)
      reading.notes.push(`${email} (line ${line}) may be a typo for @${meant}.`);
  }
}
