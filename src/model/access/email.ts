const DOMAIN = /^(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]$/i;
// Narrower than RFC 5322 on purpose: an address also becomes part of a folder's name.
const LOCAL_PART = /^[a-z0-9_'+-]+(?:\.[a-z0-9_'+-]+)*$/i;
const LONGEST_ADDRESS = 254;

export function isDomain(text: string): boolean {
  return text.length <= LONGEST_ADDRESS && DOMAIN.test(text);
}

export function isEmail(text: string): boolean {
  const [local = '', domain = '', ...rest] = text.split('@');
  return (
    text.length <= LONGEST_ADDRESS &&
    rest.length === 0 &&
    LOCAL_PART.test(local) &&
    isDomain(domain)
  );
}

/** Returns a person's address as a roster holds it, however it was typed. */
export function plainAddress(typed: string): string {
  return typed
    .trim()
    .toLowerCase()
    .replace(/^user:/, '');
}

/** The IAM member that a bare address stands for. */
export function memberOfAddress(address: string): string {
  const lower = address.toLowerCase();
  return `${isServiceAccountAddress(lower) ? 'serviceAccount' : 'user'}:${lower}`;
}

export function isServiceAccountAddress(address: string): boolean {
  return /[.@]gserviceaccount\.com$/.test(address);
}
