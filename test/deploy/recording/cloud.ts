// What the stand-in held when a plan was recorded, and how to give it to a fresh one.
import { type Binding, OWNER, PROJECT, PROJECT_NUMBER, type StandIn } from '../../standin/index.js';

export const RECORDING_TIME = '2026-01-01T00:00:00Z';
/** Sees every bucket without appearing in its policy. */
export const INSPECTOR = 'user:inspector@example.com';
const OTHER_PROJECTS = [
  { id: 'other-project', number: '222222222222', owners: [OWNER] },
  { id: 'their-project', number: '999999999999', owners: ['user:them@example.com'] },
];
const PROJECTS = [{ id: PROJECT, number: PROJECT_NUMBER }, ...OTHER_PROJECTS];

export interface RecordedBucket {
  name: string;
  project: string;
  timeCreated?: string;
  caches?: { zone: string }[];
  settings: object;
  bindings: Binding[];
  folders: Record<string, Binding[]>;
  /** Every version, oldest first. */
  objects: { name: string; text: string; timeCreated: string; isOld?: true }[];
}

export function setUpProjects(standIn: StandIn): void {
  for (const project of OTHER_PROJECTS) standIn.addProject(project);
  for (const { id } of PROJECTS) standIn.grantOnProject('roles/storage.admin', INSPECTOR, id);
  standIn.setClock(RECORDING_TIME);
}

export function recordCloud(standIn: StandIn): Promise<RecordedBucket[]> {
  const derived = /^(kind|id|name|selfLink|projectNumber|metageneration|etag|timeCreated|updated)$/;
  return Promise.all(
    standIn.bucketNames().map(async (name) => {
      const described = standIn.bucket(name)!;
      const { json } = await standIn.as(INSPECTOR).list(name, '', { versions: 'true' });
      return {
        name,
        project: PROJECTS.find(({ number }) => number === described.projectNumber)!.id,
        timeCreated: described.timeCreated,
        caches: standIn.caches(name) as { zone: string }[],
        settings: Object.fromEntries(
          Object.entries(described).filter(([key]) => !derived.test(key)),
        ),
        bindings: standIn.bindings(name),
        folders: Object.fromEntries(
          standIn.managedFolders(name).map((folder) => [folder, standIn.bindings(name, folder)]),
        ),
        objects: (json.items ?? []).map((object: any) => ({
          name: object.name,
          text: standIn.objectText(name, object.name) ?? 'data',
          timeCreated: object.timeCreated,
          isOld: object.timeDeleted && true,
        })),
      };
    }),
  );
}

export async function restoreCloud(standIn: StandIn, buckets: RecordedBucket[]): Promise<void> {
  for (const { name, project, settings, bindings, folders, objects, ...rest } of buckets) {
    standIn.setClock(rest.timeCreated ?? RECORDING_TIME);
    standIn.addBucket(name, settings, project);
    for (const cache of rest.caches ?? []) standIn.setCache(name, cache.zone, cache);
    standIn.setBindings(name, bindings);
    for (const [folder, policy] of Object.entries(folders)) {
      standIn.addManagedFolder(name, folder);
      standIn.setBindings(name, policy, folder);
    }
    for (const object of objects) {
      standIn.setClock(object.timeCreated);
      standIn.putObject(name, object.name, object.text);
      if (object.isOld) await standIn.as(INSPECTOR).delete(name, object.name);
    }
    standIn.setClock(RECORDING_TIME);
  }
  standIn.clearRequests();
}

export function denyListing(standIn: StandIn, bucket: string): { clear(): void } {
  return standIn.fail(new RegExp(`^GET .*/${bucket}/o(\\?|$)`), { status: 403, every: 1 });
}
