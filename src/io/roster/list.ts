import type { RosterEntry } from '../../model/course/course.js';
import { badInput } from '../../model/problem.js';
import {
  addressIn,
  hasAt,
  LIST_MARKER,
  looksLikeLogin,
  plain,
  unwrap,
  whyNotAnAddress,
} from './address.js';
import type { Line } from './delimited.js';
import { testAccountReason } from './enrolment.js';
import { MAX_ROWS, overLimit } from './format.js';
import { listLines, OPTION, type RosterDraft } from './reading.js';
import { headerKind, isGone, isStaffRole } from './words.js';

type Found = { id: string } | { reason: string };

const RECIPIENTS = /^(?:to|cc|bcc)\s?:/i;
const OTHER_MAIL_HEADER = /^(?:from|sender|reply-to|subject|date|sent)\s?:/i;
const LONGEST_RECIPIENT = 1000;

/** Reads addresses and logins as people type them or paste them from mail. */
export function readList(lines: readonly Line[], reading: RosterDraft): RosterEntry[] {
  const entries: RosterEntry[] = [];
  const annotated: Line[] = [];
  const hasAddresses = lines.some(({ text }) => hasAt(text));
  let heading: { reason: string; lastLine?: number } | undefined;

  for (const [index, { line, text: raw }] of lines.entries()) {
    const text = plain(raw);
    if (text === '') continue;
    const found = readLine(text);
    const isHeading = !hasAt(text) && !found.some((item) => 'id' in item);
    if (isHeading) {
      const reason = exclusion(text);
      heading = reason === undefined ? undefined : { reason: `${reason} by line ${line}` };
    } else if (heading !== undefined) {
      const followsGap = line > (heading.lastLine ?? line) + 1;
      heading = followsGap ? undefined : { ...heading, lastLine: line };
    }
    if (index === 0 && !hasAddresses && headerKind(text) === 'name' && /name/i.test(text)) {
      const fix = 'Export the roster with its email column.';
      throw badInput('This is a list of names, with no addresses.', fix, { line });
    }
    if (index === 0 && isCourseCode(text, lines)) {
      reading.skip(line, 'reads as a title');
      continue;
    }
    if (/@[\w.-]{1,254} +[\p{L}\d][^@<>]{0,80}$/u.test(text)) annotated.push({ line, text });

    for (const item of found) {
      const reason = 'id' in item ? (heading?.reason ?? testAccountReason(item.id)) : item.reason;
      if (reason !== undefined) reading.skip(line, reason);
      else if ('id' in item) entries.push({ line, email: item.id, team: null });
    }
    if (entries.length > MAX_ROWS || reading.skipped.length > 2 * MAX_ROWS) throw overLimit('rows');
  }

  if (annotated.length > 0) {
    reading.notes.push(
      `Text after the address was ignored on ${listLines(annotated)}. For teams, write "address,team".`,
    );
  }
  return entries;
}

/** A first line such as CS101, where the others are not logins of the same make. */
function isCourseCode(text: string, lines: readonly Line[]): boolean {
  const code = /^[a-z]{2,6}[-_]?\d{2,4}[a-z]?$/i;
  const rest = lines.slice(1).map((other) => other.text.split('@')[0] ?? '');
  if (!code.test(text) || rest.length === 0) return false;
  return !rest.some(/[A-Z]/.test(text) ? (id) => /^[A-Z]+\d/.test(id) : (id) => /\d/.test(id));
}

/** Why a label such as "TAs:" or "(dropped)" keeps people out, if it does. */
function exclusion(label: string): string | undefined {
  if (isStaffRole(label)) return 'marked as staff';
  return isGone(label) ? 'marked as not enrolled' : undefined;
}

