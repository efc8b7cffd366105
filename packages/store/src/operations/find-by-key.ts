import { isJobId } from '@stafett/core/submission/ids';
import type { Queryable } from '../database.ts';
import type { Page } from './find-jobs.ts';
import { AFTER, BEFORE, IN_RANGE, type Search, searchParameters, USES_SEARCH } from './search.ts';

/** A part of a search that has an index of its own. Its value is `$10`. */
export interface Key {
  /**
   * A statement for the `job_id` of each job with the value, and a `key` that is the same in every row. Where an
   * index holds them in order, `key` is its first column, compared by `= ANY`: with `=`, the planner would be free to
   * walk every job in order instead.
   */
  jobs: string;
  /** A statement for the `event_id` of each event that has the value for its jobs. */
  events?: string;
  /** The same as a test on a row of `job_contents`. */
  test: string;
  value: string;
}

/** For a message id that only an event can have, since it is no UUID. */
const OWN_MESSAGE_ID = {
  jobs: 'SELECT 0 AS key, NULL::uuid AS job_id WHERE false',
  events: 'SELECT id AS event_id FROM stafett.events WHERE message_id = $10::text OFFSET 0',
  test: 'message_id = $10::text',
};
const MESSAGE_ID = {
  jobs: `
    SELECT 0 AS key, $10::text::uuid AS job_id
    UNION SELECT 0, id FROM stafett.jobs WHERE message_id = $10::text::uuid
    UNION SELECT 0, job_id FROM stafett.event_job_ids($10::text::uuid)
    UNION SELECT 0, job_id FROM stafett.earlier_message_ids WHERE message_id = $10::text::uuid OFFSET 0`,
  events: OWN_MESSAGE_ID.events,
  test: `$10::text::uuid IN (id, event_id) OR message_id IN ($10::text, $10::text::uuid::text)
    OR id IN (SELECT job_id FROM stafett.earlier_message_ids WHERE message_id = $10::text::uuid)`,
};
const EVENT_ID = {
  jobs: 'SELECT 0 AS key, job_id FROM stafett.event_job_ids($10::text::uuid) OFFSET 0',
  test: 'event_id = $10::text::uuid',
};
const IDEMPOTENCY_KEY = {
  // The index begins with the queue, so this skips through it from one queue to the next.
  jobs: `
    WITH RECURSIVE used (queue) AS (
      SELECT min(queue) FROM stafett.jobs WHERE idempotency_key IS NOT NULL
      UNION ALL
      SELECT (SELECT min(queue) FROM stafett.jobs WHERE idempotency_key IS NOT NULL AND queue > used.queue)
      FROM used WHERE queue IS NOT NULL)
    SELECT 0 AS key, id AS job_id FROM used, LATERAL (
      SELECT id FROM stafett.jobs WHERE queue = used.queue AND idempotency_key = $10::text LIMIT 1) keyed OFFSET 0`,
  events: 'SELECT id AS event_id FROM stafett.events WHERE idempotency_key = $10::text OFFSET 0',
  test: 'idempotency_key = $10::text',
};
const LABEL = {
  jobs: 'SELECT label AS key, job_id FROM stafett.job_labels WHERE label = ANY (ARRAY[$10::text])',
  events: 'SELECT event_id FROM stafett.event_labels WHERE label = $10::text',
  test: `labels ->> split_part($10::text, ':', 1) = substr($10::text, strpos($10::text, ':') + 1)`,
};
const ORDERING_KEY = {
  jobs: 'SELECT ordering_key AS key, id AS job_id FROM stafett.jobs WHERE ordering_key = ANY (ARRAY[$10::text])',
  test: 'ordering_key = $10::text',
};

/** Those that name the fewest jobs come first. */
export function keysOf({ eventId, idempotencyKey, messageId, orderingKey, labels = [] }: Search): Key[] {
  return [
    { ...EVENT_ID, value: eventId },
    { ...(isJobId(messageId ?? '') ? MESSAGE_ID : OWN_MESSAGE_ID), value: messageId },
    { ...IDEMPOTENCY_KEY, value: idempotencyKey },
    ...labels.map((value) => ({ ...LABEL, value })),
    { ...ORDERING_KEY, value: orderingKey },
  ].filter((key): key is Key => key.value !== undefined);
}

/** The first jobs with the key in the search's range, whether or not they match the rest of it. */
export async function findByKey(queryable: Queryable, key: Key, search: Search, page: Page): Promise<string[]> {
  const { order, limit } = page;
  const rows = await queryable.query<{ job_id: string }>(
    `${USES_SEARCH} SELECT job_id FROM (
       (SELECT job_id FROM (${key.jobs}) keyed WHERE ${IN_RANGE} ORDER BY key ${order}, job_id ${order} LIMIT $11::int)
       ${key.events ? `UNION ALL ${firstJobsOf(key.events, order)}` : ''}
     ) found ORDER BY job_id ${order} LIMIT $11::int`,
    [...searchParameters(search), key.value, limit],
  );
  return rows.map((row) => row.job_id);
}

/** Jobs sort as their events do, but those of events whose ids begin alike are mixed. So it goes on past the last of those. */
function firstJobsOf(events: string, order: Page['order']): string {
  const select = (column: string, condition: string): string => `
    SELECT ${column} FROM (
      SELECT event_id FROM (${events}) keyed
      WHERE event_id BETWEEN stafett.ids_around(${AFTER}, false) AND stafett.ids_around(${BEFORE}, true) AND ${condition}
      ORDER BY event_id ${order}
    ) events, stafett.event_job_ids(event_id) WHERE ${IN_RANGE}`;
  const last = `(${select('event_id', 'true')} ORDER BY event_id ${order} OFFSET $11::int - 1 LIMIT 1)`;
  return order === 'ASC'
    ? select('job_id', `event_id <= stafett.ids_around(coalesce(${last}, ${BEFORE}), true)`)
    : select('job_id', `event_id >= stafett.ids_around(coalesce(${last}, ${AFTER}), false)`);
}

/** Those of the ids whose jobs have the key, in no order. */
export async function keepWithKey(queryable: Queryable, key: Key, search: Search, ids: string[]): Promise<string[]> {
  const rows = await queryable.query<{ id: string }>(
    `${USES_SEARCH} SELECT id FROM (
       SELECT * FROM stafett.job_contents WHERE id = ANY (string_to_array($11::text, ',')::uuid[]) OFFSET 0) jobs
     WHERE ${key.test}`,
    [...searchParameters(search), key.value, ids.join()],
  );
  return rows.map((row) => row.id);
}
