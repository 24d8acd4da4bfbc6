// npm run bench [-- synth diagnose deploy course large-course usage copied] [--runs N] [--students N]
// Prints Markdown, for docs/reference/performance.md.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { stringify } from 'yaml';
import { leanSettings } from '../src/io/terraform/variables.js';
import { CLI } from '../test/support/sandbox.js';
import { CHECKOUT } from '../test/support/toolchains.js';
import {
  ADMIN,
  cdktfApp,
  courseWithBindings,
  FIVE_MEMBERS,
  STATE_BUCKET,
  TPU,
} from './baselines.js';
import { measureComparison, measureUsage } from './listings.js';
import {
  type Contender,
  type Files,
  measureDeploys,
  type Measurement,
  measureNode,
  ourDeploy,
  plainTerraform,
} from './measure.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '1' }, students: { type: 'string', default: '200' } },
});
/** Of each deploy. */
const RUNS = Number(values.runs);
const CLASS = Number(values.students);
const LARGE_CLASS = CLASS * 10;
/** A class of over about 1,490 doesn't fit in a policy without one. */
const GROUP = 'class@example.edu';

/** The variables with which `deploy` runs Terraform. */
const OUR_SETTINGS = leanSettings({});

const BUCKET = { name: 'demo-data', location: 'us-central1', tpu: [TPU], admins: [ADMIN] };
const DENIED =
  'AccessDeniedException: 403 me@example.com does not have storage.objects.list access to demo-data.\n';
const LOG_LINE =
  'I0109 10:02:11 train.py:88] step 4100, loss 2.31, reading gs://demo-data/shard-0041\n';

const addresses = (count: number): string[] =>
  Array.from({ length: count }, (_, i) => `person${i}@example.edu`);
const config = (body: object): Files => ({
  'tpu-bucket.yaml': stringify(
    { project: 'demo-project', ...body },
    { aliasDuplicateObjects: false },
  ),
});
const course = (students: number, group?: string): Files => ({
  ...config({
    // Deploy makes this bucket, and the time that takes is counted.
    state: `gs://${STATE_BUCKET}/course`,
    course: {
      bucket: 'demo-data',
      location: 'us-central1',
      roster: 'roster.csv',
      staff: [ADMIN],
      group,
    },
  }),
  'roster.csv': ['Email', ...addresses(students)].join('\n'),
});

function row(work: string, ours?: Measurement, against?: string, baseline?: Measurement): void {
  if (!ours || !baseline) throw new Error(`Nothing was measured for: ${work}`);
  const rounded = (seconds: number): string =>
    seconds.toFixed(seconds < 1 ? 3 : seconds < 10 ? 2 : 1);
  const show = ({ seconds, megabytes, range }: Measurement): string =>
    `${rounded(seconds)} s${range ? ` (${range.map(rounded).join('–')})` : ''}${megabytes === undefined ? '' : `, ${megabytes.toFixed(0)} MB`}`;
  console.log(
    `| ${work} | ${show(ours)} | ${against} | ${show(baseline)} | ${(ours.seconds / baseline.seconds).toFixed(2)} |`,
  );
}

/** Deploys a class, adds a student and drops that student, both ways. Gives our first deploy. */
async function compareCourses(students: number, group?: string): Promise<Measurement | undefined> {
  const sizes = [students, students + 1, students];
  const bindings = (count: number, isTuned: boolean): Files => ({
    'main.tf': courseWithBindings(addresses(count), isTuned, group),
  });
  const contenders: Contender[] = [
    [ourDeploy, sizes.map((count) => course(count, group))],
    [plainTerraform(STATE_BUCKET, OUR_SETTINGS), sizes.map((count) => bindings(count, true))],
  ];
  // The usual way takes too long for a large class.
  const plainer = group ? [] : [false, true];
  for (const isTuned of plainer)
    contenders.push([plainTerraform(STATE_BUCKET), [bindings(students, isTuned)]]);
  const [ours = [], best = [], usual, tuned] = await measureDeploys(contenders, RUNS);
  const first = `deploy, ${students} students`;
  if (usual) row(first, ours[0], 'a binding a folder, as usually written', usual[0]);
  if (tuned) row(first, ours[0], 'a binding a folder, tuned', tuned[0]);
  const works = [first, `add one student to ${students}`, `drop one student from ${students + 1}`];
  for (const [step, work] of works.entries())
    row(work, ours[step], 'a binding a folder, tuned, with our settings', best[step]);
  return ours[0];
}

/** Kept from `course` for `large-course`. */
let classDeploy: Measurement | undefined;

