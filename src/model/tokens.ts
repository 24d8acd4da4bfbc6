import { type Problem, quote } from './problem.js';

/** Escapes `${` and `%{`, so that Terraform reads the text letter for letter. */
export function terraformText(text: string): string {
  return text.replace(/([$%])\{/g, '$1$1{');
}

export function plainText(escaped: string): string {
  return escaped.replace(/([$%])\1\{/g, '$1{');
}

/** For a name or a member from an app, which can hold `${` in no other way. */
export function holdsExpression(text: string): boolean {
  return text.includes('${');
}

/** cdktf encodes a number's token as a double in this range, and seeks it inside strings too. */
const NUMBER_TOKENS = { from: -8.38e298, to: -8.1e298 };

/** The fault in a user's text that cdktf would take for one of its tokens. It has no escape. */
export function tokenMarkerFault(text: string): Problem | undefined {
  const marker =
    /TfToken\[|^(String|Any) Map Token Value$/.exec(text)?.[0] ??
    text.match(/-[\d.]{1,400}e\+?\d+/g)?.find((number) => {
      const value = parseFloat(number);
      return value >= NUMBER_TOKENS.from && value <= NUMBER_TOKENS.to;
    });
  if (marker === undefined) return undefined;
  return {
    message: `${quote(text)} holds ${quote(marker)}, which cdktf would mistake for a token.`,
    fix: 'Change that text.',
  };
}
