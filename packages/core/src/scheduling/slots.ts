/** How an attempt ended, as far as it tells of its destination. `failed` is any other end without an answer. */
export type Ending = 'answered' | 'timeout' | 'failed';

/** A destination, as one process has seen it. */
export interface Site {
  busy: number;
  last: Ending | undefined;
  /** When it last had due work or held a slot. */
  seenAt: number;
}

/** Shares a process's slots, so that no destination can hold up the others. */
export interface Slots {
  free(): number;
  /** How many more slots the destinations whose last attempt timed out may have. */
  roomForTimedOut(): number;
  /** Whether a destination that has due work may have one of the free slots. */
  admits(site: Site, now: number): boolean;
  take(site: Site): void;
  release(site: Site, count: number, ending?: Ending): void;
}

/** For this long after another destination had work, one that answers still leaves room for it. */
const ALONE_MS = 5000;

export function createSlots(total: number): Slots {
  const reserve = Math.ceil(total / 5);
  const timedOutLimit = Math.max(1, Math.floor(total / 2));
  let free = total;
  let heldByTimedOut = 0;
  let latest: Site | undefined;
  let previous: Site | undefined;

  return {
    free: () => free,
    roomForTimedOut: () => timedOutLimit - heldByTimedOut,
    admits(site, now) {
      site.seenAt = now;
      if (site !== latest) [previous, latest] = [latest, site];
      if (site.last === 'timeout' && heldByTimedOut >= timedOutLimit) return false;
      if (site.last === 'answered')
        return site.busy < total - reserve || !previous || now - previous.seenAt >= ALONE_MS;
      // One that has yet to answer leaves a fifth of what the others have left, so that several cannot take it all.
      return site.busy === 0 || free > Math.ceil((site.busy + free) / 5);
    },
    take(site) {
      free--;
      site.busy++;
      if (site.last === 'timeout') heldByTimedOut++;
    },
    release(site, count, ending) {
      if (site.last === 'timeout') heldByTimedOut -= site.busy;
      free += count;
      site.busy -= count;
      site.last = ending ?? site.last;
      if (site.last === 'timeout') heldByTimedOut += site.busy;
    },
  };
}
