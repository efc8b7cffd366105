import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

let install: Install;
let receiver: Receiver;

beforeAll(async () => {
  receiver = await startReceiver(({ path }) => (path === '/hang' ? undefined : Number(path.slice(1))));
  install = await startInstall({
    env: {
      STAFETT_RETRY_INITIAL_DELAY_SECONDS: 0.05,
      STAFETT_DEFAULT_MAX_RETRY: 1,
      STAFETT_DEFAULT_ACTIVE_TIMEOUT: '3s',
      STAFETT_DEFAULT_PENDING_TIMEOUT: '5s',
      STAFETT_DEFAULT_TTL_COMPLETED: '1s',
      STAFETT_DEFAULT_TTL_ARCHIVED: '5s',
      STAFETT_DELIVERY_TIMEOUT_SECONDS: 3600,
    },
    config: 'queues: { unattended: { workers: true } }',
  });
});

afterAll(() => Promise.all([install?.stop(), receiver?.stop()]));

const gone = (id) =>
  until(async () => (await install.api('GET', `/v1/jobs/${id}`)).status === 404, {
    timeoutMs: 50_000,
    intervalMs: 200,
  });

describe.concurrent('with the STAFETT_DEFAULT_ variables', () => {
  test('a succeeded job is deleted after its time', async () => {
    const { id } = await install.submit({ url: `${receiver.url}/200` });
    await gone(id);
    expect(receiver.requestsFor(id)).toHaveLength(1);
  });

  test('a failing job gets its retries, and is deleted after its own time', async () => {
    const { id } = await install.submit({ url: `${receiver.url}/500` });
    const job = await install.waitForJob(id, 'dead');
    expect(job).toMatchObject({ dead_reason: 'attempts exhausted', attempt_count: 2 });
    await gone(id);
    expect(Date.now() - Date.parse(job.finished_at)).toBeGreaterThanOrEqual(5000);
  });

  test('an attempt ends at the active timeout', async () => {
    const { id } = await install.submit({ url: `${receiver.url}/hang` });
    const { attempts } = await install.waitForJob(id, (job) => job.attempts.length > 0);
    expect(attempts[0]).toMatchObject({ error_type: 'TIMEOUT', duration_ms: expect.toSatisfy((ms) => ms >= 2990) });
  });

  test('a job that nobody takes is dead after the pending timeout', async () => {
    const { id } = await install.submit({ queue: 'unattended' });
    const job = await install.waitForJob(id, 'dead');
    expect(job.dead_reason).toBe('pending timeout');
    expect(Date.parse(job.finished_at) - Date.parse(job.created_at)).toBeGreaterThanOrEqual(5000);
  });
});
