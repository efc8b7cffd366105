// Rewrites packages/store/schema.sql from the built command's migrations. Run `pnpm build` first.
import { writeFile } from 'node:fs/promises';
import { startChild } from '../test/support/child.ts';
import { createDatabase } from '../test/support/database.ts';
import { type Finished, finish, run } from '../test/support/process.ts';
import { postgresProgram } from '../test/support/programs.ts';

const HEADER = '-- What the migrations add up to, for reading and diffing. Written by scripts/dump-schema.ts.\n\n';
/** Lines that differ by run or by Postgres version, and say nothing of the schema. */
const NOISE = /^(--( .*)?|SET \w+ = .*;|SELECT pg_catalog\.set_config.*|\\(un)?restrict .*)\n/gm;

function output({ code, stdout, stderr }: Finished): string {
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

const database = await createDatabase();
try {
  output(await run(['setup'], { DATABASE_URL: database.url }));
  const args = ['--schema-only', '--schema=stafett', '--no-owner', database.url];
  const dump = output(await finish(startChild(await postgresProgram('pg_dump'), args)));
  const body = dump.replace(NOISE, '').replace(/\n{3,}/g, '\n\n');
  await writeFile(new URL('../packages/store/schema.sql', import.meta.url), `${HEADER}${body.trim()}\n`);
} finally {
  await database.drop();
}
