import { listDestinations } from '@stafett/store/operations/destinations';
import { findJobIds } from '@stafett/store/operations/find-jobs';
import { readQueueCounts, readTotalCounts } from '@stafett/store/operations/queue-counts';
import { listUsedSubQueues } from '@stafett/store/operations/scope';
import { readSeries } from '@stafett/store/operations/series';
import { withUnfinishedJobs } from '@stafett/store/policy/unfinished';
import { openPostgres } from '@stafett/store/postgres';
import { setup } from '@stafett/store/setup';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { seed } from './seed.ts';

/** A database with no process on it, so that nothing folds or expires behind a test's back. */
async function open() {
  const created = await createDatabase();
  const database = openPostgres(created.url, { poolSize: 1 });
  onTestFinished(() => database.close().then(created.drop));
  await setup(database);
  const { sql } = created;
  async function fold() {
    while ((await sql`SELECT stafett.fold_tallies() AS more`)[0].more);
  }
  return { sql, database, fold };
}

const only = (queue) => [{ queue, subQueue: 'default' }];
const page = { order: 'DESC', limit: 20 };
const DAY = 86_400_000;

const READS = {
  counts: (db) => readQueueCounts(db, null),
  totals: (db) => readTotalCounts(db, null),
  destinations: (db) => listDestinations(db, { scope: null, windowSeconds: 900, limit: 100 }),
  series: (db) => readSeries(db, { scope: null, start: 0, stepMs: 60_000, steps: 1 }),
  'sub-queues': listUsedSubQueues,
  unfinished: (db) => withUnfinishedJobs(db, ['paused']),
  'search by queue': (db) => findJobIds(db, { scope: only('rare') }, page),
  'search by state': (db) => findJobIds(db, { scope: null, state: 'dead' }, page),
  'search by host': (db) => findJobIds(db, { scope: null, destinations: ['https://rare.test'] }, page),
  'search by key': (db) => findJobIds(db, { scope: null, destinationKey: 'none' }, page),
  'search by error': (db) => findJobIds(db, { scope: null, errorType: 'TIMEOUT' }, page),
  due_jobs: (db) => db.query('SELECT stafett.due_jobs()'),
  'pending timeout': (db) => db.query(`SELECT stafett.expire_pending('{"paused": ${DAY}, "later": 1}', 100)`),
  retention: (db) => db.query(`SELECT stafett.expire_finished('{"done": {"succeeded": ${DAY}}}', 100)`),
  fold: (db) => db.query('SELECT stafett.fold_tallies()'),
  tidy: (db) => db.query('SELECT stafett.tidy()::text'),
};

/** What each read adds to one of Postgres's counters, summed over our tables and indexes. */
async function costsOfReads(database, counter, names = '.', reads: object = READS) {
  const costs = {};
  for (const [name, read] of Object.entries(reads)) {
    await database.transaction(async (transaction) => {
      const total = async () => {
        const [{ n }] = await transaction.query(`
          SELECT sum(${counter})::int AS n FROM pg_class WHERE relnamespace = 'stafett'::regnamespace AND relname ~ '${names}'`);
        return n;
      };
      const before = await total();
      await read({ query: (...call) => transaction.query(...call), transaction: (work) => work(transaction) });
      costs[name] = (await total()) - before;
    });
  }
  return costs;
}

test('the empty pages that a burst leaves behind are not read', async () => {
  const { sql, database } = await open();
  // Rows that were rolled back can be vacuumed whatever snapshots are open.
  const burst = sql.begin(async (transaction) => {
    await transaction`INSERT INTO stafett.lane_changes (queue, sub_queue, destination)
      SELECT 'default', 'default', repeat('x', 1500) FROM generate_series(1, 5000)`;
    throw new Error('roll back');
  });
  await expect(burst).rejects.toThrow('roll back');
  await sql`VACUUM ANALYZE stafett.lane_changes`;
  expect(await sql`SELECT pg_relation_size('stafett.lane_changes') >= 1000 * 8192 AS large`).toEqual([{ large: true }]);
  const pages = await costsOfReads(database, 'pg_stat_get_xact_blocks_fetched(oid)', '^lane_changes');
  expect(pages.counts).toBeGreaterThan(0);
  for (const name in READS) expect.soft(pages[name], name).toBeLessThan(100);
});

