// The main job from start to finish. Every line of output comes from the command above it.
import { once } from 'node:events';
import { PROJECT, PROJECT_NUMBER } from '../standin/index.js';
import type { Environment } from '../support/fence.js';
import type { Sandbox } from '../support/sandbox.js';

const CONFIG = `project: ${PROJECT}
projectNumber: ${PROJECT_NUMBER}
buckets:
  - name: demo-data
    location: us-central1-a # the TPU's zone
    readers: [tpu-vm] # the account that a TPU VM runs as
`;
const JOB = `const url = new URL('/upload/storage/v1/b/demo-data/o?uploadType=media&name=checkpoints/1', process.env.GOOGLE_STORAGE_CUSTOM_ENDPOINT);
const headers = { authorization: 'Bearer ' + process.env.GOOGLE_OAUTH_ACCESS_TOKEN };
const response = await fetch(url, { method: 'POST', headers, body: 'weights' });
const { error, name } = await response.json();
if (error) console.error(response.status + ' POST ' + url + ': ' + error.message);
else console.log('Saved gs://demo-data/' + name);
process.exitCode = error ? 1 : 0;
`;
const RUN_JOB = `run-as ${PROJECT_NUMBER}-compute@developer.gserviceaccount.com node job.mjs`;

type Step = readonly [story: string, command: string, exitCode?: number];

const SHOW_CONFIG: Step = [
  'This config describes one bucket. By mistake, it lets the TPU only read.',
  'cat tpu-bucket.yaml',
];
const WITH_TERRAFORM: readonly Step[] = [
  SHOW_CONFIG,
  ['The plan says who would gain access, and changes nothing.', 'tpu-bucket plan'],
  ['Deploy it. Without --yes, it would ask first.', 'tpu-bucket deploy --yes'],
  [
    "A small job tries to save a checkpoint as the TPU's account, and gets a 403.",
    `${RUN_JOB} 2>error.txt || cat error.txt`,
  ],
  [
    'diagnose finds the cause, and adds the missing grant to the config.',
    'tpu-bucket diagnose error.txt --fix --who tpu-vm',
  ],
  ['Deploy the fix.', 'tpu-bucket deploy --yes'],
  ['Now the job can save.', RUN_JOB],
  [
    'The bucket now holds a checkpoint, so destroy refuses to delete it, even with --yes.',
    'tpu-bucket destroy --yes',
    1,
  ],
];
const WITHOUT_TERRAFORM: readonly Step[] = [
  SHOW_CONFIG,
  ['synth writes the Terraform files for it.', 'tpu-bucket synth'],
];

/** Returns false as soon as a command ends otherwise than the story says. */
export async function runTour(sandbox: Sandbox, env: Environment): Promise<boolean> {
  sandbox.write('tpu-bucket.yaml', CONFIG);
  sandbox.write('job.mjs', JOB);
  const steps = sandbox.toolchain ? WITH_TERRAFORM : WITHOUT_TERRAFORM;
  for (const [index, [story, command, expected = 0]] of steps.entries()) {
    console.log(`\n# ${index + 1}. ${story}\n$ ${command}`);
    const { child } = sandbox.spawn('sh', ['-c', `exec 2>&1; ${command}`], { env });
    child.stdout.pipe(process.stdout, { end: false });
    const [code] = await once(child, 'close');
    if (code !== expected) {
      console.error(`\nThe demo stopped, because that command exited with ${code}.`);
      return false;
    }
  }
  return true;
}
