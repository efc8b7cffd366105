import type { Queryable } from '../database.ts';

/** Whose live session this is, with the database's session secret. */
export async function findSession(
  queryable: Queryable,
  idHash: Uint8Array,
): Promise<{ principal: string; secret: string } | undefined> {
  const [row] = await queryable.query<{ principal: string; secret: string }>(
    `SELECT principal, secret FROM stafett.sessions, stafett.session_secret
     WHERE id_hash = $1::bytea AND expires_at > now()`,
    [idHash],
  );
  return row;
}
