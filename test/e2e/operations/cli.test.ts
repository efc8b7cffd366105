import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { request } from '../../support/api.ts';
import { createDatabase } from '../../support/database.ts';
import { type Install, startInstall } from '../../support/install.ts';
import { freePort } from '../../support/ports.ts';
import { startReceiver } from '../../support/receiver.ts';
import { finishWithResult, seed } from './seed.ts';

const PAYLOAD = '{"z":1, "a":1.10,"id":9007199254740993,"s":"é\u2028😀"}';

let install: Install;
beforeAll(async () => {
  install = await startInstall({
    deliverers: 0,
    config: 'queues: { dead: {}, imported: {}, also: {}, run: { workers: true, store_results: true } }',
  });
});
afterAll(() => install?.stop());

const bodiesFor = async (host: string) =>
  (await install.sql`SELECT body FROM stafett.jobs WHERE destination = ${`https://${host}`} ORDER BY id`).map(
    ({ body }) => body.toString(),
  );

function save(text: string | Buffer): string {
  const path = join(install.folder, 'input');
  writeFileSync(path, text);
  return path;
}

describe('job', () => {
  test('a job goes through submit, body, get, cancel and delete with its bytes intact', async () => {
    const args = [
      'https://cli.test/',
      '--payload',
      `@${save(`\ufeff${PAYLOAD}`)}`,
      '-H',
      'X-Note: a\tb',
      '--delay',
      '1h',
    ];
    const id = (await install.cli(['job', 'submit', ...args])).stdout.trim();
    expect((await install.cli(['job', 'body', id])).stdout).toBe(PAYLOAD);
    expect((await install.cli(['job', 'get', id])).stdout).toContain('x-note: a\\u0009b');
    const cancelled = await install.cli(['job', 'cancel', id, 'unknown']);
    expect(cancelled).toMatchObject({
      code: 1,
      stdout: 'Cancelled 1 job.\n',
      stderr: expect.stringContaining('unknown: '),
    });
    expect(JSON.parse((await install.cli(['job', 'delete', id, '--json'])).stdout)).toEqual({ count: 1 });
  });

  test('a destination typed after --url is not sent the API key', async () => {
    const receiver = await startReceiver();
    onTestFinished(() => receiver.stop());
    const { code, stderr } = await install.cli(['job', 'submit', '--url', receiver.url]);
    expect([code, stderr.includes('as an argument'), receiver.connections]).toEqual([1, true, 0]);
  });

  test('a purge needs a selection and consent, and reads a time ago', async () => {
    await seed(install.sql, { count: 3, state: 'dead', queue: 'dead', ageSeconds: 3 * 3600 });
    const [kept] = await seed(install.sql, { count: 1, state: 'dead', queue: 'dead' });
    const purge = (...args) => install.cli(['job', 'purge', '--queue', 'dead', ...args]);
    expect(await purge('--yes')).toMatchObject({ code: 1, stderr: expect.stringContaining('--all') });
    expect(await purge('--to', '2h')).toMatchObject({ code: 1, stderr: expect.stringContaining('Purge 3 dead jobs') });
    expect((await purge('--all', '--dry-run')).stdout).toBe('Would purge 4 dead jobs in queue dead.\n');
    expect((await purge('--to', '2h ago', '--yes')).stdout).toBe('Purged 3 dead jobs in queue dead.\n');
    const { stdout } = await install.cli(['job', 'list', '-q', 'dead']);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split(' ')[0]),
    ).toEqual(['ID', kept]);
  });

  test('a filter reaches every queue, and --all, an empty queue name and a repeated flag do not', async () => {
    await seed(install.sql, { count: 2, state: 'dead', queue: 'also', host: 'down.test' });
    await seed(install.sql, { count: 3, state: 'dead', queue: 'dead', host: 'down.test' });
    await seed(install.sql, { count: 1, state: 'dead', queue: 'also', host: 'other.test' });
    const redrive = (...args) => install.cli(['job', 'redrive', ...args]);
    expect((await redrive('--all')).stdout).toBe('Redrove 0 dead jobs in queue default.\n');
    expect((await redrive('--queue', '', '--destination', 'down.test')).code).toBe(1);
    expect((await redrive('--destination', 'other.test', '--destination', 'down.test')).stderr).toContain('only once');
    expect((await redrive('--destination', 'down.test')).stdout).toBe('Redrove 5 dead jobs in queues also, dead.\n');
    expect((await install.api('GET', '/v1/queues/also')).body.counts).toMatchObject({ pending: 2, dead: 1 });
  });

  test("a worker's result keeps its digits", async () => {
    const id = await finishWithResult(install, 'run', '{"id":\n9007199254740993,"s":"\u009b"}');
    expect((await install.cli(['job', 'get', id])).stdout).toContain('{"id":9007199254740993,"s":"\\u009b"}');
    for (const args of [
      ['get', id],
      ['list', '-q', 'run'],
    ]) {
      const { stdout } = await install.cli(['job', ...args, '--json']);
      expect(stdout).toContain('"id": 9007199254740993');
      const answer = JSON.parse(stdout);
      expect(answer.jobs?.[0] ?? answer).toEqual(await install.job(id));
    }
  });

  test('a wrong key and a wrong address each name the variable to check', async () => {
    expect((await install.cli(['job', 'list'], { STAFETT_API_KEY: 'wrong-0123456789abcdef' })).stderr).toContain(
      'STAFETT_API_KEY',
    );
    const closed = { STAFETT_URL: `http://127.0.0.1:${await freePort()}` };
    expect((await install.cli(['job', 'list'], closed)).stderr).toMatch(/ECONNREFUSED.*STAFETT_URL/);
  });
});

