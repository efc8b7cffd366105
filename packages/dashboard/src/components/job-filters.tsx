import type { JSX } from 'preact';
import { go, href, type Route, refined } from '../state/route.ts';
import { Field, type Fields, withFields } from './form.tsx';

const JOB_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The address holds instants, so that a link means the same in every time zone. The fields hold local times. */
function toLocal(time: string | undefined): string {
  const date = new Date(time ?? '');
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19) ?? '';
}

function toInstant(local: string | undefined): string | undefined {
  return local ? new Date(local).toISOString() : undefined;
}

export function JobFilters({ route }: { route: Route }): JSX.Element {
  const { destination, error_type: errorType, from, to } = route.query;

  function apply(fields: Fields): void {
    const typed = fields.destination?.trim() ?? '';
    const filter = {
      destination: typed,
      error_type: fields.error_type?.trim(),
      from: toInstant(fields.from),
      to: toInstant(fields.to),
    };
    go(JOB_ID.test(typed) ? href(['jobs', typed.toLowerCase()]) : refined(route, filter));
  }

  return (
    <form class="filters" aria-label="Filters" onSubmit={withFields(apply)}>
      <Field label="Destination or job id">
        <input
          key={destination}
          name="destination"
          placeholder="api.example.com"
          autocapitalize="off"
          defaultValue={destination}
        />
      </Field>
      <Field label="Last error">
        <input key={errorType} name="error_type" placeholder="HTTP_503" defaultValue={errorType} />
      </Field>
      <Field label="Created from">
        <input key={from} name="from" type="datetime-local" step="any" defaultValue={toLocal(from)} />
      </Field>
      <Field label="Created before">
        <input key={to} name="to" type="datetime-local" step="any" defaultValue={toLocal(to)} />
      </Field>
      <div class="row">
        <button type="submit">Filter</button>
        {Object.keys(route.query).some((name) => name !== 'cursor') && <a href={href(['jobs'])}>Clear</a>}
      </div>
    </form>
  );
}
