import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createFolder } from '../support/child.ts';
import { createDatabase } from '../support/database.ts';
import { SIGNING_SECRET } from '../support/keys.ts';
import { run, startServer } from '../support/process.ts';
import { postgresProgram } from '../support/programs.ts';
import { startReceiver } from '../support/receiver.ts';
import { output } from './command.ts';

test('a dump restored under another role delivers its unfinished jobs, under their ids', async () => {
  const [folder, receiver] = [createFolder(), await startReceiver()];
  const [old, restored] = [await createDatabase(), await createDatabase({ schema: false })];
  onTestFinished(() => Promise.all([old.drop(), restored.drop(), receiver.stop(), folder.remove()]));
  expect((await run(['setup'], { DATABASE_URL: old.url })).code).toBe(0);
  const [{ id }] = await old.sql`SELECT stafett.enqueue(url => ${receiver.url}, payload => '[1]') AS id`;

  const dump = join(folder.path, 'stafett.dump');
  await output(await postgresProgram('pg_dump'), ['--format=custom', '--schema=stafett', `--file=${dump}`, old.url]);
  await restored.admin.unsafe(`GRANT CREATE ON DATABASE ${restored.name} TO ${restored.role}`);
  await output(await postgresProgram('pg_restore'), ['--no-owner', `--dbname=${restored.url}`, dump]);

  const deliver = await startServer(['deliver'], {
    DATABASE_URL: restored.url,
    STAFETT_SIGNING_SECRET: SIGNING_SECRET,
  });
  onTestFinished(() => deliver.kill());
  const [delivery] = await receiver.waitFor();
  expect([delivery.headers['webhook-id'], delivery.verify()]).toEqual([id, true]);
});
