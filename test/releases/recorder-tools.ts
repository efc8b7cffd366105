// What every recorder of a release's data needs.
import type { Json, RequestOptions } from '../support/api.ts';
import { startChild } from '../support/child.ts';
import type { Install } from '../support/install.ts';
import { finish } from '../support/process.ts';
import { postgresProgram } from '../support/programs.ts';

/** Lines that differ by run, or that only psql or some builds of Postgres accept. The test creates the schema. */
const UNPORTABLE =
  /^(--( .*)?|SET transaction_timeout = .*|\\(un)?restrict .*|.* SET COMPRESSION lz4;|CREATE SCHEMA stafett;)\n/gm;

export async function call(install: Install, method: string, path: string, options?: RequestOptions): Promise<Json> {
  const { status, text, body } = await install.api(method, path, options);
  if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${text}`);
  return body;
}

export async function dump({ database }: Install): Promise<string> {
  const args = ['--schema=stafett', '--no-owner', '--inserts', database.url];
  const pgDump = startChild(await postgresProgram('pg_dump'), args, { env: { PGTZ: 'UTC' } });
  const { code, stdout, stderr } = await finish(pgDump);
  if (code !== 0) throw new Error(stderr);
  return stdout.replace(UNPORTABLE, '').replace(/\n{3,}/g, '\n\n');
}
