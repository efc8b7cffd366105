import { type Log, OperatorError } from '@stafett/core/log';
import { createWorkerApi } from '../pull/api.ts';
import type { Executor, Health } from '../pull/executor.ts';
import { startWorkLoop, type WorkLoop } from '../pull/work-loop.ts';
import { type Env, inheritedEnv } from './environment.ts';
import { type QueueRunner, type RunnerOptions, startQueueRunner } from './queue-runner.ts';
import { handBack } from './task-process.ts';

/** Worst first. */
const STATES: readonly Health['state'][] = ['unhealthy', 'starting', 'ready'];

export interface WorkOptions {
  url: string;
  token: string | undefined;
  queues: readonly string[];
  name: string | undefined;
  concurrency: number | undefined;
  workDir: string;
  env: Env;
  log: Log;
}

/** Runs the deployments of queues. It rejects if the worker cannot register. */
export function startWork(options: WorkOptions): Promise<WorkLoop> {
  const api = createWorkerApi(options);
  const { workDir, log } = options;
  return startWorkLoop({
    ...options,
    api,
    defaultConcurrency: 1,
    createExecutor(assignments, onChange) {
      const bare = assignments.find(({ deployment_revision }) => deployment_revision === null);
      if (bare) {
        throw new OperatorError(
          `The queue ${bare.queue} has no deployment. Give it one, or serve it with stafett/worker.`,
        );
      }
      return deploymentExecutor({ api, workDir, env: inheritedEnv(options.env, options.token), log, onChange });
    },
  });
}

function deploymentExecutor(options: RunnerOptions): Executor {
  const runners = new Map<string, QueueRunner>();
  const closing = new Map<string, Promise<void>>();

  return {
    assign(duties) {
      for (const [queue, runner] of runners) {
        const duty = duties.find((each) => each.queue === queue);
        if (duty?.deployment_revision === runner.duty.deployment_revision && duty.slots === runner.duty.slots) continue;
        runners.delete(queue);
        closing.set(queue, runner.close());
      }
      for (const duty of duties) {
        if (!runners.has(duty.queue)) runners.set(duty.queue, startQueueRunner(duty, closing.get(duty.queue), options));
      }
    },
    capacity: (queue) => runners.get(queue)?.capacity() ?? 0,
    run(job, duty) {
      const run = runners.get(job.queue)?.run(job) ?? handBack();
      if (duty.store_results) return run;
      return {
        ...run,
        ended: run.ended.then((ending) => (ending.status === 'succeeded' ? { status: 'succeeded' } : ending)),
      };
    },
    health() {
      const all = [...runners].map(([queue, runner]) => ({ queue, ...runner.health() }));
      all.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
      const faulty = all.find(({ reason }) => reason !== null);
      const reason = faulty ? `${all.length > 1 ? `${faulty.queue}: ` : ''}${faulty.reason}` : null;
      return { state: all[0]?.state ?? 'starting', reason };
    },
    async stop() {
      await Promise.all([...closing.values(), ...[...runners.values()].map((runner) => runner.close())]);
    },
  };
}
