import type { Config } from '../../io/config/load.js';
import { type Grant, type Policy, scopeUrl } from '../../model/access/grants.js';
import { shortRole } from '../../model/access/roles.js';
import { groupBy } from '../../model/collections.js';
import { visibleControls } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf } from '../command.js';
import { commandFor } from '../config-text.js';
import { type Adoption, listedIn, outside } from './adoption.js';
import { obstacleTo } from './grants.js';
import { improvements } from './improvements.js';

/** What the edited `config` says of a bucket, and what it leaves out. */
export function reportAdoption(adoption: Adoption, config: Config, withGrants: boolean): string[] {
  const { context, policy, folderGrants, isListed, cacheZones } = adoption;
  const url = `gs://${context.name}`;
  const bucket = listedIn(config, context.name);
  const left = outside([...(policy ?? []), ...(folderGrants ?? [])], bucket, context.project);
  const held = (policy?.length ?? 0) - left.filter(({ folder }) => folder === undefined).length;
  const advice = bucket && !isListed ? improvements(bucket, policy) : [];
  return linesOf(
    withGrants
      ? `The config describes ${url}, and gives ${count(held, 'grant')} that it has. The bucket was not changed. After you deploy, removing a grant from the config revokes it.`
      : `That describes ${url} as it is. The bucket was not changed, and its grants are left alone.`,
    left.length > 0 && [
      `\nNot in the config${withGrants ? ", which can't express them" : ''}:`,
      ...describeGrants(left, (grant) => (withGrants ? `. ${obstacleTo(grant, context)}` : '')),
      'If a Terraform module or resource made these, removing it revokes them, and "verify" won\'t notice.',
    ],
    left.some(({ folder }) => folder === undefined) &&
      !withGrants &&
      `To take them in, run: ${commandFor(config, 'adopt', url, '--grants')}`,
    folderGrants === undefined && 'The grants of its managed folders could not be read.',
    !isListed &&
      cacheZones.length > 0 &&
      (bucket?.cache
        ? 'Deploy imports its caches. With plain Terraform, import each as BUCKET/ZONE.'
        : `Its caches in ${cacheZones.join(', ')} are left alone: "cache" has one time to live for them all, in whole days.`),
    advice.length > 0 && '\nWorth changing, after the first deploy:',
    advice.map((line) => `  - ${line.replaceAll('\n', '\n      ')}`),
    '',
  );
}

/** A line for each member, place and remark. Others chose these names, so they may hold anything. */
function describeGrants(policy: Policy, remark: (grant: Grant) => string): string[] {
  const alike = groupBy(policy, (grant) => [grant.member, grant.folder, remark(grant)].join('\n'));
  return [...alike.values()].map((group) => {
    const [first] = group;
    const roles = group.map(({ role }) => shortRole(role)).join(', ');
    return visibleControls(
      `  - ${first.member} holds ${roles} on ${scopeUrl(first)}${remark(first)}`,
    );
  });
}
