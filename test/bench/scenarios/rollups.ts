import { drain, expectDelivered } from '../contenders/contender.ts';
import { openStafett } from '../contenders/stafett.ts';
import { startReceiver } from '../receiver.ts';
import { interleave, median, own, type Scenario } from '../scenario.ts';

const COUNTING = ['count_outcomes', 'count_failures', 'fold_tallies'];

export const rollups: Scenario = {
  name: 'rollups',
  title: 'What counts and rollups cost a drain',
  async run(lab) {
    const count = lab.scaled(50_000, 500);
    // Two like runs can differ by more than the effect that is sought, so it takes many rounds.
    const patient = { ...lab, rounds: lab.rounds * 5 };
    const { rate, share } = await interleave(patient, [{ name: 'on' }, { name: 'off' }], async ({ name }) => {
      await using receiver = await startReceiver();
      await using stand = await openStafett(lab, { timeFunctions: true });
      const { sql } = stand.install;
      if (name === 'off') await sql`ALTER TABLE stafett.outcomes DISABLE TRIGGER count_added`;
      await stand.fill(receiver, count);
      const { rate, deliverer } = await drain(stand, receiver, count);
      await expectDelivered(stand, receiver);
      await deliverer.stop();
      const counting = (await stand.takeFunctionTimes()).filter((time) => COUNTING.includes(time.name));
      const seconds = counting.reduce((sum, { totalMs }) => sum + totalMs / 1000, 0);
      return { rate, share: (100 * seconds) / (count / rate) };
    });
    return [
      own('Rate lost, against a drain that counts nothing', '%', 100 * (1 - median(rate.on) / median(rate.off)), {
        under: 5,
      }),
      own("Their SQL's time, as a share of the drain's", '%', share.on, { under: 5 }),
    ];
  },
};
