import assert from 'node:assert';
import { errorType, type Log } from '@stafett/core/log';
import type { ScheduledLane } from '@stafett/core/scheduling/allocator';
import { type BagItem, createBag } from '@stafett/core/scheduling/bag';
import { QUICK_MS } from '@stafett/core/scheduling/destinations';
import type { ClaimRequest, LaneDue } from '@stafett/core/scheduling/lanes';
import { createScheduler, type Start } from '@stafett/core/scheduling/scheduler';
import type { Slots } from '@stafett/core/scheduling/slots';
import { repeatWhile } from '@stafett/runtime/repeat-while';
import { CLAIM_BYTES, claim, emptyResult } from '@stafett/store/claims/claim';
import type { Queryable } from '@stafett/store/database';
import type { Leased, Leases } from '../attempt/leases.ts';
import type { Runner } from '../attempt/runner.ts';
import type { PreparedQueue } from '../policy/prepared-queues.ts';
import { followEndpoints } from './endpoint-news.ts';

/** Does the scheduler's I/O: runs the claims that it asks for, and starts the jobs that it gives slots to. */
export interface Dispatcher {
  configure(queues: ReadonlyMap<string, PreparedQueue>): void;
  offer(lanes: readonly LaneDue[]): void;
  /** How many of a sub-queue's lanes could use a slot now. */
  readyLanes(queue: string, subQueue: string): number;
  /** Starts nothing more, hands back what has not started, and resolves when every attempt has ended. */
  drain(): Promise<void>;
}

export interface DispatcherOptions {
  database: Queryable;
  leases: Leases;
  runner: Runner;
  log: Log;
  slots: Slots;
  /** The database's time. */
  now(): number;
}

/** A prefetched job that has not started after this long is handed back, so that another deliverer can send it. */
const STALE_MS = 1000;
const TICK_MS = 250;
const SWEEP_MS = 10_000;
const CLAIM_RETRY_MS = 250;
/** No destination is made to wait for longer than this by one attempt. */
const LONGEST_WAIT_MS = 600_000;

/**
 * Claiming pauses while this many results wait to be recorded. Each takes memory, and a crash would send its job again.
 */
const MOST_UNRECORDED = 10_000;

export function startDispatcher(options: DispatcherOptions): Dispatcher {
  const { database, leases, runner, log, slots, now } = options;
  const scheduler = createScheduler<Leased>(slots);
  const endpoints = followEndpoints({ database, scheduler, now, wake });
  const running = createBag<BagItem & { ended: Promise<void> }>();
  let queues: ReadonlyMap<string, PreparedQueue> = new Map();
  let claiming: Promise<void> | undefined;
  let claimAgainAt = 0;
  let prefetchedBytes = 0;
  let draining = false;
  let woken = false;
  let alarm: { at: number; timer: NodeJS.Timeout } | undefined;

  /** Waits for the rest of this turn of the event loop, so that one claim serves all the slots that it frees. */
  function wake(): void {
    if (woken) return;
    woken = true;
    setImmediate(dispatch);
  }

  function dispatch(): void {
    woken = false;
    if (draining) return;
    const time = now();
    const { starts, wakeAt } = scheduler.grant(time);
    if (!claiming && performance.now() >= claimAgainAt && leases.items.length < slots.total + MOST_UNRECORDED) {
      const requests = scheduler.nextClaim(time, prefetchedBytes < CLAIM_BYTES);
      if (requests.length > 0) claiming = claimFor(requests);
    }
    endpoints.recall();
    starts.forEach(start);
    if (wakeAt < time + TICK_MS && wakeAt < (alarm?.at ?? Number.POSITIVE_INFINITY)) setAlarm(wakeAt, time);
  }

  function setAlarm(at: number, time: number): void {
    clearTimeout(alarm?.timer);
    const ring = (): void => {
      alarm = undefined;
      wake();
    };
    alarm = { at, timer: setTimeout(ring, Math.ceil(at - time)) };
  }

  async function claimFor(requests: ClaimRequest<ScheduledLane<Leased>>[]): Promise<void> {
    const queuesAtClaim = queues;
    const sent = performance.now();
    const results = await claim(database, requests).then(
      (claimed) => {
        if (claimAgainAt > 0) log.info('claiming works again');
        claimAgainAt = 0;
        return claimed;
      },
      (error) => {
        if (claimAgainAt === 0) log.warn('cannot claim jobs; trying again', { error: errorType(error) });
        claimAgainAt = performance.now() + CLAIM_RETRY_MS;
        return requests.map(emptyResult);
      },
    );
    const claimedAt = performance.now();
    requests.forEach((request, index) => {
      const result = results[index];
      const prepared = queuesAtClaim.get(request.queue.name);
      assert(result && prepared);
      const lapsesAt = sent + prepared.lease.ms;
      const jobs = result.jobs.map((job) => hold({ job, prepared, claimedAt, lapsesAt, bagIndex: 0 }));
      if (request.endpoint) endpoints.watchFor(result.blockedMs);
      scheduler.settle(request, { ...result, jobs }, now()).forEach(start);
    });
    claiming = undefined;
    if (queuesAtClaim !== queues || draining) handBack(() => true);
    wake();
  }

  function hold(leased: Leased): Leased {
    leases.add(leased);
    prefetchedBytes += leased.job.body.length;
    return leased;
  }

  function start({ lane, job: leased }: Start<Leased>): void {
    prefetchedBytes -= leased.job.body.length;
    if (draining) {
      runner.handBack(leased);
      return;
    }
    const ended = runner.run(leased).then(({ attempt, limitsUpdated, blockedMs }) => {
      running.delete(run);
      if (lane.endpoint && attempt && (attempt.refusal || attempt.durationMs >= QUICK_MS))
        endpoints.watchFor(LONGEST_WAIT_MS);
      scheduler.finish(lane, attempt, now()).forEach(handBackPrefetched);
      if (blockedMs) scheduler.block(lane, blockedMs, now()).forEach(handBackPrefetched);
      limitsUpdated?.then(() => {
        scheduler.unblock(lane, now());
        wake();
      });
      wake();
    });
    const run = { ended, bagIndex: 0 };
    running.add(run);
  }

  function handBack(isStale: (leased: Leased) => boolean): void {
    scheduler.evict(isStale, now()).forEach(handBackPrefetched);
  }

  function handBackPrefetched(leased: Leased): void {
    prefetchedBytes -= leased.job.body.length;
    runner.handBack(leased);
  }

  async function tick(): Promise<void> {
    handBack(({ claimedAt }) => performance.now() - claimedAt > STALE_MS);
    endpoints.tick();
    wake();
  }
  const ticking = repeatWhile(
    () => !scheduler.isIdle() || endpoints.isWatching(),
    () => TICK_MS,
    tick,
    (error) => log.error('a tick of the dispatcher failed', { error: errorType(error) }),
  );
  const sweeping = setInterval(() => scheduler.sweep(now()), SWEEP_MS);

  return {
    readyLanes: scheduler.readyLanes,
    configure(latest) {
      queues = latest;
      scheduler.configure(new Map([...queues].map(([name, { queue }]) => [name, queue])), now());
      handBack(() => true);
      wake();
    },
    offer(lanes) {
      const time = now();
      for (const lane of lanes) scheduler.offer(lane, time);
      ticking.resume();
      wake();
    },
    async drain() {
      draining = true;
      for (const timer of [sweeping, alarm?.timer]) clearTimeout(timer);
      handBack(() => true);
      await Promise.all([claiming, ticking.stop(), endpoints.stop(), ...running.items.map(({ ended }) => ended)]);
    },
  };
}
