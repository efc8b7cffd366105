import { claim } from '@stafett/store/claims/claim';
import { openPostgres } from '@stafett/store/postgres';
import { setup } from '@stafett/store/setup';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { askFor } from './asks.ts';

test("a claim stops at 16 MiB of one lane's bodies, and still gives the next lane a job", async () => {
  const server = await createDatabase();
  const database = openPostgres(server.url);
  onTestFinished(() => database.close().then(server.drop));
  await setup(database);
  await server.sql`
    SELECT stafett.enqueue(url => 'http://large.test', options => jsonb_build_object('body', repeat('x', 1048576))),
      stafett.enqueue(url => 'http://small.test')
    FROM generate_series(1, 20)`;
  const answers = await claim(database, [askFor('http://large.test', 20), askFor('http://small.test', 20)]);
  expect(answers.map(({ jobs }) => jobs.length)).toEqual([16, 1]);
});
