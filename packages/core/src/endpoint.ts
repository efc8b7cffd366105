import { portOf } from './allowlist.ts';

/** What a socket needs to know of an http or https URL. */
export interface Endpoint {
  tls: boolean;
  /** In punycode, or an IP address without brackets. */
  hostname: string;
  port: number;
  /** The URL's credentials, as the value of an authorization header. */
  basicAuth: string | undefined;
}

export function endpointOf(url: URL): Endpoint {
  // Decoded to bytes, since a password need not be UTF-8.
  const credentials = `${url.username}:${url.password}`.replace(/%([0-9a-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return {
    tls: url.protocol === 'https:',
    hostname: url.hostname.replace(/^\[|\]$/g, ''),
    port: portOf(url),
    basicAuth: credentials === ':' ? undefined : `Basic ${btoa(credentials)}`,
  };
}

/** The URL, if the text is an http or https one. */
export function parseHttpUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}
