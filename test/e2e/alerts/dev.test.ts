import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { request } from '../../support/api.ts';
import { createFolder } from '../../support/child.ts';
import { startServer } from '../../support/process.ts';
import { receiver } from '../sending/harness.ts';

test('alerts work on the embedded database', async () => {
  const webhook = await receiver();
  const folder = createFolder();
  onTestFinished(folder.remove);
  const alerts = { poll_interval: '100ms', rules: [{ type: 'pending', threshold: 0 }], webhook: { url: webhook.url } };
  writeFileSync(join(folder.path, 'config.yaml'), JSON.stringify({ alerts }));
  const dev = await startServer(['dev', '--config', 'config.yaml'], {}, { cwd: folder.path });
  onTestFinished(async () => void (await dev.kill()));

  await request('POST', `${dev.url}/v1/jobs`, { token: null, body: { url: webhook.url, delay_seconds: 3600 } });
  const [alert] = await webhook.waitFor(1);
  expect(JSON.parse(alert?.text ?? '').type).toBe('alert.firing');
  expect(alert?.headers['webhook-signature']).toMatch(/^v1,/);
  expect((await request('GET', `${dev.url}/v1/alerts`, { token: null })).body.alerts).toMatchObject([{ value: 1 }]);
});
