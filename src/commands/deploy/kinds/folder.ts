// Managed folders. Deleting one removes its grants and keeps its objects.
import { flatMapConcurrently, unless } from '../../../io/cloud/calls.js';
import { isFromThatDeploy } from '../../../io/state/pending.js';
import { bucketsToCreate, bucketsToDelete, changesTo } from '../../../io/terraform/plan.js';
import { scopeOf } from '../../../io/terraform/state.js';
import { scopeUrl } from '../../../model/access/grants.js';
import { TYPE } from '../../../model/address.js';
import { deleteCommand } from '../../../model/gcloud.js';
import type { Problem } from '../../../model/problem.js';
import type { Checker } from '../context.js';
import type { Plan } from '../plan.js';
import type { Kind } from './kind.js';

export const FOLDER: Kind = {
  types: [TYPE.folder],
  identity: ['bucket', 'name'],
  describe: (step) => `the managed folder ${scopeUrl(step)}`,
  noun: 'managed folder',
  orphans: {
    record({ type, values, unknown }) {
      if (unknown.name === true || unknown.bucket === true) return undefined;
      const { bucket, folder } = scopeOf(type, values);
      return { bucket, folder, importId: `${bucket}/managedFolders/${folder}` };
    },
    exists: async (creation, cloud) =>
      isFromThatDeploy(creation, (await cloud.getFolder(creation))?.createTime),
    describe: (creation) => ({
      name: scopeUrl(creation),
      deleteCommand: deleteCommand(creation, process.env.GOOGLE_STORAGE_CUSTOM_ENDPOINT),
    }),
  },
  guards: [{ id: 'already-exists', needs: 'config', check: guardExistingFolder }],
  notes({ steps }) {
    const deleted = bucketsToDelete(steps);
    return changesTo(TYPE.folder, steps, 'delete')
      .filter(({ bucket }) => !deleted.has(bucket))
      .map(
        (scope) =>
          `Files stay in ${scopeUrl(scope)}, where only people with access to the whole bucket can reach them.`,
      );
  },
  fixes: [
    [
      /Error 409: .*managed folder.* already exists/i,
      'If this deploy made the folder and only the answer was lost, running it again imports the folder.',
    ],
  ],
};

function guardExistingFolder({ steps }: Plan, { cloud }: Checker): Promise<Problem[]> {
  const created = bucketsToCreate(steps);
  return flatMapConcurrently(changesTo(TYPE.folder, steps, 'create'), async (step) => {
    const { bucket, unknown } = step;
    if (unknown.name || unknown.bucket || created.has(bucket)) return [];
    if (!(await unless(403, cloud.getPolicy(step)))) return [];
    const message = `The managed folder ${scopeUrl(step)} already exists, and this config would come to own its policy.`;
    const fix = 'Delete the managed folder, which keeps its objects, or use another path.';
    return [{ bucket, message, fix }];
  });
}
