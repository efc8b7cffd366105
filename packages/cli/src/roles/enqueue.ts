import { startEnqueue } from '@stafett/enqueue/service';
import { mountProbes } from '@stafett/runtime/probes';
import { type HttpServer, serveApp } from '@stafett/runtime/server';
import type { RoleProcess } from './process.ts';

export async function serveApi(role: RoleProcess): Promise<HttpServer> {
  const { hono } = role.keep(await startEnqueue(role));
  mountProbes(hono, role);
  return role.keep(await serveApp(hono, role.settings));
}
