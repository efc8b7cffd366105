import type { Log } from '@stafett/core/log';
import { MOST_IN_BATCH } from '@stafett/core/worker';
import { describeCall, type WorkerApi } from './api.ts';
import { createBell } from './bell.ts';
import type { Duty, Executor } from './executor.ts';
import type { HeldJobs } from './held-jobs.ts';
import { createPace } from './pace.ts';

/** Short enough for the idle timeouts of common proxies. */
const WAIT_MS = 20_000;
const ANSWER_MS = 10_000;
const RETRY_MS = 1000;

/** A poll is never cut sooner than this: a younger one may be bringing jobs, which would wait out their lease. */
const SETTLED_MS = 1000;

export interface Claiming {
  /** Says that there may be more room. */
  look(): void;
  /** Resolves when no claim is open. What the last one brought is handed back. */
  stop(): Promise<void>;
}

export interface ClaimingOptions {
  api: WorkerApi;
  executor: Executor;
  held: HeldJobs;
  log: Log;
  duties(): readonly Duty[];
  concurrency(): number;
}

/** One long poll at a time, for as many jobs as could start at once. */
export function startClaiming({ api, executor, held, log, duties, concurrency }: ClaimingOptions): Claiming {
  const bell = createBell();
  const pace = createPace();
  const cooling = createBell();
  let poll: { queues: Duty[]; cut(): void } | undefined;
  let stopping = false;
  let lastFault: string | undefined;

  const roomIn = (duty: Duty) => Math.min(duty.slots - held.running(duty.queue), executor.capacity(duty.queue));
  const isLeftOut = (duty: Duty) => !poll?.queues.some(({ queue }) => queue === duty.queue);

  async function claim(queues: Duty[], free: number, waitMs: number): Promise<void> {
    const request = new AbortController();
    const openedAt = performance.now();
    let timer = setTimeout(() => request.abort(), waitMs + ANSWER_MS);
    let isCut = false;
    poll = {
      queues,
      cut() {
        if (isCut) return;
        isCut = true;
        clearTimeout(timer);
        timer = setTimeout(() => request.abort(), Math.max(0, openedAt + SETTLED_MS - performance.now()));
      },
    };
    try {
      const rooms = queues.map((duty) => [duty.queue, Math.min(roomIn(duty), pace.allowed(duty, openedAt))] as const);
      const body = {
        queues: queues.flatMap(({ names }) => names),
        count: Math.min(free, MOST_IN_BATCH),
        limits: Object.fromEntries(rooms),
        wait_ms: Math.ceil(waitMs),
      };
      const { jobs } = await api.claim(body, request.signal);
      const now = performance.now();
      lastFault = undefined;
      for (const job of jobs) {
        const duty = duties().find(({ queue }) => queue === job.queue);
        if (stopping || !duty) {
          held.release(job);
        } else {
          pace.spend(duty, now);
          held.start(job, duty);
        }
      }
      // A draining server answers at once, with nothing.
      if (jobs.length === 0 && now - openedAt < waitMs / 2) await cooling.wait(Math.min(RETRY_MS / 10, waitMs));
    } catch (error) {
      if (isCut && request.signal.aborted) return;
      const reason = describeCall(error);
      if (reason !== lastFault) log.warn('cannot claim jobs', { reason });
      lastFault = reason;
      await cooling.wait(RETRY_MS);
    } finally {
      clearTimeout(timer);
      poll = undefined;
    }
  }

  async function keepClaiming(): Promise<void> {
    while (!stopping) {
      const now = performance.now();
      // Unreported jobs count too, or a worker whose reports fail would take the whole backlog.
      const free = Math.min(concurrency() - held.running(), 2 * concurrency() - held.size());
      const withRoom = free > 0 ? duties().filter((duty) => roomIn(duty) > 0) : [];
      const open = withRoom.filter((duty) => pace.allowed(duty, now) > 0);
      const paced = withRoom.filter((duty) => !open.includes(duty));
      const waitMs = Math.min(WAIT_MS, ...paced.map((duty) => pace.waitMs(duty, now)));
      if (open.length === 0) {
        await bell.wait(waitMs);
      } else {
        await claim(open, free, waitMs);
      }
    }
  }
  const claiming = keepClaiming();

  return {
    look() {
      bell.ring();
      if (poll && duties().some((duty) => isLeftOut(duty) && roomIn(duty) > 0)) poll.cut();
    },
    stop() {
      stopping = true;
      bell.ring();
      cooling.ring();
      poll?.cut();
      return claiming;
    },
  };
}
