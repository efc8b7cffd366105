import { DAY_SECONDS, LOGGERS, ROLES, setting } from '../declare.ts';
import * as rules from '../rules.ts';

export const serving = {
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
