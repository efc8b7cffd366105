import type { Queryable } from '../database.ts';

/** The database's time in milliseconds since 1970, rounded up: every stored job was created before it. */
export async function readClock(queryable: Queryable): Promise<number> {
  const [row] = await queryable.query<{ now: number }>(
    `SELECT floor(date_part('epoch', clock_timestamp()) * 1000) + 1 AS now`,
  );
  return (row as { now: number }).now;
}
