import type { AttemptReport } from '@stafett/core/job/job';
import { leaseMargin } from '@stafett/core/job/lease';
import type { Judgement } from '@stafett/core/job/outcome';
import type { Sending } from '@stafett/core/job/sending';
import { errorType, type Log } from '@stafett/core/log';
import type { EndedAttempt } from '@stafett/core/scheduling/allocator';
import { type BagItem, createBag } from '@stafett/core/scheduling/bag';
import type { Ending } from '@stafett/core/scheduling/destinations';
import type { Result } from '@stafett/store/claims/record';
import type { Recorder } from '../record/recorder.ts';
import { createBodyScale } from './body-scale.ts';
import type { Leased, Leases } from './leases.ts';
import type { DeliveryMetrics } from './metrics.ts';

export interface RunEnd {
  /** How the attempt ended, if a request was made. */
  attempt?: EndedAttempt;
  /** Where the destination has a limit or a breaker: resolves when the database has counted this attempt for them. */
  limitsUpdated?: Promise<void> | undefined;
  /** For how long its lane's other jobs would only be handed back too. */
  blockedMs?: number;
}

/** Takes claimed jobs through one attempt each, to a recorded result. */
export interface Runner {
  /** Resolves when the job's slot is free again. */
  run(leased: Leased): Promise<RunEnd>;
  handBack(leased: Leased): void;
  inFlight(): number;
  /** What the bodies weigh that those attempts still hold. */
  bodyBytes(): number;
  /** Aborts the attempts in flight. A job whose receiver has not answered yet is handed back, with no attempt spent. */
  abandon(): void;
}

export interface RunnerOptions {
  leases: Leases;
  recorder: Recorder;
  metrics: DeliveryMetrics;
  log: Log;
  /** The database's time. */
  now(): number;
}

const NO_BODY = Buffer.alloc(0);
const LONGEST_BLOCK_MS = 5000;

export function createRunner({ leases, recorder, metrics, log, now }: RunnerOptions): Runner {
  const underWay = createBag<BagItem & { sending: Sending }>();
  const bodies = createBodyScale();
  let abandoned = false;

  function end(leased: Leased, result: Omit<Result, 'job'> = {}, holdsSlot = false): Promise<void> {
    const { job, prepared } = leased;
    // Free the body now: results pile up in memory while the database is away.
    job.body = NO_BODY;
    const awaited = holdsSlot || job.ordered || job.limited || !prepared.lease.renewed;
    return recorder.record({ job, ...result }, !awaited).then(
      (recorded) => {
        leases.delete(leased);
        if (recorded || !result.attempt) return;
        metrics.lost();
        log.warn('result dropped, since its lease had lapsed', { job: job.id, queue: job.queue });
      },
      (error) => {
        leases.delete(leased);
        log.error('result not recorded; the job will be sent again', { job: job.id, error: errorType(error) });
      },
    );
  }

  /**
   * Aborts an attempt just before its lease lapses. The returned function ends the watch, and says whether it aborted.
   */
  function watchLease(leased: Leased, sending: Sending): () => boolean {
    let timer: NodeJS.Timeout | undefined;
    let aborted = false;
    (function check(): void {
      const left = timeLeft(leased);
      aborted = left <= 0;
      if (aborted) sending.abort();
      else timer = setTimeout(check, Math.min(left, 60_000));
    })();
    return () => {
      clearTimeout(timer);
      return aborted;
    };
  }

  function tell({ job }: Leased, report: AttemptReport, { state, deadReason }: Judgement): void {
    const event = job.target.kind === 'endpoints' && { ...job.target.endpoint?.names, event: job.messageId };
    const fields = { job: job.id, queue: job.queue, ...event, attempt: job.attemptNumber, error: report.errorType };
    if (state === 'succeeded') log.debug('delivered', fields);
    else if (state === 'pending') log.info('attempt failed', fields);
    else log.warn('job dead', { ...fields, reason: deadReason });
  }

  return {
    inFlight: () => underWay.items.length,
    bodyBytes: bodies.bytes,
    handBack: (leased) => void end(leased),
    abandon() {
      abandoned = true;
      for (const { sending } of underWay.items) sending.abort();
    },

    async run(leased) {
      const { job, prepared } = leased;
      if (timeLeft(leased) <= 0) {
        // Too little of the lease is left to send. Let it lapse, which the job's history shows. If we handed the job
        // back, one whose queue sets too short a lease would be claimed for ever.
        leases.delete(leased);
        return {};
      }

      const startedAt = now();
      const began = performance.now();
      const sending = prepared.send(job);
      // Only a shared limit or a fixed lease needs the attempt to end with its lease. Any other attempt runs on when
      // renewals fail, and its result counts unless the job has been taken back by then.
      const endWatch = job.limited || !prepared.lease.renewed ? watchLease(leased, sending) : undefined;
      const entry = { sending, bagIndex: 0 };
      underWay.add(entry);
      bodies.add(sending, job.body.length);
      job.body = NO_BODY;
      const report = await sending.report;
      bodies.delete(sending);
      underWay.delete(entry);
      const durationMs = performance.now() - began;

      // We aborted this attempt ourselves, at shutdown or after failed renewals, so it does not count against the job.
      const renewalFailed = endWatch?.() && prepared.lease.renewed;
      const { postponeMs, held } = report;
      if (((abandoned || renewalFailed) && report.errorType === 'TIMEOUT') || held || postponeMs !== undefined) {
        if (held) metrics.held();
        void end(leased, { delayMs: postponeMs, held });
        return { blockedMs: held ? LONGEST_BLOCK_MS : Math.min(postponeMs ?? 0, LONGEST_BLOCK_MS) };
      }

      if (report.skipReason !== undefined) {
        metrics.skipped(job.queue);
        const recorded = end(leased, { skip: { reason: report.skipReason, limited: job.limited } });
        if (job.limited) await recorded;
        return { limitsUpdated: recorded };
      }

      const judgement = sending.judge(report);
      metrics.attempted(job.queue, judgement, durationMs);
      tell(leased, report, judgement);
      const { policy } = prepared.queue;
      const { breaker } = policy.destination;
      const failsBreaker = breaker && judgement.receiver === 'down';
      // A shared limit counts this job as in flight until its result is recorded, and a breaker that this failure opens
      // stays closed until then. So keep the slot.
      const holdsSlot = Boolean(job.limited || failsBreaker);
      const recorded = end(leased, { attempt: { report, judgement, startedAt, durationMs, policy } }, holdsSlot);
      if (holdsSlot) await recorded;
      if (report.deadReason) return {};
      const url = job.target.kind === 'url' ? job.target.url : null;
      const type = job.target.kind === 'endpoints' ? job.target.eventType : undefined;
      const refusal = judgement.receiver === 'busy' ? { retryAfterMs: report.retryAfterMs } : undefined;
      const attempt = { ending: endingOf(report), durationMs, url, type, refusal, failsBreaker, limited: job.limited };
      return { attempt, limitsUpdated: job.limited || breaker ? recorded : undefined };
    },
  };
}

function timeLeft({ lapsesAt, prepared }: Leased): number {
  return lapsesAt - leaseMargin(prepared.lease) - performance.now();
}

function endingOf({ status, errorType }: AttemptReport): Ending {
  if (status !== undefined) return 'answered';
  return errorType === 'TIMEOUT' ? 'timeout' : 'failed';
}
