import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback } from './ports.ts';

export interface TcpProxy {
  /** The given URL, through the proxy. */
  url: string;
  port: number;
  /** How many clients are connected. */
  open(): number;
  /**
   * The connections open now go silent for good, as when a NAT forgets them: no data, no close. With `matching`, only
   * those whose client has sent such text, such as /listen/i.
   */
  silence(matching?: RegExp): void;
  /** Silences every connection, new ones too, until `heal`. */
  blackhole(): void;
  /** New connections work again. */
  heal(): void;
  /** Resets the connections open now. */
  cut(): void;
  stop(): Promise<void>;
}

interface Link {
  client: Socket;
  upstream: Socket;
  /** The start of what the client sent. */
  sent: string;
  silent: boolean;
}

/** Stands between a client and the test server at `targetUrl`, to play a faulty network. */
export async function startTcpProxy(targetUrl: string): Promise<TcpProxy> {
  const target = new URL(targetUrl);
  const links = new Set<Link>();
  let swallowing = false;

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ host: target.hostname, port: Number(target.port || 5432), noDelay: true });
    const link = { client, upstream, sent: '', silent: swallowing };
    links.add(link);
    client.on('data', (chunk) => {
      if (link.sent.length < 4096) link.sent += chunk.toString('latin1', 0, 4096);
    });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from.on('data', (chunk) => link.silent || to.write(chunk));
      from.on('end', () => link.silent || to.end());
      from.on('error', () => link.silent || to.destroy());
      from.on('close', () => to.destroyed && links.delete(link));
    }
  });
  const port = await listenOnLoopback(server);

  function silence(matching?: RegExp): void {
    for (const link of links) link.silent ||= !matching || matching.test(link.sent);
  }

  function cut(): void {
    for (const { client, upstream } of links) {
      client.destroy();
      upstream.destroy();
    }
  }

  return {
    url: Object.assign(new URL(targetUrl), { host: `127.0.0.1:${port}` }).href,
    port,
    open: () => [...links].filter(({ client }) => !client.destroyed && !client.readableEnded).length,
    silence,
    blackhole() {
      swallowing = true;
      silence();
    },
    heal() {
      swallowing = false;
    },
    cut,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      cut();
      await closed;
    },
  };
}
