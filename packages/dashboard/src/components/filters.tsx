import type { JSX } from 'preact';
import { useLoad } from '../state/load.ts';
import { go, type Route, refined } from '../state/route.ts';

const QUEUE_NAMES_REFRESH_MS = 60_000;

interface ChoiceProps {
  route: Route;
  name: string;
  label: string;
  /** The first is the default, and leaves the address without the parameter. */
  options: readonly { value: string; label: string }[];
}

export function Choice({ route, name, label, options }: ChoiceProps): JSX.Element {
  const current = options.find(({ value }) => value === route.query[name]) ?? options[0];
  return (
    <nav class="choice" aria-label={label}>
      {options.map((option, index) => (
        <a
          key={option.value}
          href={refined(route, { [name]: index === 0 ? undefined : option.value })}
          aria-current={option === current ? 'true' : undefined}
        >
          {option.label}
        </a>
      ))}
    </nav>
  );
}

export function QueueFilter({ route }: { route: Route }): JSX.Element {
  const { data: queues = [] } = useLoad((client, options) => client.queues.list(options), [], QUEUE_NAMES_REFRESH_MS);
  const { queue: current = '' } = route.query;
  const names = queues.flatMap(({ name, sub_queues }) => [
    name,
    ...(sub_queues.length > 1 ? sub_queues.map((subQueue) => `${name}.${subQueue.name}`) : []),
  ]);
  return (
    <select
      aria-label="Queue"
      value={current}
      onChange={(event) => go(refined(route, { queue: event.currentTarget.value }))}
    >
      {[...new Set(['', ...names, current])].map((name) => (
        <option key={name} value={name}>
          {name || 'All queues'}
        </option>
      ))}
    </select>
  );
}
