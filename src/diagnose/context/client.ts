// Which program an error comes from. The same cause needs a different fix in each.
import type { Records, Span } from './records.js';

/** The first that fits counts, so a client comes before the libraries that it is built on. */
const WORDINGS = {
  'terraform-backend':
    /failedtogetexistingworkspaces|(?:acquiring|releasing)thestatelock|error(?:loading|refreshing)state|failedto(?:save|persist|upload|load|open)state|tflock|queryingcloudstoragefailed/g,
  terraform: /google_storage_[a-z_]{3,30}[."]|tfline\d|forstoragebucket"/g,
  gcsfuse: /gcsfuse|mountwithargs|mountingfilesystem|mountvolume\.|fuseops\./g,
  duckdb: /duckdb|http(?:get|head|put)erroron'/g,
  wget: /httprequestsent,awaiting/g,
  curl: /curl:\(\d/g,
  tensorflow: /errorexecutinganhttprequest|tensorflow[./]python/g,
  tensorstore: /tensorstore|opening"[a-z0-9_]{2,20}"driver/g,
  gcloud: /gcloud\.(?:alpha\.|beta\.)?storage\./g,
  gsutil: /gsutil|gslib|(?:accessdenied|service|badrequest|precondition)exception:[45]\d\d/g,
  gcsfs: /gcsfs/g,
  python: /google\.api_core|cloud[/\\]storage[/\\]/g,
} satisfies Record<string, RegExp>;

export type Client = keyof typeof WORDINGS;

const DOWNLOAD_COMMAND = /(?:curl|wget)(?=-|["']?https?:)/g;
const SIGNED = /authorization:|oauth2-bearer|x-goog-signature|googleaccessid/g;
const LINES_ABOVE = 300;

export function clientOf(message: Span, records: Records): Client | null {
  const error = records.errorOf(message);
  const withCommand = { start: error.start - LINES_ABOVE, end: error.end };
  const clients = Object.keys(WORDINGS) as Client[];
  const client =
    clients.find((each) => records.has(WORDINGS[each], error)) ??
    (records.has(DOWNLOAD_COMMAND, withCommand) ? 'curl' : null);
  // With a token or a signed URL, these are like any other client.
  return sendsNoSignIn(client) && records.has(SIGNED, withCommand) ? null : client;
}

export function sendsNoSignIn(client: Client | null): boolean {
  return client === 'wget' || client === 'curl' || client === 'duckdb';
}
