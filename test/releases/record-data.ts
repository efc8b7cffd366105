import type { Json } from '../support/api.ts';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { call, dump } from './recorder-tools.ts';
import { comparable, directTo, ORIGIN, QUEUE_SECRET, type StoredData, VAULT_TOKEN, WORKER_KEY } from './stored-data.ts';

/** Leases, retries and delays last an hour: a fresh restore finds them as they were, and an older one finds them due. */
const CONFIG = `
defaults:
  retry: { max_attempts: 3, initial_backoff: 1h, max_backoff: 2h }
  execution: { lease: 1h }
alerts:
  poll_interval: 1s
  rules: [{ type: dead, threshold: 0 }]
  webhook: { url: "${ORIGIN}/alerts" }
queues:
  webhooks:
    sub_queues: [{ name: paid, priority: 10 }, { name: free, priority: 3 }]
    destination: { concurrency: 5, rate_limit: 100/s, breaker: { failures: 50, cooldown: 1m } }
    signing: { secret_ref: "vault://billing/SIGNING_SECRET" }
  ledger:
    callback: { url: "${ORIGIN}/ledger", auth: { type: bearer, secret_ref: "vault://billing/TOKEN" } }
`;

/** Has a release store one of everything, and returns its dump and what its API then answered. */
export async function recordData(program: string): Promise<{ dump: string; data: StoredData }> {
  // A path that ends in a status gets it, and one that ends in `hang` gets no answer.
  const receiver = await startReceiver(({ path }) =>
    path.endsWith('/hang') ? undefined : Number(/\/(\d{3})$/.exec(path)?.[1] ?? 200),
  );
  const install = await startInstall({ program, env: directTo(receiver), config: CONFIG, deliverers: 0 });
  try {
    const startedAt = new Date().toISOString();
    await storePolicy(install);
    const jobs = { ...(await storeSentJobs(install, receiver)), ...(await storeWorkerJobs(install)) };
    const cookie = (await install.api('POST', '/v1/session')).headers.getSetCookie()[0]?.split(';')[0] as string;
    // The deliverer is gone, so the last alert's notification stays unsent.
    await until(async () => (await call(install, 'GET', '/v1/alerts')).alerts.length === 2);

    const recordedAt = new Date().toISOString();
    const { queues } = await call(install, 'GET', '/v1/queues');
    const paths = [
      ...Object.values(jobs).flatMap((id) => [`/v1/jobs/${id}`, `/v1/jobs/${id}/body`]),
      ...queues.map(({ name }: Json) => `/v1/queues/${name}/config`),
      ...'jobs queues defaults alerts alerts/config audit vaults vaults/billing'.split(' ').map((end) => `/v1/${end}`),
      '/v1/destinations?window_seconds=3600',
      `/v1/stats?from=${startedAt}&to=${recordedAt}`,
    ];
    const answers: StoredData['answers'] = {};
    for (const path of paths) answers[path] = comparable(path, await install.api('GET', path));
    await install.enqueue.stop();
    return { dump: await dump(install), data: { recordedAt, cookie, jobs, answers } };
  } finally {
    await Promise.all([install.stop(), receiver.stop()]);
  }
}

async function storePolicy(install: Install): Promise<void> {
  const put = (path: string, body: object) => call(install, 'PUT', path, { body });
  await call(install, 'POST', '/v1/vaults', { body: { name: 'billing', description: 'Nøkler' } });
  await put('/v1/vaults/billing/entries/TOKEN', { value: VAULT_TOKEN });
  await put('/v1/vaults/billing/entries/SIGNING_SECRET', { value: QUEUE_SECRET });
  await put('/v1/vaults/billing/entries/REGION', { value: 'eu-north', secret: false });
  await put('/v1/queues/tasks/config', { workers: true, store_results: true, limits: { ttl_dead: 86_400_000 } });
  await call(install, 'POST', '/v1/queues/webhooks.free/pause');
}

