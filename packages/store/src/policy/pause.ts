import type { Queryable } from '../database.ts';

/** Pauses or resumes a whole queue, or one sub-queue. Resuming the whole queue resumes its sub-queues too. */
export async function setPaused(
  queryable: Queryable,
  queue: string,
  paused: boolean,
  subQueue?: string | null,
): Promise<void> {
  const change = paused
    ? 'INSERT INTO stafett.pauses SELECT $1::text, $2::text FROM touched ON CONFLICT DO NOTHING'
    : `DELETE FROM stafett.pauses USING touched WHERE queue = $1::text AND $2::text IN ('', sub_queue)`;
  // The version's row is locked first, as by every other writer of policy, so that no two can deadlock.
  await queryable.query(
    `WITH touched AS (UPDATE stafett.policy_version SET version = version + 1 RETURNING 1) ${change}`,
    [queue, subQueue ?? ''],
  );
}
