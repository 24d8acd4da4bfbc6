// A plan that a user brings, which may be any file at all.
import * as z from 'zod';
import { parsedJson } from '../../model/collections.js';
import { badInput } from '../../model/problem.js';
import { changesIn, type PlanJson, type ResourceChange } from './plan.js';
import { type ListedResource, type State, stateOf } from './state.js';

const HOW_TO_WRITE = 'Write it with: terraform plan -out=PLAN && terraform show -json PLAN';
const DEEPEST_NESTING = 200;

const text = z.string().nullish();
const texts = z.array(text).nullish();
const body = z.record(z.string(), z.unknown());
const blocks = (shape: z.ZodRawShape): z.ZodType =>
  z.array(z.looseObject(shape).nullable()).nullish();
const condition = { title: text, expression: text };

const POLICY = z.looseObject({
  bindings: z
    .array(
      z.looseObject({
        role: z.string(),
        members: z.array(z.string()).optional(),
        condition: z.looseObject(condition).nullish(),
      }),
    )
    .optional(),
});

/** The arguments of a bucket, a folder or a grant that the guards and the report read. */
const STORAGE_VALUES = z
  .looseObject({
    name: text,
    bucket: text,
    role: text,
    member: text,
    members: texts,
    condition: blocks(condition),
    policy_data: text.refine((json) => !json || POLICY.safeParse(parsedJson(json)).success),
    lifecycle_rule: blocks({
      action: blocks({ type: text }),
      condition: blocks({ matches_prefix: texts }),
    }),
  })
  .nullish();

/** The values of a resource can be anything, unless it is a bucket, a folder or a grant. */
function resource(shapeOf: (values: z.ZodType) => z.ZodRawShape): z.ZodType {
  const storage = z.looseObject(shapeOf(STORAGE_VALUES));
  return z
    .looseObject({ address: z.string(), mode: z.string(), type: z.string() })
    .extend(shapeOf(body.nullish()))
    .superRefine((value, context) => {
      if (!/^google_storage_(bucket|managed_folder)($|_iam_)/.test(String(value.type))) return;
      for (const issue of storage.safeParse(value).error?.issues ?? [])
        context.addIssue({ ...issue });
    });
}

const MODULE: z.ZodType = z.looseObject({
  resources: z.array(resource((values) => ({ values }))).optional(),
  child_modules: z.array(z.lazy(() => MODULE)).optional(),
});

const PLAN = z.looseObject({
  prior_state: z
    .looseObject({ values: z.looseObject({ root_module: MODULE.optional() }).optional() })
    .optional(),
  resource_changes: z
    .array(
      resource((values) => ({
        change: z.looseObject({
          actions: z.array(z.enum(['no-op', 'read', 'create', 'update', 'delete', 'forget'])),
          before: values,
          after: values,
          after_unknown: body.nullish(),
          replace_paths: z.array(z.array(z.string().or(z.number()))).optional(),
        }),
      })),
    )
    .optional(),
});

interface Module {
  readonly resources?: readonly ListedResource[];
  readonly child_modules?: readonly Module[];
}

interface PlanFile extends PlanJson {
  readonly planned_values?: unknown;
  readonly errored?: boolean;
  readonly prior_state?: {
    readonly values?: { root_module?: Module; outputs?: Record<string, { value: unknown }> };
  };
}

/** Reads the output of `terraform show -json`, with the state that the plan starts from. */
export function parsePlanFile(
  json: string,
  file: string,
): { changes: ResourceChange[]; state: State } {
  const refuse = (message: string, fix = HOW_TO_WRITE): Error => badInput(message, fix, { file });
  const plan = parsedJson(json) as PlanFile | null | undefined;
  if (plan === undefined)
    throw refuse(
      json.startsWith('PK') ? "This is Terraform's binary plan." : 'This is not one JSON value.',
    );
  if (!plan?.planned_values && !plan?.resource_changes) throw refuse('This JSON is not a plan.');
  if (plan.errored)
    throw refuse('Terraform could not finish this plan.', 'Fix its error, and plan again.');
  if (isDeeperThan(DEEPEST_NESTING, plan))
    throw refuse(`This JSON is nested more than ${DEEPEST_NESTING} levels deep.`);
  const [issue] = PLAN.safeParse(plan).error?.issues ?? [];
  if (issue)
    throw refuse(
      `${z.core.toDotPath(issue.path)} is not as Terraform writes it. ${issue.message}.`,
    );
  const { root_module: root = {}, outputs } = plan.prior_state?.values ?? {};
  return { changes: changesIn(plan), state: stateOf(resourcesIn(root), outputs) };
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function resourcesIn({ resources = [], child_modules: inner = [] }: Module): ListedResource[] {
  return [...resources, ...inner.flatMap(resourcesIn)];
}
