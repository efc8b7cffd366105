import { type Ending, ERROR_LENGTH, type Lease, RESULT_BYTES, type WorkerJob } from '@stafett/core/job/worker';
import type { Log } from '@stafett/core/log';
import { type BagItem, createBag } from '@stafett/core/scheduling/bag';
import type { Duty, Executor, Run } from './executor.ts';
import type { Reporter } from './reporter.ts';

interface Held extends BagItem {
  job: WorkerJob;
  /** On this process's clock. */
  leaseEndsAt: number;
  /** Unset once the job has ended, while its report is on its way. */
  run?: Run | undefined;
  lost?: true;
}

/** The jobs that this worker holds, from their claim until the API has accepted their report. */
export interface HeldJobs {
  start(job: WorkerJob, duty: Duty): void;
  release(job: WorkerJob): void;
  size(): number;
  running(queue?: string): number;
  /** Whether any job was held since the last call. */
  takeWorked(): boolean;
  /** The leases for a heartbeat, and what to call with its answer. */
  renewal(): { leases: Lease[]; settle(lost: readonly Lease[]): void };
  /** Stops the jobs whose leases ran out unrenewed, since another worker may now have them. */
  stopLapsed(): void;
  stopAll(): void;
}

export function createHeldJobs(executor: Executor, reporter: Reporter, log: Log, onRoom: () => void): HeldJobs {
  const all = createBag<Held>();
  const runningIn = new Map<string, number>();
  let worked = false;

  function hold(job: WorkerJob): Held {
    const held = { job, leaseEndsAt: performance.now() + job.lease_ms, bagIndex: 0 };
    all.add(held);
    worked = true;
    return held;
  }

  function finish(held: Held, ending: Ending, durationMs: number): void {
    const forget = () => {
      all.delete(held);
      worked = true;
      onRoom();
    };
    // A job whose lease was lost is not handed back. Its lapse is then counted, so a job that keeps freezing its worker
    // ends up dead.
    if (held.lost && ending.status === 'released') forget();
    else reporter.add({ id: held.job.id, claim: held.job.claim, duration_ms: durationMs, ...ending }, forget);
  }

  function lose(held: Held): void {
    if (!held.run || held.lost) return;
    held.lost = true;
    log.warn('lease lost; stopping the job', { job: held.job.id, queue: held.job.queue });
    held.run.stop('lease lost');
  }

  const count = (queue: string, change: number) => runningIn.set(queue, (runningIn.get(queue) ?? 0) + change);

  return {
    start(job, duty) {
      const held = hold(job);
      const startedAt = performance.now();
      count(job.queue, 1);
      const run = executor.run(job, duty);
      held.run = run;
      const timer = job.timeout_ms === null ? undefined : setTimeout(run.stop, job.timeout_ms, 'timeout');
      void run.ended.then((ending) => {
        clearTimeout(timer);
        held.run = undefined;
        log.debug('job ended', { job: job.id, queue: job.queue, status: ending.status });
        finish(held, withinLimits(ending), Math.round(performance.now() - startedAt));
      });
      void (run.vacated ?? run.ended).then(() => {
        count(job.queue, -1);
        onRoom();
      });
    },
    release: (job) => finish(hold(job), { status: 'released' }, 0),
    size: () => all.items.length,
    running: (queue) =>
      queue === undefined ? [...runningIn.values()].reduce((sum, n) => sum + n, 0) : (runningIn.get(queue) ?? 0),
    takeWorked() {
      const answer = worked;
      worked = false;
      return answer;
    },
    renewal() {
      const askedAt = performance.now();
      const asked = all.items.filter((held) => !held.lost);
      return {
        leases: asked.map(({ job: { id, claim } }) => ({ id, claim })),
        settle(lost) {
          const gone = new Set(lost.map(({ id, claim }) => id + claim));
          for (const held of asked) {
            if (gone.has(held.job.id + held.job.claim)) lose(held);
            else held.leaseEndsAt = askedAt + held.job.lease_ms;
          }
        },
      };
    },
    stopLapsed() {
      const now = performance.now();
      for (const held of all.items) if (held.leaseEndsAt < now) lose(held);
    },
    stopAll() {
      for (const { run } of all.items) run?.stop('drain');
    },
  };
}

/** Cuts the middle out, since JavaScript puts an error's cause before its stack, and Python after. */
function shortened(error: string): string {
  const half = ERROR_LENGTH / 2;
  return error.length <= ERROR_LENGTH ? error : `${error.slice(0, half - 1)}…${error.slice(-half)}`;
}

function withinLimits(ending: Ending): Ending {
  if (ending.status === 'failed') {
    return { ...ending, error_type: ending.error_type.slice(0, 255), error: ending.error && shortened(ending.error) };
  }
  const bytes = ending.status === 'succeeded' && ending.result_json ? Buffer.byteLength(ending.result_json) : 0;
  if (bytes <= RESULT_BYTES) return ending;
  const error = `The result has ${bytes} bytes, and the limit is ${RESULT_BYTES}.`;
  return { status: 'failed', error_type: 'RESULT_TOO_LARGE', error, retry: false };
}
