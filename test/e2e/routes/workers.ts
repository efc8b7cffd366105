import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import type { Answers, RouteEntry, World } from '../route-table.ts';

const QUEUES = ['alpha-work'];

/** For a worker of the queue alone. `others` is what a worker of another queue gets. */
function workerOnly(status: number, others = 403): Answers {
  return { anonymous: 403, insiders: [403, 403, 403, status], outsiders: [403, 403, 403, others], root: 403 };
}

async function registered({ install }: World): Promise<string> {
  const body = { name: 'alpha-1', queues: QUEUES };
  return `/v1/workers/${(await install.api('POST', '/v1/workers', { token: 'inside-worker', body })).body.id}`;
}

export default [
  {
    route: 'GET /v1/workers',
    role: 'admin',
    answers: { anonymous: 403, insiders: [403, 403, 200, 403], outsiders: [403, 403, 200, 403], root: 200 },
    request: (world) => registered(world).then(() => ({})),
    outsiderSees: ({ workers }) => expect(workers).toEqual([]),
  },
  {
    route: 'POST /v1/workers/{id}/drain',
    role: 'admin',
    answers: { anonymous: 403, insiders: [403, 403, 200, 403], outsiders: [403, 403, 404, 403], root: 200 },
    request: async (world) => ({ path: `${await registered(world)}/drain` }),
  },
  {
    route: 'POST /v1/workers',
    role: 'worker',
    answers: workerOnly(201),
    request: () => ({ body: { name: 'one', queues: QUEUES } }),
  },
  {
    route: 'POST /v1/workers/{id}/heartbeat',
    role: 'worker',
    answers: workerOnly(200, 404),
    request: async (world) => ({ path: `${await registered(world)}/heartbeat`, body: { queues: QUEUES } }),
  },
  {
    route: 'DELETE /v1/workers/{id}',
    role: 'worker',
    answers: workerOnly(204, 404),
    request: async (world) => ({ path: await registered(world) }),
  },
  {
    route: 'POST /v1/workers/claim',
    role: 'worker',
    answers: workerOnly(200),
    request: () => ({ body: { queues: QUEUES } }),
  },
  {
    route: 'POST /v1/workers/report',
    role: 'worker',
    answers: workerOnly(200, 200),
    request: () => ({ body: { reports: [{ id: randomUUID(), claim: randomUUID(), status: 'succeeded' }] } }),
    outsiderSees: ({ lost }) => expect(lost).toHaveLength(1),
  },
  {
    route: 'GET /v1/queues/{queue}/deployment',
    role: 'worker',
    answers: workerOnly(200),
    async request({ arrange, freshName }) {
      const name = freshName();
      const deployment = { git_url: '/srv/alpha', branch: 'main', startup_cmd: 'true', startup_timeout_secs: 1 };
      await arrange('PUT', `/v1/queues/${name}/config`, { deployment });
      return { path: `/v1/queues/${name}/deployment` };
    },
  },
  {
    route: 'GET /v1/queues/{queue}/sync_retry',
    role: 'submitter',
    answers: { anonymous: 200, insiders: [200, 200, 200, 403], outsiders: [403, 403, 403, 403], root: 200 },
    request: () => ({ path: '/v1/queues/alpha-work/sync_retry' }),
  },
] satisfies RouteEntry[];
