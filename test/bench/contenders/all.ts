import { NO_QUEUE, STAFETT } from '../scenario.ts';
import type { Contender } from './contender.ts';
import { openPeer } from './peer.ts';
import { openStafett } from './stafett.ts';

export const GRAPHILE_WORKER = 'graphile-worker';
export const PG_BOSS = 'pg-boss';
export const BULLMQ = 'BullMQ';
export const PEERS = [GRAPHILE_WORKER, PG_BOSS, BULLMQ];

export const CONTENDERS: Contender[] = [
  { name: STAFETT, open: openStafett },
  { name: GRAPHILE_WORKER, open: (lab) => openPeer(lab, 'graphile-worker', 'postgres') },
  { name: PG_BOSS, open: (lab) => openPeer(lab, 'pg-boss', 'postgres') },
  { name: BULLMQ, open: (lab) => openPeer(lab, 'bullmq', 'redis') },
  { name: NO_QUEUE, open: (lab) => openPeer(lab, 'no-queue') },
];
