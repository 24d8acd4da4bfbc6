// What a team would write by hand for the same result.
import { PLACEHOLDER_TEXT } from '../src/model/bucket/bucket.js';

export const TPU = 'serviceAccount:trainer@demo-project.iam.gserviceaccount.com';
export const ADMIN = 'user:me@example.com';
export const STATE_BUCKET = 'demo-state';

const FIVE_GRANTS = [
  ...['objectViewer', 'legacyBucketReader', 'objectCreator', 'legacyBucketWriter'].map((role) => [
    `roles/storage.${role}`,
    TPU,
  ]),
  ['roles/storage.admin', ADMIN],
];

/** A lean cdktf app: it loads only the resources that it uses, as docs/reference/constructs.md advises. */
export function cdktfApp(nodeModules: string, buckets: number): string {
  return `const load = require('node:module').createRequire(${JSON.stringify(`${nodeModules}/`)});
const { App, TerraformStack } = load('cdktf');
const { GoogleProvider } = load('@cdktf/provider-google/lib/provider');
const { StorageBucket } = load('@cdktf/provider-google/lib/storage-bucket');
const { StorageBucketIamMember } = load('@cdktf/provider-google/lib/storage-bucket-iam-member');
const app = new App({ outdir: 'baseline.out' });
const stack = new TerraformStack(app, 'baseline');
new GoogleProvider(stack, 'google', { project: 'demo-project' });
for (let i = 0; i < ${buckets}; i++) {
  const bucket = new StorageBucket(stack, 'b' + i, {
    name: 'demo-data-' + i, location: 'US-CENTRAL1', uniformBucketLevelAccess: true,
  });
  ${JSON.stringify(FIVE_GRANTS)}.forEach(([role, member], j) =>
    new StorageBucketIamMember(stack, 'g' + i + '_' + j, { bucket: bucket.name, role, member }));
}
app.synth();`;
}

const BUCKET = `provider "google" {
  project = "demo-project"
}
resource "google_storage_bucket" "data" {
  name                        = "demo-data"
  location                    = "US-CENTRAL1"
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
}
`;

export const FIVE_MEMBERS = `${BUCKET}
resource "google_storage_bucket_iam_member" "grant" {
  for_each = ${JSON.stringify(Object.fromEntries(FIVE_GRANTS))}
  bucket   = google_storage_bucket.data.name
  role     = each.key
  member   = each.value
}`;

/**
 * Our course layout, with an `iam_binding` for each folder, on the same kind of state as ours.
 * Most people would look each folder up by its key, which costs Terraform time that grows with the
 * square of the class. `isTuned` avoids that.
 */
export function courseWithBindings(
  students: readonly string[],
  isTuned: boolean,
  group?: string,
): string {
  const everyone = group ? [`group:${group}`] : students.map((student) => `user:${student}`);
  return `${BUCKET}
terraform {
  backend "gcs" {
    bucket = "${STATE_BUCKET}"
    prefix = "course"
  }
}
locals {
  students = ${JSON.stringify(students)}
  class    = ${JSON.stringify(everyone)}
  folders = merge(
    { "shared/" = { inner = "data", role = "objectViewer", members = local.class } },
    { for student in local.students : "students/\${student}/" => { inner = "work", role = "objectUser", members = ["user:\${student}"] } },
  )
}
resource "google_storage_bucket_iam_member" "staff" {
  bucket = google_storage_bucket.data.name
  role   = "roles/storage.admin"
  member = "${ADMIN}"
}
resource "google_storage_bucket_iam_binding" "class" {
  bucket  = google_storage_bucket.data.name
  role    = "roles/storage.bucketViewer"
  members = local.class
}
resource "google_storage_managed_folder" "folder" {
  for_each      = local.folders
  bucket        = google_storage_bucket.data.name
  name          = each.key
  force_destroy = true
}
resource "google_storage_managed_folder_iam_binding" "folder" {
  for_each       = local.folders
  bucket         = google_storage_bucket.data.name
  managed_folder = ${isTuned ? 'each.key' : 'google_storage_managed_folder.folder[each.key].name'}
  role           = "roles/storage.\${each.value.role}"
  members        = each.value.members
  ${isTuned ? 'depends_on     = [google_storage_managed_folder.folder]' : ''}
}
resource "google_storage_bucket_object" "placeholder" {
  for_each = local.folders
  bucket   = google_storage_bucket.data.name
  name     = "\${each.key}\${each.value.inner}/.keep"
  content  = ${JSON.stringify(PLACEHOLDER_TEXT)}
}`;
}
