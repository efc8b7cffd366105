import { expect, test } from 'vitest';
import { formatDuration, formatExactDuration, formatRelative, formatShare } from './format.ts';

test.each([
  [1, '100%'],
  [0.99999, '99.9%'],
  [0.57, '57%'],
  [0.00001, '<0.1%'],
  [0, '0%'],
  [null, '–'],
])('the share %s reads %s', (share, text) => expect(formatShare(share)).toBe(text));

test.each([
  [999, '999 ms', '999ms'],
  [59_999, '59.9 s', '59s 999ms'],
  [60_000, '1m', '1m'],
  [3_601_000, '1h', '1h 1s'],
  [90_060_000, '1d 1h', '1d 1h 1m'],
])('%d ms reads %s, or exactly %s', (milliseconds, short, exact) => {
  expect(formatDuration(milliseconds)).toBe(short);
  expect(formatExactDuration(milliseconds)).toBe(exact);
});

test('a time is told from now, in either direction', () => {
  const now = Date.parse('2030-01-01T12:00:00Z');
  const times = ['11:58:30', '12:00:00', '14:59:00'].map((time) => formatRelative(`2030-01-01T${time}Z`, now));
  expect(times).toEqual(['1m ago', 'now', 'in 2h']);
});
