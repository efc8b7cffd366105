import { findJobIds } from '@stafett/store/operations/find-jobs';
import { countJobs } from '@stafett/store/operations/match-jobs';
import { openPostgres } from '@stafett/store/postgres';
import { setup } from '@stafett/store/setup';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { seed } from './seed.ts';

let created;
let database;
const jobs = [];

// Each table holds more rows than a search glances at, with rare jobs hidden behind common ones at both ends.
beforeAll(async () => {
  created = await createDatabase();
  database = openPostgres(created.url);
  await setup(database);
  for (const state of ['waiting', 'pending', 'in_flight', 'succeeded', 'dead', 'cancelled'] as const) {
    const fails = !['waiting', 'succeeded'].includes(state);
    const bulk = ['waiting', 'pending', 'dead'].includes(state) ? 2200 : 50;
    for (const group of [
      { count: bulk, host: 'ends.test', ageSeconds: 300 },
      { count: 2 * bulk + 100, host: 'most.test', ageSeconds: 200, errorType: fails ? 'TIMEOUT' : undefined },
      {
        count: 30,
        host: 'rare.test',
        hosts: 10,
        ageSeconds: 200,
        queue: 'mail',
        errorType: fails ? 'HTTP_503' : undefined,
      },
      { count: 30, host: 'rare.test', hosts: 10, ageSeconds: 200, queue: 'mail', subQueue: 'low' },
      { count: bulk, host: 'ends.test', ageSeconds: 100 },
    ]) {
      const ids = await seed(created.sql, { ...group, state, overSeconds: 90 });
      for (const [n, id] of ids.entries()) {
        jobs.push({
          id,
          state: state === 'waiting' ? 'pending' : state,
          name: `${group.queue ?? 'default'}.${group.subQueue ?? 'default'}`,
          destination: `https://${group.hosts ? `h${n % group.hosts}.` : ''}${group.host}`,
          errorType: group.errorType,
          createdAt: Number.parseInt(id.replace('-', '').slice(0, 12), 16),
        });
      }
    }
    // Half of the counts are folded into the tallies, and half are still deltas.
    if (state === 'in_flight') await created.sql`SELECT stafett.fold_tallies()`;
  }
  jobs.sort((a, b) => (a.id < b.id ? -1 : 1));
});

afterAll(async () => {
  await database?.close();
  await created?.drop();
});

test('a search finds what testing every job finds, whichever way it reads the tables', async () => {
  const maybe = (value) => fc.oneof(fc.constant(undefined), value);
  const seldom = (value) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });
  const job = fc.nat(jobs.length - 1).map((index) => jobs[index]);
  const searches = fc.record({
    names: maybe(fc.subarray(['default.default', 'mail.default', 'mail.low'])),
    state: maybe(fc.constantFrom('pending', 'pending', 'in_flight', 'succeeded', 'dead', 'cancelled')),
    destinations: maybe(
      fc.subarray(['https://most.test', 'https://h3.rare.test', 'https://none.test'], { minLength: 1 }),
    ),
    errorType: maybe(fc.constantFrom('TIMEOUT', 'http_503', 'HTTP_404')),
    from: seldom(job.map(({ createdAt }) => new Date(createdAt).toISOString())),
    to: seldom(job.map(({ createdAt }) => new Date(createdAt).toISOString())),
    after: seldom(job.map(({ id }) => id)),
    before: seldom(job.map(({ id }) => id)),
    order: fc.constantFrom('ASC', 'DESC'),
    limit: fc.constantFrom(1, 4, 50),
  });

  await fc.assert(
    fc.asyncProperty(searches, async ({ names, order, limit, ...filter }) => {
      const expected = jobs
        .filter(
          (job) =>
            (!names || names.includes(job.name)) &&
            (!filter.state || job.state === filter.state) &&
            (!filter.destinations || filter.destinations.includes(job.destination)) &&
            (!filter.errorType || job.errorType === filter.errorType.toUpperCase()) &&
            (!filter.from || job.createdAt >= Date.parse(filter.from)) &&
            (!filter.to || job.createdAt < Date.parse(filter.to)) &&
            (!filter.after || job.id > filter.after) &&
            (!filter.before || job.id < filter.before),
        )
        .map(({ id }) => id);
      if (order === 'DESC') expected.reverse();
      const scope = names?.map((name) => ({ queue: name.split('.')[0], subQueue: name.split('.')[1] })) ?? null;
      expect(await findJobIds(database, { ...filter, scope }, { order, limit })).toEqual(expected.slice(0, limit));
      expect(await countJobs(database, { ...filter, scope })).toBe(expected.length);
    }),
    { seed: 7, numRuns: 150 },
  );
});
