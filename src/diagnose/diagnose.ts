import { leastLevel } from '../model/access/roles.js';
import { badInput } from '../model/problem.js';
import { ADVICE } from './advice/causes.js';
import { type Situation, SITUATIONS } from './advice/situations.js';
import { note, subjectOf } from './advice/steps.js';
import { sendsNoSignIn } from './context/client.js';
import { type Platform, platformsOf } from './context/platform.js';
import { type Diagnosis, formatFix } from './format.js';
import { FINDINGS, type NotebookFinding } from './notebook/findings.js';
import { readNotebook } from './notebook/read.js';
import { reviewCode } from './notebook/review.js';
import { readScript } from './notebook/script.js';
import { recognise, type Recognised } from './recognise.js';
import { refusalSituation, type KnownConfig } from './refusal.js';
import type { Advice } from './types.js';

const MAX_INPUT_MIB = 64;
/** The most that is read: bytes of a file, or characters of a string. */
export const MAX_INPUT_BYTES = MAX_INPUT_MIB * 1024 * 1024;

const UNRELATED: Recognised = {
  cause: 'unrelated',
  principal: null,
  permission: null,
  bucket: null,
  object: null,
  situation: null,
  evidence: null,
  isWrite: false,
  showsHome: false,
  mountsFolder: false,
  client: null,
  service: null,
};
const CODE_ONLY: Advice = {
  summary: "The notebook's outputs hold no known Cloud Storage error, but its code needs a look.",
  steps: [],
  next: [],
};
const CHECKED: Advice = {
  summary:
    'The notebook was checked. Its outputs hold no Cloud Storage error, and its code has none of the problems that tpu-bucket looks for.',
  steps: ['If a cell fails later, save the notebook with the error showing, and check it again.'],
  next: [],
};
/** The names that JAX gives to the entries of its compilation cache. */
const CACHE_ENTRY = /(?:^|\/)(?:p?jit|pmap)_[^/]*-[^/]*$/;

/** All that a text shows, before any config is consulted. */
export interface Examination {
  readonly error: Recognised;
  readonly platforms: readonly Platform[];
  readonly findings: readonly NotebookFinding[];
  /** What can still be said when there is no storage error. */
  readonly adviceOnCode: Advice | null;
}

/**
 * Finds the last Cloud Storage error in pasted text, a log or a notebook, and says how to fix it.
 * @throws InputError if the text is over `MAX_INPUT_BYTES`.
 */
export function diagnose(text: string, setup?: KnownConfig): Diagnosis {
  return advise(examine(text), setup);
}

export function examine(text: string): Examination {
  checkInputSize(text.length);
  const { output, cells } = readNotebook(text) ?? readScript(text) ?? { output: text, cells: [] };
  const error = recognise(output) ?? UNRELATED;
  const platforms = platformsOf(text, output, error.client);
  const findings = reviewCode(cells, platforms);
  // Text that only looks like Python is its own output, and may be a log.
  const isNotebook = cells.length > 0 && output !== text;
  const adviceOnCode = error.cause === 'unrelated' ? aboutCode(text, findings, isNotebook) : null;
  return { error, platforms, findings, adviceOnCode };
}

export function advise(examination: Examination, setup?: KnownConfig): Diagnosis {
  const { error, platforms, findings, adviceOnCode } = examination;
  const { cause, principal, permission, bucket, object, evidence } = error;
  const situation = error.situation ?? situationOf(error, setup);
  const isUpload = error.isWrite && (permission === null || leastLevel(permission) !== null);
  const level = isUpload ? 'writers' : leastLevel(permission);
  const subject = subjectOf(error, { level, platforms, course: setup?.course });
  const advice = adviceOnCode ?? {
    ...ADVICE[cause](subject),
    ...(situation && SITUATIONS[situation](subject)),
  };
  const steps = advice.steps.map((step) => (typeof step === 'string' ? note(step) : step));
  const isPlainRefusal = situation === null || situation === 'tpu-node-account';
  return {
    cause,
    principal,
    permission,
    bucket,
    fix: formatFix(steps, findings),
    object,
    situation,
    level,
    grantHelps: cause === 'missing-permission' && level !== null && isPlainRefusal,
    ...advice,
    steps,
    notebook: findings,
    evidence,
  };
}

function situationOf(error: Recognised, setup?: KnownConfig): Situation | null {
  const { cause, client, principal } = error;
  const isTurnedAway = cause === 'missing-permission' || cause === 'anonymous-caller';
  if (isTurnedAway && principal === null && sendsNoSignIn(client)) return 'unsigned-client';
  if (cause === 'missing-permission') return refusalSituation(error, setup);
  if (cause === 'bucket-not-found' && client === 'terraform-backend') return 'state-bucket';
  const isCacheWrite = cause === 'rate-limited' && CACHE_ENTRY.test(error.object ?? '');
  return isCacheWrite ? 'compile-cache' : null;
}

function aboutCode(
  text: string,
  findings: readonly NotebookFinding[],
  isNotebook: boolean,
): Advice | null {
  if (findings.length > 0) return CODE_ONLY;
  if (!text.includes("KeyError: 'COLAB_TPU_ADDR'")) return isNotebook ? CHECKED : null;
  const { message, fix } = FINDINGS['colab-tpu-addr'];
  return { summary: message, steps: [fix], next: [] };
}

/** Lets a caller refuse a file by its size, before reading it. */
export function checkInputSize(size: number): void {
  if (size <= MAX_INPUT_BYTES) return;
  throw badInput(
    `The text is over the limit of ${MAX_INPUT_MIB} MiB.`,
    "Give only the part with the error, such as the log's last 1,000 lines.",
  );
}
