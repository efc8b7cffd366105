export interface Job<Payload = unknown> {
  id: string;
  /** The same on every attempt: what to deduplicate on. */
  messageId: string;
  queue: string;
  subQueue: string;
  handler: string | null;
  handlerVersion: string | null;
  headers: Record<string, string>;
  /** Null when the job has none. */
  payload: Payload;
  /** The payload as it was submitted, for numbers that JavaScript would round. */
  payloadJson: string;
  /** From 1. */
  attempt: number;
  /** Aborted when the job times out, loses its lease or is handed back. What it returns after that is ignored. */
  signal: AbortSignal;
}

/** What it returns is the job's result, and what it throws is a failure. */
// biome-ignore lint/suspicious/noExplicitAny: each handler declares its own payload
export type Handler<Payload = any> = (job: Job<Payload>) => unknown;

/** Undefined leaves the error to the next classifier, and in the end to the queue's policy. */
export type Classifier = (error: unknown) => 'retryable' | 'permanent' | undefined;

export interface HandlerDefinition {
  run: Handler;
  /** Compared with a job's `handler_version`. */
  version?: string | undefined;
  classify?: Classifier | undefined;
}

export interface HandlerOptions {
  /** For jobs that name none of `handlers`. */
  handler?: Handler | HandlerDefinition | undefined;
  /** By the name in a job's `handler`. */
  handlers?: Record<string, Handler | HandlerDefinition> | undefined;
  /** Asked after a handler's own `classify`. */
  classify?: Classifier | undefined;
}
