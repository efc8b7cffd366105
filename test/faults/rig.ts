import type { Env } from '../support/child.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { createDatabase } from '../support/database.ts';
import { type Install, startInstall } from '../support/install.ts';
import type { Server } from '../support/process.ts';
import { startTcpProxy, type TcpProxy } from '../support/tcp-proxy.ts';
import { type NameServer, startNameServer } from './host.ts';
import { createLedger, type Ledger } from './ledger.ts';
import { type Receivers, startReceivers } from './receivers.ts';

export const CONCURRENCY = 5;
export const RATE = 50;

const config = `
defaults:
  retry: { max_attempts: 100, initial_backoff: 500ms, backoff_multiplier: 1 }
queues:
  open: {}
  impatient:
    execution: { handler_timeout: 5s }
  capped:
    destination: { concurrency: ${CONCURRENCY} }
  paced:
    destination: { rate_limit: ${RATE}/s }
`;

/** One `enqueue` and three `deliver` processes, which reach a Postgres of their own through a proxy. */
export interface Rig {
  cluster: Cluster;
  proxy: TcpProxy;
  names: NameServer;
  install: Install;
  receivers: Receivers;
  ledger: Ledger;
  deliverers(): Server[];
  /** Starts a process's successor, and then stops it with SIGTERM. */
  replace(server: Server, env?: Env): Promise<Server>;
  /** Replaces every process, one at a time. */
  roll(env?: Env): Promise<void>;
}

/** Runs `work` on a rig, and takes the rig down afterwards. */
export async function withRig<Result>(fsync: boolean, work: (rig: Rig) => Promise<Result>): Promise<Result> {
  const started: { stop(): unknown }[] = [];
  function keep<Part extends { stop(): unknown }>(part: Part): Part {
    started.unshift(part);
    return part;
  }

  try {
    // With this default, a crash would lose acknowledged commits unless Stafett overrode it.
    const cluster = keep(await startCluster({ fsync, settings: { synchronous_commit: 'off' } }));
    const database = await createDatabase({ server: cluster.url });
    await database.admin`CHECKPOINT`;
    keep({ stop: database.drop });
    const proxy = keep(await startTcpProxy(database.url));
    const names = keep(await startNameServer());
    const ledger = createLedger();
    const receivers = keep(await startReceivers(ledger));
    const deliver = { ...names.env, STAFETT_CONCURRENCY: 50 };
    const env = { DATABASE_URL: proxy.url };
    const install = keep(await startInstall({ database, config, env, deliver, deliverers: 3 }));
    const deliverers = () => install.deliverers.filter((server) => server.running());

    async function replace(server: Server, env?: Env): Promise<Server> {
      const successor = await (install.deliverers.includes(server) ? install.startDeliver : install.startEnqueue)(env);
      const code = await server.stop();
      if (code !== 0) throw new Error(`SIGTERM ended a process with ${code}:\n${server.logs().slice(-2000)}`);
      return successor;
    }

    async function roll(env?: Env): Promise<void> {
      for (const server of [install.enqueue, ...deliverers()]) await replace(server, env);
    }

    return await work({ cluster, proxy, names, install, receivers, ledger, deliverers, replace, roll });
  } finally {
    for (const part of started) await part.stop();
  }
}
