import type { CloudError } from '../../io/cloud/calls.js';
import { ROLE } from '../../model/access/roles.js';
import type { Bucket } from '../../model/bucket/bucket.js';
import { policyCommand } from '../../model/gcloud.js';
import { formatProblem, type Problem } from '../../model/problem.js';
import { count } from '../../model/words.js';
import { linesOf } from '../command.js';

type FindingKind =
  | 'missing-bucket'
  | 'setting'
  | 'missing-account'
  | 'cache'
  | 'missing-grant'
  | 'missing-folder'
  | 'missing-placeholder'
  | 'public'
  | 'unexpected-grant'
  | 'unchecked'
  | 'probe'
  | 'impersonation'
  | 'reader-writes';

export type ProbeOutcome = 'passed' | 'failed' | 'skipped';

/** Collects what the checks of one bucket find. */
export class BucketFindings {
  readonly findings: Problem<FindingKind>[] = [];
  readonly notes: { bucket: string; message: string }[] = [];
  probe: ProbeOutcome = 'skipped';
  /** What the probes showed. */
  readonly proofs: string[] = [];
  private lasting = 0;

  constructor(
    readonly bucket: Bucket,
    /** The command that deploys this config. */
    readonly deploy: string,
  ) {}

  /** `mayPass` is for what a new grant or account that is still spreading would explain. */
  find(id: FindingKind, message: string, fix = this.deploy, mayPass = false): void {
    this.findings.push({ bucket: this.bucket.name, id, message, fix });
    if (!mayPass) this.lasting += 1;
  }

  prove(what: string): void {
    this.proofs.push(what);
    if (this.probe === 'skipped') this.probe = 'passed';
  }

  get isWorthWaiting(): boolean {
    return this.findings.length > 0 && this.lasting === 0;
  }

  /** `role` is one that would have allowed the call. */
  fixFor({ status }: CloudError, role: string): string {
    if (status === 401) return 'Sign in again: gcloud auth application-default login';
    if (status !== 403) return 'Run verify again once that is fixed.';
    const grant = { bucket: this.bucket.name, role, member: 'user:YOUR-ADDRESS' };
    return `Run verify as one of the bucket's admins, or have one run: ${policyCommand('add', grant, this.bucket)}`;
  }

  unchecked(subject: string, failure: CloudError): void {
    const why = failure.status === 403 ? ', for lack of permission' : '';
    this.find(
      'unchecked',
      `${subject} could not be checked${why}. ${failure.message}`,
      this.fixFor(failure, ROLE.admin),
      failure.status === 403,
    );
  }

  note(message: string): void {
    this.notes.push({ bucket: this.bucket.name, message });
  }
}

const MOST_SHOWN = 20;

export const SPREAD_REMINDER =
  'Changes to grants take minutes to spread: usually 2, sometimes 7 or more. If a job is refused soon after a deploy, wait and try again.';

export function formatReports(reports: readonly BucketFindings[]): string[] {
  const isPlain = ({ findings, notes }: BucketFindings): boolean =>
    findings.length + notes.length === 0;
  const plain = reports.filter(isPlain);
  const foldsPlain = plain.length > MOST_SHOWN;
  const total = reports.reduce((sum, { findings }) => sum + findings.length, 0);
  const failed = reports.filter(({ findings }) => findings.length > 0).length;
  const told = new Set<string>();
  return linesOf(
    reports
      .filter((report) => !foldsPlain || !isPlain(report))
      .flatMap((report) => formatReport(report, told)),
    foldsPlain &&
      `${count(plain.length, 'bucket')}: ok${plain.every(({ probe }) => probe === 'passed') ? ', and the probe passed in each' : ''}`,
    '',
    total === 0
      ? `No findings in ${count(reports.length, 'bucket')}.`
      : `${count(total, 'finding')} in ${failed} of ${count(reports.length, 'bucket')}.`,
    SPREAD_REMINDER,
  ).map(withoutControls);
}

/** `told` holds the failures to act as an account that earlier buckets have shown with their fix. */
function formatReport(
  { bucket, findings, notes, proofs }: BucketFindings,
  told: Set<string>,
): string[] {
  const verdict = findings.length === 0 ? 'ok' : count(findings.length, 'finding');
  const shown = findings.map((finding) => {
    if (finding.id !== 'impersonation') return finding;
    if (told.has(finding.message))
      return { ...finding, message: 'Not tried, for the same reason as above.', fix: '' };
    told.add(finding.message);
    return finding;
  });
  const hiddenNotes = notes.length - MOST_SHOWN;
  return [
    [`gs://${bucket.name}: ${verdict}`, ...proofs].join('; '),
    ...shown.flatMap(({ id, message, fix }) =>
      formatProblem({ id, message: withoutControls(message), fix: withoutControls(fix) })
        .split('\n')
        .map((line) => `  ${line}`),
    ),
    ...notes.slice(0, MOST_SHOWN).map(({ message }) => `  Note: ${message}`),
    ...(hiddenNotes > 0 ? [`  …and ${count(hiddenNotes, 'more note')}; --json lists them.`] : []),
  ];
}

/** Others choose the names of live folders and the text of conditions. */
function withoutControls(line: string): string {
  return line.replace(/\s*\n\s*/g, ' ').replace(/[\p{Cc}\p{Cf}]/gu, '\ufffd');
}
