import { quote } from './problem.js';
import type { Place } from './place.js';
import { placeholderFix, unfilledIn } from './placeholders.js';

const LONGEST_NAME_PART = 63;
const LONGEST_DOTTED_NAME = 222;

/** Takes `gs://name/` too. */
export function bucketName(text: string, place: Place): string | undefined {
  const name = text.replace(/^gs:\/\//i, '').replace(/\/$/, '');
  const refuse = (flaw: string, fix: string): undefined =>
    place.report(`The bucket name ${quote(text)} ${flaw}.`, fix);
  if (name.includes('/')) {
    return refuse(
      'holds a path',
      `Name the bucket alone, ${quote(name.split('/')[0])}; "folders" gives access to a part of it.`,
    );
  }
  const { placeholder } = unfilledIn(name) ?? {};
  if (placeholder !== undefined)
    return refuse(`holds ${placeholder}, which is not filled in`, placeholderFix(placeholder));
  const [character] = /[^a-zA-Z0-9._-]/u.exec(name) ?? [];
  if (character !== undefined) {
    return refuse(
      `has ${characterName(character)}, which Google refuses`,
      'Use only a-z, 0-9, "-", "_" and ".".',
    );
  }
  if (/[A-Z]/.test(name))
    return refuse('has capital letters', `Write ${quote(name.toLowerCase())}.`);
  const parts = name.split('.');
  if (
    name.length < 3 ||
    name.length > LONGEST_DOTTED_NAME ||
    parts.some((part) => part.length > LONGEST_NAME_PART)
  ) {
    return refuse(
      `is ${name.length} characters long`,
      'Use 3 to 63 characters (with dots, up to 222 in parts of 63).',
    );
  }
  if (!/^[a-z0-9].*[a-z0-9]$/.test(name) || parts.includes('')) {
    return refuse(
      'has punctuation at an end, or two dots in a row',
      'Start and end with a letter or digit, and use single dots.',
    );
  }
  if (/^\d{1,3}(\.\d{1,3}){3}$/.test(name))
    return refuse('looks like an IP address', 'Add a letter.');
  if (/^goog|g[o0]{2}g[l1][e3]/.test(name)) {
    return refuse(
      'is reserved by Google',
      'Don\'t start with "goog" or include "google" in any spelling.',
    );
  }
  return name;
}

export function characterName(character: string): string {
  return character === ' ' ? 'a space' : `the character ${quote(character)}`;
}

/** A bucket's name as typed, unchecked, without the parts that make it a URL. */
export function bareName(text: string): string {
  return text.trim().replace(/^gs:\/\/|\/$/gi, '');
}

export function projectId(text: string, place: Place): string | undefined {
  if (/^(?:[a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$/.test(text)) return text;
  return place.report(
    `${quote(text)} is not a project ID.`,
    /^\d+$/.test(text)
      ? 'Put the number in "projectNumber", and the ID, such as my-project, here.'
      : 'Use the ID that "gcloud projects list" shows: 6 to 30 lower-case letters, digits and hyphens.',
  );
}

export function accountId(text: string, place: Place): string | undefined {
  const id = text.toLowerCase();
  if (/^[a-z][a-z0-9-]{4,28}[a-z0-9]$/.test(id)) return id;
  const bare = /^(?:sa:|serviceaccount:)?\s*([a-z][a-z0-9-]{4,28}[a-z0-9])(?:@|$)/.exec(id)?.[1];
  return place.report(
    `${quote(text)} is not a service account's ID${id.length > 30 && !bare ? `: it has ${id.length} characters` : ''}.`,
    bare
      ? `Write the ID alone: ${bare}.`
      : 'Use 6 to 30 letters, digits and hyphens, starting with a letter, such as trainer.',
  );
}

export function projectNumber(text: string, place: Place): string | undefined {
  if (/^[1-9]\d{0,18}$/.test(text)) return text;
  return place.report(
    `${quote(text)} is not a project number.`,
    'Use the digits that "gcloud projects describe PROJECT --format=\'value(projectNumber)\'" prints.',
  );
}

// Not Buffer's, which the page lacks.
const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** The start of object names, which Google matches letter for letter. */
export function objectPrefix(text: string, place: Place): string | undefined {
  if (/^\/*$/.test(text)) {
    return place.report(
      `The prefix ${quote(text)} is empty, which would mean every object.`,
      'Name a folder, such as tmp/.',
    );
  }
  if (/^(\.?\/|gs:\/\/)/i.test(text)) {
    const inner = text.replace(/^(gs:\/\/[^/]*)?\.?\/*/i, '');
    return place.report(
      `${quote(text)} does not start inside the bucket.`,
      `Write ${quote(inner || 'tmp/')}.`,
    );
  }
  if (/[*?[\]\p{Cc}]/u.test(text)) {
    return place.report(
      `${quote(text)} holds a wildcard or control character.`,
      'Write the start of the path as it is, such as tmp/.',
    );
  }
  if (text !== text.normalize('NFC') || /\p{Cs}/u.test(text)) {
    return place.report(
      `${quote(text)} is not in Unicode's composed form (NFC), so Terraform would change it.`,
      'Type the accented letters again, or use a prefix that stops before them.',
    );
  }
  return byteLength(text) <= 1024
    ? text
    : place.report(`${quote(text)} is too long.`, 'Keep it within 1,024 bytes.');
}

// Google allows 15 levels and, with a hierarchical namespace, 512 bytes; the inner path needs room too.
const DEEPEST_FOLDER = 15;
const LONGEST_FOLDER_BYTES = 500;

export function folderPath(text: string, place: Place): string | undefined {
  if (objectPrefix(text, place) === undefined) return undefined;
  const path = text.endsWith('/') ? text : `${text}/`;
  const parts = path.slice(0, -1).split('/');
  if (
    parts.some((part) => /^\.{0,2}$/.test(part)) ||
    path.startsWith('.well-known/acme-challenge/')
  ) {
    return place.report(
      `Google refuses the folder ${quote(text)}.`,
      'Use plain names between single slashes, such as evals/v2/.',
    );
  }
  if (parts.length > DEEPEST_FOLDER || byteLength(path) > LONGEST_FOLDER_BYTES) {
    return place.report(
      `The folder ${quote(text)} is too deep or too long.`,
      `Keep within ${DEEPEST_FOLDER} levels and ${LONGEST_FOLDER_BYTES} bytes.`,
    );
  }
  return path;
}

const STORAGE_CLASSES = ['STANDARD', 'NEARLINE', 'COLDLINE', 'ARCHIVE'];

const OLD_STORAGE_CLASSES = ['REGIONAL', 'MULTI_REGIONAL', 'DURABLE_REDUCED_AVAILABILITY'];

export function storageClass(text: string, place: Place): string | undefined {
  const name = text.toUpperCase();
  if ([...STORAGE_CLASSES, ...OLD_STORAGE_CLASSES].includes(name)) return name;
  if (name === 'RAPID')
    return place.report(
      'RAPID is the class of a zonal bucket, and of no other.',
      'Write "zonal: true" in its place, and give a zone as the location.',
    );
  return place.report(
    `${quote(text)} is not a storage class.`,
    `Use one of ${STORAGE_CLASSES.join(', ')}.`,
  );
}

const KEY_NAME =
  /^projects\/[a-z0-9.:-]+\/locations\/[a-z0-9-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/;

export function kmsKeyName(text: string, place: Place): string | undefined {
  if (KEY_NAME.test(text)) return text;
  return place.report(
    `${quote(text)} is not a key's name.`,
    'Write projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY.',
  );
}

export const LONGEST_DAYS = 36_500;

/** A count of days or of versions. */
export function positiveCount(value: number | undefined, place: Place): number | undefined {
  if (value === undefined || (value >= 1 && value <= LONGEST_DAYS)) return value;
  return place.report(
    `"${place.path.at(-1)}" can't be ${value}.`,
    `Use 1 to ${LONGEST_DAYS}, or remove the key.`,
  );
}
