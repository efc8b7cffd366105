const MOST_JOBS = 20_000_000;
const STALL_MS = 60_000;

/** Hands out job numbers, and ticks them off as they arrive. */
export interface Ledger {
  /** The first of `count` new numbers. */
  issue(count?: number): number;
  issued(): number;
  note(number: number): void;
  /** Makes every wait fail from now on. */
  fail(error: Error): void;
  /** How many different jobs have come. */
  arrived(): number;
  /** The moment at which that many had come. Fails when none comes for a minute. One wait at a time. */
  reached(count: number): Promise<number>;
  /** Jobs a second over the next `count` arrivals, leaving out the first tenth as warm-up. */
  rate(count: number): Promise<number>;
}

export function createLedger(): Ledger {
  const seen = new Uint8Array(MOST_JOBS);
  let issued = 0;
  let arrived = 0;
  let failure: Error | undefined;
  let waiter: { count: number; wake(): void } | undefined;

  function fail(error: Error): void {
    failure ??= error;
    waiter?.wake();
  }

  async function reached(count: number): Promise<number> {
    if (!failure && arrived < count) {
      let before = arrived;
      const watch = setInterval(() => {
        if (arrived === before) fail(new Error(`Only ${arrived} of ${count} jobs arrived.`));
        before = arrived;
      }, STALL_MS).unref();
      await new Promise<void>((wake) => {
        waiter = { count, wake };
      });
      waiter = undefined;
      clearInterval(watch);
    }
    if (failure) throw failure;
    return performance.now();
  }

  return {
    issue(count = 1) {
      issued += count;
      return issued - count;
    },
    issued: () => issued,
    note(number) {
      if (!(number < issued)) return fail(new Error(`Job ${number} arrived, and was not due.`));
      // No fault is injected here, so there is no excuse for a duplicate.
      if (seen[number]) return fail(new Error(`Job ${number} arrived twice.`));
      seen[number] = 1;
      if (++arrived === waiter?.count) waiter.wake();
    },
    fail,
    arrived: () => arrived,
    reached,
    async rate(count) {
      const last = arrived + count;
      const start = await reached(arrived + Math.ceil(count / 10));
      const timed = last - arrived;
      return (timed * 1000) / ((await reached(last)) - start);
    },
  };
}
