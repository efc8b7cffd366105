import type { Path } from './faults.ts';
import type { Config, Layer } from './layer.ts';
import type { Block } from './schema.ts';

export interface Reference {
  path: Path;
  /** `env:NAME` or `vault://vault/key`. */
  reference: string;
}

/** Every reference to a secret in one block of policy, wherever it stands. */
export function referencesIn(block: Block, value: object): Reference[] {
  // A schedule's job is the caller's data, whatever it looks like. Among providers, `schedules` is only a name.
  return referencesUnder(block === 'queue' ? { ...value, schedules: undefined } : value, []);
}

function referencesUnder(value: unknown, path: Path): Reference[] {
  if (typeof value === 'string') return /^(env:|vault:\/\/)/.test(value) ? [{ path, reference: value }] : [];
  if (typeof value !== 'object' || value === null) return [];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, inner]) => referencesUnder(inner, [...path, key]));
}

/** The `env:` references that a deliverer of this file's queues reads: those of callbacks, signing and TLS. */
export function envReferences({ defaults, queues }: Config): Reference[] {
  const sent = ({ callback, signing, tls }: Layer, path: Path) => referencesUnder({ callback, signing, tls }, path);
  return [
    ...sent(defaults ?? {}, ['defaults']),
    ...Object.entries(queues).flatMap(([name, layer]) => sent(layer, ['queues', name])),
  ].filter(({ reference }) => reference.startsWith('env:'));
}
