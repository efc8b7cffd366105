import { expect } from 'vitest';
import { type RouteEntry, rootOnly } from '../route-table.ts';

export default [
  {
    route: 'GET /v1/alerts',
    role: 'admin',
    answers: { anonymous: 403, insiders: [403, 403, 200, 403], outsiders: [403, 403, 200, 403], root: 200 },
    async request({ install }) {
      await install.sql`
        INSERT INTO stafett.alerts (id, queue, type, position, summary, value, channels, started_at, fired_at, resolved_at)
        VALUES (gen_random_uuid(), 'alpha', 'dead', 0, 'Queue alpha has 0 dead jobs.', 0, '[]', now(), now(), now())`;
      return {};
    },
    outsiderSees: ({ alerts, channels }) => expect([alerts, channels]).toEqual([[], []]),
  },
  {
    route: 'POST /v1/alerts/test',
    role: 'admin',
    answers: rootOnly(202),
    async request({ arrange, goneUrl }) {
      await arrange('PUT', '/v1/alerts/config', { webhook: { url: goneUrl } });
      return {};
    },
  },
] satisfies RouteEntry[];
