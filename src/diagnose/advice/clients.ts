// Advice that depends on which client failed.
import { INSTALL_ORBAX } from '../../model/clients.js';
import type { Client } from '../context/client.js';
import type { Advice, Step } from '../types.js';
import { command, note, script, type Subject } from './steps.js';

const verbose = (variable: string): Step =>
  script(
    'Set this, and run the job again to see each request and its answer:',
    `export ${variable}`,
  );
const TERRAFORM_LOG = verbose('TF_LOG=DEBUG');

/** How to make each client show what Cloud Storage answered. */
const DETAILS: Partial<Record<Client, (subject: Subject) => Step>> = {
  gcsfuse: ({ bucket }) =>
    command(
      "A mount hides Cloud Storage's answer. Mount the bucket in the foreground, and repeat the step from another terminal. In GKE, read the log of the pod's gke-gcsfuse-sidecar container instead:",
      `gcsfuse --foreground --implicit-dirs ${bucket ?? 'BUCKET'} FOLDER`,
    ),
  gcsfs: () => verbose('GCSFS_DEBUG=DEBUG'),
  tensorstore: () => verbose('TENSORSTORE_VERBOSE_LOGGING=gcs_http'),
  terraform: () => TERRAFORM_LOG,
  'terraform-backend': () => TERRAFORM_LOG,
  gcloud: () => note('Run the command again with --log-http to see the full answer.'),
  gsutil: () => note('Run the command again as `gsutil -D` to see the full answer.'),
  python: () => note("Catch the exception, and print its `response.text` to see Google's answer."),
};

export function storageUnknown(subject: Subject): Advice {
  const details = subject.client && DETAILS[subject.client];
  return {
    summary: "A Cloud Storage client failed, and tpu-bucket doesn't know why.",
    steps: [
      ...(details ? [details(subject)] : []),
      command(
        'Try the same path with gcloud, on the same machine. Its errors often say more:',
        `gcloud storage ls ${subject.object === null ? subject.bucketUrl : subject.objectUrl}`,
      ),
    ],
    next: ['If that shows another error, diagnose it. Remove any token before you share a log.'],
  };
}

export function unsignedClient({ client, bucketName, objectUrl }: Subject): Advice {
  const name = client === 'duckdb' ? 'DuckDB' : client === 'wget' ? 'wget' : 'curl';
  return {
    summary: `${name} sends no Google sign-in, and ${bucketName} is not open to everyone, so a grant alone won't help.`,
    steps: [
      ...(client === 'duckdb'
        ? [
            script(
              'Give DuckDB an HMAC key of an account that has access, and read the gs:// path. You can create a key in the console, under Cloud Storage > Settings > Interoperability:',
              "CREATE SECRET (TYPE gcs, KEY_ID 'ACCESS_ID', SECRET 'SECRET');",
            ),
          ]
        : []),
      command(
        'If your account has access, download the file with gcloud, which signs in:',
        'gcloud auth login',
        `gcloud storage cp ${objectUrl} .`,
      ),
    ],
    next: [
      'If a paper or a tutorial gave you the link, its publisher may have closed the bucket. Only they can open it again.',
    ],
  };
}

const CERTIFICATE_VARIABLES: Partial<Record<Client, string>> = {
  tensorflow: 'CURL_CA_BUNDLE',
  tensorstore: 'TENSORSTORE_CA_BUNDLE',
  gcloud: 'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE',
  gsutil: 'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE',
};

export function certificates({ client }: Subject): Partial<Advice> {
  const own = client && CERTIFICATE_VARIABLES[client];
  const variables = own ? [own] : ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];
  return {
    summary: "The client couldn't verify Google's certificate, so no grant will help.",
    steps: [
      script(
        'Tell it where the certificates are, then start the job again:',
        ...variables.map((variable) => `export ${variable}="$(python -m certifi)"`),
      ),
      "In a slim container, install ca-certificates. Behind a proxy that inspects TLS, add the proxy's own certificate to that file.",
    ],
  };
}

export function stateBucket(): Partial<Advice> {
  return {
    summary: "The bucket for Terraform's state doesn't exist, and Terraform can't create it.",
    steps: [
      command(
        "Check the backend's `bucket` for a typing mistake. If the name is right, create the bucket, then run Terraform again:",
        'gcloud storage buckets create gs://BUCKET --project=PROJECT --location=REGION --uniform-bucket-level-access',
        'gcloud storage buckets update gs://BUCKET --versioning',
      ),
    ],
    next: ['If it held a state before, Terraform will plan to create everything again.'],
  };
}

export function noProject(): Advice {
  return {
    summary: 'The client was given no project, and its credentials name none.',
    steps: [
      script(
        'Name your project before the program starts. In Python, `storage.Client(project="PROJECT")` does the same:',
        'export GOOGLE_CLOUD_PROJECT=PROJECT',
      ),
      command('For gcloud and gsutil:', 'gcloud config set project PROJECT'),
    ],
    next: ['`gcloud projects list` shows the ID of each project that you can use.'],
  };
}

export function badCredentialsFile(): Advice {
  return {
    summary: "The credentials file is missing, or this client can't read it.",
    steps: [
      'Check the path in GOOGLE_APPLICATION_CREDENTIALS, or in your code. The file must exist where the job runs, and be the whole JSON file that Google gave you.',
      'Some clients, such as Polars, read only the types `service_account` and `authorized_user`. Give such a client one of those, or an access token.',
      script(
        'Or do without the file. A VM or a pod then uses its own account. On your own computer, sign in:',
        'unset GOOGLE_APPLICATION_CREDENTIALS',
        'gcloud auth application-default login',
      ),
    ],
    next: ['The file is a secret, so never paste it into a report.'],
  };
}

export function missingPackage(): Advice {
  return {
    summary: 'A package that the client needs is not installed, so no grant will help.',
    steps: [
      command(
        'Install it wherever the job runs, then restart the job or the runtime. In Node, the package is @google-cloud/storage:',
        'pip install google-cloud-storage',
      ),
    ],
    next: [],
  };
}

export function noStorageControl(): Partial<Advice> {
  return {
    steps: [
      script(
        'Orbax needs google-cloud-storage-control for a hierarchical bucket. Install it on every host, then restart the job:',
        INSTALL_ORBAX,
      ),
    ],
  };
}

export function zonalBucket(): Advice {
  return {
    summary: "This client can't write to a zonal bucket, so no grant will help.",
    steps: [
      'Use a client that can: gcsfuse 3.7.2, gcsfs 2026.3.0 or gcloud 553, or a later release of one. To save with TensorFlow or Orbax, write through a gcsfuse mount.',
      'Or write to a regional bucket. In tpu-bucket.yaml, that is a bucket without `zonal`.',
    ],
    next: ['A zonal bucket also refuses a copy inside Cloud Storage. Download and upload instead.'],
  };
}
