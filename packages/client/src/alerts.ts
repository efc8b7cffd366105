import type { CallOptions, Transport } from './transport.ts';

export type AlertChannel = 'smtp' | 'sendgrid' | 'webhook';

export interface AlertQuery {
  queue?: string | undefined;
  limit?: number | undefined;
}

export interface Alert {
  id: string;
  queue: string;
  type: 'pending' | 'dead' | 'latency' | 'no_workers' | 'worker_unhealthy' | 'autoscale_failure';
  /** `waiting` until the rule's `for` has passed. */
  state: 'waiting' | 'firing' | 'resolved';
  summary: string;
  /** A count or, for `latency`, milliseconds. */
  value: number;
  threshold: number | null;
  started_at: string;
  fired_at: string | null;
  resolved_at: string | null;
  /** For each channel, the next to be sent, or else the last. */
  notifications: {
    channel: AlertChannel;
    event: 'firing' | 'reminder' | 'resolved';
    state: 'pending' | 'sent' | 'failed';
    attempts: number;
    error: string | null;
  }[];
}

export interface AlertList {
  /** Firing, then waiting, then resolved. */
  alerts: Alert[];
  /** Empty unless the caller is an admin of `*`. */
  channels: { name: AlertChannel; unsent: number; last_attempt_at: string | null; last_error: string | null }[];
  evaluated_at: string | null;
}

export interface AlertCalls {
  list(query?: AlertQuery, options?: CallOptions): Promise<AlertList>;
  /** Queues a test message on every channel. `list` shows how each fared. */
  test(options?: CallOptions): Promise<{ channels: AlertChannel[] }>;
}

export function alertCalls({ request }: Transport): AlertCalls {
  return {
    list: (query, options) => request('GET', '/v1/alerts', { ...options, query }),
    test: (options) => request('POST', '/v1/alerts/test', options),
  };
}
