import { INNER_PATH } from '../../model/bucket/bucket.js';
import { INSTALL_ORBAX } from '../../model/clients.js';
import { type Course, homeBucketPrefix, type HomeKind, urlOf } from '../../model/course/course.js';
import { linesOf } from '../command.js';
import { howToPrepare, type JobPath, TFDS_PATH } from '../connect/job-paths.js';
import { CHECKS, literal, SIGN_IN, TEAM_SLUG } from './python.js';

/** One person's `gs://` paths, each with a closing slash. */
export interface Paths {
  readonly home?: string;
  readonly team?: string;
  readonly shared?: string;
  /** What holds TFDS's `data_dir`. The home, or else the shared path, by default. */
  readonly datasets?: string;
  /** The last day of writing. */
  readonly ends?: string;
  /** For buckets with a purpose, the variables of `connect`. Others' are made from the paths above. */
  readonly variables?: readonly JobPath[];
}

const TITLE = '# Run this first, in Colab or on Kaggle. It signs you in and checks your storage.';
const FIELD = '# @param {"type":"string"}';
const TFDS_FOLDER = literal(TFDS_PATH);
const ORBAX_HINT = `print(${literal(`Before you use Orbax, run: %${INSTALL_ORBAX}`)})`;

/** Colab folds a cell with such a title away, and shows only its fields. Elsewhere it is a comment. */
function formTitle(title: string): string {
  return `# @title ${title} {"display-mode":"form"}`;
}

/** A first cell with its paths written out, so it works whichever alias its owner signs in as. */
export function personalCell(project: string, paths: Paths, writesShared = false): string {
  const { home, team, shared, datasets, ends, variables } = paths;
  const given = Object.entries({ HOME: home, TEAM: team, SHARED: shared }).filter(([, url]) => url);
  const settings = given.map(([name, url]) => `${name} = ${literal(url)}`);
  const names = given.map(([name]) => name);
  const datasetsIn = datasets ? literal(datasets) : home ? 'HOME' : 'SHARED';
  const opening = [TITLE, `PROJECT = ${literal(project)}`, ...settings, `ENDS = ${literal(ends)}`];
  const end = variables
    ? [...checksOf(names, writesShared), ...settingOf(variables)].join('\n')
    : closing(names, datasetsIn, writesShared);
  return paragraphs(opening.join('\n'), SIGN_IN, CHECKS, end);
}

/** One first cell for a whole class. It names nobody, and works out the home from the sign-in. */
export function classCell(project: string, course: Course): string {
  const settings = `${formTitle('Run this first. It signs you in and checks your storage.')}
# @markdown Fill in ADDRESS only if the class list has another address for you than the one you sign in with.
ADDRESS = ""  ${FIELD}
PROJECT = ${literal(project)}
SHARED = ${literal(urlOf(course.shared))}
ENDS = ${literal(course.ends?.day)}`;
  // Staff may list any path of the class's bucket, so only the missing folder shows they have no home.
  const isMissing =
    course.layout === 'folders'
      ? `google_call("GET", API + home_bucket + "/managedFolders/" + quote(home_path[:-${INNER_PATH.length}], safe="")).status_code == 404`
      : undefined;
  const findHome = `${homeFunction(course)}

def why_missing(home):
    home_bucket, home_path = home[len("gs://"):].split("/", 1)
    found = google_call("GET", API + home_bucket + "/o", params={"prefix": home_path, "maxResults": 1})
    if found.status_code == 403:  # "tpu-bucket diagnose" reads Google's own words.
        return f"Listing {home} gave 403: " + found.json()["error"]["message"]
    if found.status_code == 404${isMissing ? ` or ${isMissing}` : ''}:
        return "Nobody has that home."

address = ADDRESS.strip().lower() or SIGNED_IN
if not address:
    raise RuntimeError(WHO + " Put your address in ADDRESS, at the top of this cell, and run it again.")
HOME = home_of("students", address)
reason = why_missing(HOME)
if reason:
    raise RuntimeError(
        f"Found no home for {address} that you may use. {WHO} If the class list has another address"
        " for you, such as an alias, put it in ADDRESS, at the top of this cell. If staff were given another account,"
        " sign in with that one in a new runtime. Otherwise send this whole message to the course staff.\\n" + reason)`;
  return paragraphs(settings, SIGN_IN, CHECKS, findHome, closing(['HOME', 'SHARED'], 'HOME'));
}

