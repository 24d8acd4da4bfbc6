import { KAGGLE_SIGN_IN } from '../../model/sign-in.js';
import type { Platform } from '../context/platform.js';
import type { Advice, Step } from '../types.js';
import { cell, colabSignIn, command, note, type Subject } from './steps.js';

const RESTART =
  'A running program may keep its old credentials. If the error stays, restart the runtime and sign in before anything touches gs://.';

const kaggleSignIn = (when: string): Step =>
  cell(
    `On Kaggle, turn on Internet and link your Google account under Add-ons > Google Cloud SDK. Then ${when}:`,
    'import os, tempfile',
    KAGGLE_SIGN_IN,
  );

const SIGN_INS: Record<Platform, (when: string) => Step> = {
  colab: (when) => colabSignIn(`In Colab, ${when}:`),
  kaggle: kaggleSignIn,
  computer: () =>
    command(
      'On your own computer, for gcloud, client libraries and `tpu-bucket deploy`:',
      'gcloud auth login --update-adc',
    ),
  pod: () =>
    note(
      'On a VM, attach a service account. In GKE, turn on Workload Identity for the cluster and its node pool, and give the pod a `serviceAccountName`.',
    ),
};

/** Returns the sign-in for each platform that the user may be on. */
export function signIn({ platforms }: Pick<Subject, 'platforms'>, when: string): Step[] {
  return platforms.map((platform) => SIGN_INS[platform](when));
}

export function anonymousCaller(subject: Subject): Advice {
  return {
    summary: 'No Google credentials were found, so the request was not signed in.',
    steps: signIn(subject, 'run this before anything touches gs://'),
    next: [
      RESTART,
      'If the next error names your address, that account needs a grant.',
      "If a paper or a tutorial gave you the path, its bucket may be private. Signing in won't help then; only its publisher can open it.",
      'A public bucket needs no sign-in: gcsfs reads one with token="anon".',
    ],
  };
}

export function expiredCredentials(subject: Subject): Advice {
  return {
    summary: 'Google rejected the credentials: they have expired, been revoked or are not valid.',
    steps: [
      ...signIn(subject, 'restart the runtime and sign in again'),
      'If GOOGLE_OAUTH_ACCESS_TOKEN or GOOGLE_APPLICATION_CREDENTIALS is set, it wins over a sign-in: renew the token or key, or unset it.',
    ],
    next: [RESTART, "A service account's key is also rejected when the machine's clock is wrong."],
  };
}

export function signInFailed(subject: Subject): Advice {
  const [likeliest] = subject.platforms;
  return {
    summary: 'The sign-in itself failed, so no grant will help.',
    steps: [
      likeliest === 'kaggle'
        ? "Colab's sign-in works only in Colab."
        : "In Google's consent window, tick every box, and allow pop-ups and third-party cookies.",
      ...signIn(subject, 'start a fresh runtime and run this first'),
    ],
    next: ['A school or work account may be barred from the app by its admin; ask them.'],
  };
}

export function kaggleNotLinked(): Partial<Advice> {
  return {
    summary: 'This Kaggle notebook has no Google account linked, or has Internet turned off.',
    steps: [kaggleSignIn('run this first')],
  };
}

/** The fixes come in order of harm. The last one loses the TPU VM's disk. */
export function insufficientScopes({ platforms }: Subject): Advice {
  const forPod = note(
    'In GKE, use Workload Identity. A pod then acts as its own account, and the scopes of its node no longer apply. Give the pod a `serviceAccountName`, list `gke:NAMESPACE/ACCOUNT` under `writers`, and run `tpu-bucket connect` to see the rest.',
  );
  const forMachine = [
    command(
      "Sign in as yourself on that machine. Scopes don't limit your own account, and `gcloud auth revoke` and `gcloud auth application-default revoke` undo this. Until then, anyone who can log in there as you or as root can use your account:",
      'gcloud auth login --update-adc',
    ),
    'If your code asks for scopes itself, ask for https://www.googleapis.com/auth/cloud-platform.',
    command(
      'To fix a Compute Engine VM for good, run this from another machine. It stops the VM and keeps its persistent disks, but not a local SSD:',
      'gcloud compute instances stop VM --zone=ZONE',
      'gcloud compute instances set-service-account VM --zone=ZONE --service-account=ACCOUNT --scopes=cloud-platform',
      'gcloud compute instances start VM --zone=ZONE',
    ),
    "A TPU VM's scopes can't be changed. As a last resort, create a new one with --scopes=https://www.googleapis.com/auth/cloud-platform. Deleting the old one erases its disk, and the zone may have no capacity for another, so copy your files and create the new one first.",
  ];
  const isPod = platforms.length === 1 && platforms[0] === 'pod';
  return {
    summary: "The VM's access scopes forbid this request, so no grant will help.",
    steps: isPod ? [forPod] : [...forMachine.slice(0, 2), forPod, ...forMachine.slice(2)],
    next: [
      'gsutil keeps its old token in ~/.gsutil. Remove that folder if the error stays.',
      'Scopes only set a limit. The account still needs a grant on the bucket.',
    ],
  };
}

export function noWorkloadIdentity(): Partial<Advice> {
  return {
    summary: "Workload Identity is off on the pod's node, so the pod can't get a Google token.",
    steps: [
      command(
        'Turn it on for the cluster. This does not change the nodes that it already has:',
        'gcloud container clusters update CLUSTER --location=LOCATION --workload-pool=PROJECT.svc.id.goog',
      ),
      command(
        "Then run the pod on a new node pool, which has it on, or update the old pool. An update restarts the pool's nodes, and their pods stop acting as the node's service account:",
        'gcloud container node-pools update POOL --cluster=CLUSTER --location=LOCATION --workload-metadata=GKE_METADATA',
      ),
    ],
    next: ['The pod then needs a grant on the bucket, as `gke:NAMESPACE/ACCOUNT` in a config.'],
  };
}

export function workloadIdentity(): Advice {
  return {
    summary: "The workload couldn't get a Google token, so no grant on the bucket will help.",
    steps: [
      command(
        "If the pod's Kubernetes service account names a Google one in its iam.gke.io/gcp-service-account annotation, check that address, and let the pod act as it. PROJECT is the cluster's:",
        'gcloud iam service-accounts add-iam-policy-binding GOOGLE_ACCOUNT --role=roles/iam.workloadIdentityUser --member=serviceAccount:PROJECT.svc.id.goog[NAMESPACE/ACCOUNT]',
      ),
      "Check that the pod's `serviceAccountName` and namespace are those, and that Workload Identity is on for the cluster and the node pool (--workload-metadata=GKE_METADATA).",
      'Outside GKE, as in a CI job, give the same role to the principal of your identity pool, and check its attribute condition.',
    ],
    next: [
      'A new binding can take a few minutes to work, and needs the API iamcredentials.googleapis.com.',
      'With no annotation the pod needs no binding: it acts as itself, which a config writes as `gke:NAMESPACE/ACCOUNT`.',
    ],
  };
}

export function impersonation({ principal }: Subject): Advice {
  return {
    summary:
      'The caller may not act as the service account that it asked for, so no grant on the bucket will help.',
    steps: [
      command(
        "Check that account's address. If it is right, an admin of it can run this, with the address for ACCOUNT:",
        `gcloud iam service-accounts add-iam-policy-binding ACCOUNT --member=${principal ?? 'MEMBER'} --role=roles/iam.serviceAccountTokenCreator`,
      ),
    ],
    next: ['That lets the caller do all that the account can, and takes a few minutes to work.'],
  };
}
