// The checks of this computer: its programs and its sign-in.
import { execa } from 'execa';
import which from 'which';
import { attempt, CloudError } from '../../io/cloud/calls.js';
import type { ProjectApi } from '../../io/cloud/project.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import { findBinary, INSTALL_TERRAFORM } from '../../io/terraform/process.js';
import { OperationError } from '../../model/problem.js';
import { type Check, type CheckId, failed, passed, warned } from './check.js';

/** The first releases that have every block that we write. */
const OLDEST = { Terraform: [1, 7], OpenTofu: [1, 10] } as const;

const INSTALL_GCLOUD: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install --cask gcloud-cli',
  win32: 'winget install Google.CloudSDK',
};

export function failedWith(id: CheckId, error: unknown): Check {
  const [fault] = error instanceof OperationError ? error.faults : [];
  if (fault === undefined) throw error;
  return failed(id, fault.message, fault.fix, true);
}

export async function checkTerraform(): Promise<Check> {
  let binary: string;
  try {
    binary = findBinary();
  } catch (error) {
    return failedWith('terraform', error);
  }
  // Without the variable, Terraform asks HashiCorp for its latest version.
  const env = { CHECKPOINT_DISABLE: '1' };
  const { stdout = '' } = await execa(binary, ['version'], { env, reject: false, stdin: 'ignore' });
  const [title, name, major, minor] = /(Terraform|OpenTofu) v(\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if (title === undefined)
    return failed('terraform', `"${binary} version" gave no version.`, INSTALL_TERRAFORM);
  const oldest = OLDEST[name as keyof typeof OLDEST];
  return (Number(major) - oldest[0] || Number(minor) - oldest[1]) >= 0
    ? passed('terraform', `${title} is installed.`)
    : failed(
        'terraform',
        `${title} is too old: we need ${oldest.join('.')} or later.`,
        INSTALL_TERRAFORM,
      );
}

export function checkGcloud(): Check {
  if (which.sync('gcloud', { nothrow: true })) return passed('gcloud', 'gcloud is installed.');
  const install =
    INSTALL_GCLOUD[process.platform] ?? 'sudo snap install --classic google-cloud-cli';
  return warned(
    'gcloud',
    'gcloud is not on the PATH. A deploy works without it, but you need it to sign in and to run most fixes.',
    `Run "${install}", or see https://cloud.google.com/sdk/docs/install.`,
  );
}

export async function checkCredentials(cloud: CloudStorage, api: ProjectApi): Promise<Check> {
  const caller = await attempt(api.caller());
  if (typeof caller === 'string') return passed('credentials', `You are signed in as ${caller}.`);
  // A good token need not have the scope that tells its address, so Cloud Storage decides.
  const answer = await attempt(cloud.buckets('tpu-bucket').next());
  if (answer instanceof CloudError && answer.status === 401)
    return failed(
      'credentials',
      `Google refuses your credentials. ${answer.reason}`,
      process.env.GOOGLE_OAUTH_ACCESS_TOKEN
        ? 'Renew or unset GOOGLE_OAUTH_ACCESS_TOKEN, which comes before any other sign-in.'
        : 'Run: gcloud auth application-default login',
      true,
    );
  if (answer instanceof CloudError && answer.status === undefined)
    return failed(
      'credentials',
      answer.message,
      'Check your network, and HTTPS_PROXY if you use a proxy.',
    );
  return passed('credentials', "You are signed in, but Google didn't say as whom.");
}
