import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createBag } from './bag.ts';

test('a bag agrees with a set, also when an item that it does not hold is deleted', () => {
  const step = fc.record({ index: fc.nat(15), adds: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step, { size: 'large', maxLength: 300 }), (steps) => {
      const bag = createBag();
      const held = new Set();
      const items = Array.from({ length: 16 }, (_, id) => ({ id, bagIndex: 0 }));
      for (const { index, adds } of steps) {
        const change = adds && !held.has(index) ? 'add' : 'delete';
        bag[change](items[index]);
        held[change](index);
        expect(bag.items.map(({ id }) => id).sort()).toEqual([...held].sort());
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});
