import { objectText, type RawJson, trustedJson } from './raw-json.ts';
import { type CallOptions, readAnswer, segment, type Transport } from './transport.ts';
import type { Job, JobInput, JobPage, JobQuery, SubmittedJob } from './types.ts';

/** Short enough for the idle timeouts of common proxies. */
const LONG_POLL_SECONDS = 30;

export interface SubmitCalls {
  /** Resolves once the job is committed. */
  submit(job: JobInput | RawJson, options?: CallOptions): Promise<SubmittedJob>;
  /** Stores up to 1,000 jobs, all or none. */
  submitBatch(jobs: readonly (JobInput | RawJson)[], options?: CallOptions): Promise<SubmittedJob[]>;
}

export interface JobCalls {
  get(id: string, options?: CallOptions): Promise<Job>;
  /** Resolves when the job has succeeded, died or been cancelled. Only `signal` ends the wait sooner. */
  wait(id: string, options?: CallOptions): Promise<Job>;
  /** The stored bytes. */
  body(id: string, options?: CallOptions): Promise<Uint8Array>;
  /** One page, newest first. */
  list(query?: JobQuery, options?: CallOptions): Promise<JobPage>;
  cancel(id: string, options?: CallOptions): Promise<Job>;
  delete(id: string, options?: CallOptions): Promise<void>;
  redrive(id: string, body?: { new_message_id?: boolean | undefined }, options?: CallOptions): Promise<Job>;
}

export function submitCalls({ request, send }: Transport): SubmitCalls {
  return {
    async submit(job, options) {
      const response = await send('POST', '/v1/jobs', { ...options, body: trustedJson(objectText(job)) });
      return { ...(await readAnswer<Job>(response)), duplicate: response.status === 200 };
    },
    async submitBatch(jobs, options) {
      const body = trustedJson(`{"jobs":[${jobs.map(objectText).join(',')}]}`);
      const answer = await request<{ jobs: Job[] }>('POST', '/v1/jobs/batch', { ...options, body });
      return answer.jobs.map((job) => ({ duplicate: false, ...job }));
    },
  };
}

export function jobCalls({ request, send }: Transport): JobCalls {
  const path = (id: string) => `/v1/jobs/${segment(id)}`;
  return {
    get: async (id, options) => request('GET', path(id), options),
    async wait(id, options) {
      for (;;) {
        const job = await request<Job>('GET', path(id), { ...options, query: { wait: LONG_POLL_SECONDS } });
        if (job.state !== 'pending' && job.state !== 'in_flight') return job;
      }
    },
    body: async (id, options) => new Uint8Array(await (await send('GET', `${path(id)}/body`, options)).arrayBuffer()),
    list: async (query, options) => request('GET', '/v1/jobs', { ...options, query }),
    cancel: async (id, options) => request('POST', `${path(id)}/cancel`, options),
    delete: async (id, options) => request('DELETE', path(id), options),
    redrive: async (id, body, options) => request('POST', `${path(id)}/redrive`, { ...options, body }),
  };
}
