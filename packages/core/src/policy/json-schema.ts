import { z } from 'zod';
import { yamlForm } from './schema.ts';

/** The JSON Schema of a config file, for editors. The rules that span keys are beyond it. */
export function configJsonSchema(): object {
  const schema = z.toJSONSchema(yamlForm.config, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
  });
  return { title: 'Stafett config file', ...schema };
}
