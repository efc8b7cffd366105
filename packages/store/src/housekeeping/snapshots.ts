import type { Log } from '@stafett/core/log';
import type { Queryable } from '../database.ts';
import { listSnapshotHolders } from '../operations/health.ts';

/** On a database that has seen fewer transactions since, an old snapshot holds back too little to matter. */
const TRANSACTIONS = 1000;

/** Makes a check that warns, once for each, of a snapshot that was in vacuum's way at two checks in a row. */
export function watchSnapshots(database: Queryable, log: Log): () => Promise<void> {
  let suspect: string | undefined;
  let warned = false;

  return async () => {
    const [oldest] = await listSnapshotHolders(database);
    const holder = oldest && oldest.transactions >= TRANSACTIONS ? `${oldest.kind} ${oldest.name}` : undefined;
    if (holder !== suspect) {
      if (warned) log.info('the old snapshot has ended', { holder: suspect });
      suspect = holder;
      warned = false;
    } else if (holder && !warned) {
      warned = true;
      log.warn('an old snapshot keeps vacuum from removing finished jobs; delivery slows until it ends', {
        holder,
        transactions: oldest?.transactions,
      });
    }
  };
}
