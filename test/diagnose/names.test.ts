// A grant goes to the account and the bucket that the error names, or to neither.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { refusal, TRAINER } from './reports.js';

const GENERIC = 'the Google Cloud Storage object';
const PIECES = [
  ...'*`\'"<>()[]{}:;,.?!&#=$%@|\\^~+-_aX9é…',
  ...['**', '<b>', '<i>x</i>', '[x]', '&amp;', '%41', '\\x41', '?a=', ',a=', '`id`', '$(id)'],
  ...['[x](https://example.com)', 'bucket=', '","', '\u200b', '\x1b[1m'],
];
const insertion = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 })
  .map((pieces) => pieces.join(''));
const INVISIBLE = /\u200b|\x1b\[1m|<b>|\\(?=[._*@-])/g; // eslint-disable-line no-control-regex -- a colour code

/** Beside a quote or another escape, `\n` is a line break, and so a real delimiter. */
const isEscapedBreak = (text: string) => text.includes('\\n') && /["']|\\.*\\/.test(text);

/** The name with something inserted, and the same as a reader would see it. */
const changed = (name: string) =>
  fc.tuple(fc.integer({ min: 1, max: name.length - 1 }), insertion).map(([at, text]) => {
    const written = name.slice(0, at) + text + name.slice(at);
    return { written, seen: written.replace(INVISIBLE, '').replaceAll("\\'", "'") };
  });

describe('whatever is inserted into a name, the answer is that name or unknown', () => {
  it.each<(name: string) => string>([
    (name) => refusal(TRAINER, 'storage.objects.get', `${name}/a`),
    (name) => `Error reading gs://${name}/a: ${refusal(TRAINER, 'storage.objects.get', GENERIC)}`,
    (name) => `$ gsutil ls gs://${name}\n${refusal(TRAINER, 'storage.objects.get', GENERIC)}`,
    (name) => `BucketNotFoundException: 404 gs://${name} bucket does not exist.`,
  ])('for a bucket in error %#', (error) => {
    fc.assert(
      fc.property(changed('acme-train'), ({ written, seen }) => {
        fc.pre(!isEscapedBreak(written));
        expect([null, seen], written).toContain(diagnose(error(written)).bucket);
      }),
      { seed: 403, numRuns: 1500 },
    );
  });

  it('for an account', () => {
    fc.assert(
      fc.property(changed('tpurunner@example.com'), ({ written, seen }) => {
        const { principal } = diagnose(refusal(written, 'storage.objects.get'));
        expect([null, `user:${seen.toLowerCase()}`], written).toContain(principal);
      }),
      { seed: 403, numRuns: 3000 },
    );
  });
});

it.each([
  ['gs://acme-train**/a', null],
  ['gs://my<b>x</b>data/a', null],
  ['gs://acme-train?/a', null],
  ['gs://t5-xxxl-weights/a', 't5-xxxl-weights'],
  ['<b>gs://acme-train</b>', 'acme-train'],
  ['gs://acme-<wbr>train/a', 'acme-train'],
])('reads %s as %s', (path, bucket) => {
  expect(diagnose(refusal(TRAINER, 'storage.objects.get', path)).bucket).toBe(bucket);
});

describe('a refused copy', () => {
  const request = (to: string) =>
    `Forbidden: 403 POST https://storage.googleapis.com/storage/v1/b/source/o/a/rewriteTo/b/${to}/o/b: `;
  it.each([
    [request('target'), 'create', 'target'],
    [request('target'), 'delete', 'target'],
    [request('target'), 'get', 'source'],
    [request('***'), 'create', null],
    ['$ gsutil cp gs://source/a gs://target/b\n', 'create', 'target'],
    ['$ gsutil cp gs://source/a gs://target/b\n', 'list', null],
    ['$ gsutil cp gs://source/a gs://<redacted>/b\n', 'create', null],
    ['$ gsutil -m cp -r gs://source/a $TARGET\n', 'create', null],
    ['$ gsutil cp gs://source/a .\n', 'get', 'source'],
    ['$ gsutil cp -r out gs://target/\n', 'create', 'target'],
    ['Failed to copy gs://source/a to gs://target/b: 403 ', 'create', 'target'],
    ['Failed to copy gs://source/a to gs://xxxx/b: 403 ', 'create', null],
  ])('after %j, for %s, is about %s', (lead, verb, bucket) => {
    const message = `${TRAINER} does not have storage.objects.${verb} access to ${GENERIC}.`;
    const error = lead.endsWith('\n') ? `AccessDeniedException: 403 ${message}` : message;
    expect(diagnose(lead + error)).toMatchObject({ cause: 'missing-permission', bucket });
  });
});
