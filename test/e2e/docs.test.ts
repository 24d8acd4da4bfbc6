import { existsSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { COMMANDS } from '../../src/cli/commands.js';
import { ADVICE } from '../../src/diagnose/advice/causes.js';
import { configFromText } from '../../src/io/config/load.js';
import { WARNING_IDS } from '../../src/model/checks/ids.js';
import { bucketSchema, configSchema, courseSchema, fleetSchema } from '../../src/model/schema.js';
import { furnish } from '../demo/shell.js';
import { expectExit } from '../support/deploying.js';
import { e2e, it, withGcloud } from '../support/fixtures.js';
import { blocksOf, codeIn, PAGES, textOf } from '../support/pages.js';
import type { Sandbox } from '../support/sandbox.js';
import { CHECKOUT } from '../support/toolchains.js';

const pagesWith = (language: string) => PAGES.filter((page) => codeIn(page, language).length > 0);

const PART = '# Part of tpu-bucket.yaml';
const FILES: Record<string, string> = { csv: 'roster.csv', log: 'error.txt' };
const MY_DATA =
  'project: demo-project\nprojectNumber: 123456789012\nbuckets: [{ name: my-data, location: us-central1 }]\n';

/** Each of these guides goes on from the one before it. Any other page starts from nothing. */
const SERIES = [
  ['setup', 'adds-and-drops', 'student-403', 'team-tpus', 'collecting', 'end-of-term'].map(
    (name) => `docs/instructors/${name}.md`,
  ),
  ['auditing', 'offboarding', 'failed-deploy'].map((name) => `docs/platform/${name}.md`),
];

/** What a page takes its reader to have already. */
const GIVEN: Record<string, (sandbox: Sandbox) => unknown> = {
  'docs/reference/checking.md': (sandbox) => sandbox.write('tpu-bucket.yaml', MY_DATA),
  'docs/reference/diagnose.md': (sandbox) => {
    sandbox.write('tpu-bucket.yaml', MY_DATA);
    sandbox.write(
      'error.txt',
      '403 123456789012-compute@developer.gserviceaccount.com does not have storage.objects.list access to my-data.',
    );
  },
  'docs/platform/migrating.md': ({ standIn }) => {
    for (const name of ['old-data', 'old-evals'])
      standIn.addBucket(name, { location: 'US-CENTRAL1' });
  },
  'docs/platform/auditing.md': async (sandbox) => {
    sandbox.write('tpu-bucket.yaml', codeIn('docs/platform/auditing.md', 'yaml')[0]!);
    expectExit(await sandbox.cli('deploy', '--yes'), 0);
    sandbox.standIn.grant('demo-data', 'roles/storage.objectViewer', 'user:guest@example.com');
  },
  'docs/instructors/collecting.md': ({ standIn }) => {
    standIn.setClock('2027-02-01T00:00:00Z');
    standIn.putObject('cs101-spring', 'students/ann@example.edu/work/hw1/a.py', 'print(1)');
    standIn.setClock();
  },
};

/** A part sets its keys in the config. It names the bucket that it is for. */
function withPart(config: any, part: any): any {
  const buckets = config.buckets?.map((bucket: any) => ({
    ...bucket,
    ...part.buckets?.find(({ name }: any) => name === bucket.name),
  }));
  const course = config.course && { ...config.course, ...part.course };
  return { ...config, ...part, buckets, course };
}

/** The lines must all be printed, in this order. `…` stands for any text. */
function shownOutput(block: string): RegExp {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = block.split('\n').filter((line) => line !== '' && line !== '…');
  return new RegExp(
    lines.map((line) => `^${line.split('…').map(literal).join('.*')}$`).join('[^]*?'),
    'm',
  );
}

async function follow(pages: readonly string[], sandbox: Sandbox): Promise<void> {
  const env = furnish(sandbox);
  let [cwd, printed] = ['.', ''];
  for (const page of pages) {
    await GIVEN[page]?.(sandbox);
    for (const { language, code } of blocksOf(page)) {
      const config = join(cwd, 'tpu-bucket.yaml');
      if (language === 'text') expect(printed, page).toMatch(shownOutput(code));
      else if (language in FILES) sandbox.write(join(cwd, FILES[language]!), code);
      else if (language === 'yaml' && !code.startsWith(PART)) sandbox.write(config, code);
      else if (language === 'yaml')
        sandbox.write(config, JSON.stringify(withPart(parse(sandbox.read(config)), parse(code))));
      // The old Terraform root of the migration guide has a test of its own.
      else if (language === 'sh' && !code.startsWith('terraform ')) {
        const agreed = code.replace(/^tpu-bucket de(ploy|stroy)\b(?!.*--approved)/gm, '$& --yes');
        const result = await sandbox.shell(`exec 2>&1\n${agreed}`, { cwd, env });
        expect(result.code, `${page}\n${code}\n${result.stdout}`).toBe(0);
        printed = result.stdout;
        cwd = /^cd (\S+)/m.exec(code)?.[1] ?? cwd;
      }
    }
  }
}

describe.concurrent('the docs', () => {
  const alone = PAGES.filter(
    (page) =>
      !SERIES.flat().includes(page) && codeIn(page, 'sh').length + codeIn(page, 'text').length > 0,
  );
  withGcloud(e2e).for(
    [...SERIES, ...alone.map((page) => [page])].map((pages) => ({ pages, first: pages[0] })),
  )('$first: its commands work in order, and print what it shows', ({ pages }, { sandbox }) =>
    follow(pages, sandbox),
  );

  it.for(pagesWith('yaml'))('%s: its configs are valid', (page, { sandbox }) => {
    for (const code of codeIn(page, 'yaml')) {
      const whole = code.startsWith(PART)
        ? JSON.stringify(withPart(parse(MY_DATA), parse(code)))
        : code;
      const [env] = Object.keys(parse(whole).environments ?? {});
      expect(
        configFromText(whole, sandbox.path('tpu-bucket.yaml'), env).deployment.buckets,
      ).not.toEqual([]);
    }
  });

  it.for(pagesWith('ts'))('%s: its apps synthesize', async (page, { sandbox }) => {
    symlinkSync(join(CHECKOUT, 'node_modules'), sandbox.path('node_modules'));
    for (const { code } of blocksOf(page).filter(({ language }) => language === 'ts')) {
      sandbox.write(
        'app.ts',
        code.replace("'tpu-bucket'", JSON.stringify(join(CHECKOUT, 'dist/index.js'))),
      );
      expectExit(await sandbox.run(sandbox.path('node_modules/.bin/tsx'), ['app.ts']), 0);
      expect(sandbox.read('cdktf.out/stacks/training/cdk.tf.json')).toContain(
        'google_storage_bucket_iam_member',
      );
    }
  });

  test('every link leads to a file and a heading that exist', () => {
    const broken = PAGES.flatMap((page) =>
      [...textOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
        ([link, path, anchor]) => {
          const target = path ? join(dirname(page), path) : page;
          if (!existsSync(join(CHECKOUT, target))) return `${page}: ${link}`;
          const headings =
            anchor &&
            [...textOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
              title!
                .toLowerCase()
                .replace(/[^\w -]/g, '')
                .replaceAll(' ', '-'),
            );
          return !headings || headings.includes(anchor) ? [] : `${page}: ${link}`;
        },
      ),
    );
    expect(broken).toEqual([]);
  });

  test('the reference names every key, warning, cause, command and flag', () => {
    const reference = ['config', 'course', 'diagnose']
      .map((name) => textOf(`docs/reference/${name}.md`))
      .join();
    const keys = [configSchema, bucketSchema, fleetSchema, courseSchema]
      .flatMap(({ shape }) => Object.keys(shape))
      .filter((key) => key !== '$schema');
    expect(
      [...keys, ...WARNING_IDS, ...Object.keys(ADVICE)].filter(
        (name) => !reference.includes(`\`${name}\``),
      ),
    ).toEqual([]);
    const words = COMMANDS.flatMap(({ usage, options }) => [
      usage.split(' ')[0],
      ...Object.entries(options).flatMap(([name, { hidden }]) => (hidden ? [] : `--${name}`)),
    ]);
    expect(
      words.filter((word) => !textOf('docs/reference/commands.md').includes(`\`${word}`)),
    ).toEqual([]);
  });
});
