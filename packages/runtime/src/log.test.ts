import { OperatorError } from '@stafett/core/log';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeFailure } from './failure.ts';
import { createLog } from './log.ts';

function logged(logLevel, logFormat, use) {
  const lines = [];
  use(createLog({ logLevel, logFormat }, (line) => lines.push(line)));
  return lines;
}

test('a text line has the level, the event and the fields that are set', () => {
  const lines = logged('warn', 'text', (log) => {
    log.info('hidden');
    log.warn('queue held', { queue: 'a.b', reason: 'x y=1', count: 0, gone: undefined, empty: '' });
  });
  expect(lines).toEqual([
    expect.stringMatching(/^\S+Z WARN {2}queue held queue=a.b reason="x y=1" count=0 empty=""\n$/),
  ]);
});

test('no text can break a line or steer a terminal, and JSON keeps it whole', () => {
  const text = fc.string({ unit: fc.constantFrom(...'\n\r\0\u001b\u007f\u0085\u009b\u2028\u202e"\\ aé😀') });
  const property = fc.property(text, (value) => {
    const [plain, json] = ['text', 'json'].flatMap((format) =>
      logged('info', format, (log) => log.info(value, { value, level: 'forged' })),
    );
    for (const line of [plain, json]) expect(line).toMatch(/^[ -~é😀]*\n$/u);
    expect(JSON.parse(json)).toMatchObject({ level: 'info', event: value, value });
  });
  fc.assert(property, { seed: 1 });
});

test("a failure shows our own message, and of a library's only the type and the place", () => {
  expect(describeFailure(new OperatorError('Run setup.'))).toBe('Run setup.');
  const shown = describeFailure(new TypeError('bad https://hunter2.test\n    at hunter2.test:1:2'));
  expect(shown).toMatch(/^Unexpected error: TypeError\n {4}at .*log\.test\.ts/);
  expect(shown).not.toContain('hunter2');
  expect(describeFailure('hunter2')).toBe('Unexpected error: string');
});
