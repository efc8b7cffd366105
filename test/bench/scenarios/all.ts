import type { Scenario } from '../scenario.ts';
import { httpsDrain, plainDrain, slowDrain, spreadDrain } from './drain.ts';
import { enqueue, together } from './enqueue.ts';
import { capped, idle } from './idle.ts';
import { flood, large } from './large.ts';
import { hanging, latency } from './latency.ts';
import { backlog, snapshot } from './million.ts';
import { pages } from './pages.ts';
import { rollups } from './rollups.ts';
import { soak } from './soak.ts';
import { workers } from './workers.ts';

/** In the order in which they run. Those that share a database come last, so that it disturbs no other. */
export const SCENARIOS: Scenario[] = [
  plainDrain,
  httpsDrain,
  spreadDrain,
  slowDrain,
  enqueue,
  together,
  latency,
  hanging,
  idle,
  capped,
  large,
  flood,
  rollups,
  workers,
  soak,
  backlog,
  snapshot,
  pages,
];
