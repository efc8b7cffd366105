import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Both halves together. At the 128 MiB that Node 24 allows on a large host, a busy deliverer took 270 MB in all. */
const MOST_BYTES = 64 * 1024 * 1024;
const CHECK_MS = 250;

/**
 * Stops V8's space for new objects from growing past a size that is enough. V8 reads its own limit only before any of
 * our code runs, but the growth factor at each step. An operator's own `--max-semi-space-size` is left to decide.
 */
export function limitYoungHeap(): void {
  if (/semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)) return;
  const timer = setInterval(() => {
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space');
    if (!young || young.space_size <= MOST_BYTES / 2) return;
    setFlagsFromString('--semi-space-growth-factor=1');
    clearInterval(timer);
  }, CHECK_MS).unref();
}
