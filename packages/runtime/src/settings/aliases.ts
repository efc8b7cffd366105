import type { Declaration, SettingKey } from './declarations.ts';
import * as rules from './rules.ts';

export interface Alias {
  variable: string;
  of: SettingKey;
  flag?: string;
  /** Takes our setting's share of a value that holds several. */
  pick?(text: string): string;
}

/** Other names for our variables, mostly rdq's and runqy's. Ours win, and then the earlier row. */
export const ALIASES: readonly Alias[] = [
  { variable: 'RDQ_DSN', of: 'databaseUrl' },
  { variable: 'RDQ_ADDR', of: 'host', pick: (address) => address.replace(/:[^:]*$/, '').replace(/^\[(.*)]$/, '$1') },
  { variable: 'RDQ_ADDR', of: 'port', pick: (address) => /:([^:]+)$/.exec(address)?.[1] ?? 'missing' },
  { variable: 'PORT', of: 'port' },
  { variable: 'SQLITE_DB_PATH', of: 'dataDir', flag: '--sqlite-path <folder>' },
  { variable: 'QUEUE_WORKERS_DIR', of: 'config' },
  { variable: 'ASYNQ_READ_ONLY', of: 'readOnly' },
  { variable: 'RUNQY_API_KEY', of: 'apiKey' },
  { variable: 'RUNQY_CLIENT_API_KEY', of: 'clientApiKey' },
  { variable: 'RUNQY_WORKER_API_KEY', of: 'workerApiKey' },
  { variable: 'RUNQY_PUBLIC_URL', of: 'publicUrl' },
  { variable: 'RUNQY_JWT_SECRET', of: 'sessionSecret' },
  { variable: 'RUNQY_VAULT_MASTER_KEY', of: 'vaultMasterKey' },
  { variable: 'RUNQY_DEFAULT_MAX_RETRY', of: 'defaultMaxRetry' },
  { variable: 'RUNQY_DEFAULT_TTL_COMPLETED', of: 'defaultTtlCompleted' },
  { variable: 'RUNQY_DEFAULT_TTL_ARCHIVED', of: 'defaultTtlArchived' },
  { variable: 'RUNQY_DEFAULT_PENDING_TIMEOUT', of: 'defaultPendingTimeout' },
  { variable: 'RUNQY_DEFAULT_ACTIVE_TIMEOUT', of: 'defaultActiveTimeout' },
  { variable: 'RUNQY_SMTP_PASSWORD', of: 'smtpPassword' },
  { variable: 'RUNQY_SENDGRID_API_KEY', of: 'sendgridApiKey' },
  { variable: 'https_proxy', of: 'httpsProxy' },
  { variable: 'http_proxy', of: 'httpProxy' },
  { variable: 'all_proxy', of: 'allProxy' },
  { variable: 'no_proxy', of: 'noProxy' },
];

function part(
  variable: string,
  usage: string,
  meaning: string,
  rule: rules.Rule<unknown> = rules.anyText,
): Declaration {
  return { variable, rule, meaning, readers: ['enqueue', 'deliver', 'setup'], flags: [{ usage }] };
}

const SSL_MODE = rules.oneOf('disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full');

/** runqy names its database in parts. They count only when there is no URL. */
export const DATABASE_PARTS = {
  host: part('DATABASE_HOST', '--db-host <host>', 'Its host; localhost unless set.'),
  port: part('DATABASE_PORT', '--db-port <number>', 'Its port; 5432 unless set.', rules.integer(1, 65535)),
  user: part('DATABASE_USER', '--db-user <name>', 'Its user; postgres unless set.'),
  password: { ...part('DATABASE_PASSWORD', '--db-password <password>', 'Its password.'), secret: true },
  name: part('DATABASE_DBNAME', '--db-name <name>', "Its database; the user's name unless set."),
  sslmode: part('DATABASE_SSL', '--db-ssl <mode>', 'Its sslmode.', SSL_MODE),
} satisfies Record<string, Declaration>;

export const USE_EMBEDDED: Declaration<boolean> = {
  variable: 'RUNQY_USE_SQLITE',
  rule: rules.boolean,
  meaning: 'Makes dev use its embedded database. As a flag, it does so even when DATABASE_URL is set.',
  readers: ['dev'],
  flags: [{ usage: '--sqlite', sets: 'true' }],
};

export function urlFromParts(parts: Partial<Record<keyof typeof DATABASE_PARTS, string>>): string {
  const { host = 'localhost', port = '5432', user = 'postgres', password, name = user, sslmode } = parts;
  const encode = encodeURIComponent;
  const credentials = encode(user) + (password ? `:${encode(password)}` : '');
  const address = host.includes(':') && !host.startsWith('/') ? `[${host}]` : encode(host);
  return `postgresql://${credentials}@${address}:${port}/${encode(name)}${sslmode ? `?sslmode=${sslmode}` : ''}`;
}
