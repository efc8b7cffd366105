import { afterEach, expect, test, vi } from 'vitest';
import { createLedger } from '../bench/ledger.ts';

afterEach(() => vi.useRealTimers());

function ledgerOf(issued, arrivals) {
  const ledger = createLedger();
  ledger.issue(issued);
  for (const number of arrivals) ledger.note(number);
  return ledger;
}

test('the benchmark fails on a job that comes twice, or that was not due', async () => {
  await expect(ledgerOf(2, [0, 0, 1]).reached(2)).rejects.toThrow('Job 0 arrived twice.');
  await expect(ledgerOf(2, [0, 2]).reached(2)).rejects.toThrow('Job 2 arrived, and was not due.');
});

test('the benchmark fails on a job that never comes', async () => {
  vi.useFakeTimers();
  const failure = expect(ledgerOf(3, [0, 2]).reached(3)).rejects.toThrow('Only 2 of 3 jobs arrived.');
  await vi.advanceTimersByTimeAsync(60_000);
  await failure;
});

test("the benchmark's rate leaves out the first tenth", async () => {
  vi.useFakeTimers();
  const ledger = ledgerOf(20, []);
  const rate = ledger.rate(20);
  for (let number = 0; number < 20; number++) {
    await vi.advanceTimersByTimeAsync(number < 2 ? 5000 : 10);
    ledger.note(number);
  }
  expect(await rate).toBe(100);
});
