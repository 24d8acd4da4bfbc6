// The guards and the report, on plans that real Terraform made. See recording/scenarios.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planResult } from '../../src/commands/deploy/command.js';
import { findRefusals } from '../../src/commands/deploy/guards/all.js';
import { reportPlan } from '../../src/commands/deploy/report/report.js';
import { formatPlan } from '../../src/commands/deploy/report/text.js';
import { planFrom } from '../../src/commands/deploy/steps.js';
import { synthesize } from '../../src/constructs/synthesize.js';
import { CloudStorage } from '../../src/io/cloud/storage.js';
import { configFromText } from '../../src/io/config/load.js';
import { changesIn } from '../../src/io/terraform/plan.js';
import { parseState } from '../../src/io/terraform/state.js';
import { WRITES } from '../support/deploying.js';
import { it } from '../support/fixtures.js';
import type { Sandbox } from '../support/sandbox.js';
import { CHECKOUT } from '../support/toolchains.js';
import { denyListing, restoreCloud, setUpProjects } from './recording/cloud.js';
import {
  type Before,
  FIXTURES,
  plansOf,
  readFixture,
  type Recording,
} from './recording/recording.js';
import { SCENARIOS } from './recording/scenarios.js';

async function report(sandbox: Sandbox, recording: Recording, { state, cloud }: Before) {
  const { config, roster, plan, unlistable } = recording;
  setUpProjects(sandbox.standIn);
  await restoreCloud(sandbox.standIn, cloud);
  if (unlistable) denyListing(sandbox.standIn, unlistable);
  if (roster) sandbox.write('roster.csv', roster.join('\n'));
  const { deployment } = configFromText(JSON.stringify(config), sandbox.path('tpu-bucket.yaml'));
  const draft = {
    source: 'config' as const,
    isDestroy: recording.destroy ?? false,
    state: parseState(state ? JSON.stringify(state) : '', 'The recorded state'),
    deployment,
    stack: synthesize(deployment),
  };
  const checker = {
    command: recording.destroy ? ('destroy' as const) : ('plan' as const),
    cloud: await CloudStorage.connect({ project: deployment.project, env: sandbox.env }),
    allowDataLoss: recording.allowDataLoss ?? [],
    allowRemovals: recording.allowRemovals,
    allowHandover: recording.allowHandover,
  };
  // Deploy doesn't read a plan that has nothing to apply.
  const planned = await planFrom(
    draft,
    plan.applyable ? changesIn(plan as object) : undefined,
    checker,
  );
  return reportPlan(planned, await findRefusals(planned, checker));
}

describe.for(Object.keys(SCENARIOS))('%s', (scenario) => {
  it.for(plansOf(scenario))('%s', async (name, { sandbox, standIn }) => {
    const recording = readFixture<Recording>(scenario, name);
    const { refusedBy, expected, before } = recording;
    const actual = await report(sandbox, recording, readFixture(scenario, before));

    expect(actual.refusals.map(({ id }) => id)).toEqual(refusedBy);
    if ('json' in expected) {
      // Warnings come from the config, not from the plan.
      expect(actual).toEqual({ ...expected.json, warnings: undefined });
      const { hasFailed } = planResult(actual, [], {});
      expect(Number(hasFailed)).toBe(expected.exitCode);
    } else {
      expect(formatPlan(actual).split('\n')).toEqual(expected.text);
      expect(actual.refusals).toMatchObject(expected.refusals);
    }
    expect(standIn.requests(WRITES)).toEqual([]);
  });
});

test('every guard in the docs refuses a recorded plan', () => {
  const page = readFileSync(join(CHECKOUT, 'docs/reference/deploying.md'), 'utf8');
  const table = /^\| Id \| Refuses.*?\n\n/ms.exec(page)![0];
  const documented = [...table.matchAll(/^\| `([a-z-]+)` /gm)].map(([, id]) => id);
  const recorded = readdirSync(FIXTURES).flatMap((scenario) =>
    plansOf(scenario).flatMap((name) => readFixture<Recording>(scenario, name).refusedBy),
  );
  expect(new Set(recorded)).toEqual(new Set(documented));
});
