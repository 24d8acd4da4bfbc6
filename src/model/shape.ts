// The parts that schemas are built from, and the check that turns zod's issues into problems.
import * as z from 'zod';
import { isIdentityType } from './access/identity.js';
import { isPlainObject, isRecord, mapLeaves, sortedBy } from './collections.js';
import type { Checked } from './input.js';
import type { Place } from './place.js';
import { type Path, quote } from './problem.js';
import { asSwitch, nearest } from './words.js';

/** What to tell someone whose value doesn't fit a schema. */
export const HINTS = z.registry<{
  fix?: string;
  example?: string;
  ifEmpty?: unknown;
  /** The fix for each key that is known, but belongs in another place. */
  misplaced?: ReadonlyMap<string, string>;
}>();

export const text = z.string();
export const flag = z.boolean();

/** An empty item means none, as does a key with nothing after it. */
export const oneOrMany = <T extends z.ZodType>(
  item: T,
): z.ZodUnion<readonly [z.ZodArray<z.ZodOptional<z.ZodNullable<T>>>, T]> =>
  z.union([z.array(item.nullish()), item]);

export function entry<T extends z.ZodRawShape>(
  shape: T,
  example: string,
): z.ZodObject<T, z.core.$strict> {
  const schema = z.strictObject(shape);
  HINTS.add(schema, { example });
  return schema;
}

const FIXES: Readonly<Record<string, string>> = {
  string: 'Write one value. Put it in quotes if it starts with "{" or "[".',
  number: 'Write a whole number alone, such as 7.',
  boolean: 'Write true or false.',
};

const SYNONYMS: Readonly<Record<string, RegExp>> = {
  location: /^(region|zone)$/i,
  locations: /^(regions|zones)$/i,
  project: /^project[_-]?id$/i,
  admins: /^(owners?|users?)$/i,
  readers: /^viewers?$/i,
  writers: /^(editors?|tpu)$/i,
  tpu: /^tpu[_-]?service[_-]?accounts?$/i,
  name: /^bucket([_-]?name)?$/i,
  bucket: /^(name|bucket[_-]?name)$/i,
  staff: /^(admins?|instructors?|teachers?|tas?)$/i,
  until: /^(expires?|ends)$/i,
  ends: /^(until|end[_-]?date|extension)$/i,
  add: /^(includes?|extras?|auditors?)$/i,
  account: /^(alias|email|google[_-]?account)$/i,
  env: /^(environments?|only)$/i,
  environments: /^(envs?|stages)$/i,
  deleteAfterDays: /^(delete[_-]?after|expire[_-]?(after|days))$/i,
  softDeleteDays: /^soft[_-]?delete/i,
  cache: /^(rapid|anywhere)[_-]?cache$/i,
  zonal: /^rapid$/i,
  ttlDays: /^ttl$/i,
};

type Issue = z.core.$ZodIssue;

/**
 * Checks input against a schema. It takes what people plainly mean, such as `"7"` for 7. It reports
 * any other bad value and leaves it out, so that the rules for values still see the rest.
 */
export function checkShape<T>(schema: z.ZodType, value: unknown, place: Place): Checked<T> {
  const root = { value: mapLeaves(value, (leaf) => leaf) };
  for (let isMended = true; isMended;) {
    isMended = false;
    // An issue doesn't say which schema raised it, so its message is made a position in this list.
    const sources: unknown[] = [];
    const { error } = schema.safeParse(root.value, {
      error: ({ inst }) => String(sources.push(inst) - 1),
    });
    // Unknown keys first, since one may be the misspelling of a key that is missing.
    const issues = sortedBy(error?.issues.flatMap(ofLikeliestBranch) ?? [], ({ code }) =>
      String(code !== 'unrecognized_keys'),
    );
    for (const issue of issues) {
      const path = issue.path as Path;
      const key = path.at(-1) ?? 'value';
      const parent = ['value', ...path]
        .slice(0, -1)
        .reduce<Parent | undefined>((outer, step) => outer?.[step] as Parent, root);
      // It has been dropped, or read as text.
      if (typeof parent !== 'object') continue;
      // A number too large to be exact is raised by a check of z.int(), not by a schema.
      const source = sources[Number(issue.message)];
      const raisedBy = source instanceof z.ZodType ? source : z.int();
      const before = parent[key];
      parent[key] = repair(before, issue, raisedBy, place.at(...path));
      isMended ||= !Object.is(before, parent[key]);
    }
  }
  return (withoutEmptyKeys(root.value) ?? {}) as Checked<T>;
}

function withoutEmptyKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmptyKeys);
  if (!isPlainObject(value)) return value;
  const given = Object.entries(value).filter(([, item]) => item !== null && item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, withoutEmptyKeys(item)]));
}

type Parent = Record<string | number, unknown>;

/** Of a union's branches: one that the value is the right kind for, else the first that is no list. */
function ofLikeliestBranch(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const branches = issue.errors.map((issues) => issues.flatMap(ofLikeliestBranch));
  const wantedKind = ([first]: Issue[]): string | undefined =>
    first?.code === 'invalid_type' && first.path.length === 0 ? first.expected : undefined;
  const likeliest =
    branches.find((branch) => !wantedKind(branch)) ??
    branches.find((branch) => wantedKind(branch) !== 'array');
  return (likeliest ?? []).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** The value as it was meant, or undefined once its fault is reported. */
function repair(value: unknown, issue: Issue, schema: z.ZodType, place: Place): unknown {
  if (issue.code === 'unrecognized_keys' && schema instanceof z.ZodObject && isRecord(value))
    return withKnownKeys(value, schema, place);
  const hint = HINTS.get(schema);
  const reading = value === null ? hint?.ifEmpty : readingOf(value);
  if (reading !== undefined && schema.safeParse(reading).success) return reading;
  if (place.hasLost()) return undefined;
  place.markLost();
  const key = place.path.findLast((part) => typeof part === 'string') ?? 'The input';
  if (value === undefined)
    return place.report(`"${key}" is missing.`, `Add it. ${schema.description ?? ''}`.trim());
  if (value === null && /:\S/.test(key))
    return place.report(`${quote(key)} is read as one key.`, 'Put a space after the colon.');
  if (value === null)
    return place.report(
      `${quote(key)} is empty.`,
      hint?.fix ?? `Fill it in. ${schema.description ?? ''}`.trim(),
    );
  return place.report(`${quote(key)} can't be ${quote(value)}.`, fixFor(value, schema, place));
}

function readingOf(value: unknown): unknown {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return undefined;
  const word = value.trim().toLowerCase();
  return /^-?\d+(\.0+)?$/.test(word) ? Number(word) : (asSwitch(word) ?? word);
}

function fixFor(value: unknown, schema: z.ZodType, place: Place): string {
  if (schema instanceof z.ZodEnum) {
    const guess = nearest(String(value), schema.options.map(String));
    return guess ? `Did you mean "${guess}"?` : `Use one of ${schema.options.join(', ')}.`;
  }
  const { fix, example } = HINTS.get(schema) ?? {};
  if (example !== undefined) return `Write it like ${example}.`;
  const inYaml =
    FIXES[schema.type] ?? 'Write "key: value" pairs here, with a space after each colon.';
  return (
    fix ?? place.advice(inYaml, `Give ${schema.type in FIXES ? `a ${schema.type}` : 'an object'}.`)
  );
}

function withKnownKeys(value: Parent, schema: z.ZodObject, place: Place): unknown {
  const keys = Object.keys(schema.shape);
  const given = Object.keys(value);
  const [first = ''] = given;
  // To YAML, `group: lab@example.com` is a map, because of the space.
  if (keys.includes('who') && given.length === 1 && isIdentityType(first))
    return `${first}:${String(value[first] ?? '')}`;

  const guessFor = (key: string): string | undefined =>
    keys.find((name) => SYNONYMS[name]?.test(key)) ?? nearest(key, keys);
  const { example, misplaced } = HINTS.get(schema) ?? {};
  if (example !== undefined && !given.some(guessFor)) {
    place.markLost();
    return place
      .at(first)
      .report(`Unknown key ${quote(first)}.`, `Write each entry like ${example}.`);
  }
  for (const key of given.filter((each) => !keys.includes(each))) {
    const fix = misplaced?.get(key);
    if (fix !== undefined) {
      place.at(key).report(`${quote(key)} can't be set here.`, fix);
      continue;
    }
    const guess = guessFor(key);
    if (guess !== undefined && !(guess in value)) place.at(guess).markLost();
    place
      .at(key)
      .report(
        `Unknown key ${quote(key)}.`,
        guess === undefined
          ? `Remove it${place.advice(' or check its indentation', '')}. The keys here are ${keys.filter((name) => name !== '$schema').join(', ')}.`
          : `Did you mean "${guess}"?`,
      );
  }
  return Object.fromEntries(Object.entries(value).filter(([key]) => keys.includes(key)));
}
