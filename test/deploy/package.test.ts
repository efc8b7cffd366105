import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { request } from '../support/api.ts';
import { createFolder, startChild } from '../support/child.ts';
import { createDatabase } from '../support/database.ts';
import { SIGNING_SECRET } from '../support/keys.ts';
import { startReceiver } from '../support/receiver.ts';
import { output, ROOT, USER_ENV } from './command.ts';
import { expectDashboard } from './dashboard.ts';
import { urlOf } from './pod.ts';

const folder = createFolder();
const npm = (cwd, ...args) => output('nice', ['npm', ...args], { cwd, env: USER_ENV });
afterAll(() => folder.remove());

// Both start from the last commit, as a user's copy does.
const sources = {
  async 'a tarball'() {
    const clone = join(folder.path, 'clone');
    await output('git', ['clone', '--quiet', ROOT, clone]);
    return join(clone, (await npm(clone, 'pack', '--silent')).trim());
  },
  'a git URL': async () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`,
};

describe.each(Object.keys(sources))('installed from %s', (source) => {
  const cwd = mkdtempSync(join(folder.path, 'app-'));
  const stafett = join(cwd, 'node_modules/.bin/stafett');
  beforeAll(async () => void (await npm(cwd, 'install', await sources[source]())));

  test('`stafett dev` serves the dashboard, and runs jobs from HTTP, stafett/client and stafett/worker', async () => {
    const receiver = await startReceiver();
    writeFileSync(join(cwd, 'queues.yaml'), 'queues: { relay: { workers: true } }');
    const env = { STAFETT_PORT: 0, STAFETT_SIGNING_SECRET: SIGNING_SECRET, STAFETT_CONFIG: 'queues.yaml' };
    const dev = startChild(stafett, ['dev'], { cwd, env });
    onTestFinished(() => Promise.all([dev.stop(), receiver.stop()]));
    const url = await urlOf(dev);
    await expectDashboard(url);

    await request('POST', `${url}/v1/jobs`, { token: null, body: { url: receiver.url, payload: 'http' } });
    const script = `import { createClient } from 'stafett/client';
      import { startWorker } from 'stafett/worker';
      const [url, target] = process.argv.slice(1);
      const client = createClient({ url });
      await client.submit({ queue: 'relay', payload: 'client' });
      const worker = await startWorker({ url, queue: 'relay', async handler({ payload }) {
        await client.submit({ url: target, payload });
        setImmediate(() => worker.stop());
      } });`;
    await output(process.execPath, ['--input-type=module', '--eval', script, url, receiver.url], { cwd });

    const requests = await receiver.waitFor(2);
    expect(requests.map(({ text }) => text).sort()).toEqual(['"client"', '"http"']);
    expect(requests.map(({ verify }) => verify())).toEqual([true, true]);
  });

  test('`stafett setup` creates the schema', async () => {
    const database = await createDatabase();
    onTestFinished(() => database.drop());
    await output(stafett, ['setup'], { cwd, env: { DATABASE_URL: database.url } });
    expect(await database.sql`SELECT stafett.enqueue(url => 'http://127.0.0.1/never-sent')`).toHaveLength(1);
  });

  test("its types check with no package but Node's types", async () => {
    const program = `import { createClient } from 'stafett/client';
      import { startWorker } from 'stafett/worker';
      await startWorker({ url: '', queue: 'a', handler: (job) => job.attempt.toFixed() });
      // @ts-expect-error
      await startWorker({ url: '', queue: 1 });
      export const id: string = (await createClient({ url: '' }).submit({ url: '' })).id;
      // @ts-expect-error
      createClient({ url: 1 });`;
    writeFileSync(join(cwd, 'app.mts'), program);
    const flags = '--noEmit --strict --module nodenext --target es2023 --lib es2023 --types node'.split(' ');
    const typeRoots = ['--typeRoots', join(ROOT, 'node_modules/@types')];
    expect(await output(join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...typeRoots, 'app.mts'], { cwd })).toBe('');
  });

  test('npm would refuse to publish it', () => {
    expect(JSON.parse(readFileSync(join(cwd, 'node_modules/stafett/package.json'), 'utf8')).private).toBe(true);
  });
});
