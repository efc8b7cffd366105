/** What a worker says of itself. */
export const REPORTED_STATES = ['starting', 'ready', 'unhealthy', 'draining'] as const;
export type ReportedState = (typeof REPORTED_STATES)[number];

/** A worker is `lost` when its heartbeats have stopped without a goodbye. */
export const WORKER_STATES = [...REPORTED_STATES, 'lost'] as const;
export type WorkerState = (typeof WORKER_STATES)[number];

/** The longest pause between a worker's heartbeats. */
export const HEARTBEAT_MS = 2000;
export const LOST_AFTER_MS = 15_000;

export interface Served {
  queue: string;
  subQueue: string;
}
