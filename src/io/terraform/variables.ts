// The environment that Terraform runs in.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Backend } from '../../model/backend.js';

/** Variables that may name a file or folder, for Terraform, the provider or a backend. */
const PATH_VARIABLE =
  /^((GOOGLE|GCLOUD)_\w*(CREDENTIALS|KEYFILE_JSON)|CLOUDSDK_CONFIG|(TF|AWS|SSL)_\w*_(FILE|DIR|BUNDLE))$/;

/** What to change of the user's variables. Undefined removes one. */
export function variablesFor({ type }: Backend, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...absolutePaths(env),
    ...leanSettings(env),
    TF_IN_AUTOMATION: '1',
    // Variables left over from other Terraform work would select another state.
    TF_DATA_DIR: undefined,
    ...((type === 'local' || type === 'gcs') && { TF_WORKSPACE: undefined }),
  };
}

/** What spares Terraform and the provider needless work, unless the user has settings of their own. */
export function leanSettings(env: NodeJS.ProcessEnv): Record<string, string> {
  const wantsLogs = Object.keys(env).some((name) => name.startsWith('TF_LOG'));
  return {
    // Both spend much of a large plan collecting garbage.
    GOGC: env.GOGC ?? '200',
    // A provider writes a trace of every call, which Terraform parses and throws away.
    ...(!wantsLogs && { TF_LOG_SDK: 'off' }),
  };
}

/** Terraform runs in another folder than the user did, where their relative paths would fail. */
function absolutePaths(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) =>
      PATH_VARIABLE.test(name) && existsSync(value) ? [[name, resolve(value)]] : [],
    ),
  );
}
