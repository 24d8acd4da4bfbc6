import { ApiError } from './http.js';

/** Google's rates, and how many writes in a row it lets through. Only the eight has been measured. */
const LIMITS = {
  object: {
    seconds: 1,
    burst: 4,
    message: (name: string) =>
      `The object ${name} exceeded the rate limit for object mutation operations (create, update, and delete). Please reduce your request rate.`,
  },
  bucket: {
    seconds: 1,
    burst: 8,
    message: (name: string) =>
      `The bucket ${name} exceeded the rate limit for bucket metadata updates. Please reduce your request rate.`,
  },
  cache: {
    seconds: 1,
    burst: 1,
    message: () => 'The project exceeded the rate limit for changes to caches.',
  },
  account: {
    seconds: 12,
    burst: 5,
    message: () =>
      'A quota has been reached for the project: Service accounts created per minute per project.',
  },
  project: {
    seconds: 2,
    burst: 3,
    message: () => 'The project exceeded the rate limit for creating and deleting buckets.',
  },
};

/** Off until a test turns it on. It goes by real time, whatever the stand-in's clock says. */
export class Rates {
  isOn = false;
  private readonly busyUntil = new Map<string, number>();

  /** Counts one write, or refuses it. */
  spend(kind: keyof typeof LIMITS, name: string): void {
    if (!this.isOn) return;
    const { seconds, burst, message } = LIMITS[kind];
    const now = performance.now() / 1000;
    const next = Math.max(this.busyUntil.get(`${kind} ${name}`) ?? 0, now) + seconds;
    if (next - now > burst * seconds + 0.001) throw new ApiError(429, message(name));
    this.busyUntil.set(`${kind} ${name}`, next);
  }
}
