import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import type { Cloud } from './cloud.js';
import type { Reply } from './http.js';
import { toMember } from './members.js';
import { dispatch } from './routes/index.js';
import type { Traffic } from './traffic.js';

async function answer(cloud: Cloud, traffic: Traffic, request: IncomingMessage): Promise<Reply> {
  const { method = 'GET', url = '/', headers } = request;
  const origin = `${headers['x-forwarded-proto'] ?? 'http'}://${headers.host}`;
  const { pathname, searchParams: query } = new URL(url, origin);
  const token = /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1];
  const caller = token && toMember(token);
  const body = await buffer(request);
  return traffic.pass(
    {
      method,
      path: unescape(pathname),
      query: Object.fromEntries(query),
      caller,
      body: body.toString(),
    },
    () => dispatch({ cloud, caller, origin, query, headers, body }, method, pathname),
  );
}

function send(response: ServerResponse, { status = 200, headers, json, bytes }: Reply): void {
  const body = json ? Buffer.from(JSON.stringify(json, null, 2)) : bytes;
  response.writeHead(status, {
    ...(json && { 'content-type': 'application/json; charset=UTF-8' }),
    ...(body && { 'content-length': body.length }),
    ...headers,
  });
  response.end(body);
}

export function createApiServer(cloud: Cloud, traffic: Traffic): Server {
  const server = createServer((request, response) => {
    answer(cloud, traffic, request)
      .then((reply) => send(response, reply))
      .catch((error) => response.destroy(error));
  });
  // Closing idle connections races with clients that are about to reuse them.
  server.keepAliveTimeout = 0;
  return server;
}
