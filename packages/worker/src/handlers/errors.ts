/** Thrown by a handler, it makes the job dead at once. */
export class PermanentError extends Error {
  override name = 'PermanentError';
}

/** Thrown by a handler, it has the job retried while attempts remain, whatever the queue's `classification`. */
export class RetryableError extends Error {
  override name = 'RetryableError';
}
