import { visibleControls } from '../../../model/problem.js';
import { linesOf } from '../../command.js';
import { summarizedAccess, summarizedBuckets } from './class.js';
import type { PlanReport } from './report.js';
import { MOVED_ADVICE, movedBlocks } from './text.js';

/** For a pull request. Refusals come first. */
export function planAsMarkdown(report: PlanReport): string {
  const { changes, resources = [], notes, refusals } = report;
  const sections = [
    [
      `### ${refusals.length > 0 ? 'The plan is refused' : changes ? 'Planned changes' : 'No changes'}`,
    ],
    table(
      ['Guard', 'Refusal', 'Fix'],
      refusals.map(({ id = '', message, fix }) => [id, text(message), text(fix)]),
    ),
    table(
      ['Change', 'Bucket', 'Location', 'Details'],
      summarizedBuckets(report).map(({ action, name, location, details }) => [
        action,
        code(`gs://${name}`),
        text(location),
        details.map(text).join('<br>'),
      ]),
    ),
    table(
      ['Access', 'Who', 'Roles', 'On'],
      summarizedAccess(report).map(({ verb, who, what, on, when }) => [
        verb,
        code(who),
        text(`${what.replace(/,$/, '')}${when}`),
        code(on),
      ]),
    ),
    table(
      ['Change', 'Other resource'],
      resources.map(({ action, address }) => [action, code(address)]),
    ),
    notes.map((note) => `- ${text(note)}`),
    linesOf(report.moved && MOVED_ADVICE),
    // No text can end an indented code block.
    movedBlocks(report).map((line) => `    ${visibleControls(line)}`),
  ];
  return sections
    .filter(({ length }) => length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return linesOf(rows.length > 0 && [header, header.map(() => '---'), ...rows].map(line));
}

/** Users' text, which must make no markup, mention or new cell. */
function text(value: string): string {
  return value
    .split(/\n\s*/)
    .map((line) =>
      visibleControls(line)
        .replace(/[\\`*_~[\]<>&|$]/g, '\\$&')
        .replace(/(?<!\w)[@#]/g, '$&<!---->'),
    )
    .join('<br>');
}

function code(value: string): string {
  return /[`|\\\p{Cc}\p{Cf}]/u.test(value) ? text(value) : `\`${value}\``;
}
