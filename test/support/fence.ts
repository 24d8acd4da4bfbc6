import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, delimiter, dirname, join } from 'node:path';
import { shellWord } from '../../src/model/escapes.js';
import { closeServer, listenOnLoopback } from '../standin/loopback.js';
import { findGcloud, pathDirs, type Toolchain, TOOLCHAINS } from './toolchains.js';

export type Environment = Record<string, string | undefined>;

const AMBIENT =
  /^(GOOGLE_|CLOUDSDK_|GCLOUD_|GCE_|TF_|TOFU_|TERRAFORM_|CDKTF_|STORAGE_EMULATOR_|FORCE_COLOR$|(HTTPS?|ALL|NO)_PROXY$)/i;

const SERVICE_PATHS = {
  STORAGE: 'storage',
  KMS: 'kms',
  RESOURCE_MANAGER: 'resourcemanager',
  CLOUD_BILLING: 'billing',
  SERVICE_USAGE: 'serviceusage',
  COMPUTE: 'compute',
  IAM: 'iam',
  IAM_BETA: 'iam',
  IAM_CREDENTIALS: 'iamcredentials',
};

export interface RefusingProxy {
  url: string;
  /** The hosts and URLs that something tried to reach. */
  refused: string[];
  close(): Promise<void>;
}

/** Answers 403 rather than dropping the connection, which the provider would retry. */
export async function startRefusingProxy(): Promise<RefusingProxy> {
  const refused: string[] = [];
  const server = createServer((request, response) => {
    refused.push(request.url!);
    response.writeHead(403).end();
  });
  server.on('connect', (request, socket) => {
    refused.push(request.url!);
    socket.on('error', () => socket.destroy());
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n', () => socket.destroy());
  });
  return { url: await listenOnLoopback(server), refused, close: () => closeServer(server) };
}

/** PATH as on a machine without Terraform: a folder that holds it gives way to links to the rest. */
function pathWithoutToolchains(privateDir: string): string[] {
  return pathDirs().map((dir, index) => {
    if (!TOOLCHAINS.some((name) => existsSync(join(dir, name)))) return dir;
    const substitute = join(privateDir, `bin-${index}`);
    mkdirSync(substitute);
    for (const entry of readdirSync(dir)) {
      if (!TOOLCHAINS.some((name) => name === entry))
        symlinkSync(join(dir, entry), join(substitute, entry));
    }
    return substitute;
  });
}

/**
 * The mirror, with a script in place of each provider that runs the real one. Every Terraform
 * command hashes its providers, which takes half of a small deploy's processor time on a slow machine.
 */
function lightMirror(privateDir: string, mirror: string): string {
  const copy = join(privateDir, 'mirror');
  for (const path of readdirSync(mirror, { recursive: true, encoding: 'utf8' })) {
    if (!basename(path).startsWith('terraform-provider-')) continue;
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    const script = `#!/bin/sh\nexec ${shellWord(join(mirror, path))} "$@"\n`;
    writeFileSync(join(copy, path), script, { mode: 0o755 });
  }
  return copy;
}

function writeCliConfig(privateDir: string, mirror: string): string {
  const file = join(privateDir, 'cli.tfrc');
  writeFileSync(
    file,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  );
  return file;
}

/** A folder that holds gcloud alone: its own also has a Python, which would hide the machine's. */
function linkGcloud(privateDir: string): string {
  const dir = join(privateDir, 'gcloud-bin');
  mkdirSync(dir);
  const gcloud = findGcloud();
  if (gcloud) symlinkSync(gcloud.program, join(dir, 'gcloud'));
  return dir;
}

function gcloudSettings({ standInUrl, token, privateDir }: FenceOptions): Environment {
  const config = join(privateDir, 'gcloud');
  mkdirSync(config);
  // Its note that this is no VM. Without one it asks the metadata server, whatever its settings.
  writeFileSync(join(config, 'gce'), 'False');
  return {
    CLOUDSDK_AUTH_ACCESS_TOKEN: token,
    // Away from the user's own accounts and settings.
    CLOUDSDK_CONFIG: config,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE: `${standInUrl}/storage/v1/`,
    CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
    CLOUDSDK_SURVEY_DISABLE_PROMPTS: 'true',
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDKMS: `${standInUrl}/kms/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_IAM: `${standInUrl}/iam/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDBILLING: `${standInUrl}/billing/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_SERVICEUSAGE: `${standInUrl}/serviceusage/`,
    CLOUDSDK_PYTHON: findGcloud()?.python,
  };
}

export interface FenceOptions {
  standInUrl: string;
  proxyUrl: string;
  token: string;
  /** For the fence's own files. */
  privateDir: string;
  toolchain: Toolchain | undefined;
  /** For the benchmark: Terraform does all the work that it would for a user. */
  isTimed?: boolean;
}

/** An environment in which Terraform, cdktf and Google's clients reach only loopback. */
export function fencedEnvironment(options: FenceOptions): Environment {
  const { standInUrl, proxyUrl, token, privateDir, toolchain, isTimed } = options;
  const mirror =
    toolchain && (isTimed ? toolchain.mirror : lightMirror(privateDir, toolchain.mirror));
  const inherited = Object.entries(process.env).filter(([name]) => !AMBIENT.test(name));
  const endpoints = Object.entries(SERVICE_PATHS).map(([service, path]) => [
    `GOOGLE_${service}_CUSTOM_ENDPOINT`,
    `${standInUrl}/${path}/v1/`,
  ]);
  const path = toolchain ? [toolchain.binDir, ...pathDirs()] : pathWithoutToolchains(privateDir);
  return {
    ...Object.fromEntries([...inherited, ...endpoints]),
    ...gcloudSettings(options),
    // With a token, nothing searches for default credentials.
    GOOGLE_OAUTH_ACCESS_TOKEN: token,
    METADATA_SERVER_DETECTION: 'none',
    // Token or not, the provider asks the metadata server for a project id whenever it starts.
    GCE_METADATA_HOST: new URL(proxyUrl).host,
    // gcloud, and older Python clients, read the same from these.
    GCE_METADATA_ROOT: new URL(proxyUrl).host,
    GCE_METADATA_IP: new URL(proxyUrl).host,
    HTTPS_PROXY: proxyUrl,
    NO_PROXY: '127.0.0.1,localhost',
    CHECKPOINT_DISABLE: '1',
    CDKTF_HOME: join(privateDir, 'cdktf'),
    TF_CLI_CONFIG_FILE: writeCliConfig(privateDir, mirror ?? privateDir),
    // Loading the provider's schema is mostly collecting garbage.
    GOGC: isTimed ? undefined : '400',
    TERRAFORM_BINARY_NAME: toolchain?.name,
    PATH: [linkGcloud(privateDir), ...path].join(delimiter),
    NO_COLOR: '1',
    // Nothing here speaks TLS, and reading extra certificates can triple Node's start-up.
    NODE_EXTRA_CA_CERTS: undefined,
  };
}
