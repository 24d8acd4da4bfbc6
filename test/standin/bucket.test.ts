import { describe, expect } from 'vitest';
import { it } from '../support/fixtures.js';
import { OWNER, PROJECT, type StandIn } from './index.js';

const BUCKET = 'demo-data';
const PATH = `/storage/v1/b/${BUCKET}`;
const HIERARCHICAL = {
  hierarchicalNamespace: { enabled: true },
  iamConfiguration: { uniformBucketLevelAccess: { enabled: true } },
};

const create = (standIn: StandIn, settings = {}, caller = OWNER) =>
  standIn.as(caller).request('POST', `/storage/v1/b?project=${PROJECT}`, {
    name: BUCKET,
    location: 'us-central1',
    ...settings,
  });

const deleteStatus = async (standIn: StandIn, below = '') =>
  (await standIn.as(OWNER).request('DELETE', `${PATH}${below}`)).status;

describe('buckets', () => {
  it('are created once, by someone with rights on the project', async ({ standIn }) => {
    expect((await create(standIn, {}, 'ann@example.com')).status).toBe(403);
    expect((await create(standIn)).json).toMatchObject({
      location: 'US-CENTRAL1',
      softDeletePolicy: { retentionDurationSeconds: '604800' },
    });
    expect((await create(standIn)).status).toBe(409);
  });

  it.for([
    { name: 'google-data' },
    { location: 'us-central1-a' },
    { storageClass: 'MULTI_REGIONAL' },
    { storageClass: 'REGIONAL', location: 'us' },
    { rpo: 'ASYNC_TURBO' },
    { labels: { Team: 'vision' } },
    { softDeletePolicy: { retentionDurationSeconds: '86400' } },
    { hierarchicalNamespace: { enabled: true } },
    { versioning: { enabled: true }, ...HIERARCHICAL },
    { retentionPolicy: { retentionPeriod: '60' }, ...HIERARCHICAL },
    { autoclass: { enabled: true }, storageClass: 'NEARLINE' },
  ])('are refused with %j', async (settings, { standIn }) => {
    expect((await create(standIn, settings)).status).toBe(400);
  });

  it('are named after a domain only once it is verified', async ({ standIn }) => {
    standIn.verifyDomain('example.com');
    expect((await create(standIn, { name: 'data.example.org' })).status).toBe(403);
    expect((await create(standIn, { name: 'data.example.com' })).status).toBe(200);
  });

  it("take no other project's custom role", async ({ standIn }) => {
    const role = 'projects/other-project/roles/lister';
    standIn.addBucket(BUCKET);
    standIn.defineRole(role, ['storage.objects.list']);
    const policy = { bindings: [{ role, members: [OWNER] }] };
    const { text } = await standIn.as(OWNER).request('PUT', `${PATH}/iam`, policy);
    expect(text).toContain("does not exist in the resource's hierarchy");
  });

  it('lose a label that is patched to null', async ({ standIn }) => {
    standIn.addBucket(BUCKET, { labels: { a: '1', b: '2' } });
    const { json } = await standIn.as(OWNER).request('PATCH', PATH, { labels: { a: null } });
    expect(json.labels).toEqual({ b: '2' });
  });

  it('take a key only once the storage agent may use it', async ({ standIn }) => {
    const key = `projects/${PROJECT}/locations/us-central1/keyRings/ring/cryptoKeys/key`;
    const encrypted = { encryption: { defaultKmsKeyName: key } };
    expect((await create(standIn, encrypted)).status).toBe(403);

    const owner = standIn.as(OWNER);
    const { json: agent } = await owner.request(
      'GET',
      `/storage/v1/projects/${PROJECT}/serviceAccount`,
    );
    const binding = {
      role: 'roles/cloudkms.cryptoKeyEncrypterDecrypter',
      members: [`serviceAccount:${agent.email_address}`],
    };
    await owner.request('POST', `/kms/v1/${key}:setIamPolicy`, { policy: { bindings: [binding] } });
    expect((await create(standIn, encrypted)).status).toBe(200);
  });

  it('stay while they hold a noncurrent version', async ({ standIn }) => {
    standIn.addBucket(BUCKET, { versioning: { enabled: true } });
    const { json: object } = await standIn.as(OWNER).write(BUCKET, 'a');
    await standIn.as(OWNER).delete(BUCKET, 'a');
    expect(await deleteStatus(standIn)).toBe(409);
    await deleteStatus(standIn, `/o/a?generation=${object.generation}`);
    expect(await deleteStatus(standIn)).toBe(204);
  });

  it('stay while they hold a managed folder, which can go without its objects', async ({
    standIn,
  }) => {
    standIn.addBucket(BUCKET);
    standIn.addManagedFolder(BUCKET, 'a/');
    expect(await deleteStatus(standIn)).toBe(409);
    standIn.putObject(BUCKET, 'a/b');
    expect(await deleteStatus(standIn, '/managedFolders/a%2F')).toBe(409);
    expect(await deleteStatus(standIn, '/managedFolders/a%2F?allowNonEmpty=true')).toBe(204);
    expect(standIn.objectNames(BUCKET)).toEqual(['a/b']);
  });

  it('go with their empty folders', async ({ standIn }) => {
    standIn.addBucket(BUCKET, HIERARCHICAL);
    standIn.putObject(BUCKET, 'a/b');
    expect(await deleteStatus(standIn, '/folders/a%2F')).toBe(409);
    await standIn.as(OWNER).delete(BUCKET, 'a/b');
    expect(standIn.folders(BUCKET)).toEqual(['a/']);
    expect(await deleteStatus(standIn)).toBe(204);
  });

  it('share their etag with their policy', async ({ standIn }) => {
    standIn.addBucket(BUCKET);
    const { json: policy } = await standIn.as(OWNER).getPolicy(BUCKET);
    expect([policy.etag, standIn.bucket(BUCKET)!.etag]).toEqual(['CAE=', 'CAE=']);
    standIn.patchBucket(BUCKET, { labels: { a: 'b' } });
    expect((await standIn.as(OWNER).setPolicy(BUCKET, policy)).status).toBe(412);
  });

  it('keep an object until its retention ends', async ({ standIn }) => {
    standIn.addBucket(BUCKET, { retentionPolicy: { retentionPeriod: '86400' } });
    standIn.setClock('2027-01-01');
    standIn.putObject(BUCKET, 'a');
    expect((await standIn.as(OWNER).write(BUCKET, 'a')).status).toBe(403);
    expect(await deleteStatus(standIn, '/o/a')).toBe(403);
    standIn.setClock('2027-01-02');
    expect(await deleteStatus(standIn, '/o/a')).toBe(204);
  });
});
