/** What is known of a project at synth. */
export interface Project {
  readonly id?: string;
  readonly number?: string;
}

export interface Principal {
  /** The IAM member. With `lookedUp`, it holds PROJECT_NUMBER or PROJECT_ID. */
  readonly member: string;
  /**
   * Makes the Terraform address, and is equal for every spelling of one principal: the shorthand
   * for the project's own accounts, `token:ID` for a token, and otherwise the member.
   */
  readonly key: string;
  readonly lookedUp?: boolean;
}

/** Stand in for what Terraform looks up at plan time. No lower-cased address can hold them. */
export const UNKNOWN_NUMBER = 'PROJECT_NUMBER';
const UNKNOWN_ID = 'PROJECT_ID';

const ACCOUNTS = {
  'tpu-vm': ['serviceAccount:', '-compute@developer.gserviceaccount.com'],
  'tpu-node': ['serviceAccount:service-', '@cloud-tpu.iam.gserviceaccount.com'],
  vertex: ['serviceAccount:service-', '@gcp-sa-aiplatform-cc.iam.gserviceaccount.com'],
  'gke-agent': ['serviceAccount:service-', '@container-engine-robot.iam.gserviceaccount.com'],
} as const;

export type AccountShorthand = keyof typeof ACCOUNTS;

export const ACCOUNT_SHORTHANDS = Object.keys(ACCOUNTS) as AccountShorthand[];

export function accountMember(shorthand: AccountShorthand, number = UNKNOWN_NUMBER): string {
  return ACCOUNTS[shorthand].join(number);
}

/** The TPU Node account that every old Colab runtime used. */
export const COLAB_MEMBER = accountMember('tpu-node', '495559152420');

export function isGkeAgent(member: string): boolean {
  return member.endsWith(ACCOUNTS['gke-agent'][1]);
}

/** The address of a service account that someone made in a project. */
export function accountAddress(id: string, projectId: string): string {
  // The project "example.com:lab" has the domain "lab.example.com".
  return `${id}@${projectId.split(':').reverse().join('.')}.iam.gserviceaccount.com`;
}

/** The reverse. Undefined for any other address, such as a default account's. */
export function projectOfAccount(address: string): string | undefined {
  const [, name, domain] = /@([^.]+)(?:\.(.+))?\.iam\.gserviceaccount\.com$/.exec(address) ?? [];
  return domain === undefined ? name : `${domain}:${name}`;
}

export function isPeople({ member }: Principal): boolean {
  return /^(user|group|domain):/.test(member);
}

/** In place of a Kubernetes account, every account of its namespace. */
export const WHOLE_NAMESPACE = '*';

export function gkeMember(namespace: string, account: string, project: Project): string {
  const { id = UNKNOWN_ID, number = UNKNOWN_NUMBER } = project;
  const pool = `iam.googleapis.com/projects/${number}/locations/global/workloadIdentityPools/${id}.svc.id.goog`;
  return account === WHOLE_NAMESPACE
    ? `principalSet://${pool}/namespace/${namespace}`
    : `principal://${pool}/subject/ns/${namespace}/sa/${account}`;
}

const PART = '([^/]+)';
const GKE_MEMBERS = [PART, WHOLE_NAMESPACE].map(
  (account) => new RegExp(`^${gkeMember(PART, account, { id: PART, number: '(\\w+)' })}$`),
);

/** The project is that of the cluster. */
export interface GkeAccount extends Required<Project> {
  readonly namespace: string;
  readonly account: string;
}

export function asGkeAccount(member: string): GkeAccount | undefined {
  const [, number, id = '', namespace = '', account = WHOLE_NAMESPACE] =
    GKE_MEMBERS.map((form) => form.exec(member)).find(Boolean) ?? [];
  return number === undefined ? undefined : { number, id, namespace, account };
}

/** Returns the member as a config in that project would write it, if it is a GKE identity. */
export function gkeShorthand(member: string, project: string): string | undefined {
  const { id, number, namespace, account } = asGkeAccount(member) ?? {};
  return namespace && `gke:${id === project ? '' : `${id}:${number}/`}${namespace}/${account}`;
}

/** A member that some project's shorthand stands for. */
interface ProjectMember extends Project {
  readonly shorthand: string;
}

export function asProjectMember(member: string): ProjectMember | undefined {
  for (const shorthand of ACCOUNT_SHORTHANDS) {
    const [before, after] = ACCOUNTS[shorthand];
    if (!member.startsWith(before) || !member.endsWith(after)) continue;
    const number = member.slice(before.length, -after.length);
    if (/^\d+$/.test(number)) return { shorthand, number };
  }
  const { number = '', id, namespace, account } = asGkeAccount(member) ?? {};
  return /^\d+$/.test(number)
    ? { shorthand: `gke:${namespace}/${account}`, number, id }
    : undefined;
}

/** A looked-up member, as it is in the given project. */
export function memberIn({ id = '', number = '' }: Project, member: string): string {
  return member.replace(UNKNOWN_NUMBER, () => number).replace(UNKNOWN_ID, () => id);
}

function ownShorthand(member: string, project: Project): string | undefined {
  const owner = asProjectMember(member);
  const isOwn =
    owner !== undefined &&
    owner.number === project.number &&
    (owner.id === undefined || project.id === undefined || owner.id === project.id);
  return isOwn ? owner.shorthand : undefined;
}

/** Format version 1 took these only written out, so states hold them under the member. */
function isKeyedByMember(shorthand: string): boolean {
  return shorthand === 'gke-agent' || shorthand.endsWith(`/${WHOLE_NAMESPACE}`);
}

export function principalOf(member: string, project: Project): Principal {
  const shorthand = ownShorthand(member, project);
  return { member, key: shorthand && !isKeyedByMember(shorthand) ? shorthand : member };
}

/** The other key that the project's own account may have had while `projectNumber` was not given. */
export function formerKey(principal: Principal, project: Project): string | undefined {
  const { member, key } = principal;
  if (isTokenPrincipal(principal) || asProjectMember(member) === undefined) return undefined;
  return key === member ? ownShorthand(member, project) : member;
}

/** A principal that was read with no project in mind, as it is in this one. */
export function inProject(principal: Principal, project: Project): Principal {
  if (isTokenPrincipal(principal)) return principal;
  if (!principal.lookedUp) return principalOf(principal.member, project);
  const { id = UNKNOWN_ID, number = UNKNOWN_NUMBER } = project;
  const member = memberIn({ id, number }, principal.member);
  const lookedUp = member.includes(UNKNOWN_NUMBER) || member.includes(UNKNOWN_ID);
  const isWrittenOut = !lookedUp && isKeyedByMember(principal.key) && asProjectMember(member);
  return { member, key: isWrittenOut ? member : principal.key, lookedUp };
}

export function isTokenPrincipal({ key }: Principal): boolean {
  return key.startsWith('token:');
}

/** Null where that depends on a project number that only Terraform knows. */
export function isSameAccount(a: Principal, b: Principal): boolean | null {
  if (a.key === b.key || a.member === b.member) return true;
  const [unknown, { member }] = a.lookedUp ? [a, b] : [b, a];
  const owner = unknown.lookedUp && member !== COLAB_MEMBER ? asProjectMember(member) : undefined;
  return owner && memberIn(owner, unknown.member) === member ? null : false;
}
