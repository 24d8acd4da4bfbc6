import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linkPackage } from '../../support/link-package.js';
import type { Result, Sandbox } from '../../support/sandbox.js';
import { denyListing, recordCloud, setUpProjects } from './cloud.js';
import { FIXTURES, type PlanOptions, type Recording } from './recording.js';

const WORK_FOLDER = '.tpu-bucket/tpu-bucket';
const STATE = 'tpu-bucket.tfstate';

/** Takes a scenario through the CLI and real Terraform, and writes down each plan. */
export class Recorder {
  private config = {};
  private roster: string[] | undefined;
  private readonly befores: string[] = [];
  private readonly folder: string;

  constructor(
    scenario: string,
    private readonly sandbox: Sandbox,
  ) {
    this.folder = join(FIXTURES, scenario);
    rmSync(this.folder, { recursive: true, force: true });
    mkdirSync(this.folder, { recursive: true });
    setUpProjects(sandbox.standIn);
  }

  configure(config: object): this {
    this.config = { project: 'demo-project', ...config };
    this.sandbox.write('tpu-bucket.yaml', JSON.stringify(this.config));
    return this;
  }

  buckets(...buckets: object[]): this {
    return this.configure({ buckets });
  }

  enrol(rows: string[]): this {
    this.roster = ['Email,Team', ...rows];
    this.sandbox.write('roster.csv', this.roster.join('\n'));
    return this;
  }

  async deploy(): Promise<void> {
    await succeeds(this.sandbox.cli('deploy', '--yes'));
  }

  /** Applies a cdktf app with plain Terraform. */
  async deployApp(source: string): Promise<void> {
    linkPackage(this.sandbox);
    this.sandbox.write('app.cjs', source);
    await succeeds(this.sandbox.run(process.execPath, ['app.cjs']));
    for (const args of [['init'], ['apply', '-auto-approve']])
      await succeeds(this.sandbox.terraform('cdktf.out/stacks/tpu-bucket', ...args));
  }

  loseState(): this {
    for (const path of [STATE, `${STATE}.backup`, '.tpu-bucket'])
      rmSync(this.sandbox.path(path), { recursive: true, force: true });
    return this;
  }

  passes(name: string, options: PlanOptions = {}): Promise<void> {
    return this.refuses(name, [], options);
  }

  async refuses(name: string, ids: string | string[], options: PlanOptions = {}): Promise<void> {
    const { sandbox, config, roster } = this;
    const refusedBy = [ids].flat();
    const before = await this.writeBefore();
    const expected = await this.runCommand(options);
    const drawn = 'json' in expected ? (expected.json.refusals as any[]) : expected.refusals;
    if (drawn.length !== refusedBy.length || drawn.some(({ id }, i) => id && id !== refusedBy[i]))
      throw new Error(`${name} should draw [${refusedBy}], not ${JSON.stringify(drawn)}`);
    const file = readdirSync(sandbox.path(WORK_FOLDER)).find((one) => one.endsWith('.tfplan'))!;
    const shown = sandbox.terraform(WORK_FOLDER, 'show', '-json', file);
    const plan = trimPlan(JSON.parse((await succeeds(shown)).stdout));
    const recording: Recording = { ...options, refusedBy, expected, config, roster, before, plan };
    this.write(name, layOut(recording, 4));
  }

  private async runCommand(options: PlanOptions): Promise<Recording['expected']> {
    const { destroy, allowDataLoss = [], allowRemovals, allowHandover, unlistable } = options;
    const denial = unlistable ? denyListing(this.sandbox.standIn, unlistable) : undefined;
    const { code, stdout, stderr } = await this.sandbox.cli(
      // Without --yes, destroy only shows its plan.
      ...(destroy ? ['destroy'] : ['plan', '--json']),
      ...allowDataLoss.flatMap((bucket) => ['--allow-data-loss', bucket]),
      ...(allowRemovals ? ['--allow-removals'] : []),
      ...(allowHandover ? ['--allow-handover'] : []),
    );
    denial?.clear();
    if (stdout === '') throw new Error(stderr);
    if (!destroy) return { exitCode: code!, json: JSON.parse(stdout) };
    const refusals = [...stderr.matchAll(/^refused: (?:\[[a-z-]+\] )?(.*?)\n {2}Fix: (.*?)$/gms)];
    return {
      text: stdout.trimEnd().split('\n'),
      refusals: refusals.map(([, message, fix]) => ({ message: message!, fix: fix! })),
    };
  }

  private async writeBefore(): Promise<string> {
    const { sandbox, befores } = this;
    const state = sandbox.exists(STATE) ? trimState(JSON.parse(sandbox.read(STATE))) : null;
    const text = layOut({ state, cloud: await recordCloud(sandbox.standIn) }, 3);
    if (!befores.includes(text)) this.write(`before-${befores.push(text)}`, text);
    return `before-${befores.indexOf(text) + 1}`;
  }

  private write(name: string, json: string): void {
    const portable = json.replaceAll(this.sandbox.standIn.url, 'http://stand-in');
    writeFileSync(join(this.folder, `${name}.json`), `${portable}\n`);
  }
}

async function succeeds(running: Promise<Result>): Promise<Result> {
  const result = await running;
  if (result.code !== 0) throw new Error(result.stdout + result.stderr);
  return result;
}

function pick(from: any, keys: string): any {
  return Object.fromEntries(keys.split(' ').map((key) => [key, from[key]]));
}

// Only Terraform's own bookkeeping goes. Every attribute of every resource stays.
function trimPlan(plan: any): Recording['plan'] {
  return {
    ...pick(plan, 'format_version terraform_version applyable'),
    resource_changes: plan.resource_changes?.map((resource: any) => ({
      ...pick(resource, 'address previous_address mode type name action_reason'),
      change: pick(resource.change, 'actions before after after_unknown importing replace_paths'),
    })),
  };
}

function trimState(state: any): object {
  return {
    ...pick(state, 'version terraform_version serial outputs'),
    resources: state.resources.map((resource: any) => ({
      ...pick(resource, 'mode type name'),
      instances: resource.instances.map((instance: any) => pick(instance, 'attributes')),
    })),
  };
}

/** JSON with a line for each resource, grant or refusal. */
function layOut(value: any, depth: number, indent = ''): string {
  const flat = JSON.stringify(value);
  if (depth === 0 || typeof value !== 'object' || flat.length <= 80 || 'mode' in value) return flat;
  const isList = Array.isArray(value);
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const label = isList ? '' : `${JSON.stringify(key)}: `;
      return `${indent}  ${label}${layOut(item, depth - 1, `${indent}  `)}`;
    });
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}
