import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../io/config/load.js';
import {
  backendArguments,
  backendFrom,
  requirementsOf,
  type TerraformJson,
  withBackend,
} from '../io/terraform/layout.js';
import type { Backend } from '../model/backend.js';
import type { Deployment } from '../model/deployment.js';

/** Loads cdktf only now: that takes long, an app has no need of it, and `init` can run meanwhile. */
export async function synthesized(deployment: Deployment): Promise<TerraformJson> {
  return (await import('../constructs/synthesize.js')).synthesize(deployment);
}

/** The Terraform of a config or an app, to be run in `folder`. */
export async function terraformFor(folder: string, config: Config): Promise<TerraformJson> {
  if (config.app) return outlineFor(folder, config);
  return synthesized({ ...config.deployment, backend: backendIn(folder, config) });
}

/** As much of it as `init` and `state pull` need. An app's is whole, and its assets are copied there. */
export function outlineFor(folder: string, config: Config): TerraformJson {
  const { deployment, app } = config;
  const backend = backendIn(folder, config);
  if (app === undefined) {
    // With no resources, a plan by hand would delete them all. This makes it fail.
    const output = { unfinished: { value: '${run_tpu_bucket_again}' } };
    const settings = backendArguments(backend, deployment.impersonate);
    return withBackend({ terraform: requirementsOf(deployment), output }, { ...backend, settings });
  }
  const assets = join(app.folder, 'assets');
  if (existsSync(assets)) cpSync(assets, join(folder, 'assets'), { recursive: true });
  return backend.type === 'local' ? withBackend(app.json, backend) : app.json;
}

function backendIn(folder: string, { file, deployment }: Config): Backend {
  return backendFrom(folder, dirname(file), deployment.backend);
}

/** An app's Terraform, with the resources and data sources of `extra` that it lacks. */
export function filledIn(json: TerraformJson, extra: TerraformJson): TerraformJson {
  const both = (kind: 'resource' | 'data'): TerraformJson['resource'] => ({
    ...json[kind],
    ...Object.fromEntries(
      Object.entries(extra[kind] ?? {}).map(([type, byName]) => [
        type,
        { ...byName, ...json[kind]?.[type] },
      ]),
    ),
  });
  return { ...json, resource: both('resource'), ...(extra.data && { data: both('data') }) };
}
