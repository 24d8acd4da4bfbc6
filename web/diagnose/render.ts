import { type Diagnosis, formatFinding, namedFields } from '../../src/diagnose/format.js';
import type { Step } from '../../src/diagnose/types.js';
import { copyable, element, prose } from '../dom.js';

const THING_COPIED: Record<Step['kind'], string> = {
  config: 'config lines',
  command: 'command',
  cell: 'notebook cell',
  message: 'message',
  note: 'note',
};

/** Everything below the summary. */
export function renderDiagnosis(diagnosis: Diagnosis): HTMLElement[] {
  const { cause, evidence, steps, notebook, next } = diagnosis;
  const fields = namedFields(diagnosis).flatMap(([label, value]) => [
    element('dt', label),
    element('dd', value),
  ]);
  if (evidence !== null)
    fields.push(element('dt', 'Evidence'), element('dd', element('mark', evidence)));
  const fix = steps.flatMap(renderStep);
  return [
    ...(cause === 'unrelated' ? fix : [element('dl', ...fields), element('h3', 'Fix'), ...fix]),
    ...list(
      'In the notebook',
      notebook.map((finding) =>
        element('li', prose('p', formatFinding(finding)), ...finding.steps.flatMap(renderStep)),
      ),
    ),
    ...list(
      'What to expect next',
      next.map((line) => prose('li', line)),
    ),
  ];
}

function renderStep({ kind, instruction, text }: Step): HTMLElement[] {
  return [prose('p', instruction), ...(text === null ? [] : [copyable(text, THING_COPIED[kind])])];
}

function list(heading: string, items: readonly HTMLElement[]): HTMLElement[] {
  if (items.length === 0) return [];
  return [element('h3', heading), element('ul', ...items)];
}
