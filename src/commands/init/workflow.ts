import { dirname, join, resolve } from 'node:path';
import { DEFAULT_CONFIG, ENV_VARIABLE } from '../../io/config/load.js';
import { digest } from '../../model/address.js';
import { oneLineJson } from '../../model/problem.js';
import { table } from '../../model/words.js';
import { linesOf } from '../command.js';
import { isTaken, type Part, pathFrom } from './files.js';

const WORKFLOW_FILE = '.github/workflows/tpu-bucket-plan.yml';
/** GitHub's environment, for a config that has none. */
const SOLE_ENVIRONMENT = 'buckets';

/** A GitHub workflow that plans each pull request and deploys main, for each of the config's environments. */
export function githubWorkflow(dir: string, environments: readonly string[]): Part {
  const top = repositoryOf(resolve(dir)) ?? dir;
  const inner = pathFrom(top, dir);
  const path = join(dir, WORKFLOW_FILE);
  const notes = linesOf(
    `${path} needs shared state ("state: gs://…") and Workload Identity Federation. Its first lines say how.`,
    inner !== '' && `GitHub runs it only once you move it to ${join(top, WORKFLOW_FILE)}.`,
  );
  return {
    files: { [WORKFLOW_FILE]: workflow(inner, environments) },
    notes: isTaken(path) ? [] : notes,
  };
}

