import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Backend } from '../../model/backend.js';
import { parsedJson } from '../../model/collections.js';
import { shellWord } from '../../model/escapes.js';
import { OperationError } from '../../model/problem.js';
import { changesIn, type PlanJson, type ResourceChange } from './plan.js';
import { runToEnd } from './process.js';
import { Initializer } from './setup.js';
import { parseState, type State } from './state.js';
import { variablesFor } from './variables.js';

export interface Diagnostic {
  readonly text: string;
  readonly address?: string;
}

export class TerraformError extends OperationError {
  constructor(
    readonly step: string,
    readonly diagnostics: readonly Diagnostic[],
    /** How to run Terraform by hand on the same files and state. */
    readonly command: string,
  ) {
    super(`Terraform's ${step} failed:\n${diagnostics.map(({ text }) => text).join('\n')}`);
  }
}

/** A line of `-json` output. */
interface Event {
  readonly type?: string;
  readonly hook?: { readonly resource?: { readonly addr?: string } };
  readonly diagnostic?: { severity: string; summary: string; detail?: string; address?: string };
}

type Arguments = readonly [step: string, ...string[]];

interface Outcome {
  readonly code: number;
  readonly stdout: string;
}

export interface TerraformOptions {
  readonly binary: string;
  readonly folder: string;
  readonly backend: Backend;
  readonly parallelism: number;
  /** False if the caller holds Terraform's lock on the state, or must write nothing. */
  readonly takesLock: boolean;
  tell(text: string): void;
}

export interface SavedPlan {
  readonly file: string;
  /** Undefined if the plan would change nothing, outputs included. */
  readonly changes?: readonly ResourceChange[];
}

const NEXT_STATE_FILE = 'next-state.json';
const UNATTENDED = ['-input=false', '-no-color'];
/** Long enough for a short run of someone else's to end. */
export const LOCK_WAIT_SECONDS = 20;

/** The real Terraform or OpenTofu binary, in one folder on one backend. */
export class Terraform {
  private readonly setup: Initializer;
  private readonly locking: string;

  constructor(readonly options: TerraformOptions) {
    this.setup = new Initializer(options.binary, options.folder);
    this.locking = options.takesLock ? `-lock-timeout=${LOCK_WAIT_SECONDS}s` : '-lock=false';
  }

  async pullState(): Promise<State> {
    return parseState((await this.run(['state', 'pull'])).stdout, 'The remote state');
  }

  /** Stores the next version of a state. Terraform refuses it if someone else has stored one since. */
  async pushState({ text, serial }: State): Promise<void> {
    const file = join(this.options.folder, NEXT_STATE_FILE);
    writeFileSync(file, JSON.stringify({ ...(JSON.parse(text) as object), serial: serial + 1 }));
    await this.run(['state', 'push', this.locking, NEXT_STATE_FILE]);
    rmSync(file);
  }

  /** Saves a plan in place of the last one. Its name is new, so no other command can apply it. */
  async plan(isDestroy: boolean): Promise<SavedPlan> {
    const { folder } = this.options;
    for (const name of readdirSync(folder))
      if (name.endsWith('.tfplan')) rmSync(join(folder, name));
    const file = `${randomUUID()}.tfplan`;
    const flags = [...(isDestroy ? ['-destroy'] : []), '-detailed-exitcode', `-out=${file}`];
    const { code } = await this.run(['plan', ...this.streamed(), ...flags], () => undefined);
    if (code === 0) return { file };
    const { stdout } = await this.run(['show', '-json', file]);
    return { file, changes: changesIn(JSON.parse(stdout) as PlanJson) };
  }

  /** Applies exactly the saved plan. Terraform refuses it if the state has changed since. */
  async apply(file: string, onDone: (address: string) => void): Promise<void> {
    await this.run(['apply', ...this.streamed(), file], ({ type, hook }) => {
      if (type === 'apply_complete') onDone(hook?.resource?.addr ?? '');
    });
  }

  private streamed(): string[] {
    return ['-json', ...UNATTENDED, this.locking, `-parallelism=${this.options.parallelism}`];
  }

  /** `init` takes seconds, so it is run only when what it sets up has changed. */
  private async run(args: Arguments, onEvent?: (event: Event) => void): Promise<Outcome> {
    if (this.setup.isCurrent()) {
      try {
        return await this.spawn(args, onEvent);
      } catch (error) {
        // Terraform knows of more that needs it, such as a module or a provider that has gone.
        const needsInit =
          error instanceof TerraformError &&
          /(terraform|tofu)\s+init|Required plugins are not installed/.test(error.message);
        if (!needsInit || args[0] === 'apply') throw error;
      }
    }
    await this.init();
    return this.spawn(args, onEvent);
  }

  private init(): Promise<void> {
    // A changed backend is ours to deal with, so Terraform must not offer to copy anything.
    const init = ['init', '-reconfigure', ...UNATTENDED] as const;
    return this.setup.renew(() =>
      this.spawn(init).catch((error: unknown) => {
        // The config now asks for another version of these than the lock file holds.
        const outdated = [...String(error).matchAll(/locked\s+provider\s+(\S+)/g)];
        if (outdated.length === 0) throw error;
        this.setup.unlockProviders(outdated.map(([, source = '']) => source));
        return this.spawn(init);
      }),
    );
  }

  private async spawn(args: Arguments, onEvent?: (event: Event) => void): Promise<Outcome> {
    const [step] = args;
    const { binary, folder, backend, tell } = this.options;
    const lines: string[] = [];
    const diagnostics: Diagnostic[] = [];
    const onLine = (line: string): void => {
      const event = onEvent && parseEvent(line);
      if (event === undefined) return void lines.push(line);
      const { severity, summary, detail, address } = event.diagnostic ?? {};
      if (severity === 'error')
        diagnostics.push({ text: [summary, detail].filter(Boolean).join('\n'), address });
      onEvent?.(event);
    };
    const { code, stderr } = await runToEnd(
      binary,
      args,
      { cwd: folder, env: variablesFor(backend, process.env) },
      onLine,
      tell,
    );
    if (code === 0 || (code === 2 && step === 'plan' && !/^panic:/m.test(stderr)))
      return { code, stdout: lines.join('\n') };
    const printed =
      stderr.trim() ||
      (step === 'init' && lines.join('\n').trim()) ||
      `It ended with code ${code}.`;
    const command = `${shellWord(basename(binary))} -chdir=${shellWord(folder)}`;
    if (diagnostics.length === 0) diagnostics.push({ text: printed });
    throw new TerraformError(step, diagnostics, command);
  }
}

function parseEvent(line: string): Event | undefined {
  return line.startsWith('{') ? (parsedJson(line) as Event | undefined) : undefined;
}
