import { ApiError, type Json, omitEmpty, preconditionFailed } from './http.js';
import { normalizeMember } from './members.js';
import { varint } from './protobuf.js';

export interface Condition {
  title: string;
  expression: string;
  description?: string;
}

export interface Binding {
  role: string;
  members: string[];
  condition?: Condition;
}

/** As Google stores them: one binding for each role and condition, and none empty. */
export function mergeBindings(bindings: Binding[]): Binding[] {
  const merged = new Map<string, Binding>();
  for (const { role, members, condition } of bindings) {
    const { title, expression, description } = condition ?? {};
    const key = JSON.stringify([role, title, expression, description || '']);
    const all = [...(merged.get(key)?.members ?? []), ...(members ?? []).map(normalizeMember)];
    merged.set(key, { role, members: [...new Set(all)].sort(), ...(condition && { condition }) });
  }
  return [...merged.values()].filter(({ members }) => members.length > 0);
}

const versionFor = (bindings: Binding[]): number =>
  bindings.some(({ condition }) => condition) ? 3 : 1;

function requireVersion(given: number, needed: number): void {
  if (given >= needed) return;
  throw new ApiError(
    400,
    `Specified policy version (${given}) must be at least ${needed} based on the policy's contents.`,
  );
}

/** The allow policy of one bucket, managed folder or key. */
export class Policy {
  bindings: Binding[] = [];

  /** A bucket's policy shares the bucket's count, so a change to either changes both etags. */
  constructor(private readonly owner = { metageneration: 1 }) {}

  get etag(): string {
    return Buffer.from([8, ...varint(this.owner.metageneration)]).toString('base64');
  }

  replace(bindings: Binding[]): void {
    this.bindings = mergeBindings(bindings);
    this.owner.metageneration++;
  }

  read(requestedVersion: number): Json {
    const version = versionFor(this.bindings);
    requireVersion(requestedVersion || 1, version);
    return { version, etag: this.etag, bindings: omitEmpty(this.bindings) };
  }

  write(request: Json, validate: (bindings: Binding[]) => void): Json {
    if (request.etag && request.etag !== this.etag) throw preconditionFailed();
    const bindings = mergeBindings(request.bindings ?? []);
    requireVersion(request.version || 1, versionFor(bindings));
    if (request.etag) requireVersion(request.version || 1, versionFor(this.bindings));
    validate(bindings);
    this.replace(bindings);
    return this.read(3);
  }
}
