import type { Level } from '../model/access/roles.js';
import { type NotebookFinding, placeInNotebook } from './notebook/findings.js';
import type { Evidence } from './recognise.js';
import type { Advice, Step } from './types.js';

export interface Diagnosis extends Evidence, Advice {
  readonly steps: readonly Step[];
  /** The steps and the notebook findings as plain text. */
  readonly fix: string;
  /** The least key that covers the request; null if that is unknown, or neither covers it. */
  readonly level: Level | null;
  /** Whether adding the caller under `level` is the fix. */
  readonly grantHelps: boolean;
  readonly notebook: readonly NotebookFinding[];
}

const FIELDS = ['cause', 'principal', 'permission', 'bucket', 'object'] as const;

/** The steps and findings as plain text, with whatever is to be copied indented. */
export function formatFix(steps: readonly Step[], findings: readonly NotebookFinding[]): string {
  return [
    ...steps.map(formatStep),
    ...findings.flatMap((finding) => [formatFinding(finding), ...finding.steps.map(formatStep)]),
  ].join('\n\n');
}

function formatStep({ instruction, text }: Step): string {
  return text === null ? instruction : `${instruction}\n${text.replace(/^/gm, '    ')}`;
}

export function formatFinding(finding: NotebookFinding): string {
  const { code, message, fix } = finding;
  return `${placeInNotebook(finding)} (\`${code.replaceAll('`', "'")}\`): ${message} ${fix}`;
}

/** The fields that the error gave, under their labels. */
export function namedFields(diagnosis: Diagnosis): [label: string, value: string][] {
  return FIELDS.flatMap((field) => {
    const value = diagnosis[field];
    return value === null ? [] : [[field.charAt(0).toUpperCase() + field.slice(1), value]];
  });
}

/** A report for a terminal, ending in a line break. */
export function formatDiagnosis(diagnosis: Diagnosis): string {
  const { summary, fix, next, evidence } = diagnosis;
  const rows = namedFields(diagnosis);
  if (evidence !== null) rows.push(['Evidence', evidence]);
  const fields = rows.map(([label, value]) => `  ${label.padEnd(12)}${value}`);
  const sections = [summary, fields.join('\n'), fix];
  if (next.length > 0) sections.push(['Next:', ...next.map((line) => `  - ${line}`)].join('\n'));
  return `${sections.join('\n\n').replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, '')}\n`;
}
