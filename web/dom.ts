// Strings only ever become text nodes here, never markup.
import type { Problem } from '../src/model/problem.js';

const COPIED_NOTICE_MS = 2000;

export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${type.name} #${id}.`);
}

export function element(tag: string, ...children: readonly (HTMLElement | string)[]): HTMLElement {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/** Sentences, with what is between backticks as code. */
export function prose(tag: string, sentences: string): HTMLElement {
  const parts = sentences.split('`');
  return element(tag, ...parts.map((part, i) => (i % 2 === 1 ? element('code', part) : part)));
}

export function problemText({ message, fix }: Pick<Problem, 'message' | 'fix'>): HTMLElement {
  return element('p', `${message} ${fix}`);
}

/** A block of text with a button that copies it. `thing` names it for a screen reader. */
export function copyable(text: string, thing: string): HTMLElement {
  const block = element('pre', text);
  const button = element('button', 'Copy');
  button.setAttribute('aria-label', `Copy the ${thing}`);
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = 'Copied';
    } catch {
      // Some browsers keep the clipboard from a page that was opened as a file.
      getSelection()?.selectAllChildren(block);
      button.textContent = 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), COPIED_NOTICE_MS);
  });
  const box = element('div', block, button);
  box.className = 'copyable';
  return box;
}
