import { expect, test } from 'vitest';
import { json, table } from './output.ts';
import { startProgress } from './progress.ts';

test('a cell can neither start a line nor steer the terminal', () => {
  expect(
    table([
      ['a\nb', 1],
      ['\x1b', null],
    ]),
  ).toBe('a\\u000ab  1\n\\u001b    -');
});

test('JSON output escapes what JSON.stringify leaves, and parses to the same value', () => {
  const value = { text: '\x9b2J\u202e\n' };
  expect(json(value)).toContain('"\\u009b2J\\u202e\\n"');
  expect(JSON.parse(json(value))).toEqual(value);
});

test('progress is a bar in a terminal, and short work leaves a log file alone', () => {
  const shown = (isTTY) => {
    let text = '';
    startProgress({ isTTY, write: (part) => (text += part) }).update('1 of 2', 0.5);
    return text;
  };
  expect(shown(true)).toContain(`[${'#'.repeat(15)}${'.'.repeat(15)}] 50% 1 of 2`);
  expect(shown(false)).toBe('');
});
