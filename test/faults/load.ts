import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry, Kind } from './ledger.ts';
import { RATE, type Rig } from './rig.ts';

export interface Load {
  /** Submits that got no acknowledgement, and were repeated. */
  refused: number;
  /** Waits for the submits under way. Rejects if the API gave an answer that no fault excuses. */
  stop(): Promise<void>;
}

/** Of every hundred jobs in batches. Jobs for the paced receiver come on top, so that it always has a backlog. */
const SHARES = { plain: 78, ordered: 10, slow: 4, capped: 4, unruly: 2, named: 2 };
const MIX = Object.entries(SHARES).flatMap(([kind, share]) => Array<Kind>(share).fill(kind as Kind));
const QUEUES: Partial<Record<Kind, string>> = { capped: 'capped', paced: 'paced', unruly: 'impatient' };
const KEYS = 200;
const NAMES = 8;
const PACED_BACKLOG = 4 * RATE;
const TICK_MS = 50;
const FILLER = 'x'.repeat(1000);

/** Submits `perSecond` jobs in batches, and some singly, as a careful client does: again until it is acknowledged. */
export function startLoad({ install, ledger, receivers }: Rig, perSecond: number, random: () => number): Load {
  const began = performance.now();
  const tails = new Map<string, Entry>();
  let backlog: Entry[] = [];
  let made = 0;
  let stopping = false;

  function make(kind: Kind): { entry: Entry; job: object } {
    const key = kind === 'ordered' ? `key-${Math.floor(random() * KEYS)}` : undefined;
    const entry = ledger.add(kind, key ? tails.get(key) : undefined);
    if (key) tails.set(key, entry);
    if (kind === 'paced') backlog.push(entry);
    const host = kind === 'named' ? `host-${entry.n % NAMES}.faults.test` : '127.0.0.1';
    const job = {
      queue: QUEUES[kind] ?? 'open',
      url: `http://${host}:${receivers.ports[kind]}/`,
      idempotency_key: `job-${entry.n}`,
      ordering_key: key,
      payload: { n: entry.n, filler: FILLER },
    };
    return { entry, job };
  }

  async function post(path: string, body: object) {
    for (;;) {
      const answer = await install.api('POST', path, { body }).catch(() => undefined);
      if (answer && answer.status < 300) return answer.body;
      if (answer && answer.status !== 503) throw new Error(`A submit was answered ${answer.status}: ${answer.text}`);
      load.refused++;
      if (stopping && !install.enqueue.running()) throw new Error('No enqueue process is left');
      await sleep(100);
    }
  }

  async function submitBatch(): Promise<void> {
    const due = Math.min(Math.floor(((performance.now() - began) / 1000) * perSecond) - made, 1000 - PACED_BACKLOG);
    made += due;
    backlog = backlog.filter(({ seenAs }) => !seenAs);
    const batch = [
      ...Array.from({ length: due }, () => make(MIX[Math.floor(random() * MIX.length)])),
      ...Array.from({ length: PACED_BACKLOG - backlog.length }, () => make('paced')),
    ];
    if (batch.length === 0) return;
    const { jobs } = await post('/v1/jobs/batch', { jobs: batch.map(({ job }) => job) });
    for (const [index, { entry }] of batch.entries()) ledger.acknowledge(entry, jobs[index].id);
  }

  async function submitOne(): Promise<void> {
    const { entry, job } = make('plain');
    ledger.acknowledge(entry, (await post('/v1/jobs', job)).id);
  }

  const running = Promise.all(
    [submitBatch, submitOne, submitOne].map(async (submit) => {
      while (!stopping) await Promise.all([submit(), sleep(TICK_MS)]);
    }),
  );
  running.catch(() => {});

  const load: Load = {
    refused: 0,
    async stop() {
      stopping = true;
      await running;
    },
  };
  return load;
}
