import { createSubmitter, PermanentError, RetryableError, rawJson } from '@stafett/worker/index';
import { expect, test } from 'vitest';
import { until } from '../../support/until.ts';
import { createQueue, finished, gate, install, submitMany, untilAborted, useInstall, work } from './handler-harness.ts';

useInstall();

test('a result reaches a waiting submitter with all its digits, and only where results are stored', async () => {
  const [kept, dropped] = [await createQueue({ store_results: true }), await createQueue()];
  await work([kept, dropped], { handler: (job) => rawJson(job.payloadJson) });

  const { id } = await install.submit(`{"queue":"${kept}","payload":{"n": 9007199254740993}}`);
  const answer = await install.api('GET', `/v1/jobs/${id}?wait=30`, { token: install.clientApiKey });
  expect(answer.text).toContain('"result":{"n": 9007199254740993}');
  expect(answer.body.attempts).toMatchObject([{ number: 1, outcome: 'success' }]);
  expect(await finished({ queue: dropped, payload: 1 })).not.toHaveProperty('result');
});

test('a failure is judged by its class, then the classifiers, then the globs', async () => {
  class ValidationException extends Error {}
  const errors = {
    plain: new Error('with \0 and \ud800 in it'),
    glob: new ValidationException('bad'),
    code: Object.assign(new Error('gone'), { code: 'E_GONE' }),
    permanent: new PermanentError('no'),
    retryable: Object.assign(new RetryableError('later'), { code: 'E_GONE' }),
    own: Object.assign(new Error('own'), { code: 'E_GONE' }),
    shared: new Error('shared'),
    text: 'only text',
  };
  const queue = await createQueue({ classification: { permanent: ['*Exception', 'E_*'] } });
  await work(queue, {
    handler: {
      run: ({ payload }) => Promise.reject(errors[payload]),
      classify: (error) => (error === errors.own ? 'retryable' : undefined),
    },
    classify: (error) => (error === errors.own || error === errors.shared ? 'permanent' : undefined),
  });
  const jobs = await Promise.all(Object.keys(errors).map((payload) => finished({ queue, payload })));
  expect(
    jobs.map(({ dead_reason, attempts }) => `${attempts[0].error_type} ${attempts.length} ${dead_reason}`),
  ).toEqual([
    'Error 2 attempts exhausted',
    'ValidationException 1 permanent failure',
    'E_GONE 1 permanent failure',
    'PermanentError 1 permanent failure',
    'E_GONE 2 attempts exhausted',
    'E_GONE 2 attempts exhausted',
    'Error 1 permanent failure',
    'Error 2 attempts exhausted',
  ]);
  expect(jobs[0].attempts[0].error).toContain('with \uFFFD and \uFFFD in it');
});

test('a result that cannot be kept fails its own job and no other', async () => {
  const queue = await createQueue({ store_results: true });
  const results = [1n, 'x'.repeat(5 * 1024 * 1024), '"'.repeat(2_000_000), 'fine \0'];
  await work(queue, { handler: ({ payload }) => results[payload] });
  const jobs = await Promise.all(results.map((_, payload) => finished({ queue, payload })));
  expect(jobs.map(({ attempts }) => attempts[0].error_type)).toEqual([
    'INVALID_RESULT',
    'RESULT_TOO_LARGE',
    null,
    null,
  ]);
  expect(jobs[3].result).toBe('fine \0');
});

test('a job finds its handler by name, and version_mismatch decides about other versions', async () => {
  const [latest, strict] = [await createQueue(), await createQueue({ handler: { version_mismatch: 'dead-letter' } })];
  await work([latest, strict], { handlers: { charge: { version: 'v2', run() {} } } });
  const ends = await Promise.all([
    finished({ queue: latest, handler: 'charge', handler_version: 'v1' }),
    finished({ queue: strict, handler: 'charge', handler_version: 'v2' }),
    finished({ queue: strict, handler: 'charge' }),
    finished({ queue: strict, handler: 'charge', handler_version: 'v1' }),
    finished({ queue: strict, handler: 'toString' }),
  ]);
  expect(ends.map(({ dead_reason, attempts }) => [dead_reason, attempts[0].error_type])).toEqual([
    [null, null],
    [null, null],
    [null, null],
    ['version mismatch', 'VERSION_MISMATCH'],
    ['attempts exhausted', 'UNKNOWN_HANDLER'],
  ]);
});

test('a handler is stopped at its timeout, and at the end of a lease that is not renewed', async () => {
  const timed = await createQueue({ execution: { handler_timeout: 200 } });
  const leased = await createQueue({ execution: { lease: 2000 }, retry: { max_attempts: 1 } });
  const reasons = [];
  await work([timed, leased], { handler: (job) => untilAborted(job).then(() => reasons.push(job.signal.reason.name)) });
  for (const job of await Promise.all([finished({ queue: timed }), finished({ queue: leased })])) {
    expect(job.attempts.at(-1)).toMatchObject({ outcome: 'retryable', error_type: 'TIMEOUT' });
  }
  expect(new Set(reasons)).toEqual(new Set(['TimeoutError']));
});

