import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createAuthority } from '../support/certificates.ts';
import { createFolder, startChild } from '../support/child.ts';
import { createDatabase } from '../support/database.ts';
import { API_KEY, SIGNING_SECRET } from '../support/keys.ts';
import { freePort } from '../support/ports.ts';
import { finish, run, STAFETT, spawnStafett, startServer } from '../support/process.ts';
import { startReceiver } from '../support/receiver.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { until } from '../support/until.ts';

const folder = createFolder();
let database: Awaited<ReturnType<typeof createDatabase>>;
let givingUp: ReturnType<typeof run>;

beforeAll(async () => {
  // It takes ten seconds, so it runs beside the other tests.
  givingUp = run(['enqueue'], { DATABASE_URL: `postgresql://app:hunter2@127.0.0.1:${await freePort()}/app` });
  database = await createDatabase();
  expect(await run(['setup'], { DATABASE_URL: database.url })).toMatchObject({ code: 0 });
});

afterAll(async () => {
  await database.drop();
  folder.remove();
});

function file(name, text) {
  writeFileSync(join(folder.path, name), text);
  return join(folder.path, name);
}

function owned(child) {
  onTestFinished(() => child.kill());
  return child;
}

const start = async (args, env = {}) => owned(await startServer(args, { DATABASE_URL: database.url, ...env }));
const status = async (url, init?) => (await fetch(url, init)).status;

describe('settings', () => {
  test('flags beat variables, and the server binds only where it is told', async () => {
    const port = await freePort();
    const env = { STAFETT_HOST: 'unused.invalid', STAFETT_PORT: 1, DATABASE_URL: 'postgresql://127.0.0.1:1/unused' };
    const flags = ['--host', '127.0.0.2', '--port', `${port}`, '--database-url', database.url];
    const server = await start(['deliver', ...flags], env);
    expect(server.port).toBe(port);
    expect(await status(`http://127.0.0.2:${port}/healthz`)).toBe(200);
    await expect(fetch(`http://127.0.0.1:${port}/healthz`)).rejects.toThrow();
    expect(await status(`http://127.0.0.2:${port}/v1/jobs`, { method: 'POST' })).toBe(404);
  });

  test('an env file, secret files and env: references reach both roles', async () => {
    const receiver = await startReceiver();
    onTestFinished(receiver.stop);
    const config = `queues:
      calls:
        callback: { url: "${receiver.url}/call", auth: { type: bearer, secret_ref: "env:CALL_TOKEN" } }`;
    const lines = [
      `export DATABASE_URL_FILE="${file('url', `${database.url}\n`)}"`,
      `STAFETT_API_KEY_FILE='${file('key', `${API_KEY}\r\n`)}'`,
      `STAFETT_SIGNING_SECRET_FILE=${file('secret', `\uFEFF${SIGNING_SECRET}\n`)}`,
      `STAFETT_CONFIG=${file('queues.yaml', config)}`,
      `STAFETT_CALLBACK_ALLOWLIST=${receiver.url}`,
      'CALL_TOKEN=from-the-file # a comment',
      'STAFETT_PORT=1',
      'STAFETT_CONCURENCY=5',
    ];
    const args = ['--env-file', file('both.env', `\uFEFF${lines.join('\r\n')}\r\n`)];
    const api = await start(['enqueue', ...args], { DATABASE_URL: undefined });
    await start(['deliver', ...args], { DATABASE_URL: undefined });

    const submit = { method: 'POST', headers: { 'x-api-key': API_KEY }, body: '{"queue":"calls","payload":1}' };
    expect(await status(`${api.url}/v1/jobs`, submit)).toBe(202);
    const [received] = await receiver.waitFor(1);
    expect(received.headers.authorization).toBe('Bearer from-the-file');
    expect(received.verify()).toBe(true);
    expect(api.port).not.toBe(1);
    expect(api.stderr().match(/name=STAFETT_CONCURENCY nearest=STAFETT_CONCURRENCY/g)).toHaveLength(1);
  });

  test("runqy's and rdq's names start the API", async () => {
    const { hostname, port, username, password, pathname } = new URL(database.url);
    const wanted = await freePort();
    const server = await start(['enqueue', '--db-name', pathname.slice(1)], {
      DATABASE_URL: undefined,
      DATABASE_HOST: hostname,
      DATABASE_PORT: port,
      DATABASE_USER: username,
      DATABASE_PASSWORD: password,
      STAFETT_HOST: undefined,
      STAFETT_PORT: undefined,
      RDQ_ADDR: `127.0.0.1:${wanted}`,
      RUNQY_API_KEY: API_KEY,
    });
    expect(server.port).toBe(wanted);
    expect(await status(`${server.url}/v1/jobs`, { method: 'POST' })).toBe(401);
  });

  test('a certificate and its key make the API serve HTTPS, and a wrong pair stops the start', async () => {
    const authority = await createAuthority();
    const { certFile, keyFile } = authority.issue();
    const server = await start(['enqueue'], { STAFETT_TLS_CERT: certFile, STAFETT_TLS_KEY: keyFile });
    const dispatcher = new Agent({ connect: { ca: authority.ca } });
    expect((await request(`${server.url}/readyz`, { dispatcher })).statusCode).toBe(200);
    expect(await server.stop()).toBe(0);

    for (const STAFETT_TLS_KEY of [authority.issue().keyFile, file('empty.pem', '')]) {
      const refused = await run(['enqueue'], {
        DATABASE_URL: database.url,
        STAFETT_TLS_CERT: certFile,
        STAFETT_TLS_KEY,
      });
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('must be a PEM certificate') });
    }
  });

  test('the log has the level and the format asked for', async () => {
    const env = { DATABASE_URL: database.url, STAFETT_LOG_LEVEL: 'warn' };
    expect(await run(['setup'], env)).toEqual({ code: 0, stdout: '', stderr: '' });
    const { stderr } = await run(['setup', '--debug'], { ...env, STAFETT_LOG_FORMAT: 'json' });
    expect(JSON.parse(stderr)).toMatchObject({ level: 'info', event: 'schema ready', applied: 0 });
  });

  test('bad values stop the start with one message that shows no secret', async () => {
    const env = { DATABASE_URL: 'mysql://app:hunter2@db', STAFETT_SIGNING_SECRET: 'whsec_hunter2!', STAFETT_PORT: 'x' };
    const { code, stderr } = await run(['deliver'], env);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /^Bad settings:\n {2}DATABASE_URL .*\n {2}STAFETT_PORT .*\n {2}STAFETT_SIGNING_SECRET .*\n$/,
    );
    expect(stderr).not.toContain('hunter2');
  });
});

