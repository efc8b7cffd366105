import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { forgetDrained } from '@stafett/engine/policy/drained';
import { openPostgres } from '@stafett/store/postgres';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { request } from '../support/api.ts';
import { type Install, startInstall } from '../support/install.ts';
import { until } from '../support/until.ts';

// No deliverer runs, so nothing is sent here.
const HOOKS = 'http://127.0.0.1:1/hooks';

let install: Install;
let replica: string;

beforeAll(async () => {
  install = await startInstall({
    deliverers: 0,
    env: { STAFETT_CALLBACK_ALLOWLIST: HOOKS, STAFETT_SECRET_ENV_ALLOWLIST: 'HOOK_*' },
  });
  replica = install.url;
  await install.startEnqueue();
});
afterAll(() => install?.stop());

const config = (method, queue, body?) => install.api(method, `/v1/queues/${queue}/config`, { body });
const read = (queue) => install.api('GET', `/v1/queues/${queue}`);
const submit = (job) => install.api('POST', '/v1/jobs', { body: job });
const enqueueInSql = (queue) => install.sql`SELECT stafett.enqueue(url => ${HOOKS}, queue => ${queue})`;

describe('PUT', () => {
  test('creates a queue, and then replaces its whole layer', async () => {
    expect((await submit({ queue: 'mail', url: HOOKS })).status).toBe(404);
    expect((await config('PUT', 'mail', { retry: { max_attempts: 2 }, priority: 4 })).status).toBe(201);
    expect((await submit({ queue: 'mail', url: HOOKS })).status).toBe(202);
    expect(await enqueueInSql('mail')).toHaveLength(1);

    expect((await config('PUT', 'mail', { limits: { max_retry: 8 } })).status).toBe(200);
    expect((await config('GET', 'mail')).body).toEqual({ retry: { max_attempts: 9 } });
  });

  test('reaches another replica', async () => {
    await config('PUT', 'shared', { retry: { max_attempts: 17 } });
    const { body } = await until(async () => {
      const answer = await request('GET', `${replica}/v1/queues`);
      return answer.text.includes('"shared"') && answer;
    });
    expect(body.queues.find(({ name }) => name === 'shared').policy.retry.max_attempts).toBe(17);
  });

  test('on two replicas at once lets only one of two clashing names in', async () => {
    const answers = await Promise.all([
      config('PUT', 'race', { sub_queues: [{ name: 'one' }] }),
      request('PUT', `${replica}/v1/queues/race.one/config`, { body: {} }),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 422]);
  });

  test.each([
    [{ retry: { max_atempts: 1 } }, 'retry.max_atempts', 'the nearest is "max_attempts"'],
    ['{"destination": {"concurrency": 1}, "destination": {"rate_limit": "1/s"}}', 'destination', 'is given twice'],
    ['{"schedules": {"__proto__": {"cron": "0 0 * * *", "job": {}}}}', 'schedules.__proto__', 'cannot be a key'],
    [{ retry: { initial_backoff: '1s' } }, 'retry.initial_backoff', 'milliseconds'],
    [{ execution: { lease: 1000, handler_timeout: 2000 } }, 'execution.handler_timeout', 'must not exceed the lease'],
    [{ callback: { url: `${HOOKS}-old` } }, 'callback.url', 'STAFETT_CALLBACK_ALLOWLIST'],
    [{ callback: { url: `${HOOKS}/../admin` } }, 'callback.url', 'STAFETT_CALLBACK_ALLOWLIST'],
    [{ signing: { secret_ref: 'env:DATABASE_URL' } }, 'signing.secret_ref[0]', 'STAFETT_SECRET_ENV_ALLOWLIST'],
    [
      { callback: { url: HOOKS, auth: { type: 'bearer', secret_ref: 'env:MY_HOOK_TOKEN' } } },
      'callback.auth.secret_ref',
      'STAFETT_SECRET_ENV_ALLOWLIST',
    ],
  ])('refuses %j, and creates nothing', async (body, path, message) => {
    expect(await config('PUT', 'refused', body)).toMatchObject({
      status: 422,
      body: { code: 'INVALID_CONFIG', errors: [{ path, message: expect.stringContaining(message) }] },
    });
    expect((await config('GET', 'refused')).status).toBe(404);
  });

  test('takes a callback and a variable that are on their lists', async () => {
    const callback = { url: `${HOOKS}/a`, auth: { type: 'bearer', secret_ref: 'env:HOOK_TOKEN' } };
    expect((await config('PUT', 'listed', { callback })).status).toBe(201);
  });

  test.each([
    ['a bad name', 'Mail', '{}', 422],
    ['no body', 'mail', '', 400],
    ['null', 'mail', 'null', 422],
    ['a list', 'mail', '[]', 422],
    ['a NUL', 'mail', '{"classification":{"permanent":["\\u0000"]}}', 422],
    ['over 64 KiB', 'mail', `{}${' '.repeat(65_536)}`, 413],
  ])('refuses %s', async (_, queue, body, status) => {
    expect((await config('PUT', queue, body)).status).toBe(status);
    expect((await read('mail')).body.policy.retry.max_attempts).toBe(9);
  });
});

