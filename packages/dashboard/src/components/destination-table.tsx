import type { DestinationStatus } from '@stafett/client/types';
import type { JSX } from 'preact';
import { formatCount, formatDuration, formatShare, NONE } from '../format.ts';
import { href } from '../state/route.ts';
import { BulkButton } from './bulk.tsx';
import { type Column, Table } from './table.tsx';
import { Badge, JobCount, type Tone } from './values.tsx';

export function healthOf({ breaker, success_rate: rate }: DestinationStatus): { label: string; tone: Tone } {
  if (breaker === 'open') return { label: 'Breaker open', tone: 'bad' };
  if (rate === null) return { label: 'Idle', tone: 'quiet' };
  if (rate < 0.5) return { label: 'Failing', tone: 'bad' };
  return rate < 0.95 ? { label: 'Degraded', tone: 'warn' } : { label: 'Healthy', tone: 'good' };
}

interface DestinationTableProps {
  rows: readonly DestinationStatus[];
  /** The queue or sub-queue that the rows were counted for. Links and redrives stay within it. */
  queue: string | undefined;
  empty?: JSX.Element;
}

export function DestinationTable({ rows, queue, empty }: DestinationTableProps): JSX.Element {
  const jobsOf = (row: DestinationStatus) => ({ queue: queue ?? row.queue, destination: row.destination });

  const columns: Column<DestinationStatus>[] = [
    {
      title: 'Destination',
      kind: 'text',
      cell: (row) => (
        <>
          <a class="name" href={href(['jobs'], jobsOf(row))}>
            {row.destination?.replace(/^https:\/\//, '') ?? row.queue}
          </a>
          <small class="muted">{row.destination ? row.queue : 'callback or workers'}</small>
        </>
      ),
    },
    { title: 'Health', cell: (row) => <Badge tone={healthOf(row).tone}>{healthOf(row).label}</Badge> },
    {
      title: 'Last error',
      kind: 'text',
      cell: (row) =>
        row.last_error_type ? (
          <a class="subtle" href={href(['jobs'], { ...jobsOf(row), error_type: row.last_error_type })}>
            <code>{row.last_error_type}</code>
          </a>
        ) : (
          NONE
        ),
    },
    {
      title: 'Success',
      kind: 'number',
      cell: (row) => (
        <>
          {formatShare(row.success_rate)}
          {row.attempts > 0 && <small class="muted">of {formatCount(row.attempts)}</small>}
        </>
      ),
    },
    { title: 'Duration', kind: 'number', cell: (row) => formatDuration(row.duration_ms) },
    { title: 'Latency', kind: 'number', cell: (row) => formatDuration(row.latency_ms) },
    {
      title: 'Backlog',
      kind: 'number',
      cell: (row) => <JobCount count={row.backlog} query={{ ...jobsOf(row), state: 'pending' }} />,
    },
    {
      title: 'Dead',
      kind: 'number',
      cell: (row) => <JobCount count={row.dead} query={{ ...jobsOf(row), state: 'dead' }} />,
    },
    {
      title: '',
      cell: (row) =>
        row.dead > 0 && (
          <BulkButton
            label="Redrive"
            operation="redrive"
            queue={jobsOf(row).queue}
            filter={{ destination: row.destination ?? undefined }}
          />
        ),
    },
  ];
  return <Table rows={rows} columns={columns} id={(row) => `${row.queue} ${row.destination}`} empty={empty} />;
}
