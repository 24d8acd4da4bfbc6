// The form's answers, as the config that they stand for and as the model's bucket.
import { resolvePrincipal } from '../../src/model/access/identity.js';
import type { Bucket } from '../../src/model/bucket/bucket.js';
import { NO_DEFAULTS } from '../../src/model/bucket/project-defaults.js';
import { resolveBucket } from '../../src/model/bucket/resolve-bucket.js';
import { unique } from '../../src/model/collections.js';
import { Place } from '../../src/model/place.js';
import { oneLineJson, type Problem } from '../../src/model/problem.js';
import { CONFIG_VERSION } from '../../src/model/schema.js';

export const LEVELS = ['writers', 'readers', 'admins'] as const;
export type Level = (typeof LEVELS)[number];

/** Each level holds the text of its box. */
export interface Answers extends Readonly<Record<Level, string>> {
  readonly project: string;
  readonly name: string;
  readonly location: string;
  readonly hasSoftDelete: boolean;
}

/** How the cell knows its own bucket in a later runtime. */
export const MARK = { key: 'made-by', value: 'tpu-bucket-cell' } as const;

/** As mail programs copy it: `Ada <a@b.c>`, `"Lovelace, Ada" <a@b.c>` or `Lovelace, Ada <a@b.c>`. */
const NAMED_ADDRESS =
  /(?<=^|[\s,;])(?:"[^"\n]{0,100}" ?|(?:\p{Lu}[\p{L}'’ -]{0,50},)?[^<>@,;:\n"]{0,100})<([^<>\s]+)>/gu;

/** Splits the text of a box into identities, as the config spells them. */
export function identitiesIn(text: string): string[] {
  return text
    .replace(NAMED_ADDRESS, ' $1 ')
    .replace(/:\s+/g, ':')
    .split(/[\s,;]+/)
    .filter((entry) => entry !== '')
    .map((entry) => (/^[^:]+@googlegroups\.com$/i.test(entry) ? `group:${entry}` : entry));
}

/** The bucket is whole only if there are no faults. Each fault's path starts with an answer's key. */
export function bucketFor(answers: Answers): { bucket: Bucket; faults: readonly Problem[] } {
  const { project, name, location, hasSoftDelete } = answers;
  const input = {
    project,
    name,
    location,
    labels: { [MARK.key]: MARK.value },
    ...Object.fromEntries(LEVELS.map((level) => [level, identitiesIn(answers[level])])),
    ...(!hasSoftDelete && { softDeleteDays: 0 }),
  };
  const place = new Place();
  return { bucket: resolveBucket(input, NO_DEFAULTS, place), faults: place.faults };
}

/** Returns the accounts in one box, each in its standard spelling. */
export function accountsAt(level: Level, answers: Answers): string[] {
  const project = { id: answers.project.trim() };
  return unique(
    identitiesIn(answers[level]).flatMap(
      (identity) => resolvePrincipal(identity, project, new Place())?.key ?? [],
    ),
  );
}

/** The `tpu-bucket.yaml` that deploys the same bucket. */
export function configFor(bucket: Bucket, answers: Answers): string {
  return [
    `version: ${CONFIG_VERSION}`,
    `project: ${oneLineJson(bucket.project.id)}`,
    'buckets:',
    `  - name: ${oneLineJson(bucket.name)}`,
    `    location: ${bucket.location?.toLowerCase()}`,
    `    softDeleteDays: ${bucket.storage.softDeleteDays}`,
    '    labels:',
    `      ${MARK.key}: ${MARK.value}`,
    ...LEVELS.flatMap((level) => {
      const lines = accountsAt(level, answers).map((key) => `      - ${oneLineJson(key)}`);
      return lines.length > 0 ? [`    ${level}:`, ...lines] : [];
    }),
    '',
  ].join('\n');
}
