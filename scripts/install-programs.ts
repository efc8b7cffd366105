// Runs before the tests, so that no install counts against a test's time limit.
import { ensureAllPrograms } from '../test/support/programs.ts';

const failures = await ensureAllPrograms((names) => console.error(`Installing for the tests: ${names.join(', ')}`));
for (const message of failures.values()) console.error(message);
// Without any other program most tests still run.
if (failures.has('initdb') && !process.env.TEST_DATABASE_URL) process.exitCode = 1;
