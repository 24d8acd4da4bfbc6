import { bucketsOn } from '../../io/app-buckets.js';
import type { CloudStorage } from '../../io/cloud/storage.js';
import type { Config } from '../../io/config/load.js';
import { StateStore } from '../../io/state/store.js';
import { Workspace } from '../../io/state/workspace.js';
import { findBinary } from '../../io/terraform/process.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { terraformFor } from '../terraform-for.js';

/** Returns an app's buckets, with the values that its state gives their tokens. */
export function deployedBuckets(
  config: Config,
  cloud: CloudStorage,
  tell: (text: string) => void,
): Promise<readonly Bucket[]> {
  const workspace = new Workspace(config);
  return workspace.lock.during(async () => {
    workspace.prepare();
    const stack = await terraformFor(workspace.stackFolder, config);
    const store = new StateStore({ config, cloud, workspace, tell, binary: findBinary() }, stack);
    return bucketsOn(config, (await store.load()).state);
  });
}
