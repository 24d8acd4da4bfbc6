import { COLAB_MEMBER } from '../access/principal.js';
import { isForeignRole, isLegacyRole, mayWrite, SERVICE_ROLES } from '../access/roles.js';
import { iamFormOf, SECONDS_PER_IAM_WRITE } from '../address.js';
import { type Bucket, LOG_ROLE, LOG_WRITER, takesLogs } from '../bucket/bucket.js';
import { DEFAULT_ENTRIES, MOST_LEGACY_HOLDERS } from '../bucket/limits.js';
import { locationKind, nearestKnownLocation } from '../bucket/locations.js';
import { unknownArguments } from '../bucket/provider-schema.js';
import { passedRules } from '../bucket/storage.js';
import { groupBy, unique, valueAt } from '../collections.js';
import { softDeleteExample } from '../cost/workload.js';
import type { Deployment } from '../deployment.js';
import type { Waiver } from '../input.js';
import { placeholderFix, unfilledIn } from '../placeholders.js';
import { type Problem, quote } from '../problem.js';
import { untestedProvider } from '../provider-version.js';
import { duration, exactPeriod, someOf } from '../words.js';
import {
  accountProject,
  cannotCheckpoint,
  sharedCompileCache,
  unservedZone,
  unusedAccount,
} from './jobs.js';
import { accessEnded, courseEnded, courseUnmatched, sharedTeamAccount } from './term.js';
import { WARNING_IDS, type WarningId } from './ids.js';

export interface Warnings {
  readonly warnings: Problem<WarningId>[];
  readonly waived: (Problem<WarningId> & Waiver)[];
}

/** Finds another bucket of the same config or stack by its name. */
type Neighbours = (name: string) => Bucket | undefined;

type Found = readonly [warning: Problem<WarningId>, waivers: readonly Waiver[]];

export function findWarnings(deployment: Deployment): Warnings {
  const { buckets, waivers } = deployment;
  const byName = new Map(buckets.map((bucket) => [bucket.name, bucket]));
  const ofTop = WARNING_IDS.flatMap((id): Found[] => {
    const problem = TOP_CHECKS[id]?.(deployment);
    return problem ? [[{ id, ...problem }, waivers]] : [];
  });
  return sorted([
    ...ofTop,
    ...buckets.flatMap((bucket) => check(bucket, (name) => byName.get(name))),
  ]);
}

export function warningsOn(bucket: Bucket, neighbour: Neighbours): Warnings {
  return sorted(check(bucket, neighbour));
}

function check(bucket: Bucket, neighbour: Neighbours): Found[] {
  // A home has the settings of the class's bucket, which speaks for them all.
  if (bucket.course === 'home') return [];
  return WARNING_IDS.flatMap((id): Found[] => {
    const problem = CHECKS[id]?.(bucket, neighbour);
    return problem ? [[{ id, bucket: bucket.name, ...problem }, bucket.waivers]] : [];
  });
}

function sorted(found: readonly Found[]): Warnings {
  const result: Warnings = { warnings: [], waived: [] };
  for (const [warning, waivers] of found) {
    const waiver = waivers.find(({ id }) => id === warning.id);
    if (waiver === undefined) result.warnings.push(warning);
    else result.waived.push({ ...warning, ...waiver });
  }
  return result;
}

function unfilledPlaceholder(value: unknown): Flaw | undefined {
  const { text, placeholder } = unfilledIn(value) ?? {};
  if (placeholder === undefined) return undefined;
  return {
    message: `${placeholder} is not filled in, so ${quote(text)} is used as it is written.`,
    fix: placeholderFix(placeholder),
  };
}

const COURSE_AREAS = ['shared/', 'students/', 'teams/'];
const PATIENCE_SECONDS = 60;

type Flaw = Pick<Problem, 'message' | 'fix'>;

type Check = (bucket: Bucket, neighbour: Neighbours) => Flaw | undefined;

/** Of the deployment as a whole. */
const TOP_CHECKS: Partial<Record<WarningId, (deployment: Deployment) => Flaw | undefined>> = {
  'unknown-placeholder': ({ backend }) => unfilledPlaceholder(backend.settings),
  'untested-provider': ({ providerVersion }) => untestedProvider(providerVersion),
  'account-project': accountProject,
  'unused-account': unusedAccount,
};

