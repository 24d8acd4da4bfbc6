// The stand-in behind TLS, and a proxy that leads there, for clients whose host names are fixed.
// Nothing is passed on to any other host.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import {
  createServer,
  type IncomingMessage,
  request as forward,
  type ServerResponse,
} from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { Transform } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { closeServer, listenOnLoopback } from './loopback.js';
import { addressOf } from './members.js';
import { serveStorageControl } from './storage-control.js';

const HOSTS = ['storage', 'www', 'oauth2'].map((name) => `${name}.googleapis.com`);

export interface TlsFront {
  /** `127.0.0.1:PORT`, which speaks HTTPS and gRPC. */
  address: string;
  proxyUrl: string;
  /** The file of the certificate that clients must trust. */
  certificate: string;
  close(): Promise<void>;
}

const issuerOf = (jwt: string): string =>
  JSON.parse(Buffer.from(jwt.split('.')[1]!, 'base64url').toString()).iss;

/** A token is a member, and a refresh token or a key's address is the member whose token it gets. */
async function signIn(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const form = new URLSearchParams(request.url!.split('?')[1] ?? (await text(request)));
  const json =
    request.url === '/tokeninfo'
      ? { email: addressOf(request.headers.authorization!.replace('Bearer ', '')) }
      : {
          access_token: form.get('refresh_token') ?? issuerOf(form.get('assertion')!),
          token_type: 'Bearer',
          expires_in: 3600,
        };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(json));
}

function pass(standInUrl: string, request: IncomingMessage, response: ServerResponse): void {
  // gcsfuse uses one endpoint for gRPC and JSON, so the endpoint can have no path.
  const url = `${standInUrl}${request.url!.replace(/^\/b\//, '/storage/v1$&')}`;
  const headers = { ...request.headers, 'x-forwarded-proto': 'https' };
  if (headers['transfer-encoding']) delete headers['content-length'];
  const inner = forward(url, { method: request.method, headers }, (answer) => {
    // TensorFlow finds "Location" only with its capital.
    for (const [name, value] of Object.entries(answer.headers))
      response.setHeader(name.replace(/^l/, 'L'), value!);
    answer.pipe(response.writeHead(answer.statusCode!));
  });
  request.pipe(inner.on('error', (error) => response.destroy(error)));
}

/** TensorFlow sends this header, which HTTP has withdrawn and Node refuses. */
const withoutIdentityEncoding = (): Transform =>
  new Transform({
    transform: (chunk: Buffer, _, done) =>
      done(
        null,
        Buffer.from(
          chunk.toString('latin1').replace('\r\nTransfer-Encoding: identity', ''),
          'latin1',
        ),
      ),
  });

function makeCertificate(key: string, certificate: string): void {
  const names = ['IP:127.0.0.1', ...HOSTS.map((host) => `DNS:${host}`)];
  const flags =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=stand-in';
  const files = ['-keyout', key, '-out', certificate];
  execFileSync('openssl', [...flags.split(' '), '-addext', `subjectAltName=${names}`, ...files], {
    stdio: 'pipe',
  });
}

export async function startTlsFront(standInUrl: string, dir: string): Promise<TlsFront> {
  const [key, certificate] = [join(dir, 'tls-key.pem'), join(dir, 'tls-certificate.pem')];
  makeCertificate(key, certificate);
  const sockets = new Set<Socket>();
  const kept = (socket: Socket): Socket => {
    sockets.add(socket);
    return socket.on('error', () => socket.destroy());
  };
  const grpc = createHttp2Server((request, response) => {
    // Over gRPC, a key signs a token of its own.
    const { authorization = '' } = request.headers;
    const token = authorization.startsWith('Bearer eyJ')
      ? `Bearer ${issuerOf(authorization)}`
      : authorization;
    void serveStorageControl(standInUrl, token, request, response);
  });
  // TensorFlow also sends a length with a chunked upload.
  const plain = createServer({ insecureHTTPParser: true }, (request, response) =>
    /^\/token(info)?($|\?)/.test(request.url!)
      ? void signIn(request, response)
      : pass(standInUrl, request, response),
  );
  const plainPort = Number(new URL(await listenOnLoopback(plain)).port);

  // Only gRPC, which offers nothing else, gets HTTP/2.
  const options = {
    key: readFileSync(key),
    cert: readFileSync(certificate),
    ALPNProtocols: ['http/1.1', 'h2'],
  };
  const secure = createTlsServer(options, (socket) => {
    if (socket.alpnProtocol === 'h2') grpc.emit('connection', kept(socket));
    else
      kept(socket)
        .pipe(withoutIdentityEncoding())
        .pipe(kept(connect(plainPort, '127.0.0.1')))
        .pipe(socket);
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  const { port } = secure.address() as AddressInfo;

  const proxy = createServer((_, response) => response.writeHead(403).end());
  proxy.on('connect', ({ url }, socket: Socket) => {
    const isKnown = HOSTS.includes(url!.replace(/:443$/, ''));
    if (!isKnown) return void kept(socket).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    kept(socket).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(kept(connect(port, '127.0.0.1'))).pipe(socket);
  });
  return {
    address: `127.0.0.1:${port}`,
    proxyUrl: await listenOnLoopback(proxy),
    certificate,
    async close() {
      for (const socket of sockets) socket.destroy();
      await Promise.all([
        closeServer(proxy),
        closeServer(plain),
        new Promise((done) => secure.close(done)),
      ]);
    },
  };
}
