import type { Database } from '@stafett/store/database';
import { openEmbedded } from '@stafett/store/embedded';
import { isUnavailable } from '@stafett/store/errors';
import { openPostgres } from '@stafett/store/postgres';
import { checkSchema, setup } from '@stafett/store/setup';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createFolder } from '../support/child.ts';
import { createDatabase } from '../support/database.ts';
import { startPgBouncer } from '../support/pgbouncer.ts';
import { until } from '../support/until.ts';

const drivers = {
  async postgres() {
    const server = await createDatabase();
    return { database: openPostgres(server.url), remove: server.drop };
  },
  async pgbouncer() {
    const server = await createDatabase();
    const pooler = await startPgBouncer(server.url, { poolSize: 3 });
    return { database: openPostgres(pooler.url), remove: () => pooler.stop().then(server.drop) };
  },
  async embedded() {
    const folder = createFolder();
    return { database: await openEmbedded(folder.path), remove: folder.remove };
  },
};

describe.each(Object.keys(drivers))('%s', (name) => {
  let database: Database;
  let remove: () => unknown;
  beforeAll(async () => {
    ({ database, remove } = await drivers[name]());
    await setup(database);
    await database.query('CREATE TABLE stafett.scratch (n int PRIMARY KEY)');
  });
  afterAll(async () => {
    await database.close();
    await remove();
  });

  test('has a schema that fits after setup', async () => {
    await expect(checkSchema(database)).resolves.toBeUndefined();
    expect(await setup(database)).toEqual({ applied: 0 });
  });

  test('gives the promised types, also once a statement is prepared', async () => {
    const bytes = Buffer.from([0, 255, 92, 39]);
    for (let round = 0; round < 3; round++) {
      const [row] = await database.query(
        `SELECT $1::bytea AS bytes, $2::timestamptz AS time, $3::text::json AS json, $3::text::jsonb AS jsonb,
           $4::int4 AS int4, $5::float8 AS float8, $6::int8 AS int8, 1::int8 AS small, 1.50::numeric AS numeric,
           $7::bool AS bool, $8::text AS nothing, $9::text AS text, $4::int4::int2 AS int2,
           ARRAY['a', 'b,"c', NULL] AS texts, ARRAY[1, 2]::int8[] AS int8s, ARRAY[$1::bytea] AS blobs`,
        [bytes, '2030-01-02T03:04:05.678+01:00', '{"a":["é"]}', 7, 0.1, '9007199254740993', false, null, "😀'\\"],
      );
      expect(row).toStrictEqual({
        bytes,
        time: new Date('2030-01-02T02:04:05.678Z'),
        json: { a: ['é'] },
        jsonb: { a: ['é'] },
        int4: 7,
        float8: 0.1,
        int8: '9007199254740993',
        small: '1',
        numeric: '1.50',
        bool: false,
        nothing: null,
        text: "😀'\\",
        int2: 7,
        texts: ['a', 'b,"c', null],
        int8s: ['1', '2'],
        blobs: [bytes],
      });
    }
  });

  test('gives the SQLSTATE of an error, which is no outage', async () => {
    const error = await database.query('SELECT 1 / $1::int', [0]).catch((caught) => caught);
    expect(error.code).toBe('22012');
    expect(isUnavailable(error)).toBe(false);
  });

  test('commits a transaction that returns, and rolls back one that throws', async () => {
    const insert = (transaction, n) => transaction.query('INSERT INTO stafett.scratch VALUES ($1::int)', [n]);
    const result = await database.transaction(async (transaction) => {
      await transaction.script('INSERT INTO stafett.scratch VALUES (1); INSERT INTO stafett.scratch VALUES (2)');
      return ['kept'];
    });
    const failure = database.transaction(async (transaction) => {
      await insert(transaction, 3);
      throw new Error('changed my mind');
    });
    await expect(failure).rejects.toThrow('changed my mind');
    // An error that the work swallows must not pass for a commit.
    await expect(database.transaction((transaction) => insert(transaction, 1).catch(() => {}))).rejects.toThrow();
    expect(result).toEqual(['kept']);
    expect(await database.query('SELECT n FROM stafett.scratch ORDER BY n')).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('gives each of many concurrent callers its own answer', async () => {
    const numbers = Array.from({ length: 200 }, (_, n) => n);
    const ask = async (queryable, n) => (await queryable.query(`SELECT $1::int + ${n % 3} AS n`, [n - (n % 3)]))[0].n;
    const answers = numbers.map((n) => (n % 5 ? ask(database, n) : database.transaction((inner) => ask(inner, n))));
    expect(await Promise.all(answers)).toEqual(numbers);
  });

  // LISTEN needs a session, which a transaction pooler does not give.
  if (name === 'pgbouncer') return;

  test('notifies each listener until it closes', async () => {
    const first = [];
    const second = [];
    const listener = await database.listen('some_channel', (payload) => first.push(payload));
    await database.listen('some_channel', (payload) => second.push(payload));
    await database.query("SELECT pg_notify('some_channel', 'one')");
    await until(() => first.length === 1);
    await listener.close();
    await database.query("SELECT pg_notify('some_channel', 'two')");
    await until(() => second.length === 2);
    expect([first, second]).toEqual([['one'], ['one', 'two']]);
  });
});
