import type { Cause } from '../../src/diagnose/advice/causes.js';

export interface Report {
  readonly client: string;
  readonly text: string;
  readonly cause: Cause;
  readonly principal?: string;
  readonly permission?: string;
  readonly bucket?: string;
}

export const TRAINER = 'pod-trainer@demo-project.iam.gserviceaccount.com';

export function refusal(who: string, permission: string, path = 'demo-data/run/1'): string {
  return `Forbidden: 403 ${who} does not have ${permission} access to ${path}.`;
}

export function fieldsOf(report: {
  cause: Cause;
  principal?: string | null;
  permission?: string | null;
  bucket?: string | null;
}) {
  const { cause, principal = null, permission = null, bucket = null } = report;
  return { cause, principal, permission, bucket };
}

const principal = `serviceAccount:${TRAINER}`;
const bucket = 'demo-data';
const api = `https://storage.googleapis.com/storage/v1/b/${bucket}`;
const lacks = (permission: string, thing: string): string =>
  `does not have ${permission} access to the Google Cloud ${thing}. Permission '${permission}' denied on resource (or it may not exist).`;
const refused = (client: string, permission: string, text: string): Report => ({
  client,
  text,
  cause: 'missing-permission',
  principal,
  permission,
  bucket,
});
const inBucket = (client: string, cause: Cause, text: string): Report => ({
  client,
  text,
  cause,
  bucket,
});
const bare = (client: string, cause: Cause, text: string): Report => ({ client, text, cause });

