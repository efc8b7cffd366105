import { parseArgs } from 'node:util';
import { EVERY_FAULT } from './faults.ts';
import { brokenPromises, missedTimes, render } from './report.ts';
import { runFaults } from './run.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '200000' },
    rate: { type: 'string', default: '700' },
    only: { type: 'string', default: '' },
  },
});
const [jobs, perSecond] = [Number(values.jobs), Number(values.rate)];
const faults = EVERY_FAULT.filter(({ name }) => name.toLowerCase().includes(values.only.toLowerCase()));
if (!(jobs >= 0 && perSecond > 0) || faults.length === 0) {
  const names = EVERY_FAULT.map(({ name }) => `\n  ${name}`).join('');
  console.error(`--jobs and --rate take a number, and --only a part of one of these names:${names}`);
  process.exit(2);
}

console.error(`Seed ${values.seed}: ${faults.length} faults, ${perSecond} jobs a second, at least ${jobs} jobs.`);
const report = await runFaults({
  seed: values.seed,
  faults,
  perSecond,
  jobs,
  calmMs: 6000,
  fsync: true,
  onPhase: ({ name, note, began, duplicates }) =>
    console.error(`${name} (${Math.round((performance.now() - began) / 1000)} s): ${note}; ${duplicates} duplicates`),
});
console.log(`\n${render(report)}\n`);
const broken = [...brokenPromises(report), ...missedTimes(report)];
console.log(broken.length === 0 ? 'Every promise held.' : broken.map((promise) => `BROKEN: ${promise}`).join('\n'));
process.exitCode = broken.length === 0 ? 0 : 1;
