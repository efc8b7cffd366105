const JOB_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Whether the text could name a job. Anything else would fail the query that it went into. */
export function isJobId(text: string): boolean {
  return JOB_ID.test(text);
}