async function storeSentJobs(install: Install, receiver: Receiver): Promise<Record<string, string>> {
  const deliverer = await install.startDeliver();
  const jobs: Record<string, string> = {};
  async function add(name: string, job: object, wanted?: Parameters<Install['waitForJob']>[1]): Promise<string> {
    const { id } = await install.submit(job);
    if (wanted) await install.waitForJob(id, wanted);
    jobs[name] = id;
    return id;
  }
  const to = (path: string, more = {}) => ({ url: `${ORIGIN}/${path}`, payload: { path }, ...more });
  const failedOnce = ({ state, attempts }: Json) => state === 'pending' && attempts.length === 1;

  await add('succeeded', to('ok', { idempotency_key: 'once' }), 'succeeded');
  await add('callback succeeded', { queue: 'ledger', payload: [1] }, 'succeeded');
  await add('dead', to('410'), 'dead');
  const redriven = await add('redriven', to('redriven/410'), 'dead');
  await call(install, 'POST', `/v1/jobs/${redriven}/redrive`, { body: { new_message_id: true } });
  await install.waitForJob(redriven, ({ state, attempts }) => state === 'dead' && attempts.length === 2);
  await call(install, 'POST', `/v1/jobs/${await add('cancelled', to('never', { delay_seconds: 3600 }))}/cancel`);
  await add('delayed', to('delayed', { delay_seconds: 3600 }));
  await add('paused', to('paused', { queue: 'webhooks.free' }));

  // The first job of one key waits for a retry, and the first of another is in flight when its deliverer dies.
  await add('retrying 1', to('503', { ordering_key: 'retrying' }), failedOnce);
  const hung = await add('in flight 1', to('hang', { ordering_key: 'in flight', queue: 'webhooks.paid' }));
  await until(() => receiver.requestsFor(hung).length > 0);
  await deliverer.kill();
  for (const place of [2, 3]) {
    await add(`retrying ${place}`, to('ordered', { ordering_key: 'retrying' }));
    await add(`in flight ${place}`, to('ordered', { ordering_key: 'in flight', queue: 'webhooks.paid' }));
  }

  const headers = { authorization: 'Bearer masked', 'x-note': 'café' };
  await add('text', { url: `${ORIGIN}/text?a=1`, method: 'PUT', headers, body: 'blåbær 🫐\r\n' });
  await add('bytes', { url: `${ORIGIN}/bytes`, body_base64: Buffer.from([0, 255, 254, 39, 92]).toString('base64') });
  await add('no body', { url: `${ORIGIN}/empty`, method: 'GET' });
  await add('callback due', { queue: 'ledger', payload: [2] });
  const [row] = await install.sql`
    SELECT stafett.enqueue(url => ${`${ORIGIN}/sql`}, payload => '{"n": 12345678901234567890.10}') AS id`;
  return { ...jobs, 'from SQL': row?.id };
}

async function storeWorkerJobs(install: Install): Promise<Record<string, string>> {
  const jobs: Record<string, string> = {};
  const asWorker = (route: string, body: object) =>
    call(install, 'POST', `/v1/workers/${route}`, { token: WORKER_KEY, body });
  async function add(name: string, more = {}): Promise<void> {
    const job = { queue: 'tasks', handler: 'resize', handler_version: '2', payload: { name }, ...more };
    jobs[name] = (await install.submit(job)).id;
  }
  async function take(report?: object): Promise<void> {
    const [{ id, claim }] = (await asWorker('claim', { queues: ['tasks'], wait_ms: 10_000 })).jobs;
    if (report) await asWorker('report', { reports: [{ id, claim, ...report }] });
  }

  await add('task succeeded');
  await take({ status: 'succeeded', result_json: '{"width":640}' });
  await add('task dead');
  await take({ status: 'failed', error_type: 'ValueError', error: 'not an image', retry: false });
  await add('task 1', { ordering_key: 'task' });
  await take();
  await add('task 2', { ordering_key: 'task' });
  return jobs;
}
