import type { Person } from '../../src/commands/handout/handout.js';
import { loadConfig } from '../../src/io/config/load.js';
import { PLACEHOLDER_TEXT } from '../../src/model/bucket/bucket.js';
import { iamCondition } from '../../src/model/access/grants.js';
import type { Sandbox } from '../support/sandbox.js';

export const ANN = "ann.o'hara+ml@example.edu";
export const BOB = 'bob@example.edu';
export const CAT = 'cat@example.edu';
export const PROF = 'prof@example.edu';
export const HOSTILE_TEAM = `=cmd|"'''\\ Équipe {x};@sum(1) 東京`;

const ROSTER = `Email,Team
${ANN},"${HOSTILE_TEAM.replaceAll('"', '""')}"
${BOB},Blue Whales
${CAT},
`;

export function writeCourse(sandbox: Sandbox, keys: Record<string, unknown> = {}): void {
  const course = { bucket: 'cs101', location: 'us-central1', roster: 'roster.csv', staff: PROF };
  sandbox.write('roster.csv', ROSTER);
  writeConfig(sandbox, { course: { ...course, ...keys } });
}

export function writeConfig(sandbox: Sandbox, keys: Record<string, unknown>): void {
  sandbox.write('tpu-bucket.yaml', JSON.stringify({ project: 'demo-project', ...keys }));
}

/** Gives the stand-in what a deploy of the sandbox's config would. */
export function seed(sandbox: Sandbox): void {
  const { standIn } = sandbox;
  const { buckets } = loadConfig({ config: sandbox.path('tpu-bucket.yaml') }).deployment;
  for (const { name, folders, placeholders, grants, storage } of buckets) {
    standIn.addBucket(
      name,
      storage.hierarchical ? { hierarchicalNamespace: { enabled: true } } : {},
    );
    for (const folder of folders) standIn.addManagedFolder(name, folder);
    for (const path of placeholders) standIn.putObject(name, path, PLACEHOLDER_TEXT);
    for (const { role, member, folder, condition } of grants)
      standIn.grant(name, role, member, {
        folder,
        condition: iamCondition(condition),
      });
  }
}

export async function peopleOf(sandbox: Sandbox): Promise<Person[]> {
  return JSON.parse((await sandbox.cli('handout', '--json')).stdout).people;
}

export async function notebookCode(sandbox: Sandbox): Promise<string[]> {
  const { cells } = JSON.parse((await sandbox.cli('handout', '--format', 'ipynb')).stdout);
  return cells
    .filter((cell: any) => cell.cell_type === 'code')
    .map((cell: any) => cell.source.join(''));
}
