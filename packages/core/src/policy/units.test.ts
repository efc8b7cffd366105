import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  formatDuration,
  formatRate,
  formatSize,
  LONGEST_DURATION_MS,
  parseDuration,
  parseRate,
  parseSize,
} from './units.ts';

test.each([
  ['0', 0],
  ['0s', 0],
  ['500ms', 500],
  ['1.1s', 1100],
  ['1h30m', 5_400_000],
  ['1h 30m', 5_400_000],
  [' 24H ', 86_400_000],
  ['7d', 604_800_000],
])('the duration %j is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '30', '-1s', '1M', '1,5s', '0.5ms', '1h30', '1 month', 's', '1e3s', '3651d'])(
  '%j is no duration',
  (text) => expect(parseDuration(text)).toBeUndefined(),
);

test.each([
  ['512B', 512],
  ['64KiB', 65_536],
  ['1.5 mib', 1_572_864],
  ['1MB', 1_000_000],
  ['1024', undefined],
  ['1M', undefined],
  ['-1KiB', undefined],
])('the size %j is %s bytes', (text, bytes) => {
  expect(parseSize(text)).toBe(bytes);
});

test.each([
  ['100/s', { count: 100, periodMs: 1000 }],
  ['600 / min', { count: 600, periodMs: 60_000 }],
  ['5/10s', { count: 5, periodMs: 10_000 }],
  ['0/s', undefined],
  ['1.5/s', undefined],
  ['1.000/s', undefined],
  ['5/0', undefined],
  ['100', undefined],
])('the rate %j is %j', (text, rate) => {
  expect(parseRate(text)).toEqual(rate);
});

test('what is formatted reads back', () => {
  const quantity = fc.tuple(fc.integer({ min: 1, max: 3000 }), fc.constantFrom(1, 1000, 1024, 60_000, 86_400_000));
  fc.assert(
    fc.property(quantity, ([count, unit]) => {
      const amount = Math.min(count * unit, LONGEST_DURATION_MS);
      expect(parseDuration(formatDuration(amount))).toBe(amount);
      expect(parseSize(formatSize(amount))).toBe(amount);
      expect(parseRate(formatRate({ count, periodMs: amount }))).toEqual({ count, periodMs: amount });
    }),
    { seed: 1 },
  );
});
