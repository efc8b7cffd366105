import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { serve } from './server.ts';

const start = (listener, drainTimeoutSeconds, port = 0) =>
  serve(listener, { host: '127.0.0.1', port, drainTimeoutSeconds });

test('stopping cuts a request that outlasts the drain timeout', async () => {
  const server = await start((_, response) => response.flushHeaders(), 0.05);
  const answer = await fetch(`http://127.0.0.1:${server.port}`);
  await server.stop();
  await expect(answer.text()).rejects.toThrow();
});

test('stopping does not wait for idle, unused or abandoned connections', async () => {
  let arrived = 0;
  const server = await start((request, response) => (request.url === '/' ? response.end() : arrived++), 3600);
  const unused = connect(server.port, '127.0.0.1').on('error', () => {});
  await once(unused, 'connect');
  const answer = await fetch(`http://127.0.0.1:${server.port}`);
  expect(answer.headers.get('keep-alive')).toBe('timeout=620');

  const pipelined = connect(server.port, '127.0.0.1');
  pipelined.write('GET /never HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(2));
  await expect.poll(() => arrived, { timeout: 30_000 }).toBe(2);
  pipelined.destroy();

  await Promise.all([server.stop(), new Promise((resolve) => unused.resume().on('close', resolve))]);
});

test('a port in use is named, with the remedy', async () => {
  const server = await start(() => {}, 0);
  await expect(start(() => {}, 0, server.port)).rejects.toThrow(`Port ${server.port} is in use.`);
  await server.stop();
});
