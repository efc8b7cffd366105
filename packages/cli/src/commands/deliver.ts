import { limitHeap } from '@stafett/runtime/heap';
import { runUntilSignalled } from '@stafett/runtime/lifetime';
import { probesOnly } from '@stafett/runtime/probes';
import { serveApp } from '@stafett/runtime/server';
import type { Command } from 'commander';
import { VERSION } from '../program.ts';
import { connect } from '../roles/database.ts';
import { startDelivering } from '../roles/deliver.ts';
import { prepareProcess } from '../roles/process.ts';
import { addSettingFlags, loadSettings } from '../settings.ts';

export function addDeliverCommand(program: Command): void {
  const command = program.command('deliver').description('Send deliveries');
  addSettingFlags(command, 'deliver').action(async () => {
    const loaded = loadSettings(command, 'deliver');
    const { settings, log } = loaded;
    limitHeap(10);
    await runUntilSignalled(loaded, async (lifetime) => {
      const database = await connect(settings, 'deliver', log, lifetime.draining);
      const role = await prepareProcess('deliver', loaded, lifetime, database);
      // The probes come first: a port in use then fails before any claim, and they answer all through the drain.
      const { port } = lifetime.keep(await serveApp(probesOnly(role), settings));
      await startDelivering(role);
      log.info('listening', { port, role: 'deliver', version: VERSION });
    });
  });
}
