// Runs once, when "Make a bucket" is first shown.
import './no-eval.js';
import { gibibytes } from '../../src/model/cost/workload.js';
import { Place } from '../../src/model/place.js';
import type { Problem } from '../../src/model/problem.js';
import { byId, copyable, element, problemText } from '../dom.js';
import { type Answers, bucketFor, configFor, LEVELS } from './answers.js';
import { cellFor } from './cell.js';
import { costText } from './cost.js';
import {
  aboutAccounts,
  aboutName,
  aboutProject,
  accessSummary,
  type Message,
  warningsFor,
} from './messages.js';
import { regionOptions } from './regions.js';
import { forgetAnswers, restoreAnswers, saveAnswers } from './saved.js';

const FIELDS = ['project', 'name', 'location', ...LEVELS] as const;

const form = byId('form', HTMLFormElement);
const field = (id: string): HTMLInputElement => form.elements.namedItem(id) as HTMLInputElement;
const part = (id: string): HTMLElement => byId(id, HTMLElement);
const shown = new Map<string, string>();

function readAnswers(): Answers {
  const texts = Object.fromEntries(FIELDS.map((id) => [id, field(id).value.trim()]));
  const hasSoftDelete = field('soft-delete').checked;
  return { ...(texts as Record<(typeof FIELDS)[number], string>), hasSoftDelete };
}

function update(): void {
  const answers = readAnswers();
  const { bucket, faults } = bucketFor(answers);
  const faultsAt = (id: string): Problem[] => faults.filter(({ path }) => path?.[0] === id);
  for (const id of FIELDS) showFaults(id, messagesFor(id, answers[id], faultsAt(id)));
  const isReady = faults.length === 0;
  const unfinished = FIELDS.filter((id) => faultsAt(id).length > 0).map(
    (id) => `“${field(id).labels?.[0]?.textContent}”`,
  );
  // A limit on all the grants together belongs to no one field.
  const waiting =
    unfinished.length > 0
      ? `The cell appears here once you have finished ${unfinished.join(' and ')}.`
      : faults[0]?.message;
  show('waiting', isReady ? [] : [waiting], (text = '') => element('p', text));
  part('made').hidden = !isReady;
  show('warnings', isReady ? warningsFor(bucket) : [], problemText);
  show('access', accessSummary(answers), tableRow);
  show('cell', isReady ? [cellFor(bucket)] : [], (text) => copyable(text, 'cell'));
  show('config', isReady ? [configFor(bucket, answers)] : [], (text) => copyable(text, 'config'));
  showCost(answers);
}

function messagesFor(id: string, text: string, faults: readonly Problem[]): readonly Message[] {
  const [fault] = faults;
  // A field that is still empty is no mistake.
  if (fault === undefined || text === '') return [];
  if (id === 'project') return [aboutProject(text)];
  if (id === 'name') return [aboutName(text, fault)];
  const messages = aboutAccounts(text);
  return messages.length > 0 ? messages : faults;
}

/** Redraws a part only if it changed, so a screen reader hears it once and no click is lost. */
function show<T>(id: string, items: readonly T[], render: (item: T) => HTMLElement): void {
  const content = JSON.stringify(items);
  if (shown.get(id) === content) return;
  shown.set(id, content);
  part(id).replaceChildren(...items.map((item) => render(item)));
}

function showFaults(id: string, messages: readonly Message[]): void {
  const input = field(id);
  // An answer that is still being typed is no mistake either.
  if (input === document.activeElement && input.ariaInvalid === null) return;
  input.ariaInvalid = messages.length > 0 ? 'true' : null;
  show(`${id}-faults`, messages, (message) => {
    const [text, { correction }] = [problemText(message), message];
    if (correction === undefined) return text;
    const button = element('button', `Use ${correction}`);
    button.setAttribute('type', 'button');
    button.addEventListener('click', () => {
      input.value = correction;
      input.focus();
      input.dispatchEvent(new Event('input', { bubbles: true }));
    });
    text.append(button);
    return text;
  });
}

function showCost(answers: Answers): void {
  const [size, checkpointSize] = ['size', 'checkpoint-size'].map((id) => {
    const place = new Place();
    const gib = gibibytes(field(id).value.trim() || '0', place);
    showFaults(id, place.faults);
    return gib;
  });
  const isKnown = size !== undefined && checkpointSize !== undefined && answers.location !== '';
  const cost = isKnown ? costText(answers, size, checkpointSize) : undefined;
  part('total').textContent = cost?.total ?? 'Finish the sizes to see the total';
  part('saving').textContent = cost?.saving ?? '';
  part('prices').textContent = cost?.pricesDate ?? '';
  show('cost', cost?.rows ?? [], tableRow);
}

function tableRow([label = '', value = '']: readonly string[]): HTMLElement {
  return element('tr', element('th', label), element('td', value));
}

part('location').replaceChildren(...regionOptions());
restoreAnswers(form);
form.addEventListener('input', () => {
  saveAnswers(form);
  update();
});
form.addEventListener('focusout', update);
form.addEventListener('submit', (event) => event.preventDefault());
part('forget').addEventListener('click', () => {
  form.reset();
  forgetAnswers();
  update();
});
update();
