// Storage is blamed only on the evidence of the error that ended the run.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { fieldsOf, NEAR_MISSES, refusal, REPORTS, TOKEN_WARNING, TRAINER } from './reports.js';

const path = fc
  .tuple(
    fc.constantFrom('harmless', 'gcs-logs', 'b_1', '$DATA'),
    fc.constantFrom('', '/', '/a.csv', '/run/403', '/errors/', '/ckpt/step_429/'),
  )
  .map(([bucket, object]) => `gs://${bucket}${object}`);
const HEALTHY = [
  '#',
  '#:',
  'import gcsfs',
  'from google.cloud import storage',
  'from google.colab import auth',
  'DATA = "#"',
  '      3 frame = pd.read_csv("#")',
  '$ gsutil ls #',
  '!gcloud storage cp out.bin #',
  'Copying file://out.bin to #',
  'Copying #...',
  'Creating #...',
  'Operation completed over 1 objects/4.0 B.',
  'Completed files 1/1 | 4.0B/4.0B',
  'Saving checkpoint to #',
  'reading from #',
  'INFO:absl:Restored #',
  'Using GCS bucket: harmless',
  'Successfully installed gcsfs-2025.3.2 google-cloud-storage-3.1.0',
  'File system has been successfully mounted by gcsfuse.',
  'Downloading data from https://storage.googleapis.com/harmless/a.npz',
  'GET https://storage.googleapis.com/storage/v1/b/harmless/o 200',
];
const healthyLines = fc.array(
  fc.tuple(fc.constantFrom(...HEALTHY), path).map(([line, url]) => line.replace('#', () => url)),
  { maxLength: 5 },
);

it('never blames storage for an unrelated error, whatever healthy lines are around it', () => {
  const errors = fc.constantFrom(...Object.values(NEAR_MISSES));
  const forms = fc.constantFrom<(text: string) => string>(
    (text) => text,
    (text) => JSON.stringify({ message: text }),
    (text) => text.replace(/^/gm, '2026-03-01T10:00:00Z '),
  );
  fc.assert(
    fc.property(healthyLines, errors, healthyLines, forms, (above, error, below, form) => {
      const text = form([...above, error, ...below].join('\n'));
      expect(fieldsOf(diagnose(text)), text).toEqual(fieldsOf({ cause: 'unrelated' }));
    }),
    { seed: 403, numRuns: 3000 },
  );
});

it('finds the same cause for a storage error among those lines', () => {
  fc.assert(
    fc.property(healthyLines, fc.constantFrom(...REPORTS), healthyLines, (above, report, below) => {
      const text = [...above, report.text, ...below].join('\n');
      const { cause, principal, bucket } = diagnose(text);
      expect({ cause, principal }, text).toEqual({
        cause: report.cause,
        principal: report.principal ?? null,
      });
      // An error that names no bucket is about the one in the command that it answers.
      if (report.bucket || !/^[$!]|^Creating/m.test(above.join('\n')))
        expect(bucket, text).toBe(report.bucket ?? null);
    }),
    { seed: 403, numRuns: 1000 },
  );
});

describe('a warning or a retried error', () => {
  const busy = '429 GET https://storage.googleapis.com/storage/v1/b/demo-data/o: slow down';
  const refused = refusal(TRAINER, 'storage.objects.create');
  const OUT_OF_MEMORY = 'XlaRuntimeError: RESOURCE_EXHAUSTED: out of memory';
  const TENTATIVE: [string, string][] = [
    [`WARNING:absl:Could not save metrics: ${refused}`, 'missing-permission'],
    [`cache.py:7: UserWarning: Error writing a cache entry: ${refused}`, 'missing-permission'],
    [`W0301 10:00:00.1 7 io.py:3] ${busy}`, 'rate-limited'],
    [`${busy}. Retrying in 2 s.`, 'rate-limited'],
    [`WARNING try 1: ${busy}\nWARNING try 2: ${busy}\nWARNING try 3: ${busy}`, 'rate-limited'],
    [
      'ServiceException: 503 Backend Error\nINFO 0301 retry_util.py] Retrying request',
      'service-error',
    ],
    [TOKEN_WARNING, 'anonymous-caller'],
  ];

  it.each(TENTATIVE)('is no cause once the run gets past %j', (text) => {
    for (const rest of [OUT_OF_MEMORY, 'step 10 loss 2.5', 'Killed', 'x y z\n'.repeat(60_000)])
      expect(diagnose(`${text}\n${rest}`).cause, rest.slice(0, 20)).toBe('unrelated');
  });

  it.each(TENTATIVE)('is the cause when the run ends with %j', (text, cause) => {
    for (const rest of ['', 'ERROR: Command failed with exit code 1'])
      expect(diagnose(`${text}\n${rest}`).cause, rest).toBe(cause);
  });

  it('yields to a later storage error', () => {
    const missing = 'FileNotFoundError: gs://demo-data/a';
    expect(diagnose(`WARNING: ${busy}\n${missing}`).cause).toBe('object-not-found');
  });

  it('still explains a vaguer error that follows at once', () => {
    const missing = 'FileNotFoundError: gs://demo-data/run/1';
    expect(diagnose(`WARNING: ${refused}\n${missing}`).cause).toBe('missing-permission');
    expect(diagnose(`WARNING: ${refused}\nstep 9 done\n${missing}`).cause).toBe('object-not-found');
  });

  it('counts when the client gives up, and a passing fault only until work resumes', () => {
    const last = `ERROR: out of retries: ${busy}`;
    expect(diagnose(`${last}\nRuntimeError: could not save`).cause).toBe('rate-limited');
    expect(diagnose(`${last}\nstep 10 loss 2.5\n${OUT_OF_MEMORY}`).cause).toBe('unrelated');
  });
});

it.each([
  'Using path gs://demo-data/train\nTPU not found',
  'Using path gs://demo-data/train TPU not found',
  'ERROR: with path gs://demo-data/train the TPU was not found',
  'Using GCS bucket demo-data\nTPU not found',
  'Loading checkpoint gs://demo-data/7\nThe report is incomplete',
  'No files found in gs://demo-data/cache\nRuntimeError: out of memory',
])('makes no error out of %j', (text) => {
  expect(diagnose(text).cause).toBe('unrelated');
});

it("finds a 403 before Ray's complaint about its own GCS", () => {
  const ray = NEAR_MISSES["Ray's control service"];
  expect(diagnose(`${refusal(TRAINER, 'storage.objects.get')}\n${ray}`).bucket).toBe('demo-data');
});
