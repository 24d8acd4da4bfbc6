/** Google's answers to a grant to an account that it doesn't accept, and what each means. */
const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/permitted (customer|organization)/, "outside your organisation's allowed domains"],
  [/Error 400: .* is of type/, 'a group, or another type of account than it is written as'],
  [/Error 400: ((?!Role ).* does not exist|Invalid argument)/, 'not a Google account'],
];

/** Returns why Google refuses an account, if that is what the error says. */
export function whyRefused(error: string): string | undefined {
  return REFUSALS.find(([sign]) => sign.test(error))?.[1];
}
