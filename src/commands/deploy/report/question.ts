import { changesTo, destroys } from '../../../io/terraform/plan.js';
import { TYPE } from '../../../model/address.js';
import { furtherDeleteRules, rulesIn } from '../../../model/bucket/lifecycle.js';
import { unique } from '../../../model/collections.js';
import { count, someOf } from '../../../model/words.js';
import { linesOf } from '../../command.js';
import { gainsOf, lossesOf, type Plan, type Step } from '../plan.js';
import { accessLines, reportAccess } from './access.js';

/** Repeats what will be lost, since the top of a long plan has scrolled away by the time that we ask. */
export function questionFor({ steps }: Plan): string {
  const buckets = changesTo(TYPE.bucket, steps);
  const saying = (
    test: (step: Step) => unknown,
    words: (names: string) => string,
  ): string | false => {
    const names = buckets.filter(test).map(({ bucket }) => `gs://${bucket}`);
    return names.length > 0 && words(someOf(names, 3));
  };
  const lines = accessLines(reportAccess(gainsOf(steps)), reportAccess(lossesOf(steps)));
  const { length: losers } = unique(
    lines.flatMap(({ verb, who }) => (verb === 'loses' ? who : [])),
  );
  return linesOf(
    saying(
      (step) => destroys(step) && step.deletesObjects,
      (names) => `This deletes every object in ${names}, for good.`,
    ),
    saying(
      (step) => destroys(step) && !step.deletesObjects,
      (names) => `This deletes ${names}.`,
    ),
    saying(expiresMore, (names) => `A new rule will delete objects in ${names}.`),
    losers > 0 && `${count(losers, 'identity loses', 'identities lose')} access.`,
    'Apply this plan?',
  ).join(' ');
}

function expiresMore({ action, before, after }: Step): boolean {
  return action === 'update' && furtherDeleteRules(rulesIn(after), rulesIn(before)).length > 0;
}
