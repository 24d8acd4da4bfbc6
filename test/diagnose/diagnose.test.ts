import { describe, expect, it } from 'vitest';
import { diagnose, MAX_INPUT_BYTES } from '../../src/diagnose/diagnose.js';
import { ADVICE } from '../../src/diagnose/advice/causes.js';
import { InputError } from '../../src/model/problem.js';
import { fieldsOf, NEAR_MISSES, refusal, REPORTS, TOKEN_WARNING, TRAINER } from './reports.js';

describe('one error', () => {
  it.each(REPORTS)('finds $cause from $client', (report) => {
    expect(fieldsOf(diagnose(report.text))).toEqual(fieldsOf(report));
  });

  it('has a report for every cause', () => {
    expect(new Set([...REPORTS.map(({ cause }) => cause), 'unrelated'])).toEqual(
      new Set(Object.keys(ADVICE)),
    );
  });

  it.each(REPORTS)('quotes the words that show $cause from $client', ({ text }) => {
    const { evidence } = diagnose(`step 1 saved gs://harmless/1\n${text}\n\nBye.`);
    expect(decodeURIComponent(text).replace(/\s/g, '')).toContain(evidence!.replaceAll(' ', ''));
    expect(evidence!.length).toBeGreaterThan(20);
  });

  it('quotes nothing of an unrelated error', () => {
    expect(diagnose(NEAR_MISSES['a bare 403']!).evidence).toBeNull();
  });

  it('takes no cause from the code that a traceback shows', () => {
    const text = [
      'FileNotFoundError    Traceback (most recent call last)',
      "--> 7     raise FileNotFoundError(f'Checkpoint at {directory} not found.')",
      "    9     raise ValueError(f'Found incomplete checkpoint at {directory}.')",
      'FileNotFoundError: Checkpoint at gs://demo-data/run/1 not found.',
    ].join('\n');
    expect(diagnose(text).cause).toBe('object-not-found');
  });

  it.each(Object.entries(NEAR_MISSES))('leaves %s unrelated', (_, text) => {
    expect(fieldsOf(diagnose(text))).toEqual(fieldsOf({ cause: 'unrelated' }));
  });

  it("heeds TensorFlow's token warning when nothing else went wrong", () => {
    expect(diagnose(TOKEN_WARNING).cause).toBe('anonymous-caller');
  });

  it.each([
    `[${TRAINER}](mailto:${TRAINER})`,
    `<a href="mailto:${TRAINER}">${TRAINER}</a>`,
    `**${TRAINER}**`,
    `b'${TRAINER}`,
  ])('reads the address in %s', (who) => {
    expect(diagnose(refusal(who, 'storage.objects.get')).principal).toBe(
      `serviceAccount:${TRAINER}`,
    );
  });

  it('never offers to overwrite an HDF5 file that was being loaded', () => {
    const { fix } = diagnose(
      "OSError: Unable to open file (unable to open file: name = 'gs://demo-data/a/m.h5', errno = 2)",
    );
    expect(fix).toContain('tf.io.gfile.copy("gs://demo-data/a/m.h5", path');
    expect(fix).not.toContain('save_weights');
  });

  it('gives the object, decoded from a request URL', () => {
    expect(diagnose(REPORTS.find(({ client }) => client === 'Hadoop')!.text).object).toBe('part/0');
  });
});

describe('a log', () => {
  const unnamed = refusal(
    'bo@example.com',
    'storage.objects.get',
    'the Google Cloud Storage object',
  );

  it('takes every field from the last error', () => {
    expect(fieldsOf(diagnose(`${refusal(TRAINER, 'storage.objects.create')}\n${unnamed}`))).toEqual(
      {
        cause: 'missing-permission',
        principal: 'user:bo@example.com',
        permission: 'storage.objects.get',
        bucket: null,
      },
    );
  });

  it.each(['\n', ' '])('ignores harmless paths set off by %j', (gap) => {
    const log = ['Loaded gs://before/x', unnamed, 'Flushed gs://after/y'].join(gap);
    expect(diagnose(log)).toMatchObject({ cause: 'missing-permission', bucket: null });
  });

  it.each(['step # saved gs://harmless/ckpt/#', 'gs://harmless/#'])(
    'ignores a run of lines like %j',
    (line) => {
      const run = Array.from({ length: 9 }, (_, i) => line.replaceAll('#', `${i}`));
      const log = [...run, "File system scheme 'gs' not implemented", ...run].join('\n');
      expect(diagnose(log)).toMatchObject({ cause: 'gs-path-unsupported', bucket: null });
    },
  );

  it('takes the bucket from the command that failed', () => {
    expect(diagnose(`$ gsutil ls gs://demo-data/a\n${unnamed}`).bucket).toBe('demo-data');
  });

  it('prefers the reason to the vaguer error that a client raises from it', () => {
    const log = `${refusal('Anonymous caller', 'storage.objects.list', 'demo-data')}\nFileNotFoundError: gs://demo-data/a`;
    expect(diagnose(log).cause).toBe('anonymous-caller');
  });

  it('finds an error wherever it lies in a long log', () => {
    const line = 'step 1 saved gs://harmless/ckpt\n';
    const error = REPORTS[0]!;
    // These counts move the error across the edge of the first window that is read.
    for (const after of [0, 30_000, ...Array.from({ length: 14 }, (_, i) => 8180 + i)]) {
      const log = `${line.repeat(2000)}${error.text}\n${line.repeat(after)}`;
      expect(fieldsOf(diagnose(log))).toEqual(fieldsOf(error));
    }
  });

  it.each(['\n', ' '])('finds the error after 50 MB of near matches joined by %j', (gap) => {
    const near = `a@b.co does not have storage. 403 s3://x${gap}`;
    const log = `${near.repeat(50e6 / near.length)}\n${refusal(TRAINER, 'storage.objects.get')}`;
    expect(diagnose(log).bucket).toBe('demo-data');
  });

  it('refuses text over the limit', () => {
    expect(() => diagnose('x'.repeat(MAX_INPUT_BYTES + 1))).toThrow(InputError);
  });
});
