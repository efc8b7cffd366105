import { type CallOptions, segment, type Transport } from './transport.ts';

export interface WorkerStatus {
  id: string;
  name: string;
  /** The parent queues that it serves. */
  queues: string[];
  /** `lost` means no heartbeat for 15 s. Such a worker is listed for an hour. */
  state: 'starting' | 'ready' | 'unhealthy' | 'draining' | 'lost';
  /** Its latest fault, also after it has recovered. */
  reason: string | null;
  concurrency: number;
  /** The jobs that it held at its last heartbeat. */
  running: number;
  started_at: string;
  last_seen_at: string;
  /** The time since it last held a job, or since it started. */
  idle_ms: number;
}

export interface WorkerCalls {
  list(query?: { queue?: string | undefined }, options?: CallOptions): Promise<WorkerStatus[]>;
  /** Has a worker take no more jobs, finish those that it holds, and end. */
  drain(id: string, options?: CallOptions): Promise<WorkerStatus>;
}

export function workerCalls({ request }: Transport): WorkerCalls {
  return {
    list: async (query, options) =>
      (await request<{ workers: WorkerStatus[] }>('GET', '/v1/workers', { ...options, query })).workers,
    drain: async (id, options) => request('POST', `/v1/workers/${segment(id)}/drain`, options),
  };
}
