import { expect, test } from 'vitest';
import { isLoopbackHost, isLoopbackPeer, refuseOtherSites } from './request.ts';

test.each(['localhost', 'LOCALHOST:8000', 'app.localhost:1', '127.0.0.1:8000', '127.9.9.9', '[::1]:8000'])(
  'Host %s is loopback',
  (host) => expect(isLoopbackHost(host)).toBe(true),
);

test.each([
  undefined,
  'localhost.example.com',
  '127.0.0.1.example.com',
  'notlocalhost',
  '0.0.0.0',
  '[::]',
  'a@localhost',
])('Host %s is not loopback', (host) => expect(isLoopbackHost(host)).toBe(false));

test('a peer is loopback by its address', () => {
  const peers = ['127.0.0.1', '::ffff:127.0.0.1', '::1', '::10', '10.127.0.1', undefined];
  expect(peers.filter(isLoopbackPeer)).toEqual(['127.0.0.1', '::ffff:127.0.0.1', '::1']);
});

test.each([
  {},
  { origin: 'http://queue.test:8000' },
  { origin: 'https://public.test' },
  { 'sec-fetch-site': 'none' },
  { 'sec-fetch-site': 'same-origin', origin: 'https://behind-a-proxy.test' },
])('%o is not from another site', (headers) => {
  expect(() => refuseOtherSites({ host: 'Queue.test:8000', ...headers }, 'https://public.test/q')).not.toThrow();
});

test.each([
  { origin: 'null' },
  { origin: '' },
  { origin: 'http://queue.test:8001' },
  { origin: 'http://public.test' },
  { origin: 'http://a.queue.test:8000' },
  { 'sec-fetch-site': 'same-site' },
  { 'sec-fetch-site': 'cross-site', origin: 'http://queue.test:8000' },
])('%o is from another site', (headers) => {
  expect(() => refuseOtherSites({ host: 'queue.test:8000', ...headers }, 'https://public.test/q')).toThrow(
    'another site',
  );
});
