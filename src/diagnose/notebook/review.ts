import { COLAB_MEMBER } from '../../model/access/principal.js';
import { signIn as signInSteps } from '../advice/sign-in.js';
import { hasNotebook, type Platform } from '../context/platform.js';
import { type FindingId, FINDINGS, type NotebookFinding, placeInNotebook } from './findings.js';
import { reachable, type Reached, STOPS, VARIABLE } from './guards.js';
import type { Cell } from './read.js';
import { type Statement, statementsOf } from './statements.js';

const SIGN_IN =
  /authenticate_(?:user|service_account)\(|GOOGLE_APPLICATION_CREDENTIALS|gcloud auth (?:application-default )?(?:login|activate)|set_tensorflow_credential|set_gcloud_credentials|from_service_account/;
/** Each finds today's TPU without the variable. */
const FINDS_TPU = /["']local["']|xla_device\(|torch_xla\.device\(|\b(?:import|from) jax\b/;
const READS_VARIABLE = new RegExp(
  String.raw`(?:get|getenv)\(\s*["']${VARIABLE}|${VARIABLE}["']\s*(?:\](?!\s*=[^=])|(?:not\s+)?in\b)`,
);
const SKIPS_TPU =
  'COLAB_TPU_ADDR is no longer set, so this finds no TPU, and the notebook carries on without one.';
/** Each fails when the variable is unset. So does JAX's old setup_tpu, which reads it. */
const LOOKUP = new RegExp(
  [
    String.raw`environ\s*\[\s*["']${VARIABLE}["']\s*\](?!\s*=[^=])`,
    String.raw`(?:\+|%|format\(|\{)\s*(?:os\.)?(?:environ\.get|getenv)\(\s*["']${VARIABLE}["']\s*\)`,
    String.raw`(?:environ\.get|getenv)\(\s*["']${VARIABLE}["']\s*\)\s*[.+]`,
    String.raw`\$\{?${VARIABLE}|\bcolab_tpu\.setup_tpu\(`,
  ].join('|'),
);
const BARE_RESOLVER =
  /TPUClusterResolver(?:\.connect)?\(\s*(?:(?:tpu\s*=\s*)?(?:None|''|"")\s*)?\)/;
/** A call that does more with a path than build or print it, or a shell command. */
const USE =
  /^!(?!echo|export)|(?<![\w.])(?!(?:print|str|len|(?:os\.path\.|\w+\.)?(?:join|format|split|replace|Path|dirname|basename|get|getenv|info)|join)\()[\w.]+\(/;
// os.path.join and its like only handle text, so they work on gs:// paths.
const LOCAL_CALL =
  /(?:(?<![\w.])open|\bos\.(?:path\.(?:exists|isfile|isdir|getsize|abspath)|listdir|makedirs|mkdir|walk|remove|rename)|(?<![\w.])glob\.glob|\bshutil\.\w{1,12})\(([^)]{0,300})/g;
const HDF5_FILE = /\.(?:h5|hdf5)['"]/;
const HDF5_CALL = /h5py\.File\(|\.save(?:_weights)?\(|load_(?:model|weights)\(|ModelCheckpoint\(/;
const ASSIGNMENT = /^(\w+)\s*(?::\s*str\s*)?=(?!=)\s*(.*)/s;
const BUILDS_PATH = /^(?:\(?\s*[rf]{0,2}['"]|os\.path\.join\(|\w+\s*(?:[+%#]|$))/;
const QUOTED = /"[^"]*"|'[^']*'/g;
const LONGEST_QUOTE = 120;
const COLAB_ADDRESS = COLAB_MEMBER.replace('serviceAccount:', '');

/** Every line that can no longer work, or may need changing, in the order of the notebook. */
export function reviewCode(
  cells: readonly Cell[],
  platforms: readonly Platform[],
): NotebookFinding[] {
  const written = cells.flatMap(statementsOf);
  const statements = reachable(written);
  const remote = new Paths(/gs:\/\//);
  const hdf5 = new Paths(HDF5_FILE);
  const signIn = statements.find(({ live }) => SIGN_IN.test(live));
  const firstPath = statements.find(({ live }) => live.includes('gs://'));
  const findings: NotebookFinding[] = [];
  let firstUse: Reached | undefined;
  for (const statement of statements) {
    const { live, isDeferred } = statement;
    for (const [id, words] of problemsIn(statement, remote, hdf5))
      findings.push(findingAt(statement, id, words));
    if (statement === firstPath && signIn === undefined) {
      const finding = findingAt(statement, 'no-sign-in', 'gs://');
      const notebooks = platforms.filter((platform) => hasNotebook([platform]));
      const where = { platforms: notebooks.length > 0 ? notebooks : platforms };
      findings.push({ ...finding, steps: signInSteps(where, 'run this first') });
    }
    if (statement === signIn && firstUse !== undefined) {
      const finding = findingAt(statement, 'late-sign-in', '');
      const where = placeInNotebook(firstUse).toLowerCase();
      findings.push({ ...finding, message: `${finding.message} The first use is at ${where}.` });
    }
    if (!isDeferred && remote.areIn(live) && USE.test(live)) firstUse ??= statement;
    remote.learn(live);
    hdf5.learn(live);
  }
  const isSettled =
    findings.some(({ id }) => id === 'colab-tpu-addr') ||
    statements.some(({ live }) => FINDS_TPU.test(live));
  const guard = isSettled ? undefined : written.find(({ code }) => READS_VARIABLE.test(code));
  if (guard) findings.push({ ...findingAt(guard, 'colab-tpu-addr', VARIABLE), message: SKIPS_TPU });
  return findings.sort((a, b) => (a.cell ?? 0) - (b.cell ?? 0) || a.line - b.line);
}

/** Each problem, with the words that show it. */
function* problemsIn(
  { live, isCaught, isFallback }: Reached,
  remote: Paths,
  hdf5: Paths,
): Generator<[FindingId, string]> {
  const lookup = LOOKUP.exec(live)?.[0] ?? (isFallback && STOPS.test(live) ? '' : undefined);
  if (lookup !== undefined && !isCaught) yield ['colab-tpu-addr', lookup];
  const resolver = BARE_RESOLVER.exec(live);
  if (resolver) yield ['bare-tpu-resolver', resolver[0]];
  if (live.includes(COLAB_ADDRESS)) yield ['shared-colab-account', COLAB_ADDRESS];
  if (!live.includes('(') || !remote.areIn(live)) return;
  const localCall = [...live.matchAll(LOCAL_CALL)].find(([, values = '']) => remote.areIn(values));
  if (localCall) yield ['local-file-call', localCall[0]];
  const save = HDF5_CALL.exec(live);
  if (save && (live.includes('h5py') || hdf5.areIn(live))) yield ['hdf5', save[0]];
}

function findingAt({ cell, line, code }: Statement, id: FindingId, words: string): NotebookFinding {
  const linesAbove = code.slice(0, Math.max(0, code.indexOf(words))).split('\n').length - 1;
  const text = (code.split('\n')[linesAbove] ?? '').replace(/[\p{Cc}\p{Cf}]/gu, ' ').trim();
  const quoted = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return { id, cell, ...FINDINGS[id], line: line + linesAbove, code: quoted, steps: [] };
}

/** Paths of one kind, followed through plain assignments such as `out = BUCKET + "/run"`. */
class Paths {
  private readonly variables = new Set<string>();

  constructor(private readonly literal: RegExp) {}

  learn(line: string): void {
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) return;
    if (BUILDS_PATH.test(value) && this.areIn(value)) this.variables.add(name);
    else this.variables.delete(name);
  }

  areIn(code: string): boolean {
    if (this.literal.test(code)) return true;
    if (this.variables.size === 0) return false;
    const unquoted = code.replace(QUOTED, (text) => text.match(/\{\w+/g)?.join() ?? ' ');
    return (unquoted.match(/(?<![\w.])\w+/g) ?? []).some((word) => this.variables.has(word));
  }
}
