// The same cause needs a different fix in each client.
import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { deploymentOf } from '../model/support.js';
import { refusal, TRAINER } from './reports.js';

const URL = 'https://storage.googleapis.com/demo-data/a';
const LIST = refusal(TRAINER, 'storage.objects.list', 'demo-data');

it.each([
  [
    'Error executing an HTTP request: libcurl code 77 meaning Problem with the SSL CA cert',
    'export CURL_CA_BUNDLE=',
    'SSL_CERT_FILE',
  ],
  [`Error: Failed to get existing workspaces: ${LIST}`, 'writers:', 'notebook'],
  [
    'Error setting IAM policy for storage bucket "b/demo": googleapi: Error 403: Forbidden',
    'storage.admin',
    'readers',
  ],
  [`kubelet: ${LIST}`, 'readers:', 'notebook'],
  [`kubelet: ${refusal('Anonymous caller', 'storage.objects.get')}`, 'Workload Identity', 'Colab'],
  ['kubelet: Provided scope(s) are not authorized', 'Workload Identity', 'TPU VM'],
  ['gcsfs.retry.HttpError: The moon is wrong, 418', 'GCSFS_DEBUG', '--log-http'],
  ['ERROR: (gcloud.storage.cp) The moon is wrong.', '--log-http', 'GCSFS_DEBUG'],
  ['Mounting file system "demo-data"...\nls: Input/output error', '--foreground', 'grant'],
  [`Error: querying Cloud Storage failed: storage: bucket doesn't exist`, 'buckets create', 'yaml'],
])('answers %j with %j and not %j', (text, fits, doesNotFit) => {
  const { fix } = diagnose(text);
  expect(fix).toContain(fits);
  expect(fix).not.toContain(doesNotFit);
});

it.each([
  `--2026-03-01 10:00:00--  ${URL}\nConnecting to storage.googleapis.com (storage.googleapis.com)|192.0.2.1|:443... connected.\nHTTP request sent, awaiting response... 403 Forbidden`,
  `$ curl -f ${URL}\ncurl: (22) The requested URL returned error: 403`,
  `$ curl ${URL}\n<Details>Anonymous caller does not have storage.objects.get access to the Google Cloud Storage object.</Details>`,
  `duckdb.HTTPException: HTTP Error: HTTP GET error on '${URL}' (HTTP 403)`,
])('offers no grant to a client that sends no sign-in: %j', (text) => {
  const { situation, grantHelps, fix } = diagnose(text);
  expect({ situation, grantHelps }).toEqual({ situation: 'unsigned-client', grantHelps: false });
  expect(fix).toContain('gcloud storage cp gs://demo-data/a .');
  expect(fix).not.toContain('add-iam-policy-binding');
});

it('offers a grant to curl when it was given a token', () => {
  const text = `$ curl -f -H "Authorization: Bearer x" ${URL}\ncurl: (22) The requested URL returned error: 403`;
  expect(diagnose(text).situation).toBeNull();
});

it('puts the fixes for scopes in order of harm', () => {
  expect(diagnose('Provided scope(s) are not authorized').fix).toMatch(
    /gcloud auth login[^]*Workload Identity[^]*instances stop[^]*erases its disk.*capacity/,
  );
});

describe("a folder's member whose mount is refused", () => {
  const error = `Error while mounting gcsfuse: mountWithArgs: ${LIST}`;
  const config = deploymentOf(
    `project: demo-project\nbuckets:\n  - name: demo-data\n    location: us-east5\n    folders:\n      - { path: lab/, writers: [${TRAINER}] }\n`,
  );

  it.each([
    ['the command', () => diagnose(`$ gcsfuse --only-dir lab demo-data /mnt\n${error}`)],
    ['the config', () => diagnose(error, config)],
  ])('gets no grant on the bucket when %s shows the folder', (_, run) => {
    const { grantHelps, fix } = run();
    expect(grantHelps).toBe(false);
    expect(fix).toContain('--only-dir=PATH --enable-hns=false');
    expect(fix).not.toContain('add-iam-policy-binding');
  });

  it('is warned first when nothing shows it', () => {
    expect(diagnose(error).steps[0]!.instruction).toContain("don't grant it the bucket");
  });
});
