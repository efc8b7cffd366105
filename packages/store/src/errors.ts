import { errorType, OperatorError } from '@stafett/core/log';

const DRIVER_CODES = /^(CONNECTION_|CONNECT_TIMEOUT$|QUERY_TIMEOUT$|QUEUE_TIMEOUT$|CANCEL_UNANSWERED$)/;
const NETWORK_CODES = /^E(CONN[A-Z]+|PIPE|TIMEDOUT|HOST[A-Z]+|NET[A-Z]+|NOTFOUND|AI_[A-Z]+|ADDRNOTAVAIL)$/;
const TLS_CODES = /^(ERR_TLS_|ERR_SSL_|SSL_NOT_SUPPORTED$|UNABLE_TO_|INVALID_CA$)|CERT/;
/** Connection faults, exhausted resources, cancels and shutdowns, I/O errors, and a read-only server. */
const SQL_STATES = /^(08...|53...|57...|58...|25006)$/;

/** Whether the database, and not the statement, is at fault: the same call may work later. A write may have committed. */
export function isUnavailable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = errorType(error);
  // Postgres itself answers a wrong number of parameters with the code that PgBouncer gives to all its faults.
  if (code === '08P01' && 'routine' in error) return false;
  return (
    ('severity' in error && (error.severity === 'FATAL' || error.severity === 'PANIC')) ||
    ('syscall' in error && error.syscall === 'connect') ||
    [DRIVER_CODES, NETWORK_CODES, TLS_CODES, SQL_STATES].some((codes) => codes.test(code))
  );
}

/** Rethrows a refusal that waiting will not mend as an OperatorError, and anything else as it is. */
export function explainRefusal(error: unknown): never {
  const code = errorType(error);
  if (code === '28P01' || code === '28000') {
    throw new OperatorError(
      `The database refused the login (${code}). Check the user, password and sslmode in DATABASE_URL, and pg_hba.conf.`,
    );
  }
  if (code === '3D000')
    throw new OperatorError('The database that DATABASE_URL names does not exist. Create it first.');
  if (code === 'SSL_NOT_SUPPORTED') {
    throw new OperatorError('The database server offers no TLS, which sslmode in DATABASE_URL demands.');
  }
  if (TLS_CODES.test(code)) {
    throw new OperatorError(
      `TLS to the database failed (${code}). Check the host, sslmode and sslrootcert in DATABASE_URL.`,
    );
  }
  throw error;
}
