import { describe, test } from 'vitest';
import { startInstall } from '../support/install.ts';
import { type Handler, startReceiver } from '../support/receiver.ts';

/** Runs one job to its death, and checks that its attempts were these many seconds apart. */
async function expectWaits({ expect, onTestFinished }, env, seconds: number[], handler: Handler = () => 500) {
  const install = await startInstall({ env });
  onTestFinished(install.stop);
  const receiver = await startReceiver(handler);
  onTestFinished(receiver.stop);
  // A busy machine stretches what the receiver sees, so the upper bound is on each wait as it is stored.
  await install.sql.unsafe(`
    CREATE TABLE stafett.test_waits (number serial, seconds float8);
    CREATE FUNCTION stafett.test_note_wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO stafett.test_waits (seconds) VALUES (date_part('epoch', NEW.run_at - clock_timestamp()));
      RETURN NULL;
    END $$;
    CREATE TRIGGER note_wait AFTER UPDATE ON stafett.pending FOR EACH ROW WHEN (NEW.run_at <> OLD.run_at)
    EXECUTE FUNCTION stafett.test_note_wait()`);

  const { id } = await install.submit({ url: receiver.url, payload: { b: 'é😀', a: 1 } });
  const job = await install.waitForJob(id, 'dead', 50_000);
  const { requests } = receiver;
  const stored = await install.sql`SELECT seconds FROM stafett.test_waits ORDER BY number`;

  expect(job).toMatchObject({ dead_reason: 'attempts exhausted', attempt_count: seconds.length + 1 });
  expect(requests.map(({ headers }) => Number(headers['stafett-attempt']))).toEqual(job.attempts.map((a) => a.number));
  expect(requests).toHaveLength(seconds.length + 1);
  for (const [index, wait] of seconds.entries()) {
    expect(requests[index + 1].at - requests[index].at).toBeGreaterThanOrEqual(wait * 1000);
    expect(stored[index].seconds).toBeLessThanOrEqual(wait + 0.01);
  }
  return requests;
}

describe.concurrent('a receiver that always fails', () => {
  test('sees five attempts by default, 1, 2, 4 and 8 s apart, with one id and fresh signatures', async (context) => {
    const requests = await expectWaits(context, {}, [1, 2, 4, 8]);
    const distinct = (name) => new Set(requests.map(({ headers }) => headers[name])).size;
    context.expect([distinct('webhook-id'), distinct('webhook-timestamp')]).toEqual([1, 5]);
    context.expect(requests.filter((request) => !request.verify())).toEqual([]);
  });

  test('sees the ladder that the variables set, up to its maximum', async (context) => {
    const env = {
      STAFETT_MAX_DELIVERY_ATTEMPTS: 6,
      STAFETT_RETRY_INITIAL_DELAY_SECONDS: 0.1,
      STAFETT_RETRY_BACKOFF_MULTIPLIER: 3,
      STAFETT_RETRY_MAX_DELAY_SECONDS: 1.5,
    };
    await expectWaits(context, env, [0.1, 0.3, 0.9, 1.5, 1.5]);
  });

  test('sees exactly three of three, and its Retry-After counts up to the maximum', async (context) => {
    const env = {
      STAFETT_MAX_DELIVERY_ATTEMPTS: 3,
      STAFETT_RETRY_INITIAL_DELAY_SECONDS: 0.1,
      STAFETT_RETRY_MAX_DELAY_SECONDS: 2,
    };
    await expectWaits(context, env, [1, 2], ({ headers }, response) => {
      response.writeHead(503, { 'retry-after': headers['stafett-attempt'] === '1' ? '1' : '3600' }).end();
    });
  });
});
