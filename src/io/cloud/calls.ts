import pLimit from 'p-limit';
import { OperationError } from '../../model/problem.js';

/** A call to Cloud Storage that failed. `status` is missing when no answer came. */
export class CloudError extends OperationError {
  constructor(
    message: string,
    readonly status: number | undefined,
    /** The message without the call that failed. */
    readonly reason = message,
  ) {
    super(message);
  }
}

/** A call's answer, or its failure if that has one of these statuses, or any if none is given. */
export async function attempt<T>(
  call: Promise<T>,
  ...statuses: readonly number[]
): Promise<T | CloudError> {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    if (statuses.length > 0 && !statuses.includes(error.status ?? 0)) throw error;
    return error;
  }
}

/** Undefined if the call fails with that status. */
export async function unless<T>(status: number, call: Promise<T>): Promise<T | undefined> {
  const answer = await attempt(call, status);
  return answer instanceof CloudError ? undefined : answer;
}

const CALLS_AT_ONCE = 16;

/** Like `flatMap`, for work that calls Cloud Storage: a few at a time, with results in order. */
export async function flatMapConcurrently<T, U>(
  items: readonly T[],
  work: (item: T) => Promise<readonly U[]>,
): Promise<U[]> {
  const limit = pLimit(CALLS_AT_ONCE);
  const calls = items.map((item) => limit(() => work(item)));
  // No call may outlive a failure, after which the caller gives up its lock.
  await Promise.allSettled(calls);
  return (await Promise.all(calls)).flat();
}
