import type { Database } from '../database.ts';
import { readPolicy } from './read.ts';
import { writeRoutes } from './routes.ts';
import { touchPolicy } from './version.ts';
import { lockPolicy } from './write.ts';

// Finished jobs count too: their retention and the routes that read them need the queue. The two seconds let a
// submit land that another replica took just before it heard of the removal.
const DRAINED = `scope = 'removed' AND written_at < clock_timestamp() - interval '2 seconds' AND name NOT IN (
  SELECT queue FROM stafett.lane_counts
  WHERE queue = ANY (ARRAY(SELECT name FROM stafett.policy_entries WHERE scope = 'removed'))
    AND unfinished + succeeded + dead + cancelled > 0)`;

/** Forgets the removed queues that hold no job any more, and names them. */
export async function forgetDrained(database: Database): Promise<string[]> {
  const due = await database.query(`SELECT 1 FROM stafett.policy_entries WHERE ${DRAINED} LIMIT 1`);
  if (due.length === 0) return [];
  return database.transaction(async (transaction) => {
    await lockPolicy(transaction);
    const gone = await transaction.query<{ name: string }>(
      `WITH gone AS (DELETE FROM stafett.policy_entries WHERE ${DRAINED} RETURNING name),
         resumed AS (DELETE FROM stafett.pauses WHERE queue IN (SELECT name FROM gone))
       SELECT name FROM gone`,
    );
    await writeRoutes(transaction, (await readPolicy(transaction)).state);
    await touchPolicy(transaction);
    return gone.map(({ name }) => name);
  });
}
