import { pathToFileURL } from 'node:url';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { LEVELS } from '../../src/model/access/roles.js';
import { REGIONS } from '../../src/model/bucket/locations.js';
import { deploymentOf } from '../model/support.js';
import { CHECKOUT } from '../support/toolchains.js';
import { copied, fillForm, inChromium as it, pageWidth, SMALL_PHONE } from './browser.js';

const FORM = { 'Project ID': 'demo-project', 'Bucket name': 'demo-data' };

const faults = (page: Page) => page.locator('[aria-invalid] ~ [aria-live] p').allTextContents();
const text = async (page: Page, selector: string) =>
  (await page.locator(selector).allTextContents()).join('\n');

it('gives no cell and no complaint until it is filled in', async ({ page }) => {
  await fillForm(page, { 'Project ID': 'demo-project' });
  expect(await page.locator('#make-view pre, .faults p').count()).toBe(0);
  await fillForm(page, FORM);
  expect(await copied(page, 'cell')).toContain('BUCKET = "demo-data"');
  // Someone who works alone is an Owner, and needs no grant.
  expect(await text(page, '#warnings')).toBe('');
});

it("explains each mistake beside its field, in the page's own terms", async ({ page }) => {
  for (const [label, value, words] of [
    ['Project ID', '123456789012', "the project's number, not its ID"],
    ['Project ID', 'my project', 'has a space'],
    ['Bucket name', 'data!"); import os', 'has the character "!"'],
    ['Bucket name', 'gs://demo-data/runs', 'Use demo-data'],
    ['Bucket name', 'my-{team}', 'Use my-team'],
    ['Bucket name', 'google-data', 'reserved by Google'],
    ['Read and write', 'allUsers', 'would make the bucket public'],
    ['Only read', 'ada@example,com', '"ada@example" is not an email address'],
    ['Full control', '<img/src=seen>', 'it has the character "/"'],
  ] as const) {
    await fillForm(page, { ...FORM, [label]: value });
    const said = (await faults(page)).join();
    expect(said).toContain(words);
    expect(said).not.toMatch(/projectNumber|waive|gcloud|"folders"|locations/);
    expect(await page.locator('[aria-invalid]').count()).toBe(1);
    expect(await text(page, '#waiting')).toContain(`finished “${label}”.`);
    expect(await page.locator('#make-view pre, main img').count()).toBe(0);
    await fillForm(page, { [label]: '' });
  }
});

it('waits until a field is left, then offers the corrected name', async ({ page }) => {
  await fillForm(page, { 'Project ID': 'demo-project' });
  await page.getByLabel('Bucket name').pressSequentially('Café Data');
  expect(await faults(page)).toEqual([]);
  await page.keyboard.press('Tab');
  await page.getByRole('button', { name: 'Use cafe-data' }).click();
  expect(await faults(page)).toEqual([]);
  expect(await copied(page, 'cell')).toContain('BUCKET = "cafe-data"');
});

it('warns without naming a config key', async ({ page }) => {
  await fillForm(page, { ...FORM, 'Bucket name': 'data.example.com', 'Only read': 'colab-tpu' });
  const warnings = await text(page, '#warnings p');
  expect(warnings).toMatch(/All of old Colab shared[^]*verified/);
  expect(warnings).not.toMatch(/waive|"writers"|403/);
});

