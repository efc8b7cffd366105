import { jsonForm } from './policy/schema.ts';

export const REQUESTS = {
  QueuePolicy: jsonForm.queue.in.unwrap().describe('What a queue sets. Durations are milliseconds and sizes bytes.'),
  AlertSettings: jsonForm.alerts,
  ProviderSettings: jsonForm.providers.out.valueType,
};
