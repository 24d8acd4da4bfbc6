import { textsIn } from './collections.js';
import { quote } from './problem.js';
import type { ConfigInput } from './input.js';
import { bucketName } from './names.js';
import type { Place } from './place.js';

/** Where Terraform keeps its state. A local `path` is relative to the config. */
export interface Backend {
  readonly type: string;
  readonly settings: Readonly<Record<string, unknown>>;
}

const OUTPUT_FOLDERS = /(^|[\\/])(cdktf\.out|\.tpu-bucket)[\\/]/;

export function localBackend(path: string): Backend {
  return { type: 'local', settings: { path } };
}

/** `configName` is the config's file name without ".yaml", which keeps two configs' states apart. */
export function resolveBackend(
  { state, backend }: ConfigInput,
  configName: string,
  place: Place,
): Backend {
  if (state !== undefined && backend !== undefined) {
    place.at('backend').report('The config has both "state" and "backend".', 'Keep one of them.');
  }
  const here = place.at(state === undefined ? 'backend' : 'state');
  const given =
    state === undefined
      ? passedBackend(backend, here)
      : stateBackend(state.trim(), configName, here);
  const isUnplaced = !given || (given.type === 'local' && typeof given.settings.path !== 'string');
  const result = isUnplaced ? localBackend(`${configName}.tfstate`) : given;
  for (const [text] of textsIn(result.settings)) {
    // Terraform takes these as text and OpenTofu as an expression, so no escape suits both.
    if (/[$%]\{/.test(text))
      here.report(
        `The state's location can't hold ${quote(text)}.`,
        'Remove "${" and "%{" from it.',
      );
  }
  if (result.type === 'local' && OUTPUT_FOLDERS.test(String(result.settings.path))) {
    here.report(
      `The state ${quote(result.settings.path)} is in an output folder, and would be deleted with it.`,
      'Keep it beside the config.',
    );
  }
  return result;
}

function stateBackend(state: string, configName: string, place: Place): Backend | undefined {
  const [, name, path = ''] = /^gs:\/\/([^/]*)(.*)$/is.exec(state) ?? [];
  if (name !== undefined) {
    const prefix = path.split('/').filter(Boolean).join('/') || configName;
    return { type: 'gcs', settings: { bucket: bucketName(name, place), prefix } };
  }
  if (state.endsWith('.tfstate') && !state.includes('://') && !state.startsWith('~'))
    return localBackend(state);
  return place.report(
    `${quote(state)} is not a valid location for the state.`,
    'Write gs://BUCKET/PREFIX or a path ending in .tfstate, or use "backend".',
  );
}

function passedBackend(backend: ConfigInput['backend'], place: Place): Backend | undefined {
  if (backend === undefined) return undefined;
  const [first, ...others] = Object.entries(backend);
  if (first === undefined || others.length > 0 || !/^[a-z][a-z0-9]*$/.test(first[0])) {
    return place.report(
      '"backend" must name one backend.',
      'Write, for example, "backend: { s3: { bucket: …, key: … } }".',
    );
  }
  const [type, settings] = first;
  const names = Object.keys(settings).filter((name) => !/^[a-z][a-z0-9_]*$/.test(name));
  for (const name of names) {
    place
      .at(type, name)
      .report(
        `${quote(name)} is not an argument of a backend.`,
        "Use Terraform's own name, in snake_case.",
      );
  }
  if (type === 'local' && typeof (settings.path ?? '') !== 'string')
    place
      .at(type, 'path')
      .report(`${quote(settings.path)} is not a path.`, 'Name a .tfstate file.');
  if (type === 'gcs' && typeof settings.bucket === 'string') {
    const bucket = place.at(type, 'bucket').read(settings.bucket, bucketName);
    return { type, settings: { ...settings, bucket } };
  }
  return { type, settings };
}

export function describeBackend({ type, settings }: Backend): string {
  if (type === 'local') return String(settings.path);
  return type === 'gcs'
    ? `gs://${String(settings.bucket)}/${String(settings.prefix ?? '')}`
    : `the ${type} backend`;
}

/** Undefined unless the state is in Cloud Storage, where Terraform reaches it as we do. */
export function stateBucketOf({ type, settings }: Backend): string | undefined {
  const isPlain = Object.keys(settings).every((key) => key === 'bucket' || key === 'prefix');
  return type === 'gcs' && isPlain ? (settings.bucket as string | undefined) : undefined;
}

export function stateObjectOf({ settings }: Backend): string {
  return `${String(settings.prefix ?? '')}/default.tfstate`.replace(/^\/+|(?<=\/)\/+/g, '');
}
