// Mounts and checkpoints.
import { RENAME_DIR_LIMIT } from '../../model/clients.js';
import type { Advice } from '../types.js';
import { cell, command, config, type Subject } from './steps.js';

const MOUNT_AGAIN = 'Then delete the pod, so that it is made again.';

export function fuseMount({ bucket }: Subject): Advice {
  return {
    summary: "The bucket's gcsfuse mount didn't start.",
    steps: [
      command(
        'On a VM, install gcsfuse and fuse3, and mount on an empty folder that you own, where nothing is mounted yet. This shows the reason:',
        `gcsfuse --foreground --implicit-dirs ${bucket ?? 'BUCKET'} FOLDER`,
      ),
      'In Docker, run the container with --privileged, or with --device=/dev/fuse --cap-add=SYS_ADMIN.',
      command(
        "In GKE, check the volume's mount options, and read the reason in the sidecar's log:",
        'kubectl logs POD --container=gke-gcsfuse-sidecar',
      ),
    ],
    next: ['If that shows a Cloud Storage error, diagnose it in turn.'],
  };
}

export function folderMount({ bucket }: Subject): Advice {
  return {
    summary:
      "gcsfuse asked about the whole bucket, but this account is meant to use one folder. Don't grant it the bucket, which would open every folder.",
    steps: [
      command(
        'Mount only that folder, with its path for PATH. In GKE, add only-dir=PATH, enable-hns=false and enable-sidecar-bucket-access-check=false to the mount options, and set the volume\'s skipCSIBucketAccessCheck to "true":',
        `gcsfuse --implicit-dirs --only-dir=PATH --enable-hns=false ${bucket ?? 'BUCKET'} FOLDER`,
      ),
      "Or give the program the folder's gs:// path, with no mount. On a hierarchical bucket, that is the only way. `tpu-bucket connect` prints what suits the account.",
    ],
    next: ['If it still fails, check that the account is listed under that entry of `folders`.'],
  };
}

export function noSidecar(): Partial<Advice> {
  return {
    summary: "The pod has no gcsfuse sidecar, so the bucket can't be mounted.",
    steps: [
      config(
        `Add this to the pod's own metadata, which in a Job or JobSet is the pod template's. ${MOUNT_AGAIN}`,
        'annotations:\n  gke-gcsfuse/volumes: "true"',
      ),
    ],
    next: ["If it is there already, GKE's webhook missed this pod, and a new one should start."],
  };
}

export function noCsiDriver(): Partial<Advice> {
  return {
    summary: "The node doesn't have the driver that mounts buckets.",
    steps: [
      command(
        'Turn it on for the cluster:',
        'gcloud container clusters update CLUSTER --location=LOCATION --update-addons=GcsFuseCsiDriver=ENABLED',
      ),
    ],
    next: ['On a node that has just started, this passes by itself in a few minutes.'],
  };
}

export function mountDied(): Partial<Advice> {
  return {
    summary: 'The FUSE mount has died. With gcsfuse, it has usually run out of memory.',
    steps: [
      config(
        `In GKE, lift the sidecar's limits in the pod's metadata. ${MOUNT_AGAIN}`,
        'annotations:\n  gke-gcsfuse/memory-limit: "0"\n  gke-gcsfuse/ephemeral-storage-limit: "0"',
      ),
      command('On a VM, unmount it, then mount it again:', 'fusermount -u FOLDER'),
    ],
    next: ['Files that were still open for writing may not have reached the bucket.'],
  };
}

export function fuseRename({ bucket }: Subject): Advice {
  return {
    summary:
      'gcsfuse refused to rename a folder. It calls that "Too many open files", but ulimit won\'t help.',
    steps: [
      command(
        `Mount with a limit above the number of files in the folder. In GKE, add rename-dir-limit=${RENAME_DIR_LIMIT} to the mount options:`,
        `gcsfuse --implicit-dirs --rename-dir-limit=${RENAME_DIR_LIMIT} ${bucket ?? 'BUCKET'} FOLDER`,
      ),
      config(
        'Or use a hierarchical bucket, which needs no limit. Set this on a new bucket in tpu-bucket.yaml:',
        'hierarchical: true',
      ),
      "Or give the program the gs:// path itself, if it takes one, as TensorFlow and Orbax do. Do that on Vertex AI, whose /gcs mount you can't change.",
    ],
    next: ['On a flat bucket such a rename copies each file, so it is slow and not atomic.'],
  };
}

export function incompleteCheckpoint({ bucketUrl, object }: Subject): Advice {
  const [, root = 'FOLDER/', step = 'STEP'] =
    /^(.*\/|)((?:[a-z]+_)?\d+)(?:\/(?:items|default|state|params)?)?$/.exec(object ?? '') ?? [];
  const stepUrl = `${bucketUrl}/${root}${step}`;
  return {
    summary: 'This Orbax step has no commit marker: its save was cut short, or it was copied here.',
    steps: [
      command(
        'If a save was cut short, check that no job is still writing the step. Then move it aside, and the last whole one is restored:',
        `gcloud storage mv ${stepUrl} ${bucketUrl}/${root}incomplete/${step}`,
      ),
      'If it was saved on a local disk and copied whole, it only lacks the marker: put an empty commit_success.txt in the folder that the error names.',
    ],
    next: [
      'Call wait_until_finished() before the program ends, since Orbax saves in the background.',
    ],
  };
}

export function unsharedDirectory(): Advice {
  return {
    summary: "Several hosts are saving one checkpoint to a directory that they don't share.",
    steps: [
      "Give every host the same gs:// path, in a bucket in the TPU's region. In MaxText, that is base_output_directory=gs://BUCKET/FOLDER. In Ray, it is the `storage_path` of RunConfig.",
      'If you have no bucket yet, `tpu-bucket init` writes the config for one.',
    ],
    next: [
      "The TPU's account needs `writers` there.",
      "If the path is a gcsfuse mount, it must be on every host, and a host's cache can hide a new folder. A gs:// path has neither trouble.",
    ],
  };
}

export function compileCache(): Partial<Advice> {
  return {
    summary: 'JAX is writing to its compilation cache faster than Cloud Storage allows.',
    steps: [
      cell(
        'Cache only the programs that are slow to compile, so that fewer entries are written:',
        'import jax',
        'jax.config.update("jax_persistent_cache_min_compile_time_secs", 5)',
      ),
    ],
    next: [
      'One object takes one write a second. Call jax.distributed.initialize(), so that only the first process writes.',
    ],
  };
}
