import { startWorker } from '@stafett/worker/index';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { type Install, startInstall } from '../../support/install.ts';

const WORKER_KEY = 'test-worker-key-0123456789abcdef';
const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

export let install: Install;
let queues = 0;
const workers = [];

/** Gives the file an install. A test's workers stop while the next test runs, since a stop can take a second. */
export function useInstall() {
  const stopping = [];
  beforeAll(async () => {
    install = await startInstall({ deliverers: 0, enqueue: { STAFETT_WORKER_API_KEY: WORKER_KEY } });
  });
  afterEach(() => void stopping.push(...workers.splice(0).map((worker) => worker.stop({ timeoutMs: 0 }))));
  afterAll(() => Promise.all(stopping).finally(() => install?.stop()));
}

export async function createQueue(policy = {}, name = `q${++queues}`) {
  const body = { workers: true, retry: { max_attempts: 2, initial_backoff: 10 }, ...policy };
  const answer = await install.api('PUT', `/v1/queues/${name}/config`, { body });
  expect(answer.status, answer.text).toBeLessThan(300);
  return name;
}

export async function work(queue, options) {
  const worker = await startWorker({ url: install.url, token: WORKER_KEY, queue, log: QUIET, ...options });
  workers.push(worker);
  return worker;
}

export async function submitMany(queue, count, fields = () => ({})) {
  const jobs = Array.from({ length: count }, (_, index) => ({ queue, payload: index, ...fields(index) }));
  return (await install.api('POST', '/v1/jobs/batch', { body: { jobs } })).body.jobs;
}

export const finished = async (job) =>
  install.waitForJob((await install.submit(job)).id, ({ finished_at }) => finished_at);
export const untilAborted = ({ signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve));

export function gate() {
  let open: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open: () => open() };
}
