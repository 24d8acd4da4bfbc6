// Enough of Terraform and its provider to run a deploy in milliseconds. It reads the stack that the
// CLI wrote, keeps a real state file, and changes the stand-in directly.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { vi } from 'vitest';
import { changesIn } from '../../src/io/terraform/plan.js';
import { parseState } from '../../src/io/terraform/state.js';
import { Terraform } from '../../src/io/terraform/terraform.js';
import { PROJECT, type StandIn } from '../standin/index.js';

/** Runs one change that a crash could come before or after. */
export type Effect = <T>(what: string, change: () => T) => Promise<Awaited<T>>;

interface Provided {
  /** Undefined if the resource is gone. */
  read(values: any): object | undefined;
  write(values: any): unknown;
  remove(values: any): unknown;
}

/** In the order of their dependencies. */
function providerOn(standIn: StandIn): Record<string, Provided> {
  const exists = ({ bucket, managed_folder: folder }: any) =>
    !!standIn.bucket(bucket) && (!folder || standIn.managedFolders(bucket).includes(folder));
  const policy = (v: any) => (exists(v) ? standIn.bindings(v.bucket, v.managed_folder) : []);
  const holders = (v: any) => policy(v).find(({ role }) => role === v.role)?.members ?? [];
  const setHolders = (v: any, members: string[]) => {
    const others = policy(v).filter(({ role }) => role !== v.role);
    standIn.setBindings(v.bucket, [...others, { role: v.role, members }], v.managed_folder);
  };
  const member: Provided = {
    read: (v) => (holders(v).includes(v.member) ? v : undefined),
    write: (v) => setHolders(v, [...holders(v), v.member]),
    remove: (v) =>
      setHolders(
        v,
        holders(v).filter((one) => one !== v.member),
      ),
  };
  const binding: Provided = {
    read: (v) => (holders(v).length > 0 ? { ...v, members: holders(v).toSorted() } : undefined),
    write: (v) => setHolders(v, v.members),
    remove: (v) => setHolders(v, []),
  };
  const labels = { 'goog-terraform-provisioned': 'true' };
  return {
    google_service_account: {
      read(v) {
        const live = standIn.accounts().find(({ email }) => email === v.email);
        return live && { ...v, unique_id: live.uniqueId };
      },
      write: (v) => standIn.addAccount(v.account_id, { description: v.description }),
      remove: (v) => standIn.removeAccount(v.email),
    },
    google_storage_bucket: {
      read: (v) => standIn.bucket(v.name) && { ...v, location: standIn.bucket(v.name)!.location },
      write(v) {
        assert(!standIn.bucket(v.name), `${v.name} exists already.`);
        standIn.addBucket(v.name, { location: v.location, labels });
      },
      remove: (v) => assert.fail(`Terraform must never be left to delete ${v.name}.`),
    },
    google_storage_managed_folder: {
      read: (v) => (exists({ ...v, managed_folder: v.name }) ? v : undefined),
      write: (v) => standIn.addManagedFolder(v.bucket, v.name),
      remove: (v) => standIn.removeManagedFolder(v.bucket, v.name),
    },
    google_storage_bucket_object: {
      read: (v) => (exists(v) && standIn.objectNames(v.bucket).includes(v.name) ? v : undefined),
      write: (v) => standIn.putObject(v.bucket, v.name, v.content),
      remove: (v) => assert.fail(`Terraform must never be left to delete ${v.name}.`),
    },
    google_storage_bucket_iam_member: member,
    google_storage_bucket_iam_binding: binding,
    google_storage_managed_folder_iam_member: member,
    google_storage_managed_folder_iam_binding: binding,
  };
}

const typeOf = (address: string) => address.split('.')[0]!;

/** The arguments of each resource by address, with references filled in. */
function configured(stack: any): Map<string, any> {
  const fill = (_: string, type: string, name: string, key: string) =>
    stack.resource[type][name][key];
  const text = JSON.stringify(stack.resource ?? {}).replace(/\$\{(\w+)\.(\w+)\.(name)\}/g, fill);
  return new Map(
    Object.entries<object>(JSON.parse(text)).flatMap(([type, byName]) =>
      Object.entries<any>(byName).map(([name, values]) => {
        delete values.lifecycle;
        delete values.depends_on;
        values.members?.sort();
        if (values.account_id)
          values.email = `${values.account_id}@${PROJECT}.iam.gserviceaccount.com`;
        return [`${type}.${name}`, values] as const;
      }),
    ),
  );
}