test('defaults reach every queue, and are refused when they would break one', async () => {
  const defaults = (method, body?) => install.api(method, '/v1/defaults', { body });
  await config('PUT', 'slow', { execution: { handler_timeout: 60_000 } });
  const refused = await defaults('PUT', { execution: { lease: 10_000 } });
  expect(refused.status).toBe(422);
  expect(refused.text).toContain('in queue slow');
  expect((await defaults('PUT', { signing: { secret_ref: 'env:PATH' } })).status).toBe(422);

  await defaults('PUT', { retry: { max_attempts: 3, jitter: 0.5 } });
  expect((await read('mail')).body.policy.retry).toMatchObject({ max_attempts: 9, jitter: 0.5 });
  await defaults('DELETE');
  expect((await read('slow')).body.policy.retry).toMatchObject({ max_attempts: 5, jitter: 0 });
});

test('a queue changes kind only when it has no unfinished job', async () => {
  await config('PUT', 'turning', {});
  const { id } = await install.submit({ queue: 'turning', url: HOOKS });
  for (const body of [{ workers: true }, { callback: { url: HOOKS } }]) {
    expect(await config('PUT', 'turning', body)).toMatchObject({ status: 409, body: { code: 'CONFLICT' } });
  }
  expect((await install.api('PUT', '/v1/defaults', { body: { workers: true } })).status).toBe(409);
  await config('DELETE', 'turning');
  expect((await config('PUT', 'turning', { workers: true })).status).toBe(409);

  await install.api('POST', `/v1/jobs/${id}/cancel`);
  expect((await config('PUT', 'turning', { workers: true })).status).toBe(201);
  expect((await submit({ queue: 'turning', url: HOOKS })).status).toBe(422);
  expect((await submit({ queue: 'turning', payload: 1 })).status).toBe(202);
});

test('a removed queue takes no jobs, and is gone once it holds none', async () => {
  await config('PUT', 'leaving', { retry: { max_attempts: 42 } });
  const { id } = await install.submit({ queue: 'leaving', url: HOOKS });
  expect((await config('DELETE', 'leaving')).status).toBe(204);
  expect((await read('leaving')).body).toMatchObject({ removed: true, policy: { retry: { max_attempts: 42 } } });
  expect((await submit({ queue: 'leaving', url: HOOKS })).status).toBe(404);
  await expect(enqueueInSql('leaving')).rejects.toThrow('was removed');

  await install.api('POST', `/v1/jobs/${id}/cancel`);
  await install.api('DELETE', `/v1/jobs/${id}`);
  await until(async () => (await read('leaving')).status === 404);
});

test('a removed queue is kept for a job whose transaction is still open', async () => {
  const database = openPostgres(install.database.url);
  onTestFinished(() => database.close());
  await config('PUT', 'late', {});
  await install.sql.begin(async (transaction) => {
    await transaction`SELECT stafett.enqueue(url => ${HOOKS}, queue => 'late')`;
    await config('DELETE', 'late');
    await database.query(
      `UPDATE stafett.policy_entries SET written_at = now() - interval '1 hour' WHERE name = 'late'`,
    );
    expect(await forgetDrained(database)).toEqual([]);
  });
  expect((await read('late')).body).toMatchObject({ removed: true, counts: { pending: 1 } });
});

test('the queue named default outlives a DELETE', async () => {
  await config('PUT', 'default', { retry: { max_attempts: 1 } });
  await config('DELETE', 'default');
  expect((await read('default')).body).toMatchObject({ removed: false, policy: { retry: { max_attempts: 5 } } });
});

