import { type AuthClient, GoogleAuth, Impersonated, OAuth2Client } from 'google-auth-library';
import { projectOfAccount } from '../../model/access/principal.js';
import { shellWord } from '../../model/escapes.js';
import { enableCommand } from '../../model/gcloud.js';
import { OperationError } from '../../model/problem.js';
import { endpointOf } from './endpoints.js';

const SCOPES = ['https://www.googleapis.com/auth/cloud-platform'];
/** The provider's variables for a key file or its JSON, in its order. */
const KEY_VARIABLES = ['GOOGLE_CREDENTIALS', 'GOOGLE_CLOUD_KEYFILE_JSON', 'GCLOUD_KEYFILE_JSON'];

export interface CredentialOptions {
  readonly project: string;
  readonly impersonate?: string;
  /** A service account for the deployer, whoever that is, to act as in turn. */
  readonly actAs?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Application default credentials. Tests replace this, since the search asks a metadata server. */
  readonly findDefault?: (project: string) => Promise<AuthClient>;
}

/** Signs in as Terraform's Google provider would, and checks that a token can be had. */
export async function signIn({
  project,
  impersonate,
  actAs,
  env = process.env,
  findDefault = (projectId) => new GoogleAuth({ scopes: SCOPES, projectId }).getClient(),
}: CredentialOptions): Promise<AuthClient> {
  let caller: AuthClient;
  try {
    caller = (await fromEnvironment(env, project)) ?? (await findDefault(project));
    // The provider ignores a credential's quota project, so a stale one must not stop us.
    caller.quotaProjectId = undefined;
    await caller.getAccessToken();
  } catch (error) {
    throw new OperationError(
      `No working Google credentials were found: ${(error as Error).message}`,
      'Run "gcloud auth application-default login".',
    );
  }
  const deployer = impersonate ?? env.GOOGLE_IMPERSONATE_SERVICE_ACCOUNT;
  if (deployer) caller = await impersonating(caller, deployer, 'user:YOUR-ADDRESS', project, env);
  if (!actAs || actAs === deployer) return caller;
  return impersonating(
    caller,
    actAs,
    deployer ? `serviceAccount:${deployer}` : 'user:YOUR-ADDRESS',
    project,
    env,
  );
}

async function impersonating(
  caller: AuthClient,
  targetPrincipal: string,
  callerMember: string,
  project: string,
  env: NodeJS.ProcessEnv,
): Promise<AuthClient> {
  const account = new Impersonated({
    sourceClient: caller,
    targetPrincipal,
    targetScopes: SCOPES,
    endpoint: endpointOf('iamcredentials', env),
  });
  try {
    await account.getAccessToken();
  } catch (error) {
    const home = projectOfAccount(targetPrincipal) ?? project;
    const grant = `gcloud iam service-accounts add-iam-policy-binding ${targetPrincipal} --project=${shellWord(home)} --role=roles/iam.serviceAccountTokenCreator --member=${callerMember}`;
    const { message } = error as Error;
    const isOff = /API has not been used|is disabled/.test(message);
    throw new OperationError(
      `You can't act as ${targetPrincipal}: ${message}`,
      isOff ? `Run: ${enableCommand('iamcredentials', home)}` : `Have its owner run: ${grant}`,
    );
  }
  return account;
}

async function fromEnvironment(
  env: NodeJS.ProcessEnv,
  projectId: string,
): Promise<AuthClient | undefined> {
  if (env.GOOGLE_OAUTH_ACCESS_TOKEN) {
    const client = new OAuth2Client();
    client.setCredentials({ access_token: env.GOOGLE_OAUTH_ACCESS_TOKEN });
    return client;
  }
  const variable = KEY_VARIABLES.find((name) => env[name]);
  if (variable === undefined) return undefined;
  const key = env[variable] ?? '';
  try {
    const source = key.trimStart().startsWith('{')
      ? { credentials: JSON.parse(key) as object }
      : { keyFile: key };
    return await new GoogleAuth({ ...source, scopes: SCOPES, projectId }).getClient();
  } catch {
    // The error could quote the key.
    throw new Error(`${variable} is neither a key's JSON nor the path of one.`);
  }
}
