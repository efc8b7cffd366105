import type { Env, Hono } from 'hono';
import type { Registry } from 'prom-client';

export interface Probes {
  ready(): boolean | Promise<boolean>;
  registry: Registry;
}

export function mountProbes<E extends Env>(hono: Hono<E>, { ready, registry }: Probes): void {
  hono.get('/healthz', (c) => c.json({ status: 'ok' }));
  hono.get('/readyz', async (c) =>
    (await ready()) ? c.json({ status: 'ok' }) : c.json({ status: 'unavailable' }, 503),
  );
  hono.get('/metrics', async (c) => c.body(await registry.metrics(), 200, { 'content-type': registry.contentType }));
}