test('a parent that lists sub-queues takes no job itself, and names them', async () => {
  await config('PUT', 'video', { sub_queues: [{ name: 'hd' }, { name: 'sd' }] });
  expect(await install.submit({ queue: 'video.hd', url: HOOKS })).toMatchObject({ queue: 'video', sub_queue: 'hd' });
  const refused = await submit({ queue: 'video', url: HOOKS });
  expect(refused.status).toBe(404);
  expect(refused.text).toMatch(/video\.hd.*video\.sd/);
  await expect(enqueueInSql('video')).rejects.toThrow('use video.hd or video.sd');
});

test('a grpc queue loads, and refuses jobs with the reason', async () => {
  expect((await config('PUT', 'rpc', { callback: { protocol: 'grpc', url: HOOKS } })).status).toBe(201);
  const { status, text } = await submit({ queue: 'rpc', payload: 1 });
  expect(status).toBe(422);
  expect(text).toMatch(/grpc/i);
});

test('changes are audited, and refusals are not', async () => {
  await config('PUT', 'audited', {});
  await config('PUT', 'audited', { priority: 0 });
  await config('DELETE', 'audited');
  const { entries } = (await install.api('GET', '/v1/audit?queue=audited')).body;
  expect(entries.map(({ principal, action }) => `${principal} ${action}`)).toEqual([
    'api-key config.delete',
    'api-key config.set',
  ]);
});

describe('stafett config', () => {
  function write(name, text) {
    writeFileSync(join(install.folder, name), text);
    return join(install.folder, name);
  }

  test('sets YAML, prints it back with units, and deletes it', async () => {
    const yaml = 'retry:\n  max_backoff: 90m\nlimits:\n  max_payload_size: 64KiB\n';
    expect((await install.cli(['config', 'set', 'typed', write('typed.yaml', yaml)])).code).toBe(0);
    expect((await config('GET', 'typed')).body).toEqual({
      retry: { max_backoff: 5_400_000 },
      limits: { max_payload_size: 65_536 },
    });
    expect((await install.cli(['config', 'get', 'typed'])).stdout).toBe(yaml);
    await install.cli(['config', 'delete', 'typed']);
    expect((await submit({ queue: 'typed', url: HOOKS })).status).toBe(404);
  });

  test('prints the alert settings masked, in a form that set takes back', async () => {
    const smtp = { host: '127.0.0.1', port: 1, username: 'ops', password: 'mail-password' };
    const body = { from: 'a@example.test', recipients: ['b@example.test'], repeat_interval: 7_200_000, smtp };
    await install.api('PUT', '/v1/alerts/config', { body });
    const { stdout } = await install.cli(['config', 'get', '--alerts']);
    expect(stdout).toContain('repeat_interval: 2h');
    expect(stdout).not.toContain(smtp.password);

    await install.cli(['config', 'set', '--alerts', write('alerts.yaml', stdout.replace('2h', '3h'))]);
    const [stored] = await install.sql`SELECT body FROM stafett.policy_entries WHERE scope = 'alerts'`;
    expect(stored.body).toEqual({ ...body, repeat_interval: 10_800_000 });
  });

  test('says what is wrong with a missing file, and with a block that keeps its heading', async () => {
    expect((await install.cli(['config', 'set', 'typed'])).stderr).toContain('and then the file');
    const { stderr } = await install.cli(['config', 'set', '--alerts', write('headed.yaml', 'alerts: {rules: []}')]);
    expect(stderr).toContain('headed.yaml:1: alerts: give the keys under it alone');
  });

  test('validates with no server', async () => {
    const offline = { STAFETT_URL: undefined, STAFETT_API_KEY: undefined, DATABASE_URL: undefined };
    const validate = (text) => install.cli(['config', 'validate', write('queues.yaml', text)], offline);
    expect(await validate('\uFEFFqueues:\r\n  a: {signing: {secret_ref: "env:UNSET"}}\r\n  b:\r\n')).toMatchObject({
      code: 0,
      stdout: 'Valid: 2 queues in 1 file.\n',
    });
    expect(await validate('queues:\n  a:\n    priority: 0')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('queues.yaml:3: queues.a.priority: must be at least 1'),
    });
  });
});
