import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const MINUTE = 60_000;

const CONFIG = `
defaults:
  retry: {max_attempts: 2, initial_backoff: 10ms}
queues:
  ladder: {retry: {max_attempts: 4, initial_backoff: 150ms, backoff_multiplier: 3}}
  capped: {retry: {max_attempts: 3, backoff_multiplier: 100000, max_backoff: 300ms}}
  once: {limits: {max_retry: 0}}
  steady: {retry: {initial_backoff: 1h, max_backoff: 1d}}
  jittered: {retry: {initial_backoff: 1h, max_backoff: 1d, jitter: 0.5}}
  timed: {execution: {handler_timeout: 1s}}
  active: {limits: {active_timeout: 1s}}
  leased: {execution: {lease: 2s}}
  beating: {execution: {lease: 3s, handler_timeout: 1m, heartbeat: true}}
  sorted: {classification: {retryable: ["HTTP_4??"], permanent: ["HTTP_50?", HTTP_418]}}
  small: {limits: {max_payload_size: 1KiB}}
  large: {limits: {max_payload_size: 2MiB}}
  brief: {limits: {ttl_succeeded: 2s}}
  brief-dead: {limits: {ttl_completed: 0, ttl_archived: 2s}}
  stale: {workers: true, limits: {pending_timeout: 1s}}
  halted: {sub_queues: [{name: a}, {name: b}]}
`;

let install: Install;
const receivers: Receiver[] = [];

beforeAll(async () => {
  install = await startInstall({
    config: CONFIG,
    // Long, so that only a queue's own policy can end an attempt.
    deliver: { STAFETT_CONCURRENCY: 50, STAFETT_DELIVERY_TIMEOUT_SECONDS: 600 },
  });
});
afterAll(() => Promise.all([install, ...receivers].map((each) => each?.stop())));

/** By default it answers with the status in the path. */
async function receive(handler: (request) => unknown = ({ path }) => Number(path.slice(1)) || 200) {
  const receiver = await startReceiver(handler);
  receivers.push(receiver);
  return receiver;
}
const finish = async (job) => install.waitForJob((await install.submit(job)).id, ({ finished_at }) => finished_at);
const gaps = ({ requests }) => requests.slice(1).map(({ at }, index) => at - requests[index].at);
const isGone = async ({ id }) => (await install.api('GET', `/v1/jobs/${id}`)).status === 404;

/** Waits until the deliverer has seen every change so far, by having it serve a queue that is newer than them. */
async function changesArrive() {
  const queue = `marker-${randomUUID()}`;
  await install.api('PUT', `/v1/queues/${queue}/config`, { body: {} });
  await finish({ queue, url: (await receive()).url });
}

describe.concurrent('retry', () => {
  test('waits grow from initial_backoff by backoff_multiplier, until max_attempts', async () => {
    const receiver = await receive();
    const job = await finish({ queue: 'ladder', url: `${receiver.url}/500` });
    expect(job).toMatchObject({ state: 'dead', dead_reason: 'attempts exhausted', attempt_count: 4 });
    expect(receiver.requests).toHaveLength(4);
    for (const [index, gap] of gaps(receiver).entries()) expect(gap).toBeGreaterThanOrEqual(150 * 3 ** index);
  });

  test('max_backoff cuts a wait of a quarter of an hour short', async () => {
    const receiver = await receive();
    await finish({ queue: 'capped', url: `${receiver.url}/500` });
    expect(gaps(receiver)[1]).toBeGreaterThanOrEqual(300);
  });

  test('max_retry: 0 is one attempt', async () => {
    const receiver = await receive();
    await finish({ queue: 'once', url: `${receiver.url}/500` });
    expect(receiver.requests).toHaveLength(1);
  });

  test('jitter spreads the waits both ways, and there is none without it', async () => {
    const receiver = await receive();
    async function minutesOfWait(queue) {
      const { id } = await install.submit({ queue, url: `${receiver.url}/500` });
      const job = await install.waitForJob(id, ({ state, attempts }) => state === 'pending' && attempts.length);
      return Math.round((Date.parse(job.next_attempt_at) - receiver.requestsFor(id)[0].at) / MINUTE);
    }
    expect(await Promise.all(Array(3).fill('steady').map(minutesOfWait))).toEqual([60, 60, 60]);
    const waits = await Promise.all(Array(30).fill('jittered').map(minutesOfWait));
    expect(Math.min(...waits)).toSatisfy((least) => least >= 30 && least < 60);
    expect(Math.max(...waits)).toSatisfy((most) => most > 60 && most <= 90);
  });

  test('a change applies to a job that is already waiting', async () => {
    const receiver = await receive();
    await install.api('PUT', '/v1/queues/changed/config', { body: {} });
    await install.api('POST', '/v1/queues/changed/pause');
    await changesArrive();
    const { id } = await install.submit({ queue: 'changed', url: `${receiver.url}/500` });
    await install.api('PUT', '/v1/queues/changed/config', { body: { retry: { max_attempts: 3 } } });
    await install.api('POST', '/v1/queues/changed/resume');
    await install.waitForJob(id, 'dead');
    expect(receiver.requests).toHaveLength(3);
  });

  test('a removed queue drains under its last policy', async () => {
    const receiver = await receive();
    await install.api('PUT', '/v1/queues/leaving/config', { body: { retry: { max_attempts: 3 } } });
    const { id } = await install.submit({ queue: 'leaving', url: `${receiver.url}/500`, delay_seconds: 2 });
    await install.api('DELETE', '/v1/queues/leaving/config');
    await install.waitForJob(id, 'dead');
    expect(receiver.requests).toHaveLength(3);
  });
});

