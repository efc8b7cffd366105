import { createClient } from '@stafett/client/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createFolder } from '../../support/child.ts';
import { type Install, startInstall } from '../../support/install.ts';
import { startPgBouncer } from '../../support/pgbouncer.ts';
import { run, startServer } from '../../support/process.ts';
import { startReceiver } from '../../support/receiver.ts';
import { until } from '../../support/until.ts';
import { createTask, isAlive } from './task.ts';

const workDir = createFolder();
const ON = { STAFETT_AUTOSCALE: true, STAFETT_WORK_DIR: workDir.path, OUR_SECRET: 'not-for-tasks' };
const QUICK = { poll_interval: 1000, scale_down: [{ trigger: 'idle', timeout: 1000 }] };
const SLOWLY = { intervalMs: 200, timeoutMs: 45_000 };

let install: Install;
let client: ReturnType<typeof createClient>;
let task: Awaited<ReturnType<typeof createTask>>;

beforeAll(async () => {
  task = await createTask();
  install = await startInstall({ deliverers: 0, env: { STAFETT_WORKER_API_KEY: 'worker-key-0123456789' } });
  // Every test reads through this replica, which does not scale.
  client = createClient({ url: install.url, token: install.apiKey });
});
afterAll(async () => {
  await install?.stop();
  task?.remove();
  workDir.remove();
});

async function startScaler(env = {}) {
  const server = await install.startEnqueue({ ...ON, ...env });
  onTestFinished(() => server.stop());
  return server;
}

async function define(queue, autoscale, layer: object = { deployment: task.deployment }) {
  await client.config.queue(queue).set({ ...layer, autoscale: { ...QUICK, ...autoscale } });
  onTestFinished(() => client.config.queue(queue).set({ ...layer }));
}

const scaling = async (queue) => (await client.autoscale()).queues.find((each) => each.queue === queue);
const states = async (queue) => (await scaling(queue)).workers.map(({ state }) => state).join();

/** Jobs that run until they are let go. */
async function startGate() {
  const held = [];
  let open = false;
  const receiver = await startReceiver((_, response) => (open ? 200 : void held.push(response)));
  onTestFinished(() => receiver.stop());
  return {
    receiver,
    submit: (queue, more = {}) => client.submit({ queue, payload: { url: receiver.url }, ...more }),
    seen: () => receiver.requests.map(({ text }) => JSON.parse(text)),
    release(keep = 0) {
      open = true;
      for (const response of held.splice(keep)) response.end();
    },
  };
}

