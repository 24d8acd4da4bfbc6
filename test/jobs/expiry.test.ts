import { expect, it } from 'vitest';
import { describeRule } from '../../src/model/bucket/lifecycle.js';
import { allRules } from '../../src/model/bucket/storage.js';
import { deploymentOf, faultsOf, oneBucket } from '../model/support.js';

it('deleteAfterDays is a delete rule for the whole bucket', () => {
  const [bucket] = deploymentOf(oneBucket({ deleteAfterDays: 30, expire: { 'tmp/': 7 } })).buckets;
  expect(allRules(bucket!.storage).map(describeRule)).toEqual([
    'Objects under tmp/ are deleted after 7 days.',
    'Objects are deleted after 30 days.',
  ]);
});

it.for([
  [{ expire: 30 }, /"deleteAfterDays"/],
  [{ expire: { '': 30 } }, /"deleteAfterDays: 30"/],
  [{ expire: { '*': 30 } }, /"deleteAfterDays: 30"/],
  [{ deleteAfter: 30 }, /Did you mean "deleteAfterDays"/],
  [{ deleteAfterDays: 0 }, /Use 1 to/],
  [{ deleteAfterDays: 30, manage: 'grants' }, /Remove it/],
] as const)('%j is refused with its fix', ([keys, fix]) => {
  expect(faultsOf(oneBucket(keys))).toMatchObject([{ fix: expect.stringMatching(fix) }]);
});

it('a default never reaches an imported bucket', () => {
  const config = oneBucket({ manage: 'import' }, { defaults: { deleteAfterDays: 30 } });
  expect(allRules(deploymentOf(config).buckets[0]!.storage)).toEqual([]);
});
