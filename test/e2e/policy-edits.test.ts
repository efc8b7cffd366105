import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { request } from '../support/api.ts';
import { type Install, startInstall } from '../support/install.ts';

// No deliverer runs and no rule fires, so nothing is sent here.
const HOOK = 'http://127.0.0.1:1/hook-secret';
const YAML = 'application/yaml';

let install: Install;
let replicas: string[];

beforeAll(async () => {
  install = await startInstall({
    deliverers: 0,
    env: { STAFETT_VAULT_MASTER_KEY: randomBytes(32).toString('base64'), STAFETT_SECRET_ENV_ALLOWLIST: 'HOOK_*' },
    config: 'queues: {filed: {signing: {secret_ref: "env:FILE_ONLY"}, retry: {max_backoff: 1h}}}',
  });
  replicas = [install.url];
  await install.startEnqueue();
  replicas.push(install.url);
  await install.api('POST', '/v1/vaults', { body: { name: 'keys' } });
});
afterAll(() => install?.stop());

const call = (method, path, body?, headers?) => install.api(method, path, { body, headers });
const queue = (name) => `/v1/queues/${name}/config`;
const auditSize = async () => (await call('GET', '/v1/audit?limit=1000')).body.entries.length;

describe.each([
  [queue('shared'), (n) => ({ priority: n })],
  ['/v1/defaults', (n) => ({ priority: n })],
  // These differ only in what is masked.
  ['/v1/alerts/config', (n) => ({ webhook: { url: `${HOOK}/${n}` } })],
  ['/v1/vaults/keys/entries/SHARED', (n) => ({ value: `secret ${n}` })],
])('%s', (path, version) => {
  /** Sends six different writes at once, through both replicas, and gives the one that was taken. */
  async function race(headers, first) {
    const answers = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((n) => request('PUT', replicas[n % 2] + path, { body: version(first + n), headers })),
    );
    expect(answers.filter(({ body }) => body.code === 'PRECONDITION_FAILED').map(({ status }) => status)).toEqual(
      Array(5).fill(412),
    );
    const etag = answers.find(({ status }) => status < 300).headers.get('etag');
    expect((await call('GET', path)).headers.get('etag')).toBe(etag);
    return etag;
  }

  test('of admins who create or edit it at once, one wins and the others are told', async () => {
    const created = await race({ 'if-none-match': '*' }, 10);
    const edited = await race({ 'if-match': created }, 20);
    expect((await call('GET', path, undefined, { 'if-none-match': edited })).status).toBe(304);
    expect((await call('DELETE', path, undefined, { 'if-match': created })).status).toBe(412);
    expect((await call('DELETE', path, undefined, { 'if-match': `"other", W/${edited}` })).status).toBe(204);
    for (const stale of [edited, '*'])
      expect((await call('PUT', path, version(1), { 'if-match': stale })).status).toBe(412);
  });
});

describe('PATCH', () => {
  test("sets and removes a rate limit, and keeps a file's signing secret", async () => {
    const filed = (await call('GET', queue('filed'))).body;
    const patched = await install.cli([
      'config',
      'patch',
      'filed',
      'destination.rate_limit=20/s',
      'retry.initial_backoff=2s',
    ]);
    expect(patched).toMatchObject({ code: 0, stderr: '' });
    expect((await call('GET', queue('filed'))).body).toEqual({
      signing: { secret_ref: ['env:FILE_ONLY'] },
      retry: { initial_backoff: 2000, max_backoff: 3_600_000 },
      destination: { rate_limit: '20/s' },
    });
    expect((await call('PATCH', queue('filed'), { destination: null, retry: { initial_backoff: null } })).body).toEqual(
      filed,
    );
  });

  test('of different keys at once loses none', async () => {
    await call('PUT', queue('busy'), {});
    const keys = Object.entries({ max_attempts: 3, initial_backoff: 10, max_backoff: 20, jitter: 1 });
    await Promise.all(
      keys.map(([key, value], n) =>
        request('PATCH', replicas[n % 2] + queue('busy'), { body: { retry: { [key]: value } } }),
      ),
    );
    expect((await call('GET', queue('busy'))).body).toEqual({ retry: Object.fromEntries(keys) });
  });

  test.each([
    ['filed', { destination: { rate_limt: null } }, 422, 'the nearest is "rate_limit"'],
    ['filed', { signing: { secret_ref: 'env:OTHER' } }, 422, 'STAFETT_SECRET_ENV_ALLOWLIST'],
    ['filed', { destination: { breaker: { failures: 3 } } }, 422, 'cooldown'],
    ['filed', [{ op: 'remove', path: '/retry' }], 422, 'must be an object'],
    ['filde', { priority: 2 }, 404, 'no such queue'],
  ])('of %s with %j is refused', async (name, patch, status, cause) => {
    const { body } = await call('PATCH', queue(name), patch);
    expect(body).toMatchObject({ status, detail: expect.stringContaining(cause) });
  });
});

