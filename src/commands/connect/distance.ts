import type { UsablePlace } from '../../model/access/places.js';
import { unique } from '../../model/collections.js';
import { transferPrice } from '../../model/cost/prices.js';
import { dollars } from '../../model/cost/units.js';
import { type Choice, namesIn, regionsOf } from './choice.js';

/** Returns a warning for each bucket that the job would pay to read from where it runs. */
export function billedReads(places: readonly UsablePlace[], choice: Choice): string[] {
  const named = namesIn(choice.bucket);
  const [region] = [
    ...(/^[a-z]+-[a-z]+\d+/.exec(choice.region?.trim().toLowerCase() ?? '') ?? []),
    // With no --region, the job is taken to run beside the buckets that --bucket did not bring in.
    ...regionsOf(places.filter(({ bucket }) => !named.includes(bucket.name))),
    ...regionsOf(places),
  ];
  if (region === undefined) return [];
  return unique(places.map(({ bucket }) => bucket)).flatMap(({ name, location, storage }) => {
    if (location === undefined) return [];
    const { usd, basis } = transferPrice(location, storage, region);
    if (usd === 0) return [];
    const price = `${basis === 'confirmed' ? '' : 'about '}${dollars(usd)}`;
    const where = location.includes('-') ? location.toLowerCase() : location;
    return `gs://${name} is in ${where}. Google bills a job in ${region} ${price} for each GiB that it reads from there, or ${dollars(usd * 1024)} for a TiB. Reads from a bucket in ${region} are free.`;
  });
}
