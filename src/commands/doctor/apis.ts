// Which of Google's APIs a config uses, and whether each is on.
import { attempt, CloudError } from '../../io/cloud/calls.js';
import { accountMember, asProjectMember, memberIn } from '../../model/access/principal.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { groupBy } from '../../model/collections.js';
import { enableCommand } from '../../model/gcloud.js';
import { holdsExpression } from '../../model/tokens.js';
import { type Check, failed, passed, skipped, type Subject, warned } from './check.js';

interface Need {
  readonly service: string;
  /** An ID or a number. */
  readonly project: string;
  /** Words that follow "which". */
  readonly use: string;
  /** A read like Terraform's own. Whether an API must be on depends on who calls, so this decides. */
  readonly probe?: () => Promise<unknown>;
  readonly otherFix?: string;
}

/** The API that makes the account behind each kind of identity. */
const MAKERS: readonly (readonly [RegExp, service: string, use: string])[] = [
  [/^tpu-vm$/, 'compute', 'makes the tpu-vm account'],
  [/^gke/, 'container', "makes GKE's identities"],
  [/^vertex$/, 'aiplatform', 'makes the vertex account'],
];

/** Stands for the number that Terraform looks up. */
const OWN_NUMBER = '0';

export function checkApis(
  id: string,
  buckets: readonly Bucket[],
  subject: Subject,
): Promise<Check[]> {
  const needs = groupBy(
    needsOf(id, buckets, subject),
    ({ service, project }) => `${service} ${project}`,
  );
  return Promise.all([...needs.values()].map(([need]) => checkApi(need, subject)));
}

function needsOf(id: string, buckets: readonly Bucket[], { config, api, cloud }: Subject): Need[] {
  const grants = buckets.flatMap((bucket) => bucket.grants);
  const [account] = id === config.deployment.project ? (config.deployment.accounts ?? []) : [];
  const ownNumber = buckets.find(({ project }) => project.number)?.project.number;
  const ofIdentities = grants.flatMap(({ member }): Need[] => {
    const { shorthand = '', number = OWN_NUMBER } =
      asProjectMember(memberIn({ id, number: OWN_NUMBER }, member)) ?? {};
    const [, service, use = ''] = MAKERS.find(([pattern]) => pattern.test(shorthand)) ?? [];
    const project = number === OWN_NUMBER || number === ownNumber ? id : number;
    // The account outlives the API that made it.
    const findDefault = async (): Promise<unknown> => {
      const known = number === OWN_NUMBER ? (await api.describe(id)).projectNumber : number;
      const email = accountMember('tpu-vm', known).replace(/^\w+:/, '');
      return (await cloud.getAccount(email, project)) ?? Promise.reject(new CloudError('', 404));
    };
    return service
      ? [{ service, project, use, probe: service === 'compute' ? findDefault : undefined }]
      : [];
  });
  const ofKeys = buckets.flatMap(({ storage }): Need[] => {
    const project = /^projects\/([^/]+)/.exec(storage.defaultKmsKeyName ?? '')?.[1];
    return project && !holdsExpression(project)
      ? [{ service: 'cloudkms', project, use: "holds the bucket's key" }]
      : [];
  });
  const needs: (Need | false | undefined)[] = [
    { service: 'storage', project: id, use: 'serves the buckets' },
    grants.some(({ lookedUp }) => lookedUp) && {
      service: 'cloudresourcemanager',
      project: id,
      use: "tells Terraform the project's number",
      probe: () => api.describe(id),
      otherFix: 'Set "projectNumber", which Terraform then need not look up. Or run',
    },
    account && {
      service: 'iam',
      project: id,
      use: 'makes "serviceAccounts"',
      probe: () => cloud.getAccount(account.email),
    },
  ];
  return [...needs.filter((need) => !!need), ...ofIdentities, ...ofKeys];
}

async function checkApi(
  { service, project, use, probe, otherFix = 'Run' }: Need,
  { api }: Subject,
): Promise<Check> {
  const name = `${service}.googleapis.com`;
  const [isOn, answer] = await Promise.all([
    attempt(api.isEnabled(project, name)),
    probe && attempt(probe()),
  ]);
  const refusal = answer instanceof CloudError ? answer : undefined;
  if (probe && !refusal) return passed('api', `${name}, which ${use}, works for ${project}.`);
  // For a service account, Google wants the API on in the account's own project, and names that.
  const named = new RegExp(`has not been used in project (\\S+) before.*/${service}\\.`, 's').exec(
    refusal?.reason ?? '',
  )?.[1];
  if (named === undefined && isOn instanceof CloudError) return skipped('api', name, isOn);
  if (named === undefined && isOn)
    return passed('api', `${name}, which ${use}, is on in ${project}.`);
  const where = isOn === false ? project : (named ?? project);
  const message = `${name}, which ${use}, is off in ${where}.`;
  const fix = `${otherFix}: ${enableCommand(service, where)}`;
  // Buckets usually work while this one is listed as off.
  if (service === 'storage') return warned('api', message, fix);
  return failed('api', message, fix, named !== undefined || refusal?.status === 404);
}
