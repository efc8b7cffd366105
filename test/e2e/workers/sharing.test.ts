import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startReceiver } from '../../support/receiver.ts';
import { until } from '../../support/until.ts';
import { createQueue, finished, gate, install, submitMany, useInstall, work } from './handler-harness.ts';

useInstall();

test('worker.concurrency bounds the jobs held, and follows a change of policy', async () => {
  const queue = await createQueue({ worker: { concurrency: 3 } });
  const { opened, open } = gate();
  let running = 0;
  await submitMany(queue, 20);
  await work(queue, { handler: () => ++running && opened });
  const listed = async () => (await install.api('GET', `/v1/workers?queue=${queue}`)).body.workers[0];
  await until(async () => (await listed()).running > 0);
  expect([running, await listed()]).toMatchObject([3, { state: 'ready', running: 3, concurrency: 3, idle_ms: 0 }]);
  await createQueue({ worker: { concurrency: 5 } }, queue);
  await until(() => running > 3);
  expect((await install.api('GET', `/v1/queues/${queue}`)).body.counts.in_flight).toBe(5);
  open();
});

test('worker.rate_limit spaces the jobs', async () => {
  const queue = await createQueue({ worker: { rate_limit: '20/s' } });
  let count = 0;
  await submitMany(queue, 21);
  const startedAt = performance.now();
  await work(queue, { handler: () => count++ });
  await until(() => count === 21);
  expect(performance.now() - startedAt).toBeGreaterThan(850);
});

test('a full queue does not keep a worker from its other queues', async () => {
  const [narrow, other] = [await createQueue({ worker: { concurrency: 1 } }), await createQueue()];
  const { opened, open } = gate();
  await work([narrow, other], { handler: (job) => job.queue === narrow && opened });
  const [first, second] = await submitMany(narrow, 2);
  await install.waitForJob(first.id, 'in_flight');
  expect((await finished({ queue: other })).state).toBe('succeeded');
  expect((await install.job(second.id)).state).toBe('pending');
  open();
  await install.waitForJob(second.id);
});

test('a narrow queue does not wait for the long poll of an idle one', async () => {
  const [narrow, idle] = [await createQueue({ worker: { concurrency: 1 } }), await createQueue()];
  // At one job for each poll, these would take 100 s.
  const jobs = await submitMany(narrow, 100);
  await work([narrow, idle], { handler: () => new Promise((resolve) => setTimeout(resolve, 1)) });
  await install.waitForJob(jobs.at(-1).id);
  expect((await finished({ queue: idle })).attempts).toHaveLength(1);
});

test('a job that is on its way to the worker is not dropped when a full queue gets room', async () => {
  const [narrow, other] = [await createQueue({ worker: { concurrency: 1 } }), await createQueue()];
  const { opened, open } = gate();
  const slowNetwork = await startReceiver(async ({ method, path, headers, text }, response) => {
    const passedOn = { body: text || undefined, headers: { authorization: headers.authorization } };
    // The last poll can outlive the test, and the server.
    const answer = await install.api(method, path, passedOn).catch(() => undefined);
    if (!answer) return 502;
    if (answer.body?.jobs?.[0]?.queue === other) {
      open();
      await sleep(1500);
    }
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(answer.text);
  });
  const worker = await work([narrow, other], {
    url: slowNetwork.url,
    handler: (job) => job.queue === narrow && opened,
  });
  onTestFinished(() => worker.stop().finally(slowNetwork.stop));
  await install.waitForJob((await install.submit({ queue: narrow })).id, 'in_flight');
  expect((await finished({ queue: other })).attempts).toHaveLength(1);
});

/** Weights apply among the backlogs that the API has been notified of, which is a moment after their submit. */
async function untilOffered(name) {
  const [{ id, claim }] = await claimJobs({ queues: [name], wait_ms: 20_000 });
  await install.api('POST', '/v1/workers/report', { body: { reports: [{ id, claim, status: 'released' }] } });
}

