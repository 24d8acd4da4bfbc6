import { leastLevel, LEVELS } from '../../model/access/roles.js';
import { homeBucketKind } from '../../model/course/home-buckets.js';
import { policyCommand } from '../../model/gcloud.js';
import { hasNotebook } from '../context/platform.js';
import type { Advice } from '../types.js';
import { answerFromRoster } from './course.js';
import {
  cell,
  colabSignIn,
  command,
  config,
  literal,
  message,
  script,
  type Subject,
} from './steps.js';

const GRANTS_SPREAD = 'A new grant can take a few minutes to work. Wait before changing more.';

function refusal(subject: Subject, resource = subject.bucketName): string {
  return `${subject.address ?? 'The caller'} lacks ${subject.permission ?? 'a permission'} on ${resource}`;
}

/** `caveats` are said first among what to expect after the grant. */
export function missingPermission(subject: Subject, ...caveats: readonly string[]): Advice {
  const { principal, permission } = subject;
  // Terraform manages buckets, so a refusal that names no permission needs an admin too.
  const needsAdmin =
    permission === null ? subject.client === 'terraform' : leastLevel(permission) === null;
  if (needsAdmin) return adminPermission(subject);
  const level = subject.level ?? 'readers';
  const member = principal ?? 'MEMBER';
  const roles = LEVELS[level];
  const bucket = subject.bucket ?? 'BUCKET';
  const bindings = roles.map((role) => policyCommand('add', { bucket, member, role }));
  return {
    summary: `${refusal(subject)}.`,
    steps: [
      ...unknowns(subject),
      config(
        `If tpu-bucket manages ${subject.bucketName}, add this under it in tpu-bucket.yaml, then run \`tpu-bucket deploy\`:`,
        `${level}:\n  - ${literal(member)}`,
      ),
      script(
        `Or, if the bucket is yours, run this in a terminal${hasNotebook(subject.platforms) ? ', or in a notebook cell with ! before each line' : ''}:`,
        ...bindings,
      ),
      message(
        "Or, if it is someone else's, send its owner this:",
        `Could you grant ${roles.join(' and ')} on ${subject.bucketUrl} to ${member}? ` +
          `My job is refused${permission === null ? ' access' : ` ${permission}`}.`,
      ),
    ],
    next: [GRANTS_SPREAD, ...caveats, ...afterGrant(subject)],
  };
}

function unknowns(subject: Subject): string[] {
  const { principal, permission, bucket, level, platforms, client } = subject;
  return [
    client === 'gcsfuse' &&
      "If this account is meant to use only one folder, don't grant it the bucket. Mount that folder with --only-dir=PATH --enable-hns=false instead.",
    principal === null &&
      "The error doesn't name the caller: replace MEMBER with user:ADDRESS or serviceAccount:ADDRESS. `gcloud auth list`, run where the job runs, usually shows it.",
    principal === null &&
      platforms[0] === 'pod' &&
      'A pod with Workload Identity and no Google account of its own is `gke:NAMESPACE/ACCOUNT` in a config.',
    bucket === null &&
      "The error doesn't name the bucket: replace BUCKET with the one in your path.",
    level === 'writers' &&
      leastLevel(permission) !== level &&
      `${client === 'terraform-backend' ? 'Terraform locks and writes its state' : 'The request was part of a write'}, so these steps give write access.`,
    level === null &&
      "The error doesn't name the permission, so these steps give read access. A job that writes needs `writers`, with roles/storage.objectUser.",
  ].filter((gap) => gap !== false);
}

function afterGrant({ principal, permission, level }: Subject): string[] {
  const writes = level === 'writers';
  const isPerson = principal?.startsWith('user:') === true;
  return [
    permission === 'storage.buckets.get' &&
      'Object roles alone lack storage.buckets.get, which TensorFlow and Orbax ask for before they write a checkpoint.',
    permission === 'storage.objects.delete' &&
      'Overwriting or renaming a file needs delete too, so roles/storage.objectCreator is not enough.',
    permission === null &&
      'On a VM, a bare 403 can also come from its access scopes, which no grant overrides.',
    permission === 'storage.objects.get' &&
      !writes &&
      'gcloud looks at the destination before it uploads. If this was an upload, grant `writers`.',
    !writes && 'If the job also saves checkpoints or logs there, it needs `writers` instead.',
    writes &&
      !isPerson &&
      'On a VM, a read-only access scope blocks writes whatever is granted; that error mentions scopes.',
    isPerson && 'If this is not the account you meant to use, sign in again with the right one.',
    isPerson &&
      'In a course bucket, use the path on your handout: students have no access to the rest.',
    "Check the bucket's spelling: a mistyped name may be a stranger's bucket, which gives this same error.",
  ].filter((line) => line !== false);
}

