import assert from 'node:assert';
import { BULLMQ, GRAPHILE_WORKER, PEERS, PG_BOSS } from '../contenders/all.ts';
import { expectDelivered } from '../contenders/contender.ts';
import { hammer, onEveryConnection, openSubmitter } from '../load.ts';
import { jobText } from '../payload.ts';
import { startReceiver } from '../receiver.ts';
import { against, interleave, NO_QUEUE, type Scenario } from '../scenario.ts';

export const enqueue: Scenario = {
  name: 'enqueue',
  title: 'Enqueue over HTTP, one job a request',
  async run(lab) {
    await using receiver = await startReceiver();
    const body = jobText(receiver.url, 0);
    const { rate } = await interleave(lab, lab.contenders, async (contender) => {
      await using stand = await contender.open(lab);
      const warmUp = await hammer(stand.api, body, lab.scaled(5));
      const timed = await hammer(stand.api, body, lab.scaled(3));
      const accepted = warmUp.accepted + timed.accepted;
      // There may be more: those that were under way when wrk stopped.
      const stored = await stand.unfinished();
      assert(contender.name === NO_QUEUE || stored >= accepted, `${accepted} were accepted, and ${stored} stored.`);
      return { rate: timed.rate };
    });
    return [
      { label: 'Accepted', unit: 'jobs/s', samples: rate },
      ...against('Against the fastest Postgres peer', rate, [GRAPHILE_WORKER, PG_BOSS], { atLeast: 8 }),
      ...against('Against graphile-worker', rate, [GRAPHILE_WORKER], { atLeast: 5 }),
      ...against('Against BullMQ', rate, [BULLMQ], { atLeast: 1.3 }),
    ];
  },
};

export const together: Scenario = {
  name: 'together',
  title: 'Enqueue and deliver together',
  async run(lab) {
    const queues = lab.contenders.filter(({ name }) => name !== NO_QUEUE);
    const { rate } = await interleave(lab, queues, async (contender) => {
      await using receiver = await startReceiver();
      await using stand = await contender.open(lab);
      await using submitter = openSubmitter(stand.api, receiver);
      await stand.deliver();

      async function submitFor(milliseconds: number): Promise<number> {
        const before = receiver.issued();
        const start = performance.now();
        await onEveryConnection(() => performance.now() < start + milliseconds, submitter.submit);
        return ((receiver.issued() - before) * 1000) / ((await receiver.reached(receiver.issued())) - start);
      }

      await submitFor(lab.scaled(1500, 100));
      const rate = await submitFor(lab.scaled(3000, 100));
      await expectDelivered(stand, receiver);
      return { rate };
    });
    return [
      { label: 'Accepted and delivered', unit: 'jobs/s', samples: rate },
      ...against('Against the fastest peer', rate, PEERS),
    ];
  },
};
