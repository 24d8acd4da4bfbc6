import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { configFromText } from '../../src/io/config/load.js';
import { cloudLockFile, localLockFile, Lock } from '../../src/io/state/lock.js';
import { judgeMove } from '../../src/io/state/move.js';
import type { LoadedState } from '../../src/io/state/store.js';
import { parseState } from '../../src/io/terraform/state.js';
import { OWNER, PROJECT } from '../standin/index.js';
import { it } from '../support/fixtures.js';

describe('a move', () => {
  const config = configFromText(
    'project: demo-project\nbuckets: [{ name: ours, location: US }]',
    'a.yaml',
  );
  const backend = { type: 'local', settings: {} };
  const loaded = (names: string, lineage = 'one', serial = 1, marks = {}): LoadedState => {
    const resources = (names.match(/\w+/g) ?? []).map((name) => ({
      ...{ mode: 'managed', type: 'google_storage_bucket', name },
      instances: [{ attributes: { name } }],
    }));
    const state = parseState(JSON.stringify({ lineage, serial, resources }), '');
    return { backend, state, pending: { creations: [], grants: [], ...marks }, isRestored: false };
  };
  const [LEFT, ARRIVING] = [{ movedTo: backend }, { movedFrom: backend }];

  test.for([
    ['move', 'to an unused backend', loaded('ours'), loaded('')],
    ['move', 'that was cut off', loaded('ours', 'one', 1, LEFT), loaded('', 'two', 1, ARRIVING)],
    [
      'move',
      'back over a copy left behind',
      loaded('ours more', 'one', 2),
      loaded('ours', 'one', 1, LEFT),
    ],
    ['stay', 'that someone has made already', loaded('ours', 'one', 1, LEFT), loaded('')],
    ['stay', 'onto the same content', loaded('ours'), loaded('ours', 'two')],
    ['stay', 'onto a later version', loaded('ours'), loaded('ours more', 'one', 2)],
    ['stay', 'between two deployments that exist', loaded('theirs'), loaded('ours', 'two')],
    ['unrelated', "of another config's buckets", loaded('theirs'), loaded('')],
    ['occupied', 'onto another deployment', loaded('ours'), loaded('theirs', 'two')],
    [
      'diverged',
      'onto a copy with changes of its own',
      loaded('ours more', 'one', 2),
      loaded('ours'),
    ],
  ] as const)('is judged "%s" %s', ([verdict, , old, here]) => {
    expect(judgeMove(config, old, here)).toBe(verdict);
  });
});

describe('a lock', () => {
  it.for(['local', 'gs'])(
    '%s: is waited for, and missed once removed',
    async (kind, { sandbox, standIn }) => {
      standIn.addBucket('demo-state');
      const cloud = await CloudStorage.connect({ project: PROJECT, env: sandbox.env });
      const file =
        kind === 'gs'
          ? cloudLockFile(cloud, 'demo-state', 'lock')
          : localLockFile(sandbox.path('lock'));
      const [first, second] = [new Lock(file, 'it'), new Lock(file, 'it')];
      await first.acquire();
      const waiting = second.acquire();
      await first.check();
      await expect(second.check()).rejects.toThrow('was removed');

      if (kind === 'gs') await standIn.as(OWNER).delete('demo-state', 'lock');
      else rmSync(sandbox.path('lock'));
      await waiting;
      await expect(first.check()).rejects.toThrow('was removed');
      await first.release();
      await second.check();
    },
  );

  it('is abandoned only if its process has ended on this machine', async ({ sandbox }) => {
    const file = localLockFile(sandbox.path('lock'));
    await new Lock(file, 'it').acquire();
    const holder = JSON.parse(sandbox.read('lock'));
    const isAbandoned = async (text: string) => {
      sandbox.write('lock', text);
      return (await file.read())?.isAbandoned;
    };
    const ended = { ...holder, pid: spawnSync('true').pid };
    for (const dead of [ended, { ...holder, ID: 'an earlier process with this ID' }])
      expect(await isAbandoned(JSON.stringify(dead))).toBe(true);
    for (const other of [holder, { ...ended, Who: 'elsewhere' }])
      expect(await isAbandoned(JSON.stringify(other))).toBe(false);
    expect(await isAbandoned('')).toBe(false);
  });
});
