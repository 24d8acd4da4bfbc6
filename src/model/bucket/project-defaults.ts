import { DEFAULT_TIMEZONE, timezoneName } from '../access/deadline.js';
import type { AccessContext } from '../access/resolve-access.js';
import { sortedBy } from '../collections.js';
import type { LabelsInput, ProjectInput, Waiver } from '../input.js';
import { projectId, projectNumber } from '../names.js';
import type { Place } from '../place.js';
import { quote } from '../problem.js';
import type { Labels } from './storage.js';

/** What the top of the config hands down to each bucket. */
export interface ProjectDefaults extends Omit<AccessContext, 'name' | 'gkeProfiles' | 'zonal'> {
  readonly labels: Labels;
  readonly waivers: readonly Waiver[];
}

export const NO_DEFAULTS: ProjectDefaults = {
  project: {},
  timezone: DEFAULT_TIMEZONE,
  labels: {},
  waivers: [],
};

export function resolveDefaults(
  input: ProjectInput,
  outer: ProjectDefaults,
  place: Place,
): ProjectDefaults {
  const id = place.at('project').read(input.project, projectId) ?? outer.project.id;
  const isNumberGiven = input.projectNumber !== undefined || place.hasLost('projectNumber');
  // After a bad number any will do: it keeps other rules from asking for one.
  const number =
    place.at('projectNumber').read(input.projectNumber, projectNumber) ??
    (isNumberGiven ? '1' : undefined);
  const waivers = place.at('waive').items<Waiver>(input.waive);
  for (const [{ reason }, here] of waivers) {
    if (reason?.trim() === '')
      here.at('reason').report('The waiver has no reason.', 'Say why the warning does not apply.');
  }
  return {
    environment: outer.environment,
    // The outer number belongs to the outer project.
    project: { id, number: number ?? (id === outer.project.id ? outer.project.number : undefined) },
    timezone: place.at('timezone').read(input.timezone, timezoneName) ?? outer.timezone,
    labels: { ...outer.labels, ...resolveLabels(input.labels, place.at('labels')) },
    waivers: [...outer.waivers, ...waivers.map(([waiver]) => waiver)],
  };
}

// Google allows 64, and the provider adds goog-terraform-provisioned to a bucket it creates.
const MOST_LABELS = 64;

export function resolveLabels(input: LabelsInput | undefined, place: Place): Labels {
  const labels = Object.entries(input ?? {}).map(([key, value]): [string, string] => {
    if (!/^[a-z][a-z0-9_-]{0,62}$/.test(key)) {
      place
        .at(key)
        .report(
          `The label key ${quote(key)} is not one that Google accepts.`,
          `Start with a-z and use up to 63 of a-z, 0-9, "_" and "-", such as ${quote(tidy(key).replace(/^[^a-z]*/, '') || 'team')}.`,
        );
    }
    return [key, place.at(key).read(String(value), labelValue) ?? ''];
  });
  return Object.fromEntries(sortedBy(labels, ([key]) => key));
}

/** The provider takes an empty value for an unknown one, and then plans a change after a clean apply. */
export function checkNoEmptyLabel(input: LabelsInput | undefined, place: Place): void {
  for (const [key, value] of Object.entries(input ?? {})) {
    if (String(value).trim() === '')
      place
        .at(key)
        .report(
          `The label ${quote(key)} has no value, which the provider can't keep.`,
          'Give it one, such as "yes".',
        );
  }
}

export function checkLabelCount(labels: Labels, isCreated: boolean, place: Place): void {
  const most = isCreated ? MOST_LABELS - 1 : MOST_LABELS;
  const { length } = Object.keys(labels);
  if (length > most) {
    place.report(
      `The bucket has ${length} labels.`,
      `Keep ${most}: Google allows ${MOST_LABELS}, counting the one the provider adds.`,
    );
  }
}

function labelValue(text: string, place: Place): string | undefined {
  if (/^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u.test(text)) return text;
  return place.report(
    `The label value ${quote(text)} is not one that Google accepts.`,
    `Use up to 63 lower-case letters, digits, "_" and "-", such as ${quote(tidy(text))}.`,
  );
}

function tidy(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, '-')
    .slice(0, 63);
}
