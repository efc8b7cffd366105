import { createClient } from '@stafett/client/index';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Install, startInstall } from '../../support/install.ts';
import { type Receiver, startReceiver } from '../../support/receiver.ts';
import { until } from '../../support/until.ts';

const WORKER_KEY = 'worker-key-0123456789abcdef';
const TEAM_TOKEN = 'team-token-0123456789abcdef';

let install: Install;
let webhook: Receiver;
let gone: Receiver;

beforeAll(async () => {
  webhook = await startReceiver(({ text }) => (JSON.parse(text).data.queue === 'team' ? 500 : 200));
  gone = await startReceiver(() => 410);
  install = await startInstall({
    enqueue: { STAFETT_AUTOSCALE: 'true', STAFETT_WORKER_API_KEY: WORKER_KEY },
    tokens: JSON.stringify({
      principals: [{ name: 'team', token: TEAM_TOKEN, grants: [{ queue: 'team', role: 'admin' }] }],
    }),
    config: `
      queues:
        team:
        muted: { alerts: { muted: yes } }
        lenient: { alerts: { rules: [{ type: dead, threshold: 5 }] } }
        disabled: { alerts: { rules: [{ type: dead, disabled: true }] } }
        slow: { workers: true, alerts: { rules: [{ type: latency, max_latency: 200ms }] } }
        render: { workers: true }
      alerts:
        poll_interval: 100ms
        webhook: { url: "${webhook.url}" }
        rules:
          - { type: dead, threshold: 0 }
          - type: no_workers
          - type: worker_unhealthy
          - type: autoscale_failure`,
  });
});
afterAll(() => Promise.all([install?.stop(), webhook?.stop(), gone?.stop()]));

const told = (queue: string, rule: string) =>
  webhook.requests.map(({ text }) => JSON.parse(text)).filter(({ data }) => data.queue === queue && data.rule === rule);
const arrival = (event: string, queue: string, rule: string) =>
  until(() => told(queue, rule).find(({ type }) => type === `alert.${event}`));
const client = (token = install.apiKey) => createClient({ url: install.url, token });

test('dead jobs fire until they are purged, except where a queue mutes, replaces or disables the rule', async () => {
  for (const queue of ['muted', 'lenient', 'disabled', 'default']) {
    await install.waitForJob((await install.submit({ queue, url: gone.url })).id, 'dead');
  }
  expect((await arrival('firing', 'default', 'dead')).text).toBe(
    'Firing: Queue default has 1 dead job; the threshold is 0.',
  );
  expect((await client().alerts.list()).alerts.map(({ queue }) => queue)).toEqual(['default']);
  await install.api('POST', '/v1/queues/default/purge', { body: { filter: {} } });
  await arrival('resolved', 'default', 'dead');
});

test("a queue's admin sees its alerts alone, and nothing of the channels", async () => {
  await install.submit({ queue: 'team', url: gone.url });
  const failed = async () => (await client().alerts.list({ queue: 'team' })).alerts[0]?.notifications[0]?.error;
  expect(await until(failed)).toBe('The answer was HTTP 500.');
  expect(await client(TEAM_TOKEN).alerts.list()).toMatchObject({
    alerts: [{ queue: 'team', state: 'firing', notifications: [{ state: 'pending', error: null }] }],
    channels: [],
  });
  expect((await client(TEAM_TOKEN).alerts.list({ queue: 'default' })).alerts).toEqual([]);
});

test('latency counts from when a job is due', async () => {
  await install.submit({ queue: 'slow', payload: 1, delay_seconds: 3600 });
  const { id } = await install.submit({ queue: 'slow', payload: 2 });
  expect((await arrival('firing', 'slow', 'latency')).data.value).toBeGreaterThan(200);
  await install.api('POST', `/v1/jobs/${id}/cancel`);
  expect((await arrival('resolved', 'slow', 'latency')).data.value).toBe(0);
});

test('due jobs with no worker fire, and so does a worker that is unhealthy', async () => {
  await install.submit({ queue: 'render', payload: 1 });
  await arrival('firing', 'render', 'no_workers');
  const call = async (method: string, path: string, body?: object) => {
    const answer = await install.api(method, `/v1/workers${path}`, { token: WORKER_KEY, body });
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.body;
  };
  const { id } = await call('POST', '', { name: 'one', queues: ['render'] });
  await call('POST', `/${id}/heartbeat`, { queues: ['render'], state: 'ready' });
  await arrival('resolved', 'render', 'no_workers');
  expect(told('render', 'worker_unhealthy')).toEqual([]);
  await call('POST', `/${id}/heartbeat`, { queues: ['render'], state: 'unhealthy' });
  await arrival('firing', 'render', 'worker_unhealthy');
  await call('DELETE', `/${id}`);
  await arrival('resolved', 'render', 'worker_unhealthy');
});

test('an autoscaler that can start no worker fires, with its reason', async () => {
  const configure = (body: object) => install.api('PUT', '/v1/queues/scaled/config', { body });
  await configure({ workers: true, autoscale: { min_workers: 1, poll_interval: 1000 } });
  expect((await arrival('firing', 'scaled', 'autoscale_failure')).text).toMatch(/is failing: .*deployment/);
  await configure({ workers: true });
  await arrival('resolved', 'scaled', 'autoscale_failure');
});
