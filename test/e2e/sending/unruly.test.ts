import { Readable } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Install, startInstall } from '../../support/install.ts';
import { until } from '../../support/until.ts';
import { OK, rawServer, receiver, trickle } from './harness.ts';

let install: Install;

beforeAll(async () => {
  install = await startInstall({
    env: {
      STAFETT_MAX_DELIVERY_ATTEMPTS: 1,
      STAFETT_DELIVERY_CONNECT_TIMEOUT_SECONDS: 1,
      STAFETT_DELIVERY_TIMEOUT_SECONDS: 2,
    },
  });
});

afterAll(() => install?.stop());

async function attemptsAt(url) {
  const { id } = await install.submit({ url, payload: {} });
  return (await install.waitForJob(id, ({ finished_at }) => finished_at)).attempts;
}

const ONE_SUCCESS = [{ number: 1, outcome: 'success', status: 200 }];

test('a 200 with a gigabyte, or with a byte now and then for ever, is one success', async () => {
  const megabytes = Array(1024).fill(Buffer.alloc(1 << 20));
  const flooding = await receiver((_, response) => void Readable.from(megabytes).pipe(response));
  const trickling = await rawServer((socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n', () => trickle(socket, 'a')));
  for (const { url } of [flooding, trickling]) expect(await attemptsAt(url)).toMatchObject(ONE_SUCCESS);
  await until(() => flooding.requests[0].socket.destroyed && trickling.open() === 0);
  expect(flooding.requests[0].socket.bytesWritten).toBeLessThan(32 << 20);
});

test('headers that trickle for ever time out after the connect timeout and twice the delivery timeout', async () => {
  const peer = await rawServer((socket) => socket.write('HTTP/1.1 200 OK\r\na: ', () => trickle(socket, 'b')));
  expect(await attemptsAt(peer.url)).toMatchObject([
    { error_type: 'TIMEOUT', duration_ms: expect.toSatisfy((ms) => ms >= 4990) },
  ]);
});

test('a kept socket that closes under the next request spends no attempt', async () => {
  const peer = await rawServer((socket, count) => (count === 1 ? socket.write(OK) : socket.end()));
  for (let count = 0; count < 3; count++) expect(await attemptsAt(peer.url)).toMatchObject(ONE_SUCCESS);
  expect(peer.sockets).toHaveLength(3);
});

test('a redirect is a failure, and is not followed', async () => {
  const target = await receiver();
  const peer = await receiver((_, response) => void response.writeHead(308, { location: target.url }).end());
  expect(await attemptsAt(peer.url)).toMatchObject([{ outcome: 'retryable', error_type: 'HTTP_308' }]);
  expect(target.connections).toBe(0);
});