/** Made-up errors in the wording of each client. */
export const REPORTS: readonly Report[] = [
  refused(
    'Orbax',
    'storage.buckets.get',
    `  File "orbax/checkpoint/_src/path/gcs_utils.py", line 40, in get_bucket\ngoogle.api_core.exceptions.Forbidden: 403 GET ${api}?projection=noAcl: ${TRAINER} ${lacks('storage.buckets.get', 'Storage bucket')}`,
  ),
  refused(
    'tensorstore',
    'storage.objects.create',
    `ValueError: PERMISSION_DENIED: Error opening "zarr3" driver: Error writing gs://demo-data/7/zarr.json: HTTP response code: 403 with body: {"error": {"code": 403, "message": "${TRAINER} ${lacks('storage.objects.create', 'Storage object')}"}}`,
  ),
  refused(
    'TensorFlow',
    'storage.objects.delete',
    `PermissionDeniedError: Error executing an HTTP request: HTTP response code 403 with body '{\n  "error": {\n    "message": "${TRAINER} ${lacks('storage.objects.delete', 'Storage object')}"\n  }\n}'\n\t when deleting gs://demo-data/old`,
  ),
  refused(
    'gcloud storage',
    'storage.objects.list',
    `ERROR: (gcloud.storage.ls) [${TRAINER}] does not have permission to access b instance [demo-data] (or it may not exist): Permission 'storage.objects.list' denied on resource (or it may not exist).`,
  ),
  refused(
    'Hadoop',
    'storage.objects.get',
    `GoogleJsonResponseException: 403 Forbidden\nGET ${api}/o/part%2F0\n{\n  "code" : 403,\n  "message" : "${TRAINER} ${lacks('storage.objects.get', 'Storage object')}"\n}`,
  ),
  refused(
    'Terraform, on a policy',
    'storage.buckets.getIamPolicy',
    `Error: Error retrieving IAM policy for storage bucket "b/demo-data": googleapi: Error 403: ${TRAINER} ${lacks('storage.buckets.getIamPolicy', 'Storage bucket')}, forbidden`,
  ),
  {
    client: 'Terraform, on a new bucket',
    cause: 'missing-permission',
    principal: 'user:ada.king@example.com',
    permission: 'storage.buckets.create',
    text: `Error: googleapi: Error 403: Ada.King@example.com ${lacks('storage.buckets.create', 'project')}, forbidden`,
  },
  {
    client: 'gcsfuse on GKE',
    cause: 'missing-permission',
    permission: 'storage.objects.list',
    bucket,
    text: `rpc error: code = PermissionDenied desc = failed to get GCS bucket "demo-data": googleapi: Error 403: Caller ${lacks('storage.objects.list', 'Storage bucket')}`,
  },
  {
    client: 'pyarrow',
    cause: 'anonymous-caller',
    permission: 'storage.objects.get',
    text: `OSError: google::cloud::Status(UNAUTHENTICATED: Permanent error: Anonymous caller ${lacks('storage.objects.get', 'Storage object')})`,
  },
  {
    client: 'Terraform, on a grant',
    cause: 'principal-not-found',
    principal: 'user:nobody@example.edu',
    bucket,
    text: 'Error: Error setting IAM policy for storage bucket "b/demo-data": googleapi: Error 400: User nobody@example.edu does not exist., invalid',
  },
  inBucket(
    'requests',
    'missing-permission',
    'HTTPError: 403 Client Error: Forbidden for url: https://storage.googleapis.com/demo-data/w.npz',
  ),
  bare(
    'Terraform',
    'anonymous-caller',
    'Error: Attempted to load application default credentials since neither `credentials` nor `access_token` was set in the provider block.',
  ),
  refused(
    'gcsfs',
    'storage.buckets.get',
    `OSError: Forbidden: b/demo-data\n${TRAINER} ${lacks('storage.buckets.get', 'Storage bucket')}`,
  ),
  inBucket(
    'Orbax',
    'object-not-found',
    'FileNotFoundError: Checkpoint at gs://demo-data/run/10 not found.',
  ),
  inBucket(
    'Keras',
    'gs-path-unsupported',
    'OSError: No file or directory found at gs://demo-data/m.h5',
  ),
  bare('Node', 'anonymous-caller', 'Error: Could not load the default credentials.'),
  bare(
    'Terraform',
    'expired-credentials',
    'Error: googleapi: Error 401: Invalid Credentials, authError',
  ),
  bare(
    'google-auth',
    'expired-credentials',
    "google.auth.exceptions.RefreshError: ('invalid_grant: Token has been expired or revoked.')",
  ),
  bare(
    'gsutil',
    'insufficient-scopes',
    'ResumableUploadAbortException: 403 Insufficient Permission',
  ),
  bare(
    'TensorFlow',
    'local-filesystem',
    "Reading gs://demo-data/x\nUnimplementedError: File system scheme '[local]' not implemented (file: '/tmp/logs')",
  ),
  inBucket(
    'h5py',
    'gs-path-unsupported',
    "FileNotFoundError: [Errno 2] Unable to synchronously create file (unable to open file: name = 'gs://demo-data/trial_0/checkpoint.weights.h5', errno = 2, error message = 'No such file or directory')",
  ),
  inBucket(
    'pathlib',
    'gs-path-unsupported',
    "FileNotFoundError: [Errno 2] No such file or directory: '/content/gs:/demo-data/a.json'",
  ),
  inBucket(
    'torch.save',
    'gs-path-unsupported',
    'RuntimeError: Parent directory gs://demo-data/run does not exist.',
  ),
  bare(
    'Spark',
    'gs-path-unsupported',
    'UnsupportedFileSystemException: No FileSystem for scheme "gs"',
  ),
  inBucket(
    'gcloud storage',
    'bucket-not-found',
    'ERROR: (gcloud.storage.ls) gs://demo-data not found: 404.',
  ),
  inBucket(
    'Python',
    'bucket-not-found',
    `NotFound: 404 GET ${api}?projection=noAcl: The specified bucket does not exist.`,
  ),
  inBucket(
    'gsutil',
    'object-not-found',
    'CommandException: No URLs matched: gs://demo-data/train/*',
  ),
  inBucket(
    'object_store',
    'object-not-found',
    'Generic GCS error: response error "No such object: demo-data/t/0.parquet"',
  ),
  inBucket(
    'gcsfs',
    'object-not-found',
    '  File "gcsfs/core.py", line 900, in _info\nFileNotFoundError: demo-data/t/0.parquet',
  ),
  inBucket(
    'gsutil',
    'bucket-name-taken',
    "ServiceException: 409 A Cloud Storage bucket named 'demo-data' already exists. Try another name.",
  ),
  bare(
    'Terraform',
    'bucket-name-taken',
    'Error: googleapi: Error 409: Your previous request to create the named bucket succeeded and you already own it., conflict',
  ),
  bare(
    'Ruby',
    'bucket-not-empty',
    'Google::Cloud::AlreadyExistsError: conflict: The bucket you tried to delete is not empty.',
  ),
  bare(
    'rclone',
    'acl-on-uniform-bucket',
    'Failed to copy: googleapi: Error 400: Cannot insert legacy ACL for an object when uniform bucket-level access is enabled.',
  ),
  inBucket(
    'Terraform',
    'org-policy',
    'Error: Error setting IAM policy for storage bucket "b/demo-data": googleapi: Error 412: One or more users named in the policy do not belong to a permitted customer., conditionNotMet',
  ),
  bare(
    'Java',
    'vpc-service-controls',
    "StorageException: Request is prohibited by organization's policy. vpcServiceControlsUniqueIdentifier: abc",
  ),
  bare(
    'gcsfs',
    'requester-pays',
    'ValueError: Bucket is requester pays. Set `requester_pays=True` when creating the GCSFileSystem.',
  ),
  bare(
    'Node',
    'billing-disabled',
    'ApiError: The project to be billed is associated with a closed billing account.',
  ),
  inBucket(
    'Hadoop',
    'rate-limited',
    `Encountered status code 429 when sending DELETE request to URL '${api}/o/tmp%2F1'.`,
  ),
  inBucket(
    'gsutil',
    'retention-hold',
    "AccessDeniedException: 403 Object 'demo-data/a/b' is under active Temporary hold and cannot be deleted.",
  ),
  inBucket(
    'Beam',
    'gs-path-unsupported',
    'ValueError: Unable to get the Filesystem for path gs://demo-data/in.csv',
  ),
  bare('TensorBoard', 'gs-path-unsupported', 'ValueError: No recognized filesystem for prefix gs'),
  inBucket(
    'Beam',
    'object-not-found',
    'OSError: No files found based on the file pattern gs://demo-data/in/*',
  ),
  inBucket(
    'Keras',
    'object-not-found',
    'OSError: SavedModel file does not exist at: gs://demo-data/m/saved_model.pb',
  ),
  inBucket(
    'a Python upload',
    'missing-permission',
    `Upload failed: 403 POST ${api}/o?uploadType=resumable: ()`,
  ),
  bare(
    '.NET',
    'missing-permission',
    'The service storage has thrown an exception. HttpStatusCode is Forbidden.',
  ),
  bare(
    'polars',
    'anonymous-caller',
    'Generic GCS error: error sending request for url (http://metadata.invalid/computeMetadata/v1/instance/service-accounts/default/token)',
  ),
  inBucket(
    'gcsfuse',
    'expired-credentials',
    `ListObjects: Get ${api}/o: oauth2: token expired and refresh token is not set`,
  ),
  inBucket(
    'gcloud storage',
    'bucket-name-taken',
    'Creating gs://demo-data/...\nERROR: HTTPError 409: The requested bucket name is not available.',
  ),
  inBucket(
    'Terraform',
    'acl-on-uniform-bucket',
    'Error updating ACL for bucket demo-data: googleapi: Error 400: Cannot use ACL API to update bucket policy',
  ),
  {
    client: 'gcloud',
    cause: 'principal-not-found',
    principal,
    text: `ERROR: (gcloud.projects.add-iam-policy-binding) Service account ${TRAINER} does not exist.`,
  },
  refused(
    'Vertex AI',
    'storage.objects.create',
    `FailedPrecondition: 400 Service account \`${TRAINER}\` does not have \`[storage.objects.get, storage.objects.create]\` IAM permission(s) to the bucket "demo-data".`,
  ),
  {
    client: 'gcloud, acting as another account',
    cause: 'missing-permission',
    permission: 'iam.serviceAccounts.getAccessToken',
    text: `ERROR: (gcloud.storage.ls) PERMISSION_DENIED: Failed to impersonate [${TRAINER}]. Permission 'iam.serviceAccounts.getAccessToken' denied on resource.`,
  },
  inBucket(
    'Vertex AI',
    'object-not-found',
    'NotFound: 404 There are no files in directory "gs://demo-data/model".',
  ),
  inBucket(
    'Orbax, with no steps',
    'object-not-found',
    'FileNotFoundError: No steps found in gs://demo-data/run.',
  ),
  inBucket(
    'Orbax, with no metadata',
    'object-not-found',
    'FileNotFoundError: Metadata file (named _METADATA) does not exist at gs://demo-data/run/4.',
  ),
  inBucket(
    'Orbax, given a pathlib path',
    'gs-path-unsupported',
    'ValueError: Checkpoint path should be absolute. Got gs:/demo-data/run/4',
  ),
  inBucket(
    'ArrayRecord',
    'gs-path-unsupported',
    'RuntimeError: open() failed: No such file or directory; opening gs://demo-data/a.array_record',
  ),
  bare(
    'etils',
    'gs-path-unsupported',
    'ImportError: To use epath.Path with gs://, fsspec should be installed.',
  ),
  inBucket('gcsfuse', 'bucket-not-found', 'OpenBucket: Unknown bucket "gs://demo-data"'),
  bare('gsutil, on a VM', 'insufficient-scopes', 'AccessDeniedException: 403 Access denied.'),
  inBucket(
    'Go, in a pod',
    'workload-identity',
    `Get "${api}/o": compute: Received 403 \`Unable to generate access token; IAM returned 403 Forbidden: Request had insufficient authentication scopes.`,
  ),
  bare(
    'the CSI driver',
    'workload-identity',
    'rpc error: code = Unauthenticated desc = storage service manager failed to setup service: timed out waiting for the condition',
  ),
  bare(
    'the CSI driver, with no sidecar',
    'fuse-mount',
    'rpc error: code = FailedPrecondition desc = failed to find the sidecar container in Pod spec',
  ),
  bare(
    'the CSI driver, out of memory',
    'fuse-mount',
    'rpc error: code = ResourceExhausted desc = the sidecar container terminated due to OOMKilled',
  ),
  bare(
    'the kubelet',
    'fuse-mount',
    'MountVolume.MountDevice failed: driver name gcsfuse.csi.storage.gke.io not found in the list of registered CSI drivers',
  ),
  bare(
    'gcsfuse',
    'fuse-mount',
    'mountWithArgs: Mount: mount: exec: "fusermount": executable file not found in $PATH',
  ),
  bare(
    'Python, on a dead mount',
    'fuse-mount',
    "OSError: [Errno 107] Transport endpoint is not connected: '/data/train'",
  ),
  bare(
    'Python',
    'fuse-rename',
    "OSError: [Errno 24] Too many open files: '/ckpt/5.orbax-checkpoint-tmp' -> '/ckpt/5'",
  ),
  bare('mv', 'fuse-rename', "mv: cannot move 'old' to 'new': Too many open files"),
  inBucket(
    'Orbax',
    'incomplete-checkpoint',
    'ValueError: Found incomplete checkpoint at gs://demo-data/run/40/items.',
  ),
  bare(
    'Orbax',
    'unshared-directory',
    'ValueError: [process_index=3] Timed out waiting for array_metadatas base directory creation: /tmp/run/0/array_metadatas.',
  ),
  inBucket(
    'Vertex AI',
    'wrong-location',
    'FailedPrecondition: 400 The Cloud Storage bucket of `gs://demo-data/m` is in location `eu`. It must be in the same regional location as the service location `us-east5`.',
  ),
  inBucket(
    'gcloud storage',
    'wrong-location',
    "Creating gs://demo-data/...\nERROR: (gcloud.storage.buckets.create) HTTPError 403: Permission denied on 'locations/us-central2' (or it may not exist).",
  ),
  bare('Colab', 'sign-in-failed', 'AuthorizationError: Failed to fetch user credentials'),
  bare(
    'Kaggle',
    'sign-in-failed',
    'BackendError: No user secrets exist for kernel id 7 and label __gcloud_sdk_auth__.',
  ),
  inBucket(
    'Python',
    'kms-key-denied',
    `Forbidden: 403 POST ${api}/o: Permission denied on Cloud KMS key.`,
  ),
  inBucket(
    'requests, behind a proxy',
    'cannot-connect',
    "ProxyError: HTTPSConnectionPool(host='storage.googleapis.com', port=443): Max retries exceeded with url: /storage/v1/b/demo-data/o (Caused by OSError('Tunnel connection failed: 403 Forbidden'))",
  ),
  bare(
    'gcsfs',
    'cannot-connect',
    'ClientConnectorError: Cannot connect to host storage.googleapis.com:443 ssl:default [Name or service not known]',
  ),
  bare(
    'Python, in an upload',
    'cannot-connect',
    `Traceback (most recent call last):\n  File "google/cloud/storage/blob.py", line 9, in upload_from_file\nConnectionError: ('Connection aborted.', timeout())`,
  ),
  inBucket(
    'TensorFlow',
    'cannot-connect',
    "Error executing an HTTP request: libcurl code 28 meaning 'Timeout was reached'\n\t when reading gs://demo-data/a",
  ),
  bare(
    'TensorFlow, off Google Cloud',
    'anonymous-caller',
    "Error executing an HTTP request: libcurl code 6, error details: Couldn't resolve host 'metadata'",
  ),
  inBucket('Python', 'service-error', `ServiceUnavailable: 503 GET ${api}/o: Backend Error`),
  bare('gsutil', 'invalid-name', "BadRequestException: 400 Invalid bucket name: 'My Data'"),
  bare(
    'Orbax, with a placeholder',
    'invalid-name',
    'FileNotFoundError: Checkpoint at gs://$BUCKET/run/10 not found.',
  ),
  bare(
    'Terraform',
    'api-disabled',
    'Error: googleapi: Error 403: Cloud Storage JSON API has not been used in project 12 before or it is disabled., accessNotConfigured',
  ),
  bare(
    'gcsfuse',
    'uniform-access-required',
    'googleapi: Error 412: The type of authentication token used for this request requires that Uniform Bucket Level Access be enabled.',
  ),
  bare(
    'Python',
    'no-project',
    'OSError: Project was not passed and could not be determined from the environment.',
  ),
  bare(
    'google-auth',
    'bad-credentials-file',
    'google.auth.exceptions.DefaultCredentialsError: File /keys/job.json was not found.',
  ),
  bare(
    'Polars',
    'bad-credentials-file',
    'ComputeError: Generic GCS error: Unable to open service account file from key.json',
  ),
  bare(
    'Python',
    'missing-package',
    "ImportError: cannot import name 'storage' from 'google.cloud' (unknown location)",
  ),
  bare(
    'Orbax clean-up',
    'missing-package',
    "ModuleNotFoundError: No module named 'google.cloud.storage_control_v2'",
  ),
  bare(
    'gcloud',
    'zonal-bucket',
    'ERROR: (gcloud.storage.cp) HTTPError 400: Zonal buckets do not support rewrite.',
  ),
  bare(
    'Ray Train',
    'unshared-directory',
    "RuntimeError: Unable to set up cluster storage with the following settings:\nStorageContext<storage_filesystem='local', storage_fs_path='/tmp/out'>",
  ),
  bare(
    'an old node pool',
    'workload-identity',
    'rpc error: code = FailedPrecondition desc = Workload Identity Federation is not enabled on node.',
  ),
  bare(
    'a Terraform backend',
    'bucket-not-found',
    "Error: Failed to get existing workspaces: querying Cloud Storage failed: storage: bucket doesn't exist",
  ),
  bare(
    'gcloud, with a new reason',
    'storage-unknown',
    'ERROR: (gcloud.storage.cp) HTTPError 403: The moon is in the wrong phase.',
  ),
  inBucket(
    'a bad signed URL',
    'storage-unknown',
    '403 Forbidden for url: https://storage.googleapis.com/demo-data/a <Code>SignatureDoesNotMatch</Code>',
  ),
  refused(
    'a copy',
    'storage.objects.create',
    `Forbidden: 403 POST https://storage.googleapis.com/storage/v1/b/demo-source/o/a/copyTo/b/demo-data/o/a?prettyPrint=false: ${TRAINER} ${lacks('storage.objects.create', 'Storage object')}`,
  ),
];