const PARTS: Readonly<Record<string, () => Promise<void>>> = {
  async synth() {
    const ours = new Map<number, Measurement>();
    for (const count of [1, 100, 1000]) {
      const buckets = Array.from({ length: count }, (_, i) => ({
        ...BUCKET,
        name: `demo-data-${i}`,
      }));
      const measured = await measureNode([CLI, 'synth'], config({ buckets }), 5);
      const app = { 'app.cjs': cdktfApp(join(CHECKOUT, 'node_modules'), count) };
      row(
        `synth, ${count} × (bucket, 5 grants)`,
        measured,
        'a lean cdktf app',
        await measureNode(['app.cjs'], app, 5),
      );
      const tenth = ours.get(count / 10);
      if (tenth !== undefined)
        row(`synth, ${count} buckets`, measured, `ours, ${count / 10} buckets`, tenth);
      ours.set(count, measured);
    }
    const synthCourse = (students: number): Promise<Measurement> =>
      measureNode([CLI, 'synth'], course(students, GROUP), 5);
    row(
      `synth, ${LARGE_CLASS} students`,
      await synthCourse(LARGE_CLASS),
      `ours, ${CLASS} students`,
      await synthCourse(CLASS),
    );
  },

  async diagnose() {
    const diagnose = (text: string, runs: number): Promise<Measurement> =>
      measureNode([CLI, 'diagnose', 'log.txt'], { 'log.txt': text }, runs);
    const log = (megabytes: number): string => LOG_LINE.repeat((megabytes * 1e6) / LOG_LINE.length);
    row(
      'diagnose, one error',
      await diagnose(DENIED, 21),
      'an empty Node program',
      await measureNode(['empty.cjs'], { 'empty.cjs': '' }, 21),
    );
    row(
      'diagnose, 50 MB, error last',
      await diagnose(log(50) + DENIED, 3),
      'ours, 5 MB',
      await diagnose(log(5) + DENIED, 3),
    );
    row(
      'diagnose, 50 MB, error first',
      await diagnose(DENIED + log(50), 3),
      'ours, 5 MB',
      await diagnose(DENIED + log(5), 3),
    );
  },

  async usage() {
    const usage = (objects: number): Promise<Measurement> =>
      measureUsage(course(LARGE_CLASS, GROUP), addresses(LARGE_CLASS), objects);
    row(
      `usage, ${LARGE_CLASS} students, 200,000 objects`,
      await usage(200_000),
      'ours, 20,000 objects',
      await usage(20_000),
    );
  },

  async copied() {
    row(
      'compare two buckets of 200,000 objects',
      await measureComparison(200_000),
      'ours, 20,000 objects',
      await measureComparison(20_000),
    );
  },

  async deploy() {
    const cases = {
      '5 grants, additive': BUCKET,
      '5 grants, authoritative': { ...BUCKET, iam: 'authoritative' },
      '200 readers, authoritative': {
        name: 'demo-data',
        location: 'us-central1',
        iam: 'authoritative',
        readers: addresses(200),
      },
    };
    const [baseline = [], ...ours] = await measureDeploys(
      [
        [plainTerraform(undefined, OUR_SETTINGS), [{ 'main.tf': FIVE_MEMBERS }]],
        ...Object.values(cases).map((bucket): Contender => [
          ourDeploy,
          [config({ buckets: [bucket] })],
        ]),
      ],
      RUNS,
    );
    for (const [index, work] of Object.keys(cases).entries())
      row(`deploy, ${work}`, ours[index]?.[0], '5 `iam_member`, with our settings', baseline[0]);
  },

  async course() {
    classDeploy = await compareCourses(CLASS);
  },

  async 'large-course'() {
    row(
      `deploy, ${LARGE_CLASS} students`,
      await compareCourses(LARGE_CLASS, GROUP),
      `ours, ${CLASS} students`,
      classDeploy ?? (await measureDeploys([[ourDeploy, [course(CLASS)]]], RUNS)).flat()[0],
    );
  },
};

async function main(names: readonly string[]): Promise<void> {
  const unknown = names.filter((name) => !(name in PARTS));
  if (unknown.length > 0)
    throw new Error(
      `No such part: ${unknown.join(', ')}. Choose from ${Object.keys(PARTS).join(', ')}.`,
    );
  if (![RUNS, CLASS].every((count) => Number.isInteger(count) && count > 0))
    throw new Error('--runs and --students take a whole number above 0.');
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`);
  console.log(
    '| Work | tpu-bucket | Baseline | Baseline takes | Time ratio |\n|---|---|---|---|---|',
  );
  for (const [name, part] of Object.entries(PARTS))
    if (names.length === 0 || names.includes(name)) await part();
}

void main(positionals);
