import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

/** Below the ports that Linux (from 32768) and macOS (from 49152) give to whoever asks for any port. */
const PORTS = [12_000, 32_768] as const;
const TRIES = 100;

/** Starts a server on loopback, and returns its port: by default one from `freePort`, or with 0 any port. */
export async function listenOnLoopback(server: Server, port?: number): Promise<number> {
  await once(server.listen(port ?? (await freePort()), '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/**
 * A loopback port on which nothing listens, and which no other test gets until this process ends. So a server can
 * restart on it, and a late request to a stopped server reaches nobody. The UDP port of the same number is the lock,
 * so each call keeps one file descriptor open.
 */
export async function freePort(): Promise<number> {
  for (let tried = 0; tried < TRIES; tried++) {
    const port = randomInt(...PORTS);
    const lock = createSocket('udp4').unref();
    try {
      await once(lock.bind(port, '127.0.0.1'), 'listening');
      const probe = createServer();
      await listenOnLoopback(probe, port);
      await once(probe.close(), 'close');
      return port;
    } catch (error) {
      lock.close();
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error(`Found no free port from ${PORTS[0]} to ${PORTS[1] - 1} in ${TRIES} tries.`);
}
