import type { Client } from './context/client.js';

/** What one error says. Names are validated, and null where the text doesn't give them. */
export interface Facts {
  /** An IAM member, such as `user:ada@example.com`. */
  readonly principal: string | null;
  readonly permission: string | null;
  readonly bucket: string | null;
  /** The path inside the bucket. */
  readonly object: string | null;
}

/** What else the error shows that bears on the advice. */
export interface Clues {
  /** The request was part of a write, whichever permission it was refused. */
  readonly isWrite: boolean;
  /** It shows the path of a student's or a team's home. */
  readonly showsHome: boolean;
  /** It shows a gcsfuse mount of one folder. */
  readonly mountsFolder: boolean;
  readonly client: Client | null;
  /** The API that it says to turn on. */
  readonly service: string | null;
}

export interface Step {
  readonly kind: 'config' | 'command' | 'cell' | 'message' | 'note';
  /** When and where to take the step, or all of it for a note. */
  readonly instruction: string;
  /** What to copy; null for a note. */
  readonly text: string | null;
}

export interface Advice {
  /** The cause in one sentence. */
  readonly summary: string;
  /** A step that is only a sentence is a note. */
  readonly steps: readonly (Step | string)[];
  /** What usually fails next. */
  readonly next: readonly string[];
}
