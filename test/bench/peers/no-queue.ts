import { createHmac } from 'node:crypto';
import { Agent } from 'undici';
import { payload } from '../payload.ts';
import type { Backlog, Peer } from './peer.ts';

/** The ceiling for enqueueing: reads the job, and stores nothing. */
export const produce: Peer['produce'] = async () => ({
  add: async (job) => job.payload.n,
  addMany: async () => {},
  unfinished: async () => 0,
});

/** The ceiling for delivery: makes up the jobs, and signs and sends them in the cheapest way that undici has. */
export const consume: Peer['consume'] = async (_url, inFlight) => {
  const { urls, first, count }: Backlog = JSON.parse(process.env.BACKLOG ?? '');
  const key = Buffer.from((process.env.SIGNING_SECRET ?? '').slice('whsec_'.length), 'base64');
  const targets = urls.map((url) => new URL(url));
  const agent = new Agent();
  let next = first;

  function sendNext(): void {
    if (next === first + count) return;
    const number = next++;
    const { origin, pathname } = targets[number % targets.length] as URL;
    const body = Buffer.from(payload(number));
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', key).update(`${number}.${timestamp}.`).update(body).digest('base64');
    const headers = {
      'content-type': 'application/json',
      'webhook-id': String(number),
      'webhook-timestamp': String(timestamp),
      'webhook-signature': `v1,${signature}`,
    };
    agent.dispatch(
      { origin, path: pathname, method: 'POST', headers, body },
      {
        onRequestStart() {},
        // Only then is the connection free again.
        onResponseEnd: () => void setImmediate(sendNext),
        onResponseError: (_controller, error) => console.error(error),
      },
    );
  }

  for (let slot = 0; slot < inFlight; slot++) sendNext();
};
