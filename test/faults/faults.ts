import { setTimeout as sleep } from 'node:timers/promises';
import { startPgBouncer } from '../support/pgbouncer.ts';
import type { Server } from '../support/process.ts';
import { until } from '../support/until.ts';
import { skewedBy } from './host.ts';
import type { Load } from './load.ts';
import { gauge, setReadOnly } from './probes.ts';
import type { Rig } from './rig.ts';

export interface Fault {
  name: string;
  /** Whether it can come between a request and the record of its result. Any other fault must cause no duplicate. */
  mayDuplicate: boolean;
  /** Causes the fault, waits for proof that it was felt, and ends it. Returns a line for the report. */
  inflict(scene: Scene): Promise<string>;
}

export interface Scene extends Rig {
  load: Load;
  /** For each killed deliverer, the seconds until the last job that it held went out again. */
  recoveries: number[];
  /** Waits until the jobs that were submitted before now have finished. */
  settle(): Promise<void>;
}

/** Longer than the default lease and the second that its rescue may take. */
const PAST_LEASE_MS = 12_000;
const PATIENCE = { timeoutMs: 90_000 };

/** Does something to a deliverer that is sure to have requests in flight. */
async function strike({ receivers, deliverers }: Scene, blow: (victim: Server) => unknown): Promise<Server> {
  Object.assign(receivers, { holding: true, held: 0 });
  await until(() => receivers.held >= 20, PATIENCE);
  const busy = await Promise.all(deliverers().map((server) => gauge(server, 'stafett_attempts_in_flight')));
  const victim = deliverers()[busy.indexOf(Math.max(...busy))];
  await blow(victim);
  receivers.holding = false;
  return victim;
}

/** The jobs whose leases have lapsed since a time. */
async function lapsedSince({ install }: Scene, since: Date): Promise<Set<string>> {
  const rows = await install.sql`
    SELECT job_id FROM stafett.attempts WHERE outcome = 'lease_expired' AND started_at >= ${since}`;
  return new Set(rows.map(({ job_id }) => job_id));
}

/** Keeps up an outage until a submit has failed, and for `ms` at least. */
async function outage({ load }: Scene, begin: () => unknown, ms: number, end: () => unknown): Promise<string> {
  const before = load.refused;
  await begin();
  await Promise.all([until(() => load.refused > before, PATIENCE), sleep(ms)]);
  await end();
  return `submits that failed and were repeated: ${load.refused - before}`;
}

export const killDeliver: Fault = {
  name: 'kill -9 of deliver',
  mayDuplicate: true,
  async inflict(scene) {
    const since = new Date();
    let killedAt = 0;
    await strike(scene, (victim) => {
      killedAt = performance.now();
      return victim.kill();
    });
    await scene.install.startDeliver();
    await scene.settle();
    const held = await lapsedSince(scene, since);
    if (held.size === 0) throw new Error('The killed deliverer held no job');
    const sent = scene.ledger.entries.filter(({ id }) => id && held.has(id)).flatMap(({ takenAt }) => takenAt);
    const seconds = (Math.max(...sent) - killedAt) / 1000;
    scene.recoveries.push(seconds);
    return `the ${held.size} jobs that it held went out within ${seconds.toFixed(1)} s`;
  },
};

export const killEnqueue: Fault = {
  name: 'kill -9 of enqueue',
  mayDuplicate: false,
  inflict: (scene) => outage(scene, scene.install.enqueue.kill, 0, scene.install.startEnqueue),
};

export const freeze: Fault = {
  name: 'a frozen deliverer',
  mayDuplicate: true,
  async inflict(scene) {
    const since = new Date();
    const victim = await strike(scene, (server) => server.signal('SIGSTOP'));
    await scene.settle();
    victim.signal('SIGCONT');
    await victim.waitForLog('result dropped');
    return `others took over its ${(await lapsedSince(scene, since)).size} jobs`;
  },
};

export const restart: Fault = {
  name: 'a Postgres restart',
  mayDuplicate: true,
  inflict: (scene) => outage(scene, scene.cluster.shutdown, 1000, scene.cluster.start),
};

export const crash: Fault = {
  name: 'a Postgres crash',
  mayDuplicate: true,
  inflict: (scene) => outage(scene, () => strike(scene, scene.cluster.crash), 1000, scene.cluster.start),
};

export const silence: Fault = {
  name: 'database traffic silently dropped',
  mayDuplicate: true,
  inflict: (scene) => outage(scene, () => strike(scene, scene.proxy.blackhole), PAST_LEASE_MS, scene.proxy.heal),
};

export const readOnly: Fault = {
  name: 'a read-only database',
  mayDuplicate: true,
  inflict(scene) {
    const set = (on: boolean) => () => setReadOnly(scene.install.database, on);
    return outage(scene, () => strike(scene, set(true)), PAST_LEASE_MS, set(false));
  },
};

export const pooler: Fault = {
  name: 'PgBouncer in transaction mode',
  mayDuplicate: false,
  async inflict({ install, roll, deliverers, settle }) {
    const bouncer = await startPgBouncer(install.database.url, { poolSize: 10 });
    try {
      await roll({ DATABASE_URL: bouncer.url });
      await Promise.all(deliverers().map((server) => server.waitForLog('notifications do not arrive')));
      await settle();
      await roll();
    } finally {
      await bouncer.stop();
    }
    return 'every process went through it, and back';
  },
};

export const unrulyReceiver: Fault = {
  name: 'a receiver that hangs, trickles, resets and floods',
  mayDuplicate: false,
  async inflict({ receivers }) {
    Object.assign(receivers, { misbehaving: true, misbehaved: 0 });
    await Promise.all([until(() => receivers.misbehaved >= 20, PATIENCE), sleep(3000)]);
    receivers.misbehaving = false;
    return `${receivers.misbehaved} requests were mistreated`;
  },
};

export const stalledNames: Fault = {
  name: 'names whose lookup stalls',
  mayDuplicate: false,
  async inflict({ names, install }) {
    const since = new Date();
    const failures = () => install.sql`
      SELECT FROM stafett.attempts a JOIN stafett.jobs j ON j.id = a.job_id
      WHERE started_at >= ${since} AND destination LIKE '%.faults.test:%'`;
    Object.assign(names, { stalled: true, unanswered: 0 });
    await until(async () => (await failures()).length > 0, { ...PATIENCE, intervalMs: 500 });
    names.stalled = false;
    return `${names.unanswered} queries got no answer`;
  },
};

export const skew: Fault = {
  name: 'clocks ten minutes ahead and behind',
  mayDuplicate: false,
  async inflict({ deliverers, replace, receivers, settle }) {
    const before = receivers.mistimed;
    const [one, other] = deliverers();
    const skewed = [await replace(one, skewedBy(600_000)), await replace(other, skewedBy(-600_000))];
    await Promise.all(skewed.map((server) => server.waitForLog('clock skew')));
    await until(() => receivers.mistimed > before + 100, PATIENCE);
    await settle();
    for (const server of skewed) await replace(server);
    return `${receivers.mistimed - before} signatures carried a wrong time`;
  },
};

export const rollingRestart: Fault = {
  name: 'a rolling restart',
  mayDuplicate: false,
  async inflict({ roll }) {
    await roll();
    return 'every process exited with 0';
  },
};

export const EVERY_FAULT = [
  killDeliver,
  killEnqueue,
  freeze,
  restart,
  crash,
  silence,
  pooler,
  readOnly,
  unrulyReceiver,
  stalledNames,
  skew,
  rollingRestart,
];
