import type { Rule } from './rules.ts';
import * as rules from './rules.ts';

/** Who reads a setting. `remote` is every command that calls the API. */
export type Reader = 'enqueue' | 'deliver' | 'setup' | 'dev' | 'listen' | 'remote' | 'work';

/** Whose settings to read. `dev` takes those of both roles too, and `doctor` takes all. */
export type Scope = Reader | 'doctor';

export interface Flag {
  /** `--port <number>`, or a switch such as `--debug`. */
  usage: string;
  /** The text that a switch stands for. */
  sets?: string;
  /** For `--help`, where the setting's own meaning does not fit. */
  meaning?: string;
}

export interface Declaration<Value = unknown> {
  variable: string;
  rule: Rule<Value>;
  /** The value when unset. */
  fallback?: Value;
  /** The default as the docs give it, when it is decided elsewhere. */
  shownDefault?: string;
  meaning: string;
  readers: readonly Reader[];
  flags?: readonly Flag[];
  /** A secret can also come from `<NAME>_FILE`. An `access key` is one that may not be empty. */
  secret?: true | 'access key';
}

function setting<Value>(declaration: Declaration<Value> & { fallback: NoInfer<Value> }): Declaration<Value>;
function setting<Value>(declaration: Declaration<Value>): Declaration<Value | undefined>;
function setting(declaration: Declaration): Declaration {
  return declaration;
}

const ROLES = ['enqueue', 'deliver'] as const;
const LOGGERS = [...ROLES, 'setup', 'work'] as const;
const DAY_SECONDS = 86_400;
const YEAR_SECONDS = 365 * DAY_SECONDS;

const database = {
  databaseUrl: setting({
    variable: 'DATABASE_URL',
    rule: rules.postgresUrl,
    shownDefault: 'required, except by dev',
    meaning: 'Postgres 14 or later. sslmode works as in libpq.',
    readers: [...ROLES, 'setup'],
    flags: [{ usage: '--database-url <url>' }],
    secret: true,
  }),
  setupOnStart: setting({
    variable: 'STAFETT_SETUP_ON_START',
    rule: rules.boolean,
    fallback: false,
    meaning: 'Create or upgrade the schema before the role starts.',
    readers: ROLES,
  }),
  dataDir: setting({
    variable: 'STAFETT_DATA_DIR',
    rule: rules.anyText,
    fallback: '.stafett',
    meaning: 'Where dev keeps its embedded database and the signing secret that it generates.',
    readers: ['dev', 'listen'],
    flags: [{ usage: '--data-dir <folder>' }],
  }),
};

const serving = {
  host: setting({
    variable: 'STAFETT_HOST',
    rule: rules.host,
    fallback: '0.0.0.0',
    meaning: 'The address to bind. dev always binds 127.0.0.1.',
    readers: ROLES,
    flags: [{ usage: '--host <address>' }],
  }),
  port: setting({
    variable: 'STAFETT_PORT',
    rule: rules.port,
    fallback: 8000,
    meaning: 'The port of the API, or of the probes of deliver. 0 picks a free one.',
    readers: ROLES,
    flags: [{ usage: '--port <number>' }],
  }),
  tlsCert: setting({
    variable: 'STAFETT_TLS_CERT',
    rule: rules.readableFile,
    meaning: 'A PEM certificate chain. With its key, the API serves HTTPS.',
    readers: ['enqueue'],
  }),
  tlsKey: setting({
    variable: 'STAFETT_TLS_KEY',
    rule: rules.readableFile,
    meaning: 'The PEM private key of that certificate.',
    readers: ['enqueue'],
  }),
  drainTimeoutSeconds: setting({
    variable: 'STAFETT_DRAIN_TIMEOUT_SECONDS',
    rule: rules.decimal(`a number of seconds from 0 to ${DAY_SECONDS}`, (value) => value <= DAY_SECONDS),
    fallback: 15,
    meaning: 'How long open requests and attempts may go on after SIGTERM or SIGINT.',
    readers: [...ROLES, 'work'],
  }),
  logLevel: setting({
    variable: 'STAFETT_LOG_LEVEL',
    rule: rules.oneOf('debug', 'info', 'warn', 'error'),
    fallback: 'info' as const,
    meaning: 'The lowest level that is logged.',
    readers: LOGGERS,
    flags: [{ usage: '--debug', sets: 'debug', meaning: 'Log at level debug.' }, { usage: '--log-level <level>' }],
  }),
  logFormat: setting({
    variable: 'STAFETT_LOG_FORMAT',
    rule: rules.oneOf('text', 'json'),
    fallback: 'text' as const,
    meaning: 'The form of each log line on stderr.',
    readers: LOGGERS,
    flags: [{ usage: '--log-format <format>' }],
  }),
};