describe('starting', () => {
  test('a role with no schema says what to run, or runs it when asked', async () => {
    const fresh = await createDatabase();
    onTestFinished(fresh.drop);
    const text = await run(['enqueue'], { DATABASE_URL: fresh.url });
    expect(text).toMatchObject({ code: 1, stderr: expect.stringContaining('Run `stafett setup`') });
    const json = await run(['deliver'], { DATABASE_URL: fresh.url, STAFETT_LOG_FORMAT: 'json' });
    expect(json.code).toBe(1);
    expect(JSON.parse(json.stderr)).toMatchObject({ level: 'error', reason: text.stderr.trim() });

    const server = await start(['deliver'], { DATABASE_URL: fresh.url, STAFETT_SETUP_ON_START: 'yes' });
    expect(await status(`${server.url}/readyz`)).toBe(200);
  });

  test('a database that does not exist is reported without a wait', async () => {
    const { code, stderr } = await run(['deliver'], {
      DATABASE_URL: Object.assign(new URL(database.url), { pathname: '/missing' }).href,
    });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^The database .* does not exist/);
  });

  test('a signal ends the wait for the database', async () => {
    const child = owned(spawnStafett(['deliver'], { DATABASE_URL: `postgresql://127.0.0.1:${await freePort()}/app` }));
    await child.waitForLog('waiting for the database');
    expect(await child.stop()).toBe(0);
  });

  test('an uncaught error ends the process, and its message is not shown', async () => {
    const preload = file(
      'crash.cjs',
      'process.on("SIGUSR2", () => Promise.reject(new URIError("https://hunter2.test")))',
    );
    const server = await start(['deliver'], { NODE_OPTIONS: `--require ${preload}` });
    expect(await server.stop('SIGUSR2')).toBe(1);
    expect(server.logs()).toContain('Unexpected error: URIError');
    expect(server.logs()).not.toContain('hunter2');
  });
});

