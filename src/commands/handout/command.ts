import type { Course } from '../../model/course/course.js';
import { badInput, quote } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { tellRosterNotes } from '../config-text.js';
import { loadSource, type SourceOptions } from '../source.js';
import { addressCell, csvOf, textCell } from '../csv.js';
import { alone, type Area, type NotebookSetup } from './areas.js';
import { classCell, personalCell, submitCell, teamCell } from './cells.js';
import { everyoneIn, type Handout, handoutOf, type Person } from './handout.js';

interface HandoutOptions extends SourceOptions {
  readonly format?: 'text' | 'csv' | 'ipynb';
  readonly json?: boolean;
}

type Cell = readonly [type: 'markdown' | 'code', source: string];

const COLUMNS = ['email', 'member', 'role', 'home', 'shared', 'team', 'team_name', 'ends', 'cell'];

export async function handout(options: HandoutOptions, terminal: Terminal): Promise<Result> {
  const { format, json } = options;
  if (json && format !== undefined)
    throw badInput(`--json and --format ${format} are both given.`, 'Use one or the other.');
  const config = await loadSource(options, terminal);
  tellRosterNotes(config, terminal);
  if (config.deployment.buckets.length === 0)
    terminal.tell('note: The config has no buckets, so there is nothing to give.');

  const given = handoutOf(config.deployment);
  if (format === 'csv') return { text: renderCsv(everyoneIn(given)) };
  if (format === 'ipynb') return { text: JSON.stringify(notebookOf(given), null, 2) };
  const buckets = given.areas.map((area) => {
    const { bucket, url, role, ends = null } = area;
    return { name: bucket.name, url, role, ends, cell: personalCell(given.project, alone(area)) };
  });
  return { text: renderText(given), json: { people: everyoneIn(given), buckets } };
}

function renderCsv(people: readonly Person[]): string {
  const rows = people.map((person) => ({
    ...person,
    email: addressCell(person.email),
    team_name: textCell(person.teamName),
  }));
  return csvOf(COLUMNS, rows);
}

/** Everyone's paths first, then each cell once. */
function renderText({ project, course, coursePeople, areas, setups }: Handout): string {
  const staff = coursePeople.find(({ home, role }) => home === null && role === 'staff');
  return linesOf(
    coursePeople.map(personPaths),
    areas.map(areaPaths),
    course && titled('Cell for every student: it finds their home', classCell(project, course)),
    staff && titled('Cell for staff', staff.cell),
    setups.map((setup) =>
      titled(`Cell for ${usersOf(setup).join(', who are also ')}`, personalCell(project, setup)),
    ),
  ).join('\n\n');
}

function personPaths({ member, email, role, home, team, teamName, shared }: Person): string {
  return linesOf(
    `${email ?? member} (${role})`,
    email !== null && !member.endsWith(`:${email}`) && `  account ${member}`,
    home !== null && `  home    ${home}`,
    team !== null && `  team    ${team}  ${quote(teamName)}`,
    `  shared  ${shared}`,
  ).join('\n');
}

function areaPaths(area: Area): string {
  const names = area.principals.map(({ member, key, lookedUp }) => (lookedUp ? key : member));
  const heading = `${areaName(area)}: ${count(names.length, area.role)}`;
  return [heading, ...names.map((name) => `  ${name}`)].join('\n');
}

function usersOf({ areas }: NotebookSetup): string[] {
  return areas.map((area) => `${area.role}s of ${areaName(area)}`);
}

function areaName({ url, ends }: Area): string {
  return ends === undefined ? url : `${url} until ${ends}`;
}

/** The title is a comment, so copying it along with the cell does no harm. */
function titled(title: string, cell: string): string {
  return `# ===== ${title} =====\n${cell.trimEnd()}`;
}

/** A notebook that names nobody. A class gets nothing of the config's other buckets. */
function notebookOf({ project, course, setups }: Handout): unknown {
  const cells = course ? courseCells(project, course) : bucketCells(project, setups);
  return {
    cells: cells.map(([type, source], index) => ({
      cell_type: type,
      id: `cell-${index + 1}`,
      metadata: source.startsWith('# @title') ? { cellView: 'form' } : {},
      source: source.trimEnd().split(/(?<=\n)/),
      ...(type === 'code' && { execution_count: null, outputs: [] }),
    })),
    metadata: {
      kernelspec: { display_name: 'Python 3', language: 'python', name: 'python3' },
      language_info: { name: 'python' },
    },
    nbformat: 4,
    nbformat_minor: 5,
  };
}

function courseCells(project: string, course: Course): Cell[] {
  const ends = course.ends ? ` After ${course.ends.day} you can read it but not write.` : '';
  const introduction = `# Your storage in \`${course.bucket}\`

Save your own copy of this notebook. Run the next cell in each new runtime, and sign in with the Google account that the class list has for you.

- \`HOME\` is yours: other students can't see it, and staff can.${ends}
- \`CHECKPOINT_DIR\` and \`DATA_DIR\` are inside it, for checkpoints and for TensorFlow Datasets.
- \`SHARED\` holds what staff give the class.`;
  return [
    ['markdown', introduction],
    ['code', classCell(project, course)],
    ['markdown', "Once you are in a team, fill in its name to get `TEAM`, your team's home."],
    ['code', teamCell()],
    [
      'markdown',
      "To submit work, fill in the file's path in this runtime and the assignment's name, exactly as staff spell it. Run the cell once for each file. Submitting a file again replaces it and its time, so doing that after the deadline makes it late.",
    ],
    ['code', submitCell()],
  ];
}

function bucketCells(project: string, setups: readonly NotebookSetup[]): Cell[] {
  return [
    ['markdown', '# Your storage\n\nRun the one cell that matches your access.'],
    ...setups.flatMap((setup): Cell[] => [
      [
        'markdown',
        ['## Run the next cell if you are among the\n', ...usersOf(setup)].join('\n    '),
      ],
      ['code', personalCell(project, setup)],
    ]),
  ];
}
