// What `connect` prints, given to a real Kubernetes API server and to real gcloud.
import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { trainerIn, twoRegions } from '../jobs/support.js';
import { oneBucket } from '../model/support.js';
import { PROJECT_NUMBER } from '../standin/index.js';
import { closeServer, listenOnLoopback } from '../standin/loopback.js';
import { expectExit, writeConfig } from '../support/deploying.js';
import { it, withGcloud, withTool } from '../support/fixtures.js';
import { codeIn } from '../support/pages.js';
import type { Sandbox } from '../support/sandbox.js';
import { toolFolder } from '../support/toolchains.js';
import { succeeds } from './plain-terraform.js';

async function freeUrl(): Promise<string> {
  const server = createServer();
  const url = await listenOnLoopback(server);
  await closeServer(server);
  return url;
}

/** Starts etcd and an API server on loopback, and gives kubectl on them. */
async function startKubernetes(sandbox: Sandbox) {
  const program = (name: string) => join(toolFolder('kubernetes'), 'bin', name);
  const [etcd, peers, port] = [await freeUrl(), await freeUrl(), new URL(await freeUrl()).port];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  sandbox.write('key.pem', privateKey.export({ type: 'sec1', format: 'pem' }));
  sandbox.write('tokens.csv', 'test,test,test,system:masters\n');
  sandbox.write('kubeconfig', '');
  sandbox.spawn(program('etcd'), [
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peers}`,
    '--unsafe-no-fsync',
  ]);
  const server = sandbox.spawn(program('kube-apiserver'), [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--cert-dir=certs',
    '--token-auth-file=tokens.csv',
    '--service-account-issuer=test',
    '--service-account-key-file=key.pem',
    '--service-account-signing-key-file=key.pem',
    '--service-cluster-ip-range=10.0.0.0/24',
  ]);
  const flags = [
    `--server=https://127.0.0.1:${port}`,
    '--token=test',
    '--insecure-skip-tls-verify',
    '--kubeconfig=kubeconfig',
    '--cache-dir=cache',
  ];
  const kubectl = (args: string[], stdin?: string) =>
    sandbox.run(program('kubectl'), [...flags, ...args], { stdin });
  const isSettled = async () =>
    server.child.exitCode !== null || (await kubectl(['get', 'namespace', 'default'])).code === 0;
  await expect.poll(isSettled, { interval: 1000, timeout: 600_000 }).toBe(true);
  if (server.child.exitCode !== null) throw new Error((await server.result).stderr);
  return kubectl;
}

