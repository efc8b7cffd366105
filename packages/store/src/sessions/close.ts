import type { Queryable } from '../database.ts';

export async function closeSession(queryable: Queryable, idHash: Uint8Array): Promise<void> {
  await queryable.query('DELETE FROM stafett.sessions WHERE id_hash = $1::bytea', [idHash]);
}
