import { expect, test } from 'vitest';
import { splitCommand } from './command.ts';

test.each([
  ['python main.py', ['python', 'main.py']],
  ['  python\t-u  main.py\r\n', ['python', '-u', 'main.py']],
  ['python \\\r\n  main.py', ['python', 'main.py']],
  [`run "a b" 'c "d"' e\\ f --x="1 2" ''`, ['run', 'a b', 'c "d"', 'e f', '--x=1 2', '']],
  ['run "say \\"hi\\" \\n" $HOME *', ['run', 'say "hi" \\n', '$HOME', '*']],
  [`sh -c 'a && b' "|"`, ['sh', '-c', 'a && b', '|']],
])('%j is split as a shell would, with nothing expanded', (command, words) => {
  expect(splitCommand(command)).toEqual(words);
});

test.each([
  ['python "main.py', 'never closed'],
  ['cd app && python main.py', 'cannot use &&'],
  ['python main.py 2>&1', 'cannot use 2>&1'],
  ['KEY=secret python main.py', 'cannot use KEY=.'],
])('%j is refused', (command, message) => {
  expect(() => splitCommand(command)).toThrow(message);
});