export const TOKEN_WARNING =
  'W google_auth_provider.cc:184] All attempts to get a Google authentication bearer token failed, returning an empty token.';

export const NEAR_MISSES: Readonly<Record<string, string>> = {
  'an S3 refusal':
    'botocore.exceptions.ClientError: An error occurred (403) when calling the HeadObject operation: Forbidden',
  'a missing S3 bucket':
    'An error occurred (NoSuchBucket) when calling the PutObject operation: The specified bucket does not exist',
  'a full S3 bucket':
    'Error: deleting S3 Bucket (logs): BucketNotEmpty: The bucket you tried to delete is not empty',
  Azure:
    'azure.core.exceptions.HttpResponseError: Status: 403 This request is not authorized to perform this operation.',
  'Hugging Face after a gs:// path':
    'Saving to gs://demo-data/run\nHTTPError: 403 Client Error: Forbidden for url: https://huggingface.co/org/model',
  BigQuery:
    'Forbidden: 403 POST https://bigquery.googleapis.com/bigquery/v2/jobs: User does not have bigquery.jobs.create permission',
  'scopes for Drive':
    'HttpError 403 when requesting https://www.googleapis.com/drive/v3/files returned "Request had insufficient authentication scopes."',
  'the TPU API':
    "ERROR: (gcloud.compute.tpus.tpu-vm.create) PERMISSION_DENIED: Permission 'tpu.nodes.create' denied",
  'a local refusal after a gs:// path':
    "Reading gs://demo-data/x\nPermissionError: [Errno 13] Permission denied: '/data/out'",
  'a local HDF5 file':
    "OSError: Unable to synchronously create file (unable to open file: name = 'logs/m.h5', errno = 2)",
  'a website login': 'LoginError: Invalid credentials. User ada@example.com does not exist.',
  'a start-up warning before another failure': `${TOKEN_WARNING}\nXlaRuntimeError: RESOURCE_EXHAUSTED: Ran out of memory in memory space hbm.`,
  'a download from elsewhere':
    'Using gcsfs\nHTTPError: 404 Client Error: Not Found for url: https://example.com/a',
  'a warning that quotes a 404': `${TOKEN_WARNING} Retrieving token from GCE failed with "Error executing an HTTP request: HTTP response code 404".\nValueError: bad shape`,
  'a missing key in a checkpoint':
    'Restoring gs://demo-data/run/1\nNotFoundError: Key dense/bias not found in checkpoint',
  'a fresh start': 'INFO:absl:No checkpoint found in gs://demo-data/run, starting at step 0',
  'Weights & Biases': 'wandb: ERROR could not upsert bucket: returned error 403 Forbidden',
  git: "fatal: unable to access 'https://git.example.com/x.git/': The requested URL returned error: 403",
  'a bare 401': 'Request failed with status code 401',
  'a bare 403': 'urllib.error.HTTPError: HTTP Error 403: Forbidden',
  'a bare 404': 'server replied: 404 Not Found',
  'a bare 429': "RateLimitError: Error code: 429 - {'error': 'slow down'}",
  'a bare 503': 'upstream gave 503 Service Unavailable',
  'a local file': 'FileNotFoundError: data/train.csv',
  'a shell that finds no file': "ls: cannot access 'out': No such file or directory",
  'a missing checkpoint, with no path': 'RuntimeError: checkpoint not found',
  'a refused connection': 'ConnectionRefusedError: [Errno 111] Connection refused',
  "pip's certificates":
    "SSLError: HTTPSConnectionPool(host='pkgs.example.com', port=443): certificate verify failed",
  'an OAuth login elsewhere': 'OAuthError: invalid_grant',
  'a true shortage of file handles': "OSError: [Errno 24] Too many open files: '/gcs/data/1.jpg'",
  'a dead Drive mount':
    "OSError: [Errno 107] Transport endpoint is not connected: '/content/drive/MyDrive'",
  "Drive's consent window":
    "----> 2 drive.mount('/content/drive')\nMessageError: Error: credential propagation was unsuccessful",
  "a TPU's zone":
    "ERROR: (gcloud.compute.tpus.create) PERMISSION_DENIED: Permission denied on 'locations/us-central2-b'",
  'another API that is off': 'Error 403: Cloud TPU API has not been used in project 12 before.',
  "Ray's control service": 'E gcs_rpc_client.h:179: Failed to connect to GCS within 60 seconds.',
  'a fresh start before a crash':
    'No checkpoint found at gs://demo-data/run, starting afresh\nTypeError: bad shapes',
  'no text': '',
};
