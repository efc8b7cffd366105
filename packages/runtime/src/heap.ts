import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const MEBIBYTE = 1024 * 1024;
/** The space for new objects, in both of its halves. */
const YOUNG_BYTES = 32 * MEBIBYTE;
/** About what the space for old ones may gain between full collections, unless the least growth is more. */
const OLD_ROOM_BYTES = 16 * MEBIBYTE;

/**
 * Keeps V8's heap near what is in use. Node 24 lets the space for new objects grow to 128 MiB on a large host, and that
 * for old ones to four times what lives in it. V8 reads its limits only before any of our code runs, but the growth
 * factors at each step. An operator's own `--max-semi-space-size` is left to decide.
 */
export function limitHeap(leastOldGrowthPercent: number): void {
  // After one burst V8 would take jobs for long-lived, and make them all among the old objects, where each keeps its body
  // until a full collection.
  setFlagsFromString('--no-allocation-site-pretenuring');
  if (/semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)) return;
  new PerformanceObserver(() => {
    for (const { space_name, space_size, space_used_size } of getHeapSpaceStatistics()) {
      if (space_name === 'new_space' && space_size > YOUNG_BYTES / 2) {
        setFlagsFromString('--semi-space-growth-factor=1');
      } else if (space_name === 'old_space') {
        const percent = Math.max(leastOldGrowthPercent, Math.round((100 * OLD_ROOM_BYTES) / space_used_size));
        setFlagsFromString(`--heap-growing-percent=${percent}`);
      }
    }
  }).observe({ type: 'gc' });
}
