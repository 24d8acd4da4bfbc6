// The commands that we print for users to run. test/e2e/printed-commands.test.ts runs each.
// The constructs must not load this file, because escapes.ts needs an ES module.
import { bindingsOf, type Grant, type Policy, type Scope, scopeUrl } from './access/grants.js';
import { projectOfAccount } from './access/principal.js';
import type { Bucket } from './bucket/bucket.js';
import { shellCommand, shellWord } from './escapes.js';
import { oneLineJson } from './problem.js';

const STORAGE_API = 'https://storage.googleapis.com/storage/v1/';

/** A command on a bucket. Where the requester pays, it names the bucket's project to bill. */
export function storageCommand(words: readonly string[], on?: Bucket): string {
  const payer = on?.storage.requesterPays ? on.project.id : undefined;
  const billing = payer === undefined ? [] : [`--billing-project=${payer}`];
  return shellCommand('gcloud', 'storage', ...words, ...billing);
}

/** Adds or removes one grant, and leaves the same role under any other condition alone. */
export function policyCommand(
  verb: 'add' | 'remove',
  grant: Omit<Grant, 'key'>,
  on?: Bucket,
): string {
  const { folder, role, member, condition } = grant;
  const group = folder === undefined ? 'buckets' : 'managed-folders';
  const words = [
    group,
    `${verb}-iam-policy-binding`,
    scopeUrl(grant),
    `--member=${member}`,
    `--role=${role}`,
  ];
  // Once a policy has any condition, gcloud must be told which is meant, even if none is.
  if (condition === undefined) return storageCommand([...words, '--condition=None'], on);
  const { title, description, expression } = condition;
  const fields = Object.entries({ title, description, expression }).flatMap(([name, text]) =>
    text === undefined ? [] : `${name}=${text}`,
  );
  // The flag is split at commas, and a printed line can't hold a control character.
  return /[,\p{Cc}\p{Cf}]/u.test(fields.join(''))
    ? withFile(`${storageCommand(words, on)} --condition-from-file`, {
        title,
        description,
        expression,
      })
    : storageCommand([...words, `--condition=${fields.join(',')}`], on);
}

/**
 * Replaces a managed folder's policy, unless it has changed since `etag`. It is the only way where
 * the policy has a condition: gcloud asks for a folder's in a version that can't hold one.
 */
export function folderPolicyCommand(
  scope: Scope,
  policy: Policy,
  etag: string | undefined,
  on?: Bucket,
): string {
  const command = storageCommand(['managed-folders', 'set-iam-policy', scopeUrl(scope)], on);
  return withFile(command, { etag, bindings: bindingsOf(policy) });
}

/** Ends a command with a file that holds this value. gcloud can't read a policy from a pipe. */
function withFile(command: string, value: object): string {
  const json = shellWord(oneLineJson(value));
  return `file=$(mktemp) && printf %s ${json} >"$file" && ${command} "$file"`;
}

const HOLD_FLAGS = {
  temporaryHold: '--no-temporary-hold',
  eventBasedHold: '--no-event-based-hold',
};

interface Held {
  readonly bucket: string;
  readonly hold: keyof typeof HOLD_FLAGS;
  /** Given if the hold is on an old version. */
  readonly old?: { readonly name: string; readonly generation: string };
}

/** Releases one kind of hold on every live object, or on one old version, which gcloud can't reach. */
export function releaseCommand({ bucket, hold, old }: Held, on?: Bucket, api?: string): string {
  if (old === undefined)
    return storageCommand(['objects', 'update', `gs://${bucket}/**`, HOLD_FLAGS[hold]], on);
  const path = `b/${bucket}/o/${encodeURIComponent(old.name)}?generation=${old.generation}`;
  const body = ['-H', 'Content-Type: application/json', '-d', JSON.stringify({ [hold]: false })];
  return apiCommand(['PATCH', ...body], path, api);
}

/** Deletes an empty bucket, or a managed folder with its grants. Neither deletes an object. */
export function deleteCommand({ bucket, folder }: Scope, api?: string): string {
  if (folder === undefined) return storageCommand(['buckets', 'delete', scopeUrl({ bucket })]);
  // gcloud can't ask for allowNonEmpty, without which even a placeholder stops the deletion.
  const path = `b/${bucket}/managedFolders/${encodeURIComponent(folder)}?allowNonEmpty=true`;
  return apiCommand(['DELETE'], path, api);
}

/** `id` is BUCKET/CACHE. A disabled cache can be resumed until Google removes it. */
export function cacheCommand(verb: 'disable' | 'resume', id: string, on?: Bucket): string {
  return storageCommand(['buckets', 'anywhere-caches', verb, id], on);
}

export function accountCommand(verb: 'delete' | 'enable', email: string): string {
  const project = `--project=${projectOfAccount(email)}`;
  return shellCommand('gcloud', 'iam', 'service-accounts', verb, email, project);
}

/** `service` is the first word of an API's name, such as "iam". */
export function enableCommand(service: string, project = ''): string {
  return shellCommand(
    'gcloud',
    'services',
    'enable',
    `${service}.googleapis.com`,
    `--project=${project}`,
  );
}

/** A call of the JSON API as gcloud's account. `request` is the method, then any options of curl. */
function apiCommand(request: readonly string[], path: string, api: string | undefined): string {
  const curl = shellCommand('curl', '-fsS', '-X', ...request, `${api || STORAGE_API}${path}`);
  return `${curl} -H "Authorization: Bearer $(gcloud auth print-access-token)"`;
}
