import { expect } from 'vitest';
import type { Answers, RouteEntry } from '../route-table.ts';

function anyToken(status: number): Answers {
  const all = [status, status, status, status] as const;
  return { anonymous: 403, insiders: all, outsiders: all, root: status };
}

const audit: RouteEntry = {
  route: 'GET /v1/audit',
  role: 'admin',
  answers: { anonymous: 403, insiders: [403, 403, 200, 403], outsiders: [403, 403, 200, 403], root: 200 },
  outsiderSees: ({ entries }) => expect(entries.filter(({ queue }) => !queue?.startsWith('omega'))).toEqual([]),
};

export default [
  { route: 'GET /v1/session', role: 'any', answers: anyToken(200) },
  { route: 'POST /v1/session', role: 'any', answers: anyToken(200) },
  { route: 'DELETE /v1/session', role: 'any', answers: anyToken(204) },
  audit,
  { ...audit, request: () => ({ path: '/v1/audit?queue=alpha' }) },
] satisfies RouteEntry[];
