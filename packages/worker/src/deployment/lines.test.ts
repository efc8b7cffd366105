import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitLines } from './lines.ts';

test('the lines are the same however the bytes are chunked, and a long one is cut once', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'c', '\n'), maxLength: 12 }));
  const property = fc.property(chunks, (texts) => {
    const seen = [];
    const split = splitLines(5, (line, cut) => seen.push([line.toString(), cut]));
    for (const text of texts) split(Buffer.from(text));
    split();
    const lines = texts.join('').split('\n').filter(Boolean);
    expect(seen).toEqual(lines.map((line) => [line.slice(0, 5), line.length > 5]));
  });
  fc.assert(property, { seed: 7 });
});
