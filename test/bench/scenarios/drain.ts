import { createAuthority } from '../../support/certificates.ts';
import { GRAPHILE_WORKER, PEERS } from '../contenders/all.ts';
import { drain, expectDelivered } from '../contenders/contender.ts';
import type { Lab } from '../lab.ts';
import { type ReceiverOptions, startReceiver } from '../receiver.ts';
import { against, type Figure, type Goal, interleave, NO_QUEUE, own, type Scenario, STAFETT } from '../scenario.ts';
import { peakMegabytes } from '../usage.ts';

function compare(lab: Lab, jobs: number, options: ReceiverOptions = {}, caFile?: string) {
  const count = lab.scaled(jobs, 500);
  return interleave(lab, lab.contenders, async (contender) => {
    await using receiver = await startReceiver(options);
    await using stand = await contender.open(lab);
    await stand.fill(receiver, count);
    const { rate, deliverer } = await drain(stand, receiver, count, { NODE_EXTRA_CA_CERTS: caFile });
    await expectDelivered(stand, receiver);
    return { rate, megabytes: peakMegabytes(deliverer.pid) };
  });
}

function rateFigures({ rate }: Awaited<ReturnType<typeof compare>>, goal?: Goal): Figure[] {
  return [
    { label: 'Delivered', unit: 'jobs/s', samples: rate },
    ...against('Against the fastest peer', rate, PEERS, goal),
  ];
}

export const plainDrain: Scenario = {
  name: 'drain',
  title: 'Drain a backlog',
  async run(lab) {
    const measured = await compare(lab, 50_000);
    return [
      ...rateFigures(measured, { atLeast: 1.8 }),
      ...against('Against graphile-worker', measured.rate, [GRAPHILE_WORKER], { atLeast: 1.3 }),
      ...against('Against no queue', measured.rate, [NO_QUEUE]),
      own('Peak memory of `deliver`', 'MB', measured.megabytes[STAFETT], { under: 250 }),
    ];
  },
};

export const httpsDrain: Scenario = {
  name: 'https',
  title: 'Drain over HTTPS',
  async run(lab) {
    const authority = await createAuthority();
    return rateFigures(await compare(lab, 15_000, { tls: authority.issue() }, authority.caFile));
  },
};

export const spreadDrain: Scenario = {
  name: 'destinations',
  title: 'Drain to 1,000 destinations',
  run: async (lab) => rateFigures(await compare(lab, 15_000, { destinations: lab.scaled(1000, 10) })),
};

export const slowDrain: Scenario = {
  name: 'slow',
  title: 'Drain to a 50 ms receiver',
  run: async (lab) => rateFigures(await compare(lab, 4000, { delayMs: 50 })),
};
