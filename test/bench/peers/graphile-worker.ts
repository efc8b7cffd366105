import { makeWorkerUtils, run } from 'graphile-worker';
import type { Job, Peer } from './peer.ts';

const POOL = 25;

export const produce: Peer['produce'] = async (connectionString) => {
  const utils = await makeWorkerUtils({ connectionString, maxPoolSize: POOL });
  await utils.migrate();
  return {
    add: async (job) => (await utils.addJob('send', job)).id,
    addMany: (jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'send', payload }))),
    async unfinished() {
      const { rows } = await utils.withPgClient((client) => client.query('SELECT count(*) FROM graphile_worker.jobs'));
      return Number(rows[0].count);
    },
  };
};

/** The pool and the batching are those of https://worker.graphile.org/docs/performance. */
export const consume: Peer['consume'] = async (connectionString, concurrentJobs, handle) => {
  const batching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
  await run({
    taskList: { send: (job, helpers) => handle(helpers.job.id, job as Job) },
    preset: { worker: { connectionString, concurrentJobs, maxPoolSize: POOL, ...batching } },
  });
};
