import { type Env, Hono } from 'hono';
import type { Registry } from 'prom-client';
import { within } from './within.ts';

/** Below the 3 s or so that probes commonly allow, so that a hung database reads as 503 and not as no answer. */
const CHECK_TIMEOUT_MS = 2000;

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

/** An app for a role that serves nothing else. */
export function probesOnly(probes: Probes): Hono {
  const hono = new Hono();
  // Hono's own handler would print the error's message.
  hono.onError((_error, c) => c.json({ status: 'error' }, 500));
  mountProbes(hono, probes);
  return hono;
}

/** Ready while `check` resolves in time. Probes that arrive together share one check, so a flood takes one connection. */
export function readiness(check: () => Promise<void>, draining: AbortSignal): () => Promise<boolean> {
  let checking: Promise<boolean> | undefined;
  return async () => {
    if (draining.aborted) return false;
    checking ??= within(CHECK_TIMEOUT_MS, check())
      .catch(() => false)
      .finally(() => {
        checking = undefined;
      });
    return checking;
  };
}
