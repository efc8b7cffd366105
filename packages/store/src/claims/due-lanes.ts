import { HORIZON_MS, type LaneDue } from '@stafett/core/scheduling/lanes';
import type { Queryable } from '../database.ts';

const COLUMNS = 'queue, sub_queue AS "subQueue", destination, due_ms AS "dueAt"';

/** The lanes that have work now or soon. */
export function listDueLanes(database: Queryable): Promise<LaneDue[]> {
  return database.query<LaneDue>(`SELECT ${COLUMNS} FROM stafett.due_lanes($1::float8)`, [HORIZON_MS]);
}

/** Takes back lapsed leases, and returns the lanes that have work again. */
export function rescue(database: Queryable): Promise<LaneDue[]> {
  return database.query<LaneDue>(`SELECT ${COLUMNS} FROM stafett.rescue()`);
}

/** Lets through the jobs whose ordering key has come free, and tells `onDue` of their lanes. */
export async function promote(database: Queryable, onDue: (lanes: LaneDue[]) => void): Promise<void> {
  for (let more = true; more; ) {
    const rows = await database.query<LaneDue | { queue: null }>(`SELECT ${COLUMNS} FROM stafett.promote()`);
    const lanes = rows.filter((row) => row.queue !== null);
    more = lanes.length < rows.length;
    onDue(lanes);
  }
}
