import { expect, onTestFinished, test } from 'vitest';
import { startChild } from '../support/child.ts';
import { startInstall } from '../support/install.ts';
import { STAFETT } from '../support/process.ts';
import { startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';

test.runIf(process.platform === 'linux')('kept connections stay under a low limit of open files', async () => {
  const install = await startInstall({ deliverers: 0 });
  onTestFinished(() => install.stop());
  const receivers = await Promise.all(Array.from({ length: 300 }, () => startReceiver()));
  onTestFinished(async () => void (await Promise.all(receivers.map((receiver) => receiver.stop()))));
  await install.sql`SELECT stafett.enqueue(url => url) FROM unnest(${receivers.map(({ url }) => url)}::text[]) url`;

  const deliverer = startChild('sh', ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, STAFETT, 'deliver'], {
    cwd: install.folder,
    env: { DATABASE_URL: install.database.url, STAFETT_HOST: '127.0.0.1', STAFETT_PORT: 0 },
  });
  onTestFinished(async () => void (await deliverer.kill()));

  await until(async () => (await install.sql`SELECT FROM stafett.pending`).length === 0, { timeoutMs: 30_000 });
  expect(await install.sql`SELECT DISTINCT error FROM stafett.attempts`).toEqual([]);
  expect(receivers.filter(({ requests }) => requests.length === 1)).toHaveLength(300);
});
