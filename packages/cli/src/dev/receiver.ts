import type { IncomingMessage, RequestListener } from 'node:http';
import { describeFailure } from '@stafett/runtime/failure';
import { printable } from '@stafett/runtime/log';
import { Webhook, WebhookVerificationError } from 'standardwebhooks';

/** Four times the largest request that the API takes. */
const LARGEST_BODY = 64 * 2 ** 20;
const BYTES_SHOWN = 16 * 2 ** 10;

export interface ReceiverOptions {
  status: number;
  /** Asked for at each request, since `dev` may generate its secret after the receiver has started. */
  secrets(): string[];
  print(text: string): void;
}

/** Prints each request, and whether its signature verifies. */
export function createReceiver({ status, secrets, print }: ReceiverOptions): RequestListener {
  return (request, response) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LARGEST_BODY) chunks.push(chunk);
    });
    request.on('end', () => {
      const fits = size <= LARGEST_BODY;
      const answer = fits ? status : 413;
      const body = Buffer.concat(chunks);
      const lines = [
        `${new Date().toISOString()} ${request.method} ${request.url} -> ${answer}`,
        ...Object.entries(request.headers).map(([name, value]) => `  ${name}: ${value}`),
        '',
        // The bar keeps a body from passing for the verdict below it.
        ...bodyLines(body, size).map((line) => `  | ${line}`),
        '',
        `  ${fits ? verdict(request, body, secrets) : 'signature not checked: the body is over 64 MiB'}`,
        '',
      ];
      print(lines.map(printable).join('\n'));
      response.writeHead(answer).end();
    });
  };
}

function bodyLines(body: Buffer, size: number): string[] {
  const lines = new TextDecoder().decode(body.subarray(0, BYTES_SHOWN)).replaceAll('\t', '  ').split(/\r?\n/);
  return size > BYTES_SHOWN ? [...lines, `… ${size} bytes in all`] : lines;
}

function verdict({ headers }: IncomingMessage, body: Buffer, secrets: () => string[]): string {
  if (!headers['webhook-signature']) return 'not signed';
  let outcome = 'signature not checked: give --secret, or set STAFETT_SIGNING_SECRET';
  try {
    for (const secret of secrets()) {
      try {
        new Webhook(secret).verify(body, headers as Record<string, string>, { jsonParse: false });
        return 'signature verified';
      } catch (error) {
        if (!(error instanceof WebhookVerificationError)) throw error;
        outcome = `signature INVALID: ${error.message}`;
      }
    }
  } catch (error) {
    return `signature not checked: ${describeFailure(error)}`;
  }
  return outcome;
}