test('counts, lists, searches and chores read no more rows when there are more destinations', async () => {
  const { sql, database, fold } = await open();
  await sql`INSERT INTO stafett.pauses VALUES ('paused', '')`;
  for (const state of ['pending', 'dead'] as const) {
    await seed(sql, { count: 5, state, queue: 'rare', host: 'rare.test', errorType: 'TIMEOUT', ageSeconds: 600 });
  }

  async function rowsReadAfterAdding(count, host) {
    const many = { count, hosts: count, host };
    await seed(sql, { ...many, state: 'pending', queue: 'paused' });
    await seed(sql, { ...many, state: 'pending', queue: 'later', ageSeconds: -3600 });
    await seed(sql, { ...many, state: 'succeeded', queue: 'done' });
    await fold();
    // An index scan counts dead entries too, and a vacuum leaves them while an automatic ANALYZE holds a snapshot.
    await sql`TRUNCATE stafett.lane_changes`;
    return costsOfReads(database, 'pg_stat_get_xact_tuples_returned(oid)');
  }

  const few = await rowsReadAfterAdding(2100, 'a.test');
  const many = await rowsReadAfterAdding(4000, 'b.test');
  expect(few.destinations).toBeGreaterThan(100);
  for (const name in READS) expect.soft(many[name], name).toBeLessThan(few[name] + 1000);
});

test.each([false, true])(
  'plans made for ten tenants read few pages after an import (analyzed: %s)',
  async (analyzed) => {
    const { sql, database } = await open();
    await sql`SELECT stafett.ensure_tenant('first')`;
    for (const table of ['tenants', 'endpoints', 'breakers'])
      await sql`ALTER TABLE stafett.${sql(table)} SET (autovacuum_enabled = off)`;
    const add = (first, last) => sql`
    WITH made AS (
      INSERT INTO stafett.tenants (id, alias, queue, sub_queue, sub_queues)
      SELECT 't' || n, 'a' || n, 'tenant-events', 'default', '{default}' FROM generate_series(${first}::int, ${last}::int) n
      RETURNING number, id),
    opened AS (INSERT INTO stafett.breakers SELECT 'other', id, 10, now(), now() FROM made)
    INSERT INTO stafett.endpoints (tenant, id, url, patterns, metadata, masked, sealed, pull_token_hash)
    SELECT number, 'e', 'https://a.test', '{%}', '{}', '{}', '', CASE WHEN id <> 't9' THEN id::bytea END FROM made`;
    const publish = (tenant) => (db) => db.query(`SELECT stafett.publish($1::text, 'a', '1')`, [tenant]);
    const reads = {
      'by id': publish('t9'),
      'by alias': publish('a9'),
      unknown: publish('z'),
      pull: (db) => db.query(`SELECT stafett.open_pull('t8')`),
      claim: (db) =>
        db.query(`SELECT count(*) FROM stafett.claim_endpoint_jobs((
        SELECT json_agg(r) FROM (
          SELECT 1 AS request, queue, sub_queue, destination, kind, endpoint, 10 AS count, 0 AS from_ms, 60000 AS lease_ms,
            true AS limited, 5000 AS concurrency, 1000 AS cooldown_ms
          FROM stafett.jobs LIMIT 1) r), gen_random_uuid(), 1000)`),
    };
    const pagesRead = () =>
      costsOfReads(database, 'pg_stat_get_xact_blocks_fetched(oid)', '^(tenants|endpoints|breakers)', reads);

    await add(1, 10);
    if (analyzed) await sql`ANALYZE stafett.tenants, stafett.endpoints`;
    expect(Math.min(...Object.values(await pagesRead()))).toBeGreaterThan(0);
    await add(11, 20_000);
    const pages = await pagesRead();
    for (const name in reads) expect.soft(pages[name], name).toBeLessThan(50);
  },
);

