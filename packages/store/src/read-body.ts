import type { Queryable } from './database.ts';

export async function readBody(database: Queryable, id: string): Promise<Buffer | undefined> {
  const [row] = await database.query<{ body: Buffer }>('SELECT body FROM stafett.jobs WHERE id = $1::text::uuid', [id]);
  return row?.body;
}
