import type { Log } from '@stafett/core/log';
import type { Queryable } from '../database.ts';

/** Its caller has given up by then, if it lives at all. */
const STRANDED_SECONDS = 10;

/**
 * A statement commits only once its answer is written. If that outgrows the socket's buffer while the caller is frozen
 * or cut off, its jobs and its destination stay locked, with no lease to lapse. No timeout of Postgres ends that wait.
 */
export async function endStrandedStatements(database: Queryable, log: Log): Promise<void> {
  const ended = await database.query<{ pid: number }>(
    `SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity
     WHERE datname = current_database() AND usename = current_user
       AND state <> 'idle' AND wait_event IN ('ClientWrite', 'ClientRead')
       AND query_start < now() - make_interval(secs => $1::float8)
       AND query ~ '^SELECT .* FROM stafett[.](claim|renew|record|rescue|promote)[(]'`,
    [STRANDED_SECONDS],
  );
  for (const { pid } of ended)
    log.warn('ended a database session that held jobs for a silent process', { session: pid });
}
