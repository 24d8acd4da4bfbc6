import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import type { Page } from 'playwright-core';
import { describe, expect } from 'vitest';
import { diagnose } from '../../src/diagnose/diagnose.js';
import { refusal, REPORTS, TRAINER } from '../diagnose/reports.js';
import { zipOf } from '../roster/support.js';
import { CHECKOUT } from '../support/toolchains.js';
import { copied, inChromium as it, pageWidth, SMALL_PHONE } from './browser.js';

const ERROR = refusal(TRAINER, 'storage.objects.create');
const ANSWER = `${TRAINER} lacks storage.objects.create on gs://demo-data.`;
const OTHER_ERROR = refusal('ann@example.com', 'storage.objects.get');
const OTHER_ANSWER = 'ann@example.com lacks storage.objects.get on gs://demo-data.';
const LONG_LOG = `${'step 1234: loss 0.125, 98.7 examples/s\n'.repeat(52_000)}${ERROR}\n`;

const box = (page: Page) => page.getByLabel('Paste the whole error');
const picker = (page: Page) => page.getByLabel('Open a log or notebook');
const press = (page: Page, name: string) => page.getByRole('button', { name }).click();
const open = (page: Page, name: string, content: string | Uint8Array) =>
  picker(page).setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });

const expectAnswer = (page: Page, answer: string) =>
  expect.poll(() => page.locator('#summary').textContent(), { timeout: 60_000 }).toBe(answer);

/** Through the clipboard and the keyboard, as a person does. */
async function paste(page: Page, text: string): Promise<void> {
  await box(page).focus();
  await page.evaluate((copy) => (globalThis as any).navigator.clipboard.writeText(copy), text);
  await page.keyboard.press('ControlOrMeta+V');
}

/** Drags a real file or folder from outside the browser. */
async function drop(page: Page, path: string): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, x: 100, y: 100, data });
}

describe('an answer', () => {
  it('shows the text that decided it', async ({ page }) => {
    const log = `step 1\n${ERROR}\nexiting`;
    await paste(page, log);
    await expectAnswer(page, ANSWER);
    const shown = await page.locator('mark').textContent();
    expect(shown).toBe(diagnose(log).evidence);
    expect(shown).toContain('storage.objects.create');
  });

  it('has a fix to copy', async ({ page }) => {
    await press(page, 'Try an example');
    expect(await copied(page, 'config lines')).toBe('writers:\n  - "user:ada@example.com"');
  });

  it('makes no element from markup in an error or a file name', async ({ page }) => {
    const markup = '<img src="/seen"><script>document.title = "ran"</script>';
    await open(page, '<img src=seen>', `${markup} ${ERROR} ${markup}`);
    await expectAnswer(page, ANSWER);
    expect(await page.locator('main img, main script').count()).toBe(0);
  });

  it('never scrolls sideways', async ({ page }) => {
    const long = refusal(
      `${'a'.repeat(60)}@example.com`,
      'storage.objects.get',
      `${'b'.repeat(63)}/${'c'.repeat(300)}`,
    );
    for (const text of [long, ...REPORTS.map((report) => report.text)]) {
      await box(page).fill(text);
      expect(await pageWidth(page), text).toBe(SMALL_PHONE.width);
    }
  });

  it.for([
    ['a paste', (page: Page) => paste(page, ERROR)],
    [
      'a paste over longer text',
      async (page: Page) => {
        await box(page).fill('x '.repeat(500));
        await page.evaluate('scrollTo(0, 0)');
        await box(page).selectText();
        await paste(page, ERROR);
      },
    ],
    ['a file', (page: Page) => open(page, 'job.log', ERROR)],
    ['the example', (page: Page) => press(page, 'Try an example')],
  ] as const)('starts on the screen of a small phone after %s', async ([, give], { page }) => {
    // As with the keyboard open.
    const height = 360;
    await page.setViewportSize({ ...SMALL_PHONE, height });
    await give(page);
    const heading = page.getByRole('heading', { name: /lacks/ });
    const place = (await heading.boundingBox())!;
    expect(place.y).toBeGreaterThanOrEqual(0);
    expect(place.y + place.height).toBeLessThanOrEqual(height);
  });

  it('does not scroll the box away from someone who is typing', async ({ page }) => {
    await page.setViewportSize({ ...SMALL_PHONE, height: 360 });
    await box(page).pressSequentially('hello');
    await expectAnswer(page, diagnose('hello').summary);
    expect(await page.evaluate('scrollY')).toBe(0);
  });
});

