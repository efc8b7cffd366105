import type { Database } from '@stafett/store/database';
import { readClock } from '@stafett/store/operations/clock';
import { findJobIds } from '@stafett/store/operations/find-jobs';
import { countJobs, keepMatching } from '@stafett/store/operations/match-jobs';
import type { Search } from '@stafett/store/operations/search';
import { type BulkRequest, cursorOf } from './bulk-request.ts';

/** Each batch is a transaction of some tens of milliseconds, so no lock or snapshot is held for long. */
const BATCH = 500;

export interface BulkRun {
  search: Search;
  request: BulkRequest;
  /** Changes one batch in a transaction of its own, and says how many jobs it took. */
  change(ids: string[]): Promise<number>;
  /** Ends the run after the batch under way. */
  signal: AbortSignal;
}

export async function runBulk(
  database: Database,
  run: BulkRun,
): Promise<{ count: number; next_cursor?: string | null }> {
  const { ids, dry_run: dryRun, limit, cursor } = run.request;
  const startedAt = cursor?.startedAt ?? (await readClock(database));
  const to = new Date(Math.min(startedAt, run.search.to ? Date.parse(run.search.to) : Infinity)).toISOString();
  const search = { ...run.search, to, after: cursor?.after };
  if (dryRun && !ids && limit === undefined) return { count: await countJobs(database, search) };

  const listed = ids && (await keepMatching(database, search, ids));
  let count = 0;
  let left = limit ?? Infinity;
  while (left > 0 && !run.signal.aborted) {
    const size = Math.min(BATCH, left);
    const batch = listed?.splice(0, size) ?? (await findJobIds(database, search, { order: 'ASC', limit: size }));
    if (batch.length > 0) count += dryRun ? batch.length : await run.change(batch);
    if (batch.length < size) break;
    search.after = batch.at(-1);
    left -= size;
  }
  if (limit === undefined) return { count };
  return { count, next_cursor: left === 0 ? cursorOf({ after: search.after, startedAt }) : null };
}