const delivery = {
  signingSecret: setting({
    variable: 'STAFETT_SIGNING_SECRET',
    rule: rules.signingSecrets,
    fallback: [],
    meaning: 'Signs every delivery. With several, all sign. Unset, signing is off, except that dev generates one.',
    readers: ['deliver', 'listen'],
    secret: true,
  }),
  concurrency: setting({
    variable: 'STAFETT_CONCURRENCY',
    rule: rules.integer(2, 100_000),
    fallback: 10,
    meaning: 'Requests in flight per deliver process.',
    readers: ['deliver'],
    flags: [{ usage: '--concurrency <number>' }],
  }),
  maxDeliveryAttempts: setting({
    variable: 'STAFETT_MAX_DELIVERY_ATTEMPTS',
    rule: rules.integer(1, 1_000_000),
    shownDefault: '5',
    meaning: 'Attempts before a job is dead.',
    readers: ROLES,
  }),
  retryInitialDelaySeconds: setting({
    variable: 'STAFETT_RETRY_INITIAL_DELAY_SECONDS',
    rule: rules.seconds(YEAR_SECONDS),
    shownDefault: '1',
    meaning: 'The wait after the first failed attempt.',
    readers: ROLES,
  }),
  retryBackoffMultiplier: setting({
    variable: 'STAFETT_RETRY_BACKOFF_MULTIPLIER',
    rule: rules.decimal('a number above 1 and at most 1000', (value) => value > 1 && value <= 1000),
    shownDefault: '2',
    meaning: 'Each wait is this many times the one before.',
    readers: ROLES,
  }),
  retryMaxDelaySeconds: setting({
    variable: 'STAFETT_RETRY_MAX_DELAY_SECONDS',
    rule: rules.seconds(YEAR_SECONDS),
    shownDefault: '300',
    meaning: 'The longest wait between attempts. At least the initial delay.',
    readers: ROLES,
  }),
  deliveryTimeoutSeconds: setting({
    variable: 'STAFETT_DELIVERY_TIMEOUT_SECONDS',
    rule: rules.seconds(DAY_SECONDS),
    fallback: 30,
    meaning: 'The longest wait for each read or write. A whole attempt gets twice this, plus the connect timeout.',
    readers: ROLES,
  }),
  deliveryConnectTimeoutSeconds: setting({
    variable: 'STAFETT_DELIVERY_CONNECT_TIMEOUT_SECONDS',
    rule: rules.seconds(DAY_SECONDS),
    fallback: 5,
    meaning: 'The longest time for DNS, TCP, the proxy handshake and TLS together.',
    readers: ROLES,
  }),
};

const network = {
  blockPrivateUrls: setting({
    variable: 'STAFETT_BLOCK_PRIVATE_URLS',
    rule: rules.boolean,
    fallback: false,
    meaning: 'Refuse destinations that are not public addresses. Turn it on when strangers choose the URLs.',
    readers: ['deliver'],
  }),
  allowPrivateCidrs: setting({
    variable: 'STAFETT_ALLOW_PRIVATE_CIDRS',
    rule: rules.cidrs,
    fallback: [],
    meaning: 'Ranges that the address guard lets through.',
    readers: ['deliver'],
  }),
  urlAllowlist: setting({
    variable: 'STAFETT_URL_ALLOWLIST',
    rule: rules.allowlist,
    fallback: [],
    meaning: "Where a job's own URL may point. Unset allows all.",
    readers: ROLES,
  }),
  callbackAllowlist: setting({
    variable: 'STAFETT_CALLBACK_ALLOWLIST',
    rule: rules.allowlist,
    fallback: [],
    meaning: "Where a queue's callback may point. Unset allows none.",
    readers: ROLES,
  }),
  httpsProxy: setting({
    variable: 'HTTPS_PROXY',
    rule: rules.anyText,
    meaning: 'The proxy for https destinations.',
    readers: ROLES,
  }),
  httpProxy: setting({
    variable: 'HTTP_PROXY',
    rule: rules.anyText,
    meaning: 'The proxy for http destinations.',
    readers: ROLES,
  }),
  allProxy: setting({
    variable: 'ALL_PROXY',
    rule: rules.anyText,
    meaning: 'The proxy for a scheme that has none of its own.',
    readers: ROLES,
  }),
  noProxy: setting({
    variable: 'NO_PROXY',
    rule: rules.anyText,
    meaning: 'Hosts, suffixes, ports and ranges that are reached directly, or * for all.',
    readers: ROLES,
  }),
  sslCertFile: setting({
    variable: 'SSL_CERT_FILE',
    rule: rules.anyText,
    meaning: 'A PEM file of certificate authorities to trust for deliveries.',
    readers: ROLES,
  }),
  sslCertDir: setting({
    variable: 'SSL_CERT_DIR',
    rule: rules.anyText,
    meaning: 'A folder of such files.',
    readers: ROLES,
  }),
};

