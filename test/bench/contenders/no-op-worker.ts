import { startWorker } from '@stafett/worker/index';
import { API_KEY } from '../../support/keys.ts';
import { createNoOp } from '../no-op.ts';

const noOp = createNoOp();
// It claims as many as it has free slots, so this matches the local queue of graphile-worker.
const concurrency = 500;
await startWorker({
  url: process.env.STAFETT_URL as string,
  token: API_KEY,
  queue: 'no-op',
  concurrency,
  handler: ({ payload }) => noOp(payload),
});
