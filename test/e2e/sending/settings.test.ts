import { dirname } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createAuthority } from '../../support/certificates.ts';
import { type Install, startInstall } from '../../support/install.ts';
import { freePort } from '../../support/ports.ts';
import { type Receiver, startReceiver } from '../../support/receiver.ts';
import { rawServer, receiver, startProxy } from './harness.ts';

const secretOf = (fill) => `whsec_${Buffer.alloc(24, fill).toString('base64')}`;
const [NEXT_SECRET, QUEUE_SECRET] = [secretOf('next'), secretOf('queue')];
const QUEUE_ENV = { CALLBACK_TOKEN: 'marker-token', QUEUE_SECRET };

const authority = await createAuthority();
const tls = authority.issue();
let install: Install;
let callbacks: Receiver;

beforeAll(async () => {
  callbacks = await startReceiver(({ path }) => (path.endsWith('/hang') ? undefined : 200));
  install = await startInstall({
    deliverers: 0,
    env: { STAFETT_MAX_DELIVERY_ATTEMPTS: 1, STAFETT_LOG_LEVEL: 'debug', ...QUEUE_ENV },
    enqueue: { STAFETT_CALLBACK_ALLOWLIST: callbacks.url },
    config: `
queues:
  own-secret: { signing: { secret_ref: "env:QUEUE_SECRET" } }
  unsigned: { signing: { enabled: false } }
  called:
    callback: { url: "${callbacks.url}/marker-path", auth: { type: bearer, secret_ref: "env:CALLBACK_TOKEN" } }
  impatient:
    callback: { url: "${callbacks.url}/marker-path/hang", timeout: 200ms }
`,
  });
});

afterEach(async () => void (await Promise.all(install.deliverers.map((deliverer) => deliverer.stop()))));

afterAll(async () => {
  await install?.stop();
  await callbacks?.stop();
});

/** Submits a job, and gives it back when it has finished. */
async function outcome(job) {
  const { id } = await install.submit(job);
  return install.waitForJob(id, ({ finished_at }) => finished_at);
}

const summary = ({ state, dead_reason, attempts }) => [dead_reason ?? state, ...attempts.map((one) => one.error_type)];
const SUCCEEDED = ['succeeded', null];

test('secrets rotate, and a queue can bring its own or none', async () => {
  await install.startDeliver({ STAFETT_SIGNING_SECRET: `${install.signingSecret} ${NEXT_SECRET}` });
  const peer = await receiver();
  for (const queue of ['default', 'own-secret', 'unsigned']) await outcome({ queue, url: peer.url, payload: {} });
  const secrets = [install.signingSecret, NEXT_SECRET, QUEUE_SECRET];
  expect(peer.requests.map((request) => secrets.filter(request.verify))).toEqual([
    secrets.slice(0, 2),
    [QUEUE_SECRET],
    [],
  ]);
  expect(peer.requests[2].headers).not.toHaveProperty('webhook-id');
});

test('with no secret signing is off, and the URL allowlist and SSL_CERT_DIR take effect', async () => {
  const peer = await receiver(undefined, { tls });
  const deliverer = await install.startDeliver({
    STAFETT_SIGNING_SECRET: undefined,
    STAFETT_URL_ALLOWLIST: `${peer.url}/hooks`,
    SSL_CERT_DIR: dirname(authority.caFile),
  });
  await deliverer.waitForLog('signing off');
  for (const path of ['/hooks-old', '/hooks/../admin']) {
    expect((await outcome({ url: peer.url + path })).dead_reason).toBe('url not allowed');
  }
  expect(peer.connections).toBe(0);
  expect(summary(await outcome({ url: `${peer.url}/hooks/a`, headers: { 'Webhook-Id': 'mine' } }))).toEqual(SUCCEEDED);
  expect(peer.requests[0].headers['webhook-id']).toBe('mine');
  expect(peer.requests[0].headers).not.toHaveProperty('webhook-signature');
});

test('with the guard on, loopback is dead at once with no connection, and a callback waits to be allowed', async () => {
  const peer = await receiver();
  const guarded = { STAFETT_BLOCK_PRIVATE_URLS: true, STAFETT_MAX_DELIVERY_ATTEMPTS: 5 };
  const first = await install.startDeliver(guarded);
  // The API refuses this header, which SQL lets in.
  const [called] = await install.sql`
    SELECT stafett.enqueue(queue => 'called', headers => '{"Authorization":"forged"}') AS id`;
  for (const host of ['127.0.0.1', 'localhost']) {
    expect(summary(await outcome({ url: `http://${host}:${peer.port}` }))).toEqual(['unsafe url', 'UNSAFE_URL']);
  }
  await first.waitForLog('STAFETT_CALLBACK_ALLOWLIST');
  expect([peer.connections, callbacks.connections]).toEqual([0, 0]);
  expect(await install.job(called.id)).toMatchObject({ state: 'pending', attempt_count: 0 });
  await first.stop();

  await install.startDeliver({ ...guarded, STAFETT_CALLBACK_ALLOWLIST: callbacks.url });
  await install.waitForJob(called.id);
  expect(callbacks.requestsFor(called.id).map(({ headers }) => headers.authorization)).toEqual(['Bearer marker-token']);
});