test('a backlog scales from zero to the maximum and back, and the busy worker stays', {
  timeout: 120_000,
}, async () => {
  await define('backlog', { max_workers: 3, scale_up: [{ trigger: 'queue_depth', threshold: 0 }] });
  expect((await install.cli(['autoscale', 'status'])).stdout).toMatch(/is off.*\n\n.*\nbacklog .* not evaluated/);
  await client.queues.pause('backlog');
  const gate = await startGate();
  const jobs = await Promise.all(Array.from({ length: 12 }, () => gate.submit('backlog')));
  await startScaler();
  expect((await until(async () => (await scaling('backlog')).evaluated_at && scaling('backlog'))).workers).toEqual([]);

  await client.queues.resume('backlog');
  await until(async () => (await states('backlog')) === 'busy,busy,busy', SLOWLY);
  expect((await install.cli(['autoscale', 'status'])).stdout).toMatch(
    /^backlog +0 +3 +0 +0 +3 +0 +start 1 \(queue_depth/m,
  );

  gate.release(1);
  await until(async () => (await states('backlog')) === 'busy', SLOWLY);
  const [longest] = gate.seen();
  const pids = [...new Set(gate.seen().map(({ pid }) => pid))];
  expect([pids.length, pids.filter(isAlive)]).toEqual([3, [longest.pid]]);
  expect(JSON.stringify(longest.env)).not.toMatch(/not-for-tasks|worker-key|postgres:/);

  gate.release();
  await until(async () => (await states('backlog')) === '', SLOWLY);
  expect([pids.filter(isAlive), await client.workers.list()]).toEqual([[], []]);
  expect(gate.seen()).toHaveLength(jobs.length);
  for (const { id } of jobs) expect((await client.jobs.get(id)).attempts).toMatchObject([{ outcome: 'success' }]);
  expect(await scaling('backlog')).toMatchObject({ failure: null, last_change: { action: 'stop', reason: 'idle' } });
});

test('behind a pooler one of two replicas scales, and hands over when it stops or dies', {
  timeout: 120_000,
}, async () => {
  const pooler = await startPgBouncer(install.database.url);
  onTestFinished(() => pooler.stop());
  await define('shared', { max_workers: 2, scale_up: [{ trigger: 'no_workers' }], scale_down: [] });
  const first = await startScaler({ DATABASE_URL: pooler.url });
  await first.waitForLog('autoscaler leading');
  const second = await startScaler({ DATABASE_URL: pooler.url });
  const gate = await startGate();
  const job = await gate.submit('shared', { ordering_key: 'a key' });
  await gate.receiver.waitFor(1, 45_000);

  first.signal('SIGTERM');
  await until(async () => (await client.workers.list())[0].state === 'draining', SLOWLY);
  const leaseEnd = async () => (await install.sql`SELECT until FROM stafett.autoscaler`)[0].until;
  const before = await leaseEnd();
  await until(async () => (await leaseEnd()) > before);
  expect(second.logs()).not.toContain('autoscaler leading');
  gate.release();
  expect(await first.exited).toBe(0);
  expect((await client.jobs.get(job.id)).attempts).toMatchObject([{ outcome: 'success' }]);

  await client.jobs.wait((await gate.submit('shared')).id);
  expect(second.logs()).toContain('scaling up');
  const third = await startScaler({ DATABASE_URL: pooler.url });
  // Its workers share its output, which closes only when they too have ended.
  await second.kill();
  await install.sql`UPDATE stafett.autoscaler SET until = now()`;
  await third.waitForLog('autoscaler leading');
  await until(() => !gate.seen().some(({ pid }) => isAlive(pid)));
});

test('a replica that finds its lease taken drains its workers', async () => {
  await define('replaced', { min_workers: 1 });
  const scaler = await startScaler();
  await until(async () => (await states('replaced')) === 'idle', SLOWLY);
  await install.sql`UPDATE stafett.autoscaler SET holder = gen_random_uuid(), until = now() + interval '1 hour'`;
  onTestFinished(() => install.sql`DELETE FROM stafett.autoscaler`);
  await scaler.waitForLog('autoscaler standing by');
  await until(async () => (await client.workers.list({ queue: 'replaced' })).length === 0, SLOWLY);
});

test('each kind of failure is shown with its reason, backs off, and ends when workers run', async () => {
  await define('no-code', { min_workers: 1 }, { workers: true });
  const neverReady = { deployment: { ...task.deployment, startup_cmd: 'sleep 600' } };
  await define('slow', { min_workers: 1, boot_timeout: 2000 }, neverReady);
  await startScaler();
  const failureOf = (queue) => until(async () => (await scaling(queue)).failure, SLOWLY);
  expect((await failureOf('no-code')).reason).toContain('the queue has no deployment');
  expect((await failureOf('slow')).reason).toMatch(/^Worker auto-\w+ was not ready within boot_timeout/);
  await until(async () => {
    const { at, retry_at } = await failureOf('no-code');
    return Date.parse(retry_at) - Date.parse(at) >= 4000;
  });

  await define('slow', { min_workers: 1 });
  await until(async () => (await scaling('slow')).failure === null && (await states('slow')) === 'idle', SLOWLY);
});

test('stafett dev scales with no key, and replaces a worker that is killed', { timeout: 120_000 }, async () => {
  const data = createFolder();
  const dev = await startServer(['dev'], { ...ON, STAFETT_DATA_DIR: data.path });
  onTestFinished(() => dev.stop().then(data.remove));
  const local = createClient({ url: dev.url });
  await local.config.queue('local').set({ deployment: task.deployment, autoscale: { ...QUICK, min_workers: 1 } });
  const gate = await startGate();
  gate.release();
  const runJob = async () =>
    local.jobs.wait((await local.submit({ queue: 'local', payload: { url: gate.receiver.url } })).id);
  await runJob();

  process.kill(gate.seen()[0].worker, 'SIGKILL');
  const { reason } = await until(async () => (await local.autoscale()).queues[0].failure);
  expect(reason).toMatch(/^Worker auto-\w+ ended with SIGKILL/);
  expect((await runJob()).state).toBe('succeeded');
  expect(await local.workers.list()).toHaveLength(1);
});

test('it refuses to start with no worker key', async () => {
  const { code, stderr } = await run(['enqueue'], { ...ON, DATABASE_URL: install.database.url });
  expect([code, stderr]).toEqual([1, expect.stringContaining('STAFETT_AUTOSCALE needs STAFETT_WORKER_API_KEY')]);
});
