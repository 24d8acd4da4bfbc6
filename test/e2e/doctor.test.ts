import { chmodSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { oneBucket } from '../model/support.js';
import { PROJECT } from '../standin/index.js';
import {
  deploy,
  expectExit,
  refused,
  startDeployed,
  writeConfig,
  WRITES,
} from '../support/deploying.js';
import { e2e, it, withGcloud } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';

const INTERN = 'user:intern@example.com';
const job = (name = 'demo-data') =>
  oneBucket(
    { name, roles: { objectViewer: ['tpu-vm', 'sa:trainer'] } },
    { serviceAccounts: 'trainer' },
  );

async function doctor(sandbox: Sandbox, code: number, options = {}) {
  const { ok, checks } = JSON.parse(
    expectExit(await sandbox.cli('doctor', '--json', options), code).stdout,
  );
  expect(ok).toBe(code === 0);
  const having = (status: string) => checks.filter((check: any) => check.status === status);
  return { checks, failed: having('fail'), skipped: having('skipped') };
}

describe.concurrent('doctor', () => {
  withGcloud(e2e)(
    'names four problems at once, and after its fixes deploy works',
    async ({ sandbox, standIn }) => {
      standIn.setBilling(false);
      standIn.setServicesOff(['iam', 'compute']);
      standIn.addProject({ id: 'strangers', number: '999' });
      standIn.addBucket('demo-data', {}, 'strangers');
      writeConfig(sandbox, job());
      const { failed } = await doctor(sandbox, 1);
      expect(standIn.requests(WRITES)).toEqual([]);
      expect(failed).toMatchObject([
        { id: 'billing' },
        {
          id: 'api',
          message: expect.stringMatching(/^iam\.googleapis\.com.* off in demo-project/),
        },
        {
          id: 'api',
          message: expect.stringMatching(/^compute\.googleapis\.com.* off in demo-project/),
        },
        {
          id: 'bucket-name',
          fix: expect.stringMatching(/another name on line \d+ of tpu-bucket\.yaml/),
        },
      ]);
      for (const { fix } of failed.slice(0, 3))
        expectExit(await sandbox.shell(fix.replace('Run: ', '')), 0);
      writeConfig(sandbox, job('demo-mine'));
      expect((await doctor(sandbox, 0)).skipped).toEqual([]);
      expect((await deploy(sandbox, undefined)).stderr).not.toMatch(/\[(api|rights|bucket-name)\]/);
      expect((await doctor(sandbox, 0)).checks).toContainEqual(
        expect.objectContaining({
          id: 'rights',
          message: expect.stringContaining('gs://demo-mine'),
        }),
      );
    },
  );

  e2e('goes on without Resource Manager, and skips what needs it', async ({ sandbox, standIn }) => {
    standIn.setBilling(false);
    standIn.setServicesOff(['cloudresourcemanager', 'compute']);
    standIn.addBucket('demo-data');
    writeConfig(sandbox, job());
    const { failed, skipped } = await doctor(sandbox, 1);
    expect(failed.map(({ id }: any) => id)).toEqual(['billing', 'api', 'api', 'bucket-name']);
    expect(failed[3].fix).toContain('tpu-bucket adopt gs://demo-data');
    expect(skipped.map(({ id }: any) => id)).toEqual(['rights']);
    // Terraform can't even plan, and deploy still names the rest.
    expect(await refused(sandbox, standIn, 'deploy', '--yes')).toMatch(
      /Billing is off[^]*compute\.googleapis[^]*cloudresourcemanager\.googleapis/,
    );
  });

  e2e('fills in the names for a caller with no rights', async ({ sandbox, standIn }) => {
    standIn.addBucket('demo-state');
    standIn.addBucket('demo-theirs');
    const { buckets, ...rest } = job() as any;
    writeConfig(sandbox, {
      ...rest,
      state: 'gs://demo-state/tpu',
      buckets: [
        ...buckets,
        { name: 'demo-theirs', manage: 'grants' },
        { name: 'demo-gone', manage: 'grants' },
      ],
    });
    const { failed, checks } = await doctor(sandbox, 1, { as: INTERN });
    expect(checks).toContainEqual(
      expect.objectContaining({
        id: 'credentials',
        message: 'You are signed in as intern@example.com.',
      }),
    );
    expect(failed.map(({ fix }: any) => fix)).toEqual([
      expect.stringMatching(
        /binding demo-project --member=user:intern@example\.com --role=roles\/storage\.admin .* --role=roles\/iam\.serviceAccountAdmin/,
      ),
      expect.stringContaining('remove "manage"'),
      expect.stringContaining(`gs://demo-theirs --member=${INTERN} --role=roles/storage.admin`),
      expect.stringContaining(`gs://demo-state --member=${INTERN} --role=roles/storage.objectUser`),
    ]);
  });

  e2e('skips what depends on the project, or on the credentials', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, { ...job(), project: 'no-such-project' });
    const lost = await doctor(sandbox, 1);
    expect([...lost.failed, ...lost.skipped].map(({ id }) => id)).toEqual([
      'project',
      'billing',
      'api',
      'rights',
    ]);
    standIn.fail(/./, { status: 401, every: 1 });
    const expired = await doctor(sandbox, 1);
    expect(expired.failed).toMatchObject([
      { id: 'credentials', fix: expect.stringContaining('GOOGLE_OAUTH_ACCESS_TOKEN') },
    ]);
    expect(expired.skipped).toHaveLength(6);
  });

  it('with no config, checks the tools and the sign-in', async ({ sandbox }) => {
    const { checks, failed } = await doctor(sandbox, 1);
    expect(checks.map(({ id }: any) => id)).toEqual(['terraform', 'gcloud', 'credentials']);
    expect(failed).toMatchObject([{ id: 'terraform', fix: expect.stringContaining('install') }]);
    for (const [version, code] of [
      ['Terraform v1.6.9', 1],
      ['Terraform v1.7.0', 0],
      ['OpenTofu v1.9.1', 1],
      ['Terraform v2.0.0', 0],
      ['', 1],
    ] as const) {
      sandbox.write('binary', `#!/bin/sh\necho ${version}\n`);
      chmodSync(sandbox.path('binary'), 0o755);
      await doctor(sandbox, code, { env: { TERRAFORM_BINARY_NAME: sandbox.path('binary') } });
    }
  });
});