describe.concurrent('execution', () => {
  test.each([
    ['handler_timeout', 'timed'],
    ['active_timeout', 'active'],
    ['a lease that is not renewed', 'leased'],
  ])('%s ends an attempt as a retryable TIMEOUT', async (_, queue) => {
    const receiver = await receive(() => undefined);
    const { attempts } = await finish({ queue, url: receiver.url });
    expect(attempts).toMatchObject(Array(2).fill({ outcome: 'retryable', error_type: 'TIMEOUT' }));
    await until(() => receiver.requests.length > 0 && receiver.requests.every(({ socket }) => socket.destroyed));
  });

  test('with heartbeat, an attempt outlasts its lease and is sent once', async () => {
    const receiver = await receive(() => sleep(5000, 200));
    expect((await finish({ queue: 'beating', url: receiver.url })).attempts).toMatchObject([{ outcome: 'success' }]);
    expect(receiver.requests).toHaveLength(1);
  });
});

test.concurrent.each([
  [503, 1, 'permanent failure'],
  [410, 2, 'attempts exhausted'],
  [418, 1, 'permanent failure'],
  [510, 2, 'attempts exhausted'],
])('classification gives status %i %i attempts', async (status, attempts, reason) => {
  const receiver = await receive();
  expect((await finish({ queue: 'sorted', url: `${receiver.url}/${status}` })).dead_reason).toBe(reason);
  expect(receiver.requests).toHaveLength(attempts);
});

describe.concurrent('limits', () => {
  test.each([
    ['small', 1024],
    ['large', 2 * 1024 * 1024],
  ])('max_payload_size of %s lets %i bytes through and no more, over HTTP and in SQL', async (queue, size) => {
    const receiver = await receive();
    const { url } = receiver;
    const text = (bytes) => `"${'x'.repeat(bytes - 2)}"`;
    const inSql = (bytes) =>
      install.sql`SELECT stafett.enqueue(url => ${url}, queue => ${queue}, payload => ${text(bytes)}::text::json)`;
    const overHttp = (bytes) => install.api('POST', '/v1/jobs', { body: { queue, url, body: text(bytes) } });
    expect((await overHttp(size + 1)).body.code).toBe('PAYLOAD_TOO_LARGE');
    await expect(inSql(size + 1)).rejects.toThrow(String(size));
    await Promise.all([overHttp(size), inSql(size)]);
    expect((await receiver.waitFor(2)).map(({ body }) => body.length)).toEqual([size, size]);
  });

  test('each TTL removes only its own jobs, and 0 keeps them', async () => {
    const { url } = await receive();
    const kept = [await finish({ queue: 'brief', url: `${url}/410` }), await finish({ queue: 'brief-dead', url })];
    const expiring = [
      await install.submit({ queue: 'brief', url }),
      await install.submit({ queue: 'brief-dead', url: `${url}/410` }),
    ];
    for (const job of expiring) await until(() => isGone(job), { timeoutMs: 50_000, intervalMs: 200 });
    expect(await Promise.all(kept.map(isGone))).toEqual([false, false]);
  });

  test('pending_timeout acts with no consumer, and counts from when a job is due', async () => {
    const delayed = await install.submit({ queue: 'stale', delay_seconds: 3600 });
    const job = await finish({ queue: 'stale' });
    expect(job).toMatchObject({ state: 'dead', dead_reason: 'pending timeout', attempts: [] });
    expect(Date.parse(job.finished_at) - Date.parse(job.created_at)).toBeGreaterThanOrEqual(1000);
    expect((await install.job(delayed.id)).state).toBe('pending');
  });
});

test.concurrent('a paused sub-queue takes jobs, and sends them only when resumed', async () => {
  const receiver = await receive();
  await install.api('POST', '/v1/queues/halted.a/pause');
  await changesArrive();

  const { id } = await install.submit({ queue: 'halted.a', url: receiver.url });
  await finish({ queue: 'halted.b', url: receiver.url });
  expect([(await install.job(id)).state, receiver.requestsFor(id)]).toEqual(['pending', []]);
  await install.api('POST', '/v1/queues/halted/resume');
  await install.waitForJob(id);
});
