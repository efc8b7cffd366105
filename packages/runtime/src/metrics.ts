import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';

/** Gauges named like counters, which `promtool check metrics` refuses. Each has a twin without the suffix. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `stafett_nodejs_active_${kind}_total`);

/** A registry that holds the process's own metrics. */
export function createRegistry(version: string): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, prefix: 'stafett_' });
  for (const name of MISNAMED) registry.removeSingleMetric(name);
  new Gauge({
    name: 'stafett_build_info',
    help: 'Always 1, labelled with the release.',
    labelNames: ['version'],
    registers: [registry],
  }).set({ version }, 1);
  return registry;
}
