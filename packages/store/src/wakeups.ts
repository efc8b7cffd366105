import type { Service } from '@stafett/core/service';

/** A lane, and the earliest time at which it has work: milliseconds since 1970 on the database's clock. */
export interface LaneDue {
  queue: string;
  subQueue: string;
  destination: string;
  dueAt: number;
}

/** Tells consumers in every process about committed work. */
export interface Wakeups extends Service {
  announce(lanes: Iterable<LaneDue>): void;
  /** Says that jobs with an ordering key wait for their turn. */
  announceOrdered(): void;
}
