import type { Queryable } from '../database.ts';

/** Says, for `forMs`, why these queues are held, and withdraws the word on those that are `released`. */
export async function reportHolds(
  database: Queryable,
  holds: ReadonlyMap<string, string>,
  released: readonly string[],
  forMs: number,
): Promise<void> {
  await database.query(
    `WITH released AS (
       DELETE FROM stafett.queue_holds WHERE queue IN (SELECT json_array_elements_text($2::text::json))
     )
     INSERT INTO stafett.queue_holds
     SELECT key, value, now() + make_interval(secs => $3::float8 / 1000) FROM json_each_text($1::text::json) ORDER BY key
     ON CONFLICT (queue) DO UPDATE SET reason = excluded.reason, until = excluded.until`,
    [JSON.stringify(Object.fromEntries(holds)), JSON.stringify(released), forMs],
  );
}
