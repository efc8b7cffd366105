import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorType, OperatorError } from '@stafett/core/log';

/**
 * Keeps other processes out of a folder, and returns the release. Each process leaves its own mark before it looks for
 * others, so two that race never both win, and the mark of one that was killed is safe to remove.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const marks = join(folder, 'lock');
  const mine = join(marks, String(process.pid));
  const release = () => rm(mine, { force: true });
  try {
    await mkdir(marks, { recursive: true, mode: 0o700 });
    await writeFile(mine, '');
  } catch (error) {
    throw new OperatorError(`Cannot write to the data folder ${folder} (${errorType(error)}). Set STAFETT_DATA_DIR.`);
  }
  for (const name of await readdir(marks)) {
    if (!/^\d+$/.test(name) || Number(name) === process.pid) continue;
    if (isRunning(Number(name))) {
      await release();
      throw new OperatorError(
        `The data folder ${folder} is in use by process ${name}. Stop it, or set another STAFETT_DATA_DIR. ` +
          `If that process is not Stafett, delete ${join(marks, name)}.`,
      );
    }
    await rm(join(marks, name), { force: true });
  }
  return release;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorType(error) === 'EPERM';
  }
}
