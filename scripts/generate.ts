import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { configJsonSchema } from '../packages/core/src/policy/json-schema.ts';
import { envExample, withSettingsTables } from '../packages/runtime/src/settings/pages.ts';

await writeFile('.env.example', envExample());
await writeFile('docs/settings.md', withSettingsTables(await readFile('docs/settings.md', 'utf8')));
await writeFile('docs/config.schema.json', JSON.stringify(configJsonSchema(), null, 2));
execFileSync('node_modules/.bin/biome', ['format', '--write', 'docs/config.schema.json']);
