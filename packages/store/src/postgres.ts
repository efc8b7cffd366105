import { errorType } from '@stafett/core/log';
import type postgres from 'postgres';
import type { Database, Listener, Parameter, Transaction } from './database.ts';
import { parseDatabaseUrl } from './database-url.ts';
import { createClients, QUERY_TIMEOUT_SECONDS } from './postgres-client.ts';
import { openPool, type Pool } from './postgres-pool.ts';

export interface PostgresOptions {
  poolSize?: number;
  applicationName?: string;
}

/** A database whose transactions can be let off the query timeout. One that has no timeout fits as it is. */
export interface PatientDatabase extends Database {
  transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    options?: { patient: boolean },
  ): Promise<Result>;
}

/** A failover left us on a read-only server, a pooler came between us, or no connection comes free. */
const STALE_POOL = ['25006', '26000', 'QUEUE_TIMEOUT'];
const SHORTEST_POOL_LIFE_MS = 1000;

/** Connects on first use, so it can be opened while the server is down. */
export function openPostgres(url: string, options: PostgresOptions = {}): PatientDatabase {
  const clients = createClients(parseDatabaseUrl(url), options.applicationName ?? 'stafett');
  let current: Pool | undefined;
  let opening: Promise<Pool> | undefined;

  function connect(): Promise<Pool> {
    opening ??= (async () => {
      const pool: Pool = await openPool(clients, {
        max: options.poolSize ?? 10,
        // When one connection went silent, so did the rest: finding each out would cost a timeout apiece.
        onclose: (_id: number, error?: Error) => errorType(error?.cause) === 'CANCEL_UNANSWERED' && retire(pool),
      });
      current = pool;
      return pool;
    })().finally(() => {
      opening = undefined;
    });
    return opening;
  }

  function retire(pool: Pool): void {
    if (current !== pool || performance.now() - pool.openedAt < SHORTEST_POOL_LIFE_MS) return;
    current = undefined;
    void clients.end(pool.client, 2);
  }

  function failed(pool: Pool, error: unknown): never {
    if (STALE_POOL.includes(errorType(error))) retire(pool);
    throw error;
  }

  return {
    async query<Row>(text: string, parameters?: readonly Parameter[]) {
      const pool = current ?? (await connect());
      try {
        return await (pool.wrapStatements
          ? transact(pool, (transaction) => transaction.query<Row>(text, parameters))
          : send<Row>(pool.client, text, parameters));
      } catch (error) {
        return failed(pool, error);
      }
    },

    async transaction(work, { patient } = { patient: false }) {
      if (patient) {
        const own = await openPool(clients, { max: 1, query_timeout: 0 });
        return transact(own, work).finally(() => clients.end(own.client, 1));
      }
      const pool = current ?? (await connect());
      return transact(pool, work).catch((error) => failed(pool, error));
    },

    async listen(channel, onNotification): Promise<Listener> {
      const client = clients.open({ max: 1 });
      const close = () => clients.end(client, 0);
      // The driver's query timeout does not cover LISTEN. Closing makes it reject.
      const deadline = setTimeout(close, QUERY_TIMEOUT_SECONDS * 1000);
      try {
        await client.listen(channel, onNotification);
        return { close };
      } catch (error) {
        await close();
        throw error;
      } finally {
        clearTimeout(deadline);
      }
    },

    close: clients.close,
  };
}

function send<Row>(
  client: Pick<postgres.Sql, 'unsafe'>,
  text: string,
  parameters: readonly Parameter[] = [],
): Promise<Row[]> {
  // `prepare` here only allows it: a client behind a pooler still prepares nothing.
  return client.unsafe(text, parameters as Parameter[], {
    prepare: true,
    simple: false,
  }) as Promise<unknown> as Promise<Row[]>;
}

async function transact<Result>(pool: Pool, work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
  const { result } = await pool.client.begin('isolation level read committed', async (client) => {
    if (pool.lazyCommits) await client.unsafe('SET LOCAL synchronous_commit = on');
    return {
      result: await work({
        query: (text, parameters) => send(client, text, parameters),
        async script(text) {
          await client.unsafe(text);
        },
      }),
    };
  });
  return result;
}
