import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

const [OLD_KEY, NEW_KEY] = [1, 2].map(() => `whsec_${randomBytes(24).toString('base64')}`);

let install: Install;
let receiver: Receiver;

beforeAll(async () => {
  // A job's payload is the status to answer with. Anything else is left waiting.
  receiver = await startReceiver(({ text }) => Number(text) || undefined);
  const url = `url: "${receiver.url}/hooks/in?v=1"`;
  install = await startInstall({
    env: {
      STAFETT_CALLBACK_ALLOWLIST: `${receiver.url}/hooks`,
      STAFETT_SECRET_ENV_ALLOWLIST: 'TOKEN',
      STAFETT_VAULT_MASTER_KEY: randomBytes(32).toString('base64'),
    },
    deliver: { STAFETT_DELIVERY_TIMEOUT_SECONDS: 600, TOKEN: 'from-env\n', OLD_KEY, NEW_KEY },
    config: `
      defaults: {retry: {max_attempts: 2, initial_backoff: 10ms}}
      queues:
        plain: {callback: {${url}}}
        bearer: {callback: {${url}, auth: {type: bearer, secret_ref: "env:TOKEN"}}}
        header: {callback: {${url}, auth: {type: header, header: X-Token, secret_ref: "env:TOKEN"}}}
        vaulted: {callback: {${url}, auth: {type: bearer, secret_ref: "vault://hooks/TOKEN"}}}
        unset: {callback: {${url}, auth: {type: bearer, secret_ref: "env:NOT_SET"}}}
        outside: {callback: {url: "${receiver.url}/hooks-old"}}
        timed: {callback: {${url}, timeout: 1s}, execution: {handler_timeout: 10m}}
        mapped:
          classification: {retryable: [HTTP_502], permanent: [HTTP_404, "HTTP_3??"]}
          callback: {${url}, response_mapping: {retryable_status: [4xx, 503], permanent_status: [409, 5xx]}}
        own-keys: {signing: {secret_ref: ["env:NEW_KEY", "env:OLD_KEY"]}}
        unsigned: {signing: {enabled: false}}`,
  });
});
afterAll(() => Promise.all([install?.stop(), receiver?.stop()]));

const finish = async (job) => install.waitForJob((await install.submit(job)).id, ({ finished_at }) => finished_at);
const deliver = async (job) => receiver.requestsFor((await finish({ payload: 200, ...job })).id)[0];
const held = (queue) => until(async () => (await install.api('GET', `/v1/queues/${queue}`)).body.held);

describe('a callback', () => {
  test("posts each job to the queue's URL, signed", async () => {
    const request = await deliver({ queue: 'plain' });
    expect(request).toMatchObject({ method: 'POST', path: '/hooks/in?v=1', text: '200' });
    expect([request.verify(), request.headers.authorization]).toEqual([true, undefined]);
  });

  test.each([{ url: 'http://127.0.0.1:1/' }, { method: 'PUT' }])('refuses a job with %j', async (job) => {
    expect((await install.api('POST', '/v1/jobs', { body: { queue: 'plain', ...job } })).status).toBe(422);
  });

  test.each([
    ['bearer', 'authorization', 'Bearer from-env'],
    ['header', 'x-token', 'from-env'],
  ])('sends auth of type %s, which a job cannot replace', async (queue, name, value) => {
    expect((await deliver({ queue })).headers[name]).toBe(value);
    const headers = install.sql.json({ [name.toUpperCase()]: 'mine' });
    const [{ id }] =
      await install.sql`SELECT stafett.enqueue(queue => ${queue}, payload => '200', headers => ${headers}) AS id`;
    await install.waitForJob(id);
    expect(receiver.requestsFor(id)[0].headers[name]).toBe(value);
  });

  test('waits for its vault entry, and follows a change of it', async () => {
    const set = (value) => install.api('PUT', '/v1/vaults/hooks/entries/TOKEN', { body: { value } });
    const { id } = await install.submit({ queue: 'vaulted', payload: 200 });
    expect(await held('vaulted')).toContain('vault://hooks/TOKEN');
    await install.api('POST', '/v1/vaults', { body: { name: 'hooks' } });
    await set('first');
    await install.waitForJob(id);
    expect(receiver.requestsFor(id).map(({ headers }) => headers.authorization)).toEqual(['Bearer first']);
    await set('second');
    await until(async () => (await deliver({ queue: 'vaulted' })).headers.authorization === 'Bearer second');
  });

  test.each([
    ['unset', 'NOT_SET'],
    ['outside', 'STAFETT_CALLBACK_ALLOWLIST'],
  ])('holds the queue %s alone, and names %s', async (queue, reason) => {
    const { id } = await install.submit({ queue, payload: 200 });
    expect(await held(queue)).toContain(reason);
    await deliver({ queue: 'plain' });
    expect(await install.job(id)).toMatchObject({ state: 'pending', attempts: [] });
    expect(receiver.requestsFor(id)).toEqual([]);
  });

  test('can take over a drained queue, whose older jobs can then not be redriven', async () => {
    const put = (body) => install.api('PUT', '/v1/queues/turned/config', { body });
    await put({});
    const { id } = await finish({ queue: 'turned', url: `${receiver.url}/own`, payload: 200 });
    await put({ callback: { url: `${receiver.url}/hooks`, auth: { type: 'bearer', secret_ref: 'env:TOKEN' } } });
    expect((await deliver({ queue: 'turned' })).headers.authorization).toBe('Bearer from-env');

    expect((await install.api('POST', `/v1/jobs/${id}/redrive`)).status).toBe(409);
  });

  test('ends an attempt at its timeout', async () => {
    const { attempts } = await finish({ queue: 'timed', payload: 'hang' });
    expect(attempts).toMatchObject(Array(2).fill({ outcome: 'retryable', error_type: 'TIMEOUT' }));
  });

  test.each([
    ['plain', { retried: [408, 429, 500, 503], permanent: [400, 404, 410] }],
    ['mapped', { retried: [404, 410, 503], permanent: [302, 409, 500, 502] }],
  ])('in the queue %s judges statuses as %j', async (queue, { retried, permanent }) => {
    const attempts = (statuses) =>
      Promise.all(statuses.map(async (payload) => receiver.requestsFor((await finish({ queue, payload })).id).length));
    expect(await attempts(retried)).toEqual(retried.map(() => 2));
    expect(await attempts(permanent)).toEqual(permanent.map(() => 1));
  });
});

describe('signing', () => {
  test("uses each of the queue's secrets instead of the install's", async () => {
    const { verify } = await deliver({ queue: 'own-keys', url: receiver.url });
    expect([verify(NEW_KEY), verify(OLD_KEY), verify()]).toEqual([true, true, false]);
  });

  test("when off, lets the caller's headers pass and adds none", async () => {
    const { headers } = await deliver({
      queue: 'unsigned',
      url: receiver.url,
      headers: { 'Webhook-Signature': 'mine' },
    });
    expect(Object.entries(headers).filter(([name]) => name.startsWith('webhook-'))).toEqual([
      ['webhook-signature', 'mine'],
    ]);
  });
});
