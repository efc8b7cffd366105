import { type QueueFacts, summarise } from '@stafett/core/alerts/facts';
import type { RuleType } from '@stafett/core/alerts/schema';
import { readAutoscaleFailures } from '../autoscale/reports.ts';
import type { Database } from '../database.ts';
import { readHolds, readQueueCounts } from '../operations/queue-counts.ts';
import { readWorkers } from '../workers/read.ts';

/** By queue. Reads only what rules of these types look at. */
export async function readFacts(database: Database, types: ReadonlySet<RuleType>): Promise<Map<string, QueueFacts>> {
  const needed = (...by: RuleType[]) => by.some((type) => types.has(type));
  return summarise({
    counts: needed('pending', 'dead', 'latency', 'no_workers') ? await readQueueCounts(database, null) : [],
    holds: needed('pending', 'latency') ? await readHolds(database) : new Map(),
    workers: needed('no_workers', 'worker_unhealthy') ? await readWorkers(database) : [],
    autoscaleFailures: needed('autoscale_failure') ? await readAutoscaleFailures(database) : new Map(),
  });
}
