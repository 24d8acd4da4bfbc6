import { type Result, type RunOptions, Sandbox } from '../test/support/sandbox.js';
import { defaultToolchain, type ToolchainName } from '../test/support/toolchains.js';

export interface Measurement {
  readonly seconds: number;
  readonly megabytes?: number;
  /** The fastest and the slowest run. */
  readonly range?: readonly [number, number];
}

export type Files = Readonly<Record<string, string>>;

/** What `tpu-bucket deploy` uses for a course of folders. */
const PARALLELISM = 64;

const REPORT_MEMORY = `process.on('exit', () => require('node:fs').writeFileSync('peak-kib', String(process.resourceUsage().maxRSS)));`;

async function timed(steps: readonly (() => Promise<Result>)[]): Promise<number> {
  const start = performance.now();
  for (const step of steps) {
    const { code, stderr } = await step();
    if (code !== 0) throw new Error(`A benchmark step failed:\n${stderr}`);
  }
  return (performance.now() - start) / 1000;
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

function writeAll(sandbox: Sandbox, files: Files): void {
  for (const [name, text] of Object.entries(files)) sandbox.write(name, text);
}

async function inSandbox<T>(
  toolchain: ToolchainName | undefined,
  work: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await Sandbox.open(toolchain, { isTimed: true });
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close();
  }
}

/** The median time and peak memory of a Node program. */
export function measureNode(
  args: readonly string[],
  files: Files,
  runs: number,
  { env, check }: Pick<RunOptions, 'env'> & { check?: (stdout: string) => void } = {},
): Promise<Measurement> {
  return inSandbox(undefined, async (sandbox) => {
    writeAll(sandbox, { ...files, 'memory.cjs': REPORT_MEMORY });
    const times: number[] = [];
    const program = async (): Promise<Result> => {
      const result = await sandbox.run(process.execPath, ['--require', './memory.cjs', ...args], {
        env,
      });
      if (result.code === 0) check?.(result.stdout);
      return result;
    };
    for (let run = 0; run < runs; run++) times.push(await timed([program]));
    return {
      seconds: median(times),
      megabytes: (Number(sandbox.read('peak-kib')) * 1024) / 1e6,
    };
  });
}

/** One way to deploy. It is given each version of the files in turn, in one folder and one cloud. */
export type Deployer = (sandbox: Sandbox, isFirst: boolean) => Promise<number>;

export const ourDeploy: Deployer = (sandbox) => timed([() => sandbox.cli('deploy', '--yes')]);

/** A bare `apply` at our own parallelism, after an `init` the first time. */
export function plainTerraform(stateBucket?: string, env?: RunOptions['env']): Deployer {
  return (sandbox, isFirst) => {
    if (isFirst && stateBucket !== undefined) sandbox.standIn.addBucket(stateBucket);
    return timed([
      ...(isFirst ? [() => sandbox.terraform('.', 'init', { env })] : []),
      () =>
        sandbox.terraform('.', 'apply', '-auto-approve', `-parallelism=${PARALLELISM}`, { env }),
    ]);
  };
}

/** A way to deploy, and the files of each step. */
export type Contender = readonly [Deployer, readonly Files[]];

/**
 * The median time of each contender's steps, against the stand-in. Each run starts with an empty
 * folder and cloud. The contenders take turns, so that a machine's slow spell falls on them all.
 */
export async function measureDeploys(
  contenders: readonly Contender[],
  runs: number,
): Promise<Measurement[][]> {
  const all = contenders.map(([deploy, steps]) => ({
    deploy,
    steps: steps.map((files) => ({ files, times: [] as number[] })),
  }));
  for (let run = 0; run < runs; run++) {
    for (const { deploy, steps } of all) {
      await inSandbox(defaultToolchain(), async (sandbox) => {
        for (const [index, { files, times }] of steps.entries()) {
          writeAll(sandbox, files);
          times.push(await deploy(sandbox, index === 0));
        }
      });
    }
  }
  return all.map(({ steps }) =>
    steps.map(({ times }) => ({
      seconds: median(times),
      range: runs > 1 ? [Math.min(...times), Math.max(...times)] : undefined,
    })),
  );
}
