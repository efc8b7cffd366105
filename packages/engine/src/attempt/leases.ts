import type { ClaimedJob } from '@stafett/core/job/job';
import { errorType, type Log } from '@stafett/core/log';
import { type Bag, type BagItem, createBag } from '@stafett/core/scheduling/bag';
import { repeatWhile } from '@stafett/runtime/repeat-while';
import type { Service } from '@stafett/runtime/service';
import { renew } from '@stafett/store/claims/renew';
import type { Queryable } from '@stafett/store/database';
import type { PreparedQueue } from '../policy/prepared-queues.ts';

/** A job that this process holds, from its claim until its result is recorded. Times are of `performance.now()`. */
export interface Leased extends BagItem {
  job: ClaimedJob;
  prepared: PreparedQueue;
  claimedAt: number;
  /** The earliest that the lease can lapse. It counts from before the claim or renewal was sent to the database. */
  lapsesAt: number;
}

export interface Leases extends Service, Bag<Leased> {}

const CHECK_MS = 100;

/** Renews the leases that are a third spent, so that two renewals can fail before one lapses. */
export function keepLeases(database: Queryable, log: Log): Leases {
  const all = createBag<Leased>();

  async function renewDue(): Promise<void> {
    const sent = performance.now();
    const due = all.items.filter(
      ({ prepared: { lease }, lapsesAt }) => lease.renewed && lapsesAt - sent < (lease.ms * 2) / 3,
    );
    if (due.length === 0) return;
    const renewed = await renew(
      database,
      due.map(({ job, prepared }) => ({ id: job.id, claim: job.claim, leaseMs: prepared.lease.ms })),
    );
    for (const one of due) if (renewed.has(one.job.id)) one.lapsesAt = sent + one.prepared.lease.ms;
  }

  const renewing = repeatWhile(
    () => all.items.length > 0,
    () => CHECK_MS,
    renewDue,
    (error) => log.debug('cannot renew leases', { error: errorType(error) }),
  );
  return {
    ...all,
    add(leased) {
      all.add(leased);
      renewing.resume();
    },
    stop: renewing.stop,
  };
}
