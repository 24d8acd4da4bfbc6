import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../io/config/load.js';
import { backendFrom, type TerraformJson, withBackend } from '../io/terraform/layout.js';
import type { Deployment } from '../model/deployment.js';

/** Loads cdktf only now, because that takes long and an app has no need of it. */
export async function synthesized(deployment: Deployment): Promise<TerraformJson> {
  return (await import('../constructs/synthesize.js')).synthesize(deployment);
}

/** The Terraform of a config or an app, to be run in `folder`. An app's assets are copied there. */
export async function terraformFor(folder: string, config: Config): Promise<TerraformJson> {
  const { deployment, app, file } = config;
  const backend = backendFrom(folder, dirname(file), deployment.backend);
  if (app === undefined) return synthesized({ ...deployment, backend });
  const assets = join(app.folder, 'assets');
  if (existsSync(assets)) cpSync(assets, join(folder, 'assets'), { recursive: true });
  return backend.type === 'local' ? withBackend(app.json, backend) : app.json;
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