describe('job import', () => {
  const lines = (host, count) => Array.from({ length: count }, (_, n) => `{"url":"https://${host}/","payload":${n}}`);
  const resumeOf = (stderr) => /--resume (\S+)/.exec(stderr)[1];

  test('a file with a BOM, CRLF and blank lines keeps its payloads byte for byte', async () => {
    const job = `{"url":"https://saved.test/", "payload": ${PAYLOAD} }`;
    const file = save(`\ufeff${job}\r\n\r\n  \r\n${job}\r\n{"url":"https://saved.test/","payload":null}`);
    const { stdout } = await install.cli(['job', 'import', file, '--queue', 'imported', '--json']);
    expect(JSON.parse(stdout)).toEqual({ stored: 3, duplicates: 0 });
    expect(await bodiesFor('saved.test')).toEqual([PAYLOAD, PAYLOAD, 'null']);
    expect((await install.api('GET', '/v1/queues/imported')).body.counts.pending).toBe(3);
  });

  test('a bad job is named by its line, and the import resumes there without duplicates', async () => {
    const good = ['', ...lines('resumed.test', 1010)];
    const stopped = await install.cli(['job', 'import', save(good.with(1004, '{"urll":"x"}').join('\n'))]);
    expect(stopped.code).toBe(1);
    expect(stopped.stderr).toMatch(/^Line 1005: urll: .*"url"/m);
    expect(stopped.stderr).toContain('Every job up to line 1001 is stored. Nothing after it is.');
    const resumed = await install.cli(['job', 'import', save(good.join('\n')), '--resume', resumeOf(stopped.stderr)]);
    expect(resumed.stdout).toBe('Stored 10 jobs.\n');
    expect(await bodiesFor('resumed.test')).toEqual(Array.from({ length: 1010 }, (_, n) => `${n}`));
  });

  test('a batch whose answer was lost is not stored twice', async () => {
    const lossy = await startReceiver(async ({ path, body, socket }) => {
      await request('POST', install.url + path, { body });
      socket.destroy();
    });
    onTestFinished(() => lossy.stop());
    const file = save(lines('lost.test', 3).join('\n'));
    const { stderr } = await install.cli(['job', 'import', file], { STAFETT_URL: lossy.url });
    expect(stderr).toContain('Lines 1 to 3 may or may not be stored');
    const resumed = await install.cli(['job', 'import', file, '--resume', resumeOf(stderr)]);
    expect(resumed.stdout).toBe('Stored 0 jobs. Skipped 3 jobs already stored.\n');
  });

  test.each([
    ['cut-off JSON', '{"url":"https://cut.test/"}\n{"url":', /^Line 2 .*\nEvery job up to line 1 is stored/],
    ['an array', '[{"url":"https://array.test/"}]', /^Line 1 is not a JSON object.*\nNothing was stored/],
    ['an indented array', '[\n  {"url":"https://array.test/"}\n]', /^Line 1 .*no \[ \] around them/],
    ['CR line ends', '{"url":"https://cr.test/"}\r{"url":"https://cr.test/"}\r', /^Line 1 .*not with CR alone/],
    ['Latin-1', Buffer.from('{"url":"https://l.test/","body":"é"}', 'latin1'), /^Line 1 is not valid UTF-8/],
    ['an endless line', 'x'.repeat(17 * 1024 * 1024), /^Line 1 is longer than 16 MiB/],
  ])('%s stops it with the cause', async (_name, text, message) => {
    expect(await install.cli(['job', 'import', save(text)])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  });
});

test('queue pause, list, show and resume', async () => {
  await install.cli(['queue', 'pause', 'dead']);
  expect((await install.cli(['queue', 'list'])).stdout).toMatch(/^dead +url .* paused$/m);
  expect((await install.cli(['queue', 'show', 'dead'])).stdout).toMatch(/^retry\.max_attempts +5$/m);
  expect(JSON.parse((await install.cli(['queue', 'resume', 'dead', '--json'])).stdout).paused).toBe(false);
});

describe('doctor', () => {
  async function doctor(env) {
    const { code, stdout } = await install.cli(['doctor', '--json'], env);
    const { checks } = JSON.parse(stdout);
    return {
      code,
      stdout,
      ...Object.fromEntries(checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`])),
    };
  }

  test('passes a sound install', async () => {
    const report = await doctor({ STAFETT_SIGNING_SECRET: install.signingSecret });
    expect(report.code).toBe(0);
    for (const name of ['settings', 'schema', 'listen', 'clock', 'vacuum']) expect(report[name]).toMatch(/^ok/);
  });

  test('names a bad setting, a missing schema and statistics that are off, all at once', async () => {
    const empty = await createDatabase();
    onTestFinished(() => empty.drop());
    await empty.admin.unsafe(`ALTER ROLE ${empty.role} SET track_counts = off`);
    const report = await doctor({ DATABASE_URL: empty.url, STAFETT_CONCURRENCY: 1 });
    expect(report).toMatchObject({
      code: 1,
      settings: expect.stringMatching(/^fail.*STAFETT_CONCURRENCY/),
      schema: expect.stringMatching(/^fail.*stafett setup/),
      stdout: expect.stringContaining('track_counts is off'),
    });
  });

  test('reports a database that does not answer, without its password', async () => {
    const report = await doctor({ DATABASE_URL: `postgres://user:hunter2@127.0.0.1:${await freePort()}/db` });
    expect([report.code, report.stdout.includes('hunter2')]).toEqual([1, false]);
    expect(report.database).toMatch(/^fail.*DATABASE_URL/);
  });
});
