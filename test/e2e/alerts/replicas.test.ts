import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Json } from '../../support/api.ts';
import { createAuthority } from '../../support/certificates.ts';
import { createDatabase, type TestDatabase } from '../../support/database.ts';
import { type Install, startInstall } from '../../support/install.ts';
import { type PgBouncer, startPgBouncer } from '../../support/pgbouncer.ts';
import type { Server } from '../../support/process.ts';
import { type Receiver, startReceiver } from '../../support/receiver.ts';
import { until } from '../../support/until.ts';
import { type MailServer, startMailServer } from './mail-server.ts';
import { type SendGrid, startSendGrid } from './sendgrid.ts';

const SMTP_PASSWORD = 'password-of-the-mail-server';
const SENDGRID_KEY = 'SG.key-of-the-stand-in';

let database: TestDatabase;
let pooler: PgBouncer;
let install: Install;
let replicas: Server[];
let smtp: MailServer;
let sendgrid: SendGrid;
let webhook: Receiver;
let destination: Receiver;

// Two of each role, all behind a transaction pooler. Every channel fails its first send.
beforeAll(async () => {
  const authority = await createAuthority();
  let recipients = 0;
  smtp = await startMailServer({
    tls: authority.issue(),
    password: SMTP_PASSWORD,
    onRecipient: () => (++recipients <= 2 ? 451 : undefined),
  });
  sendgrid = await startSendGrid(SENDGRID_KEY, { failures: 1 });
  webhook = await startReceiver(() => (webhook.requests.length === 1 ? 503 : 200));
  destination = await startReceiver();
  database = await createDatabase();
  pooler = await startPgBouncer(database.url);
  install = await startInstall({
    database,
    deliverers: 2,
    env: { DATABASE_URL: pooler.url, SSL_CERT_FILE: authority.caFile, STAFETT_LOG_LEVEL: 'debug' },
    enqueue: {
      STAFETT_SMTP_PASSWORD: SMTP_PASSWORD,
      STAFETT_SENDGRID_API_KEY: SENDGRID_KEY,
      STAFETT_PUBLIC_URL: 'https://stafett.example.com',
    },
    config: `
      queues:
        orders:
      alerts:
        poll_interval: 100ms
        rules:
          - { type: pending, threshold: 2, for: 300ms }
        from: Stafett <stafett@example.com>
        recipients: [ann@example.com, Bo <bo@example.com>, ann@example.com]
        smtp: { host: 127.0.0.1, port: ${smtp.port}, username: stafett, password: "" }
        sendgrid: { base_url: "${sendgrid.url}" }
        webhook: { url: "${webhook.url}/secret-path" }`,
  });
  replicas = [install.enqueue, await install.startEnqueue()];
});

afterAll(async () => {
  await install?.stop();
  await Promise.all([pooler, smtp, sendgrid, webhook, destination].map((each) => each?.stop()));
  await database?.drop();
});

const list = async () => (await install.api('GET', '/v1/alerts')).body;

/** Waits until the newest alert's event has gone out on every channel, and six evaluations more have been saved. */
async function sentEverywhere(event: string): Promise<Json> {
  const sent = (each: Json) => each.event === event && each.state === 'sent';
  await until(async () => (await list()).alerts[0].notifications.filter(sent).length === 3);
  const version = async () => (await install.sql`SELECT version FROM stafett.alert_turns`)[0]?.version;
  const before = await version();
  await until(async () => (await version()) >= before + 6);
  return (await list()).alerts[0];
}

/** The jobs are delayed, so that no deliverer drains them. Gives what brings the backlog down to the threshold. */
async function buildBacklog(): Promise<() => Promise<unknown>> {
  const job = { queue: 'orders', url: destination.url, delay_seconds: 3600 };
  const pending = (await install.api('GET', '/v1/queues/orders')).body.counts.pending;
  const { body } = await install.api('POST', '/v1/jobs/batch', { body: { jobs: Array(3 - pending).fill(job) } });
  return () => install.api('POST', `/v1/jobs/${body.jobs[0].id}/cancel`);
}

test('a backlog sends one alert and one resolution on each channel, and a failed send is retried', async () => {
  await install.api('POST', '/v1/queues/orders/pause');
  const relieve = await buildBacklog();
  const firing = await sentEverywhere('firing');
  expect(firing).toMatchObject({ queue: 'orders', type: 'pending', state: 'firing', value: 3, threshold: 2 });
  expect(Date.parse(firing.fired_at) - Date.parse(firing.started_at)).toBeGreaterThanOrEqual(300);
  expect(firing.notifications.map(({ attempts }: Json) => attempts)).toEqual([2, 2, 2]);

  await relieve();
  expect(await sentEverywhere('resolved')).toMatchObject({ id: firing.id, state: 'resolved' });

  const summary = 'Queue orders has 3 pending jobs; the threshold is 2. It is paused.';
  const subjects = ['[Stafett] Firing: pending in queue orders', '[Stafett] Resolved: pending in queue orders'];
  expect(smtp.mails.map((mail) => mail.header('subject'))).toEqual(subjects);
  expect(smtp.mails[0]).toMatchObject({
    from: 'stafett@example.com',
    to: ['ann@example.com', 'bo@example.com'],
    user: 'stafett',
    secure: true,
    text: expect.stringContaining(summary),
  });
  expect(smtp.mails[0]?.text).toContain('https://stafett.example.com/ui/#/queues/orders');

  expect(sendgrid.requests).toHaveLength(3);
  expect(sendgrid.mails.map(({ subject }) => subject)).toEqual(subjects);
  expect(sendgrid.mails[0]).toMatchObject({
    from: { email: 'stafett@example.com', name: 'Stafett' },
    personalizations: [{ to: [{ email: 'ann@example.com' }, { email: 'bo@example.com', name: 'Bo' }] }],
    content: [{ type: 'text/plain', value: expect.stringContaining(summary) }],
  });

  expect(webhook.requests.map((request) => request.verify())).toEqual([true, true, true]);
  const [refused, alert, resolution] = webhook.requests.map(({ headers, text }) => ({
    id: headers['webhook-id'],
    ...JSON.parse(text),
  }));
  expect(alert).toEqual(refused);
  expect(alert).toMatchObject({ type: 'alert.firing', data: { id: firing.id, rule: 'pending', value: 3, summary } });
  expect(resolution).toMatchObject({ type: 'alert.resolved', data: { id: firing.id } });
  expect(resolution.id).not.toBe(alert.id);
});

test('the other replica resolves an alert whose sender was killed', async () => {
  const before = smtp.mails.length;
  const [first, second] = replicas as [Server, Server];
  const fired = () => first.logs().split('alert firing').length;
  const firedBefore = fired();
  const relieve = await buildBacklog();
  await sentEverywhere('firing');
  await (fired() > firedBefore ? first : second).kill();
  await relieve();
  await sentEverywhere('resolved');
  expect(smtp.mails.slice(before).map((mail) => mail.header('subject')?.split(' ')[1])).toEqual([
    'Firing:',
    'Resolved:',
  ]);
});

test('debug logs tell of failed sends, and hold no address, URL or credential', () => {
  const logs = install.logs();
  for (const channel of ['smtp', 'sendgrid', 'webhook']) expect(logs).toMatch(new RegExp(`alert not sent.*${channel}`));
  for (const text of [SMTP_PASSWORD, SENDGRID_KEY, 'example.com', 'secret-path']) expect(logs).not.toContain(text);
});
