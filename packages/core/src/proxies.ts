import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { inRanges, parseCidr } from './addresses.ts';
import { type Endpoint, endpointOf, parseHttpUrl } from './endpoint.ts';
import { OperatorError } from './log.ts';

export interface ProxySettings {
  httpProxy?: string | undefined;
  httpsProxy?: string | undefined;
  allProxy?: string | undefined;
  noProxy?: string | undefined;
}

/** The proxy that a destination is reached through, if any. */
export type ChooseProxy = (destination: Endpoint) => Endpoint | undefined;

/** Throws an `OperatorError` that names the variable if a proxy that would be used cannot be. */
export function parseProxies({ httpProxy, httpsProxy, allProxy, noProxy = '' }: ProxySettings): ChooseProxy {
  const http = httpProxy ? parseProxy('HTTP_PROXY', httpProxy) : parseProxy('ALL_PROXY', allProxy);
  const https = httpsProxy ? parseProxy('HTTPS_PROXY', httpsProxy) : parseProxy('ALL_PROXY', allProxy);
  const exceptions = noProxy.split(/[\s,]+/).map(parseException);
  return (destination) => {
    const proxy = destination.tls ? https : http;
    return proxy && exceptions.some((covers) => covers(destination)) ? undefined : proxy;
  };
}

function parseProxy(variable: string, text: string | undefined): Endpoint | undefined {
  if (!text) return undefined;
  const url = parseHttpUrl(text.includes('://') ? text : `http://${text.trim()}`);
  if (url) return endpointOf(url);
  throw new OperatorError(`${variable} must be [http(s)://][user:password@]host[:port]; SOCKS is not supported`);
}

/** Other programs read `NO_PROXY` too, each in its own way, so an entry that means nothing here matches nothing. */
function parseException(entry: string): (destination: Endpoint) => boolean {
  if (entry === '*') return () => true;
  const [, host = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  const coversHost = parseHost(host);
  return (destination) => (port === undefined || Number(port) === destination.port) && coversHost(destination.hostname);
}

function parseHost(host: string): (hostname: string) => boolean {
  if (isIP(host) !== 0 || host.includes('/')) {
    try {
      const ranges = [parseCidr(host)];
      return (hostname) => inRanges(hostname, ranges);
    } catch {
      return () => false;
    }
  }
  const domain = domainToASCII(host.replace(/^\*?\.|\.$/g, ''));
  return (hostname) => domain !== '' && `.${hostname.replace(/\.$/, '')}`.endsWith(`.${domain}`);
}
