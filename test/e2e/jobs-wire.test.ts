import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

let install: Install;
let receiver: Receiver;

beforeAll(async () => {
  receiver = await startReceiver(({ path, headers }, response) => {
    if (path === '/gone') return response.writeHead(410).end('gone for good é');
    return path === '/fail-once' && headers['stafett-attempt'] === '1' ? 500 : 200;
  });
  install = await startInstall({ env: { STAFETT_RETRY_INITIAL_DELAY_SECONDS: '0.05' } });
});

afterAll(async () => {
  await install?.stop();
  await receiver?.stop();
});

const redrive = (id, body?) => install.api('POST', `/v1/jobs/${id}/redrive`, { body });

async function deliver(job, options?) {
  const { id } = await install.submit({ url: receiver.url, ...job }, options);
  await install.waitForJob(id);
  return receiver.requestsFor(id)[0];
}

const ways = {
  single: async (url, payload) => (await install.submit(`{"payload": ${payload} ,"url":"${url}"}`)).id,
  async batch(url, payload) {
    const body = `{"jobs":[{"url":"${url}","payload":0},\r\n{"url":"${url}","p\\u0061yload":${payload}}]}`;
    return (await install.api('POST', '/v1/jobs/batch', { body })).body.jobs[1].id;
  },
  sql: async (url, payload) => (await install.sql`SELECT stafett.enqueue(${url}, ${payload}::text::json) AS id`)[0].id,
};

const payloads = ['{"z":1, "a":1.10,"2":0,"1":0}', '{"id":9007199254740993}', '{"b":"é😀","a":1}', '"\\u00e9"', 'null'];

test.each(Object.keys(ways))('by %s, a payload keeps its bytes over a retry, a redrive and a download', async (way) => {
  await Promise.all(
    payloads.map(async (payload) => {
      const id = await ways[way](`${receiver.url}/fail-once`, payload);
      await install.waitForJob(id);
      expect((await redrive(id)).status).toBe(200);
      await install.waitForJob(id, (job) => job.attempts.length === 3);

      const seen = receiver.requestsFor(id).map((request) => {
        const { text, headers } = request;
        return [text, headers['content-type'], headers['webhook-id'], headers['stafett-attempt'], request.verify()];
      });
      expect(seen).toEqual(['1', '2', '3'].map((number) => [payload, 'application/json', id, number, true]));
      expect((await install.api('GET', `/v1/jobs/${id}/body`)).text).toBe(payload);
    }),
  );
});

test('text, bytes and no body each have their content type, unless the caller names one', async () => {
  const bytes = Buffer.from([0, 255, 128, 10]);
  const requests = await Promise.all([
    deliver({ body: 'é\0', method: 'put' }),
    deliver({ body_base64: bytes.toString('base64'), method: 'Patch' }),
    deliver({ body: '<a/>', headers: { 'Content-TYPE': 'text/xml' } }),
    deliver({ method: 'GET' }),
  ]);
  expect(requests.map(({ method, headers, body }) => [method, headers['content-type'], body])).toEqual([
    ['PUT', 'text/plain; charset=utf-8', Buffer.from('é\0')],
    ['PATCH', 'application/octet-stream', bytes],
    ['POST', 'text/xml', Buffer.from('<a/>')],
    ['GET', undefined, Buffer.alloc(0)],
  ]);
});

test("the caller's headers arrive, but not their signature headers", async () => {
  const request = await deliver({
    url: receiver.url.replace('//', '//ann:p%40ss@'),
    headers: { 'Webhook-Signature': 'x', 'WEBHOOK-ID': 'y', 'User-Agent': 'mine', 'X-Name': 'café' },
  });
  expect(request.verify()).toBe(true);
  expect(request.headers).toMatchObject({
    'webhook-id': request.headers['stafett-job-id'],
    'webhook-signature': expect.stringMatching(/^v1,[\w+/=]+$/),
    'user-agent': 'mine',
    'x-name': 'café',
    authorization: `Basic ${btoa('ann:p@ss')}`,
  });
});

