import { expect, it } from 'vitest';
import { rowsOf } from '../../src/commands/explain/cost-text.js';
import { configFromText } from '../../src/io/config/load.js';
import { type BucketCost, estimateCost } from '../../src/model/cost/estimate.js';
import { resolveWorkload, softDeleteExample } from '../../src/model/cost/workload.js';
import { twoRegions } from '../jobs/support.js';
import { deploymentOf } from '../model/support.js';

function costOf(settings: object): BucketCost {
  const buckets = [{ name: 'demo-data', location: 'us-central1', ...settings }];
  const { deployment } = configFromText(JSON.stringify({ project: 'demo-project', buckets }), 'c');
  return estimateCost(deployment.buckets, resolveWorkload({ size: '1000GiB' })).buckets[0]!;
}

it('prices storage, soft delete and a full read', () => {
  expect(costOf({})).toMatchObject({
    monthly: {
      storage: { usd: 20, basis: 'confirmed' },
      softDelete: { gib: 1680, usd: 33.6 },
      oldVersions: { usd: 0 },
      earlyDeletion: { usd: 0 },
      replication: { usd: 0 },
    },
    fullRead: {
      sameRegion: { usd: 0 },
      otherRegion: { usd: 20 },
      colab: { low: { usd: 0 }, high: { usd: 120, basis: 'assumed' } },
    },
  });
  expect(softDeleteExample(7)).toContain('1,680 GiB: about $33.60 a month in place of $0.20');
  expect(costOf({ softDeleteDays: 0 }).monthly.softDelete.usd).toBe(0);
});

it('keeps capped versions beside soft delete, and lets uncapped ones grow', () => {
  expect(costOf({ versioning: true, maxOldVersions: 3 }).monthly).toMatchObject({
    oldVersions: { gib: 30 },
    softDelete: { gib: 1680 },
  });
  expect(costOf({ versioning: true })).toMatchObject({
    versionsGrow: true,
    monthly: { oldVersions: { gib: 7200 }, softDelete: { gib: 0 } },
  });
});

it("adds a cold class's retrieval and minimum stay", () => {
  expect(costOf({ storageClass: 'NEARLINE', softDeleteDays: 0 })).toMatchObject({
    monthly: { storage: { usd: 10 }, earlyDeletion: { usd: 72 } },
    fullRead: { sameRegion: { usd: 10 }, otherRegion: { usd: 30 } },
  });
});

it('charges a multi-region for every read, and a dual-region for none at home', () => {
  expect(costOf({ location: 'US' })).toMatchObject({
    monthly: { replication: { usd: 144 } },
    fullRead: { sameRegion: { usd: 20 } },
  });
  expect(costOf({ location: 'NAM4' }).fullRead.sameRegion.usd).toBe(0);
});

it('prices each bucket for its purpose, and totals both kinds of job', () => {
  const { buckets, total } = estimateCost(deploymentOf(twoRegions()).buckets, resolveWorkload({}));
  const [checkpoints, data, cache] = buckets.filter(({ location }) => location === 'US-EAST5');
  expect(data).toMatchObject({
    total: { replacedUsd: 2, keptUsd: 2 },
    fullRead: { fromRegions: { 'europe-west4': { usd: 5 } } },
  });
  expect(checkpoints).toMatchObject({
    keptCheckpoints: { gib: 7200, grows: true },
    total: { replacedUsd: 0.6, keptUsd: 144 },
    fullRead: { fromRegions: { 'europe-west4': { usd: 0.5 } } },
  });
  expect(cache!.total.keptUsd).toBe(0);
  expect(total).toEqual({ replacedUsd: 5.2, keptUsd: 292 });
  expect(costOf({ readers: 'tpu-vm', admins: 'me@example.com' }).total.keptUsd).toBe(20);
});

const deleting = (condition: object) => ({
  versioning: true,
  settings: { lifecycleRule: [{ action: { type: 'Delete' }, condition }] },
});

it.each([
  [deleting({ numNewerVersions: 3 }), 20, 7200],
  [deleting({ daysSinceNoncurrentTime: 2 }), 480, 7200],
  [deleting({ numNewerVersions: 3, matchesPrefix: ['logs/'] }), 7200, 7200],
  [deleting({ age: 3, withState: 'LIVE' }), 7200, 2400],
  [{ deleteAfterDays: 3 }, 0, 2400],
  [{ expire: { 'checkpoints/': 3 }, softDeleteDays: 0 }, 0, 720],
  [{ expire: { 'tmp/': 3 } }, 0, 7200],
])('follows the delete rules of %j', (settings, oldGib, keptGib) => {
  const cost = costOf(settings);
  expect([cost.monthly.oldVersions.gib, cost.keptCheckpoints.gib]).toEqual([oldGib, keptGib]);
  expect(rowsOf(cost).join().includes('until your delete rule')).toBe(keptGib < 7200);
});

it.each([
  [{ location: 'europe-west4' }, 'unconfirmed'],
  [{ location: 'me-west1' }, 'assumed'],
  [{ location: 'us-west4', storageClass: 'COLDLINE' }, 'assumed'],
  [{ manage: 'import' }, 'assumed'],
])('marks the price for %j as %s', (settings, basis) => {
  expect(costOf(settings).monthly.storage.basis).toBe(basis);
});

it.each([
  ['2TiB', 2048],
  ['1.5 t', 1536],
  ['512Mi', 0.5],
  ['500GB', 465.66],
  ['0', 0],
])('reads the size %s', (size, gib) => {
  expect(resolveWorkload({ size }).sizeGib).toBeCloseTo(gib);
});

it('names every bad flag at once', () => {
  expect(() =>
    resolveWorkload({ size: '500', checkpointSize: '-1GB', checkpointsPerDay: 'hourly' }),
  ).toThrow(/--size: "500"[^]*--checkpoint-size: "-1GB"[^]*--checkpoints-per-day: "hourly"/);
});
