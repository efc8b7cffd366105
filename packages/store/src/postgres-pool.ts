import type { Client, ClientOptions, Clients } from './postgres-client.ts';

export interface Pool {
  client: Client;
  openedAt: number;
  /** The server's default would let a crash lose a commit, and no session setting overrides it. */
  lazyCommits: boolean;
  /** A lone statement would not be READ COMMITTED and durable, so it needs a transaction around it. */
  wrapStatements: boolean;
}

/** Asks the server what stands between us and it, then opens a pool that suits. */
export async function openPool(clients: Clients, options: ClientOptions): Promise<Pool> {
  const probe = clients.open({ max: 1 });
  const rows = await probe
    .unsafe<{ pid: number; strict: boolean; lazy: boolean }[]>(
      `SELECT pg_backend_pid() AS pid,
         current_setting('default_transaction_isolation') <> 'read committed' AS strict,
         current_setting('synchronous_commit') = 'off' AS lazy`,
    )
    .finally(() => void clients.end(probe, 1));
  const { pid, strict = false, lazy = false } = rows[0] ?? {};
  const openedAt = performance.now();

  // A pooler greets its clients with a process id of its own making. Behind one, nothing may outlive a transaction.
  if (pid !== rows.state.pid) {
    const client = clients.open({ ...options, prepare: false, max_pipeline: 1 });
    return { client, openedAt, lazyCommits: lazy, wrapStatements: strict || lazy };
  }
  const connection = {
    default_transaction_isolation: 'read committed',
    // Frees the locks of a process that froze, or lost its network, in the middle of a transaction.
    idle_in_transaction_session_timeout: 30_000,
    ...(lazy && { synchronous_commit: 'on' }),
  } as const;
  return { client: clients.open({ ...options, connection }), openedAt, lazyCommits: false, wrapStatements: false };
}
