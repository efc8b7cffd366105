import { Webhook, WebhookVerificationError } from 'standardwebhooks';

/** A Fetch API `Headers`, or Node's `request.headers`. */
export type ReceivedHeaders = { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/**
 * Whether a request was signed with one of the secrets in the last five minutes. `body` must be the bytes that
 * arrived, not JSON that was parsed and written again.
 */
export function verify(
  secret: string | readonly string[],
  body: string | Uint8Array,
  headers: ReceivedHeaders,
): boolean {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body)) {
    throw new TypeError('verify() needs the raw body as a string or bytes, not parsed JSON');
  }
  const signed = Object.fromEntries(
    ['webhook-id', 'webhook-timestamp', 'webhook-signature'].map((name) => [name, header(headers, name)]),
  );
  return [secret].flat().some((key) => {
    try {
      new Webhook(key).verify(body, signed, { jsonParse: false });
      return true;
    } catch (error) {
      if (error instanceof WebhookVerificationError) return false;
      throw error;
    }
  });
}

function header(headers: ReceivedHeaders, name: string): string {
  if (typeof headers.get === 'function') return headers.get(name) ?? '';
  const found = Object.entries(headers).find(([key]) => key.toLowerCase() === name);
  return [found?.[1] ?? []].flat().join(' ');
}