test("a submit's trace context is passed on, unless the job has its own", async () => {
  const [submits, own] = ['a', 'c'].map((digit) => `00-${digit.repeat(32)}-${'b'.repeat(16)}-01`);
  const headers = { traceparent: submits, tracestate: 'v=1' };
  const requests = await Promise.all([
    deliver({}, { headers }),
    deliver({ headers: { TraceParent: own } }, { headers }),
    deliver({}, { headers: { ...headers, traceparent: 'nonsense' } }),
  ]);
  expect(requests.map(({ headers }) => [headers.traceparent, headers.tracestate])).toEqual([
    [submits, 'v=1'],
    [own, undefined],
    [undefined, undefined],
  ]);
});

test('an operator sees why an attempt failed, and a submitter only that it did', async () => {
  const { id } = await install.submit({ url: `${receiver.url}/gone` });
  const job = await install.waitForJob(id, 'dead');
  expect(job).toMatchObject({ dead_reason: 'permanent failure', attempt_count: 1, next_attempt_at: null });
  const attempt = {
    number: 1,
    started_at: expect.stringMatching(/Z$/),
    duration_ms: expect.any(Number),
    outcome: 'permanent',
    status: 410,
    error_type: 'HTTP_410',
  };
  expect(job.attempts).toMatchObject([{ ...attempt, response: 'gone for good é' }]);
  expect((await install.api('GET', `/v1/jobs/${id}`, { token: install.clientApiKey })).body.attempts).toEqual([
    attempt,
  ]);
});

test('a redrive keeps the history, can renew the message id, and is audited once', async () => {
  const { id } = await install.submit({ url: `${receiver.url}/gone` });
  await install.waitForJob(id, 'dead');
  const answer = await redrive(id, { new_message_id: true });
  expect(answer.body.id).toBe(id);
  expect(answer.body.message_id).not.toBe(id);
  const job = await install.waitForJob(id, ({ attempts, state }) => attempts.length === 2 && state === 'dead');
  expect([job.attempt_count, job.attempts.map(({ number }) => number)]).toEqual([1, [1, 2]]);
  expect(receiver.requestsFor(id).map(({ headers }) => headers['webhook-id'])).toEqual([id, answer.body.message_id]);
  const entries = await install.sql`SELECT action, queue FROM stafett.audit_log WHERE target = ${id}`;
  expect([...entries]).toEqual([{ action: 'job.redrive', queue: 'default' }]);
});

test('a redriven job joins the tail of its ordering key, and is redriven only once', async () => {
  const job = { url: receiver.url, ordering_key: 'tail' };
  const first = await install.submit(job);
  await install.waitForJob(first.id);
  const second = await install.submit({ ...job, delay_seconds: 3600 });
  const answers = await Promise.all([redrive(first.id), redrive(first.id), redrive(first.id)]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409]);

  await deliver({ ordering_key: 'another' });
  expect(receiver.requestsFor(first.id)).toHaveLength(1);
  await install.api('POST', `/v1/jobs/${second.id}/cancel`);
  await until(() => receiver.requestsFor(first.id).length === 2);
});

test('a delayed job is not early, and those who wait for it are answered when it finishes', async () => {
  const { id, next_attempt_at } = await install.submit({ url: receiver.url, delay_seconds: 0.5 });
  const answers = await Promise.all(Array.from({ length: 20 }, () => install.api('GET', `/v1/jobs/${id}?wait=300`)));
  expect(new Set(answers.map(({ body }) => body.state))).toEqual(new Set(['succeeded']));
  expect(receiver.requestsFor(id)[0].at).toBeGreaterThanOrEqual(Date.parse(next_attempt_at));
});

test.each([
  ['number', Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`x-${n}`, 'v']))],
  ['size', { 'x-0': 'v'.repeat(32 * 1024 - 3) }],
])('a job at the limit of its headers in %s is still sent with the trace headers', async (_, headers) => {
  const trace = {
    traceparent: `01-${'a'.repeat(32)}-${'b'.repeat(16)}-01-${'c'.repeat(200)}`,
    tracestate: 'd'.repeat(512),
  };
  expect((await deliver({ headers }, { headers: trace })).headers).toMatchObject({ ...headers, ...trace });
});
