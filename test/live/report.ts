// The report of a run, which a user can attach to a bug report.
import { readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { endpointOf } from '../../src/io/cloud/endpoints.js';
import { CHECKOUT } from '../support/toolchains.js';
import type { Assumption } from './assumptions.js';
import type { Target } from './target.js';

export interface Outcome {
  assumption: Assumption;
  verdict: 'held' | 'FAILED' | 'not run';
  detail: string;
}

export function targetName(): string {
  return endpointOf('storage').startsWith('https://storage.googleapis.com/')
    ? 'Google Cloud'
    : 'an emulator, not Google Cloud';
}

export function lineOf({ assumption: { id, claim }, verdict, detail }: Outcome): string {
  return `${verdict} [${id}] ${claim} ${detail.replace(/\s+/g, ' ')}`.trim();
}

/** Addresses go first, since they hold the project's ID. */
function withoutNames(text: string, { options, prefix }: Target): string {
  return text
    .replace(/[\w.'+%-]+(@|%40)[\w.-]*\w/g, 'ADDRESS')
    .replaceAll(prefix, 'RUN-')
    .replaceAll(options.project, 'PROJECT')
    .replace(/\d{9,}/g, 'NUMBER')
    .replace(/\b[0-9A-F]{6}(-[0-9A-F]{6}){2}\b/g, 'BILLING-ACCOUNT')
    .replaceAll(tmpdir(), 'TEMP')
    .replaceAll(`${homedir()}/`, '~/');
}

export function reportOf(outcomes: Outcome[], left: string[], target: Target): string {
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  const lines = [
    `tpu-bucket ${version}, run on ${new Date().toISOString().slice(0, 10)} in ${target.region} against ${targetName()}.`,
    '',
    ...outcomes.map(lineOf),
    '',
    left.length === 0 ? 'Everything that the run made was removed.' : 'These could not be removed:',
    ...left,
  ];
  return `${withoutNames(lines.join('\n'), target)}\n`;
}