test('each scheme takes its proxy, NO_PROXY goes direct, and an allowed range passes the guard', async () => {
  const [forHttps, forAll] = [await startProxy({ auth: 'u:p' }), await startProxy()];
  const [secure, plain, direct] = [await receiver(undefined, { tls }), await receiver(), await receiver()];
  await install.startDeliver({
    STAFETT_BLOCK_PRIVATE_URLS: true,
    STAFETT_ALLOW_PRIVATE_CIDRS: '127.0.0.0/8',
    SSL_CERT_FILE: authority.caFile,
    HTTPS_PROXY: `http://u:p@127.0.0.1:${forHttps.port}`,
    all_proxy: forAll.url,
    no_proxy: `example.test,127.0.0.1:${direct.port}`,
  });
  for (const { url } of [secure, plain, direct]) expect(summary(await outcome({ url }))).toEqual(SUCCEEDED);
  expect(forHttps.heard).toEqual([`CONNECT 127.0.0.1:${secure.port}`]);
  expect(forAll.heard).toEqual([`CONNECT 127.0.0.1:${plain.port}`]);
});

test('HTTP_PROXY is handed plain http, and the connect timeout ends a stalled handshake', async () => {
  const [proxy, peer, silent] = [await startProxy(), await receiver(), await rawServer()];
  await install.startDeliver({ HTTP_PROXY: proxy.url, STAFETT_DELIVERY_CONNECT_TIMEOUT_SECONDS: 1 });
  await outcome({ url: `http://localhost:${peer.port}/in` });
  expect(proxy.heard).toEqual([`POST http://localhost:${peer.port}/in`]);
  const [attempt] = (await outcome({ url: `https://127.0.0.1:${silent.port}` })).attempts;
  expect(attempt).toMatchObject({ error_type: 'TIMEOUT', error: 'timed out while negotiating TLS' });
  expect(attempt.duration_ms).toSatisfy((ms) => ms >= 990 && ms < 5000);
});

test('failures of every kind leave no URL, host, header, payload or secret in the debug log', async () => {
  const failing = await receiver((_, response) => void response.writeHead(500).end('marker-response'));
  const [silent, untrusted] = [await rawServer(), await receiver(undefined, { tls })];
  const garbled = await rawServer((socket) => socket.end('marker-garbage'));
  const proxy = await startProxy({ auth: 'u:other' });
  const closedPort = await freePort();
  // A label over 63 bytes cannot be put in a query, so this name fails without one.
  const unresolvable = `marker-${'x'.repeat(64)}.test`;
  const common = { STAFETT_CALLBACK_ALLOWLIST: callbacks.url, STAFETT_DELIVERY_TIMEOUT_SECONDS: 1 };
  const fail = async (origin, queue = 'default') => {
    const url = origin && `${origin.replace('://', '://marker-user:marker-password@')}/marker-path?marker-query`;
    const job = await outcome({ queue, url, headers: { 'marker-name': 'marker-value' }, payload: 'marker-payload' });
    expect(job.attempts[0].error).not.toMatch(/marker-password|marker-token/);
    return job.attempts[0].error_type;
  };

  const first = await install.startDeliver({
    ...common,
    HTTPS_PROXY: `http://u:marker-password@127.0.0.1:${proxy.port}`,
    NO_PROXY: '127.0.0.1',
  });
  const kinds = [
    [failing.url, 'HTTP_500'],
    [silent.url, 'TIMEOUT'],
    [untrusted.url, 'TLS_ERROR'],
    [garbled.url, 'TRANSPORT_ERROR'],
    [`http://127.0.0.1:${closedPort}`, 'CONNECT_ERROR'],
    [`https://localhost:${untrusted.port}`, 'CONNECT_ERROR'],
    [`http://${unresolvable}`, 'DNS_ERROR'],
  ];
  expect(await Promise.all(kinds.map(([origin]) => fail(origin)))).toEqual(kinds.map(([, type]) => type));
  await first.stop();

  const second = await install.startDeliver({
    STAFETT_CALLBACK_ALLOWLIST: callbacks.url,
    STAFETT_BLOCK_PRIVATE_URLS: true,
    STAFETT_URL_ALLOWLIST: 'localhost',
    STAFETT_DELIVERY_TIMEOUT_SECONDS: 3600,
  });
  const origins = [`http://localhost:${failing.port}`, failing.url];
  expect(await Promise.all([...origins.map((origin) => fail(origin)), fail(undefined, 'impatient')])).toEqual([
    'UNSAFE_URL',
    'URL_NOT_ALLOWED',
    'TIMEOUT',
  ]);
  await second.stop();

  const logs = first.logs() + second.logs();
  for (const type of [...kinds.map(([, type]) => type), 'UNSAFE_URL']) expect(logs).toContain(type);
  const ports = [failing, silent, untrusted, garbled, proxy, callbacks].map(({ port }) => port).concat(closedPort);
  const secrets = [install.signingSecret, QUEUE_SECRET].map((secret) => secret.slice('whsec_'.length));
  for (const text of ['marker', 'localhost', ...secrets, ...ports.map((port) => `:${port}`)]) {
    expect(install.enqueue.logs() + logs).not.toContain(text);
  }
});
