import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Env } from '../support/child.ts';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('./host.cjs', import.meta.url)))}`;
const TYPE_A = 1;

/** The environment of a process whose wall clock is this far ahead. */
export function skewedBy(ms: number): Env {
  return { NODE_OPTIONS, FAULT_SKEW_MS: ms };
}

export interface NameServer {
  /** Makes a process ask this server, and no other. */
  env: Env;
  stalled: boolean;
  unanswered: number;
  stop(): void;
}

/** Says that every name is 127.0.0.1 or, while stalled, says nothing. */
export async function startNameServer(): Promise<NameServer> {
  const socket = createSocket('udp4').on('message', (query, peer) => {
    if (server.stalled) return void server.unanswered++;
    const nameEnd = query.indexOf(0, 12);
    const found = query.readUInt16BE(nameEnd + 1) === TYPE_A;
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(found), 0, 0, 0, 0];
    const answer = found ? [0xc0, 12, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1] : [];
    socket.send(Buffer.from([...header, ...query.subarray(12, nameEnd + 5), ...answer]), peer.port, peer.address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const env = { NODE_OPTIONS, FAULT_NAME_SERVER: `127.0.0.1:${socket.address().port}` };
  const server = { env, stalled: false, unanswered: 0, stop: () => void socket.close() };
  return server;
}
