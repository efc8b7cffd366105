import { expect, test } from 'vitest';
import { judgeClock, judgeSnapshots, judgeTables } from './findings.ts';

test('clock skew warns from seconds, and fails where it breaks signatures', () => {
  expect([300, -5000, 600_000].map((ms) => judgeClock(ms)[0].status)).toEqual(['ok', 'warn', 'fail']);
  expect(judgeClock(-5000)[0].detail).toContain('5s behind');
});

test('a snapshot is old by its time or, where that is hidden, by its transactions', () => {
  const findings = judgeSnapshots([
    { kind: 'session', name: '11', seconds: 3600, transactions: 10 },
    { kind: 'session', name: '12', seconds: 2, transactions: 10 },
    { kind: 'replication slot', name: 'standby', seconds: null, transactions: 500_000 },
  ]);
  expect(findings.map(({ detail }) => detail.split(' holds')[0])).toEqual([
    'The session 11',
    'The replication slot standby',
  ]);
});

test('dead rows warn only when vacuum is not keeping up', () => {
  const table = { name: 'pending', liveRows: 10, deadRows: 900_000 };
  expect(judgeTables([{ ...table, secondsSinceVacuum: 30 }])[0].status).toBe('ok');
  expect(judgeTables([{ ...table, secondsSinceVacuum: null }])[0].detail).toContain('VACUUM stafett.pending');
});
