import type { Advice } from '../types.js';
import { certificates, noStorageControl, stateBucket, unsignedClient } from './clients.js';
import { compileCache, folderMount, mountDied, noCsiDriver, noSidecar } from './jobs.js';
import {
  courseFolder,
  missingPermission,
  privateFolder,
  projectPermission,
  sharedColabAccount,
} from './permission.js';
import { impersonation, kaggleNotLinked, noWorkloadIdentity } from './sign-in.js';
import { adoptBucket, cell, command, literal, localCopy, type Subject } from './steps.js';

const H5PY_IS_LOCAL = "h5py can't open gs:// paths, so no grant will help.";
const TPU_NODES_RETIRED =
  "This is a TPU Node's account, and TPU Nodes were retired in April 2025. A TPU VM acts as its own service account, so after moving to one, grant that instead: `tpu: [tpu-vm]`.";

/** The cases within a cause that have advice of their own. What one leaves out is its cause's. */
export const SITUATIONS = {
  'shared-colab-account': sharedColabAccount,
  'tpu-node-account': (subject) => missingPermission(subject, TPU_NODES_RETIRED),
  'course-folder': courseFolder,
  'project-permission': projectPermission,
  'private-folder': privateFolder,
  'folder-mount': folderMount,
  'unsigned-client': unsignedClient,
  'state-bucket': stateBucket,
  'no-storage-control': noStorageControl,
  'no-workload-identity': noWorkloadIdentity,
  impersonation,
  'kaggle-not-linked': kaggleNotLinked,
  'no-sidecar': noSidecar,
  'no-csi-driver': noCsiDriver,
  'mount-died': mountDied,
  'compile-cache': compileCache,
  'bare-denial': () => ({
    summary:
      'A bare "Access denied" names no permission. It usually comes from a VM\'s access scopes, which no grant overrides.',
  }),
  'fuse-bucket-url': ({ bucket }) => ({
    summary: "gcsfuse takes a bucket's bare name, and was given one with gs://.",
    steps: [command('Leave that out:', `gcsfuse --implicit-dirs ${bucket ?? 'BUCKET'} FOLDER`)],
    next: ['To mount one folder of the bucket, add --only-dir=PATH.'],
  }),
  'no-gcsfs': () => ({
    summary: 'The package that opens gs:// paths is not installed, so no grant will help.',
    steps: [
      command(
        'Install it wherever the job runs, then restart the job or the runtime:',
        'pip install etils[epath-gcs]',
      ),
    ],
  }),
  'array-record': ({ bucket }) => ({
    summary: 'This build of ArrayRecord opens only local files, so no grant will help.',
    steps: [
      command(
        'Mount the bucket, and give Grain or TFDS the path under FOLDER in place of the gs:// one:',
        `gcsfuse --implicit-dirs ${bucket ?? 'BUCKET'} FOLDER`,
      ),
      'Or copy the files to the local disk.',
    ],
  }),
  pathlib: ({ objectUrl }) => ({
    summary: 'The gs:// path lost a slash in pathlib or os.path, and was taken for a local one.',
    steps: [
      cell(
        'Pass it as a string, without abspath() or resolve(), or use epath:',
        'from etils import epath',
        `path = epath.Path(${literal(objectUrl)})`,
      ),
    ],
  }),
  certificates,
  'closed-location': () => ({
    summary: 'That location is closed to this project, so no grant will help.',
    steps: [
      'Choose another `location`, near your TPU. Some, such as us-central2, are open only to projects that Google has given TPUs there: check the project, or ask whoever gave you the quota.',
    ],
  }),
  'unknown-location': () => ({
    summary: "Cloud Storage doesn't take that location for this bucket.",
    steps: [
      'Give a region, such as us-east5, and not a zone, such as us-east5-b. Check its spelling, and that the storage class is offered there.',
    ],
    next: [],
  }),
  'blocked-country': () => ({
    summary: "Google doesn't serve the place that this request came from, so no grant will help.",
    steps: [
      "It goes by the machine's IP address. If Google has misplaced that, report it to your host or to Google, or run the job on another machine.",
    ],
    next: [],
  }),
  hdf5: ({ objectUrl }) => ({
    summary: H5PY_IS_LOCAL,
    steps: [
      cell(
        'Save to a local file and copy it:',
        'import tensorflow as tf',
        'model.save_weights("/tmp/model.weights.h5")',
        `tf.io.gfile.copy("/tmp/model.weights.h5", ${literal(objectUrl)}, overwrite=True)`,
      ),
      'With keras-tuner, give a local `directory` and copy it afterwards. Or use a checkpoint format that speaks gs://, such as tf.train.Checkpoint or Orbax.',
    ],
  }),
  // The cell for saving would overwrite the file that the user was trying to load.
  'hdf5-read': ({ object, objectUrl }) => ({
    summary: H5PY_IS_LOCAL,
    steps: [
      cell(
        'Copy the file to the local disk, and load `path` instead:',
        'import tensorflow as tf',
        `path = ${literal(`/tmp/${object?.split('/').at(-1) || 'model.h5'}`)}`,
        `tf.io.gfile.copy(${literal(objectUrl)}, path, overwrite=True)`,
      ),
    ],
  }),
  'local-file-call': (subject) => ({
    steps: [
      cell(
        'open(), os.path and pathlib see only local files. Use a library that speaks gs:// (pip install gcsfs):',
        'import fsspec',
        `with fsspec.open(${literal(subject.objectUrl)}, "rb") as file:  # "wb" to write`,
        '    data = file.read()',
      ),
      localCopy(subject),
    ],
  }),
  'own-bucket': (subject) => ({
    summary: 'You already own a bucket of that name.',
    steps: [adoptBucket(subject)],
    next: [
      'If an earlier deploy made it, its Terraform state is missing here; look for that first.',
    ],
  }),
  'domain-restriction': () => ({
    summary: 'The organisation allows grants only to accounts from its own domains.',
    steps: [
      "Use the person's address in the organisation, or grant to one of its groups and add them to that. Then run `tpu-bucket deploy`.",
    ],
  }),
  'public-access-prevention': () => ({
    summary: 'Public access prevention refused a grant to everyone.',
    steps: [
      'Leave it on. Name the people or a group under `readers` in tpu-bucket.yaml, then run `tpu-bucket deploy`.',
    ],
  }),
  'location-restriction': () => ({
    summary: "The organisation doesn't allow buckets in that location.",
    steps: [
      'Choose an allowed `location` in tpu-bucket.yaml, in the region of your TPU if you can.',
    ],
  }),
  'uniform-access-required': () => ({
    summary: 'The organisation requires uniform bucket-level access.',
    steps: [
      'Turn it on: uniform_bucket_level_access = true in Terraform, --uniform-bucket-level-access in gcloud. Buckets that tpu-bucket creates have it.',
    ],
  }),
  'wrong-principal-type': ({ address = 'an account in the grant' }) => ({
    summary: `The grant gives the wrong type of account for ${address}, or none.`,
    steps: ['Write it with the right prefix (user:, group: or serviceAccount:) and deploy again.'],
    next: ['A bare address counts as a user unless it ends in gserviceaccount.com.'],
  }),
} satisfies Record<string, (subject: Subject) => Partial<Advice>>;

export type Situation = keyof typeof SITUATIONS;
