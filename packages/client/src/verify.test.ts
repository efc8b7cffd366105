import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { verify } from './verify.ts';

const secretOf = (byte) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`;
const body = Buffer.from([0xff, 0x00, 0x7b]);

function signed(at = new Date()) {
  return {
    'Webhook-Id': 'id',
    'webhook-timestamp': String(Math.floor(at.getTime() / 1000)),
    'webhook-signature': new Webhook(secretOf(1)).sign('id', at, body),
  };
}

test('any one of the secrets verifies any bytes, with either kind of headers', () => {
  expect(verify([secretOf(2), secretOf(1)], body, signed())).toBe(true);
  expect(verify(secretOf(1), body, new Headers(signed()))).toBe(true);
});

test('another secret, another body, an old timestamp and missing headers do not verify', () => {
  expect(verify(secretOf(2), body, signed())).toBe(false);
  expect(verify([], body, signed())).toBe(false);
  expect(verify(secretOf(1), 'other', signed())).toBe(false);
  expect(verify(secretOf(1), body, signed(new Date(Date.now() - 600_000)))).toBe(false);
  expect(verify(secretOf(1), body, {})).toBe(false);
});

test('a parsed body is a mistake that is named', () => {
  expect(() => verify(secretOf(1), { type: 'paid' }, signed())).toThrow('raw body');
});
