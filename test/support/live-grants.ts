// The soak runs outside vitest, so this file must not import it.
import type { StandIn } from '../standin/index.js';

/** Everything on every bucket and folder, but for the project's default members, as "SCOPE ROLE MEMBER". */
export function liveGrants(standIn: StandIn): Set<string> {
  const grants = standIn
    .bucketNames()
    .flatMap((bucket) =>
      ['', ...standIn.managedFolders(bucket)].flatMap((folder) =>
        standIn
          .bindings(bucket, folder)
          .flatMap(({ role, members }) =>
            members.map(
              (member) =>
                `${bucket}/${folder} ${role.replace('roles/storage.', '')} ${member.replace('user:', '')}`,
            ),
          ),
      ),
    );
  return new Set(grants.filter((grant) => !/ project(Owner|Editor|Viewer):/.test(grant)));
}
