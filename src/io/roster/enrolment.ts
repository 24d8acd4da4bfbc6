import { quote } from '../../model/problem.js';
import { cellOf, type Column, describeColumn, type Row } from './grid.js';
import { listLines, type RosterDraft } from './reading.js';
import {
  anyOf,
  fold,
  type HeaderKind,
  isGone,
  isPlaceholder,
  isStaffRole,
  isStudentRole,
} from './words.js';

const isGroupMember = anyOf('member, manager, owner');

/** Statuses that keep a student in. The last three are Gradescope's, about one assignment. */
const isPresent = anyOf(`active, enrolled, registered, web registered, current, added, audit,
  available, member, manager, owner, graded, ungraded, missing`);

/** Registrars' codes, which count only under a header that says they are a status. */
const isPresentCode = anyOf('a, au, c, e, en, enr, r, re, reg, rw');
const isGoneCode = anyOf('d, dc, dd, dr, drp, dw, w, wd, wl, wait, ww');

/** Headers, folded, of a column that is empty for those who are in the class. */
const LEAVING =
  /^(?:date(?:of)?)?(?:drop(?:ped)?|withdraw(?:n|al)?|withdrew|unenrolled)(?:on|at|date|dt)?$/;
const WAITING = /^(?:on)?(?:wait(?:ing)?list(?:ed)?|wl)(?:position|pos|rank|number|no|order)?$/;
const STATUS =
  /^(?:(?:enroll?(?:ment)?|enrl|reg(?:istration)?|student|course)?stat(?:us)?(?:code|cd)?|(?:enroll?ment|reg(?:istration)?)code)$/;

const isYes = anyOf('yes, y, true, 1, x, ja, oui, sí, sim');
const isNo = anyOf('no, n, false, 0, nein, non, não, nee');

/** A column that says whether a row is a current student. */
export interface Gate {
  readonly column: Column;
  /** Why a cell keeps its row out, if it does. */
  readonly reason: (cell: string) => string | false;
  /** Whether a cell that lets its row in is a word of no known meaning. */
  readonly isUnclear?: (cell: string) => boolean;
}

const status = (cell: string): string => `status is ${quote(cell)}`;

const GATES: Partial<Record<HeaderKind, (column: Column) => Omit<Gate, 'column'>>> = {
  role: ({ values }) => {
    // Without any student in it, the column may hold roles within a team.
    const marksStudents = values.some(hasStudentRole);
    const isUnclear = (cell: string): boolean => cell !== '' && !hasStudentRole(cell);
    const isOut = (cell: string): boolean =>
      hasStaffRole(cell) || (marksStudents && isUnclear(cell));
    return { reason: (cell) => isOut(cell) && `role is ${quote(cell)}, not student`, isUnclear };
  },
  groupStatus: () => ({ reason: (cell) => !isGroupMember(cell) && status(cell) }),
  status: () => ({
    reason: (cell) => (saysGone(cell) || isGoneCode(cell)) && status(cell),
    isUnclear: (cell) =>
      cell !== '' && ![isPresent, isPresentCode, isStudentRole].some((is) => is(cell)),
  }),
  available: () => ({ reason: (cell) => (isNo(cell) || isGone(cell)) && 'marked as unavailable' }),
  dropped: markGate,
};

function saysGone(cell: string): boolean {
  return isGone(cell) || /^(?:drop|withdr|waitlist)/.test(fold(cell));
}

/** A yes, a date or a place in a queue keeps the row out. Zeros stand for no date and no place. */
function markGate({ header }: Column): Omit<Gate, 'column'> {
  const isMarked = (cell: string): boolean =>
    isYes(cell) || saysGone(cell) || isGoneCode(cell) || /[1-9]/.test(fold(cell));
  return {
    reason: (cell) => isMarked(cell) && `${quote(header)} is ${quote(cell)}`,
    isUnclear: (cell) => /\p{L}/u.test(cell) && !isNo(cell) && !isPlaceholder(cell),
  };
}

export function gatesOf(columns: readonly Column[], rows: number): Gate[] {
  return columns.flatMap((column) => {
    const gate =
      GATES[column.kind ?? kindByHeader(column, rows) ?? kindByContent(column) ?? 'other'];
    return gate ? [{ column, ...gate(column) }] : [];
  });
}

function kindByHeader({ header, values }: Column, rows: number): HeaderKind | undefined {
  const label = fold(header);
  if (STATUS.test(label)) return 'status';
  // One value in every row, as under "Drop date", is about the course and not the student.
  if (rows > 1 && values.length === rows && new Set(values).size === 1) return undefined;
  return LEAVING.test(label) || WAITING.test(label) ? 'dropped' : undefined;
}

function kindByContent({ values }: Column): HeaderKind | undefined {
  if (values.length === 0) return undefined;
  if (values.every((cell) => isStudentRole(cell) || isStaffRole(cell))) return 'role';
  // "Pending" alone is as likely to be about a piece of work.
  if (values.every((cell) => fold(cell) === 'pending')) return undefined;
  return values.every((cell) => isPresent(cell) || isGone(cell)) ? 'status' : undefined;
}

function hasStaffRole(cell: string): boolean {
  return isStaffRole(cell) || cell.split(/[,;/()]| - /, 10).some(isStaffRole);
}

function hasStudentRole(cell: string): boolean {
  return isStudentRole(cell) || cell.split(/[\s,;/()]+/, 10).some(isStudentRole);
}

export function noteUnclear(
  gates: readonly Gate[],
  kept: readonly Row[],
  reading: RosterDraft,
): void {
  for (const { column, isUnclear } of gates) {
    const unclear = kept.filter((row) => isUnclear?.(cellOf(row, column)));
    if (unclear.length === 0) continue;
    reading.notes.push(
      `Kept as students, though the value in ${describeColumn(column)} is not a known one: ${listLines(unclear)}.`,
    );
  }
}

/** Without a header, short codes may be statuses as well as grades or sections, so they only get a note. */
export function noteCodes(
  columns: readonly Column[],
  kept: readonly Row[],
  reading: RosterDraft,
): void {
  for (const column of columns.filter(({ header }) => header === '')) {
    const { values } = column;
    const areCodes = values.every(
      (cell) => /^[a-z]{1,2}$/i.test(cell) || isPresent(cell) || saysGone(cell),
    );
    const doubtful = kept.filter(
      (row) => isGoneCode(cellOf(row, column)) || saysGone(cellOf(row, column)),
    );
    if (!areCodes || doubtful.length === 0) continue;
    reading.notes.push(
      `Kept as students, though the code in ${describeColumn(column)} may mean dropped or waitlisted: ${listLines(doubtful)}. If it does, list them in course.exclude, or add a header row that calls it "Status".`,
    );
  }
}

const isTestName = anyOf('Student Test, Test Student, ZZDemo ZZStudent, ZZStudent ZZDemo');

/** The accounts that an LMS makes so that staff can see the course as a student does. */
export function testAccountReason(id: string, name = ''): string | undefined {
  if (/_previewuser(?:@|$)/i.test(id) || /_previewuser/i.test(name)) return 'preview account';
  return isTestName(name) || /^[0-9a-f]{40}$/i.test(id) ? 'test student' : undefined;
}