test('the counts of a few queues read no rows of the others', async () => {
  const { sql, database } = await open();
  await sql`INSERT INTO stafett.sub_queue_tallies SELECT 'q' || n, 'default', 1, 0, 1, 0, now() FROM generate_series(1, 5000) n`;
  const costs = await costsOfReads(database, 'pg_stat_get_xact_tuples_returned(oid)', '^sub_queue_tallies', {
    all: READS.counts,
    one: (db) => readQueueCounts(db, only('q7')),
    names: (db) => listUsedSubQueues(db, ['q7']),
  });
  expect(costs).toEqual({ all: 5000, one: 1, names: 1 });
});

test('the oldest due job of all queues is found behind those whose first job has been claimed', async () => {
  const { sql, database, fold } = await open();
  const add = async (queue, minutes) =>
    (await seed(sql, { count: 1, state: 'pending', queue, ageSeconds: minutes * 60 }))[0];
  const claimed = [await add('a', 90), await add('b', 80), await add('c', 70)];
  await Promise.all([add('b', 10), add('c', 40), add('d', 30), add('a', -60)]);
  await fold();
  await sql`UPDATE stafett.pending SET claim = gen_random_uuid(), lease_until = now() + interval '1 hour'
    WHERE job_id IN ${sql(claimed)}`;
  const { oldestDueAgeMs, ...counts } = await readTotalCounts(database, null);
  expect([Math.floor(oldestDueAgeMs / 600_000), counts]).toMatchObject([4, { pending: 4, in_flight: 3 }]);
});

test('the oldest due job and the number due are exact before a fold, after it, and while jobs are in flight', async () => {
  const { sql, database, fold } = await open();
  const expectOldest = async (minutes, due) => {
    for (const { oldestDueAgeMs } of [
      ...(await readQueueCounts(database, null)),
      await readTotalCounts(database, null),
    ]) {
      expect(oldestDueAgeMs && Math.floor(oldestDueAgeMs / 600_000) * 10).toBe(minutes);
    }
    expect(await sql`SELECT stafett.due_jobs()::int AS due`).toEqual([{ due }]);
  };
  const add = async (host, minutes, state = 'pending') =>
    (await seed(sql, { count: 1, state, host, ageSeconds: minutes * 60 }))[0];
  const claim = (id) => sql`
    UPDATE stafett.pending SET claim = gen_random_uuid(), lease_until = now() + interval '1 hour' WHERE job_id = ${id}`;

  await add('later.test', -60);
  await expectOldest(null, 0);
  const [first, second] = [
    await add('a.test', 50),
    await add('a.test', 40),
    await add('b.test', 30),
    await add('a.test', 20),
  ];
  await expectOldest(50, 4);
  await fold();
  await expectOldest(50, 4);
  await claim(first);
  await expectOldest(40, 4);
  await claim(second);
  await expectOldest(30, 4);
  await add('c.test', 60, 'waiting');
  await expectOldest(60, 4);
});

test('among thousands of destinations, dead jobs rank above retries, and a success shows as recovered', async () => {
  const { sql, database, fold } = await open();
  const tally = (host, minutesAgo, figures) => sql`
    INSERT INTO stafett.lane_changes ${sql({
      at: new Date(Date.now() - minutesAgo * 60_000),
      queue: 'default',
      sub_queue: 'default',
      destination: `https://${host}`,
      ...figures,
    })}`;
  const failure = { failed_attempts: 1, error_type: 'HTTP_503' };
  const list = () => listDestinations(database, { scope: null, windowSeconds: 900, limit: 6 });
  await seed(sql, { count: 2000, hosts: 2000, state: 'succeeded' });
  await tally('down.test', 25, { ...failure, stored: 320, dead: 320, failed_attempts: 320 });
  for (const n of [1, 2, 3, 4, 5]) await tally(`retried${n}.test`, 1, { ...failure, stored: 1 });
  await fold();
  const down = { destination: 'https://down.test', dead: 320, status: 'failing', last_success_at: null };
  expect(await list()).toMatchObject([down, ...Array(5).fill({ failed_attempts: 1, status: 'failing' })]);

  await tally('retried1.test', 0, { succeeded: 1 });
  for (const step of [async () => {}, fold]) {
    await step();
    expect((await list())[5]).toMatchObject({
      destination: 'https://retried1.test',
      status: 'recovered',
      success_rate: 0.5,
      last_success_at: expect.any(Date),
    });
  }
});
