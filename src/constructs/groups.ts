import { Annotations } from 'cdktf';
import type { Construct } from 'constructs';
import { readEnrolment, rosterNotes } from '../io/config/enrolment.js';
import type { Level } from '../model/access/roles.js';
import type { Bucket } from '../model/bucket/bucket.js';
import { resolveBuckets } from '../model/bucket/resolve-bucket.js';
import { urlOf } from '../model/course/course.js';
import { resolveCourse } from '../model/course/resolve-course.js';
import type { Checked, CourseInput, FleetInput, OneOrMany } from '../model/input.js';
import { courseSchema, fleetSchema } from '../model/schema.js';
import { type AccessGrant, Grantable, type GrantOptions, type IGrantTarget } from './grantable.js';
import { noteForCli } from './host.js';
import type { Who } from './identity.js';
import type { ProviderProps } from './resources.js';
import { ResolvedBucket, TrainingBucket } from './training-bucket.js';
import { Validator } from './validated.js';

/** Several buckets that are granted on together. */
export class BucketGroup extends Grantable {
  constructor(
    scope: Construct,
    id: string,
    private readonly members: TrainingBucket[] = [],
  ) {
    super(scope, id);
  }

  get buckets(): readonly TrainingBucket[] {
    return this.members;
  }

  grant(who: Who, access: Level | readonly string[], options?: GrantOptions): AccessGrant {
    return {
      resources: this.members.flatMap((bucket) => bucket.grant(who, access, options).resources),
    };
  }

  protected addBucket(id: string, model: Bucket, wiring: ProviderProps): TrainingBucket {
    const bucket = new TrainingBucket(this, id, new ResolvedBucket(model, wiring));
    this.members.push(bucket);
    return bucket;
  }
}

/** A bucket for each region. */
export interface IFleet extends IGrantTarget {
  readonly buckets: readonly TrainingBucket[];
  /** By region, in lower case. */
  readonly byRegion: Readonly<Record<string, TrainingBucket>>;
  /** Adds that rule to every bucket. */
  addExpiry(prefix: string, days: number): void;
}

export class RegionalGroup extends BucketGroup implements IFleet {
  get byRegion(): Readonly<Record<string, TrainingBucket>> {
    return Object.fromEntries(
      this.buckets.map((bucket) => [bucket.location?.toLowerCase(), bucket]),
    );
  }

  addExpiry(prefix: string, days: number): void {
    for (const bucket of this.buckets) bucket.addExpiry(prefix, days);
  }
}

export interface FleetProps extends Omit<FleetInput<Who>, 'location'>, ProviderProps {
  readonly locations: OneOrMany<string>;
}

/** A bucket for each region. `{region}` in names, identities and keys is that bucket's region. */
export class Fleet extends RegionalGroup {
  constructor(scope: Construct, id: string, props: FleetProps) {
    super(scope, id);
    for (const model of new Validator(this, props.provider).props(
      props,
      fleetSchema,
      resolveBuckets,
    ))
      this.addBucket((model.location ?? '').toLowerCase(), model, props);
  }
}

/** `roster`, `teamRoster` and `accounts` are relative to the working directory. */
export interface CourseProps extends CourseInput<Who>, ProviderProps {}

export interface CourseStudent {
  /** On the roster. */
  readonly email: string;
  /** The account that is granted access in its place, where `people` gives one. */
  readonly account?: string;
  /** `gs://` paths. */
  readonly home: string;
  readonly team: string | null;
}

/** A shared area, and a private home for each student and team. Its grant methods reach every home. */
export class Course extends BucketGroup {
  /** The class's bucket. */
  readonly bucket: TrainingBucket;
  /** The `gs://` path that the class reads and staff write. */
  readonly shared: string;
  readonly students: readonly CourseStudent[];

  constructor(scope: Construct, id: string, props: CourseProps) {
    super(scope, id);
    const { course, roster } = new Validator(this, props.provider).props(
      props,
      courseSchema,
      (input: Checked<CourseInput>, outer, place) => {
        const roster = readEnrolment(input, '.', place);
        return { roster, course: resolveCourse(input, roster, outer, place) };
      },
    );
    const [classBucket, ...homes] = course.buckets;
    this.bucket = this.addBucket(classBucket.name, classBucket, props);
    for (const home of homes) this.addBucket(home.name, home, props);
    noteForCli(this, () => ({ course }));
    this.shared = urlOf(course.shared);
    this.students = course.students.map(({ email, account, home, team }) => ({
      email,
      ...(account && { account }),
      home: urlOf(home),
      team: team === undefined ? null : urlOf(team.home),
    }));
    for (const note of rosterNotes(roster, course)) Annotations.of(this).addInfo(note);
  }
}
