import { createAuthority } from '../../support/certificates.ts';
import { GRAPHILE_WORKER, PEERS } from '../contenders/all.ts';
import { type Contender, drain, expectDelivered, IN_FLIGHT } from '../contenders/contender.ts';
import { openStafett } from '../contenders/stafett.ts';
import type { Lab } from '../lab.ts';
import { type ReceiverOptions, startReceiver } from '../receiver.ts';
import {
  against,
  type Figure,
  interleave,
  median,
  NO_QUEUE,
  own,
  type Samples,
  type Scenario,
  STAFETT,
} from '../scenario.ts';
import { peakMegabytes } from '../usage.ts';

const GOAL = { atLeast: 1.3 };
const BREAKER = 'defaults:\n  destination:\n    breaker: {failures: 10, cooldown: 30s}\n';
const withBreaker: Contender = { name: 'breaker', open: (lab) => openStafett(lab, { config: BREAKER }) };

function compare(lab: Lab, entrants: Contender[], jobs: number, options: ReceiverOptions = {}, caFile?: string) {
  const count = lab.scaled(jobs, 500);
  return interleave(lab, entrants, async (contender) => {
    await using receiver = await startReceiver(options);
    await using stand = await contender.open(lab);
    await stand.fill(receiver, count);
    const { rate, deliverer } = await drain(stand, receiver, count, { NODE_EXTRA_CA_CERTS: caFile });
    await expectDelivered(stand, receiver);
    return { rate, megabytes: peakMegabytes(deliverer.pid) };
  });
}

function rateFigures({ breaker, ...rate }: Samples): Figure[] {
  const delivered = { label: 'Delivered', unit: 'jobs/s', samples: rate };
  if (!breaker) return [delivered, ...against('Against the fastest peer', rate, PEERS)];
  return [
    delivered,
    ...against('Against the fastest peer', rate, PEERS, GOAL),
    own('Delivered with a breaker set', 'jobs/s', breaker),
    ...against('That, against the fastest peer', { ...rate, [STAFETT]: breaker }, PEERS, GOAL),
  ];
}

export const plainDrain: Scenario = {
  name: 'drain',
  title: 'Drain a backlog',
  method:
    '75,000 jobs go to one receiver that answers at once. Stafett runs twice: without and with a breaker, which stays closed.',
  async run(lab) {
    const { rate, megabytes } = await compare(lab, [...lab.contenders, withBreaker], 75_000);
    return [
      ...rateFigures(rate),
      ...against('Against no queue', rate, [NO_QUEUE]),
      own('Peak memory of `deliver`', 'MB', megabytes[STAFETT], { under: 250 }),
    ];
  },
};

export const spreadDrain: Scenario = {
  name: 'destinations',
  title: 'Drain to 1,000 destinations',
  method:
    '50,000 jobs go to 1,000 ports in turn, so the time includes opening connections. The breaker is as in `drain`.',
  async run(lab) {
    const options = { destinations: lab.scaled(1000, 10) };
    return rateFigures((await compare(lab, [...lab.contenders, withBreaker], 50_000, options)).rate);
  },
};

export const httpsDrain: Scenario = {
  name: 'https',
  title: 'Drain over HTTPS',
  method: '10,000 jobs go to one receiver over TLS.',
  async run(lab) {
    const authority = await createAuthority();
    return rateFigures((await compare(lab, lab.contenders, 10_000, { tls: authority.issue() }, authority.caFile)).rate);
  },
};

export const slowDrain: Scenario = {
  name: 'slow',
  title: 'Drain to a 50 ms receiver',
  method: '2,500 jobs go to a receiver that takes 50 ms. With 100 in flight, 2,000 a second is the limit.',
  run: async (lab) => rateFigures((await compare(lab, lab.contenders, 2500, { delayMs: 50 })).rate),
};

export const threeDeliverers: Scenario = {
  name: 'deliverers',
  title: 'Drain with three deliverers',
  method:
    'Three processes with 33 slots each drain 25,000 jobs to one receiver. Stafett also runs as one process with 100.',
  async run(lab) {
    const count = lab.scaled(25_000, 500);
    const entrants = [
      ...lab.pick(STAFETT, GRAPHILE_WORKER).map((contender) => ({ ...contender, processes: 3 })),
      { name: 'single', open: openStafett, processes: 1 },
    ];
    const measured = await interleave(lab, entrants, async ({ open, processes }) => {
      await using receiver = await startReceiver();
      await using stand = await open(lab);
      await stand.fill(receiver, count);
      const slots = Math.floor(IN_FLIGHT / processes);
      const start = () => stand.deliver({ STAFETT_CONCURRENCY: slots, IN_FLIGHT: slots });
      const [rate] = await Promise.all([receiver.rate(count), ...Array.from({ length: processes }, start)]);
      await expectDelivered(stand, receiver);
      return { rate };
    });
    const { single, ...rate } = measured.rate;
    return [
      { label: 'Delivered', unit: 'jobs/s', samples: rate },
      ...against('Against graphile-worker', rate, [GRAPHILE_WORKER]),
      own('Against one deliverer', '×', median(rate[STAFETT]) / median(single)),
    ];
  },
};
