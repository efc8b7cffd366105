import { expect, test } from 'vitest';
import { linePath, valueTicks } from './chart-geometry.ts';

test.each([
  [0, [0, 1]],
  [3, [0, 1, 2, 3]],
  [41, [0, 20, 40, 60]],
  [2000, [0, 500, 1000, 1500, 2000]],
])('an axis up to %d has round ticks', (highest, ticks) => expect(valueTicks(highest)).toEqual(ticks));

test('a line breaks where there is no value, and a lone value is still drawn', () => {
  const places = [{ x: 0, y: 1 }, { x: 1, y: 2 }, null, { x: 3, y: 4 }];
  expect(linePath(places)).toBe('M0.0 1.0L0.0 1.0L1.0 2.0M3.0 4.0L3.0 4.0');
  expect(linePath(places, 9)).toBe('M0.0 9.0L0.0 1.0L1.0 2.0V9ZM3.0 9.0L3.0 4.0V9Z');
});