test('a masked URL is kept as it is, and refused once it is edited', async () => {
  const path = '/v1/alerts/config';
  const { url } = (await call('PUT', path, { webhook: { url: HOOK } })).body.webhook;
  for (const edited of [`${url}?x=1`, `${url}/more`, url.slice(0, -1)]) {
    for (const method of ['PUT', 'PATCH']) {
      expect((await call(method, path, { webhook: { url: edited } })).body.errors).toMatchObject([
        { path: 'webhook.url' },
      ]);
    }
  }
  const yaml = (await call('GET', path, undefined, { accept: YAML })).text;
  expect(yaml).not.toContain('hook-secret');
  await call('PUT', path, `${yaml}repeat_interval: 1h`, { 'content-type': YAML });
  await call('PATCH', path, { send_resolved: false });
  const [{ body }] = await install.sql`SELECT body FROM stafett.policy_entries WHERE scope = 'alerts'`;
  expect(body).toEqual({ webhook: { url: HOOK }, repeat_interval: 3_600_000, send_resolved: false });
});

test('YAML is read with units as people save it, and a fault has its line or its key', async () => {
  const put = (text) => call('PUT', queue('typed'), text, { 'content-type': `${YAML}; charset=utf-8` });
  expect((await put('\ufeffretry:\r\n  max_backoff: 1h30m # long\r\n')).body).toEqual({
    retry: { max_backoff: 5_400_000 },
  });
  expect((await call('GET', queue('typed'), undefined, { accept: YAML })).text).toBe('retry:\n  max_backoff: 90m\n');
  expect((await put('priority: 1\npriority: 2')).body.detail).toBe('Line 2: priority is given twice');
  expect((await put('retry: {max_backoff: 30}')).body.errors).toMatchObject([{ path: 'retry.max_backoff' }]);
});

test.each(['my-gpu', 'queues', 'providers', 'constructor'])('a provider can be named %s', async (name) => {
  const file = join(install.folder, 'providers.yaml');
  writeFileSync(file, `${name}: { type: mock }`);
  expect(await install.cli(['config', 'set', '--providers', file])).toMatchObject({ code: 0, stderr: '' });
  expect((await call('GET', '/v1/audit?limit=1')).text).toContain(`"${name}.type"`);
  await install.cli(['config', 'patch', '--providers', `${name}=null`]);
  expect((await call('GET', '/v1/providers')).body).toEqual({});
});

test('a provider named __proto__ is refused, and not dropped', async () => {
  const { body } = await call('PUT', '/v1/providers', '{"__proto__": {"type": "mock"}}');
  expect(body.errors).toEqual([{ path: '__proto__', message: 'cannot be a key' }]);
});

test('a secret that cannot be read is reported when it is saved', async () => {
  const warnings = async (body) =>
    JSON.parse((await call('PUT', queue('signed'), body)).headers.get('stafett-warnings'));
  const signing = { secret_ref: ['vault://keys/LATE', 'env:HOOK_UNSET'] };
  expect(await warnings({ signing })).toEqual([
    expect.stringMatching(/^signing.secret_ref\[0\]: The secret vault:\/\/keys\/LATE is missing/),
    expect.stringMatching(/HOOK_UNSET is missing.*Only enqueue was checked/),
  ]);
  expect((await install.cli(['config', 'patch', 'signed', 'priority=2'])).stderr).toMatch(
    /^Warning: .*LATE is missing/,
  );
  await call('PUT', '/v1/vaults/keys/entries/LATE', { value: 'here' });
  expect(await warnings({ signing })).toBeNull();
});

test('a file from `config get --etag` does not erase a later change', async () => {
  const file = join(install.folder, 'edited.yaml');
  await call('PUT', queue('edited'), { priority: 2 });
  writeFileSync(
    file,
    (await install.cli(['config', 'get', 'edited', '--etag'])).stdout.replace('priority: 2', 'priority: 3'),
  );
  await call('PATCH', queue('edited'), { priority: 4 });
  expect((await install.cli(['config', 'set', 'edited', file])).stderr).toContain('has changed since you read it');
  await call('PATCH', queue('edited'), { priority: 2 });
  expect((await install.cli(['config', 'set', 'edited', file])).code).toBe(0);
  expect((await call('GET', queue('edited'))).body).toEqual({ priority: 3 });
});

test('deleting a policy that was never saved is not audited', async () => {
  const before = await auditSize();
  expect((await call('DELETE', queue('default'))).status).toBe(204);
  expect(await auditSize()).toBe(before);
});