describe('probes', () => {
  test('both roles wait for the database, are unready while it is gone, and come back', async () => {
    const proxy = await startTcpProxy(database.url);
    onTestFinished(proxy.stop);
    proxy.blackhole();
    const starting = Promise.all(['enqueue', 'deliver'].map((role) => start([role], { DATABASE_URL: proxy.url })));
    await until(() => proxy.open() >= 2);
    proxy.heal();
    proxy.cut();
    const servers = await starting;
    const all = (path) => Promise.all(servers.map(({ url }) => status(url + path)));
    expect(await all('/readyz')).toEqual([200, 200]);

    for (const server of servers) {
      const samples = (await server.metrics()).split('\n').filter((line) => /^\w/.test(line));
      expect(samples).toContainEqual(expect.stringMatching(/^stafett_process_resident_memory_bytes \d+/));
      expect(samples.filter((line) => !line.startsWith('stafett_'))).toEqual([]);
    }

    proxy.blackhole();
    expect(await all('/readyz')).toEqual([503, 503]);
    expect(await all('/healthz')).toEqual([200, 200]);
    proxy.heal();
    proxy.cut();
    await until(async () => `${await all('/readyz')}` === '200,200');
  });

  async function openSubmit(server) {
    const submit = httpRequest(`${server.url}/v1/jobs`, { method: 'POST', headers: { expect: '100-continue' } });
    submit.flushHeaders();
    await once(submit, 'continue');
    submit.write('{"url":"http://127.0.0.1:1/never",');
    return submit;
  }

  test('on SIGTERM the API turns unready, finishes its open request, and exits 0', async () => {
    const server = await start(['enqueue'], { STAFETT_DRAIN_TIMEOUT_SECONDS: 3600 });
    const submit = await openSubmit(server);
    server.signal('SIGTERM');
    await server.waitForLog('stopping');
    expect(await status(`${server.url}/readyz`)).toBe(503);
    expect(await status(`${server.url}/healthz`)).toBe(200);

    const [answer] = await once(submit.end('"delay_seconds":86400}'), 'response');
    expect(answer.resume()).toMatchObject({ statusCode: 202, headers: { connection: 'close' } });
    expect(await server.exited).toBe(0);
  });

  test('a request that outlasts the drain timeout is cut', async () => {
    const server = await start(['enqueue'], { STAFETT_DRAIN_TIMEOUT_SECONDS: 0.1 });
    const cut = once(await openSubmit(server), 'error');
    expect(await server.stop('SIGINT')).toBe(0);
    expect(await cut).toMatchObject([{ code: 'ECONNRESET' }]);
  });
});

test.each([
  ['enqueue', 'packages/deliver/'],
  ['deliver', 'packages/enqueue/'],
])('the folder for the %s image runs setup and its role alone', async (role, other) => {
  const main = join(folder.path, role, 'main.js');
  cpSync(join(STAFETT, '..', 'roles', role), join(folder.path, role), { recursive: true });
  expect(readFileSync(main, 'utf8').match(new RegExp(`^// ${other}|import\\("@electric-sql`, 'm'))).toBeNull();

  const env = { DATABASE_URL: database.url, STAFETT_HOST: '127.0.0.1', STAFETT_PORT: 0 };
  const image = (...args) => owned(startChild(process.execPath, [main, ...args], { env }));
  expect(await finish(image('setup'))).toMatchObject({ code: 0, stderr: expect.stringContaining('schema ready') });
  const server = image();
  const [, port] = await server.waitForLog(new RegExp(`listening port=(\\d+) role=${role}`));
  expect(await status(`http://127.0.0.1:${port}/readyz`)).toBe(200);
  expect(await server.stop()).toBe(0);
});

test('a database that stays unreachable is reported, without its password', async () => {
  const { code, stderr } = await givingUp;
  expect(code).toBe(1);
  expect(stderr).toMatch(/waiting for the database.*\nCannot connect to Postgres \(ECONNREFUSED\)/);
  expect(stderr).not.toContain('hunter2');
});
