import type { Client } from '@stafett/client/client';
import type { CallOptions } from '@stafett/client/transport';
import type { JobFilter } from '@stafett/client/types';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, formatCount, formatTime } from '../format.ts';
import { useLoad } from '../state/load.ts';
import { useSession } from '../state/session.ts';
import { ChangeButton, ChangeDialog } from './change.tsx';
import { Checkbox, type Fields } from './form.tsx';
import { Facts } from './page.tsx';
import { Loaded } from './states.tsx';

/** Small enough for the bar to move, and for a request to end before a proxy gives up on it. */
const STEP = 1000;

const OPERATIONS = {
  redrive: { verb: 'Redrive', done: 'Redrove', state: 'dead', effect: 'will be due again, with fresh attempts.' },
  purge: { verb: 'Purge', done: 'Purged', state: 'dead', effect: 'will be deleted. This cannot be undone.' },
  cancel: { verb: 'Cancel', done: 'Cancelled', state: 'pending', effect: 'will not be sent.' },
} as const;

interface BulkProps {
  operation: keyof typeof OPERATIONS;
  /** With none, every queue that the token operates. */
  queue: string | undefined;
  filter: JobFilter & { from?: string; to?: string };
}

export function BulkButton({ label, ...props }: BulkProps & { label: string }): JSX.Element {
  const look = props.operation === 'redrive' ? undefined : 'danger';
  return <ChangeButton label={label} look={look} dialog={(close) => <BulkDialog {...props} close={close} />} />;
}

/** How many jobs each queue has that the operation would take. */
async function countMatches(client: Client, { operation, queue, filter }: BulkProps, options: CallOptions) {
  const { state } = OPERATIONS[operation];
  const names = queue
    ? [queue]
    : (await client.queues.list(options)).filter(({ counts }) => counts[state] > 0).map(({ name }) => name);
  const matches: { name: string; count: number }[] = [];
  for (const name of names) {
    const { count } = await client.queues[operation](name, { filter, dry_run: true }, options);
    if (count > 0) matches.push({ name, count });
  }
  return matches;
}

function BulkDialog({ close, ...props }: BulkProps & { close(): void }): JSX.Element {
  const { operation, filter } = props;
  const { verb, done, state, effect } = OPERATIONS[operation];
  const { client } = useSession();
  const matches = useLoad((_, options) => countMatches(client, props, options), [props], 0);
  const total = matches.data?.reduce((sum, { count }) => sum + count, 0) ?? 0;
  const [taken, setTaken] = useState<number>();
  // By queue. It outlasts a failed try, which the next one goes on from.
  const [takenFrom] = useState(() => new Map<string, number>());

  async function change(fields: Fields, signal: AbortSignal): Promise<string> {
    const extra = fields.new_message_id ? { new_message_id: true } : {};
    const count = () => [...takenFrom.values()].reduce((sum, each) => sum + each, 0);
    setTaken(count());
    for (const { name, count: agreed } of matches.data ?? []) {
      let cursor: string | undefined;
      let left = agreed - (takenFrom.get(name) ?? 0);
      // What was agreed to is a number, so jobs that have come to match since do not raise it. A step that is under
      // way is left to finish, so that the count is true.
      while (left > 0 && !signal.aborted) {
        const step = await client.queues[operation](name, { filter, limit: Math.min(STEP, left), cursor, ...extra });
        left -= step.count;
        takenFrom.set(name, agreed - left);
        setTaken(count());
        if (!step.next_cursor) break;
        cursor = step.next_cursor;
      }
    }
    return `${done} ${counted(count(), 'job')}.`;
  }

  return (
    <ChangeDialog
      title={`${verb} ${state} jobs`}
      verb={total > 0 ? `${verb} ${counted(total, 'job')}` : verb}
      danger={operation !== 'redrive'}
      disabled={total === 0}
      change={change}
      close={close}
    >
      <Loaded from={matches}>
        {(found) => (
          <>
            <p>{total > 0 ? `${counted(total, `${state} job`)} ${effect}` : `No ${state} job matches.`}</p>
            <Facts
              facts={[
                ['Queues', total > 0 && found.map(({ name, count }) => `${name} (${formatCount(count)})`).join(', ')],
                ['Destination', filter.destination],
                ['Error type', filter.error_type],
                ['Created from', filter.from && formatTime(filter.from)],
                ['Created before', filter.to && formatTime(filter.to)],
              ]}
            />
          </>
        )}
      </Loaded>
      {operation === 'redrive' && <NewMessageId />}
      {taken !== undefined && (
        <label class="progress">
          <progress value={taken} max={total} />
          <small class="muted">
            {formatCount(taken)} of {formatCount(total)}. Closing this stops the rest.
          </small>
        </label>
      )}
    </ChangeDialog>
  );
}

export function NewMessageId(): JSX.Element {
  return <Checkbox name="new_message_id" label="Use a new webhook-id, for a receiver that has seen the old one" />;
}
