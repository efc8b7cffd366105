import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { Webhook } from 'standardwebhooks';
import { request } from 'undici';
import { createNoOp } from '../no-op.ts';
import { chunksOf, type Handler, type Peer } from './peer.ts';

const [module, role] = process.argv.slice(2);
const { STORE_URL = '', SIGNING_SECRET = '', IN_FLIGHT, JOBS } = process.env;
const peer: Peer = await import(`./${module}.ts`);
const webhook = new Webhook(SIGNING_SECRET);

/** What someone who sends webhooks from a general job queue would write. */
const send: Handler = async (id, { url, payload }) => {
  const body = JSON.stringify(payload);
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': webhook.sign(id, now, body),
  };
  const answer = await request(url, { method: 'POST', headers, body });
  await answer.body.dump();
  if (answer.statusCode >= 300) throw new Error(`HTTP ${answer.statusCode}`);
};

if (role === 'api') {
  const producer = await peer.produce(STORE_URL);
  const app = new Hono()
    .post('/v1/jobs', async (c) => c.json({ id: await producer.add(await c.req.json()) }, 202))
    .post('/unfinished', async (c) => c.json(await producer.unfinished()))
    .post('/fill', async (c) => {
      for (const jobs of chunksOf(await c.req.json())) await producer.addMany(jobs);
      return c.json(null);
    });
  serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(`listening on ${port}`));
} else {
  const noOp = JOBS && createNoOp();
  await peer.consume(STORE_URL, Number(IN_FLIGHT), noOp ? (_id, job) => noOp(job.payload) : send);
  console.log('delivering');
}
