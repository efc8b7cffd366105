import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../support/api.ts';
import { type Child, startChild } from '../support/child.ts';
import { finish } from '../support/process.ts';
import { ROOT } from './command.ts';

/** Does a kubelet's part for a role's Deployment, with the role's build in place of its image. */
export async function startPod(deployment: Json, objects: Json[], folder: string): Promise<Child & { url: string }> {
  const pod = deployment.spec.template.spec;

  function dataOf(kind: string, name: string): Record<string, string> {
    const { data } = objects.find((object) => object.kind === kind && object.metadata.name === name);
    const decode = (text: string) => (kind === 'Secret' ? Buffer.from(text, 'base64').toString() : text);
    return Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, decode(value)]));
  }

  /** Laid out as a kubelet does it: each file is a link through `..data` into a dated folder. */
  function project(name: string): string {
    const { configMap, secret } = pod.volumes.find((volume: Json) => volume.name === name);
    const data = configMap ? dataOf('ConfigMap', configMap.name) : dataOf('Secret', secret.secretName);
    const items = (configMap ?? secret).items ?? Object.keys(data).map((key) => ({ key, path: key }));
    const root = mkdtempSync(join(folder, `${name}-`));
    mkdirSync(join(root, '..2025_01_01'));
    symlinkSync('..2025_01_01', join(root, '..data'));
    for (const { key, path } of items) {
      writeFileSync(join(root, '..data', path), data[key] as string);
      symlinkSync(join('..data', path), join(root, path));
    }
    return root;
  }

  function start(container: Json): Child {
    const env: Record<string, string | undefined> = { STAFETT_HOST: '127.0.0.1', STAFETT_PORT: '0' };
    for (const { name, value, valueFrom } of container.env) {
      const reference = valueFrom?.secretKeyRef;
      env[name] = reference ? dataOf('Secret', reference.name)[reference.key] : value;
      if (env[name] === undefined && !reference?.optional) throw new Error(`The pod would not start without ${name}`);
    }
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const root = project(name);
      for (const [variable, value] of Object.entries(env)) env[variable] = value?.replace(mountPath, root);
    }
    const [, role] = container.image.match(/stafett-(\w+):/);
    return startChild(process.execPath, [join(ROOT, 'dist/roles', role, 'main.js'), ...(container.args ?? [])], {
      env,
    });
  }

  for (const container of pod.initContainers) {
    const { code, stderr } = await finish(start(container));
    if (code !== 0) throw new Error(`${container.name} failed:\n${stderr}`);
  }
  const child = start(pod.containers[0]);
  return { ...child, url: await urlOf(child) };
}

/** Waits until a process that was given port 0 listens. */
export async function urlOf(child: Child): Promise<string> {
  const [, port] = await child.waitForLog(/listening.*\bport=(\d+)\D/, 100_000);
  return `http://127.0.0.1:${port}`;
}
