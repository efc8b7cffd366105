import { formatExactDuration, formatSize } from './format.ts';

const DURATION = /(^|[._])(backoff|lease|timeout|interval|cooldown|latency|duration|for|ttl_\w+)$/;
const OFF_AT_ZERO = /^(ttl_\w+|pending_timeout)$/;

export interface PolicyBlock {
  name: string;
  settings: [key: string, value: string][];
}

/** A policy's JSON form as people read it: block by block, with units. Blocks that set nothing are left out. */
export function policyBlocks(policy: Record<string, unknown>): PolicyBlock[] {
  const entries = Object.entries(policy);
  const loose = Object.fromEntries(entries.filter(([, value]) => !isBlock(value)));
  return [...entries.filter(([, value]) => isBlock(value)), ['general', loose] as const]
    .map(([name, block]) => ({ name, settings: settingsOf(block as object) }))
    .filter(({ settings }) => settings.length > 0);
}

function isBlock(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function settingsOf(block: object, prefix = ''): PolicyBlock['settings'] {
  return Object.entries(block).flatMap(([name, value]): PolicyBlock['settings'] => {
    const key = prefix + name;
    if (isBlock(value)) return settingsOf(value, `${key}.`);
    const text = valueText(key, value);
    return text === '' ? [] : [[key, text]];
  });
}

function valueText(key: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => valueText(key, item)).join(value.some(isBlock) ? '\n' : ', ');
  if (isBlock(value))
    return settingsOf(value)
      .map((setting) => setting.join(' '))
      .join(', ');
  if (typeof value !== 'number') return String(value ?? '');
  if (value === 0 && OFF_AT_ZERO.test(key)) return 'off';
  if (key === 'max_payload_size') return formatSize(value);
  return DURATION.test(key) ? formatExactDuration(value) : String(value);
}
