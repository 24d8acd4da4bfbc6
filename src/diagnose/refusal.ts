// Tells apart the refusals for which a plain grant on the bucket is the wrong advice.
import { asProjectMember, COLAB_MEMBER } from '../model/access/principal.js';
import { isProjectPermission, mayWrite } from '../model/access/roles.js';
import type { Bucket } from '../model/bucket/bucket.js';
import { homeBucketKind } from '../model/course/home-buckets.js';
import type { Deployment } from '../model/deployment.js';
import type { Situation } from './advice/situations.js';
import type { Recognised } from './recognise.js';

/** What a config knows, where the text can only suggest. */
export type KnownConfig = Pick<Deployment, 'buckets' | 'course'>;

export function refusalSituation(refusal: Recognised, setup?: KnownConfig): Situation | null {
  const { principal, permission, bucket: name, object } = refusal;
  if (principal === COLAB_MEMBER) return 'shared-colab-account';
  if (isProjectPermission(permission)) return 'project-permission';
  const bucket = setup?.buckets.find((each) => each.name === name);
  const hasOwnFolder = bucket?.grants.some(({ member, folder }) => member === principal && folder);
  const isOutside = !bucket || object === null || !privateFolderOf(bucket, object);
  if (
    refusal.client === 'gcsfuse' &&
    (refusal.mountsFolder || hasOwnFolder) &&
    isOutside &&
    !bucket?.course
  )
    return 'folder-mount';
  if (isInCourse(refusal, bucket, setup)) return 'course-folder';
  if (bucket && privateFolderOf(bucket, object)) return 'private-folder';
  return asProjectMember(principal ?? '')?.shorthand === 'tpu-node' ? 'tpu-node-account' : null;
}

/** The managed folder around a path, if it is somebody's to write in. */
export function privateFolderOf({ grants }: Bucket, path: string | null): string | undefined {
  return grants.find(
    ({ folder, role }) => folder !== undefined && `${path}/`.startsWith(folder) && mayWrite(role),
  )?.folder;
}

function isInCourse(refusal: Recognised, bucket?: Bucket, setup?: KnownConfig): boolean {
  const { principal, bucket: name, object, showsHome } = refusal;
  // Of a bucket that is someone else's, a config holds only some grants.
  if (bucket && bucket.manage !== 'grants') return bucket.course !== undefined;
  if (name === null && setup?.course) {
    const isStudent = setup.course.students.some(({ member }) => member === principal);
    if (isStudent || setup.buckets.every(({ course }) => course)) return true;
  }
  const isJob = principal?.startsWith('serviceAccount:') === true;
  const isInTeams = !isJob && /^teams\/./.test(object ?? '');
  return showsHome || isInTeams || homeBucketKind(name ?? '') !== undefined;
}
