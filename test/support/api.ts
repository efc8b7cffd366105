import { API_KEY } from './keys.ts';

// biome-ignore lint/suspicious/noExplicitAny: tests read whatever the server sent
export type Json = any;

export interface RequestOptions {
  /** Text and bytes are sent as they are, anything else as JSON. */
  body?: unknown;
  /** The admin key by default; null sends none. */
  token?: string | null;
  headers?: Record<string, string>;
}

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Buffer;
  text: string;
  /** Parsed, when the answer is JSON. */
  body: Json;
}

export type Api = (method: string, path: string, options?: RequestOptions) => Promise<Answer>;

export async function request(method: string, url: string, options: RequestOptions = {}): Promise<Answer> {
  const { body, token = API_KEY } = options;
  const headers = new Headers(options.headers);
  if (token !== null && !headers.has('authorization')) headers.set('authorization', `Bearer ${token}`);
  if (body !== undefined && !headers.has('content-type')) headers.set('content-type', 'application/json');
  const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
  const response = await fetch(url, { method, headers, body: raw ? body : JSON.stringify(body), redirect: 'manual' });
  const bytes = Buffer.from(await response.arrayBuffer());
  const text = bytes.toString();
  const isJson = text !== '' && /[/+]json/.test(response.headers.get('content-type') ?? '');
  return {
    status: response.status,
    headers: response.headers,
    bytes,
    text,
    body: isJson ? JSON.parse(text) : undefined,
  };
}
