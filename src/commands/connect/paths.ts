// `connect --to env` and `--to maxtext`: a job's paths, as variables or as arguments.
import type { UsablePlace } from '../../model/access/places.js';
import { INSTALL_ORBAX } from '../../model/clients.js';
import { CHECKPOINTS_KEPT } from '../../model/cost/workload.js';
import { shellCommand, shellWord } from '../../model/escapes.js';
import type { Purpose } from '../../model/input.js';
import { badInput } from '../../model/problem.js';
import { someOf } from '../../model/words.js';
import { linesOf } from '../command.js';
import { type Choice, type Connection, namesIn } from './choice.js';
import {
  howToPrepare,
  jobPaths,
  NAMES,
  type Names,
  placesFor,
  type Target,
  TFDS_PATH,
} from './job-paths.js';

const KEEP_FEWER: Readonly<Record<Target, string>> = {
  env: `Orbax keeps every checkpoint, and Google bills for each. To keep the last ${CHECKPOINTS_KEPT}, give it CheckpointManagerOptions(max_to_keep=${CHECKPOINTS_KEPT}).`,
  maxtext: `MaxText keeps every checkpoint, and Google bills for each. To keep the last ${CHECKPOINTS_KEPT}, add max_num_checkpoints_to_keep=${CHECKPOINTS_KEPT}.`,
};

/** `project` is given for a person, whose credentials name none. Orbax needs one to delete or resume. */
export function toPaths(
  target: Target,
  places: readonly UsablePlace[],
  choice: Choice,
  project?: string,
): Connection {
  const rows = jobPaths(target, (purpose) => onlyPlaceFor(purpose, places, choice));
  if (rows.length === 0)
    throw badInput(
      'The job has no bucket for data, checkpoints or a compile cache.',
      'Give a bucket a "purpose", and give the job access to that bucket.',
    );
  const { who } = choice;
  const leftOut = Object.entries<Names[string]>(NAMES[target]).filter(
    ([name]) => !rows.some((row) => row.name === name),
  );
  const datasets = rows.find(({ path }) => path.endsWith(`/${TFDS_PATH}`));
  // With no --who, the job may be any that has access, and a job only reads its data.
  const isReadOnly = ({ bucket, canWrite }: UsablePlace): boolean =>
    who === undefined ? bucket.purpose === 'data' : !canWrite;
  const notes = linesOf(
    leftOut.map(
      ([name, [purpose]]) =>
        `${name} is left out: it needs a bucket with "purpose: ${purpose}"${who === undefined ? '' : ` that ${who} can ${purpose === 'data' ? 'read' : 'write'}`}.`,
    ),
    rows
      .filter(({ path }) => path.startsWith('/'))
      .map(
        ({ name }) =>
          `${name} is a mount, since its bucket is zonal. "connect --to gke" and "connect --to tpu-vm" make it.`,
      ),
    datasets && isReadOnly(datasets.place) && howToPrepare(datasets),
    rows.some(({ purpose }) => purpose === 'checkpoints') && [
      `Where the job runs, install what Orbax needs to save to a gs:// path: ${INSTALL_ORBAX}`,
      KEEP_FEWER[target],
    ],
    target === 'maxtext' &&
      project !== undefined &&
      `With a person's credentials, Orbax also needs: export GOOGLE_CLOUD_PROJECT=${shellWord(project)}`,
  );
  const set = rows.map(({ name, path }): [string, string] => [name, path]);
  if (target === 'env' && project !== undefined) set.push(['GOOGLE_CLOUD_PROJECT', project]);
  const text =
    target === 'env'
      ? set.map(([name, path]) => `export ${name}=${shellWord(path)}`).join('\n')
      : shellCommand(...set.map(([name, path]) => `${name}=${path}`));
  return { text, json: Object.fromEntries(set), notes, places: rows.map(({ place }) => place) };
}

function onlyPlaceFor(
  purpose: Purpose,
  places: readonly UsablePlace[],
  { bucket: flags, who }: Choice,
): UsablePlace | undefined {
  const all = placesFor(purpose, places, namesIn(flags));
  const [first, ...others] = all;
  if (others.length === 0) return first;
  const urls = all.map(({ bucket, folder }) => `gs://${bucket.name}${folder && `/${folder}`}`);
  const isOneBucket = others.every(({ bucket }) => bucket === first?.bucket);
  throw badInput(
    `Several places could serve for ${purpose}: ${someOf(urls, 10)}.`,
    isOneBucket
      ? `No flag chooses among folders. "tpu-bucket explain --who ${who}" lists them.`
      : `Choose with --bucket NAME, once for each purpose${first?.bucket.purpose ? '' : ', or give each bucket a "purpose"'}.`,
  );
}
