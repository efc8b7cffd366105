import { onTestFinished } from 'vitest';
import { type Install, type InstallOptions, startInstall } from './install.ts';
import { type Handler, type Receiver, startReceiver } from './receiver.ts';

/** An install that ends with the test. */
export async function installing(options?: InstallOptions): Promise<Install> {
  const install = await startInstall(options);
  onTestFinished(install.stop);
  return install;
}

/** A receiver that ends with the test. */
export async function receiving(handler?: Handler): Promise<Receiver> {
  const receiver = await startReceiver(handler);
  onTestFinished(receiver.stop);
  return receiver;
}

/** Submits jobs in batches, and returns their ids in order. */
export async function submitAll(install: Install, jobs: object[]): Promise<string[]> {
  const ids: string[] = [];
  for (let start = 0; start < jobs.length; start += 1000) {
    const answer = await install.api('POST', '/v1/jobs/batch', { body: { jobs: jobs.slice(start, start + 1000) } });
    if (answer.status !== 202) throw new Error(`The batch was refused: ${answer.text}`);
    ids.push(...answer.body.jobs.map(({ id }: { id: string }) => id));
  }
  return ids;
}
