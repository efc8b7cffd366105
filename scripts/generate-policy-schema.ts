import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { configJsonSchema } from '../packages/core/src/policy/json-schema.ts';

const PATH = 'docs/config.schema.json';

await writeFile(PATH, JSON.stringify(configJsonSchema(), null, 2));
execFileSync('node_modules/.bin/biome', ['format', '--write', PATH]);
