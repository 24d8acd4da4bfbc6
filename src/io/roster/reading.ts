import { isDomain } from '../../model/access/email.js';
import { unique } from '../../model/collections.js';
import type { RosterEntry } from '../../model/course/course.js';
import { type Problem, quote, type Where } from '../../model/problem.js';
import { someOf } from '../../model/words.js';

export interface RosterOptions {
  /** Completes bare logins. Without it, a roster that has any is refused. */
  domain?: string;
  /** The column of addresses or logins: a header in any case, or a number from 1. */
  column?: string;
  /** The column of teams, named like `column`; `none` ignores teams. */
  teamColumn?: string;
  /** Old domain to new, for exports whose addresses exist only inside the LMS. */
  rewriteDomains?: Readonly<Record<string, string>>;
  /** Where one set of options serves several exports, a header that this one lacks is ignored. */
  isOneOfMany?: boolean;
}

/** Each option as a fix names it: the flag, then the config key. */
export const OPTION = {
  domain: '--domain (course.domain in the config)',
  column: '--column (course.column in the config)',
  teamColumn: '--team-column (course.teamColumn in the config)',
  rewriteDomains: '--rewrite-domain OLD=NEW (course.rewriteDomains in the config)',
} as const;

export interface Roster {
  /** Addresses are in lower case. */
  students: RosterEntry[];
  skipped: { line: number; reason: string }[];
  /** The header of the column read, or its number if it has none; null for a typed list. */
  column: string | null;
  teamColumn: string | null;
  /** Warnings for the person who supplied the roster. */
  notes: string[];
  /** By line, a student's names and IDs under their headers, which a gradebook needs. */
  identities: Map<number, Readonly<Record<string, string>>>;
}

/** A roster as it is being read. */
export interface RosterDraft extends Omit<Roster, 'students'> {
  /** With domains and `none` in lower case. */
  readonly options: RosterOptions;
  /** Reading goes on past these, so that one run shows them all. Any other fault is thrown. */
  readonly faults: Problem[];
  readonly skip: (line: number, reason: string) => void;
}

export function startReading(given: RosterOptions): RosterDraft {
  const faults: Problem[] = [];
  const domainOf = (text: string, option: keyof typeof OPTION): string => {
    const domain = text.trim().replace(/^@/, '').toLowerCase();
    const fix = `In ${OPTION[option]}, write a domain such as example.edu.`;
    if (!isDomain(domain)) faults.push({ message: `${quote(text)} is not a domain.`, fix });
    return domain;
  };
  const options: RosterOptions = {
    isOneOfMany: given.isOneOfMany,
    column: given.column,
    teamColumn: given.teamColumn?.trim().replace(/^none$/i, 'none'),
    domain: given.domain === undefined ? undefined : domainOf(given.domain, 'domain'),
    rewriteDomains: Object.fromEntries(
      Object.entries(given.rewriteDomains ?? {}).map((pair) =>
        pair.map((domain) => domainOf(domain, 'rewriteDomains')),
      ),
    ),
  };
  const skipped: Roster['skipped'] = [];
  const skip: RosterDraft['skip'] = (line, reason) => skipped.push({ line, reason });
  return {
    options,
    faults,
    skipped,
    skip,
    column: null,
    teamColumn: null,
    notes: [],
    identities: new Map(),
  };
}

export function listSome(items: readonly string[]): string {
  return someOf(items, 10);
}

export function listLines(items: readonly { line: number }[]): string {
  const lines = unique(items.map(({ line }) => String(line)));
  return `${lines.length === 1 ? 'line' : 'lines'} ${listSome(lines)}`;
}

/** Another row's place, in a message about this one. */
export function lineOf(other: Where, { file }: Where): string {
  return `line ${other.line}${other.file === file ? '' : ` of ${other.file}`}`;
}

export function byLine(a: Where, b: Where): number {
  return (a.line ?? 0) - (b.line ?? 0);
}
