import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson } from './json.ts';
import { JsonError, MAX_JSON_VALUES } from './scan-json.ts';

const RUNS = { seed: 8259, numRuns: 400 };
const parse = (text, path) => parseJson(Buffer.from(text), path);

const space = fc.string({ unit: fc.constantFrom(' ', '\t', '\r', '\n'), maxLength: 2 });
const padded = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''));
const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
const spelled = (name) =>
  fc.tuple(...[...name].map((letter) => fc.constantFrom(letter, escaped(letter)))).map((all) => `"${all.join('')}"`);
const object = (members) => members.map((all) => `{${all.join(',')}}`);
const member = (key, value) => fc.tuple(padded(key), padded(value)).map((pair) => pair.join(':'));

/** JSON as text, with what a parse and a stringify would lose: spacing, digits, escapes, repeated keys. */
const { value: jsonText } = fc.letrec((tie) => ({
  string: fc.oneof(
    fc.string({ unit: 'binary', maxLength: 6 }).map((text) => JSON.stringify(text)),
    fc.constantFrom('"payload"', '"\\\\"', '"\\""', '"}]"', '"\\u0000"', '"\\ud800"', '"\\/"', '"é😀"'),
  ),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('null', 'true', 'false', '1.10', '-0', '1E+400', '9007199254740993', '0.0e-0', '[ ]', '{ }'),
    tie('string'),
    fc.array(padded(tie('value')), { maxLength: 3 }).map((items) => `[${items.join(',')}]`),
    object(fc.array(member(tie('string'), tie('value')), { maxLength: 3 })),
  ),
}));

const otherMember = member(fc.constantFrom('"url"', '"payloads"', '"Payload"', '"p"', '""', '"jobs"'), jsonText);
const job = fc
  .record({
    before: fc.array(fc.oneof(otherMember, member(spelled('payload'), jsonText)), { maxLength: 3 }),
    key: padded(spelled('payload')),
    payload: jsonText,
    around: fc.tuple(space, space),
    after: fc.array(otherMember, { maxLength: 2 }),
  })
  .map(({ before, key, payload, around, after }) => ({
    payload,
    text: `{${[...before, `${key}:${around[0]}${payload}${around[1]}`, ...after].join(',')}}`,
  }));

describe('a raw member', () => {
  test('is the bytes of the last key with its name, and the rest parses as usual', () => {
    fc.assert(
      fc.property(job, fc.constantFrom('', '\ufeff'), space, ({ text, payload }, bom, end) => {
        expect(parse(bom + text + end, ['payload'])).toEqual({ ...JSON.parse(text), payload: Buffer.from(payload) });
      }),
      RUNS,
    );
  });

  test('is found in each item of the last list with its name', () => {
    const list = (jobs) => `[${jobs.map(({ text }) => text).join(' , ')}]`;
    const jobs = fc.array(job, { maxLength: 3 });
    fc.assert(
      fc.property(jobs, spelled('jobs'), jobs, (replaced, key, kept) => {
        const batch = parse(`{"jobs":${list(replaced)},${key}:${list(kept)}}`, ['jobs', '*', 'payload']);
        expect(batch.jobs.map(({ payload }) => payload.toString())).toEqual(kept.map(({ payload }) => payload));
      }),
      { ...RUNS, numRuns: 150 },
    );
  });

  test('is not looked for in a value of another shape', () => {
    const text = '{"jobs":{"*":{"payload":7},"0":{"payload":8}}}';
    expect(parse(text, ['jobs', '*', 'payload'])).toEqual(JSON.parse(text));
    expect(parse('{"jobs":[3,[4],{"payload":5}]}', ['jobs', '*', 'payload']).jobs).toEqual([
      3,
      [4],
      { payload: Buffer.from('5') },
    ]);
  });
});

test('a damaged text is accepted exactly when JSON.parse accepts it', () => {
  const insertion = fc.constantFrom('', ...'"\\{}[]:,.-+eE01tux \n\0\f\u00a0');
  fc.assert(
    fc.property(jsonText, fc.nat(), fc.nat(2), insertion, (payload, place, removed, inserted) => {
      const letters = [...payload];
      letters.splice(place % (letters.length + 1), removed, inserted);
      const text = `{"payload":${letters.join('')}}`;
      let expected: unknown;
      try {
        expected = JSON.parse(text).payload;
      } catch {
        expect(() => parse(text, ['payload'])).toThrow(JsonError);
        return;
      }
      expect(JSON.parse(parse(text, ['payload']).payload)).toEqual(expected);
    }),
    { ...RUNS, numRuns: 3000 },
  );
});

test('nesting ends at 256, counted from the raw member', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(parse(nested(256))).toHaveLength(1);
  expect(parse(`{"payload":${nested(256)}}`, ['payload']).payload).toHaveLength(512);
  expect(() => parse(nested(257))).toThrow('nests more than 256 deep');
  expect(() => parse(`{"payload":${nested(1_000_000)}}`, ['payload'])).toThrow('nests more than 256 deep');
});

test('values are limited only where they are built', () => {
  const many = `[${'0,'.repeat(MAX_JSON_VALUES)}0]`;
  expect(() => parse(many)).toThrow('holds more than 200000 values');
  expect(parse(`{"payload":${many}}`, ['payload']).payload.toString()).toBe(many);
});

test('bytes that are not UTF-8 are refused, also inside a raw member', () => {
  expect(() => parseJson(Buffer.from('{"payload":"é"}', 'latin1'), ['payload'])).toThrow('not valid UTF-8');
});
