import type { Fault } from './faults.ts';
import { isBlock, type Layer, mergeBlocks } from './layer.ts';

type Block = Record<string, unknown>;

interface Spelling {
  theirs: string;
  ours: string;
  convert?: (value: number) => number;
}

/** runqy's names for our settings. Each `limits` key may also stand under `deployment.limits`. */
const SPELLINGS: readonly Spelling[] = [
  { theirs: 'limits.max_retry', ours: 'retry.max_attempts', convert: (retries) => retries + 1 },
  { theirs: 'limits.ttl_completed', ours: 'limits.ttl_succeeded' },
  { theirs: 'limits.ttl_archived', ours: 'limits.ttl_dead' },
  { theirs: 'limits.active_timeout', ours: 'execution.handler_timeout' },
  { theirs: 'deployment.redis_storage', ours: 'store_results' },
];

/** Rewrites a checked queue block in our spellings. A setting that is given in both is a fault. */
export function respell(written: Block): { layer: Layer; faults: Fault[] } {
  const { alerts, autoscale, ...rest } = written;
  const layer = mergeBlocks({}, rest);
  const faults: Fault[] = [];

  const nested = take(layer, 'deployment.limits');
  if (nested && layer.limits) {
    faults.push({ path: ['limits'], message: 'is also given as deployment.limits; keep one' });
  }
  if (nested) layer.limits = nested;

  for (const { theirs, ours, convert } of SPELLINGS) {
    const value = read(layer, theirs);
    if (value === undefined) continue;
    if (read(layer, ours) !== undefined) {
      const path = `${nested && theirs.startsWith('limits') ? 'deployment.' : ''}${theirs}`.split('.');
      faults.push({ path, message: `is also given as ${ours}; keep one` });
    }
    if (ours === 'execution.handler_timeout' && value === 0) continue;
    take(layer, theirs);
    put(layer, ours, convert ? convert(value as number) : value);
  }

  if (isBlock(layer.limits) && Object.keys(layer.limits).length === 0) delete layer.limits;
  if (alerts) layer.alerts = alerts;
  if (autoscale) layer.autoscale = autoscale;
  return { layer, faults };
}

function read(layer: Block, path: string): unknown {
  return path.split('.').reduce<unknown>((at, key) => (isBlock(at) ? at[key] : undefined), layer);
}

function take(layer: Block, path: string): unknown {
  const value = read(layer, path);
  const [outer = '', inner = ''] = path.split('.');
  if (value !== undefined) delete (layer[outer] as Block)[inner];
  return value;
}

function put(layer: Block, path: string, value: unknown): void {
  const [outer = '', inner] = path.split('.');
  layer[outer] = inner ? { ...(layer[outer] as Block | undefined), [inner]: value } : value;
}