const claimJobs = async (body) => (await install.api('POST', '/v1/workers/claim', { body })).body.jobs;

test('strict order holds for a job whose notification has not come yet', async () => {
  const sub_queues = [{ name: 'high', priority: 2 }, { name: 'low' }];
  const queue = await createQueue({ sub_queues, strict_priority: true });
  await submitMany(`${queue}.low`, 3);
  await untilOffered(`${queue}.low`);
  for (const { id } of await submitMany(`${queue}.high`, 3, () => ({ delay_seconds: 86_400 }))) {
    await install.sql`UPDATE stafett.pending SET run_at = now() WHERE job_id = ${id}`;
    expect(await claimJobs({ queues: [queue] })).toMatchObject([{ id }]);
  }
  expect(await claimJobs({ queues: [queue], wait_ms: 20_000 })).toMatchObject([{ sub_queue: 'low' }]);
});

test('weights share a worker between sub-queues and between parents, and strict order holds', async () => {
  const sub_queues = [
    { name: 'high', priority: 10 },
    { name: 'low', priority: 3 },
  ];
  async function order(names, backlog, prepare = async (_name) => {}) {
    const seen = [];
    for (const name of names.toReversed()) await submitMany(name, backlog);
    for (const name of names) await prepare(name);
    await work([...new Set(names.map((name) => name.split('.')[0]))], {
      concurrency: 4,
      handler: (job) => seen.push([job.queue, `${job.queue}.${job.subQueue}`].includes(names[0])),
    });
    await until(() => seen.length === 2 * backlog);
    return seen;
  }
  const weighted = await createQueue({ sub_queues });
  const strict = await createQueue({ sub_queues, strict_priority: true });
  const parents = [await createQueue({ priority: 10 }), await createQueue({ priority: 3 })];
  for (const names of [[`${weighted}.high`, `${weighted}.low`], parents]) {
    const firsts = (await order(names, 130, untilOffered)).slice(0, 130).filter(Boolean).length;
    expect(Math.abs(firsts - 100)).toBeLessThanOrEqual(4);
  }
  expect((await order([`${strict}.high`, `${strict}.low`], 20)).indexOf(false)).toBe(20);
});

test('jobs with one ordering key run one at a time, in order, across workers', async () => {
  const queue = await createQueue();
  const events = [];
  async function handler({ payload, attempt }) {
    events.push(payload);
    await new Promise((resolve) => setTimeout(resolve, 5));
    events.push(payload);
    if (payload === 2 && attempt === 1) throw new Error('once');
  }
  await Promise.all([work(queue, { handler }), work(queue, { handler })]);
  const jobs = await submitMany(queue, 5, () => ({ ordering_key: 'k' }));
  await install.waitForJob(jobs[4].id);
  expect(events.join('')).toBe('001122223344');
});

test('several workers run each job of a backlog once', async () => {
  const queue = await createQueue();
  const seen = [];
  await Promise.all([1, 2, 3].map(() => work(queue, { concurrency: 100, handler: ({ id }) => seen.push(id) })));
  await Promise.all([submitMany(queue, 1000), submitMany(queue, 1000)]);
  await until(async () => (await install.api('GET', `/v1/queues/${queue}`)).body.counts.succeeded === 2000);
  expect([seen.length, new Set(seen).size]).toEqual([2000, 2000]);
});

test('a worker starts no job that was submitted after it was asked to drain', async () => {
  const queue = await createQueue();
  const seen = [];
  const worker = await work(queue, { handler: ({ id }) => seen.push(id) });
  const first = await finished({ queue });
  const [{ id }] = (await install.api('GET', `/v1/workers?queue=${queue}`)).body.workers;
  await install.api('POST', `/v1/workers/${id}/drain`);
  await submitMany(queue, 5);
  await worker.ended;
  expect(seen).toEqual([first.id]);
});
