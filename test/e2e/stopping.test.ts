import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { installing, receiving, submitAll } from '../support/scenario.ts';
import { until } from '../support/until.ts';

const shortLease = 'defaults: { execution: { lease: 1s, heartbeat: true } }';

test('SIGTERM with 50 two-second deliveries in flight records all 50, and none is sent again', async () => {
  const install = await installing({ deliver: { STAFETT_CONCURRENCY: 100 } });
  const [deliverer] = install.deliverers;
  const receiver = await receiving(async () => {
    await deliverer.waitForLog('stopping');
    await sleep(2000);
    return 200;
  });
  const ids = await submitAll(install, Array(50).fill({ url: receiver.url }));
  await receiver.waitFor(50);
  const exit = deliverer.stop('SIGTERM');
  await deliverer.waitForLog('stopping');
  const late = await install.submit({ url: receiver.url });
  expect(await exit).toBe(0);

  for (const id of ids) expect(await install.job(id)).toMatchObject({ state: 'succeeded', attempt_count: 1 });
  expect(await install.job(late.id)).toMatchObject({ state: 'pending', attempts: [] });
  expect(receiver.requests).toHaveLength(50);
});

test('what outlasts STAFETT_DRAIN_TIMEOUT_SECONDS is handed back unspent, for another deliverer', async () => {
  const install = await installing({ deliver: { STAFETT_DRAIN_TIMEOUT_SECONDS: 0.2 } });
  const receiver = await receiving(() => (install.deliverers.length > 1 ? 200 : undefined));
  const { id } = await install.submit({ url: receiver.url });
  await receiver.waitFor(1);
  expect(await install.deliverers[0].stop('SIGINT')).toBe(0);
  expect(await install.job(id)).toMatchObject({ state: 'pending', attempt_count: 0, attempts: [] });
  await install.startDeliver();
  expect(await install.waitForJob(id)).toMatchObject({ attempt_count: 1 });
});

test("a deliverer that was frozen past its lease cannot change another's result", async () => {
  const install = await installing({ config: shortLease });
  const [frozen] = install.deliverers;
  let answerFirst = () => {};
  const receiver = await receiving(({ headers }, response) => {
    if (headers['stafett-attempt'] !== '1') return 200;
    frozen.signal('SIGSTOP');
    answerFirst = () => void response.writeHead(410).end();
    return undefined;
  });
  const { id } = await install.submit({ url: receiver.url });
  await receiver.waitFor(1);
  await install.startDeliver();
  const finished = await install.waitForJob(id);
  expect(finished.attempt_count).toBe(1);
  expect(finished.attempts).toMatchObject([
    { outcome: 'lease_expired', error_type: 'LEASE_EXPIRED' },
    { outcome: 'success' },
  ]);

  answerFirst();
  frozen.signal('SIGCONT');
  await frozen.waitForLog('result dropped');
  expect(await install.job(id)).toEqual(finished);
});

test('the tenth lapse of its lease makes a job dead, with no attempt spent', async () => {
  const install = await installing({ deliverers: 0 });
  const { id } = await install.submit({ url: 'http://127.0.0.1:9/' });
  const lapse = () =>
    install.sql`UPDATE stafett.pending SET claim = gen_random_uuid(), lease_until = now() - interval '1 s'`;
  for (let lapses = 1; lapses <= 10; lapses++) {
    await lapse();
    await until(async () => {
      await install.sql`SELECT stafett.rescue()`;
      return (await install.job(id)).attempts.length === lapses;
    });
    expect((await install.job(id)).state).toBe(lapses < 10 ? 'pending' : 'dead');
  }
  expect(await install.job(id)).toMatchObject({ dead_reason: 'lease expired', attempt_count: 0 });
});