withTool('kubernetes', it)(
  'an API server accepts the manifests and the pods, strictly',
  async ({ sandbox }) => {
    const kubectl = await startKubernetes(sandbox);
    const apply = (text: string) => kubectl(['apply', '--validate=strict', '-f', '-'], text);
    const [pod, other] = ['gke:training/maxtext', 'gke:on/123'];
    const guide = codeIn('docs/reference/jobs.md', 'yaml')[1]!;
    expect(guide.trimEnd().split('\n').length).toBeLessThan(20);
    sandbox.write('guide.yaml', guide);
    writeConfig(sandbox, {
      defaults: { location: 'us-east5-b' },
      buckets: [
        {
          name: 'demo_data',
          purpose: 'data',
          gkeProfiles: true,
          readers: [pod, other],
          folders: { path: 'Évals #1/', writers: pod },
        },
        { name: 'demo-data', purpose: 'checkpoints', writers: [pod, other] },
        { name: `${'long_'.repeat(12)}x.example.com`, zonal: true, writers: pod },
        { name: '1e3', purpose: 'compile-cache', writers: other },
      ],
    });
    for (const [config, volumes] of [
      ['tpu-bucket.yaml', 7],
      ['guide.yaml', 2],
    ] as const) {
      const { stdout } = await succeeds(sandbox.cli('connect', '--to', 'gke', '--config', config));
      for (const [, name] of stdout.matchAll(/kubectl create namespace (\S+)/g))
        await kubectl(['create', 'namespace', name!]);
      const applied = await succeeds(apply(stdout));
      expect(applied.stdout.match(/^persistentvolume\/.* created$/gm)).toHaveLength(volumes);
      expect(applied.stderr).toBe('');
      expect(
        expectExit(await apply(stdout.replace('volumeHandle', 'volumeHandel')), 1).stderr,
      ).toContain('volumeHandel');

      const pods = [...stdout.matchAll(/^# Add to .* (\S+):\n((?:# {3}.*\n)+)/gm)];
      expect(pods).not.toEqual([]);
      for (const [, namespace, lines] of pods) {
        const { metadata, spec } = parse(lines!.replace(/^#/gm, ''), { version: '1.1' });
        Object.assign(spec.containers[0], { name: 'job', image: 'job' });
        const whole = {
          apiVersion: 'v1',
          kind: 'Pod',
          metadata: { ...metadata, namespace, generateName: 'job-' },
          spec,
        };
        await succeeds(kubectl(['create', '--validate=strict', '-f', '-'], JSON.stringify(whole)));
        await succeeds(
          kubectl([
            'get',
            '-n',
            namespace!,
            'pvc',
            ...spec.volumes.map((one: any) => one.persistentVolumeClaim.claimName),
          ]),
        );
      }
    }
  },
);

withGcloud(it).for([
  ['its own', twoRegions(), trainerIn('us-east5')],
  [
    'the default',
    oneBucket({ location: 'us-east5-b', tpu: 'tpu-vm' }),
    `${PROJECT_NUMBER}-compute@developer.gserviceaccount.com`,
  ],
] as const)(
  'gcloud asks for a VM with %s account and the whole scope, in each form, as a Spot VM',
  async ([, config, email], { sandbox, standIn, onTestFinished }) => {
    const posted: { url: string; body: any }[] = [];
    // It refuses every creation, which is as far as the flags matter.
    const server = createServer(async (request, response) => {
      const isRead = request.method === 'GET';
      if (!isRead) posted.push({ url: request.url!, body: JSON.parse(await readText(request)) });
      const found = {
        status: 'UP',
        name: 'found',
        selfLink: `${url}${request.url}`,
        image: { selfLink: `${url}/image` },
      };
      response.writeHead(isRead ? 200 : 409, { 'Content-Type': 'application/json' });
      response.end(JSON.stringify(isRead ? found : { error: { code: 409, message: 'Seen.' } }));
    });
    const url = await listenOnLoopback(server);
    onTestFinished(() => closeServer(server));
    writeConfig(sandbox, config);
    const { stdout } = await succeeds(
      sandbox.cli('connect', '--to', 'tpu-vm', '--region', 'us-east5', '--json'),
    );
    const env = {
      CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU: `${url}/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${url}/compute/v1/`,
      CLOUDSDK_API_ENDPOINT_OVERRIDES_CLOUDRESOURCEMANAGER: `${standIn.url}/resourcemanager/`,
      TPU_NAME: 'first',
      ACCELERATOR_TYPE: 'v6e-1',
      RUNTIME_VERSION: 'v2-alpha-tpuv6e',
      MACHINE_TYPE: 'ct6e-standard-1t',
      IMAGE_FAMILY: 'some-family',
    };
    const { create, spotFlags } = JSON.parse(stdout);
    for (const [form, command] of Object.entries(create))
      expect((await sandbox.shell(`${command} ${spotFlags[form]}`, { env })).stderr).toContain(
        'Seen.',
      );
    const scope = ['https://www.googleapis.com/auth/cloud-platform'];
    expect(posted).toMatchObject([
      {
        url: expect.stringContaining('/demo-project/locations/us-east5-b/nodes'),
        body: { serviceAccount: { email, scope }, schedulingConfig: { spot: true } },
      },
      {
        url: expect.stringContaining('/demo-project/zones/us-east5-b/instances'),
        body: {
          serviceAccounts: [{ email, scopes: scope }],
          scheduling: { provisioningModel: 'SPOT' },
        },
      },
      {
        url: expect.stringContaining('/demo-project/locations/us-east5-b/queuedResources'),
        body: { spot: {}, tpu: { nodeSpec: [{ node: { serviceAccount: { email, scope } } }] } },
      },
    ]);
  },
);
