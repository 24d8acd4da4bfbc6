import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { formatDiagnosis } from '../../src/diagnose/format.js';
import type { Step } from '../../src/diagnose/types.js';
import { KAGGLE_SIGN_IN } from '../../src/model/sign-in.js';
import { refusal, REPORTS, TRAINER } from './reports.js';

const stepText = (text: string, kind: Step['kind']): string =>
  diagnose(text).steps.find((step) => step.kind === kind)!.text!;

describe('the fix', () => {
  it.each([
    ['storage.objects.get', 'readers'],
    ['storage.buckets.get', 'readers'],
    ['storage.objects.delete', 'writers'],
    ['storage.folders.rename', 'writers'],
    ['storage.buckets.list', null],
    ['storage.buckets.setIamPolicy', null],
  ])('for %s is at level %s', (permission, level) => {
    expect(diagnose(refusal(TRAINER, permission))).toMatchObject({
      level,
      grantHelps: level !== null,
    });
  });

  it.each(REPORTS)('for $cause from $client never opens a bucket to everyone', ({ text }) => {
    expect(formatDiagnosis(diagnose(text))).not.toMatch(
      /allUsers|allAuthenticated|\bnull\b|undefined/,
    );
  });

  it('explains the shared Colab account and grants it nothing', () => {
    const shared = 'service-495559152420@cloud-tpu.iam.gserviceaccount.com';
    const diagnosis = diagnose(refusal(shared, 'storage.objects.get'));
    expect(diagnosis).toMatchObject({ situation: 'shared-colab-account', grantHelps: false });
    expect(diagnosis.steps.map(({ kind }) => kind)).toEqual(['note', 'cell']);
  });

  it("grants a project's own TPU Node account, and says that Nodes are retired", () => {
    const diagnosis = diagnose(
      refusal('service-123@cloud-tpu.iam.gserviceaccount.com', 'storage.objects.get'),
    );
    expect(diagnosis.grantHelps).toBe(true);
    expect(diagnosis.next.join()).toContain('retired');
  });

  it('explains a pasted COLAB_TPU_ADDR error, though it is no storage error', () => {
    const { cause, fix } = diagnose("KeyError: 'COLAB_TPU_ADDR'");
    expect(cause).toBe('unrelated');
    expect(fix).toContain('tpu="local"');
  });

  it('gives a deployer a project role', () => {
    expect(
      stepText(refusal('ada@example.com', 'storage.buckets.create', 'project 12'), 'command'),
    ).toBe(
      'gcloud projects add-iam-policy-binding PROJECT --member=user:ada@example.com --role=roles/storage.admin --condition=None',
    );
  });
});

describe('a grant', () => {
  it.each(REPORTS.filter(({ cause }) => cause !== 'missing-permission'))(
    'is not offered for $cause from $client',
    ({ text }) => {
      const { grantHelps, fix } = diagnose(text);
      expect(grantHelps).toBe(false);
      expect(fix).not.toContain('buckets add-iam-policy-binding');
    },
  );

  it('goes on the account, not the bucket, when impersonation is refused', () => {
    const { fix, grantHelps } = diagnose(
      `RefreshError: ('Unable to acquire impersonated credentials', "Permission 'iam.serviceAccounts.getAccessToken' denied")`,
    );
    expect(grantHelps).toBe(false);
    expect(fix).toContain('roles/iam.serviceAccountTokenCreator');
  });

  const read = `403 ${TRAINER} does not have storage.objects.list access to demo-data.`;
  it.each([
    [
      'writers',
      "Error executing an HTTP request: HTTP response code 403 with body ''\n\t when initiating an upload to gs://demo-data/a",
    ],
    ['writers', '403 POST https://storage.googleapis.com/upload/storage/v1/b/demo-data/o: ()'],
    ['writers', 'PERMISSION_DENIED: Error writing "gs://demo-data/a": HTTP response code: 403'],
    ['writers', `Copying file://a.bin...\nAccessDeniedException: ${read}`],
    ['writers', `$ gsutil -m cp -r out gs://demo-data/\nAccessDeniedException: ${read}`],
    [
      'writers',
      `Traceback (most recent call last):\n  File "orbax/checkpoint/checkpoint_manager.py", line 9, in save\nOSError: ${read}`,
    ],
    ['readers', `$ gsutil -m cp -r gs://demo-data/a .\nAccessDeniedException: ${read}`],
    ['readers', `Copying file://a.bin...\nOperation completed.\nAccessDeniedException: ${read}`],
    ['readers', `Error writing log.txt\nOSError: ${read}`],
  ])('is for %s after %j', (level, text) => {
    expect(diagnose(text)).toMatchObject({ level, grantHelps: true });
    expect(stepText(text, 'config')).toMatch(`${level}:`);
  });
});

describe('the sign-in', () => {
  const cells = (frame: string): string =>
    diagnose(`  File "${frame}", line 1\n${refusal('Anonymous caller', 'storage.objects.get')}`)
      .fix;
  const WAYS = [KAGGLE_SIGN_IN.split('\n')[0]!, 'auth.authenticate_user()', 'gcloud auth login'];

  it.each([
    ['/kaggle/working/train.py', [true, false, false]],
    ['/content/train.py', [false, true, false]],
    ['/kaggle/working/google/colab/auth.txt', [true, true, false]],
    ['/Users/ada/train.py', [false, false, true]],
    ['/srv/content/kaggle/input/train.py', [true, true, true]],
  ])('suits a user at %s', (frame, offered) => {
    expect(WAYS.map((way) => cells(frame).includes(way))).toEqual(offered);
  });
});

