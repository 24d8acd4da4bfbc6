import { mapStrings, textsIn } from './collections.js';

export const REGION = '{region}';

/** Each placeholder, with where it is filled in. None is in a key. */
const FILLED_IN: ReadonlyMap<string, string> = new Map([
  [REGION, "the values of a bucket's entry"],
  ['{env}', 'the values of a config with "environments"'],
  ['{project}', "a config's values"],
  ['{name}', "the values of a bucket's entry, other than its name"],
]);

// After "$" or "%" it is Terraform's syntax, which we keep as text.
const PLACEHOLDER = /(?<![$%])\{\s?[a-z_][\w.-]{0,60}\s?\}/i;
const FILLABLE = /(?<![$%])\{(env|project|name)\}/g;

type Fillings = Readonly<Partial<Record<'env' | 'project' | 'name', string>>>;

/** A placeholder whose filling is undefined stays as it is. */
export function filled<T>(value: T, fillings: Fillings): T {
  return mapStrings(value, (text) =>
    text.replace(FILLABLE, (whole, key: keyof Fillings) => fillings[key] ?? whole),
  );
}

/** Fills in the value's own `project`, or else the outer one, everywhere but in that key. */
export function withProject<T extends { readonly project?: string }>(value: T, outer = ''): T {
  const id = (value.project ?? outer).trim();
  // For an ID at fault any will do: it keeps the values that use it from echoing the fault.
  const result = filled(value, { project: /^[a-z0-9.:-]+$/.test(id) ? id : 'project' });
  return value.project === undefined ? result : { ...result, project: value.project };
}

/** The first placeholder in a value that a config would fill in. */
export function fillableIn(value: unknown): string | undefined {
  const text = JSON.stringify(value);
  return text.includes(REGION) ? REGION : text.match(FILLABLE)?.[0];
}

/** The first text in a value that looks like a placeholder, once the known ones are filled in. */
export function unfilledIn(value: unknown): { text: string; placeholder: string } | undefined {
  for (const [text] of textsIn(value)) {
    const [placeholder] = PLACEHOLDER.exec(text) ?? [];
    if (placeholder !== undefined) return { text, placeholder };
  }
  return undefined;
}

export function placeholderFix(placeholder: string): string {
  const where = FILLED_IN.get(placeholder);
  return where === undefined
    ? `Write the value out, or use one of ${[...FILLED_IN.keys()].join(', ')}.`
    : `${placeholder} can't be used in a key, and is filled in only in ${where}. Write it out.`;
}
