import type { Scenario } from '../scenario.ts';
import { httpsDrain, plainDrain, slowDrain, spreadDrain } from './drain.ts';
import { enqueue, together } from './enqueue.ts';

export const SCENARIOS: Scenario[] = [plainDrain, httpsDrain, spreadDrain, slowDrain, enqueue, together];
