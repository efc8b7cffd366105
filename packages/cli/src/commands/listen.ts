import { OperatorError } from '@stafett/core/log';
import { runUntilSignalled } from '@stafett/runtime/lifetime';
import { serve } from '@stafett/runtime/server';
import * as rules from '@stafett/runtime/settings/rules';
import type { Command } from 'commander';
import { createReceiver } from '../dev/receiver.ts';
import { readKeptSecret } from '../dev/signing-secret.ts';
import { VERSION } from '../program.ts';
import { addSettingFlags, loadSettings } from '../settings.ts';

interface Options {
  host: string;
  port: string;
  status: string;
  secret?: string;
}

export function addListenCommand(program: Command): void {
  // Its address has no variable: STAFETT_PORT is the API's, and both may read one .env.
  const command = program
    .command('listen')
    .description('Receive webhooks, and print each with whether its signature verifies')
    .option('--host <address>', 'The address to bind.', '127.0.0.1')
    .option('--port <number>', 'The port to bind. 0 picks a free one.', '9000')
    .option('--status <code>', 'The status to answer with. 500 shows retries.', '200')
    .option(
      '--secret <secret>',
      'The signing secret. Otherwise STAFETT_SIGNING_SECRET, or the one that dev generated.',
    );

  addSettingFlags(command, 'listen').action(async (options: Options) => {
    const loaded = loadSettings(command, 'listen');
    const { dataDir, signingSecret } = loaded.settings;
    const host = flag('--host', options.host, rules.host);
    const port = flag('--port', options.port, rules.port);
    const given = options.secret ? flag('--secret', options.secret, rules.signingSecrets) : signingSecret;
    const receiver = createReceiver({
      status: flag('--status', options.status, rules.integer(200, 599)),
      secrets: () => (given.length > 0 ? given : [readKeptSecret(dataDir) ?? []].flat()),
      print: console.log,
    });
    await runUntilSignalled(loaded, async ({ keep }) => {
      const server = keep(await serve(receiver, { host, port, drainTimeoutSeconds: 1 }));
      loaded.log.info('listening', { port: server.port, role: 'listen', version: VERSION });
      console.log(`Waiting for webhooks on http://${host.includes(':') ? `[${host}]` : host}:${server.port}\n`);
    });
  });
}

function flag<Value>(name: string, text: string, rule: rules.Rule<Value>): Value {
  const value = rules.applyRule(rule, text);
  if (value === undefined) throw new OperatorError(`${name} must be ${rule.expects}.`);
  return value;
}
