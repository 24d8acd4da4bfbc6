import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { literal, TEAM_SLUG } from '../../src/commands/handout/python.js';
import { PLACEHOLDER_TEXT } from '../../src/model/bucket/bucket.js';
import { teamSlug } from '../../src/model/course/course.js';
import type { StandIn } from '../standin/index.js';
import { python, runPython } from './python.js';
import {
  ANN,
  BOB,
  CAT,
  HOSTILE_TEAM,
  notebookCode,
  peopleOf,
  PROF,
  seed,
  writeConfig,
  writeCourse,
} from './support.js';

const KAGGLE = { on: 'kaggle' } as const;
const SHOW_TFDS = '\nprint("env", os.environ["TFDS_DATA_DIR"])';

const everyObject = (standIn: StandIn): string[] =>
  standIn
    .bucketNames()
    .flatMap((bucket) => standIn.objectNames(bucket).map((o) => `${bucket}/${o}`));

function placeholderIn(url: string): [bucket: string, name: string] {
  const [, bucket, path] = /^gs:\/\/([^/]+)\/(.*)$/.exec(url)!;
  return [bucket!, `${path}.keep`];
}

describe.each(['folders', 'buckets'])('layout: %s', (layout) => {
  python("each person's cell works in Colab and on Kaggle", async ({ sandbox, standIn }) => {
    writeCourse(sandbox, { layout });
    seed(sandbox);
    const before = everyObject(standIn);
    const people = await peopleOf(sandbox);
    expect(people).toHaveLength(4);

    for (const { email, cell, home, team, shared } of people) {
      for (const host of [{}, KAGGLE]) {
        const { code, stdout, stderr } = await runPython(sandbox, cell + SHOW_TFDS, email!, host);
        expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
        const datasets = `${home ?? shared}tensorflow_datasets`;
        expect(stdout.trim().split('\n')).toEqual([
          `You are signed in as ${email}.`,
          ...(home ? [`HOME ${home}: you can write and read`] : []),
          ...(team ? [`TEAM ${team}: you can write and read`] : []),
          `SHARED ${shared}: you can ${email === PROF ? 'write and read' : 'read'}`,
          ...(home ? [`CHECKPOINT_DIR ${home}checkpoints`] : []),
          `DATA_DIR ${datasets}`,
          ...(home ? [expect.stringContaining('run: %pip install orbax-checkpoint')] : []),
          `env ${datasets}`,
        ]);
      }
    }
    expect(everyObject(standIn)).toEqual(before);
    expect(standIn.requests().filter(({ query }) => query.name?.endsWith('.keep'))).toEqual([]);
  });

  python(
    'the notebook finds home and team, and restores placeholders',
    async ({ sandbox, standIn }) => {
      writeCourse(sandbox, { layout });
      seed(sandbox);
      const { home, team } = (await peopleOf(sandbox)).find(({ email }) => email === ANN)!;
      for (const url of [home!, team!])
        await standIn.as(`user:${ANN}`).delete(...placeholderIn(url));
      expect(standIn.objectText(...placeholderIn(home!))).toBeUndefined();
      const [first, second, third] = await notebookCode(sandbox);
      sandbox.write('my answer.py', 'print(42)');
      const typed = [
        second!.replace('TEAM_NAME = ""', () => `TEAM_NAME = ${literal(HOSTILE_TEAM)}`),
        third!.replace('FILE = ""', `FILE = ${literal(sandbox.path('my answer.py'))}`),
      ].join('\n');

      const { stdout, stderr } = await runPython(sandbox, `${first}\n${typed}`, ANN, {
        signedInAs: ANN.toUpperCase(),
      });
      expect(stderr).toBe('');
      expect(stdout).toContain(`HOME ${home}: you can write and read`);
      expect(stdout).toContain(`TEAM ${team}: you can write and read`);
      const [bucket, keep] = placeholderIn(home!);
      expect(standIn.objectText(bucket, keep.replace('.keep', 'hw1/my answer.py'))).toBe(
        'print(42)',
      );
      for (const url of [home!, team!])
        expect(standIn.objectText(...placeholderIn(url))).toBe(PLACEHOLDER_TEXT);
      const listed = standIn
        .requests()
        .filter(({ method, path }) => method === 'GET' && /\/[bo]$/.test(path));
      expect(listed.filter(({ query }) => !/(work|data)\/$/.test(query.prefix ?? ''))).toEqual([]);

      expect(await runPython(sandbox, `${first}\n${second}\n${third}`, BOB, KAGGLE)).toMatchObject({
        code: 0,
      });
    },
  );

  python(
    'the notebook shows who is signed in when it finds no home',
    async ({ sandbox, standIn }) => {
      writeCourse(sandbox, { layout });
      seed(sandbox);
      const before = everyObject(standIn);
      const [cell] = await notebookCode(sandbox);
      const primary = { signedInAs: 'c.smith@example.edu' };

      const lost = await runPython(sandbox, cell!, CAT, primary);
      expect(lost.code).toBe(1);
      expect(lost.stderr).toMatch(/RuntimeError: .*signed in as c\.smith@example\.edu\..*alias/);
      const unnamed = await runPython(sandbox, cell!, CAT, { signedInAs: '' });
      expect(unnamed.stderr).toMatch(/RuntimeError: .*Put your address in ADDRESS/);
      const withAlias = cell!.replace('ADDRESS = ""', 'ADDRESS = " Cat@example.edu"');
      expect(await runPython(sandbox, withAlias, CAT, primary)).toMatchObject({ code: 0 });

      for (const address of ['stranger@example.com', PROF]) {
        const { stderr } = await runPython(sandbox, cell!, address);
        expect(stderr).toContain(`RuntimeError: Found no home for ${address}`);
      }
      expect(everyObject(standIn)).toEqual(before);
    },
  );

  python("diagnose reads a dropped student's error", async ({ sandbox, standIn }) => {
    writeCourse(sandbox, { layout });
    const [cell] = await notebookCode(sandbox);
    const { home } = (await peopleOf(sandbox)).find(({ email }) => email === BOB)!;
    sandbox.write('roster.csv', `Email\n${CAT}\n`);
    seed(sandbox);
    // A dropped student's own bucket stays.
    if (layout === 'buckets') standIn.addBucket(placeholderIn(home!)[0]);
    sandbox.write('error.txt', (await runPython(sandbox, cell!, BOB)).stderr);
    expect((await sandbox.cli('diagnose', 'error.txt')).stdout).toContain(
      `${BOB} is not in the class. They have dropped`,
    );
  });

  python("the notebook explains a team's name that is wrong", async ({ sandbox }) => {
    writeCourse(sandbox, { layout });
    seed(sandbox);
    const [first, second] = await notebookCode(sandbox);
    // One that no team has, and another team's.
    for (const name of ['Blue Wales', 'Blue Whales']) {
      const typed = second!.replace('TEAM_NAME = ""', `TEAM_NAME = "${name}"`);
      const { stderr } = await runPython(sandbox, `${first}\n${typed}`, ANN);
      expect(stderr).toContain(`RuntimeError: Found no home for a team named '${name}'`);
      expect(stderr).not.toContain('"error"');
    }
  });

  python('a student with another account finds their home', async ({ sandbox }) => {
    const account = 'cat@example.com';
    writeCourse(sandbox, { layout, people: { [CAT]: { account } } });
    seed(sandbox);
    const { cell, home, member } = (await peopleOf(sandbox)).find(({ email }) => email === CAT)!;
    expect(member).toBe(`user:${account}`);
    const typed = (await notebookCode(sandbox))[0]!.replace('ADDRESS = ""', `ADDRESS = "${CAT}"`);
    for (const source of [cell, typed])
      expect((await runPython(sandbox, source, account)).stdout).toContain(
        `${home}: you can write`,
      );
  });

  python('after the course ends, a home is read-only', async ({ sandbox, standIn }) => {
    writeCourse(sandbox, { layout, ends: '2027-06-15' });
    seed(sandbox);
    const { cell, home } = (await peopleOf(sandbox)).find(({ email }) => email === ANN)!;
    standIn.setClock('2027-06-15T23:59:00Z');
    expect((await runPython(sandbox, cell, ANN)).stdout).toContain(`${home}: you can write`);
    await standIn.as(`user:${ANN}`).delete(...placeholderIn(home!));

    standIn.setClock('2027-06-16T00:00:00Z');
    for (const source of [cell, (await notebookCode(sandbox))[0]!]) {
      const { code, stdout } = await runPython(sandbox, source, ANN);
      expect(code).toBe(0);
      expect(stdout).toMatch(/^HOME .*: read-only for you\..*2027-06-15/m);
    }
  });
});

