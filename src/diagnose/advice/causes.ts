import type { Advice } from '../types.js';
import {
  badCredentialsFile,
  missingPackage,
  noProject,
  storageUnknown,
  zonalBucket,
} from './clients.js';
import { fuseMount, fuseRename, incompleteCheckpoint, unsharedDirectory } from './jobs.js';
import { missingPermission } from './permission.js';
import {
  anonymousCaller,
  expiredCredentials,
  insufficientScopes,
  signInFailed,
  workloadIdentity,
} from './sign-in.js';
import { adoptBucket, cell, command, config, localCopy, message, type Subject } from './steps.js';

const THEN_ACCESS = 'Once the path is understood, the caller must be signed in and have a grant.';

/** Every cause, with what to say about it. */
export const ADVICE = {
  'missing-permission': missingPermission,
  'anonymous-caller': anonymousCaller,
  'expired-credentials': expiredCredentials,
  'sign-in-failed': signInFailed,
  'workload-identity': workloadIdentity,
  'fuse-mount': fuseMount,
  'fuse-rename': fuseRename,
  'incomplete-checkpoint': incompleteCheckpoint,
  'unshared-directory': unsharedDirectory,
  'insufficient-scopes': insufficientScopes,
  'no-project': noProject,
  'bad-credentials-file': badCredentialsFile,
  'missing-package': missingPackage,
  'zonal-bucket': zonalBucket,
  'storage-unknown': storageUnknown,
  'local-filesystem': () => ({
    summary: "A TPU Node was given a local path, and it can't see your machine's disk.",
    steps: [
      command(
        'Copy the data to a bucket, and use gs:// paths for data, checkpoints and logs:',
        'gcloud storage cp --recursive LOCAL_FOLDER gs://BUCKET/',
      ),
      "Or move to a TPU VM, as today's Colab and Kaggle runtimes are: those read local files.",
    ],
    next: [
      'Hidden local paths fail the same way: the TFDS data_dir, the TF Hub cache, a default model_dir.',
      THEN_ACCESS,
    ],
  }),
  'gs-path-unsupported': (subject) => ({
    summary: "This library or call can't open gs:// paths, so no grant will help.",
    steps: [
      "Install the library's Cloud Storage support if it has any: gcsfs for pandas and fsspec, apache-beam[gcp] for Beam, the Cloud Storage connector for Spark, a Linux build of TensorFlow for tf.io and TensorBoard.",
      localCopy(subject),
    ],
    next: [THEN_ACCESS, "A notebook's local files vanish with its runtime, so copy results early."],
  }),
  'bucket-not-found': ({ bucket }) => ({
    summary: `There is no bucket ${bucket === null ? 'of that name' : `called ${bucket}`}.`,
    steps: [
      command(
        "Compare the spelling with your project's buckets:",
        'gcloud storage ls --project=PROJECT',
      ),
      'If it is yet to be made, list it in tpu-bucket.yaml and run `tpu-bucket deploy`.',
    ],
    next: ["A tutorial's bucket may have been deleted; ask its author where the data is now."],
  }),
  'object-not-found': ({ object, bucketName, bucketUrl }) => {
    const folder = object?.slice(0, object.lastIndexOf('/', object.length - 2) + 1) ?? '';
    return {
      summary: `There is no ${object === null ? 'such object' : `object ${object}`} in ${bucketName}.`,
      steps: [
        command(
          'See what is there. Names are case-sensitive, and a doubled slash counts:',
          `gcloud storage ls ${bucketUrl}/${folder}`,
        ),
      ],
      next: [
        "A TensorFlow checkpoint's path is a prefix of its files, without .index or .data.",
        'If it was there before, an `expire` rule may have removed it; soft delete keeps it for 7 days by default.',
      ],
    };
  },
  'bucket-name-taken': (subject) => ({
    summary: 'That bucket name is taken; names are shared by all Google Cloud users.',
    steps: [
      'Choose another `name` in tpu-bucket.yaml, such as the same with a few random characters, and run `tpu-bucket deploy`.',
      adoptBucket(subject),
    ],
    next: ['Names are public, so keep addresses and project ids out of them.'],
  }),
  'bucket-not-empty': ({ bucketName, bucketUrl }) => ({
    summary: `Deleting ${bucketName} was refused because it still holds data.`,
    steps: [
      command(
        'See what is left, and copy out what you need:',
        `gcloud storage ls --all-versions --recursive ${bucketUrl}`,
      ),
      config(
        'To delete it with everything in it, set this under the bucket in tpu-bucket.yaml, run `tpu-bucket deploy`, then destroy again:',
        'forceDestroy: true',
      ),
    ],
    next: ['Managed folders and old versions count as contents. Anyone can take a deleted name.'],
  }),
  'principal-not-found': ({ principal, address = 'an account in the grant' }) => ({
    summary: `IAM doesn't know ${address}.`,
    steps: [
      'Correct or remove it in tpu-bucket.yaml or the roster, then run `tpu-bucket deploy`.',
      principal?.startsWith('user:')
        ? 'The address must belong to a Google account or group; a campus login may not.'
        : "A service account or GKE identity pool must exist first, and Google's own accounts appear only once their service is set up in the project. A new one can take a minute or more.",
    ],
    next: ['Grants applied in the same call may have failed with it; the next deploy adds them.'],
  }),
  'acl-on-uniform-bucket': ({ bucketName }) => ({
    summary: `An ACL call was made on ${bucketName}, which has uniform access and no ACLs.`,
    steps: [
      'Remove the ACL call or option, such as `gsutil acl`, `blob.acl` or `predefined_acl`.',
      config(
        'To share the data, name the people under the bucket in tpu-bucket.yaml, then run `tpu-bucket deploy`:',
        'readers:\n  - "user:ADDRESS"',
      ),
    ],
    next: ['Some tools send an ACL by default; rclone stops with --gcs-bucket-policy-only.'],
  }),
  'org-policy': () => ({
    summary: 'An organisation policy forbids this change.',
    steps: ['Change the setting that the constraint in the error names.'],
    next: [
      "No role overrides an organisation policy; only the organisation's admins can change one.",
    ],
  }),
  'vpc-service-controls': ({ bucketUrl }) => ({
    summary: 'A VPC Service Controls perimeter blocked the request, so no grant will help.',
    steps: [
      'Run the job and keep its data inside the same perimeter. Colab and Kaggle are outside.',
      message(
        "Or send your organisation's cloud admin this, with the identifier from the error:",
        `VPC Service Controls blocked my request to ${bucketUrl} (vpcServiceControlsUniqueIdentifier: IDENTIFIER). Could you add an ingress or egress rule for it, or tell me where the job should run?`,
      ),
    ],
    next: ["A perimeter also blocks reading outside buckets from within, such as TFDS's own."],
  }),
  'requester-pays': ({ bucketName, objectUrl }) => ({
    summary: `Whoever uses ${bucketName} pays for it, and the request named no project to bill.`,
    steps: [
      command(
        'Name a project of yours for PROJECT. It pays for the transfer:',
        `gcloud storage cp --recursive --billing-project=PROJECT ${objectUrl} .`,
      ),
      cell(
        'Or, in Python:',
        'import gcsfs',
        'fs = gcsfs.GCSFileSystem(project="PROJECT", requester_pays=True)',
      ),
    ],
    next: [
      'You need serviceusage.services.use on that project.',
      "TensorFlow probably can't name a project to bill, so copy the data to your own bucket first.",
    ],
  }),
  'billing-disabled': ({ bucketUrl }) => ({
    summary: 'Billing is off for the project behind this request, so no grant will help.',
    steps: [
      command(
        'If the project is yours, link an open billing account:',
        'gcloud billing projects link PROJECT --billing-account=ACCOUNT_ID',
      ),
      message(
        "Or send the bucket's owner this:",
        `Requests to ${bucketUrl} fail because its project's billing account is disabled. Could you enable it, or tell me where the data is now?`,
      ),
    ],
    next: ['Data in a project without billing may be deleted, so act soon.'],
  }),
  'rate-limited': () => ({
    summary: 'Cloud Storage is limiting the rate of these requests.',
    steps: [
      'Retry with growing pauses. One object name takes one write a second, so give each worker its own file, or let only one write.',
    ],
    next: [
      "A bucket's settings take one change a second, and a project about one new bucket every two seconds. If a deploy failed, run it again.",
    ],
  }),
  'retention-hold': ({ objectUrl }) => ({
    summary: 'A retention policy or hold keeps this object from being deleted or overwritten.',
    steps: [
      'Write under a new name, or keep checkpoints in a bucket without retention.',
      command(
        'To see the hold, or the date on which retention ends:',
        `gcloud storage objects describe ${objectUrl}`,
      ),
    ],
    next: [
      "No grant helps. The bucket's owner can release a hold, but not shorten a locked policy.",
    ],
  }),
  'invalid-name': () => ({
    summary: "The path doesn't hold a bucket's name. Often a placeholder was left unfilled.",
    steps: [
      command(
        "Put your own bucket's name in the path, and check that any variable in it is set. This lists your buckets:",
        'gcloud storage ls --project=PROJECT',
      ),
      'A name has 3 to 63 lower-case letters, digits, dashes and underscores. Where only a name is asked for, leave out gs:// and any folder.',
    ],
    next: [
      'Python fills in {name} only in an f-string, and never $NAME.',
      'A new bucket\'s name can\'t hold "google", and one with dots needs a domain that you have verified.',
    ],
  }),
  'wrong-location': ({ bucketName, bucketUrl }) => ({
    summary: `The job and ${bucketName} are not in the same region, so no grant will help.`,
    steps: [
      command(
        'See where the bucket is, and run the job there if you can:',
        `gcloud storage buckets describe ${bucketUrl} --format=value(location)`,
      ),
      command(
        "Or, since a bucket stays where it was made, add one with the job's region as its `location` to tpu-bucket.yaml, deploy, and copy the data once:",
        `gcloud storage rsync --recursive ${bucketUrl}/FOLDER gs://NEW_BUCKET/FOLDER`,
      ),
    ],
    next: [
      'Each read across regions is billed, the copy too. A multi-region such as US is not the same as a region in it.',
    ],
  }),
  'kms-key-denied': () => ({
    summary:
      "Cloud Storage can't use the bucket's encryption key, so no grant on the bucket will help.",
    steps: [
      command(
        "Let the storage agent of the bucket's project use the key. An admin of the key can run this:",
        'gcloud storage service-agent --project=PROJECT --authorize-cmek=projects/KEY_PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY',
      ),
    ],
    next: ["The key must also be enabled, and in the bucket's location."],
  }),
  'api-disabled': ({ service }) => ({
    summary: 'An API that this request needs is off in its project, so no grant will help.',
    steps: [
      command(
        'If the project that the error names is yours, turn the API on there:',
        `gcloud services enable ${service ?? 'storage.googleapis.com'} --project=PROJECT`,
      ),
      command(
        "If it isn't, your credentials name the wrong project to bill. Name your own:",
        'gcloud auth application-default set-quota-project PROJECT',
      ),
    ],
    next: ['It can take a few minutes to work.'],
  }),
  'uniform-access-required': ({ bucketName, bucketUrl }) => ({
    summary: `This needs uniform bucket-level access, which is off on ${bucketName}.`,
    steps: [
      command(
        'Turn it on, once anyone who relies on an ACL there has a grant instead:',
        `gcloud storage buckets update ${bucketUrl} --uniform-bucket-level-access`,
      ),
      'For a bucket that is yet to be made, give that flag, or uniform_bucket_level_access = true in Terraform.',
    ],
    next: ['ACLs stop working at once, and after 90 days it can no longer be turned off.'],
  }),
  'cannot-connect': () => ({
    summary: 'The connection to Google failed, so no grant will help.',
    steps: [
      command(
        'From where the job runs, see whether the name resolves and a connection opens. Any HTTP status means that it does:',
        'curl --head https://storage.googleapis.com',
      ),
      'Behind a proxy, set HTTPS_PROXY; gcsfs also needs session_kwargs={"trust_env": True}. On Kaggle, turn on Internet. A VM with no external address needs Private Google Access on its subnet.',
      'If it fails only now and then, retry, with a longer timeout and fewer transfers at once.',
    ],
    next: [],
  }),
  'service-error': () => ({
    summary: 'Cloud Storage itself failed. Nothing is wrong with the bucket or its grants.',
    steps: [
      'Run it again, and have the job retry with growing pauses and resume from its last checkpoint.',
    ],
    next: [
      'If it lasts, see status.cloud.google.com. A sudden burst of requests can also bring it on, so start many workers gradually.',
    ],
  }),
  unrelated: () => ({
    summary: 'This text holds no Cloud Storage error that tpu-bucket knows.',
    steps: ['If you expected one, give the whole error, from its first line to its last.'],
    next: [],
  }),
} satisfies Record<string, (subject: Subject) => Advice>;

export type Cause = keyof typeof ADVICE;
