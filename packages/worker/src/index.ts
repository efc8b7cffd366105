export { StafettError } from '@stafett/client/error';
export { rawJson } from '@stafett/client/raw-json';
export type { Log } from '@stafett/core/log';
export { PermanentError, RetryableError } from './handlers/errors.ts';
export { startWorker, type Worker, type WorkerOptions } from './handlers/start-worker.ts';
export { createSubmitter, type SubmitOutcome, type Submitter } from './handlers/submitter.ts';
export type { Classifier, Handler, HandlerDefinition, HandlerOptions, Job } from './handlers/types.ts';
