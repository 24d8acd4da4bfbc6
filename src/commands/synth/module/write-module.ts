import { basename, join, resolve } from 'node:path';
import { synthesize } from '../../../constructs/synthesize.js';
import type { Config } from '../../../io/config/load.js';
import { textOrEmpty } from '../../../io/files.js';
import { HCL_FILES, renderHcl } from '../../../io/terraform/hcl.js';
import { type Body, GUARDS_OUTPUT, type TerraformJson } from '../../../io/terraform/layout.js';
import { writeOwnFiles } from '../../../io/terraform/own-files.js';
import { TYPE } from '../../../model/address.js';
import { valueAt } from '../../../model/collections.js';
import { badInput, quote } from '../../../model/problem.js';
import { OLDEST_PROVIDER } from '../../../model/provider-version.js';
import { someOf } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { withInputs } from './inputs.js';
import { withSettledLookups } from './lookups.js';
import { IMPORTS_FILE, readme } from './readme.js';

// For a validation that reads a local.
const TERRAFORM_VERSION = '>= 1.9.0';

/** The files that were written, and what to tell the user. */
export interface Written {
  readonly files: readonly string[];
  readonly lines: readonly string[];
}

/** Writes a deployment's stack as a child module, which leaves provider, state and imports to its root. */
export function writeModule({ deployment, app, env }: Config, folder: string | undefined): Written {
  if (folder === undefined)
    throw badInput('--format module needs a folder.', 'Add, for example, --out modules/buckets.');
  if (app !== undefined) {
    throw badInput(
      "A module is made from a config alone, so it would leave out the app's code.",
      'Use --format hcl, or move that code to the root that calls the module.',
    );
  }
  requireSameEnvironment(folder, env);
  const { impersonate } = deployment;
  const buckets = deployment.buckets.map((bucket) => ({
    ...bucket,
    grants: bucket.grants.filter(({ isFromRoot }) => !isFromRoot),
  }));
  const stack = synthesize({ ...deployment, buckets });
  const name = moduleName(folder);
  const output = outputsOf(stack);
  const child = {
    ...withInputs(withSettledLookups(stack), buckets),
    terraform: {
      '//': env && `Environment: ${env}`,
      required_version: TERRAFORM_VERSION,
      required_providers: providersOf(stack),
    },
    provider: undefined,
    import: undefined,
    output,
  };
  const imports = stack.import?.map(({ id, to }) => ({ id, to: `module.${name}.${String(to)}` }));
  const texts = {
    ...renderHcl(child),
    'README.md': readme(name, buckets, output),
    ...(imports && {
      [IMPORTS_FILE]: `# Copy these into the root: a child module can't hold them. They take the module to be named "${name}".\n\n${renderHcl({ import: imports })['main.tf']}`,
    }),
  };
  const files = writeOwnFiles(folder, texts, [...HCL_FILES, IMPORTS_FILE]);
  const imported = buckets.filter(({ manage }) => manage === 'import');
  const lines = linesOf(
    `Wrote ${files.join(', ')}.`,
    `Next: call it from your root as module "${name}". The root's provider and state apply, and the guards of "tpu-bucket deploy" don't.`,
    impersonate && `  The root's provider must impersonate ${impersonate}, as the config does.`,
    imports &&
      `  Copy the blocks in ${join(folder, IMPORTS_FILE)} into the root, or Terraform plans to create ${someOf(imported.map((bucket) => `gs://${bucket.name}`))}.`,
  );
  return { files, lines };
}

/** Given another environment's module, a root would plan to delete all of its own buckets. */
function requireSameEnvironment(folder: string, env: string | undefined): void {
  const file = join(folder, 'versions.tf');
  const written = /^# Environment: (\S+)/m.exec(textOrEmpty(file))?.[1];
  if (written === undefined || written === env) return;
  throw badInput(
    `This is the module of the environment ${quote(written)}, so nothing was written.`,
    'Give each environment its own --out. To replace this module, delete that file.',
    { file },
  );
}

/** The folder's name, as far as Terraform takes it. */
function moduleName(folder: string): string {
  return (
    basename(resolve(folder))
      .replace(/[^\w-]+/g, '_')
      .replace(/^[^a-z]+/i, '') || 'buckets'
  );
}

/** With only the lower bound of each range, so that the root chooses the version. */
function providersOf({ terraform }: TerraformJson): Body {
  const providers = Object.entries(terraform?.required_providers as Record<string, Body>);
  return Object.fromEntries(
    providers.map(([name, { source, version }]) => {
      const bounds = String(version)
        .split(',')
        .map((constraint) => constraint.trim().replace(/^(~>|=|(?=\d)) */, '>= '))
        .filter((constraint) => constraint.startsWith('>'));
      return [name, { source, version: bounds.join(', ') || `>= ${OLDEST_PROVIDER}` }];
    }),
  );
}

/** Their values stay plain text, known at plan time, and what uses them waits for the buckets. */
function outputsOf(stack: TerraformJson): Record<string, Body> {
  const made = Object.keys(stack.resource?.[TYPE.bucket] ?? {}).map((n) => `${TYPE.bucket}.${n}`);
  const buckets = Object.entries<Body>({ ...(valueAt(stack, 'output.buckets.value') as object) });
  const named = {
    description: "Each bucket's name, URL and location.",
    value: Object.fromEntries(buckets.map(([name, fields]) => [name, { name, ...fields }])),
  };
  return Object.fromEntries(
    Object.entries({ ...stack.output, buckets: named })
      .filter(([name]) => name !== GUARDS_OUTPUT)
      .map(([name, body]) => [name, { ...body, depends_on: made.length > 0 ? made : undefined }]),
  );
}