describe('a file', () => {
  it('is read again after it has changed', async ({ page, sandbox }) => {
    for (const [text, answer] of [
      [ERROR, ANSWER],
      [OTHER_ERROR, OTHER_ANSWER],
    ] as const) {
      sandbox.write('job.log', text);
      await picker(page).setInputFiles(sandbox.path('job.log'));
      await expectAnswer(page, answer);
      expect(await box(page).getAttribute('placeholder')).toContain('job.log');
      expect(await picker(page).inputValue()).toBe('');
    }
  });

  it.for([
    ['the button', (page: Page) => press(page, 'Clear')],
    ['the chooser', (page: Page) => picker(page).setInputFiles([])],
  ] as const)('takes its answer along when cleared with %s', async ([, clear], { page }) => {
    await open(page, 'job.log', ERROR);
    await expectAnswer(page, ANSWER);
    await clear(page);
    await expectAnswer(page, '');
    expect(await page.locator('#result').textContent()).toBe('');
  });

  it('is read when dropped, on either view', async ({ page, sandbox }) => {
    sandbox.write('job.log', ERROR);
    await page.getByRole('link', { name: 'Make a bucket' }).click();
    await drop(page, sandbox.path('job.log'));
    await page.getByRole('heading', { name: ANSWER }).waitFor();
    await drop(page, sandbox.dir);
    await expectAnswer(page, "That can't be read.");
    expect(await page.locator('#result').textContent()).toContain('If it is a folder');
  });

  it('may be a notebook saved as UTF-16', async ({ page }) => {
    const text = JSON.stringify({
      cells: [{ cell_type: 'code', source: 'os.environ["COLAB_TPU_ADDR"]' }],
    });
    await open(page, 'old.ipynb', Buffer.from(`\ufeff${text}`, 'utf16le'));
    expect(await page.getByRole('listitem').first().textContent()).toMatch(
      /Cell 1.*COLAB_TPU_ADDR/,
    );
  });

  it('is named for what it is, whatever it is called', async ({ page }) => {
    const bytes = (text: string) => Buffer.from(`${text}${ERROR}`, 'latin1');
    for (const [content, answer] of [
      [readFileSync(join(CHECKOUT, 'docs/diagnose.png')), 'This is an image, not text.'],
      [zipOf({ 'job.log': ERROR }), 'This is a ZIP archive, not text.'],
      [bytes('\xff\xd8\xff\xe0'), 'This is an image, not text.'],
      [gzipSync(ERROR), 'This is a gzip archive, not text.'],
      [bytes('\0\0\0\x18ftypheic'), 'This is an image, not text.'],
      [createTar([{ name: 'job.log', data: ERROR }]), 'This is a tar archive, not text.'],
      [bytes('%PDF-1.7\n'), 'This is a PDF, not text.'],
      [' \n', 'This file is empty.'],
      [bytes('BM25 index built\nPKG ok\n'), ANSWER],
    ] as const) {
      await open(page, 'job.log', content);
      await expectAnswer(page, answer);
    }
  });

  it('is named as a picture when a screenshot is pasted', async ({ page }) => {
    await box(page).focus();
    await page.evaluate(`(async () => {
      const canvas = new OffscreenCanvas(8, 8);
      canvas.getContext('2d');
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
    })()`);
    await page.keyboard.press('ControlOrMeta+V');
    await expectAnswer(page, 'This is an image, not text.');
  });

  it('does not answer in place of what was typed while it loaded', async ({ page }) => {
    await page.evaluate(`{
      const read = FileReader.prototype.readAsText;
      FileReader.prototype.readAsText = function (file) {
        window.finish = () => new Promise((done) => { this.onloadend = done; read.call(this, file); });
      };
    }`);
    await open(page, 'job.log', ERROR);
    await expect.poll(() => page.evaluate('typeof finish'), { timeout: 60_000 }).toBe('function');
    await box(page).fill(OTHER_ERROR);
    await page.evaluate('finish()');
    await expectAnswer(page, OTHER_ANSWER);
  });
});

describe("the user's text", () => {
  it('is read whole, and kept out of the box, when it is 2 MB', async ({ page }) => {
    await paste(page, LONG_LOG);
    await expectAnswer(page, ANSWER);
    expect(await box(page).inputValue()).toBe('');
    expect(await box(page).getAttribute('placeholder')).toMatch(/2,0\d\d,\d{3} characters/);
    await paste(page, OTHER_ERROR);
    await expectAnswer(page, OTHER_ANSWER);
    await press(page, 'Undo');
    await expectAnswer(page, ANSWER);
  });

  it.for([
    [
      'the example, twice',
      async (page: Page) => {
        await press(page, 'Try an example');
        await press(page, 'Try an example');
      },
    ],
    ['Clear', (page: Page) => press(page, 'Clear')],
    [
      'a file',
      async (page: Page) => {
        await open(page, 'job.log', OTHER_ERROR);
        await expectAnswer(page, OTHER_ANSWER);
      },
    ],
  ] as const)('comes back with Undo after %s', async ([, replace], { page }) => {
    await paste(page, ERROR);
    await replace(page);
    expect(await box(page).inputValue()).not.toBe(ERROR);
    await press(page, 'Undo');
    expect(await box(page).inputValue()).toBe(ERROR);
    await expectAnswer(page, ANSWER);
  });
});

describe('the page', () => {
  it('is forbidden to call even its own server', async ({ page, complaints }) => {
    await expect(page.evaluate('fetch("/sent")')).rejects.toThrow('Failed to fetch');
    await expect.poll(() => complaints.join(), { timeout: 60_000 }).toMatch(/Blocked .*\/sent/);
    page.removeAllListeners('console');
    complaints.length = 0;
  });

  it('follows the dark setting', async ({ page }) => {
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);
  });
});

it("shows Kaggle's sign-in as a cell to copy", async ({ page }) => {
  const cells = [{ cell_type: 'code', outputs: [], source: ['pd.read_csv("gs://demo-data/a")'] }];
  await page.locator('#error').fill(JSON.stringify({ metadata: { kaggle: {} }, cells }));
  await page.getByRole('button', { name: 'Copy the notebook cell' }).first().click();
  await page.getByText('Copied').waitFor();
  expect(await page.evaluate('navigator.clipboard.readText()')).toMatch(
    /^import os, tempfile\nfrom kaggle_secrets[^]*\n {4}secret = /,
  );
});
