import assert from 'node:assert';
import { settle } from '../contenders/contender.ts';
import { storeJobs } from '../contenders/store-jobs.ts';
import { median, own, type Scenario } from '../scenario.ts';
import { openBacklog } from './million.ts';

const DAY_MS = 86_400_000;

/** A week of history, in every minute. */
const WEEK_OF_ROLLUPS = `
  INSERT INTO stafett.rollups
  SELECT date_bin('1 minute', now(), 'epoch') - n * interval '1 minute', 'default', 'default', 100, 100, 0, 5, 0, 2000, 3000
  FROM generate_series(1, 7 * 24 * 60) n ON CONFLICT DO NOTHING`;

/** What each page of the dashboard asks for, with the searches that are hardest to answer. */
function requestsOfPages(id: string): Record<string, string[]> {
  const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS).toISOString();
  const searches = [
    '',
    'state=succeeded',
    'state=pending',
    'state=in_flight',
    'state=cancelled',
    'queue=default&state=dead',
    'error_type=HTTP_503',
    'error_type=TLS_ERROR',
    `state=dead&destination=customer-7.test&from=${daysAgo(1)}`,
    `to=${daysAgo(1)}`,
    `cursor=${id}`,
  ];
  return {
    Overview: ['/v1/stats', `/v1/stats?from=${daysAgo(1)}`, `/v1/stats?from=${daysAgo(7)}`],
    Queues: ['/v1/queues', '/v1/queues/default', '/v1/queues/default/config'],
    Destinations: ['/v1/destinations', '/v1/destinations?queue=default&window_seconds=3600'],
    Jobs: searches.map((search) => `/v1/jobs?${search}`),
    'One job': [`/v1/jobs/${id}`, `/v1/jobs/${id}/body`],
    'Alerts, workers and audit': ['/v1/alerts', '/v1/workers', '/v1/autoscale', '/v1/audit'],
  };
}

export const pages: Scenario = {
  name: 'pages',
  title: 'Read with over a million stored jobs',
  async run(lab) {
    const { stand, receiver } = await lab.shared(openBacklog);
    const { sql, database, api } = stand.install;
    const count = lab.scaled(100_000, 100);
    const spread = { urls: receiver.urls, madeUpDestinations: 1000, bytes: 32 };
    const succeeded = Math.max(count, 8 * count - receiver.issued());
    await storeJobs(sql, { ...spread, count: succeeded, state: 'succeeded' });
    await storeJobs(sql, { ...spread, count, state: 'dead' });
    await storeJobs(sql, { ...spread, count, state: 'future' });
    await sql.unsafe(WEEK_OF_ROLLUPS);
    await settle(database);

    async function time(path: string): Promise<number> {
      const times: number[] = [];
      for (let round = 0; round < lab.rounds; round++) {
        const start = performance.now();
        const { status, text } = await api('GET', path);
        times.push(performance.now() - start);
        assert.equal(status, 200, `${path} answered ${status}: ${text}`);
      }
      console.log(`${path}: ${times.map(Math.round).join(', ')} ms`);
      return median(times);
    }

    const [job] = (await api('GET', '/v1/jobs?state=dead&limit=1')).body.jobs;
    const figures = [own('Stored', 'jobs', receiver.issued() + succeeded + 2 * count)];
    for (const [page, paths] of Object.entries(requestsOfPages(job.id))) {
      let slowest = 0;
      for (const path of paths) slowest = Math.max(slowest, await time(path));
      figures.push(own(`${page}, slowest request`, 'ms', slowest, { under: 200 }));
    }
    return figures;
  },
};
