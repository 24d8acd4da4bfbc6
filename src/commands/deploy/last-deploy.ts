// Staff often each have a copy of a course's folder, and a deploy from one undoes the others' changes.
// So a small file beside a shared state says where the last deploy came from.
import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { attempt, CloudError } from '../../io/cloud/calls.js';
import { digest } from '../../model/address.js';
import { stateBucketOf, stateObjectOf } from '../../model/backend.js';
import { canonical } from '../../model/collections.js';
import type { Context } from './context.js';
import { isChange, type Plan } from './plan.js';

interface LastDeploy {
  readonly host: string;
  readonly at: string;
  /** These three are digests. */
  readonly folder: string;
  readonly config: string;
  readonly roster: string;
}

function placeOf({ config }: Context): [bucket: string, name: string] | undefined {
  const { backend, course } = config.deployment;
  const bucket = course && stateBucketOf(backend);
  return bucket === undefined ? undefined : [bucket, `${stateObjectOf(backend)}.last-deploy`];
}

function thisDeploy({ config, workspace }: Context): LastDeploy {
  const { students = [], teamRows = [], accounts = [] } = config.roster ?? {};
  const rows = [
    ...[...students, ...teamRows].map(({ email, team }) => `${email} ${team}`),
    ...accounts.map(({ email, account }) => `${email} ${account}`),
  ];
  return {
    host: hostname(),
    at: new Date().toISOString(),
    folder: digest(`${hostname()} ${realpathSync(workspace.configFolder)}`),
    config: digest(canonical(config.input ?? config.app?.json.resource ?? {})),
    roster: digest(rows.sort().join('\n')),
  };
}

/** It only informs a note, so a failure to write it stops nothing. */
export async function recordDeploy(context: Context): Promise<void> {
  const { cloud, command } = context;
  const place = placeOf(context);
  if (place === undefined) return;
  await attempt<unknown>(
    command === 'destroy'
      ? cloud.deleteObject(...place, {})
      : cloud.writeObject(...place, thisDeploy(context)),
  );
}

export async function otherCopyNote(
  { steps, isDestroy }: Plan,
  context: Context,
): Promise<string[]> {
  const place = placeOf(context);
  if (place === undefined || isDestroy || !steps.some(isChange)) return [];
  const last = (await attempt(context.cloud.readObject(...place))) as
    LastDeploy | CloudError | undefined;
  const own = thisDeploy(context);
  if (last === undefined || last instanceof CloudError || last.folder === own.folder) return [];
  const differing = (['config', 'roster'] as const).filter((part) => last[part] !== own[part]);
  if (differing.length === 0) return [];
  return [
    `The last deploy came from another copy of this folder, on ${last.host} at ${last.at.slice(0, 16).replace('T', ' ')} UTC, with a different ${differing.join(' and ')}. This plan undoes whatever only that copy has, so compare the two first.`,
  ];
}
