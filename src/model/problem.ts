/** Keys and list positions that lead to a value, such as `['buckets', 0, 'name']`. */
export type Path = readonly (string | number)[];

/** Where a problem is: in the user's input, or on a bucket. */
export interface Where {
  /** The file, flag or construct that holds the value. */
  readonly file?: string;
  readonly line?: number;
  readonly path?: Path;
  readonly bucket?: string;
}

/** Sorts by file, then by line. */
export function readingOrder({ file, line }: Where): string {
  return `${file}\n${String(line).padStart(9)}`;
}

/** Anything that is wrong: bad input, a warning, a refusal, a finding or a failure. */
export interface Problem<Id extends string = string> extends Where {
  /** Its kind, where users can look that up or waive it. */
  readonly id?: Id;
  /** What is wrong, naming the value. */
  readonly message: string;
  /** What to do about it. Empty if nothing need be done. */
  readonly fix: string;
}

export function formatProblem({ id, file, line, bucket, message, fix }: Problem): string {
  const place = [file ?? (bucket && `gs://${bucket}`), line].filter(Boolean).join(':');
  return `${id ? `[${id}] ` : ''}${place && `${place}: `}${message}${fix && `\n  Fix: ${fix}`}`;
}

/** Stops a command with problems that the user can fix. Any other error is a bug of ours. */
export class ProblemError extends Error {
  constructor(readonly faults: readonly Problem[]) {
    super(faults.map(formatProblem).join('\n'));
  }
}

/** Bad input: every fault found, so that one edit can fix them all. The CLI exits 2. */
export class InputError extends ProblemError {
  override readonly name = 'InputError';
}

export function badInput(message: string, fix: string, where?: Where): InputError {
  return new InputError([{ ...where, message, fix }]);
}

/** An operation that failed or was refused. The CLI exits 1. */
export class OperationError extends ProblemError {
  constructor(message: string, fix = '') {
    super([{ message, fix }]);
  }
}

const LONGEST_QUOTE = 120;

/** A user's value for a message: cut short, with control characters made visible. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? String(value);
  return visibleControls(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** With each control character, and each other line break, as JSON would escape it. */
export function visibleControls(text: string): string {
  const escaped = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (found) =>
    found.split('').map(escaped).join(''),
  );
}

/** As `visibleControls`, for text whose line breaks and tabs are meant. */
export function visibleLines(text: string): string {
  return text.replace(/[^\n\t]+/g, visibleControls);
}

/** Text or JSON that JavaScript and YAML both read back as the value, and that stays on one line. */
export function oneLineJson(value: unknown): string {
  return visibleControls(JSON.stringify(value));
}
