import { describe, expect } from 'vitest';
import { LOCK_FILE, Initializer } from '../../src/io/terraform/setup.js';
import { variablesFor } from '../../src/io/terraform/variables.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const provider = (name: string, hashes: string) =>
  `provider "example.com/hashicorp/${name}" {\n  version = "7.33.0"\n${hashes}}\n`;
const HASHES = '  hashes = [\n    "h1:abc+/=",\n    "zh:0123",\n  ]\n';
const LOCKED = provider('google', HASHES) + provider('random', HASHES);
const GCS = { backend: { gcs: { bucket: 'demo-state', prefix: 'a' } } };

const writeBlock = (sandbox: Sandbox, terraform: object) =>
  sandbox.write('cdk.tf.json', JSON.stringify({ terraform }));

async function setUp(sandbox: Sandbox) {
  writeBlock(sandbox, GCS);
  sandbox.write(LOCK_FILE, LOCKED);
  sandbox.write('.terraform/providers/other', '');
  const setup = new Initializer('terraform', sandbox.dir);
  expect(setup.isCurrent()).toBe(false);
  await setup.renew(async () => undefined);
  expect(setup.isCurrent()).toBe(true);
  return setup;
}

describe('a setup lapses', () => {
  const changes: Record<string, (sandbox: Sandbox) => void> = {
    'when a checksum changes': (sandbox) => sandbox.write(LOCK_FILE, LOCKED.replace('abc', 'abd')),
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

it('a provider is unlocked alone, whatever the line ends', async ({ sandbox }) => {
  for (const end of ['\n', '\r\n']) {
    const setup = new Initializer('terraform', sandbox.dir);
    sandbox.write(LOCK_FILE, LOCKED.replaceAll('\n', end));
    setup.unlockProviders(['example.com/hashicorp/google']);
    expect(sandbox.read(LOCK_FILE)).toBe(provider('random', HASHES).replaceAll('\n', end));
  }
});

it("leaves the provider's log on for someone who asks for a log", () => {
  const backend = { type: 'local', settings: {} };
  expect(variablesFor(backend, {})).toMatchObject({ TF_LOG_SDK: 'off' });
  for (const name of ['TF_LOG', 'TF_LOG_PROVIDER', 'TF_LOG_SDK'])
    expect(variablesFor(backend, { [name]: 'debug' })).not.toHaveProperty('TF_LOG_SDK');
});
