import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memberOf, partsOf } from './raw-json.ts';

test('the parts of an array are the texts of its items', () => {
  const property = fc.property(fc.array(fc.json()), (items) => {
    expect(partsOf(` [ ${items.join(' ,\n')} ] `)).toEqual(items);
  });
  fc.assert(property, { seed: 1 });
});

test('a member is not confused with a value or an inner key of the same name', () => {
  const text = '{"a":"result","headers":{"b":1,"result":2},"result": [9007199254740993, "]"],"z":0}';
  expect(memberOf(text, 'result')).toBe('[9007199254740993, "]"]');
  expect(memberOf(text, 'b')).toBeUndefined();
});
