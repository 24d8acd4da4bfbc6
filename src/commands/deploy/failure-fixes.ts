// The fixes for failures that only a deploy meets, which `diagnose` would not know or would misjudge.
import { memberOfAddress } from '../../model/access/email.js';
import type { Policy } from '../../model/access/grants.js';
import { ROLE } from '../../model/access/roles.js';
import type { Backend } from '../../model/backend.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { isHierarchicalByPurpose, KEEP_FLAT } from '../../model/bucket/purpose.js';
import { shellCommand } from '../../model/escapes.js';
import { enableCommand, policyCommand, storageCommand } from '../../model/gcloud.js';
import { linesOf } from '../command.js';

interface Circumstances {
  readonly backend: Backend;
  readonly buckets?: readonly Bucket[];
  readonly publicGrants?: Policy;
  /** How to run Terraform by hand on the same files and state. */
  readonly terraform?: string;
}

type Fix = string | ((groups: readonly string[], circumstances: Circumstances) => string);

/** The sign of a failure in its text, and what to do about it. */
export type FailureFix = readonly [RegExp, Fix];

const FIXES: readonly FailureFix[] = [
  [
    /Error acquiring the state lock.* ID: ([\w-]+)/,
    ([id], { terraform }) =>
      `Wait for the other deploy to end. If none is running: ${terraform} force-unlock ${id}`,
  ],
  [
    // The state was never made, and force-unlock would first try to make it, under that lock.
    /Error loading state: writing "(gs:[^"]+)" failed.* ID: (\d+)/,
    ([url, generation]) =>
      `Wait for the other deploy to end. If none is running: ${storageCommand(['rm', `${url}#${generation}`])}`,
  ],
  [
    /Failed to (save|persist) state/,
    "The pending-changes file lets the next deploy import what this one made, so errored.tfstate isn't needed.",
  ],
  [
    /prevent_destroy/,
    (_, { buckets = [] }) =>
      linesOf(
        'The bucket has "protect: true", and this plan would delete or replace it.',
        'If you changed its location, also give it a new name. "plan" then prints the steps that move its objects.',
        buckets.some((one) => one.protect && isHierarchicalByPurpose(one)) &&
          `If you added "purpose", that would make it hierarchical. ${KEEP_FLAT}`,
        'To delete or replace it after all, first deploy it as it was with "protect: false".',
      ).join('\n  '),
  ],
  [
    /service-(\d+)@container-engine-robot\.iam\.gserviceaccount\.com does not exist/,
    ([project]) =>
      `"gkeProfiles" grants to the GKE agent of the cluster's project, which Google makes when its API is turned on. Run this, wait a minute, and deploy again: ${enableCommand('container', project)}`,
  ],
  [
    /Error 400: .*requester pays/i,
    'Terraform must name a project to bill. Set USER_PROJECT_OVERRIDE=true and GOOGLE_BILLING_PROJECT=YOUR-PROJECT, or deploy as an Owner.',
  ],
  [
    /Saved plan is stale/,
    'Another deploy changed the state after this plan was made. Run the command again.',
  ],
  [
    /Failed to get existing workspaces.*bucket doesn't exist/,
    'The bucket that "state" names must exist, and this config can\'t be the one to make it. Check its name, or create it: gcloud storage buckets create gs://NAME --project=PROJECT --location=REGION --uniform-bucket-level-access --public-access-prevention',
  ],
  [
    /(\d+)-compute@developer\.gserviceaccount\.com does not exist/,
    ([project]) =>
      `Google makes a project's tpu-vm account when its Compute Engine API is turned on. Run this, wait a minute, and deploy again: ${enableCommand('compute', project)}\n  If that API is on, the account was deleted or the project number is wrong: grant to the account that your TPU runs as.`,
  ],
  [
    /service-(\d+)@gcp-sa-aiplatform-cc\.iam\.gserviceaccount\.com does not exist/,
    ([project]) =>
      `Google makes the vertex account when a project first runs a custom training job. Run ${enableCommand('aiplatform', project)}, start any job, and deploy again.`,
  ],
  [
    /service-\d+@cloud-tpu\.iam\.gserviceaccount\.com does not exist/,
    'That is the account of TPU Nodes, which are retired. Grant to tpu-vm, or to the account that your TPU VM runs as.',
  ],
  [
    /Identity Pool does not exist \((\S+?)\.svc\.id\.goog\)/,
    ([project = '']) =>
      `Google makes a project's pool of GKE identities with its first cluster that has Workload Identity. Create an Autopilot cluster, or run this, and deploy again: ${shellCommand('gcloud', 'container', 'clusters', 'update', 'YOUR-CLUSTER', '--location=ITS-LOCATION', `--project=${project}`, `--workload-pool=${project}.svc.id.goog`)}`,
  ],
  [
    /API has not been used in project (\S+) before.*?\/apis\/api\/([\w-]+)\.googleapis\.com/,
    ([project, service = '']) =>
      `${service === 'cloudresourcemanager' ? 'Set "projectNumber", which Terraform then need not look up. Or turn' : 'Turn'} that API on, and wait a minute: ${enableCommand(service, project)}`,
  ],
];

export function fixFor(
  failure: string,
  circumstances: Circumstances,
  ofKinds: readonly FailureFix[],
): string | undefined {
  const text = failure.replace(/\s+/g, ' ');
  const onState = stateAccessFix(text, circumstances.backend);
  if (onState !== undefined) return onState;
  for (const [sign, fix] of [...FIXES, ...ofKinds]) {
    const groups = sign.exec(text)?.slice(1);
    if (groups) return typeof fix === 'string' ? fix : fix(groups, circumstances);
  }
  return undefined;
}

function stateAccessFix(text: string, { type, settings }: Backend): string | undefined {
  const bucket = String(settings.bucket);
  const isOnState =
    /existing workspaces|state lock|\.tf(state|lock)\b/.test(text) ||
    text.includes(`/v1/b/${bucket}/o:`);
  // No role fixes a 403 for a closed billing account or a service perimeter.
  const lacksRole = /\b403\b/.test(text) && !/billing|prohibited by/i.test(text);
  if (type !== 'gcs' || !isOnState || !lacksRole) return undefined;
  const caller = /([\w.'+-]+@[\w.-]+) does not have/.exec(text)?.[1];
  const member = caller === undefined ? 'user:YOUR-ADDRESS' : memberOfAddress(caller);
  const grant = policyCommand('add', { bucket, role: ROLE.objectUser, member });
  return `The state is in gs://${bucket}. To read, lock and save it you need ${ROLE.objectUser} there. Have its admin run: ${grant}`;
}
