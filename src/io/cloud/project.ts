// Read-only questions about a project and the caller, which services other than Cloud Storage answer.
import type { AuthClient } from 'google-auth-library';
import type { Binding } from '../../model/access/grants.js';
import { CloudError } from './calls.js';
import { endpointOf, type Service } from './endpoints.js';

/** Some networks let only Cloud Storage through, and a deploy must not wait long for the others. */
const TIMEOUT_MS = 10_000;

interface Failure extends Error {
  readonly response?: { readonly status: number; readonly data?: { error?: { message?: string } } };
}

export class ProjectApi {
  constructor(private readonly client: AuthClient) {}

  /** Returns the address that the caller is signed in with, if the credentials may tell it. */
  async caller(): Promise<string | undefined> {
    const { targetPrincipal, email } = this.client as { targetPrincipal?: string; email?: string };
    return (
      targetPrincipal ??
      email ??
      (await this.ask<{ email?: string }>('openidconnect', 'userinfo')).email
    );
  }

  describe(project: string): Promise<{ projectNumber: string; lifecycleState: string }> {
    return this.ask('cloudresourcemanager', `projects/${project}`);
  }

  async hasBilling(project: string): Promise<boolean> {
    const path = `projects/${project}/billingInfo`;
    return (
      (await this.ask<{ billingEnabled?: boolean }>('cloudbilling', path)).billingEnabled === true
    );
  }

  /** Returns the IDs of the open billing accounts that the caller can see. */
  async billingAccounts(): Promise<string[]> {
    type Page = { billingAccounts?: { name: string; open?: boolean }[] };
    const { billingAccounts = [] } = await this.ask<Page>('cloudbilling', 'billingAccounts');
    return billingAccounts.filter(({ open }) => open).map(({ name }) => name.replace(/.*\//, ''));
  }

  /** `api` is a name such as "iam.googleapis.com". */
  async isEnabled(project: string, api: string): Promise<boolean> {
    const path = `projects/${project}/services:batchGet?names=projects/${project}/services/${api}`;
    const { services = [] } = await this.ask<{ services?: { state?: string }[] }>(
      'serviceusage',
      path,
    );
    return services[0]?.state !== 'DISABLED';
  }

  /** Returns the permissions from the list that the caller has on the project. */
  async heldPermissions(project: string, permissions: readonly string[]): Promise<string[]> {
    const path = `projects/${project}:testIamPermissions`;
    const answer = await this.ask<{ permissions?: string[] }>('cloudresourcemanager', path, {
      permissions,
    });
    return answer.permissions ?? [];
  }

  async bindings(project: string): Promise<readonly Binding[]> {
    const body = { options: { requestedPolicyVersion: 3 } };
    const path = `projects/${project}:getIamPolicy`;
    return (
      (await this.ask<{ bindings?: Binding[] }>('cloudresourcemanager', path, body)).bindings ?? []
    );
  }

  private async ask<T>(service: Service, path: string, data?: object): Promise<T> {
    const url = `${endpointOf(service)}/v1/${path}`;
    try {
      const method = data ? 'POST' : 'GET';
      return (await this.client.request<T>({ url, method, data, timeout: TIMEOUT_MS })).data;
    } catch (error) {
      const { response, message } = error as Failure;
      throw new CloudError(response?.data?.error?.message ?? message, response?.status);
    }
  }
}
