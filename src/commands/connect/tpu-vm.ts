import type { UsablePlace } from '../../model/access/places.js';
import { projectOfAccount, UNKNOWN_NUMBER } from '../../model/access/principal.js';
import { INSTALL_ORBAX, RENAME_DIR_LIMIT } from '../../model/clients.js';
import { shellCommand, shellWord } from '../../model/escapes.js';
import { badInput } from '../../model/problem.js';
import { linesOf } from '../command.js';
import { type Choice, chooseAmong, type Connection, type Job, zoneOf } from './choice.js';
import { isMountable, mountNotes, mountPathOf, needsRenameLimit, profileOf } from './mounts.js';

/** The default scope only reads. The TPU API doesn't promise to take the short alias. */
const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

const SPOT_FLAGS = {
  tpuApi: '--spot',
  queuedResource: '--spot',
  computeEngine: '--provisioning-model=SPOT --instance-termination-action=DELETE',
};

const GET_GCSFUSE = 'https://cloud.google.com/storage/docs/cloud-storage-fuse/install';

/** Each way to create the VM, and how to mount its buckets there. */
export function toTpuVm(jobs: readonly Job[], project: string, choice: Choice): Connection {
  const [job, ...others] = jobs;
  if (job === undefined || others.length > 0) {
    throw badInput(
      'Several service accounts have access, but a VM runs as only one.',
      chooseAmong(jobs, project),
    );
  }
  const { who, places } = job;
  const zone = zoneOf(places, choice);
  const email = who.member.slice('serviceAccount:'.length);
  // The VM goes in its account's project, which a default account names only by number.
  const home =
    who.key === 'tpu-vm' ? (places[0]?.bucket.project.id ?? project) : projectOfAccount(email);
  const lookUp = shellCommand(
    'gcloud',
    'projects',
    'describe',
    home ?? project,
    '--format=value(projectNumber)',
  );
  const account = who.lookedUp
    ? `"${email.replace(UNKNOWN_NUMBER, () => `$(${lookUp})`)}"`
    : shellWord(email);
  const common = [
    `--project=${home === undefined ? required('PROJECT') : shellWord(home)} --zone=${zone ?? required('ZONE')}`,
    `--service-account=${account}`,
    `--scopes=${SCOPE}`,
  ];
  const create = (start: string, ...own: string[]): string =>
    [`gcloud compute ${start} create ${required('TPU_NAME')}`, ...common, ...own].join(' \\\n  ');
  const tpuApi = create(
    'tpus tpu-vm',
    `--accelerator-type=${required('ACCELERATOR_TYPE')} --version=${required('RUNTIME_VERSION')}`,
  );
  const queuedResource = create(
    'tpus queued-resources',
    `--node-id=${required('TPU_NAME')}`,
    `--accelerator-type=${required('ACCELERATOR_TYPE')} --runtime-version=${required('RUNTIME_VERSION')}`,
  );
  const computeEngine = create(
    'instances',
    `--machine-type=${required('MACHINE_TYPE')} --image-family=${required('IMAGE_FAMILY')}`,
    '--image-project=ubuntu-os-accelerator-images --maintenance-policy=TERMINATE',
  );
  const mounts = places.filter(isMountable).flatMap(mountCommands);
  const version = places.some(({ bucket }) => bucket.zonal) ? '3.7.2' : '3.4.0';
  const text = linesOf(
    '# Set the variables, and create the VM in one of these three ways.',
    `# You need roles/iam.serviceAccountUser on the VM's service account. An Owner or Editor has that.`,
    '# A Spot VM costs less, but Google can take it back at any time, so save checkpoints often.',
    '',
    `# With the Cloud TPU API. For a Spot VM, add ${SPOT_FLAGS.tpuApi}`,
    tpuApi,
    '',
    `# As a queued resource, which waits until a TPU is free. For a Spot VM, add ${SPOT_FLAGS.queuedResource}`,
    queuedResource,
    '',
    `# With Compute Engine. For a Spot VM, add ${SPOT_FLAGS.computeEngine}`,
    computeEngine,
    '',
    '# On every host, install what Orbax needs to save to a gs:// path:',
    INSTALL_ORBAX,
    mounts.length > 0 && [
      '',
      `# To use the buckets as folders, run this on every host. It needs gcsfuse ${version} or later,`,
      `# which you can get from ${GET_GCSFUSE}`,
      ...mounts,
    ],
  ).join('\n');
  const json = {
    serviceAccount: email,
    zone: zone ?? null,
    scope: SCOPE,
    create: { tpuApi, computeEngine, queuedResource },
    spotFlags: SPOT_FLAGS,
    install: INSTALL_ORBAX,
    mounts,
  };
  return { text, json, places, notes: mountNotes(places) };
}

/** The shell stops, and names the variable, unless it is set. */
function required(variable: string): string {
  return `"\${${variable}:?}"`;
}

function mountCommands(place: UsablePlace): string[] {
  const { bucket, folder, canWrite, isConfined } = place;
  const [profile, path] = [profileOf(place), mountPathOf(place)];
  const options = linesOf(
    profile ? `--profile=aiml-${profile}` : '--implicit-dirs',
    needsRenameLimit(place) && `--rename-dir-limit=${RENAME_DIR_LIMIT}`,
    isConfined && '--enable-hns=false',
    !canWrite && ['-o', 'ro'],
    folder !== '' && `--only-dir=${folder.slice(0, -1)}`,
  );
  return [
    `sudo install -d -o "$USER" ${shellWord(path)}`,
    shellCommand('gcsfuse', ...options, bucket.name, path),
  ];
}
