import { createLedger } from './ledger.ts';

/** A handler that only ticks its job off. It prints the rate once all of the JOBS jobs have been through it. */
export function createNoOp(): (payload: unknown) => Promise<void> {
  const count = Number(process.env.JOBS);
  const ledger = createLedger();
  ledger.issue(count);
  void ledger.rate(count).then((rate) => console.log(`rate ${rate}`));
  return async (payload) => ledger.note(Number((payload as { n: string }).n));
}
