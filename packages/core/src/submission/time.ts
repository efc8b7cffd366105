const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?$/i;
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');

/**
 * Reads an RFC 3339 time into UTC. The RFC allows years and offsets that Postgres refuses, so a time is never passed
 * on as it was written. A part of a millisecond rounds up, so that no job is early.
 */
export function readTime(text: string): { time: string } | { fault: string } {
  const [, date, hour, minute, second, fraction = '', offset] = RFC_3339.exec(text.trim()) ?? [];
  if (!date) return { fault: 'must be an RFC 3339 time, such as 2030-01-31T09:00:00Z' };
  if (!offset) return { fault: 'is ambiguous without an offset: end it with Z, or with one such as +01:00' };
  const start = Date.parse(`${date}T${hour}:${minute}:00${offset.toUpperCase()}`);
  // `Date.parse` would take 30 February for a day in March.
  if (Number.isNaN(start) || !new Date(date).toISOString().startsWith(date)) {
    return { fault: 'is not a time that exists' };
  }
  const milliseconds = Number(fraction.slice(0, 3).padEnd(3, '0')) + (/[1-9]/.test(fraction.slice(3)) ? 1 : 0);
  const time = start + Number(second) * 1000 + milliseconds;
  return { time: new Date(Math.min(Math.max(time, 0), LATEST)).toISOString() };
}
