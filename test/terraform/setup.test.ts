import { rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { LOCK_FILE, Setup } from '../../src/io/terraform/setup.js';
import { variablesFor } from '../../src/io/terraform/variables.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const provider = (name: string, hashes = '') =>
  `provider "example.com/hashicorp/${name}" {\n  version = "7.33.0"\n${hashes}}\n`;
const HASHES = '  hashes = [\n    "h1:abc+/=",\n    "zh:0123",\n  ]\n';
const LOCKED = provider('google', HASHES) + provider('random', HASHES);
const GCS = { backend: { gcs: { bucket: 'demo-state', prefix: 'a' } } };
const PROVIDER = 'cache/provider';

const writeBlock = (sandbox: Sandbox, terraform: object) =>
  sandbox.write('cdk.tf.json', JSON.stringify({ terraform }));

async function setUp(sandbox: Sandbox, terraform: object = GCS, lock = LOCKED) {
  writeBlock(sandbox, terraform);
  sandbox.write(LOCK_FILE, lock);
  sandbox.write(PROVIDER, 'as made');
  sandbox.write('.terraform/providers/other', '');
  symlinkSync(sandbox.path('cache'), sandbox.path('.terraform/providers/linked'));
  const setup = new Setup('terraform', sandbox.dir);
  expect(setup.isCurrent()).toBe(false);
  await setup.renew(async () => undefined);
  expect(setup.isCurrent()).toBe(true);
  return setup;
}

describe('a setup lapses', () => {
  const changes: Record<string, (sandbox: Sandbox) => void> = {
    'when a provider is rewritten, though its size and mtime are put back': (sandbox) => {
      const { atime, mtime, ctimeMs } = statSync(sandbox.path(PROVIDER));
      // File times come from a coarse clock.
      do sandbox.write(PROVIDER, 'altered');
      while (statSync(sandbox.path(PROVIDER)).ctimeMs === ctimeMs);
      utimesSync(sandbox.path(PROVIDER), atime, mtime);
    },
    'when a file is added beside a provider': (sandbox) => sandbox.write('cache/a-provider', ''),
    'when the cache is gone': (sandbox) => rmSync(sandbox.path('cache'), { recursive: true }),
    'when a checksum changes': (sandbox) => sandbox.write(LOCK_FILE, LOCKED.replace('abc', 'abd')),
    'when a kill has left the lock without checksums': (sandbox) =>
      sandbox.write(LOCK_FILE, provider('google') + provider('random')),
    'when the backend changes': (sandbox) =>
      writeBlock(sandbox, { backend: { gcs: { bucket: 'demo-state', prefix: 'b' } } }),
  };
  for (const [name, change] of Object.entries(changes)) {
    it(name, async ({ sandbox }) => {
      const setup = await setUp(sandbox);
      change(sandbox);
      expect(setup.isCurrent()).toBe(false);
    });
  }

  it('when init fails', async ({ sandbox }) => {
    const setup = await setUp(sandbox);
    await expect(setup.renew(() => Promise.reject(new Error('offline')))).rejects.toThrow();
    expect(setup.isCurrent()).toBe(false);
  });

  it('not for the order of keys', async ({ sandbox }) => {
    const setup = await setUp(sandbox);
    writeBlock(sandbox, { backend: { gcs: { prefix: 'a', bucket: 'demo-state' } } });
    expect(setup.isCurrent()).toBe(true);
  });
});

describe('the lock that a command sees', () => {
  const BARE = provider('google') + provider('random');
  const crlf = (text: string) => text.replaceAll('\n', '\r\n');
  const COMMENTED = provider('google', '  hashes = [\n    "h1:abc=", # [linux]\n  ]\n');
  const cases: [string, object, string, string][] = [
    ['has versions only', GCS, LOCKED, BARE],
    ['has versions only, after git has changed its line ends', GCS, crlf(LOCKED), crlf(BARE)],
    ['is whole where someone has edited the list', GCS, COMMENTED, COMMENTED],
    ['is whole for the remote backend', { backend: { remote: {} } }, LOCKED, LOCKED],
  ];
  for (const [name, terraform, lock, seen] of cases) {
    it(name, async ({ sandbox }) => {
      const setup = await setUp(sandbox, terraform, lock);
      expect(await setup.withoutRehashing(async () => sandbox.read(LOCK_FILE))).toBe(seen);
      expect(sandbox.read(LOCK_FILE)).toBe(lock);
    });
  }

  it('is put back after a failure', async ({ sandbox }) => {
    const setup = await setUp(sandbox);
    await expect(setup.withoutRehashing(() => Promise.reject(new Error('403')))).rejects.toThrow();
    expect(setup.isCurrent()).toBe(true);
  });
});

it("leaves the provider's log on for someone who asks for a log", () => {
  const backend = { type: 'local', settings: {} };
  expect(variablesFor(backend, {})).toMatchObject({ TF_LOG_SDK: 'off' });
  for (const name of ['TF_LOG', 'TF_LOG_PROVIDER', 'TF_LOG_SDK'])
    expect(variablesFor(backend, { [name]: 'debug' })).not.toHaveProperty('TF_LOG_SDK');
});
