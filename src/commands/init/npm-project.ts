import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar, type TarFileInput } from 'nanotar';
import { indented } from '../../io/config/edit/render.js';
import { badInput, type InputError, quote } from '../../model/problem.js';
import { linesOf } from '../command.js';
import { existingText, jsonText, type Part, pathFrom } from './files.js';

type Versions = Readonly<Record<string, string>>;

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly bin: Versions;
  readonly dependencies: Versions;
  readonly peerDependencies: Versions;
  readonly devDependencies: Versions;
}

const BUILD = join(__dirname, '../..');
const ROOT = join(BUILD, '..');
const LONGEST_TAR_PATH = 100;
const END_OF_TAR = Buffer.alloc(1024);

/** cdktf-cli is most of the download, and has none of the guards that a course needs. */
export function toolsForApp(isCourse: boolean): string[] {
  return linesOf('@types/node', !isCourse && 'cdktf-cli', 'tsx', 'typescript');
}

/** package.json, and a copy of this package for it to install unless `source` names another. */
export function npmProject(
  dir: string,
  source: string | undefined,
  tools: readonly string[],
): Part {
  const own = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as Manifest;
  const { name, version, peerDependencies, devDependencies } = own;
  const copy = `${name}-${version}.tgz`;
  const spec = source ?? `file:${copy}`;
  const needs = {
    dependencies: { ...peerDependencies, [name]: spec },
    devDependencies: Object.fromEntries(tools.map((tool) => [tool, devDependencies[tool]])),
  };
  const scripts = {
    plan: 'tpu-bucket plan',
    deploy: 'tpu-bucket deploy',
    ...(tools.includes('typescript') && { typecheck: 'tsc' }),
  };

  const path = join(dir, 'package.json');
  const existing = existingText(path);
  const listed = existing === undefined ? {} : dependenciesIn(existing);
  const isCopyUsed = source === undefined && (listed[name] ?? spec) === spec;
  const isLacking = (dependency: string): boolean =>
    dependency === name && source !== undefined ? listed[name] !== spec : !(dependency in listed);
  const notes = Object.entries(existing === undefined ? {} : needs).flatMap(([key, versions]) => {
    const lines = Object.entries(versions)
      .filter(([dependency]) => isLacking(dependency))
      .map(([dependency, range]) => `${JSON.stringify(dependency)}: ${JSON.stringify(range)}`);
    if (lines.length === 0) return [];
    return `${path} needs these under "${key}":\n${indented(lines.join(',\n'), 4)}`;
  });
  const text = jsonText({ private: true, scripts, ...needs });
  return { files: { 'package.json': text, ...(isCopyUsed && { [copy]: packSelf(own) }) }, notes };
}

/** Of a file that is not JSON, none: it is the user's, and npm will say what is wrong with it. */
function dependenciesIn(text: string): Versions {
  try {
    const { dependencies, devDependencies } = JSON.parse(text) as Partial<Manifest>;
    return { ...devDependencies, ...dependencies };
  } catch {
    return {};
  }
}

/** A file's path is made to start at `dir`, as npm reads it. Versions and URLs pass as they are. */
export function packageSpec(source: string, dir: string): string {
  const refuse = (message: string, fix: string): InputError =>
    badInput(message, fix, { file: '--package' });
  const spec = source.trim().replace(/^tpu-bucket@/, '');
  if (spec === '') throw refuse('It is empty.', 'Give a version, a git URL or a .tgz file.');
  const isPath =
    /^(file:|\.|\/|[a-z]:\\)/i.test(spec) || (/\.(tgz|tar\.gz)$/.test(spec) && !spec.includes(':'));
  if (!isPath) return spec;
  const path = spec.replace(/^file:(\/\/)?/, '');
  const found = statSync(path, { throwIfNoEntry: false });
  if (found === undefined) throw refuse(`There is no file ${quote(path)}.`, 'Check the path.');
  if (found.isDirectory()) {
    throw refuse(
      `${quote(path)} is a folder, which npm would link to with a second copy of cdktf in it.`,
      'Run "npm pack" there and name the .tgz, or leave out --package.',
    );
  }
  return `file:${pathFrom(dir, path)}`;
}

/** The running package, for npm to install. `npm pack` would run `prepare`, which needs the source. */
function packSelf(manifest: Manifest): Buffer {
  const entriesAt = (source: string, path: string): TarFileInput[] => {
    if (!existsSync(source)) return [];
    if (statSync(source).isDirectory()) {
      return readdirSync(source)
        .sort()
        .flatMap((name) => entriesAt(join(source, name), `${path}/${name}`));
    }
    const name = `package/${path}`;
    // nanotar would cut it short, and say nothing.
    if (Buffer.byteLength(name) > LONGEST_TAR_PATH) throw new Error(`${name} is too long for tar.`);
    const mode = Object.values(manifest.bin).includes(path) ? '755' : '644';
    return [{ name, data: readFileSync(source), attrs: { mode } }];
  };
  const entries = [
    { name: 'package/package.json', data: jsonText({ ...manifest, scripts: undefined }) },
    ...['README.md', 'LICENSE', ...manifest.files].flatMap((name) =>
      entriesAt(name === 'dist' ? BUILD : join(ROOT, name), name),
    ),
  ];
  // With no owners or times, the same files give the same bytes.
  const tar = createTar(entries, { attrs: { mode: '644', uid: 0, gid: 0, mtime: 0 } });
  return gzipSync(Buffer.concat([tar, END_OF_TAR]));
}
