// The images' health check. It asks /healthz rather than /readyz, because an engine may restart an unhealthy
// container, and a restart does not mend a database outage.
import http from 'node:http';
import https from 'node:https';

const { STAFETT_HOST, STAFETT_PORT, PORT, STAFETT_TLS_CERT } = process.env;
const servesTls = process.argv.includes('--api') && Boolean(STAFETT_TLS_CERT);
const wildcards = { '0.0.0.0': '127.0.0.1', '::': '::1' };
const host = STAFETT_HOST || '0.0.0.0';

const request = (servesTls ? https : http).get({
  host: wildcards[host] ?? host,
  port: STAFETT_PORT || PORT || 8000,
  path: '/healthz',
  // The certificate names the public host, not this container.
  rejectUnauthorized: false,
  signal: AbortSignal.timeout(4000),
});
request.on('response', ({ statusCode }) => process.exit(statusCode === 200 ? 0 : 1));
request.on('error', ({ message }) => {
  console.error(message);
  process.exit(1);
});
