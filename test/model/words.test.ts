import { expect, test } from 'vitest';
import { nearestKnownLocation } from '../../src/model/bucket/locations.js';
import { bucketSchema, courseSchema } from '../../src/model/schema.js';
import { nearest } from '../../src/model/words.js';

const KEYS = [...Object.keys(bucketSchema.shape), ...Object.keys(courseSchema.shape), 'import'];

test.for([
  ['exlude', 'exclude'],
  ['raeders', 'readers'],
  ['tup', 'tpu'],
  ['end', 'ends'],
  ['heirarchial', 'hierarchical'],
  ['force_destroy', 'forceDestroy'],
  ['expires', 'expire'],
])('%s is a slip for %s', ([typed, meant]) => {
  expect(nearest(typed!, KEYS)).toBe(meant);
});

test.for([
  ...['include', 'includes', 'minOldVersions', 'unprotect', 'noVersioning', 'export'],
  ...['start', 'id', 'env', 'term', 'tags', 'owner', 'quota'],
])('%s is an opposite, or too far from any key', (typed) => {
  expect(nearest(typed, KEYS)).toBeUndefined();
});

test.each([
  ['EU-WEST4', 'europe-west4'],
  ['US-CENTRL1', 'us-central1'],
  ['ASIA-EAST9', 'asia-east1'],
])('suggests a region on the same continent for %s', (typed, meant) => {
  expect(nearestKnownLocation(typed)).toBe(meant);
});
