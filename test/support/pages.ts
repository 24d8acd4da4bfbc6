import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from './toolchains.js';

export const PAGES = [
  'README.md',
  ...readdirSync(join(CHECKOUT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string): string => readFileSync(join(CHECKOUT, page), 'utf8');

export const blocksOf = (page: string) =>
  [...textOf(page).matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language: language!,
    code: code!,
  }));

/** A page's code blocks in one language, so that a test runs what the reader is shown. */
export function codeIn(page: string, language: string): string[] {
  return blocksOf(page).flatMap((block) => (block.language === language ? block.code : []));
}
