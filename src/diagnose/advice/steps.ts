import { shellCommand } from '../../model/escapes.js';
import type { Level } from '../../model/access/roles.js';
import type { Course } from '../../model/course/course.js';
import type { Platform } from '../context/platform.js';
import type { Clues, Facts, Step } from '../types.js';

/** What is known beside the error. */
interface Circumstances {
  /** The key that a grant would go under. */
  readonly level: Level | null;
  /** Where the user may be, the likeliest first. */
  readonly platforms: readonly Platform[];
  readonly course: Course | undefined;
}

/** The facts as advice spells them. Placeholders stand in for what the error doesn't name. */
export interface Subject extends Facts, Clues, Circumstances {
  readonly address: string | undefined;
  /** For sentences; the URLs are for commands. */
  readonly bucketName: string;
  readonly bucketUrl: string;
  readonly objectUrl: string;
}

export function subjectOf(facts: Facts & Clues, setting: Circumstances): Subject {
  const bucketUrl = `gs://${facts.bucket ?? 'BUCKET'}`;
  const objectUrl = `${bucketUrl}/${facts.object ?? 'PATH'}`;
  const bucketName = facts.bucket === null ? 'the bucket' : bucketUrl;
  const address = facts.principal?.replace(/^\w+:/, '');
  return { ...facts, ...setting, address, bucketName, bucketUrl, objectUrl };
}

function step(kind: Step['kind']): (instruction: string, ...lines: readonly string[]) => Step {
  return (instruction, ...lines) => ({ kind, instruction, text: lines.join('\n') || null });
}

export const note = step('note');
export const config = step('config');
export const message = step('message');
export const cell = step('cell');
/** Lines that are already quoted for the shell. */
export const script = step('command');

/** Each word is quoted for the shell. Names read from an error hold no spaces, so each is one. */
export function command(instruction: string, ...lines: readonly string[]): Step {
  return script(instruction, ...lines.map((line) => shellCommand(...line.split(' '))));
}

/** A string literal that Python and YAML both read back as the same text. */
export function literal(text: string): string {
  return JSON.stringify(text);
}

export function colabSignIn(instruction: string): Step {
  return cell(instruction, 'from google.colab import auth', 'auth.authenticate_user()');
}

export function adoptBucket({ bucketUrl }: Subject): Step {
  return command(
    'If the bucket is yours, add it to the config as it is:',
    `tpu-bucket adopt ${bucketUrl}`,
  );
}

export function localCopy({ objectUrl }: Subject): Step {
  return command(
    'Or work on a local copy, and copy results back:',
    `gcloud storage cp --recursive ${objectUrl} .`,
  );
}
