import { setTimeout as sleep } from 'node:timers/promises';
import { addCustomers } from '../../support/customers.ts';
import { SIGNING_SECRET } from '../../support/keys.ts';
import { expectDelivered } from '../contenders/contender.ts';
import { openStafett } from '../contenders/stafett.ts';
import { call, openPublisher } from '../contenders/store-events.ts';
import type { Lab } from '../lab.ts';
import { onEveryConnection, openSubmitter } from '../load.ts';
import { startReceiver } from '../receiver.ts';
import { type Figure, own, type Scenario } from '../scenario.ts';

const DESTINATIONS = 10;
const MOST_UNDELIVERED = 2000;
/** About a second of work. */
const MOST_OVERDUE = 5000;
const STEPS = 10;

/** Takes in work only as fast as it is delivered and expires. Gives the rate of each step, and the tables' size after it. */
async function hold(lab: Lab, kind: 'jobs' | 'events', program?: string) {
  const [stepMs, ttlMs] = [lab.scaled(60_000, 100), lab.scaled(30_000, 100)];
  const limits = `limits: {ttl_succeeded: ${ttlMs}ms}`;
  const config = `defaults: {${limits}}\nqueues:\n  tenant-events: {endpoints: {}, ${limits}}\n`;
  await using receiver = await startReceiver({ destinations: DESTINATIONS });
  await using stand = await openStafett(lab, { config, tenants: true, program });
  const { install } = stand;
  if (kind === 'events') {
    await call(install, 'PUT', '/v1/tenants/first', {});
    await addCustomers(install, DESTINATIONS, (n) => [{ url: receiver.urls[n - 1], secret: SIGNING_SECRET }]);
  }
  await using submitter = openSubmitter(stand.api, receiver);
  await using publisher = openPublisher(stand.api);
  await stand.deliver();
  const start = performance.now();
  const goesOn = () => performance.now() < start + STEPS * stepMs;
  const arrivals: { at: number; count: number }[] = [{ at: start, count: 0 }];
  let overdue = 0;

  async function add(): Promise<void> {
    if (receiver.issued() - receiver.arrived() > MOST_UNDELIVERED || overdue > MOST_OVERDUE) return sleep(10);
    const number = receiver.issue();
    await (kind === 'jobs'
      ? submitter.submit(number)
      : publisher.publish(`customer-${(number % DESTINATIONS) + 1}`, number));
  }

  async function watch(): Promise<void> {
    while (goesOn()) {
      await sleep(Math.min(1000, stepMs / 4));
      const at = performance.now();
      arrivals.push({ at, count: receiver.arrived() });
      const { queues } = await call(install, 'GET', '/v1/queues');
      const kept = queues.reduce((sum: number, { counts }) => sum + counts.succeeded, 0);
      // Expiry runs every tenth of the TTL, and at most once a second.
      const expiredBy = arrivals.findLast((each) => each.at < at - 1.2 * ttlMs - 2000)?.count ?? 0;
      overdue = kept - (receiver.arrived() - expiredBy);
    }
  }

  const megabytes: number[] = [];
  async function weigh(): Promise<void> {
    for (let step = 1; step <= STEPS; step++) {
      await sleep(Math.max(0, start + step * stepMs - performance.now()));
      const [tables] = await install.sql`
        SELECT sum(pg_total_relation_size(oid))::float8 / 1e6 AS megabytes
        FROM pg_class WHERE relnamespace = 'stafett'::regnamespace AND relkind = 'r'`;
      megabytes.push(tables.megabytes);
    }
  }

  await Promise.all([watch(), weigh(), onEveryConnection(goesOn, add)]);
  await expectDelivered(stand, receiver);
  const by = (step: number) => arrivals.findLast(({ at }) => at <= start + step * stepMs) ?? arrivals[0];
  const rates = Array.from({ length: STEPS }, (_, step) => {
    const [from, to] = [by(step), by(step + 1)];
    return ((to.count - from.count) * 1000) / (to.at - from.at);
  });
  return { rates, megabytes };
}

const secondHalf = ({ rates }: { rates: number[] }): number =>
  rates.slice(STEPS / 2).reduce((sum, rate) => sum + rate) / (STEPS / 2);

export const held: Scenario = {
  name: 'held',
  title: 'The rate that holds for ten minutes, with expiry and vacuum',
  method:
    'Single jobs, and then single events, go to ten destinations and are kept for 30 s. 64 connections add them, and pause while ' +
    'delivery or expiry is behind. The rate is that of the last five minutes.',
  long: true,
  async run(lab) {
    // In this order, each run is next to the one that it is compared with.
    const earlier = lab.programs.earlier && (await hold(lab, 'jobs', lab.programs.earlier));
    const [jobs, events] = [await hold(lab, 'jobs'), await hold(lab, 'events')];
    const figures: Figure[] = [
      own('Jobs', 'jobs/s', secondHalf(jobs)),
      own('Events', 'events/s', secondHalf(events)),
      { ...own('Events, by the minute', 'events/s', events.rates), timeline: true },
      { ...own('Their tables and indexes, by the minute', 'MB', events.megabytes), timeline: true },
      own('Events against jobs', '×', secondHalf(events) / secondHalf(jobs), { atLeast: 1 }),
    ];
    if (!earlier) return figures;
    return [
      ...figures,
      own('Jobs, against the earlier release', '×', secondHalf(jobs) / secondHalf(earlier), { atLeast: 1.5 }),
    ];
  },
};
