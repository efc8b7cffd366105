import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { errorType, OperatorError } from '@stafett/core/log';

type Environment = Record<string, string | undefined>;

export interface Target {
  /** Holds only the parameters that the driver understands. It would send any other to the server, and fail there. */
  url: string;
  ssl: false | 'prefer' | ConnectionOptions;
  connectTimeoutSeconds: number | undefined;
}

const PASSED_ON = [
  'host',
  'port',
  'user',
  'password',
  'dbname',
  'options',
  'application_name',
  'target_session_attrs',
  'channel_binding',
  'require_auth',
  'sslnegotiation',
];
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
// Not the URL class: libpq also takes several hosts, or none, and a "#" in the password.
const SHAPE = /^postgres(?:ql)?:\/\/(?<user>[^/?]*@)?(?<hosts>[^/?@]*)(?<path>\/[^?@]*)?(?:\?(?<query>.*))?$/i;
const HOST = /^(\[[^\]]+\]|[^:[\]\s]*)(:\d{0,5})?$/;

/** Reads a connection URL as libpq would. No message quotes the URL, since it holds the password. */
export function parseDatabaseUrl(text: string, env: Environment = process.env): Target {
  const { user = '', hosts, path = '', query = '' } = SHAPE.exec(text.trim())?.groups ?? {};
  // A raw "?" in the password pushes the "@" into what looks like a parameter's name.
  if (!hosts?.split(',').every((host) => HOST.test(host)) || /^[^=]*@/.test(query)) {
    throw new OperatorError(
      'DATABASE_URL must look like postgres://user:password@host:5432/database. ' +
        'In a password, write / as %2F and ? as %3F.',
    );
  }
  const given = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(query.replaceAll('+', '%2B'))) {
    if (value) given.set(name.toLowerCase(), value);
  }
  if (given.get('target_session_attrs') === 'any') given.delete('target_session_attrs');
  const ports = [...(hosts.match(/(?<=:)\d+(?=,|$)/g) ?? []), ...(given.get('port')?.split(',') ?? [])];
  if (!ports.every((port) => /^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65_535)) {
    throw new OperatorError('The port in DATABASE_URL must be a number from 1 to 65535.');
  }
  // The driver forgets the port before the path as soon as there is a host parameter.
  if (given.has('host') && !given.has('port') && ports[0]) given.set('port', ports[0]);

  const kept = new URLSearchParams([...given].filter(([name]) => PASSED_ON.includes(name)));
  const overSocket = /^(\/|%2f)/i.test(given.get('host') ?? (hosts || env.PGHOST || ''));
  return {
    url: `postgres://${user}${hosts}${path}?${kept}`,
    ssl: overSocket ? false : tlsOptions(given, env),
    connectTimeoutSeconds: Number(given.get('connect_timeout')) > 0 ? Number(given.get('connect_timeout')) : undefined,
  };
}

function tlsOptions(given: Map<string, string>, env: Environment): Target['ssl'] {
  // Other unknown parameters are ignored, but ignoring this one would quietly turn verification off.
  if ([...given.keys()].some((name) => /^ssl?[-_]?m/.test(name) && name !== 'sslmode')) {
    throw new OperatorError('DATABASE_URL has a parameter that looks like a misspelled sslmode.');
  }
  const setting = (name: string) => given.get(name) ?? (env[`PG${name.toUpperCase()}`] || undefined);
  const file = (name: string, fallback: string) => {
    const usual = join(homedir(), '.postgresql', fallback);
    const path = setting(name) ?? (existsSync(usual) ? usual : undefined);
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      throw new OperatorError(`Cannot read the database's ${name} file ${path} (${errorType(error)}).`);
    }
  };

  const systemRoots = setting('sslrootcert') === 'system';
  const implied = systemRoots ? 'verify-full' : /^(true|1)$/i.test(given.get('ssl') ?? '') ? 'require' : 'prefer';
  const mode = setting('sslmode')?.toLowerCase() ?? implied;
  if (!SSL_MODES.includes(mode)) {
    throw new OperatorError(`sslmode in DATABASE_URL must be one of ${SSL_MODES.join(', ')}.`);
  }
  if (systemRoots && mode !== 'verify-full') {
    throw new OperatorError('sslrootcert=system in DATABASE_URL needs sslmode=verify-full.');
  }
  if (mode === 'disable') return false;

  const cert = file('sslcert', 'postgresql.crt');
  const client = cert && { cert, key: file('sslkey', 'postgresql.key'), passphrase: given.get('sslpassword') };
  if (mode === 'allow' || mode === 'prefer') return client ? { ...client, rejectUnauthorized: false } : 'prefer';

  const ca = systemRoots ? undefined : file('sslrootcert', 'root.crt');
  const trust = ca && { ca, crl: file('sslcrl', 'root.crl') };
  if (mode === 'verify-full') return { ...client, ...trust, rejectUnauthorized: true };
  if (trust) return { ...client, ...trust, rejectUnauthorized: true, checkServerIdentity: () => undefined };
  if (mode === 'require') return { ...client, rejectUnauthorized: false };
  throw new OperatorError('sslmode=verify-ca in DATABASE_URL needs sslrootcert, the path of the CA certificate.');
}
