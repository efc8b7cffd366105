import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { errorType, OperatorError } from '@stafett/core/log';
import type { Database, Parameter, Queryable } from './database.ts';
import { lockFolder } from './folder-lock.ts';

const BYTEA = 17;
const INT8 = 20;

/** Postgres in this process, for development. It runs one statement or transaction at a time, and does not fsync. */
export async function openEmbedded(dataDir: string): Promise<Database> {
  const library = await import('@electric-sql/pglite').catch((error) => {
    if (errorType(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new OperatorError('This build of Stafett has no embedded database. Set DATABASE_URL to a Postgres server.');
  });
  const folder = resolve(dataDir);
  const release = await lockFolder(folder);
  const engine = await start(library.PGlite, folder).catch(async (error) => {
    await release();
    throw error;
  });
  let closing: Promise<void> | undefined;

  return {
    ...queryable(engine),
    transaction: (work) =>
      engine.transaction((transaction) =>
        work({
          ...queryable(transaction),
          async script(text) {
            await transaction.exec(text);
          },
        }),
      ),
    async listen(channel, onNotification) {
      const unlisten = await engine.listen(`"${channel}"`, (payload) => onNotification(payload));
      return { close: async () => (closing ? undefined : unlisten()) };
    },
    close() {
      // The empty transaction waits its turn behind whatever is under way.
      closing ??= engine
        .transaction(async () => {})
        .finally(() => engine.close())
        .finally(release);
      return closing;
    },
  };
}

async function start(Engine: typeof PGlite, folder: string): Promise<PGlite> {
  const data = join(folder, 'postgres');
  // A first start takes seconds. One that was interrupted leaves files that Postgres cannot open, and no jobs.
  const unfinished = join(folder, 'creating');
  if (existsSync(unfinished)) await rm(data, { recursive: true, force: true });
  if (!existsSync(data)) await writeFile(unfinished, '');
  const engine = await Engine.create(data, {
    parsers: { [INT8]: (text) => text, [BYTEA]: (text) => Buffer.from(text.slice(2), 'hex') },
    serializers: { [BYTEA]: (bytes: Uint8Array) => `\\x${Buffer.from(bytes).toString('hex')}` },
  });
  await rm(unfinished, { force: true });
  return engine;
}

function queryable(source: Pick<PGlite, 'query'>): Queryable {
  return {
    async query<Row>(text: string, parameters: readonly Parameter[] = []) {
      return (await source.query<Row>(text, [...parameters])).rows;
    },
  };
}
