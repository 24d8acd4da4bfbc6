import { linkPackage } from './link-package.js';
import type { Sandbox } from './sandbox.js';

export const APP = ['--app', 'node app.cjs'];

/** Writes app.cjs, with one stack. `body` may use `stack`, `cdktf`, `google` and our constructs. */
export function writeApp(sandbox: Sandbox, body: string, appProps = '') {
  if (!sandbox.exists('node_modules')) linkPackage(sandbox);
  sandbox.write(
    'app.cjs',
    `const cdktf = require('cdktf');
     const google = (name) => require('@cdktf/provider-google/lib/' + name);
     const { Course, Identity, TrainingBucket, TrainingServiceAccount } = require('tpu-bucket');
     const app = new cdktf.App(${appProps});
     const stack = new cdktf.TerraformStack(app, 'training');
     new (google('provider').GoogleProvider)(stack, 'google', { project: 'demo-project' });
     stack.addOverride('terraform.required_providers.google.version', '>= 6.49.2, < 8.0.0');
     ${body}
     app.synth();`,
  );
}