export function sharedColabAccount(subject: Subject): Advice {
  return {
    summary: `${refusal(subject)}, but that is the account which all of Colab's old TPU Nodes shared.`,
    steps: [
      "Don't grant it anything: the access would not be yours alone. Colab's TPUs now act as the person who signs in.",
      colabSignIn(
        'Remove any use of COLAB_TPU_ADDR from the notebook, start a current TPU runtime, and run this first:',
      ),
    ],
    next: [
      'If the next error names your own address, that is the account to grant.',
      "If the shared account was granted a role in the past, ask the bucket's owner to remove it.",
    ],
  };
}

/** Where the caller may write: by the roster if there is one, or else by the usual layout. */
function workFolderOf({ course, principal, address, bucket, bucketUrl }: Subject): string | null {
  const student = course?.students.find(({ member }) => member === principal);
  if (student) return `gs://${student.home.bucket}/${student.home.path}`;
  if (course || homeBucketKind(bucket ?? '')) return null;
  return `${bucketUrl}/students/${principal?.startsWith('user:') ? address : 'ADDRESS'}/work/`;
}

export function courseFolder(subject: Subject): Advice {
  const { object, objectUrl, level, course, bucket } = subject;
  const isOurs =
    course &&
    (bucket === null || bucket === course.bucket || homeBucketKind(bucket, course.bucket));
  const answer = isOurs && answerFromRoster(subject, course);
  if (answer) return answer;
  const home = workFolderOf(subject);
  const isAtHome = home !== null && `${objectUrl}/`.startsWith(home);
  const readsShared = level === 'readers' && object?.startsWith('shared/') === true;
  const ownFolders =
    "A student can use only the shared area, and their own and their team's work folders.";
  return {
    summary: `${refusal(subject)}, which looks like a course's. A grant on all of it would open every student's work.`,
    steps: [
      isAtHome || readsShared
        ? 'The path is right, for someone on the roster. Writing stops when a course ends, and a new grant takes minutes.'
        : home === null
          ? `${ownFolders} Use the path on your handout.`
          : cell(
              `${ownFolders} Save under this path, or the one on your handout:`,
              `WORK_DIR = ${literal(home)}`,
            ),
      message(
        'If that does not explain it, send the course staff this:',
        `${refusal(subject)}${object === null ? '' : `, at ${object}`}. Is this address on the roster, in the right team, and is the course still open?`,
      ),
    ],
    next: [
      'Keep the final work/: TensorFlow checks the parent of a folder, and is refused one level up.',
      'Sign in with the address on the roster. Staff: access comes from the roster, `staff` and `ends` in the config.',
    ],
  };
}

export function privateFolder(subject: Subject): Advice {
  const { principal, level } = subject;
  return {
    summary: `${refusal(subject)}, inside a folder that has writers of its own.`,
    steps: [
      config(
        'Check the path. If the caller does belong there, add this to that entry of `folders` in tpu-bucket.yaml, then run `tpu-bucket deploy`:',
        `${level ?? 'readers'}:\n  - ${literal(principal ?? 'MEMBER')}`,
      ),
    ],
    next: [GRANTS_SPREAD, 'A grant on the bucket would open every folder in it.'],
  };
}

export function projectPermission(subject: Subject): Advice {
  const { principal, permission } = subject;
  const role =
    permission === 'serviceusage.services.use'
      ? 'roles/serviceusage.serviceUsageConsumer'
      : permission === 'storage.buckets.list'
        ? 'roles/storage.bucketViewer'
        : 'roles/storage.admin';
  return {
    summary: `${refusal(subject, 'the project')}, which no grant on a bucket gives.`,
    steps: [
      'Check that the project id is the one you meant, and that this is the right account.',
      command(
        `If so, an owner of the project can run this, with its id for PROJECT${principal === null ? ' and the caller for MEMBER' : ''}:`,
        `gcloud projects add-iam-policy-binding PROJECT --member=${principal ?? 'MEMBER'} --role=${role} --condition=None`,
      ),
    ],
    next: [
      GRANTS_SPREAD,
      permission === 'serviceusage.services.use'
        ? 'The project meant is the one billed for the request: the requester-pays or quota project.'
        : 'A job that only uses an existing bucket needs no project role: open the bucket by name.',
    ],
  };
}

function adminPermission(subject: Subject): Advice {
  return {
    summary: `${refusal(subject)}, which neither readers nor writers have.`,
    steps: [
      'Run this as an admin of the bucket. A training job should not need this permission.',
      message(
        "Or send the bucket's owner this:",
        `${refusal(subject)}. Could you make the change yourself or, if this account should manage the bucket, grant it roles/storage.admin there?`,
      ),
    ],
    next: [
      "A project's Owner role does not itself hold this permission, but an Owner can grant roles/storage.admin on the project.",
    ],
  };
}
