import { z } from 'zod';
import { alertSettingsSchema } from './alerts.ts';
import { queueKeys } from './keys.ts';
import type { Config, Layer } from './layer.ts';
import { providersSchema } from './providers.ts';
import { respell } from './spellings.ts';
import { type Form, JSON_FORM, YAML_FORM } from './units.ts';
import { queueName } from './values.ts';

function normalise(written: Record<string, unknown> | null, context: z.RefinementCtx): Layer {
  const { layer, faults } = respell(written ?? {});
  for (const { path, message } of faults) context.addIssue({ code: 'custom', path: [...path], message });
  return layer;
}

function schemasOf(form: Form) {
  const keys = queueKeys(form);
  const queue = keys.transform(normalise);
  const defaults = keys
    .unwrap()
    .omit({ endpoints: true, sub_queues: true, schedules: true })
    .nullable()
    .transform(normalise);
  const alerts = alertSettingsSchema(form);
  const providers = providersSchema(form);
  const config = z
    .strictObject({
      config_version: z.literal(1).optional(),
      defaults: defaults.optional(),
      queues: z.record(queueName, queue).nullish(),
      alerts: alerts.nullish(),
      providers: providers.nullish(),
    })
    .nullable()
    .transform(
      (file): Config => ({
        defaults: file?.defaults,
        queues: file?.queues ?? {},
        alerts: file?.alerts ?? undefined,
        providers: file?.providers ?? undefined,
      }),
    );
  return { queue, defaults, alerts, providers, config };
}

/** The one policy schema as files spell it, with units. */
export const yamlForm = schemasOf(YAML_FORM);

/** The same schema as the API spells it, in milliseconds and bytes. */
export const jsonForm = schemasOf(JSON_FORM);

/** A part of the policy that the API reads and writes by itself. */
export type Block = Exclude<keyof typeof jsonForm, 'config'>;
