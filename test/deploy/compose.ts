import { copyFileSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../support/api.ts';
import type { Env } from '../support/child.ts';
import { ensureProgram } from '../support/programs.ts';
import { output, ROOT } from './command.ts';
import type { Container, Image, RunOptions } from './images.ts';

export interface Project {
  /** As `docker compose config` gives them. */
  services: Record<string, Json>;
  /** The folder behind a path in a service. */
  hostPath(service: string, path: string): string;
  /** Starts one container of a service. They share the host's network, so each listens on a free loopback port. */
  run(service: string, overrides?: RunOptions): Container;
}

/** Resolves compose.yaml beside these files, such as a `.env`, with new and empty volumes. */
export async function loadProject(
  parent: string,
  images: Record<string, Image>,
  files: Record<string, string> = {},
): Promise<Project> {
  const folder = mkdtempSync(join(parent, 'project-'));
  copyFileSync(join(ROOT, 'compose.yaml'), join(folder, 'compose.yaml'));
  symlinkSync(join(ROOT, 'docker'), join(folder, 'docker'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const args = ['--profile', 'receiver', 'config', '--format', 'json'];
  const { services, volumes } = JSON.parse(await output(await ensureProgram('docker-compose'), args, { cwd: folder }));
  for (const name of Object.keys(volumes)) mkdirSync(join(folder, name));

  const mountsOf = (service: string) =>
    services[service].volumes.map(({ type, source, target, read_only }: Json) => ({
      source: type === 'volume' ? join(folder, source) : source,
      target,
      readOnly: read_only,
    }));

  return {
    services,
    hostPath(service, path) {
      const { source, target } = mountsOf(service).find(({ target }: Json) => path.startsWith(target));
      return path.replace(target, source);
    },
    run(service, overrides = {}) {
      const { build, entrypoint, command, user, environment } = services[service];
      const env: Env = Object.fromEntries(Object.entries<string>(environment).filter(([, value]) => value !== null));
      return (images[build.target] as Image).run({
        entrypoint: entrypoint ?? undefined,
        command: command ?? undefined,
        user,
        mounts: mountsOf(service),
        ...overrides,
        env: { ...env, STAFETT_HOST: '127.0.0.1', STAFETT_PORT: 0, ...overrides.env },
      });
    },
  };
}