function readLine(whole: string): Found[] {
  if (/^(?:#|\/\/)/.test(whole)) return [{ reason: 'comment' }];
  if (whole.startsWith('```')) return [{ reason: 'no address' }];
  const unmarked = whole.replace(LIST_MARKER, '');
  if (OTHER_MAIL_HEADER.test(unmarked)) return [{ reason: 'a mail header that is not To or Cc' }];

  const commentAt = unmarked.search(/\s(?:#|\/\/)/);
  const comment = commentAt === -1 ? '' : unmarked.slice(commentAt);
  const text = unmarked.slice(0, unmarked.length - comment.length).replace(RECIPIENTS, '');
  const excluded = exclusion(comment) ?? exclusion(/^([^:@]{1,40}):/.exec(text)?.[1] ?? '');
  if (excluded !== undefined) return [{ reason: excluded }];

  // Quoted names go first: they may hold commas.
  const bare = hasAt(text) ? text.replace(/"[^"@]*"(?=\s?<)/g, 'Name') : text;
  const parts = bare.split(/([,;\t|、])/, 4 * MAX_ROWS + 1);
  if (parts.length > 4 * MAX_ROWS) throw overLimit('rows');
  const found = hasAt(text) ? readRecipients(parts) : readLogins(parts, whole.endsWith(':'));
  if (hasAt(comment)) found.push({ reason: 'an address in a comment' });
  return found.length > 0 ? found : [{ reason: 'no address' }];
}

/** A line is logins only if all of it is: one odd word makes it a title or a name. */
function readLogins(parts: readonly string[], isLabel: boolean): Found[] {
  const items = parts.filter((part, i) => i % 2 === 0 && part.trim() !== '');
  const logins = items.map((item) =>
    item.includes('<') ? '' : unwrap(item.replace(/\([^()]*\)/g, '')),
  );
  if (isLabel || !logins.every(looksLikeLogin)) return [{ reason: 'not an address or a login' }];
  return logins.map((login, i) => {
    const reason = exclusion(/\(([^()]*)\)/.exec(items[i] ?? '')?.[1] ?? '');
    return reason === undefined ? { id: login.toLowerCase() } : { reason };
  });
}

/** `parts` alternate between recipients and the separators that follow them. */
function readRecipients(parts: readonly string[]): Found[] {
  return parts.flatMap((part, i): Found[] => {
    const item = part.trim();
    if (i % 2 === 1 || item === '') return [];
    if (hasAt(item)) return readRecipient(item);
    if (looksLikeLogin(unwrap(item))) {
      return [
        {
          reason: `a word beside addresses: if it is a login, give it a line of its own and pass ${OPTION.domain}`,
        },
      ];
    }
    // "Tern, Bo <b@x.edu>" is one person; "Bo Tern, Cleo Marsh <c@x.edu>" is two.
    const next = parts[i + 2]?.trim() ?? '';
    const nextIsFullyNamed = /^\S+ [^<\s][^<]*</.test(next.slice(0, LONGEST_RECIPIENT));
    const startsName =
      next !== '' &&
      !item.includes('<') &&
      (parts[i + 1] === ';' ? !next.includes('<') : !(item.includes(' ') && nextIsFullyNamed));
    return startsName ? [] : [{ reason: 'text with no address beside it' }];
  });
}

function readRecipient(item: string): Found[] {
  const remark = /\(([^()@]*)\)/.exec(item)?.[1] ?? / - ([^@-]{1,40})$/.exec(item)?.[1];
  const words = item.match(/<[^<>]*>|\([^()]*\)|[^\s<>()"[\]:]+/g) ?? [];
  const addressed = words.filter(hasAt);
  const excluded = addressed.length === 1 ? exclusion(remark ?? '') : undefined;
  if (excluded !== undefined) return [{ reason: excluded }];

  const hasAddressOutsideRemarks = addressed.some((word) => !word.startsWith('('));
  const seen = new Set<string>();
  return words.flatMap((word, i): Found[] => {
    if (!hasAt(word)) return [];
    const inner = /^[<(]/.test(word) ? word.slice(1, -1) : word;
    const id = addressIn(inner);
    const [before, after = ''] = [words[i - 1], words[i + 1]];
    if (id !== undefined && seen.has(id)) return [];
    if (word.startsWith('(') && hasAddressOutsideRemarks)
      return [{ reason: 'an address in a comment' }];
    if (inner === word && after.startsWith('<') && hasAt(after)) {
      const isSame = addressIn(after) === id;
      return isSame ? [] : [{ reason: 'an address used as the name of the next one' }];
    }
    if (id === undefined) return [{ reason: whyNotAnAddress(inner) }];
    if (inner === word && before !== undefined && item.length < LONGEST_RECIPIENT) {
      if (mayBeSplit(before, word, i === 1) && item.includes(`${before} ${word}`))
        return [{ reason: whyNotAnAddress(word) }];
    }
    seen.add(id);
    return [{ id }];
  });
}

/** "ada quill@x.edu" is more likely a mistyped address than a name and quill's address. */
function mayBeSplit(before: string, address: string, isOnlyWord: boolean): boolean {
  if (hasAt(before) || /^(?:and|\d+)$/.test(before)) return false;
  if (/[a-z]{2}[._-]$/.test(before) && /^[a-z]/.test(before)) return true;
  return isOnlyWord && (/^[a-z]/.test(before) || /^[A-Z][a-z]+@/.test(address));
}
