import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

import type { Backend } from '../../model/backend.js';
import { shellWord } from '../../model/escapes.js';
import { OperationError } from '../../model/problem.js';
import { textOrEmpty } from '../files.js';
import { parsePlan, type ResourceChange } from './plan.js';
import { runToEnd } from './process.js';
import { Setup } from './setup.js';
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

const PLAN_FILE = 'plan.tfplan';
const NEXT_STATE_FILE = 'next-state.json';
const UNATTENDED = ['-input=false', '-no-color'];
/** Long enough for a short run of someone else's to end. */
const LOCK_WAIT = '-lock-timeout=20s';

/** The real Terraform or OpenTofu binary, in one folder on one backend. */
export class Terraform {
  private readonly setup: Setup;

  constructor(
    private readonly binary: string,
    private readonly folder: string,
    private readonly backend: Backend,
    private readonly tell: (text: string) => void,
  ) {
    this.setup = new Setup(binary, folder);
  }

  /** Runs `init`, if it is due, while `work` goes on. That must leave Terraform's files alone. */
  async setUpDuring<T>(work: () => Promise<T>): Promise<T> {
    const both = [this.setup.isCurrent() || this.init(), work()] as const;
    // Neither may outlive the other's failure.
    await Promise.allSettled(both);
    return (await Promise.all(both))[1];
  }

  async readState(): Promise<State> {
    if (this.backend.type !== 'local')
      return parseState((await this.run(['state', 'pull'])).stdout, 'The remote state');
    const file = resolve(realpathSync(this.folder), String(this.backend.settings.path));
    return parseState(textOrEmpty(file), file);
  }

  /** Stores the next version of a state. Terraform refuses it if someone else has stored one since. */
  async pushState({ text, serial }: State): Promise<void> {
    const file = join(this.folder, NEXT_STATE_FILE);
    writeFileSync(file, JSON.stringify({ ...(JSON.parse(text) as object), serial: serial + 1 }));
    await this.run(['state', 'push', LOCK_WAIT, NEXT_STATE_FILE]);
    rmSync(file);
  }

  /** Saves a plan for `apply`. Undefined if it would change nothing, outputs included. */
  async plan(
    { isDestroy, isUnlocked }: { isDestroy: boolean; isUnlocked?: boolean },
    parallelism: number,
  ): Promise<ResourceChange[] | undefined> {
    const mode = [...(isDestroy ? ['-destroy'] : []), ...(isUnlocked ? ['-lock=false'] : [])];
    const { code } = await this.run(
      ['plan', ...mode, ...streamed(parallelism), '-detailed-exitcode', `-out=${PLAN_FILE}`],
      () => undefined,
    );
    return code === 0
      ? undefined
      : parsePlan((await this.run(['show', '-json', PLAN_FILE])).stdout);
  }

  /** Applies exactly the saved plan. Terraform refuses it if the state has changed since. */
  async apply(parallelism: number, onDone: (address: string) => void): Promise<void> {
    await this.run(['apply', ...streamed(parallelism), PLAN_FILE], ({ type, hook }) => {
      if (type === 'apply_complete') onDone(hook?.resource?.addr ?? '');
    });
  }

  /** `init` hashes the provider several times over, so it is run only when what it sets up has changed. */
  private async run(args: Arguments, onEvent?: (event: Event) => void): Promise<Outcome> {
    const { setup } = this;
    const command = (): Promise<Outcome> => setup.withoutRehashing(() => this.spawn(args, onEvent));
    if (setup.isCurrent()) {
      try {
        return await command();
      } catch (error) {
        // Terraform knows of more that needs it, such as a module that has gone from its folder.
        const needsInit =
          error instanceof TerraformError && /(terraform|tofu)\s+init/.test(error.message);
        if (!needsInit || args[0] === 'apply') throw error;
      }
    }
    await this.init();
    return command();
  }

  private init(): Promise<void> {
    // A changed backend is ours to deal with, so Terraform must not offer to copy anything.
    const init = ['init', '-reconfigure', ...UNATTENDED] as const;
    return this.setup.renew(() =>
      this.spawn(init).catch((error: unknown) => {
        // The config now asks for another version than the lock file holds.
        if (!/locked\s+provider/.test(String(error))) throw error;
        return this.spawn([...init, '-upgrade']);
      }),
    );
  }

  private async spawn(args: Arguments, onEvent?: (event: Event) => void): Promise<Outcome> {
    const [step] = args;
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
      this.binary,
      args,
      { cwd: this.folder, env: variablesFor(this.backend, process.env) },
      onLine,
      this.tell,
    );
    if (code === 0 || (code === 2 && step === 'plan' && !/^panic:/m.test(stderr)))
      return { code, stdout: lines.join('\n') };
    const printed =
      stderr.trim() ||
      (step === 'init' && lines.join('\n').trim()) ||
      `It ended with code ${code}.`;
    const command = `${shellWord(basename(this.binary))} -chdir=${shellWord(this.folder)}`;
    if (diagnostics.length === 0) diagnostics.push({ text: printed });
    throw new TerraformError(step, diagnostics, command);
  }
}

function streamed(parallelism: number): string[] {
  return ['-json', ...UNATTENDED, LOCK_WAIT, `-parallelism=${parallelism}`];
}

function parseEvent(line: string): Event | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Event) : undefined;
  } catch {
    return undefined;
  }
}
