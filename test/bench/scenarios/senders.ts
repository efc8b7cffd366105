import assert from 'node:assert';
import { Pool } from 'undici';
import { type Authority, createAuthority } from '../../support/certificates.ts';
import { startChild } from '../../support/child.ts';
import { startCluster } from '../../support/cluster.ts';
import { finish } from '../../support/process.ts';
import { postgresProgram } from '../../support/programs.ts';
import { GRAPHILE_WORKER } from '../contenders/all.ts';
import type { Lab } from '../lab.ts';
import { CONNECTIONS, onEveryConnection, probeAtRate } from '../load.ts';
import { payload } from '../payload.ts';
import { startReceiver } from '../receiver.ts';
import { against, againstLeast, interleave, percentile, type Scenario } from '../scenario.ts';
import { graphileWorker } from '../senders/graphile-worker.ts';
import { OUTPOST, outpost } from '../senders/outpost.ts';
import type { Sender } from '../senders/sender.ts';
import { stafett } from '../senders/stafett.ts';
import { SVIX, svix } from '../senders/svix.ts';
import { cpuSeconds, sharedMegabytes } from '../usage.ts';

const TENANTS = 1000;
const STEADY_RATE = 200;
/** A prime, so that one event's tenant is far from the last one's in every index. */
const STRIDE = 7919;

async function open(lab: Lab, sender: Sender, authority: Authority) {
  await using resources = new AsyncDisposableStack();
  const tenants = lab.scaled(TENANTS, 20);
  const receiver = resources.use(await startReceiver({ destinations: tenants, tls: authority.issue(), timed: true }));
  // Its own, so that Postgres's CPU time and memory are this sender's.
  const cluster = resources.adopt(await startCluster({ fsync: true }), ({ stop }) => stop());
  const running = resources.use(
    await sender.open({ ...lab, cluster }, { urls: receiver.urls, caFile: authority.caFile }),
  );
  const pool = resources.adopt(new Pool(running.api, { connections: CONNECTIONS }), (each) => each.destroy());
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${running.token}` };
  const pids = [...running.pids, cluster.pid()];

  async function publish(number = receiver.issue()): Promise<void> {
    const post = running.publishing((number * STRIDE) % tenants, payload(number));
    const answer = await pool.request({ method: 'POST', headers, ...post });
    assert.equal(answer.statusCode, 202, await answer.body.text());
  }

  async function flatOut(milliseconds: number) {
    const [before, cpuBefore, start] = [receiver.issued(), cpuSeconds(pids), performance.now()];
    await onEveryConnection(() => performance.now() < start + milliseconds, publish);
    const count = receiver.issued() - before;
    const rate = (count * 1000) / ((await receiver.reached(receiver.issued())) - start);
    return { rate, busyCpu: ((cpuSeconds(pids) - cpuBefore) * 1e6) / count, megabytes: sharedMegabytes(pids) };
  }

  async function steady(count: number) {
    const before = cpuSeconds(pids);
    const latencies = await probeAtRate(receiver, STEADY_RATE, count, publish);
    const cpu = ((cpuSeconds(pids) - before) * 1e6) / count;
    return { cpu, p50: percentile(latencies, 50), p99: percentile(latencies, 99) };
  }

  /** So that no sender's steady figures pay for the dead rows of its burst. */
  async function vacuum(): Promise<void> {
    const args = ['--all', '--analyze', `--maintenance-db=${cluster.url}`];
    const { code, stderr } = await finish(startChild(await postgresProgram('vacuumdb'), args));
    assert.equal(code, 0, stderr);
  }
  return Object.assign(resources.move(), { flatOut, steady, vacuum });
}

export const senders: Scenario = {
  name: 'senders',
  title: 'Publish and deliver to 1,000 tenants',
  long: true,
  method:
    'Each tenant has one HTTPS endpoint, on an origin of its own. Each sender starts anew for each round, and runs alone. Flat out, 64 connections publish for 6 s after 6 s of warm-up, and ' +
    'the clock stops at the last arrival. After a vacuum, 200 events a second are published for 8 s, after 3 s of that. CPU time and memory ' +
    'are those of all that the sender needs: its processes, Postgres, Redis and RabbitMQ.',
  async run(lab) {
    const { svix: svixProgram, outpost: outpostProgram } = lab.programs;
    const others = [...(svixProgram ? [svix(svixProgram)] : []), ...(outpostProgram ? [outpost(outpostProgram)] : [])];
    const all = [stafett, ...others, ...lab.pick(GRAPHILE_WORKER).map(() => graphileWorker)];
    const authority = await createAuthority();
    const { rate, busyCpu, megabytes, cpu, p50, p99 } = await interleave(lab, all, async (sender) => {
      // Alone, since one that waits its turn still polls and vacuums.
      await using opened = await open(lab, sender, authority);
      // Long enough to connect to every origin.
      await opened.flatOut(lab.scaled(6000, 200));
      const flatOut = await opened.flatOut(lab.scaled(6000, 200));
      await opened.vacuum();
      await opened.steady(lab.scaled(3 * STEADY_RATE, 50));
      return { ...flatOut, ...(await opened.steady(lab.scaled(8 * STEADY_RATE, 50))) };
    });
    const names = others.length > 0 ? others.map(({ name }) => name) : [SVIX, OUTPOST];
    return [
      { label: 'Flat out', unit: 'events/s', samples: rate },
      { label: 'CPU time for an event then', unit: 'µs', samples: busyCpu },
      { label: 'Memory then', unit: 'MB', samples: megabytes },
      { label: 'At 200 a second, CPU time for an event', unit: 'µs', samples: cpu },
      { label: 'At 200 a second, p50 from publish to arrival', unit: 'ms', samples: p50, goal: { under: 25 } },
      { label: 'At 200 a second, p99', unit: 'ms', samples: p99 },
      ...against('Rate, against the fastest other sender', rate, names, { atLeast: 3 }),
      ...againstLeast('Memory, against the smallest', megabytes, names, { under: 1 }),
      ...againstLeast('CPU time, against the cheapest', cpu, names, { under: 0.5 }),
      ...against('CPU time, against graphile-worker', cpu, [GRAPHILE_WORKER], { under: 0.7 }),
    ];
  },
};