/** Follows `classCell`. The student types the team's name, as names can tell who is in a team. */
export function teamCell(): string {
  return paragraphs(
    `${formTitle('Your team, as the class list spells it')}\nTEAM_NAME = ""  ${FIELD}`,
    TEAM_SLUG,
    `if TEAM_NAME:
    team_home = home_of("teams", team_slug(TEAM_NAME))
    if why_missing(team_home):
        raise RuntimeError(
            f"Found no home for a team named {TEAM_NAME!r} that you may use. {WHO} Check TEAM_NAME against the"
            " class list. If it is right, the list may not have you in that team: send this message to the course staff.")
    TEAM = team_home
    print("TEAM", TEAM + ":", check_writing(TEAM))`,
  );
}

/** Follows `classCell`. It puts a file where `collect ASSIGNMENT` looks for it. */
export function submitCell(): string {
  return paragraphs(
    `${formTitle('Submit a file')}\nFILE = ""  ${FIELD}\nASSIGNMENT = "hw1"  ${FIELD}`,
    `if FILE:
    submitted = HOME + ASSIGNMENT.strip(" /") + "/" + os.path.basename(FILE)
    to_bucket, to_name = submitted[len("gs://"):].split("/", 1)
    with open(FILE, "rb") as content:
        sent = google_call("POST", UPLOAD + to_bucket + "/o", "application/octet-stream",
                           params={"uploadType": "media", "name": to_name}, data=content)
    print("Submitted", submitted, "at", require_ok(sent, "write " + submitted).json()["timeCreated"], "(UTC).")`,
  );
}

/** `homeOf` of course-homes.ts. */
function homeFunction({ bucket, layout }: Course): string {
  if (layout === 'folders') {
    return `def home_of(kind, owner):
    return ${literal(`gs://${bucket}/`)} + kind + "/" + owner + ${literal(`/${INNER_PATH}`)}`;
  }
  const start = (kind: HomeKind): string => literal(`gs://${homeBucketPrefix(bucket, kind)}`);
  return `import hashlib

def home_of(kind, owner):
    start = ${start('students')} if kind == "students" else ${start('teams')}
    return start + hashlib.sha256((${literal(`${bucket}/`)} + owner).encode()).hexdigest()[:12] + ${literal(`/${INNER_PATH}`)}`;
}

/** Sets the paths that training code uses, then checks the path in each of the variables named. */
export function closing(
  names: readonly string[],
  datasetsIn: string,
  writesShared = false,
): string {
  const hasHome = names.includes('HOME');
  const staffData = `# For a dataset that staff prepared, pass data_dir=SHARED + ${TFDS_FOLDER} instead.`;
  return linesOf(
    hasHome && 'CHECKPOINT_DIR = HOME + "checkpoints"',
    hasHome && names.includes('SHARED') && staffData,
    `DATA_DIR = ${datasetsIn} + ${TFDS_FOLDER}  # tfds.load(name, data_dir=DATA_DIR)`,
    'os.environ["TFDS_DATA_DIR"] = DATA_DIR',
    checksOf(names, writesShared),
    hasHome && 'print("CHECKPOINT_DIR", CHECKPOINT_DIR)',
    'print("DATA_DIR", DATA_DIR)',
    hasHome && ORBAX_HINT,
  ).join('\n');
}

function checksOf(names: readonly string[], writesShared: boolean): string[] {
  return names.map((name) => {
    const check = name === 'SHARED' && !writesShared ? 'check_reading' : 'check_writing';
    return `print("${name}", ${name} + ":", ${check}(${name}))`;
  });
}

function settingOf(variables: readonly JobPath[]): string[] {
  const datasets = variables.find(({ name }) => name === 'TFDS_DATA_DIR');
  return linesOf(
    variables.map(({ name, path }) => `${name} = os.environ["${name}"] = ${literal(path)}`),
    variables.map(({ name }) => `print("${name}", ${name})`),
    datasets?.place.canWrite === false && `print(${literal(howToPrepare(datasets))})`,
    variables.some(({ purpose }) => purpose === 'checkpoints') && ORBAX_HINT,
  );
}

export function paragraphs(...parts: readonly string[]): string {
  return `${parts.join('\n\n')}\n`;
}
