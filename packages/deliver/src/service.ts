import type { Log } from '@stafett/core/log';
import type { LiveCatalog } from '@stafett/core/queue';
import type { Service } from '@stafett/core/service';
import type { Settings } from '@stafett/runtime/settings';
import { startDatabaseClock } from '@stafett/store/claims/database-clock';
import { startLaneFeed } from '@stafett/store/claims/lane-feed';
import { createRecorder } from '@stafett/store/claims/recorder';
import type { Database } from '@stafett/store/database';
import { startHousekeeping } from '@stafett/store/housekeeping';
import { createSecrets } from '@stafett/store/secrets';
import { createWakeups } from '@stafett/store/wakeups';
import type { Registry } from 'prom-client';
import { startDispatcher } from './dispatcher.ts';
import { keepLeases } from './leases.ts';
import { createDeliveryMetrics } from './metrics.ts';
import { followPlans } from './plans.ts';
import { createRunner } from './runner.ts';
import { createCourier } from './send/courier.ts';
import { watchSkew } from './skew.ts';

export interface DeliverDependencies {
  settings: Settings;
  env: NodeJS.ProcessEnv;
  database: Database;
  catalog: LiveCatalog;
  registry: Registry;
  log: Log;
  /** Aborted when the process is told to stop. The drain begins then, whatever else is stopped before this role. */
  draining: AbortSignal;
}

/** The `deliver` role: claim, send, record. */
export async function startDeliver(dependencies: DeliverDependencies): Promise<Service> {
  const { settings, env, database, catalog, registry, log, draining } = dependencies;
  const { concurrency } = settings;
  const courier = createCourier({ settings, secrets: createSecrets({ database, settings, env }), log });
  const clock = await startDatabaseClock(database);
  const { now } = clock;
  const clockSkewMs = (): number => Date.now() - now();

  const wakeups = createWakeups(database, log);
  const feed = startLaneFeed({ database, clock, wakeups, log, onDue: (lanes) => dispatcher.offer(lanes) });
  const recorder = createRecorder({ database, announcer: feed, log, now, patient: true });
  const leases = keepLeases(database, log);
  const metrics = createDeliveryMetrics(registry, {
    slots: () => concurrency,
    inFlight: () => runner.inFlight(),
    heldQueues: () => plans.held(),
    listening: feed.isListening,
    clockSkewMs,
  });
  const runner = createRunner({ leases, recorder, metrics, log, now });
  const dispatcher = startDispatcher({ database, leases, runner, log, concurrency, now });
  const plans = followPlans({
    database,
    catalog,
    courier,
    log,
    onPlans(latest) {
      dispatcher.configure(latest);
      feed.follow([...latest.values()].map(({ queue }) => queue));
    },
  });
  const chores = [plans, startHousekeeping({ database, catalog, wakeups: feed, log }), watchSkew(clockSkewMs, log)];

  let drained: Promise<void> | undefined;
  function drain(): Promise<void> {
    drained ??= (async () => {
      const deadline = setTimeout(runner.abandon, settings.drainTimeoutSeconds * 1000);
      await dispatcher.drain();
      clearTimeout(deadline);
    })();
    return drained;
  }
  draining.addEventListener('abort', drain);

  return {
    async stop() {
      await Promise.all([drain(), ...chores.map((chore) => chore.stop())]);
      await recorder.stop();
      await Promise.all([leases.stop(), feed.stop(), courier.close()]);
      await wakeups.stop();
    },
  };
}