describe.concurrent("deploy's checks", () => {
  e2e.for([undefined, 'gs://demo-state/tpu'])(
    'stop it when billing is off, with state %s',
    async (state, { sandbox, standIn }) => {
      standIn.setBilling(false);
      writeConfig(sandbox, oneBucket({}, { state }));
      expect(await refused(sandbox, standIn, 'deploy', '--yes')).toContain(
        `gcloud billing projects link ${PROJECT} --billing-account=000000`,
      );
    },
  );

  e2e('only warn about rights, and a failure names the project', async ({ sandbox, standIn }) => {
    writeConfig(sandbox, oneBucket());
    const { stderr } = expectExit(await sandbox.cli('deploy', '--yes', { as: INTERN }), 1);
    expect(stderr).toMatch(
      /warning: \[rights\][^]*Terraform's apply failed[^]*add-iam-policy-binding demo-project/,
    );
    expect(stderr).not.toMatch(/\bPROJECT\b/);
    // Google says no to the question, and yes to the deploy.
    standIn.fail(/:testIamPermissions$/, { status: 200, every: 1 });
    expect((await deploy(sandbox, undefined)).stderr).toContain('warning: [rights]');
  });

  e2e('are silent when they cannot run', async ({ sandbox, standIn }) => {
    standIn.fail(/ \/(billing|serviceusage|resourcemanager|openidconnect)\//, {
      status: 403,
      every: 1,
    });
    const { stderr } = await deploy(sandbox, oneBucket({ roles: { objectCreator: INTERN } }));
    expect(stderr).not.toMatch(/warning|could not be checked/);
  });

  e2e('never hold up a revocation', async ({ sandbox, standIn }) => {
    await startDeployed(sandbox, oneBucket({ roles: { objectViewer: INTERN } }));
    standIn.setBilling(false);
    writeConfig(sandbox, {
      buckets: ['demo-data', 'demo-new'].map((name) => ({ name, location: 'us-central1' })),
    });
    expect(expectExit(await sandbox.cli('deploy', '--yes'), 1).stderr).toContain(
      'warning: [billing]',
    );
    expect(standIn.rolesOf('demo-data', INTERN)).toEqual([]);
  });
});
