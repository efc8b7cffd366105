import { RATE_SLACK_MS } from '@stafett/core/scheduling/quota';
import type { Assignment } from '@stafett/core/worker';

type Paced = Pick<Assignment, 'queue' | 'rate_limit'>;

/** Keeps each queue to its `worker.rate_limit`. */
export interface Pace {
  allowed(queue: Paced, now: number): number;
  /** How long until one more job is allowed. */
  waitMs(queue: Paced, now: number): number;
  spend(queue: Paced, now: number): void;
}

export function createPace(): Pace {
  const nextAt = new Map<string, number>();
  const next = (queue: string, now: number) => Math.max(nextAt.get(queue) ?? now, now - RATE_SLACK_MS);
  return {
    allowed({ queue, rate_limit: rate }, now) {
      if (!rate) return Number.POSITIVE_INFINITY;
      return Math.max(0, Math.floor(((now - next(queue, now)) * rate.count) / rate.period_ms) + 1);
    },
    waitMs: ({ queue, rate_limit: rate }, now) => (rate ? Math.max(0, next(queue, now) - now) : 0),
    spend({ queue, rate_limit: rate }, now) {
      if (rate) nextAt.set(queue, next(queue, now) + rate.period_ms / rate.count);
    },
  };
}