test('heartbeats carry a job past its lease', async () => {
  const queue = await createQueue({ execution: { lease: 3000, heartbeat: true } });
  const { opened, open } = gate();
  await work(queue, { handler: () => opened });
  const { id } = await install.submit({ queue });
  const leaseEnd = async () =>
    (await install.sql`SELECT lease_until FROM stafett.pending WHERE job_id = ${id}`)[0].lease_until;
  const first = await until(leaseEnd);
  await until(async () => (await leaseEnd()) - first > 3000);
  open();
  expect((await install.waitForJob(id)).attempts).toHaveLength(1);
});

test('a handler is stopped when its claim is lost', async () => {
  const queue = await createQueue();
  let stopped = false;
  await work(queue, { handler: (job) => job.attempt === 1 && untilAborted(job).then(() => (stopped = true)) });
  const { id } = await install.submit({ queue });
  await install.waitForJob(id, 'in_flight');
  await install.sql`UPDATE stafett.pending SET claim = gen_random_uuid(), lease_until = now() WHERE job_id = ${id}`;
  expect((await install.waitForJob(id)).attempts.map(({ outcome }) => outcome)).toEqual(['lease_expired', 'success']);
  await until(() => stopped);
});

test('stop lets jobs finish until its timeout, and hands the rest back unspent', async () => {
  const queue = await createQueue();
  const { opened, open } = gate();
  let running = 0;
  const worker = await work(queue, { handler: (job) => ++running && (job.payload === 0 ? opened : untilAborted(job)) });
  const [quick, endless] = await submitMany(queue, 2);
  await until(() => running === 2);
  const stopping = worker.stop({ timeoutMs: 500 });
  open();
  await stopping;
  expect((await install.job(quick.id)).state).toBe('succeeded');
  expect(await install.job(endless.id)).toMatchObject({ state: 'pending', attempt_count: 0, attempts: [] });
  expect((await install.api('GET', `/v1/workers?queue=${queue}`)).body.workers).toEqual([]);
});

test('a worker that is drained by command finishes its job, takes no other, and ends', async () => {
  const queue = await createQueue();
  const { opened, open } = gate();
  const worker = await work(queue, { name: 'night-shift', concurrency: 1, handler: () => opened });
  const [first, second] = await submitMany(queue, 2);
  await install.waitForJob(first.id, 'in_flight');
  const [, id] = (await install.cli(['worker', 'list', '--queue', queue])).stdout.match(/^(\S+) +night-shift/m);
  expect((await install.cli(['worker', 'drain', id])).stdout).toContain('draining');
  await until(
    async () => (await install.sql`SELECT state FROM stafett.workers WHERE id = ${id}`)[0].state === 'draining',
  );
  open();
  await worker.ended;
  expect([(await install.job(first.id)).state, (await install.job(second.id)).state]).toEqual(['succeeded', 'pending']);
});

test('a worker that was forgotten registers again', async () => {
  const queue = await createQueue({ execution: { lease: 600 } });
  await work(queue, { handler() {} });
  await install.sql`DELETE FROM stafett.workers`;
  await until(async () => (await install.api('GET', `/v1/workers?queue=${queue}`)).body.workers.length === 1);
});

test('bad options are refused at the start', async () => {
  await expect(work('nowhere', { handler() {} })).rejects.toMatchObject({ code: 'QUEUE_NOT_FOUND' });
  await expect(work('default', { handler() {} })).rejects.toThrow('sends HTTP requests');
  await expect(work('default', {})).rejects.toThrow('Give a handler');
  await expect(work('default', { handler() {}, concurrency: 0 })).rejects.toThrow('whole number');
});

test('sync_retry tries the handler in the process, and enqueues only when every try has failed', async () => {
  const queue = await createQueue({
    sync_retry: { attempts: 3, backoff: 50 },
    classification: { permanent: ['Range*'] },
  });
  let tries = [];
  const { submit } = createSubmitter({
    url: install.url,
    token: install.clientApiKey,
    handler({ payload, attempt }) {
      tries.push(performance.now());
      if (payload === 'hopeless') throw new RangeError('no');
      if (attempt < payload) throw new Error('not yet');
      return attempt;
    },
  });
  async function outcome(job) {
    tries = [];
    const { queued, result } = await submit({ queue, ...job });
    return [queued, result, tries.length];
  }
  expect(await outcome({ payload: 3 })).toEqual([false, 3, 3]);
  expect(tries[2] - tries[0]).toBeGreaterThan(95);
  expect(await outcome({ payload: 4 })).toEqual([true, undefined, 3]);
  expect(await outcome({ payload: 'hopeless' })).toEqual([true, undefined, 1]);
  expect(await outcome({ payload: 1, delay_seconds: 60 })).toEqual([true, undefined, 0]);
  expect(await outcome({ payload: 1, idempotency_key: 'k' })).toEqual([true, undefined, 0]);
  expect(await outcome({ payload: 1, queue: await createQueue() })).toEqual([true, undefined, 0]);
  expect((await install.api('GET', `/v1/queues/${queue}`)).body.counts.pending).toBe(4);
});