const access = {
  apiKey: setting({
    variable: 'STAFETT_API_KEY',
    rule: rules.accessKeys,
    fallback: [],
    meaning: 'May do everything. The commands that call the API send the first.',
    readers: ['enqueue', 'remote', 'work'],
    flags: [{ usage: '--api-key <key>' }],
    secret: 'access key',
  }),
  clientApiKey: setting({
    variable: 'STAFETT_CLIENT_API_KEY',
    rule: rules.accessKeys,
    fallback: [],
    meaning: "May submit jobs, and read a job's state by its id.",
    readers: ['enqueue'],
    secret: 'access key',
  }),
  workerApiKey: setting({
    variable: 'STAFETT_WORKER_API_KEY',
    rule: rules.accessKeys,
    fallback: [],
    meaning: 'Has the worker role on every queue.',
    readers: ['enqueue', 'work'],
    secret: 'access key',
  }),
  tokensPath: setting({
    variable: 'STAFETT_TOKENS_PATH',
    rule: rules.anyText,
    meaning: 'A JSON or YAML file of tokens, with their roles per queue.',
    readers: ['enqueue'],
  }),
  allowAnonymous: setting({
    variable: 'STAFETT_ALLOW_ANONYMOUS',
    rule: rules.boolean,
    shownDefault: 'true until a key or token file is set',
    meaning: 'Let a request with no token do what the client key may.',
    readers: ['enqueue'],
  }),
  secretEnvAllowlist: setting({
    variable: 'STAFETT_SECRET_ENV_ALLOWLIST',
    rule: rules.variableGlobs,
    fallback: [],
    meaning: 'The variables that policy written through the API may name as env:NAME. Unset allows none.',
    readers: ROLES,
  }),
  vaultMasterKey: setting({
    variable: 'STAFETT_VAULT_MASTER_KEY',
    rule: rules.vaultKeys,
    fallback: [],
    meaning: 'Encrypts vault entries. Give several while rotating. Unset, vaults are off.',
    readers: ROLES,
    secret: true,
  }),
};

const queues = {
  config: setting({
    variable: 'STAFETT_CONFIG',
    rule: rules.anyText,
    meaning: 'A YAML file of queue policy, or a folder of them.',
    readers: ROLES,
    flags: [{ usage: '--config <path>' }],
  }),
  watch: setting({
    variable: 'STAFETT_WATCH',
    rule: rules.boolean,
    fallback: false,
    meaning: 'Reload that policy when it changes.',
    readers: ['enqueue'],
    flags: [{ usage: '--watch', sets: 'true' }],
  }),
  configRepo: setting({
    variable: 'STAFETT_CONFIG_REPO',
    rule: rules.anyText,
    meaning: 'A git repository to take the policy from.',
    readers: ROLES,
    flags: [{ usage: '--config-repo <url>' }],
    secret: true,
  }),
  configBranch: setting({
    variable: 'STAFETT_CONFIG_BRANCH',
    rule: rules.anyText,
    fallback: 'main',
    meaning: 'The branch of that repository.',
    readers: ROLES,
    flags: [{ usage: '--config-branch <name>' }],
  }),
  defaultMaxRetry: setting({
    variable: 'STAFETT_DEFAULT_MAX_RETRY',
    rule: rules.integer(0, 999_999),
    meaning: 'Retries after the first attempt. STAFETT_MAX_DELIVERY_ATTEMPTS wins over it.',
    readers: ROLES,
  }),
  defaultTtlCompleted: setting({
    variable: 'STAFETT_DEFAULT_TTL_COMPLETED',
    rule: rules.duration,
    shownDefault: '24h',
    meaning: 'How long succeeded and cancelled jobs are kept. 0 is for ever.',
    readers: ROLES,
  }),
  defaultTtlArchived: setting({
    variable: 'STAFETT_DEFAULT_TTL_ARCHIVED',
    rule: rules.duration,
    meaning: 'How long dead jobs are kept. 0 is until purged, which is the default but for 72h on a deployment queue.',
    readers: ROLES,
  }),
  defaultPendingTimeout: setting({
    variable: 'STAFETT_DEFAULT_PENDING_TIMEOUT',
    rule: rules.duration,
    shownDefault: '0',
    meaning: 'How long a due job may wait before it is dead. 0 is no limit.',
    readers: ROLES,
  }),
  defaultActiveTimeout: setting({
    variable: 'STAFETT_DEFAULT_ACTIVE_TIMEOUT',
    rule: rules.duration,
    shownDefault: '0',
    meaning: 'How long an attempt may run. 0 sets no limit of its own.',
    readers: ROLES,
  }),
};

