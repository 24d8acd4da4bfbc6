import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { expect } from 'vitest';
import { closeServer, listenOnLoopback } from '../standin/loopback.js';
import { it, provided } from '../support/fixtures.js';
import { CHECKOUT, findOnPath } from '../support/toolchains.js';

const executablePath =
  process.env.CHROMIUM_PATH ?? findOnPath('chromium') ?? findOnPath('chromium-browser');
const MISSING = 'chromium is missing. Put it on PATH, or set CHROMIUM_PATH.';

export const SMALL_PHONE = { width: 320, height: 568 };

/** Each test gets the page on a small phone, and fails if the page sends anything or complains. */
export const inChromium = provided(
  executablePath !== undefined,
  MISSING,
  it.extend<{ browser: Browser; page: Page; complaints: string[] }>({
    browser: [
      // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from the pattern
      async ({}, use) => {
        if (executablePath === undefined) throw new Error(MISSING);
        const browser = await chromium.launch({
          executablePath,
          args: ['--disable-gpu', '--disable-quic'],
        });
        await use(browser);
        await browser.close();
      },
      { scope: 'file' },
    ],
    // eslint-disable-next-line no-empty-pattern -- as above
    complaints: ({}, use) => use([]),
    page: async ({ browser, complaints }, use) => {
      const [served, requested]: [string[], string[]] = [[], []];
      const server = createServer((request, response) => {
        served.push(request.url!);
        response
          .setHeader('content-type', 'text/html')
          .end(readFileSync(join(CHECKOUT, 'web/index.html')));
      });
      const url = `${await listenOnLoopback(server)}/`;
      const page = await browser.newPage({
        viewport: SMALL_PHONE,
        permissions: ['clipboard-read', 'clipboard-write'],
      });
      page.setDefaultTimeout(120_000);
      page.on('request', (request) => requested.push(request.url()));
      page.on('console', (entry) => complaints.push(entry.text()));
      page.on('pageerror', (error) => complaints.push(error.message));
      await page.addInitScript(
        "addEventListener('securitypolicyviolation', (event) => console.error('Blocked ' + event.blockedURI))",
      );
      await page.goto(url);
      await use(page);
      await page.close();
      await closeServer(server);
      expect({ requested, served, complaints }).toEqual({
        requested: [url],
        served: ['/'],
        complaints: [],
      });
    },
  }),
);

export const pageWidth = (page: Page): Promise<number> =>
  page.evaluate('document.documentElement.scrollWidth');

export async function copied(page: Page, thing: string): Promise<string> {
  const button = page.getByRole('button', { name: `Copy the ${thing}`, exact: true });
  await button.click();
  await button.getByText('Copied').waitFor();
  return page.evaluate('navigator.clipboard.readText()');
}

/** Fills in "Make a bucket". The keys are the starts of its labels. */
export async function fillForm(
  page: Page,
  answers: Record<string, string | boolean>,
): Promise<void> {
  await page.getByRole('link', { name: 'Make a bucket' }).click();
  await page.locator('#location option').first().waitFor({ state: 'attached' });
  for (const [label, value] of Object.entries(answers)) {
    const field = page.locator('#form').getByLabel(label);
    if (typeof value === 'boolean') await field.setChecked(value);
    else if (label === 'Region') await field.selectOption(value);
    else await field.fill(value);
    await field.blur();
  }
}