it.each([
  ['no sidecar', 'gke-gcsfuse/volumes: "true"'],
  ['out of memory', 'gke-gcsfuse/memory-limit'],
  ['the kubelet', 'GcsFuseCsiDriver=ENABLED'],
  ['in a pod', 'roles/iam.workloadIdentityUser'],
  ['mv', '--rename-dir-limit'],
  ['ArrayRecord', 'gcsfuse --implicit-dirs demo-data FOLDER'],
  ['etils', "pip install 'etils[epath-gcs]'"],
  ['Kaggle', KAGGLE_SIGN_IN.split('\n')[0]!],
])('answers the report from %s with %s', (name, fix) => {
  expect(diagnose(REPORTS.find(({ client }) => client.endsWith(name))!.text).fix).toContain(fix);
});

it.each([
  ['run/40/items', 'gs://demo-data/run/40 gs://demo-data/run/incomplete/40'],
  [
    '2026/checkpoint_40',
    'gs://demo-data/2026/checkpoint_40 gs://demo-data/2026/incomplete/checkpoint_40',
  ],
  ['best', 'gs://demo-data/FOLDER/STEP gs://demo-data/FOLDER/incomplete/STEP'],
  ['2026/best', 'gs://demo-data/FOLDER/STEP gs://demo-data/FOLDER/incomplete/STEP'],
])('moves only the step of the incomplete checkpoint %s, and deletes nothing', (path, paths) => {
  expect(stepText(`Found incomplete checkpoint at gs://demo-data/${path}.`, 'command')).toBe(
    `gcloud storage mv ${paths}`,
  );
});

describe('names from the error', () => {
  it.each([
    'ma***ya@example.com',
    'ma*ya@example.com',
    '***ya@example.com',
    'ma***\nya@example.com',
    'ma…ya@example.com',
    'ma...ya@example.com',
    'maxxxya@example.com',
    'ma<redacted>ya@example.com',
    '<number>-compute@developer.gserviceaccount.com',
    'job@xxxx.iam.gserviceaccount.com',
    'maya@ex***le.com',
  ])('leave the caller unknown when it is masked as %j', (who) => {
    expect(diagnose(refusal(who, 'storage.objects.get'))).toMatchObject({
      cause: 'missing-permission',
      principal: null,
    });
  });

  it.each([
    'sales&marketing',
    'sales&amp;marketing',
    'sales,marketing',
    'sales#marketing',
    'sales*ing',
    'sales***',
    'sales...',
    'salesMarketing',
    'sales-xxxx',
    '<redacted>',
    '<bucket>',
  ])('leave the bucket unknown when it is %j', (name) => {
    const text = `Error reading gs://${name}: ${refusal(TRAINER, 'storage.objects.get', `gs://${name}`)}`;
    expect(diagnose(text)).toMatchObject({ cause: 'missing-permission', bucket: null });
  });

  it.each(['$BUCKET', '${BUCKET}-data', 'demo-{region}', '<your-bucket>', 'YOUR_BUCKET_NAME'])(
    'blame the placeholder %s',
    (name) => {
      for (const text of [
        `BucketNotFoundException: 404 gs://${name} bucket does not exist.`,
        `ERROR: (gcloud.storage.ls) gs://${name} not found: 404.`,
        `FileNotFoundError: gs://${name}/a.csv`,
        refusal(TRAINER, 'storage.objects.get', `${name}/a.csv`),
      ])
        expect(diagnose(text), text).toMatchObject({ cause: 'invalid-name', bucket: null });
    },
  );

  it('do not blame a variable that a shell filled in', () => {
    const error = refusal(TRAINER, 'storage.objects.get', 'the Google Cloud Storage object');
    expect(diagnose(`$ gsutil cat gs://$BUCKET/a\n${error}`).cause).toBe('missing-permission');
  });

  const quoted = refusal("o'brien@example.com", 'storage.objects.create');

  it('stay one word in a shell', () => {
    const script = `gcloud() { printf '%s\\n' "$5"; }\n${stepText(quoted, 'command')}`;
    expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
      "--member=user:o'brien@example.com\n".repeat(2),
    );
  });

  it('stay one string in YAML', () => {
    expect(parse(stepText(quoted, 'config'))).toEqual({ writers: ["user:o'brien@example.com"] });
  });

  it('are dropped, not trimmed, when they are not valid', () => {
    expect(
      diagnose(refusal('a$b@example.com', 'storage.objects.get', 'demo$(id)/x')),
    ).toMatchObject({
      cause: 'missing-permission',
      principal: null,
      bucket: null,
    });
  });

  it('bring no control character or metacharacter into the report', () => {
    const odd = fc.string({ unit: fc.constantFrom(...'ab/.@-$`;|"\\\x07\x1b\x9b\u202e\r') });
    fc.assert(
      fc.property(odd, odd, (who, path) => {
        const diagnosis = diagnose(
          refusal(`${who}@example.com`, 'storage.objects.get', `demo/${path}`),
        );
        expect(`${diagnosis.principal}${diagnosis.bucket}${diagnosis.object}`).not.toMatch(
          /[$`;|"\\]/,
        );
        expect(formatDiagnosis(diagnosis)).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
      }),
      { seed: 403, numRuns: 500 },
    );
  });
});
