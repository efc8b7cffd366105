import { limitHeap } from '@stafett/runtime/heap';
import { runUntilSignalled } from '@stafett/runtime/lifetime';
import type { Command } from 'commander';
import { VERSION } from '../program.ts';
import { connect } from '../roles/database.ts';
import { serveApi } from '../roles/enqueue.ts';
import { prepareProcess } from '../roles/process.ts';
import { addSettingFlags, loadSettings } from '../settings.ts';

export function addEnqueueCommand(program: Command): void {
  const command = program.command('enqueue').description('Serve the HTTP API and the dashboard');
  addSettingFlags(command, 'enqueue').action(async () => {
    const loaded = loadSettings(command, 'enqueue');
    const { settings, log } = loaded;
    // Every pull that waits grows old, and each collection of the old space walks all of them.
    limitHeap(50);
    await runUntilSignalled(loaded, async (lifetime) => {
      const database = await connect(settings, 'enqueue', log, lifetime.draining);
      const { port } = await serveApi(await prepareProcess('enqueue', loaded, lifetime, database));
      log.info('listening', { port, role: 'enqueue', version: VERSION });
    });
  });
}
