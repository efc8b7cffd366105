import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openEmbedded } from '@stafett/store/embedded';
import { expect, onTestFinished, test } from 'vitest';
import { createFolder, startChild } from '../support/child.ts';

const HOLDER = `
  import { openEmbedded } from '@stafett/store/embedded';
  const database = await openEmbedded(process.argv[1]);
  await database.query('CREATE TABLE kept AS SELECT 7 AS n');
  console.log('holding');
  setInterval(() => {}, 1000);`;

test('the data folder survives kill -9, and takes one process at a time', async () => {
  const folder = createFolder();
  onTestFinished(folder.remove);
  // What a first start leaves when it is interrupted.
  mkdirSync(join(folder.path, 'postgres'));
  writeFileSync(join(folder.path, 'postgres', 'PG_VERSION'), '');
  writeFileSync(join(folder.path, 'creating'), '');

  const args = ['--import=tsx', '--input-type=module', '--eval', HOLDER, folder.path];
  const holder = startChild(process.execPath, args, { cwd: import.meta.dirname });
  await holder.waitForLog('holding', 50_000);
  await expect(openEmbedded(folder.path)).rejects.toThrow(`is in use by process ${holder.pid}`);

  await holder.kill();
  const database = await openEmbedded(folder.path);
  expect(await database.query('SELECT n FROM kept')).toEqual([{ n: 7 }]);
  await database.close();
});
