import type { Client } from '@stafett/client/client';
import type { BulkResult, JobFilter, Selection } from '@stafett/client/types';
import { OperatorError } from '@stafett/core/log';
import type { Command } from 'commander';
import { confirm } from '../../remote/confirm.ts';
import { explain, remoteCommand, withClient } from '../../remote/connect.ts';
import { counted, print } from '../../remote/output.ts';
import { startProgress } from '../../remote/progress.ts';
import { addFilterFlags, type FilterOptions, filterOf, once } from './filter.ts';

/** Jobs per request: small enough for a bar that moves. */
const STEP = 2000;

interface Options extends FilterOptions {
  json?: boolean;
  queue?: string;
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  newMessageId?: boolean;
}

interface Operation {
  verb: string;
  done: string;
  /** What a filter takes. */
  noun: string;
  /** Whether a run by filter asks first. */
  asks: boolean;
  many(client: Client, queue: string, selection: Selection, options: Options): Promise<BulkResult>;
  one?(client: Client, id: string, options: Options): Promise<unknown>;
}

const REDRIVE: Operation = {
  verb: 'Redrive',
  done: 'Redrove',
  noun: 'dead job',
  asks: false,
  many: ({ queues }, queue, selection, options) =>
    queues.redrive(queue, { ...selection, new_message_id: options.newMessageId }),
  one: ({ jobs }, id, options) => jobs.redrive(id, { new_message_id: options.newMessageId }),
};

const CANCEL: Operation = {
  verb: 'Cancel',
  done: 'Cancelled',
  noun: 'pending job',
  asks: true,
  many: ({ queues }, queue, selection) => queues.cancel(queue, selection),
  one: ({ jobs }, id) => jobs.cancel(id),
};

const PURGE: Operation = {
  verb: 'Purge',
  done: 'Purged',
  noun: 'dead job',
  asks: true,
  many: ({ queues }, queue, selection) => queues.purge(queue, selection),
};

export function addBulkCommands(parent: Command): void {
  const add = (usage: string, description: string, operation: Operation) => {
    const command = remoteCommand(parent, usage, description);
    addFilterFlags(command.option('-q, --queue <name>', 'Only this queue or sub-queue.', once()))
      .option('--all', `Every ${operation.noun} of one queue: "default", or that of --queue.`)
      .option('--dry-run', 'Count the jobs that match, and change nothing.');
    if (operation.asks) command.option('-y, --yes', 'Do not ask first.');
    return command.action(() => withClient(command, (client) => run(client, operation, command.args, command.opts())));
  };
  add('redrive [ids...]', 'Make finished jobs due again: by id, or the dead ones that match.', REDRIVE).option(
    '--new-message-id',
    'Send under a new webhook-id, past a receiver that deduplicates.',
  );
  add('cancel [ids...]', 'Cancel pending jobs: by id, or those that match.', CANCEL);
  add('purge', 'Delete the dead jobs that match, for good.', PURGE);

  remoteCommand(parent, 'delete <ids...>', 'Delete finished jobs, for good.').action(
    (ids: string[], options: Options, command: Command) =>
      withClient(command, ({ jobs }) => eachId(ids, 'Deleted', options, (id) => jobs.delete(id))),
  );
}

async function run(client: Client, operation: Operation, ids: string[], options: Options): Promise<void> {
  const filter = filterOf(options);
  const filtered = Object.values(filter).some((value) => value !== undefined);
  const { one, noun } = operation;
  if (one && ids.length > 0) {
    if (filtered || options.all || options.queue !== undefined || options.dryRun) {
      throw new OperatorError('Give either ids, or --queue, --all, --dry-run and filters, not both.');
    }
    return eachId(ids, operation.done, options, (id) => one(client, id, options));
  }
  if (!filtered && !options.all) {
    throw new OperatorError(`Say which jobs: ${one ? 'their ids, ' : ''}a filter such as --destination, or --all.`);
  }

  // A filter reaches as far as it does in `job list`. With no filter, a run stays in one queue.
  const named = options.queue ?? (filtered ? undefined : 'default');
  const matches = await countMatches(client, operation, named, filter, options);
  const total = matches.reduce((sum, { count }) => sum + count, 0);
  const names = named === undefined ? matches.map(({ queue }) => queue) : [named];
  const where = names.length === 0 ? 'any queue' : `${names.length === 1 ? 'queue' : 'queues'} ${names.join(', ')}`;
  const jobsIn = (count: number) => `${counted(count, noun)} in ${where}`;
  if (options.dryRun) {
    return print(options, { count: total }, () => `Would ${operation.verb.toLowerCase()} ${jobsIn(total)}.`);
  }
  if (operation.asks && total > 0) await confirm(options, `${operation.verb} ${jobsIn(total)}?`);

  let count = 0;
  const progress = startProgress();
  try {
    for (const match of matches) {
      // What the user agreed to is a number, so jobs that come to match while they think do not raise it.
      const goal = count + match.count;
      let cursor: string | undefined;
      while (count < goal) {
        progress.update(`${count.toLocaleString('en-US')} of ${counted(total, noun)}`, count / total);
        const limit = operation.asks ? Math.min(STEP, goal - count) : STEP;
        const step = await operation.many(client, match.queue, { filter, limit, cursor }, options);
        count += step.count;
        if (!step.next_cursor) break;
        cursor = step.next_cursor;
      }
    }
  } catch (error) {
    const why = explain(error);
    if (!why) throw error;
    throw new OperatorError(`${why}\n${operation.done} at least ${jobsIn(count)}. Run the command again for the rest.`);
  } finally {
    progress.end();
  }
  print(options, { count }, () => `${operation.done} ${jobsIn(count)}.`);
}

/** The queues that have matching jobs, with how many: of the one that is named, or of all that the token operates. */
async function countMatches(
  client: Client,
  operation: Operation,
  named: string | undefined,
  filter: JobFilter,
  options: Options,
): Promise<{ queue: string; count: number }[]> {
  const queues = named === undefined ? (await client.queues.list()).map(({ name }) => name) : [named];
  const matches: { queue: string; count: number }[] = [];
  for (const queue of queues) {
    const { count } = await operation.many(client, queue, { filter, dry_run: true }, options);
    if (count > 0) matches.push({ queue, count });
  }
  return matches;
}

/** Goes on past a job that is refused, names it, and exits 1 at the end. */
async function eachId(ids: string[], done: string, options: Options, act: (id: string) => Promise<unknown>) {
  const faults: string[] = [];
  const unique = new Set(ids);
  for (const id of unique) {
    await act(id).catch((error) => {
      const why = explain(error);
      if (!why) throw error;
      faults.push(`${id}: ${why}`);
    });
  }
  const count = unique.size - faults.length;
  print(options, { count }, () => `${done} ${counted(count, 'job')}.`);
  if (faults.length > 0) throw new OperatorError(faults.join('\n'));
}