it('gives each level its own accounts, however they were pasted', async ({ page }) => {
  await fillForm(page, {
    'Project ID': ' demo-project ',
    'Bucket name': 'gs://1e3/',
    Region: 'Netherlands (europe-west4)',
    'Read and write': `tpu-vm, Ada L <ada@example.com>, "O'Brien, Pat" <O'Brien@example.com>; Roe, Jo <jo@example.com>`,
    'Only read': 'Lab <lab@googlegroups.com>\ngroup: all@example.com gke:a/b, ',
    'Full control': 'bo@example.com Cy <cy@example.com>',
    'Soft delete': false,
  });
  const [bucket] = deploymentOf(await copied(page, 'config')).buckets;
  expect(bucket).toMatchObject({
    name: '1e3',
    location: 'EUROPE-WEST4',
    storage: { softDeleteDays: 0 },
  });
  const users = (...names: string[]) => names.map((name) => `user:${name}@example.com`);
  const expected = {
    writers: ['tpu-vm', ...users('ada', "o'brien", 'jo')],
    readers: ['group:lab@googlegroups.com', 'group:all@example.com', 'gke:a/b'],
    admins: users('bo', 'cy'),
  };
  expect(bucket!.grants.map(({ key, role }) => `${key} ${role}`).sort()).toEqual(
    Object.entries(expected)
      .flatMap(([level, keys]) =>
        keys.flatMap((key) => LEVELS[level as 'readers'].map((role) => `${key} ${role}`)),
      )
      .sort(),
  );
  const summary = await text(page, '#access tr');
  expect(summary).toContain('ada@example.comCan read, write and delete files');
  expect(summary).toContain('Everyone in the group lab@googlegroups.comCan only read');
  expect(await pageWidth(page)).toBe(SMALL_PHONE.width);
});

it('offers the regions that exist and no other, and says which to take', async ({ page }) => {
  await fillForm(page, {});
  const options = await page.locator('#location option').all();
  const values = await Promise.all(options.map((option) => option.getAttribute('value')));
  expect(values.sort()).toEqual([...REGIONS].sort());
  expect(await text(page, '#location :checked')).toBe('Iowa (us-central1)');
  expect(await text(page, '#location-hint')).toContain('keep Iowa');
});

it('shows the total from the start, and what soft delete adds to it', async ({ page }) => {
  await fillForm(page, {});
  expect(await page.locator('#total').isVisible()).toBe(true);
  expect(await text(page, '#total, #saving')).toMatch(/\$36\.20 a month[^]*would save \$33\.60/);
  expect(await text(page, '#cost tr')).toMatch(/Colab.*\$0\.00 to \$12\.00/);
  await fillForm(page, { 'Soft delete': false });
  expect(await text(page, '#total, #saving')).toMatch(/\$2\.60 a month[^]*saves \$33\.60/);
  await fillForm(page, { 'Size of one checkpoint': '', 'Soft delete': true });
  expect(await text(page, '#total')).toBe('About $2.00 a month');
  await fillForm(page, { 'Size of one checkpoint': 'big' });
  expect(await faults(page)).toEqual([expect.stringContaining('"big" is not a size')]);
  expect(await text(page, '#total, #cost tr')).not.toContain('$');
});

it('keeps the answers over a reload, until the form is cleared', async ({ browser }) => {
  const page = await browser.newPage({ offline: true });
  await page.goto(`${pathToFileURL(join(CHECKOUT, 'web/index.html'))}#make-a-bucket`);
  const answers = { Region: 'asia-east1', 'Only read': 'ada@example.com', 'Soft delete': false };
  await fillForm(page, { ...FORM, ...answers });
  const config = await text(page, '#config pre');
  await page.reload();
  expect(await page.locator('#config pre').textContent()).toBe(config);
  await page.getByRole('button', { name: 'Clear the form' }).click();
  await page.reload();
  await fillForm(page, {});
  expect(await page.getByLabel('Project ID').inputValue()).toBe('');
  expect(await page.getByLabel('Region').inputValue()).toBe('us-central1');
  await page.close();
});

it('opens at the form from a link, as a file and offline', async ({ browser }) => {
  const page = await browser.newPage({ offline: true });
  await page.goto(`${pathToFileURL(join(CHECKOUT, 'web/index.html'))}#make-a-bucket`);
  expect(await page.getByRole('heading', { level: 1 }).allTextContents()).toEqual([
    'Make a bucket',
  ]);
  await fillForm(page, FORM);
  expect(await page.locator('#config pre').textContent()).toContain('demo-data');
  await page.close();
});
