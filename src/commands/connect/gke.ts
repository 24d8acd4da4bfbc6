import { stringify } from 'yaml';
import type { UsablePlace } from '../../model/access/places.js';
import { asGkeAccount, type GkeAccount, WHOLE_NAMESPACE } from '../../model/access/principal.js';
import { digest } from '../../model/address.js';
import { RENAME_DIR_LIMIT } from '../../model/clients.js';
import { unique } from '../../model/collections.js';
import { shellWord } from '../../model/escapes.js';
import { badInput, quote } from '../../model/problem.js';
import { linesOf } from '../command.js';
import { chooseAmong, type Connection, type Job } from './choice.js';
import {
  isMountable,
  labelOf,
  mountNotes,
  mountPathOf,
  needsRenameLimit,
  type Profile,
  profileOf,
} from './mounts.js';

const METADATA_CACHE = ['negative-ttl-secs:0', 'ttl-secs:-1', 'stat-cache-max-size-mb:-1'].map(
  (option) => `metadata-cache:${option}`,
);

/** What Google's TPU samples set on a cluster that has no profiles. */
const TUNING: Readonly<Record<Profile, readonly string[]>> = {
  training: METADATA_CACHE,
  checkpointing: [
    ...METADATA_CACHE,
    'read_ahead_kb=1024',
    'file-cache:max-size-mb:-1',
    'file-cache:cache-file-for-range-read:true',
    'file-cache:enable-parallel-downloads:true',
    'write:enable-streaming-writes:true',
  ],
};

/** Kubernetes wants a size, which the driver ignores. */
const SIZE = { storage: '5Gi' };

/** Service accounts, volumes and claims, and in comments what to add to each job's pod. */
export function toGke(jobs: readonly Job[], project: string): Connection {
  const accounts = jobs.map(({ who, places }) => ({
    ...(asGkeAccount(who.member) as GkeAccount),
    places: places.filter(isMountable),
  }));
  if (unique(accounts.map(({ id }) => id)).length > 1) {
    throw badInput(
      'The gke: identities are of clusters in several projects.',
      chooseAmong(jobs, project),
    );
  }
  const all = accounts.flatMap(({ namespace, account, places }) => [
    ...(hasOwnManifest(account)
      ? [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace } }]
      : []),
    ...places.flatMap((place) => volumeAndClaim(place, namespace)),
  ]);
  // Accounts of one namespace share a claim where their access is the same.
  const manifests = [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
  const pods = accounts.map(({ namespace, account, places }) => ({
    namespace,
    template: podTemplate(account, places),
  }));

  const places = jobs.flatMap((job) => job.places);
  const namespaces = unique(accounts.map(({ namespace }) => namespace)).filter(
    (one) => one !== 'default',
  );
  const text = linesOf(
    `# The cluster needs Workload Identity, the Cloud Storage FUSE CSI driver, and GKE ${versionFor(places)} or later.`,
    namespaces.map(
      (name) => `# If the namespace is new, first run: kubectl create namespace ${shellWord(name)}`,
    ),
    manifests.map((manifest) => `---\n${yamlOf(manifest)}`),
    pods.flatMap(({ namespace, template }) => [
      '',
      `# Add to the template of a pod in the namespace ${namespace}:`,
      yamlOf(template).replace(/^/gm, '#   '),
    ]),
  ).join('\n');
  return {
    text,
    json: { manifests, pods },
    places,
    notes: mountNotes(places),
  };
}

/** Every namespace has its `default` already. */
function hasOwnManifest(account: string): boolean {
  return account !== WHOLE_NAMESPACE && account !== 'default';
}

/** kubectl reads YAML 1.1, in which a name such as `no` is not text. */
function yamlOf(value: object): string {
  return stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
}

function versionFor(places: readonly UsablePlace[]): string {
  if (places.some(({ bucket }) => bucket.gkeProfiles)) return '1.35.1-gke.1616000';
  // Older drivers take no suffix on a volume's handle.
  return places.some(({ bucket }) => bucket.zonal) ? '1.35.0-gke.3047001' : '1.33.0-gke.1932000';
}

/** A volume can't be changed once made, so all that tells two apart is in the name. */
function claimOf({ bucket, folder, canWrite }: UsablePlace): string {
  return labelOf(bucket.name, folder, canWrite ? '' : 'ro');
}

function volumeAndClaim(place: UsablePlace, namespace: string): object[] {
  const { bucket, folder, canWrite, isConfined } = place;
  // The driver splits options at commas, and takes one with a colon for a setting of gcsfuse's file.
  if (/[,:]|\s\/$|^\s/.test(folder)) {
    throw badInput(
      `GKE can't be told to mount the folder ${quote(folder)} of gs://${bucket.name}.`,
      'Use a path with no comma or colon, and no space at either end.',
    );
  }
  const name = claimOf(place);
  // No label has a dot, so no other claim and namespace give this.
  const volumeName = `${name}.${namespace}`;
  const profile = profileOf(place);
  const hasClass = profile !== undefined && bucket.gkeProfiles;
  // An empty class keeps the cluster's default one from making a disk for the claim.
  const common = {
    accessModes: [canWrite ? 'ReadWriteMany' : 'ReadOnlyMany'],
    storageClassName: hasClass ? `gcsfusecsi-${profile}` : '',
  };
  const mountOptions = linesOf(
    !canWrite && 'ro',
    folder !== '' && `only-dir=${folder.slice(0, -1)}`,
    !hasClass && ['implicit-dirs', ...(profile ? TUNING[profile] : [])],
    needsRenameLimit(place) && `file-system:rename-dir-limit:${RENAME_DIR_LIMIT}`,
    // Both gcsfuse and its sidecar would ask about the whole bucket.
    isConfined && ['enable-hns=false', 'enable-sidecar-bucket-access-check=false'],
  );
  const csi = {
    driver: 'gcsfuse.csi.storage.gke.io',
    volumeHandle: `${bucket.name}:${digest(volumeName)}`,
    ...(!canWrite && { readOnly: true }),
    volumeAttributes: {
      // That check lists the whole bucket, which a folder's members may not.
      skipCSIBucketAccessCheck: 'true',
      ...(profile && !hasClass && { gcsfuseMetadataPrefetchOnMount: 'true' }),
    },
  };
  return [
    {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: volumeName },
      spec: {
        ...common,
        capacity: SIZE,
        persistentVolumeReclaimPolicy: 'Retain',
        claimRef: { namespace, name },
        ...(mountOptions.length > 0 && { mountOptions }),
        csi,
      },
    },
    {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name, namespace },
      spec: { ...common, resources: { requests: SIZE }, volumeName },
    },
  ];
}

function podTemplate(account: string, places: readonly UsablePlace[]): object {
  const readOnly = ({ canWrite }: UsablePlace): object => (canWrite ? {} : { readOnly: true });
  const volumeMounts = places.map((place) => ({
    name: claimOf(place),
    mountPath: mountPathOf(place),
    ...readOnly(place),
  }));
  const volumes = places.map((place) => ({
    name: claimOf(place),
    persistentVolumeClaim: { claimName: claimOf(place), ...readOnly(place) },
  }));
  return {
    metadata: { annotations: { 'gke-gcsfuse/volumes': 'true' } },
    spec: {
      ...(account !== WHOLE_NAMESPACE && { serviceAccountName: account }),
      containers: [{ volumeMounts }],
      volumes,
    },
  };
}