python('a failed check explains itself and cleans up', async ({ sandbox, standIn }) => {
  writeCourse(sandbox);
  seed(sandbox);
  const before = everyObject(standIn);
  const { cell } = (await peopleOf(sandbox)).find(({ email }) => email === CAT)!;

  const unlinked = await runPython(sandbox, cell, CAT, { on: 'unlinked kaggle' });
  expect(unlinked.stderr).toMatch(/RuntimeError: .*Add-ons/);
  const other = await runPython(sandbox, cell, BOB);
  expect(other.stderr).toContain(`You are signed in as ${BOB}. Google answered 403`);
  standIn.fail(({ query }) => query.alt === 'media', { status: 503 });
  expect((await runPython(sandbox, cell, CAT)).stderr).toContain('Google answered 503');
  expect(everyObject(standIn)).toEqual(before);
});

python('plain buckets get a cell for each kind of access', async ({ sandbox, standIn }) => {
  const folder = `ev"al's {x}\\ #/`;
  const bucket = {
    name: 'demo-data',
    location: 'us-central1',
    tpu: ['tpu-vm:123456789012'],
    admins: [PROF],
    readers: [BOB],
    folders: [{ path: folder, writers: [ANN], readers: [CAT] }],
  };
  writeConfig(sandbox, { buckets: [bucket] });
  seed(sandbox);
  const inner = `gs://demo-data/${folder}work/`;
  await standIn.as(`user:${ANN}`).delete(...placeholderIn(inner));
  const people = await peopleOf(sandbox);
  expect(people.map(({ email, home, shared }) => [email, home, shared]).sort()).toEqual([
    [ANN, inner, null],
    [BOB, null, 'gs://demo-data/'],
    [CAT, null, `gs://demo-data/${folder}`],
    [PROF, 'gs://demo-data/', null],
  ]);

  for (const { email, cell, home, shared } of people) {
    standIn.clearRequests();
    const { stdout, stderr } = await runPython(sandbox, cell, email!);
    expect(stderr).toBe('');
    expect(stdout).toContain(home ? `${home}: you can write` : `${shared}: you can read`);
    expect(standIn.requests().some(({ method }) => method !== 'GET')).toBe(home !== null);
  }
  expect(standIn.objectNames('demo-data')).toEqual([`${folder}work/.keep`]);
});

python("Python makes the same slug of a team's name as the model", async ({ sandbox }) => {
  const pieces = [
    ...`aZ9 -_:.'"\\/éÉñßøİıłǅﬁ²ΣσάйЁ東京ｶﾞがकि한❤😀`,
    '\u0301',
    '\ufe0f',
    'x'.repeat(29),
  ];
  const name = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((a) => a.join(''));
  const names = [HOSTILE_TEAM, ...fc.sample(name, { seed: 1, numRuns: 2000 })];
  const code = `import json\n${TEAM_SLUG}\nprint(json.dumps([team_slug(n) for n in [${names.map(literal).join(',\n')}]]))`;
  expect(JSON.parse((await runPython(sandbox, code, CAT)).stdout)).toEqual(names.map(teamSlug));
});
