import type { Queue } from '../queue.ts';
import type { AlertSettings, Rule } from './schema.ts';

/** What the rules look at in one queue, with its sub-queues taken together. */
export interface QueueFacts {
  pending: number;
  dead: number;
  /** 0 when no job is due. */
  oldestDueAgeMs: number;
  /** The sub-queues that have due jobs and no live worker. */
  unserved: number;
  unhealthyWorkers: number;
  autoscaleFailures: number;
  /** Why deliverers send nothing of the queue. */
  held?: string | undefined;
}

export const QUIET: QueueFacts = {
  pending: 0,
  dead: 0,
  oldestDueAgeMs: 0,
  unserved: 0,
  unhealthyWorkers: 0,
  autoscaleFailures: 0,
};

export interface Reading {
  holds: boolean;
  /** A count or, for `latency`, milliseconds. */
  value: number;
  threshold: number | null;
  summary: string;
}

/** The rules in force for a queue. */
export function rulesOf({ policy: { alerts: own } }: Queue, settings: AlertSettings | undefined): Rule[] {
  if (own?.muted) return [];
  const replacements = own?.rules ?? [];
  const inherited = (settings?.rules ?? []).filter((rule) => !replacements.some(({ type }) => type === rule.type));
  return [...inherited, ...replacements].filter((rule) => !rule.disabled);
}

export function read(rule: Rule, queue: Queue, facts: QueueFacts): Reading {
  const threshold = rule.threshold ?? rule.max_latency ?? null;
  const [value, sentence] = measure(rule, queue.name, facts);
  const holds = value > (threshold ?? 0);
  const cause = holds && (rule.type === 'pending' || rule.type === 'latency') ? causeOfBacklog(queue, facts) : '';
  return { holds, value, threshold, summary: sentence + cause };
}

function measure(rule: Rule, name: string, facts: QueueFacts): [value: number, sentence: string] {
  switch (rule.type) {
    case 'pending':
    case 'dead': {
      const jobs = facts[rule.type];
      return [
        jobs,
        `Queue ${name} has ${counted(jobs, `${rule.type} job`)}; the threshold is ${figure(rule.threshold)}.`,
      ];
    }
    case 'latency': {
      const age = facts.oldestDueAgeMs;
      const found = age > 0 ? `has a job that has been due for ${roughly(age)}` : 'has no job that is due';
      return [age, `Queue ${name} ${found}; the limit is ${roughly(rule.max_latency ?? 0)}.`];
    }
    case 'no_workers': {
      const found = facts.unserved > 0 ? 'has due jobs and no worker to run them' : 'has no jobs that lack a worker';
      return [facts.unserved, `Queue ${name} ${found}.`];
    }
    case 'worker_unhealthy':
      return [facts.unhealthyWorkers, `Queue ${name} has ${counted(facts.unhealthyWorkers, 'unhealthy worker')}.`];
    case 'autoscale_failure':
      return [
        facts.autoscaleFailures,
        `Autoscaling of queue ${name} is ${facts.autoscaleFailures ? '' : 'not '}failing.`,
      ];
  }
}

function causeOfBacklog({ paused, pausedSubQueues }: Queue, { held }: QueueFacts): string {
  if (paused) return ' It is paused.';
  if (held) return ` It is held: ${held}`;
  return pausedSubQueues.length > 0 ? ` Paused sub-queues: ${pausedSubQueues.join(', ')}.` : '';
}

const figure = (count = 0): string => count.toLocaleString('en-US');
const counted = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;

/** The two largest units: `3h 20m`. */
function roughly(ms: number): string {
  if (ms < 1000) return `${ms}ms`;
  const seconds = Math.floor(ms / 1000);
  const parts = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const first = parts.findIndex((part) => part > 0);
  return parts.flatMap((part, at) => (part > 0 && at <= first + 1 ? `${part}${'dhms'[at]}` : [])).join(' ');
}
