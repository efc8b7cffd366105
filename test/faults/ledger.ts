/** Each kind of job has a receiver of its own. */
export const KINDS = ['plain', 'slow', 'ordered', 'capped', 'paced', 'unruly', 'named'] as const;
export type Kind = (typeof KINDS)[number];

export interface Entry {
  /** Its place in the ledger, which its payload carries. */
  n: number;
  kind: Kind;
  /** The job before it under the same ordering key. */
  predecessor?: Entry;
  /** From the API's answer. A job that has one is acknowledged, and is never submitted again. */
  id?: string;
  /** The `webhook-id` of its first request. */
  seenAs?: string;
  /** When a receiver took it to act on it, by `performance.now()`. A request that it refuses is not taken. */
  takenAt: number[];
  answered: boolean;
}

/** A stretch of the run: a fault with its aftermath, or a calm. */
export interface Phase {
  name: string;
  began: number;
  ended: number;
  acknowledged: number;
  duplicates: number;
  note?: string;
}

/** What was acknowledged, against what the receivers saw. It knows nothing of the database. */
export interface Ledger {
  readonly entries: Entry[];
  readonly phases: Phase[];
  /** Requests that no fault excuses. */
  readonly wrong: { id: number; signature: number; order: number };
  begin(name: string): Phase;
  add(kind: Kind, predecessor?: Entry): Entry;
  acknowledge(entry: Entry, id: string): void;
  see(n: number, id: string, signed: boolean): Entry;
  take(entry: Entry): void;
}

export function createLedger(): Ledger {
  const entries: Entry[] = [];
  const phases: Phase[] = [];
  const wrong = { id: 0, signature: 0, order: 0 };
  const phase = () => phases.at(-1) as Phase;

  return {
    entries,
    phases,
    wrong,
    begin(name) {
      const now = performance.now();
      if (phases.length > 0) phase().ended = now;
      phases.push({ name, began: now, ended: now, acknowledged: 0, duplicates: 0 });
      return phase();
    },
    add(kind, predecessor) {
      const entry = { n: entries.length, kind, predecessor, takenAt: [], answered: false };
      entries.push(entry);
      return entry;
    },
    acknowledge(entry, id) {
      entry.id = id;
      phase().acknowledged++;
      if (entry.seenAs && entry.seenAs !== id) wrong.id++;
    },
    see(n, id, signed) {
      const entry = entries[n];
      if (!entry.seenAs && entry.predecessor && !entry.predecessor.answered) wrong.order++;
      entry.seenAs ??= id;
      if (id !== (entry.id ?? entry.seenAs)) wrong.id++;
      if (!signed) wrong.signature++;
      return entry;
    },
    take(entry) {
      if (entry.takenAt.push(performance.now()) > 1) phase().duplicates++;
    },
  };
}
