import { createClient, enqueue, rawJson, StafettError } from '@stafett/client/index';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Install, startInstall } from '../../support/install.ts';
import { startReceiver } from '../../support/receiver.ts';

const url = 'https://client.test/';
const PAYLOAD = '{"z":1, "a":1.10,"id":9007199254740993}';

let install: Install;
let client: ReturnType<typeof createClient>;

beforeAll(async () => {
  const enqueue = { STAFETT_VAULT_MASTER_KEY: Buffer.alloc(32, 7).toString('base64') };
  install = await startInstall({ deliverers: 0, enqueue });
  client = createClient({ url: `${install.url}/`, token: install.apiKey });
});
afterAll(() => install?.stop());

const bodyOf = async (id: string) => Buffer.from(await client.jobs.body(id)).toString();

test('raw JSON keeps its bytes, and a repeated key is marked, alone and in a batch', async () => {
  const job = { url, payload: rawJson(PAYLOAD), idempotency_key: 'once' };
  const first = await client.submit(job);
  const batch = await client.submitBatch([job, { url, payload: rawJson(PAYLOAD) }]);
  expect([first, await client.submit(job), ...batch].map(({ duplicate }) => duplicate)).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect([await bodyOf(first.id), await bodyOf(batch[1].id)]).toEqual([PAYLOAD, PAYLOAD]);
});

test('raw JSON that would add fields, or lose its text, is refused before it is sent', async () => {
  expect(() => rawJson('1,"queue":"other"')).toThrow(SyntaxError);
  await expect(client.submit({ url, payload: { nested: rawJson('1') } })).rejects.toThrow('whole payload');
});

test('a refusal is a StafettError with the problem document', async () => {
  const error = await client.submit({ url: 'ftp://x' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StafettError);
  expect(error).toMatchObject({ status: 422, code: 'INVALID_JOB', problem: { errors: [{ path: 'url' }] } });
});

test('a redirect or a web page is not taken for a stored job', async () => {
  const proxy = await startReceiver(({ path }, response) => {
    response.writeHead(path.startsWith('/moved') ? 301 : 200, { location: `${install.url}/v1/jobs` }).end('<html>');
  });
  onTestFinished(() => proxy.stop());
  for (const prefix of ['/moved', '/login']) {
    const misled = createClient({ url: proxy.url + prefix, token: install.apiKey });
    await expect(misled.submit({ url })).rejects.toMatchObject({ code: 'UNEXPECTED_RESPONSE' });
  }
});

test('wait ends when the job finishes, or when its signal says so', async () => {
  const { id } = await client.submit({ url });
  await expect(client.jobs.wait(id, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  const waiting = client.jobs.wait(id);
  await client.jobs.cancel(id);
  expect((await waiting).state).toBe('cancelled');
});

test('enqueue commits and rolls back with a transaction of postgres or pg', async () => {
  const job = {
    url,
    payload: rawJson(PAYLOAD),
    headers: { 'X-A': 'b' },
    method: 'PUT',
    run_at: new Date('2099-01-01'),
  } as const;
  const connection = new pg.Client(install.database.url);
  await connection.connect();
  onTestFinished(() => connection.end());

  await connection.query('BEGIN');
  const lost = await enqueue(connection, job);
  await connection.query('ROLLBACK; BEGIN');
  const kept = [await enqueue(connection, job), await install.sql.begin((sql) => enqueue(sql, job))];
  await connection.query('COMMIT');

  await expect(client.jobs.get(lost)).rejects.toMatchObject({ status: 404 });
  for (const id of kept) {
    expect(await bodyOf(id)).toBe(PAYLOAD);
    expect(await client.jobs.get(id)).toMatchObject({
      method: 'PUT',
      headers: { 'x-a': 'b' },
      next_attempt_at: '2099-01-01T00:00:00.000Z',
    });
  }
  await expect(enqueue(connection, { url, run_at: '2099-01-01T00:00:00' })).rejects.toThrow('offset');
});

test('the config, vault and session calls reach their routes', async () => {
  const layer = { retry: { max_attempts: 2 } };
  for (const calls of [client.config.queue('made'), client.config.defaults]) {
    await calls.set(layer);
    expect(await calls.get()).toEqual(layer);
    await calls.delete();
  }
  expect(await client.config.alerts.get()).toEqual({});

  await client.vaults.create({ name: 'keys' });
  await client.vaults.set('keys', 'REGION', { value: 'north', secret: false });
  expect((await client.vaults.get('keys')).entries).toMatchObject([{ key: 'REGION', value: 'north' }]);
  expect(await client.vaults.rotate()).toEqual({ count: 0, unreadable: [] });
  await client.vaults.unset('keys', 'REGION');
  await client.vaults.delete('keys');
  expect(await client.vaults.list()).toEqual([]);

  expect(await client.session.open()).toEqual(await client.session.get());
  expect(await client.session.close()).toBeUndefined();
});
