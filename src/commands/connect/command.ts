import type { UsablePlace } from '../../model/access/places.js';
import { isPeople } from '../../model/access/principal.js';
import { ZONAL_CLIENTS } from '../../model/bucket/rapid.js';
import type { Deployment } from '../../model/deployment.js';
import { badInput } from '../../model/problem.js';
import { linesOf, type Result, type Terminal } from '../command.js';
import { loadSource, type SourceOptions } from '../source.js';
import {
  bucketsFor,
  type Choice,
  type Connection,
  jobsOn,
  namesIn,
  POD,
  requireOneRegion,
  VM,
} from './choice.js';
import { billedReads } from './distance.js';
import { toGke } from './gke.js';
import { toPaths } from './paths.js';
import { toTpuVm } from './tpu-vm.js';

interface ConnectOptions extends SourceOptions, Choice {
  readonly to: 'gke' | 'tpu-vm' | 'maxtext' | 'env';
}

/** Only what is to be piped or pasted goes to stdout. */
export async function connect(options: ConnectOptions, terminal: Terminal): Promise<Result> {
  const { deployment } = await loadSource(options, terminal);
  const { text, json, places, notes } = connectionOf(deployment, options);
  const isZonal = places.some(({ bucket }) => bucket.zonal);
  for (const warning of billedReads(places, options)) terminal.tell(`warning: ${warning}`);
  for (const note of linesOf(notes, isZonal && ZONAL_CLIENTS)) terminal.tell(`note: ${note}`);
  return { text, json };
}

export function connectionOf(deployment: Deployment, options: ConnectOptions): Connection {
  const { to, who } = options;
  const near = bucketsFor(deployment, options);
  const named = namesIn(options.bucket);
  // A bucket that is asked for by name may be anywhere.
  const checkRegions = (places: readonly UsablePlace[]): void =>
    requireOneRegion(places.filter(({ bucket }) => !named.includes(bucket.name)));
  if (to === 'gke' || to === 'tpu-vm') {
    const mounted = near.filter(({ name }) => named.length === 0 || named.includes(name));
    const jobs = jobsOn(mounted, options, to === 'gke' ? POD : VM);
    checkRegions(jobs.flatMap(({ places }) => places));
    return to === 'gke'
      ? toGke(jobs, deployment.project)
      : toTpuVm(jobs, deployment.project, options);
  }
  const jobs = who === undefined ? [] : jobsOn(near, options);
  // A course's paths are its members' own.
  const places =
    who === undefined
      ? near
          .filter(({ course }) => !course)
          .map((bucket) => ({ bucket, folder: '', canWrite: true }))
      : jobs.flatMap((job) => job.places);
  if (places.length === 0)
    throw badInput(
      'In a course, each person has different paths.',
      'Say who with --who, or run "tpu-bucket handout".',
    );
  checkRegions(places);
  const isPerson = jobs.some((job) => isPeople(job.who));
  return toPaths(to, places, options, isPerson ? deployment.project : undefined);
}
