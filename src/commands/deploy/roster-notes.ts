import { writeFileSync } from 'node:fs';
import { rosterNotes } from '../../io/config/enrolment.js';
import type { Config } from '../../io/config/load.js';
import { textOrEmpty } from '../../io/files.js';
import { Workspace } from '../../io/state/workspace.js';
import { digest } from '../../model/address.js';
import { count } from '../../model/words.js';
import type { Terminal } from '../command.js';
import { commandFor } from '../config-text.js';

/** Tells the roster's notes, or only their number if this checkout's last deploy had the same. */
export function tellNewRosterNotes(config: Config, { tell }: Terminal): { markSeen(): void } {
  const { roster, deployment } = config;
  const notes = roster && deployment.course ? rosterNotes(roster, deployment.course) : [];
  const file = new Workspace(config).path('roster-notes');
  // Each export moves the rows.
  const gist = digest(notes.map((note) => note.replace(/(?<=:|lines? )\d+/g, '')).join('\n'));
  if (notes.length > 0 && textOrEmpty(file) === gist)
    tell(
      `note: The roster has ${count(notes.length, 'skipped row or note', 'skipped rows or notes')}, as at the last deploy. "${commandFor(config, 'roster')}" lists them.`,
    );
  else for (const note of notes) tell(`note: ${note}`);
  return { markSeen: () => roster && writeFileSync(file, gist) };
}
