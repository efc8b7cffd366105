import { expect } from 'vitest';
import type { RouteEntry } from '../route-table.ts';

export default [
  {
    route: 'GET /v1/autoscale',
    role: 'admin',
    answers: { anonymous: 403, insiders: [403, 403, 200, 403], outsiders: [403, 403, 200, 403], root: 200 },
    async request({ arrange, freshName }) {
      await arrange('PUT', `/v1/queues/${freshName()}/config`, { workers: true, autoscale: {} });
      return {};
    },
    outsiderSees: ({ queues }) => expect(queues).toEqual([]),
  },
] satisfies RouteEntry[];
