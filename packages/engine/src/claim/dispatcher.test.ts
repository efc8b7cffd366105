import { resolvePolicy } from '@stafett/core/policy/resolve';
import { createBag } from '@stafett/core/scheduling/bag';
import { createQueueSlots } from '@stafett/core/scheduling/queue-slots';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startDispatcher } from './dispatcher.ts';

// The clock is a false one, since a lane is forgotten only after ten seconds.
test('an endpoint that is changed while the deliverer has nothing to do no longer waits for its 429', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const lane = {
    queue: 'q',
    subQueue: 'default',
    destination: 'd',
    endpoint: { number: '1', tenant: '1', test: false },
  };
  const jobs = [];
  let changedAt = 0;
  async function query(text) {
    if (text.includes('claim_endpoint_jobs'))
      return [...jobs.splice(0), { request: 1, id: null, due_ms: null, blocked_ms: null }];
    return text.includes('changed_at') && changedAt > Date.now() - 2000 ? [{ ...lane, dueAt: changedAt }] : [];
  }
  const refusal = { retryAfterMs: 60_000 };
  const run = vi.fn(async () => ({ attempt: { ending: 'answered', durationMs: 5, url: null, refusal } }));
  const dispatcher = startDispatcher({
    database: { query },
    leases: createBag(),
    runner: { run },
    log: console,
    slots: createQueueSlots(2),
    now: () => Date.now(),
  });
  const policy = resolvePolicy({ defaults: {}, own: {} }, {});
  const queue = { name: 'q', kind: 'endpoints', policy, paused: false, pausedSubQueues: [] };
  dispatcher.configure(new Map([['q', { queue, lease: { ms: 10_000 } }]]));
  function publish() {
    jobs.push({ request: 1, id: 'job', body: Buffer.alloc(0) });
    dispatcher.offer([{ ...lane, dueAt: Date.now() }]);
  }

  publish();
  await vi.advanceTimersByTimeAsync(15_000);
  changedAt = Date.now();
  await vi.advanceTimersByTimeAsync(5000);
  publish();
  await vi.advanceTimersByTimeAsync(1000);
  expect(run).toHaveBeenCalledTimes(2);
  await dispatcher.drain();
});
