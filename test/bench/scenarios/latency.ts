import { GRAPHILE_WORKER } from '../contenders/all.ts';
import { expectDelivered } from '../contenders/contender.ts';
import { openStafett } from '../contenders/stafett.ts';
import { probe } from '../load.ts';
import { startReceiver } from '../receiver.ts';
import { interleave, own, percentile, type Scenario, STAFETT } from '../scenario.ts';

export const latency: Scenario = {
  name: 'latency',
  title: 'Idle, from submit to arrival',
  async run(lab) {
    const pair = lab.contenders.filter(({ name }) => name === STAFETT || name === GRAPHILE_WORKER);
    const { p50, p99 } = await interleave(lab, pair, async (contender) => {
      await using receiver = await startReceiver();
      await using stand = await contender.open(lab);
      await stand.deliver();
      // The warm-up lets V8 compile the path, as it has in any process that has run for a while.
      const latencies = await probe(stand.api, receiver, lab.scaled(300, 10), lab.scaled(2500));
      await expectDelivered(stand, receiver);
      return { p50: percentile(latencies, 50), p99: percentile(latencies, 99) };
    });
    return [
      { label: 'p50', unit: 'ms', samples: p50, goal: { under: 5 } },
      { label: 'p99', unit: 'ms', samples: p99, goal: { under: 25 } },
    ];
  },
};

export const hanging: Scenario = {
  name: 'hanging',
  title: 'One hanging destination with 100,000 jobs',
  async run(lab) {
    await using stuck = await startReceiver({ delayMs: Number.POSITIVE_INFINITY });
    await using healthy = await startReceiver({ destinations: 10 });
    await using stand = await openStafett(lab);
    await stand.fill(stuck, lab.scaled(100_000, 1000));
    // Short, so that the rounds span several waves of timeouts.
    await stand.deliver({ STAFETT_DELIVERY_TIMEOUT_SECONDS: 2 });
    await stuck.reached(1);
    const { p50, p99 } = await interleave(lab, [{ name: STAFETT }], async () => {
      const latencies = await probe(stand.api, healthy, lab.scaled(300, 10));
      return { p50: percentile(latencies, 50), p99: percentile(latencies, 99) };
    });
    return [
      own('Healthy destinations, p50', 'ms', p50[STAFETT]),
      own('Healthy destinations, p99', 'ms', p99[STAFETT], { under: 100 }),
    ];
  },
};
