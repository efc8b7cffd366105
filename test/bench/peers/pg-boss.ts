import pLimit from 'p-limit';
import { PgBoss } from 'pg-boss';
import type { Job, Peer } from './peer.ts';

const QUEUE = 'send';

async function start(connectionString: string): Promise<PgBoss> {
  const boss = new PgBoss({ connectionString, max: 25 });
  boss.on('error', console.error);
  return boss.start();
}

export const produce: Peer['produce'] = async (url) => {
  const boss = await start(url);
  // No `notify`: it makes commits take turns, and only the idle latency would gain.
  await boss.createQueue(QUEUE);
  return {
    add: (job) => boss.send(QUEUE, job),
    addMany: (jobs) =>
      boss.insert(
        QUEUE,
        jobs.map((data) => ({ data })),
      ),
    async unfinished() {
      const { rows } = await boss.getDb().executeSql(`SELECT count(*) FROM pgboss.job WHERE state <> 'completed'`);
      return Number(rows[0].count);
    },
  };
};

/** Several batches at once, so that requests stay in flight while one is fetched or completed. */
export const consume: Peer['consume'] = async (url, inFlight, handle) => {
  const boss = await start(url);
  const limit = pLimit(inFlight);
  const options = { batchSize: inFlight, localConcurrency: 4, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 };
  await boss.work<Job>(QUEUE, options, async (jobs) => {
    await limit.map(jobs, ({ id, data }) => handle(id, data));
  });
};
