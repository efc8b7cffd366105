import { setTimeout as sleep } from 'node:timers/promises';
import { settle } from '../contenders/contender.ts';
import { openStafett } from '../contenders/stafett.ts';
import { storeJobs } from '../contenders/store-jobs.ts';
import type { Lab } from '../lab.ts';
import { probe } from '../load.ts';
import { startReceiver } from '../receiver.ts';
import { interleave, median, own, percentile, type Scenario } from '../scenario.ts';
import { percentOfCore } from '../usage.ts';

const CAPPED = 'queues:\n  capped:\n    destination: {rate_limit: 2/s}\n';
/** These jobs are hardly ever read, so a full body would only slow the filling. */
const SMALL = 32;

/** The deliverer and the whole of Postgres, over twenty seconds: four polls. */
async function idleUse(lab: Lab, pid: number): Promise<number> {
  await sleep(lab.scaled(3000));
  return percentOfCore([pid, lab.cluster.pid()], lab.scaled(20_000, 1000));
}

export const idle: Scenario = {
  name: 'idle',
  title: '10,000 destinations with work in the future',
  async run(lab) {
    await using receiver = await startReceiver();
    await using stand = await openStafett(lab);
    const { sql, database, enqueue } = stand.install;
    await enqueue.stop();
    const madeUpDestinations = lab.scaled(10_000);
    await storeJobs(sql, { urls: receiver.urls, count: 10 * madeUpDestinations, madeUpDestinations, state: 'future' });
    await settle(database);
    const percent = await idleUse(lab, (await stand.deliver()).pid);
    await receiver.reached(0);
    return [own('One core, used by `deliver` and Postgres', '%', percent, { under: 3 })];
  },
};

async function openCapped(lab: Lab, name: string, count: number) {
  await using resources = new AsyncDisposableStack();
  const capped = resources.use(await startReceiver({ bytes: SMALL }));
  const healthy = resources.use(await startReceiver());
  const stand = resources.use(await openStafett(lab, { config: CAPPED, timeFunctions: true }));
  const { sql, database } = stand.install;
  await storeJobs(sql, { urls: capped.urls, first: capped.issue(count), count, bytes: SMALL, queue: 'capped' });
  // In the lane that the probes use, where they could get in the way.
  await storeJobs(sql, { urls: healthy.urls, count, bytes: SMALL, state: 'future' });
  await settle(database);
  return Object.assign(resources.move(), { name, stand, capped, healthy });
}

export const capped: Scenario = {
  name: 'capped',
  title: 'A million due jobs behind a rate limit, and a million in the future',
  async run(lab) {
    await using few = await openCapped(lab, 'few', 1000);
    await using many = await openCapped(lab, 'many', lab.scaled(1_000_000, 1000));
    const { claim, p99 } = await interleave(lab, [few, many], async ({ stand, capped, healthy }) => {
      const [deliverer] = await Promise.all([stand.deliver(), capped.reached(capped.arrived() + 1)]);
      const latencies = await probe(stand.api, healthy, lab.scaled(100, 10));
      await deliverer.stop();
      const time = (await stand.takeFunctionTimes()).find(({ name }) => name === 'claim');
      if (!time) throw new Error('Postgres timed no call of stafett.claim.');
      return { claim: time.totalMs / time.calls, p99: percentile(latencies, 99) };
    });
    await Promise.all([few, many].map(({ stand }) => stand.install.enqueue.stop()));
    const percent = await idleUse(lab, (await many.stand.deliver()).pid);
    await many.healthy.reached(many.healthy.issued());
    return [
      own('Mean time of a claim', 'ms', claim.many),
      own('Against a thousand of each', '×', median(claim.many) / median(claim.few)),
      own('Another destination, p99', 'ms', p99.many),
      own('One core, used by `deliver` and Postgres at 2 jobs/s', '%', percent),
    ];
  },
};
