import type { Path } from './problem.js';

/** Sorts by code unit, never by locale, so that output is the same on every machine. */
export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0))
    .map(({ item }) => item);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Not an instance of a class, such as an Identity or a token. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && Object.getPrototypeOf(value) === Object.prototype;
}

/** Copies nested lists and plain objects, passing every other value through `change`. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isPlainObject(value)) return change(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]),
  );
}

/** Copies a value with each string in it changed. Keys stay as they are. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? change(leaf) : leaf)) as T;
}

/** Every key and string in a value, with the path to it. */
export function* textsIn(value: unknown, path: Path = []): Generator<[string, Path]> {
  if (typeof value === 'string') yield [value, path];
  if (Array.isArray(value))
    for (const [i, item] of value.entries()) yield* textsIn(item, [...path, i]);
  for (const [key, item] of isRecord(value) ? Object.entries(value) : []) {
    yield [key, [...path, key]];
    yield* textsIn(item, [...path, key]);
  }
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** The value at a dotted path, if there is one. */
export function valueAt(value: unknown, path: string): unknown {
  return path.split('.').reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export function setAt(record: Record<string, unknown>, path: string, value: unknown): void {
  const [key = '', ...rest] = path.split('.');
  if (rest.length === 0) record[key] = value;
  else setAt((record[key] ??= {}) as Record<string, unknown>, rest.join('.'), value);
}

/** Every value that is not an object itself, with its dotted path. */
export function leavesOf(value: unknown, path = ''): [path: string, leaf: unknown][] {
  if (!isRecord(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) =>
    leavesOf(item, path ? `${path}.${key}` : key),
  );
}

export function mapKeys(value: unknown, change: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapKeys(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [change(key), mapKeys(item, change)]),
  );
}

/** Without blank values, and without the lists and objects that this leaves empty. */
export function pruned(
  value: unknown,
  isBlank = (leaf: unknown): boolean => (leaf ?? '') === '',
): unknown {
  if (!Array.isArray(value) && !isRecord(value)) return isBlank(value) ? undefined : value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, pruned(item, isBlank)])
    .filter(([, item]) => item !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Readable text that is equal for equal values, whatever their order and their empty fields. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).sort().join(', ')}]`;
  if (!isRecord(value)) return String(value);
  const fields = sortedBy(Object.entries(pruned(value) ?? {}), ([key]) => key);
  return `{${fields.map(([key, item]) => `${key}: ${canonical(item)}`).join(', ')}}`;
}

/** Returns undefined if the text is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON that is the same whatever the order of each object's keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part) ? Object.fromEntries(sortedBy(Object.entries(part), ([key]) => key)) : part,
  );
}