/** Until the test's mocks are restored, every `Terraform` is this fake. */
export function fakeTerraform(standIn: StandIn, effect: Effect): void {
  const provider = providerOn(standIn);
  const plans = new Map<string, { changes: any[]; refreshed: Map<string, any>; text: string }>();

  const storageOf = ({ options: { folder, backend } }: Terraform) => {
    const { path, bucket, prefix } = backend.settings as Record<string, string>;
    const [file, object] = [resolve(folder, path ?? ''), `${prefix}/default.tfstate`];
    return {
      read: () =>
        (bucket
          ? standIn.objectText(bucket, object)
          : existsSync(file) && readFileSync(file, 'utf8')) || '',
      async write(text: string) {
        if (bucket)
          return void (await effect('save the state', () =>
            standIn.putObject(bucket, object, text),
          ));
        await effect('empty the state file', () => writeFileSync(file, ''));
        await effect('save the state', () => writeFileSync(file, text));
      },
    };
  };

  vi.spyOn(Terraform.prototype, 'pullState').mockImplementation(async function (this: Terraform) {
    return parseState(storageOf(this).read(), 'The fake state');
  });

  vi.spyOn(Terraform.prototype, 'pushState').mockImplementation(function (this: Terraform, state) {
    return storageOf(this).write(
      JSON.stringify({ ...JSON.parse(state.text), serial: state.serial + 1 }),
    );
  });

  vi.spyOn(Terraform.prototype, 'plan').mockImplementation(async function (
    this: Terraform,
    isDestroy,
  ) {
    const stack = JSON.parse(readFileSync(join(this.options.folder, 'cdk.tf.json'), 'utf8'));
    const text = storageOf(this).read();
    const wanted = isDestroy ? new Map() : configured(stack);
    const stored = new Map(parseState(text, '').resources.map((one) => [one.address, one.values]));
    const imported = (stack.import ?? [])
      .map(({ to }: any) => to)
      .filter((to: string) => !stored.has(to));
    for (const address of imported) stored.set(address, wanted.get(address));
    const refreshed = new Map(
      [...stored]
        .map(([address, v]) => [address, provider[typeOf(address)]!.read(v)] as const)
        .filter(([, v]) => v),
    ) as Map<string, any>;
    const actionsAt = (address: string): string[] => {
      const [before, after] = [refreshed.get(address), wanted.get(address)];
      if (!after)
        return stack.removed?.some(({ from }: any) => from === address) && !isDestroy
          ? ['forget']
          : ['delete'];
      if (!before) return ['create'];
      if (before.location !== after.location) return ['delete', 'create'];
      return isDeepStrictEqual(before.members, after.members) ? ['no-op'] : ['update'];
    };
    const changes = [...new Set([...refreshed.keys(), ...wanted.keys()])].map((address) => ({
      address,
      mode: 'managed',
      type: typeOf(address),
      change: {
        actions: actionsAt(address),
        before: refreshed.get(address) ?? null,
        after:
          actionsAt(address)[0] === 'no-op'
            ? refreshed.get(address)
            : (wanted.get(address) ?? null),
        ...(imported.includes(address) && { importing: {} }),
      },
    }));
    const file = randomUUID();
    plans.set(file, { changes, refreshed, text });
    const isPending =
      imported.length > 0 || changes.some(({ change }) => change.actions[0] !== 'no-op');
    return { file, changes: isPending ? changesIn({ resource_changes: changes }) : undefined };
  });

  vi.spyOn(Terraform.prototype, 'apply').mockImplementation(async function (this: Terraform, file) {
    const storage = storageOf(this);
    const { changes, refreshed, text } = plans.get(file)!;
    assert.equal(storage.read(), text, 'Saved plan is stale');
    const { lineage = randomUUID(), serial } = parseState(text, '');
    const order = Object.keys(provider);
    const doing = (...actions: string[]) =>
      changes
        .filter(({ change }) => change.actions.some((one: string) => actions.includes(one)))
        .sort((a, b) => order.indexOf(a.type) - order.indexOf(b.type));
    const save = () => {
      const resources = [...refreshed].map(([address, attributes]) => {
        const [type, name] = address.split('.');
        return { mode: 'managed', type, name, instances: [{ attributes }] };
      });
      return storage.write(JSON.stringify({ lineage, serial: serial + 1, resources }));
    };
    for (const { address } of doing('forget')) refreshed.delete(address);
    for (const { address, type, change } of doing('delete').reverse()) {
      await effect(`delete ${address}`, () => provider[type]!.remove(change.before));
      refreshed.delete(address);
    }
    // Terraform saves now and then, so a crash finds some of its work in the state, and some not.
    await save();
    for (const { address, type, change } of doing('create', 'update')) {
      await effect(`write ${address}`, () => provider[type]!.write(change.after));
      refreshed.set(address, provider[type]!.read(change.after));
    }
    await save();
  });
}
