import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `condition` gives something truthy, and returns that. An error from it counts as "not yet". */
export async function until<Value>(
  condition: () => Value | Promise<Value>,
  { timeoutMs = 30_000, intervalMs = 25 } = {},
): Promise<NonNullable<Exclude<Value, false>>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await condition();
      if (value) return value as NonNullable<Exclude<Value, false>>;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Not true within ${timeoutMs} ms: ${condition}`, { cause });
    await sleep(intervalMs);
  }
}
