import { readFile, writeFile } from 'node:fs/promises';
import { envExample, withSettingsTables } from '../packages/runtime/src/settings/pages.ts';

await writeFile('.env.example', envExample());
await writeFile('docs/settings.md', withSettingsTables(await readFile('docs/settings.md', 'utf8')));
