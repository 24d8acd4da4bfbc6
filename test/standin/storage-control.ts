// The gRPC service StorageControl, through which gcsfuse, gcsfs and Orbax reach folders.
// Each call becomes its twin in the JSON API, so both follow the same rules.
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import type { Json } from './http.js';
import { decode, encode } from './protobuf.js';

const PACKAGE = 'google.storage.control.v2';
const CODES: Record<number, number> = { 401: 16, 403: 7, 404: 5, 409: 9 };
const [ALREADY_EXISTS, UNIMPLEMENTED] = [6, 12];

type Translation = [method: string, path: string, reply: (json: Json) => Buffer, body?: Json];

function pathOf(name = ''): string {
  const [, bucket, kind, folder] =
    /^projects\/_\/buckets\/([^/]+)(?:\/(\w+)(?:\/(.+))?)?$/.exec(name) ?? [];
  return [bucket, kind, folder && encodeURIComponent(folder.replace(/\/?$/, '/'))]
    .filter(Boolean)
    .join('/');
}

const time = encode({ 1: 1_700_000_000 });
const folder = ({ bucket, name }: Json): Buffer =>
  encode({ 1: `projects/_/buckets/${bucket}/folders/${name}`, 3: 1, 4: time, 5: time });

const layout = ({ location, locationType, hierarchicalNamespace }: Json): Buffer =>
  encode({
    2: location,
    3: locationType,
    5: hierarchicalNamespace?.enabled ? encode({ 1: 1 }) : undefined,
  });

const renamed = ({ response }: Json): Buffer =>
  encode({
    1: 'rename',
    3: 1,
    5: encode({ 1: `type.googleapis.com/${PACKAGE}.Folder`, 2: folder(response) }),
  });

const CALLS: Record<string, (fields: ReturnType<typeof decode>) => Translation> = {
  GetStorageLayout: ({ 1: name, 2: prefix = '' }) => [
    'GET',
    `${pathOf(name)}?${new URLSearchParams({ prefix })}`,
    layout,
  ],
  GetFolder: ({ 6: name }) => ['GET', pathOf(name), folder],
  CreateFolder: ({ 1: parent, 3: name }) => ['POST', `${pathOf(parent)}/folders`, folder, { name }],
  DeleteFolder: ({ 6: name }) => ['DELETE', pathOf(name), () => encode({})],
  ListFolders: ({ 1: parent, 3: pageToken = '', 4: prefix = '' }) => [
    'GET',
    `${pathOf(parent)}/folders?${new URLSearchParams({ prefix, pageToken })}`,
    ({ items = [], nextPageToken }) => encode({ 1: items.map(folder), 2: nextPageToken }),
  ],
  RenameFolder: ({ 7: name, 8: to = '' }) => [
    'POST',
    `${pathOf(name)}/renameTo/folders/${encodeURIComponent(to)}`,
    renamed,
  ],
};

export async function serveStorageControl(
  standInUrl: string,
  authorization: string,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
): Promise<void> {
  const end = (code: number, message: string, reply?: Buffer): void => {
    response.writeHead(200, { 'content-type': 'application/grpc' });
    response.addTrailers({ 'grpc-status': code, 'grpc-message': encodeURIComponent(message) });
    const frame = Buffer.alloc(5);
    frame.writeUInt32BE(reply?.length ?? 0, 1);
    response.end(reply ? Buffer.concat([frame, reply]) : '');
  };
  const translate = CALLS[request.url.replace(`/${PACKAGE}.StorageControl/`, '')];
  if (!translate) return end(UNIMPLEMENTED, `The stand-in does not implement ${request.url}.`);
  const [method, path, reply, body] = translate(decode((await buffer(request)).subarray(5)));
  const answer = await fetch(`${standInUrl}/storage/v1/b/${path}`, {
    method,
    headers: { authorization },
    body: JSON.stringify(body),
  });
  const json: Json = JSON.parse((await answer.text()) || '{}');
  if (answer.ok) return end(0, '', reply(json));
  const { message } = json.error;
  end(/already exists/.test(message) ? ALREADY_EXISTS : (CODES[answer.status] ?? 3), message);
}