const dashboard = {
  ui: setting({
    variable: 'STAFETT_UI',
    rule: rules.boolean,
    fallback: true,
    meaning: 'Serve the dashboard at /ui.',
    readers: ['enqueue'],
    flags: [{ usage: '--no-ui', sets: 'false', meaning: 'Do not serve the dashboard.' }],
  }),
  readOnly: setting({
    variable: 'STAFETT_READ_ONLY',
    rule: rules.boolean,
    fallback: false,
    meaning: 'Refuse every change that comes from the dashboard.',
    readers: ['enqueue'],
  }),
  sessionSecret: setting({
    variable: 'STAFETT_SESSION_SECRET',
    rule: rules.matching('at least 16 characters long', (text) => text.length >= 16),
    meaning: "Protects the dashboard's session cookies. Give every replica the same one.",
    readers: ['enqueue'],
    secret: true,
  }),
  publicUrl: setting({
    variable: 'STAFETT_PUBLIC_URL',
    rule: rules.baseUrl,
    meaning: 'Where people and workers reach the API, for the dashboard and for links in alerts.',
    readers: ['enqueue'],
  }),
  smtpPassword: setting({
    variable: 'STAFETT_SMTP_PASSWORD',
    rule: rules.anyText,
    meaning: 'Fills an empty alerts.smtp.password.',
    readers: ['enqueue'],
    secret: true,
  }),
  sendgridApiKey: setting({
    variable: 'STAFETT_SENDGRID_API_KEY',
    rule: rules.anyText,
    meaning: 'Fills an empty alerts.sendgrid.api_key.',
    readers: ['enqueue'],
    secret: true,
  }),
};

const clients = {
  url: setting({
    variable: 'STAFETT_URL',
    rule: rules.baseUrl,
    fallback: 'http://127.0.0.1:8000',
    meaning: 'The API to call.',
    readers: ['remote', 'work'],
    flags: [{ usage: '--url <url>' }],
  }),
  workDir: setting({
    variable: 'STAFETT_WORK_DIR',
    rule: rules.anyText,
    meaning: 'Where a worker keeps its checkouts and virtualenvs.',
    readers: ['enqueue', 'work'],
  }),
  autoscale: setting({
    variable: 'STAFETT_AUTOSCALE',
    rule: rules.boolean,
    fallback: false,
    meaning: "Act on the queues' autoscale policy, which starts and stops workers.",
    readers: ['enqueue'],
  }),
};

/** In the order of the settings page. */
export const SECTIONS: Record<string, Record<string, Declaration>> = {
  Database: database,
  'Serving and logs': serving,
  Delivery: delivery,
  'Outbound network': network,
  'Access and secrets': access,
  Queues: queues,
  'Dashboard and alerts': dashboard,
  'Commands and workers': clients,
};

export const DECLARATIONS = {
  ...database,
  ...serving,
  ...delivery,
  ...network,
  ...access,
  ...queues,
  ...dashboard,
  ...clients,
};

export type SettingKey = keyof typeof DECLARATIONS;
export type Values = { [Key in SettingKey]: (typeof DECLARATIONS)[Key] extends Declaration<infer V> ? V : never };

export function isRead(declaration: Declaration, scope: Scope): boolean {
  if (scope === 'doctor') return true;
  if (scope !== 'dev') return declaration.readers.includes(scope);
  return declaration !== serving.host && [...ROLES, scope].some((reader) => declaration.readers.includes(reader));
}
