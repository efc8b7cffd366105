import { OperatorError } from '@stafett/core/log';
import postgres from 'postgres';
import type { Target } from './database-url.ts';

export type Client = postgres.Sql;
export type ClientOptions = postgres.Options<Record<string, never>>;

export const QUERY_TIMEOUT_SECONDS = 10;

/** Makes the driver's clients for one database, and remembers them so that none outlives it. */
export interface Clients {
  open(options: ClientOptions): Client;
  /** Waits for the client's queries, but no longer than `graceSeconds`. */
  end(client: Client, graceSeconds: number): Promise<void>;
  close(): Promise<void>;
}

export function createClients(target: Target, applicationName: string): Clients {
  const open = new Set<Client>();
  let closed = false;

  function create(options: ClientOptions): Client {
    try {
      return postgres(target.url, {
        ssl: target.ssl,
        connect_timeout: target.connectTimeoutSeconds ?? 5,
        query_timeout: QUERY_TIMEOUT_SECONDS,
        queue_timeout: QUERY_TIMEOUT_SECONDS,
        cancel_timeout: 2,
        keep_alive: 30,
        // The driver's own backoff grows to 20 s, which an outage would then last longer.
        backoff: (retries) => Math.min(0.05 * 2 ** retries, 1),
        onnotice: () => {},
        ...options,
        // PgBouncer knows these two, and refuses most others.
        connection: { application_name: applicationName, DateStyle: 'ISO', ...options.connection },
      });
    } catch {
      throw new OperatorError(
        'DATABASE_URL has a bad value for port, target_session_attrs, channel_binding or require_auth.',
      );
    }
  }

  async function end(client: Client, graceSeconds: number): Promise<void> {
    await client.end({ timeout: graceSeconds });
    open.delete(client);
  }

  return {
    open(options) {
      if (closed) throw Object.assign(new Error('The database is closed'), { code: 'CONNECTION_ENDED' });
      const client = create(options);
      open.add(client);
      return client;
    },
    end,
    async close() {
      closed = true;
      await Promise.all([...open].map((client) => end(client, 2)));
    },
  };
}
