// Where each of Google's services is. The variables are those of Terraform's provider.

const VARIABLES = {
  storage: ['STORAGE'],
  // Provider 6 reads the first, and provider 7 the second.
  iam: ['IAM', 'IAM_BETA'],
  iamcredentials: ['IAM_CREDENTIALS'],
  cloudresourcemanager: ['RESOURCE_MANAGER'],
  cloudbilling: ['CLOUD_BILLING'],
  serviceusage: ['SERVICE_USAGE'],
  openidconnect: [],
} as const;

export type Service = keyof typeof VARIABLES;

const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])(:\d+)?(?=\/|$)/;

/**
 * Returns the URL that the service's "/v1" follows. While Cloud Storage is an emulator on this
 * machine, a service with no endpoint of its own is sought there too, and never at Google.
 */
export function endpointOf(service: Service, env: NodeJS.ProcessEnv = process.env): string {
  const custom = VARIABLES[service]
    .map((name) => env[`GOOGLE_${name}_CUSTOM_ENDPOINT`])
    .find(Boolean);
  const emulator = LOOPBACK.exec(env.GOOGLE_STORAGE_CUSTOM_ENDPOINT ?? '')?.[0];
  const atGoogle = `https://${service}.googleapis.com${service === 'storage' ? '/storage' : ''}`;
  const url =
    custom?.replace(/(\/v1)?\/?$/, '') ?? (emulator ? `${emulator}/${service}` : atGoogle);
  keepOffProxy(LOOPBACK.exec(url)?.[1]);
  return url;
}

/** The provider never sends loopback traffic to a proxy. Google's Node client does, unless told. */
function keepOffProxy(host: string | undefined): void {
  const listed = (process.env.NO_PROXY || process.env.no_proxy)?.split(',') ?? [];
  if (host !== undefined && !listed.includes(host))
    process.env.NO_PROXY = [...listed, host].join(',');
}