const CHECKS: Readonly<Record<WarningId, Check | undefined>> = {
  'untested-provider': undefined,
  'account-project': undefined,
  'unused-account': undefined,
  'cannot-checkpoint': cannotCheckpoint,
  'shared-compile-cache': sharedCompileCache,
  'unserved-zone': unservedZone,
  'access-ended': accessEnded,
  'course-ended': courseEnded,
  'course-unmatched': courseUnmatched,
  'shared-team-account': sharedTeamAccount,

  'colab-shared-account'({ grants }) {
    if (!grants.some(({ member }) => member === COLAB_MEMBER)) return undefined;
    return {
      message:
        "All of old Colab shared the colab-tpu account, so its grant is not yours alone. Today's Colab and Kaggle act as the signed-in person.",
      fix: 'Remove colab-tpu, put your own address in "writers", and call auth.authenticate_user() in the notebook.',
    };
  },

  'course-expire-unused'({ course, storage, folders }) {
    const hasHomes = course === 'class' && folders.length > 1;
    const unused = storage.expire.find(
      ({ prefix }) =>
        !COURSE_AREAS.some((area) => area.startsWith(prefix) || prefix.startsWith(area)),
    );
    if (!hasHomes || unused === undefined) return undefined;
    return {
      message: `The "expire" prefix ${quote(unused.prefix)} starts at the top of the bucket, where no student can write.`,
      fix: 'To expire work in homes, use students/ or teams/.',
    };
  },

  'course-project-access'({ course, project }) {
    if (course !== 'class') return undefined;
    return {
      message: `Every Viewer and Editor of the project${project.id === undefined ? '' : ` ${project.id}`} can read all students' homes.`,
      fix: 'Use a project for the course alone, and give students no role on it.',
    };
  },

  'course-soft-delete'({ course, storage: { softDeleteDays = 0 } }) {
    if (course !== 'class' || softDeleteDays === 0) return undefined;
    return {
      message: `Soft delete bills every checkpoint that students overwrite for ${softDeleteDays} more days. For each student, ${softDeleteExample(softDeleteDays)}.`,
      fix: 'Set "softDeleteDays: 0" if students can do without the undo.',
    };
  },

  'dotted-name'({ name, manage }) {
    // A token has a dot too.
    if (manage !== 'create' || !/^[\w-]+\.[\w.-]+$/.test(name)) return undefined;
    return {
      message:
        'Google treats a name with a dot as a domain, and creates the bucket only for someone who has verified that they own that domain.',
      fix: `Unless you have, write ${quote(name.replaceAll('.', '-'))}. If the bucket already exists, waive this warning instead, because renaming a bucket replaces it.`,
    };
  },

  'folders-on-hierarchical'({ folders, storage, purpose, zonal }) {
    if (!storage.hierarchical || folders.length === 0) return undefined;
    return {
      message:
        'With "hierarchical", deleting or renaming a directory does the same to its managed folder and policy, so a recursive delete can remove access.',
      fix: `${purpose && !zonal ? 'Write "hierarchical: false" before the first deploy' : 'Keep "folders" on a bucket without "hierarchical"'}, or deploy again after such a delete.`,
    };
  },

  'force-destroy'(bucket) {
    if (!bucket.forceDestroy) return undefined;
    return {
      message:
        'With forceDestroy, a plain cdktf or Terraform destroy, rename or change of location deletes every object.',
      fix: 'Remove "forceDestroy" unless the bucket is scratch space.',
    };
  },

  'legacy-role-limit'({ grants }) {
    const entries = grants.filter(({ role }) => isLegacyRole(role)).length + DEFAULT_ENTRIES;
    if (entries <= MOST_LEGACY_HOLDERS) return undefined;
    return {
      message: `Its legacy roles have ${entries} entries, with the project's own. Google allows ${MOST_LEGACY_HOLDERS} principals in them, and may count each entry.`,
      fix: 'Move accounts from "tpu" to "writers", which uses no legacy role.',
    };
  },

  'log-bucket-access'({ storage: { logging } }, neighbour) {
    const logBucket = logging && neighbour(logging.logBucket);
    if (logging === undefined || (logBucket && takesLogs(logBucket))) return undefined;
    return {
      message: `No access log arrives unless ${LOG_WRITER} holds ${LOG_ROLE} on gs://${logging.logBucket}.`,
      fix: 'Grant that role on the log bucket. Or list the log bucket in this config, with "manage: grants" if need be, and deploy will grant it.',
    };
  },

  'log-bucket-location'({ location, storage }, neighbour) {
    const name = storage.logging?.logBucket ?? valueAt(storage.passThrough, 'logging.log_bucket');
    const logBucket = neighbour(String(name));
    const places = [location, logBucket?.location].filter((place) =>
      /^[A-Z0-9-]+$/.test(place ?? ''),
    );
    if (name === undefined || unique(places).length < 2) return undefined;
    return {
      message: `Its log bucket gs://${logBucket?.name} is in ${places[1]}. Google delivers access logs only within one location.`,
      fix: `Use a log bucket in ${location}. With "locations", write {region} in its name.`,
    };
  },

  'multi-region'({ location = '', storage, manage }) {
    if (locationKind(location, storage) !== 'multi-region') return undefined;
    return {
      message: `${location} is a multi-region. Google charges for every read from it, even by a TPU inside it.`,
      fix:
        manage === 'create'
          ? 'Use your TPU\'s zone as "location", such as us-central1-a: reads within a region are free.'
          : "Copy what jobs read to a bucket in your TPU's region, where reads are free.",
    };
  },

  'no-writer'({ grants, manage, course, purpose }) {
    if (
      course === 'class' &&
      !grants.some(({ role, folder }) => folder === undefined && mayWrite(role))
    ) {
      return {
        message: 'The course has no staff, so nobody is granted write access to the shared area.',
        fix: 'Add your own address to "staff".',
      };
    }
    // A job only reads its data.
    if (manage !== 'create' || grants.some(({ role }) => purpose === 'data' || mayWrite(role)))
      return undefined;
    return {
      message:
        'Nobody is granted write access, so a job that saves to it gets a 403 unless a project role lets it in.',
      fix: 'Add "tpu: [tpu-vm]", "writers" or "admins" (as flags: --tpu-service-account or --user).',
    };
  },

  'retention-blocks-overwrite'({ storage: { retentionDays, versioning } }) {
    // With versioning, Google retains a replaced object as an old version and lets the write through.
    if (retentionDays === undefined || versioning) return undefined;
    return {
      message: `No object can be overwritten, renamed or deleted for ${exactPeriod(retentionDays)}, so saving checkpoints fails.`,
      fix: 'Keep checkpoints in a bucket without "retentionDays".',
    };
  },

  'slow-grants'(bucket) {
    const members = bucket.grants.filter((grant) => iamFormOf(bucket, grant) === 'member');
    const writes = [...groupBy(members, ({ folder }) => folder).values()].reduce(
      (most, { length }) => Math.max(most, length),
      0,
    );
    if (writes * SECONDS_PER_IAM_WRITE <= PATIENCE_SECONDS) return undefined;
    const canOwnRoles =
      bucket.iam === 'additive' && bucket.manage !== 'grants' && bucket.course === undefined;
    return {
      message: `Its ${writes} grants are written one at a time, which takes about ${duration(writes * SECONDS_PER_IAM_WRITE)}.`,
      fix: canOwnRoles
        ? 'Set "iam: authoritative", which writes each role once, or grant to a group:.'
        : 'Grant to a group:.',
    };
  },

  'tpu-node-account'({ grants }) {
    const node = grants.find(
      ({ member }) =>
        member.endsWith('@cloud-tpu.iam.gserviceaccount.com') && member !== COLAB_MEMBER,
    );
    if (node === undefined) return undefined;
    return {
      message: `${node.member} is a TPU Node account. TPU Nodes are retired, and a TPU VM acts as its own account.`,
      fix: 'Grant tpu-vm, or the service account attached to your TPU VM.',
    };
  },

  'uncapped-versions'({ storage }) {
    const deletes = passedRules(storage).some(({ action }) => action.type === 'Delete');
    if (!storage.versioning || storage.maxOldVersions || storage.deleteAfterDays || deletes)
      return undefined;
    return {
      message: 'Versioning keeps, and bills, every overwritten checkpoint for ever.',
      fix: 'Set "maxOldVersions", such as 3.',
    };
  },

  'unknown-placeholder'({ folders, storage }) {
    return unfilledPlaceholder([folders, storage]);
  },

  'unknown-region'({ location = '' }) {
    const guess = nearestKnownLocation(location);
    if (guess === undefined) return undefined;
    return {
      message: `${location.toLowerCase()} is not a location that this release knows.`,
      fix: `Did you mean ${guess}? If the region is new, you can ignore this warning.`,
    };
  },

  'unknown-role'({ grants }) {
    const roles = unique(grants.map(({ role }) => role)).filter(isForeignRole);
    if (roles.length === 0) return undefined;
    const empty = roles.find((role) => SERVICE_ROLES.includes(role));
    return {
      message: empty
        ? `${empty} is meant for a project. It gives no access to objects, and Google may refuse it on a bucket.`
        : `${someOf(roles)} may be refused on a bucket, which takes only roles that hold a permission on it.`,
      fix: 'Use "readers", "writers" or "admins", or a role such as objectViewer.',
    };
  },

  'unknown-setting'({ storage }) {
    const paths = unique(unknownArguments(storage.passThrough));
    if (paths.length === 0) return undefined;
    return {
      message: `"settings" has ${someOf(paths)}, which the providers that this release knows do not. Terraform refuses an argument that its provider lacks.`,
      fix: 'Check the name in the documentation of google_storage_bucket. If a newer provider has it, waive this.',
    };
  },
};