/** The top of the git repository that holds a folder, if one does. */
function repositoryOf(folder: string): string | undefined {
  if (isTaken(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** GitHub evaluates `${{` even inside quotes. Only an expression that gives it back escapes it. */
function workflowText(text: string): string {
  return oneLineJson(text.split('${{').join("${{ '${{' }}"));
}

/** A path filter for this folder. A wildcard stands for what no escape keeps, such as `${{`. */
function literalGlob(folder: string): string {
  return folder.replace(/[\\*?+[\]!]/g, '\\$&').replace(/^ |\p{Cc}|(?<=\$)\{(?=\{)/gu, '*');
}

const INPUTS = [
  DEFAULT_CONFIG,
  '*.terraform.lock.hcl',
  'stacks/**',
  'cdktf.json',
  'package*.json',
  '*.tgz',
];

const RIGHTS = [
  ['Account', 'On', 'Right', 'Only with'],
  ['plan', 'state bucket', 'roles/storage.objectViewer'],
  ['plan', 'project', 'storage.buckets.get'],
  ['plan', 'project', 'storage.buckets.getIamPolicy'],
  ['plan', 'project', 'storage.buckets.list'],
  ['plan', 'project', 'storage.managedFolders.get'],
  ['plan', 'project', 'storage.managedFolders.getIamPolicy'],
  ['plan', 'project', 'storage.managedFolders.list'],
  ['plan', 'project', 'storage.anywhereCaches.list'],
  ['plan', 'project', 'storage.objects.list'],
  ['plan', 'project', 'storage.objects.get', '"folders" with writers, or "copied" with a KMS key'],
  ['plan', 'project', 'resourcemanager.projects.get', 'a KMS key, or no "projectNumber"'],
  ['plan', 'project', 'storage.anywhereCaches.get', '"cache"'],
  ['plan', 'project', 'iam.serviceAccounts.get', '"serviceAccounts"'],
  ['plan', 'key', 'cloudkms.cryptoKeys.getIamPolicy', '"defaultKmsKeyName"'],
  ['deploy', 'state bucket', 'roles/storage.objectUser'],
  ['deploy', 'project', 'roles/storage.admin'],
  ['deploy', 'project', 'roles/iam.serviceAccountAdmin', '"serviceAccounts"'],
  ['deploy', 'key', 'roles/cloudkms.admin', '"defaultKmsKeyName"'],
];

function header(environments: readonly string[]): string {
  const isOne = environments.length === 0;
  return `# Plans each pull request, deploys main's plan once someone approves it, and checks for drift each week.
# After you change the config's "environments", delete this file and run "tpu-bucket init" again.
#
# 1. Share the state: "state: gs://BUCKET/PREFIX" in tpu-bucket.yaml, in a bucket that exists.
#    Leave out "impersonate", which would let any pull request act as the deployer.
# 2. Commit package-lock.json, with the tpu-bucket .tgz if package.json names one.
# 3. Set up Workload Identity Federation (https://github.com/google-github-actions/auth). Put its
#    provider and the account that plans in the repository variables WORKLOAD_IDENTITY_PROVIDER
#    and SERVICE_ACCOUNT. It needs the IAM Credentials API:
#    gcloud services enable iamcredentials.googleapis.com sts.googleapis.com
# 4. In GitHub, create ${isOne ? `the environment "${SOLE_ENVIRONMENT}"` : 'an environment for each one in the config, with the same name'}, with required reviewers:
#    without them, nothing waits for approval. Put the account that deploys in that environment's
#    variable DEPLOY_SERVICE_ACCOUNT. Let only tokens with that "environment" claim act as it.
#
# The planning account is read-only. Create a custom role with its permissions from this table.
# A row with an entry under "Only with" is needed only if the config has that.
#
${table(RIGHTS, '#   ').join('\n')}
`;
}

/** Updates the comment that has this heading, or adds it. GitHub takes 65,536 characters in one. */
const POST_COMMENT = `cd "$RUNNER_TEMP"
test -s plan.md || echo "The plan failed. The job's log says why." > plan.md
test "$(wc -c < plan.md)" -lt 60000 || echo "The plan is too long to post. It is in the job's summary." > plan.md
{ echo "$HEADING"; echo; cat plan.md; } > comment.md
issues="repos/$GITHUB_REPOSITORY/issues"
ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.HEADING))) | .id'
id=$(gh api --paginate "$issues/$PULL/comments" --jq "$ours" | tail -n 1)
if test -n "$id"; then
  gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
else
  gh api --silent "$issues/$PULL/comments" --field body=@comment.md
fi`;

function workflow(folder: string, environments: readonly string[]): string {
  const prefix = folder === '' ? '' : `${literalGlob(folder)}/`;
  const paths = [...INPUTS.map((name) => prefix + name), WORKFLOW_FILE]
    .map((path) => `      - ${oneLineJson(path)}`)
    .join('\n');
  const isOne = environments.length === 0;
  const ours = (words: string): string =>
    `npx tpu-bucket ${words}${isOne ? '' : ` --env "$${ENV_VARIABLE}"`}`;
  const planned = isOne ? SOLE_ENVIRONMENT : '${{ matrix.env }}';
  const matrix = `    strategy:
      fail-fast: false
      matrix:
        env: ${oneLineJson(environments)}
`;
  const envOf = (env: string): string =>
    isOne ? '' : `    env:\n      ${ENV_VARIABLE}: ${oneLineJson(env)}\n`;
  const setup = (env: string): string => `${envOf(env)}    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: ${workflowText(folder || '.')}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false
      - run: npm ci`;
  const signIn = (variable: string): string => `      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: \${{ vars.WORKLOAD_IDENTITY_PROVIDER }}
          service_account: \${{ vars.${variable} }}`;

  const targets = isOne ? [SOLE_ENVIRONMENT] : environments;
  const jobOf = (env: string | undefined): string =>
    env === undefined ? 'plan' : isOne ? 'deploy' : `deploy-${env}`;
  // Each waits for the one before it, so a failure in dev stops prod.
  const deployJob = (env: string, i: number): string => `  ${jobOf(env)}:
    needs: ${jobOf(targets[i - 1])}
    if: github.ref == 'refs/heads/main' && github.event_name != 'schedule'
    environment: ${oneLineJson(env)}
    concurrency: ${isOne ? 'tpu-bucket' : `tpu-bucket-${env}`}
${setup(env)}
      # GitHub creates a missing environment by itself, with no reviewers.
      - if: vars.DEPLOY_SERVICE_ACCOUNT == ''
        run: echo 'Set up the environment, as the top of this workflow says.' && exit 1
      - uses: actions/download-artifact@v8
        with:
          name: plan-${env}
          path: \${{ runner.temp }}
${signIn('DEPLOY_SERVICE_ACCOUNT')}
      - run: ${ours('deploy --approved "$RUNNER_TEMP/plan.json"')}
`;

  return `${header(environments)}name: Buckets

on:
  pull_request:
    paths:
${paths}
  push:
    branches: [main]
    paths:
${paths}
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

jobs:
  plan:
    permissions:
      contents: read
      id-token: write
      pull-requests: write
${isOne ? '' : matrix}${setup(planned)}
      - run: ${ours('synth --strict')}
      - name: Require a shared state
        run: |
          if grep -q '"local": {' cdktf.out/stacks/*/cdk.tf.json; then
            echo 'A local state would be lost with this runner. Set "state: gs://BUCKET/PREFIX".'
            exit 1
          fi
${signIn('SERVICE_ACCOUNT')}
      # On main, the deploy job's reviewer reads this plan in the job summary, and it bounds the deploy.
      - name: Plan
        run: |
          ${ours('plan --no-lock --json')} > "$RUNNER_TEMP/plan.json" || test -s "$RUNNER_TEMP/plan.json"
          npx tpu-bucket plan --from "$RUNNER_TEMP/plan.json" --format markdown > "$RUNNER_TEMP/plan.md" || refused=1
          tee -a "$GITHUB_STEP_SUMMARY" < "$RUNNER_TEMP/plan.md"
          exit "\${refused:-0}"
      - name: Post the plan
        if: \${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: \${{ github.token }}
          PULL: \${{ github.event.pull_request.number }}
          HEADING: ${oneLineJson(`## ${isOne ? 'Buckets' : planned} <!-- tpu-bucket ${digest(folder)} -->`)}
        run: |
${POST_COMMENT.replace(/^/gm, ' '.repeat(10))}
      - uses: actions/upload-artifact@v7
        with:
          name: plan-${planned}
          path: \${{ runner.temp }}/plan.json
          overwrite: true
      # Not on a change, where the buckets are meant to differ from the config.
      - if: github.event_name == 'schedule'
        run: ${ours('verify --no-probe')}

${targets.map(deployJob).join('\n')}`;
}
