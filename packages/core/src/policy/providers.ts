import { z } from 'zod';
import type { Form } from './units.ts';
import { count, list, queueName, recordOf, secretReference, text } from './values.ts';

/** The provider that needs no entry: it runs workers on the machine of `enqueue`. */
export const PROCESS_PROVIDER = 'process';
const MOST_PROVIDERS = 100;

const gpu = text.max(128);
const price = z.number().positive().max(10_000);
const country = z
  .string()
  .regex(/^[a-z]{2}$/i, 'must be a two-letter country code')
  .toUpperCase();
const cudaVersion = z
  .union([z.string(), z.number()])
  .refine((version) => /^(none|\d\d(\.\d)?)$/.test(String(version)), 'must be a version such as "12.8", or none')
  .transform(String);

const account = {
  api_key: secretReference,
  base_url: text
    .refine(
      (url) => /^https?:\/\/[^\s@?#]+$/i.test(url) && URL.canParse(url),
      'must be an http or https URL, with no credentials or query',
    )
    .optional(),
  timeout_secs: count(1, 600).optional(),
  max_price_per_hour: price.optional(),
  min_cuda_version: cudaVersion.optional(),
};

/** What a queue asks of each machine. */
export const instanceSchema = z.strictObject({
  gpu: gpu.optional(),
  image: text.max(1024).regex(/^\S+$/, 'must be the name of an image').optional(),
  disk_gb: count(1, 100_000).optional(),
  max_price_per_hour: price.optional(),
  min_ram_gb: count(1, 100_000).optional(),
  min_vcpu: count(1, 10_000).optional(),
  min_download_mbps: count(0).optional(),
});

export function providersSchema(form: Form) {
  const provider = z.discriminatedUnion(
    'type',
    [
      z.strictObject({ type: z.literal('mock') }),
      z.strictObject({
        type: z.literal('runpod'),
        ...account,
        gpu_type_id: gpu.optional(),
        gpu_type_ids: list(gpu).optional(),
        cloud_type: z.enum(['SECURE', 'COMMUNITY']).optional(),
        container_disk_gb: count(1, 100_000).optional(),
        volume_in_gb: count(0, 100_000).optional(),
        volume_mount_path: text.regex(/^\//, 'must be an absolute path').optional(),
      }),
      z.strictObject({
        type: z.literal('vastai'),
        ...account,
        gpu_name: gpu.optional(),
        gpu_names: list(gpu).optional(),
        disk_gb: count(1, 100_000).optional(),
        // Vast.ai takes 4,096 characters for this and the worker's command together.
        onstart: z.string().max(3000).optional(),
        verified_only: form.flag.optional(),
        countries: list(country).optional(),
        exclude_countries: list(country).optional(),
        min_download_mbps: count(0).optional(),
      }),
    ],
    { error: 'must be one of runpod, vastai, mock, as in "type: runpod"' },
  );
  return recordOf(queueName, provider)
    .refine((all) => !Object.hasOwn(all, PROCESS_PROVIDER), { path: [PROCESS_PROVIDER], error: 'is a built-in name' })
    .refine((all) => Object.keys(all).length <= MOST_PROVIDERS, `there can be ${MOST_PROVIDERS} at most`);
}

export type Providers = z.output<ReturnType<typeof providersSchema>>;
export type ProviderSettings = Providers[string];
export type InstanceSettings = z.output<typeof instanceSchema>;
