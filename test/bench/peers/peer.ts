import { jobText } from '../payload.ts';

export interface Job {
  url: string;
  payload: { n: string };
}

export interface Producer {
  /** Returns the job's id, once the job is durable. */
  add(job: Job): Promise<unknown>;
  addMany(jobs: Job[]): Promise<unknown>;
  unfinished(): Promise<number>;
}

export type Handler = (id: string, job: Job) => Promise<void>;

/** What each peer's module exports. */
export interface Peer {
  produce(storeUrl: string): Promise<Producer>;
  consume(storeUrl: string, inFlight: number, handle: Handler): Promise<void>;
}

export interface Backlog {
  urls: string[];
  first: number;
  count: number;
}

export function* chunksOf({ urls, first, count }: Backlog): Generator<Job[]> {
  for (let done = 0; done < count; done += 1000) {
    const numbers = Array.from({ length: Math.min(1000, count - done) }, (_, index) => first + done + index);
    yield numbers.map((number) => JSON.parse(jobText(urls[number % urls.length] as string, number)));
  }
}
